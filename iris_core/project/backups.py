"""Copies of the project's file, and the way back from a damaged or missing one."""

import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from iris_core.errors import UserError
from iris_core.project import database

_FOLDER = "backups"
_KEPT = 5


class DamagedProjectError(UserError):
    """The project's file is damaged, or is missing although it has backups."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_missing = not path.exists()
        self.backup = next((backup for backup in backups_of(path) if database.sound_version(backup)), None)
        state = "is missing" if self.is_missing else "is damaged, and has been left as it is"
        remedy = f"Open the folder in iris-gui to restore {self.backup.name}." if self.backup else "There is no backup."
        super().__init__(f"The project file {path} {state}. {remedy}")


def backups_of(path: Path) -> list[Path]:
    """Latest first, and last the one that a migration kept."""
    return sorted((database.folder_of(path) / _FOLDER).glob("*-*.sqlite"), reverse=True)


def back_up(path: Path) -> None:
    if _copy(path, f"project-{_now()}.sqlite"):
        rotating = [backup for backup in backups_of(path) if backup.name.startswith("project-")]
        for old in rotating[_KEPT:]:
            old.unlink()


def keep_for_good(path: Path, version: int) -> None:
    """A copy that no later backup displaces, and that the release which wrote it can still open."""
    if not _copy(path, f"format-{version}-{_now()}.sqlite"):
        raise UserError(f"Cannot back up {path}, so it was not converted.")


def _copy(path: Path, name: str) -> bool:
    folder = database.folder_of(path) / _FOLDER
    folder.mkdir(exist_ok=True)
    draft = folder / "unfinished"
    draft.unlink(missing_ok=True)
    with database.connect(path) as source, closing(sqlite3.connect(draft)) as copy:
        source.backup(copy)
    if not database.sound_version(draft):
        return False
    draft.replace(folder / name)
    return True


def annotation_in_backups(path: Path, name: str) -> tuple[str, bytes] | None:
    """An annotation never changes, so any intact copy of it will do."""
    for backup in backups_of(path):
        with suppress(sqlite3.Error), database.connect(backup) as connection:
            if row := database.intact_annotation(connection, name):
                return row
    return None


def restore(damage: DamagedProjectError) -> Path:
    """Set the damaged file aside, and put the latest sound backup in its place. Returns where it was put."""
    kept = _set_aside(damage.path)
    if damage.backup:
        draft = damage.path.with_suffix(".restoring")
        shutil.copyfile(damage.backup, draft)
        draft.replace(damage.path)
    return kept


def start_anew(damage: DamagedProjectError) -> None:
    """Set the damaged file and the backups aside, where the new project's backups will not displace them."""
    _set_aside(damage.path)
    folder = database.folder_of(damage.path) / _FOLDER
    if folder.exists():
        folder.rename(folder.with_name(f"{_FOLDER}-until-{_now()}"))


def _set_aside(path: Path) -> Path:
    kept = path.with_name(f"damaged-{_now()}.sqlite")
    for suffix in ("", "-journal"):
        if Path(f"{path}{suffix}").exists():
            Path(f"{path}{suffix}").rename(f"{kept}{suffix}")
    return kept


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}"
