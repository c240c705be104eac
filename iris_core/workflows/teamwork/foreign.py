"""Reads someone else's project, trusting none of it."""

from pathlib import Path
from typing import Any

from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.project.archive import MALFORMED, Archive
from iris_core.project.backups import DamagedProjectError
from iris_core.project.database import STORE_FILE
from iris_core.project.history import Revision
from iris_core.project.location import PROJECT_FOLDER
from iris_core.project.untrusted import check_every_row
from iris_core.turns import in_turns

MAX_BYTES = 8 << 30  # 70,000 frames with ten revisions each take about 2 GB


def open_other(other: Path, images: Path) -> Archive:
    """`other` is a project's folder, the folder of images that holds one, or a share's file."""
    candidates = (other, other / STORE_FILE, other / PROJECT_FOLDER / STORE_FILE)
    path = next((candidate for candidate in candidates if candidate.is_file()), None)
    if path is None:
        raise UserError(f"{other} is no project and no share." if other.exists() else f"{other} does not exist.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BYTES >> 30} GB.")
    if Path(f"{path}-journal").exists():
        # Reading it might roll the journal back, which writes.
        raise UserError(f"{path} is being written, or its window crashed. Try again, or have it opened once.")
    try:
        archive = Archive(path, images)
        check_every_row(archive)
    except (DamagedProjectError, *MALFORMED) as error:
        raise damaged(path) from error
    return archive


def damaged(path: Path) -> UserError:
    return UserError(f"{path} is damaged, or is no project of Iris GUI. Nothing was merged.")


def checked_annotations(archive: Archive, revisions: list[Revision]) -> dict[str, tuple[str, bytes]]:
    """The rows of these revisions' annotations."""
    rows = archive.annotations(sorted({revision.state.annotation for revision in revisions} - {""}))
    try:
        shapes = {name: Annotation.from_json(*row).shape_id for name, row in in_turns(rows.items())}
    except ValueError as error:
        raise damaged(archive.path) from error
    if any(own.state.annotation and shapes.get(own.state.annotation) != own.state.shape for own in revisions):
        raise damaged(archive.path)
    return rows


def named_list(archive: Archive, setting: str) -> list[dict[str, Any]]:
    """The project's own classes, or its tags."""
    entries = archive.settings.get(setting, [])
    is_sound = isinstance(entries, list) and all(
        isinstance(entry, dict)
        and isinstance(entry.get("name"), str)
        and all(isinstance(value, str | bool) for value in entry.values())
        for entry in entries
    )
    if not is_sound:
        raise damaged(archive.path)
    return list(entries)
