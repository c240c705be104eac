"""Reads someone else's project, trusting none of it."""

from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any, get_args

from iris_core.dataset.content import split_picture_id
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.model.checking import require
from iris_core.project.archive import MALFORMED, Archive
from iris_core.project.backups import DamagedProjectError
from iris_core.project.database import STORE_FILE, revision_row
from iris_core.project.history import Revision
from iris_core.project.location import PROJECT_FOLDER
from iris_core.project.state import ASPECTS, Review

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
        for revision in archive.revisions:
            _check(revision)
        for record in archive.folders.values():
            cells = chain(record.places, record.places.values(), record.files, *record.files.values())
            require(all(isinstance(cell, str) for cell in cells), "a field is not text")
    except (DamagedProjectError, *MALFORMED) as error:
        raise damaged(path) from error
    return archive


def damaged(path: Path) -> UserError:
    return UserError(f"{path} is damaged, or is no project of Iris GUI. Nothing was merged.")


def _check(revision: Revision) -> None:
    state = revision.state
    require(all(isinstance(cell, str | bool) for cell in revision_row(revision)), "a field is not text")
    require(state.review in get_args(Review) and set(revision.aspects) <= ASPECTS.keys(), "an unknown word")
    require(state.annotation or state.review != "accepted", "an acceptance of nothing")
    require(revision.id not in revision.parents, "a revision continues itself")
    require(all(tag.isprintable() for tag in state.tags), "a tag is not text")
    require(split_picture_id(revision.picture)[1] >= 0, "an impossible page")
    if revision.time:
        require(datetime.fromisoformat(revision.time).year in range(1971, 3000), "an impossible time")


def checked_annotations(archive: Archive, revisions: list[Revision]) -> dict[str, tuple[str, bytes]]:
    """The rows of these revisions' annotations."""
    rows = archive.annotations(sorted({revision.state.annotation for revision in revisions} - {""}))
    try:
        shapes = {name: Annotation.from_json(*row).shape_id for name, row in rows.items()}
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
