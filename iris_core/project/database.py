"""The store's file: its schema, its checks and its backups. See docs/project.md."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from iris_core.errors import UserError

STORE_FILE = "project.sqlite"
FORMAT_VERSION = 1
_KEPT_BACKUPS = 5

_SCHEMA = f"""
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE frames (
    image TEXT NOT NULL, id TEXT PRIMARY KEY, file_hash TEXT NOT NULL, file_stamp TEXT NOT NULL,
    review TEXT NOT NULL, edited INTEGER NOT NULL, pinned INTEGER NOT NULL, note TEXT NOT NULL, eye TEXT NOT NULL,
    annotation TEXT NOT NULL, author TEXT NOT NULL, changed_at TEXT NOT NULL
);
CREATE TABLE annotations (id TEXT PRIMARY KEY, description TEXT NOT NULL, painted BLOB NOT NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
"""


class DamagedProjectError(UserError):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.backup = next((backup for backup in _backups(path) if _is_sound(backup)), None)
        remedy = f"Open the folder in iris-gui to restore {self.backup.name}." if self.backup else "There is no backup."
        super().__init__(f"The project file {path} is damaged, and has been left as it is. {remedy}")


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction on a file that must exist. A fresh connection survives a drive that went and came back."""
    # The default rollback journal, because WAL does not work on network shares.
    # An empty authority keeps a Windows share's host in the path, where SQLite accepts it.
    location = (
        path.absolute().as_uri().replace("file://", "file:////", 1)
        if path.drive.startswith("\\\\")
        else path.absolute().as_uri()
    )
    with closing(sqlite3.connect(f"{location}?mode=rw", uri=True, timeout=10)) as connection, connection:
        yield connection


def create(path: Path) -> None:
    draft = path.with_suffix(".new")
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft)) as connection:
        connection.executescript(_SCHEMA)
    draft.replace(path)


def check(path: Path) -> None:
    """Refuse a damaged file, or one from a newer release."""
    if not _is_sound(path):
        raise DamagedProjectError(path)


def _is_sound(path: Path) -> bool:
    try:
        with connect(path) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise UserError(f"{path} was made by a newer release of Iris GUI. Upgrade to open it.")
            return bool(version == FORMAT_VERSION and connection.execute("PRAGMA quick_check").fetchone() == ("ok",))
    except sqlite3.OperationalError as error:
        raise UserError(f"Cannot read {path}: {error}.") from error
    except sqlite3.DatabaseError:
        return False


def back_up(path: Path) -> None:
    folder = path.parent / "backups"
    folder.mkdir(exist_ok=True)
    draft = folder / "unfinished"
    draft.unlink(missing_ok=True)
    with connect(path) as source, closing(sqlite3.connect(draft)) as copy:
        source.backup(copy)
    if _is_sound(draft):
        draft.replace(folder / f"project-{_now()}.sqlite")
        for old in _backups(path)[_KEPT_BACKUPS:]:
            old.unlink()


def restore(damage: DamagedProjectError) -> Path:
    """Set the damaged file aside, and put the latest backup, if any, in its place. Returns where it was put."""
    kept = damage.path.with_name(f"damaged-{_now()}.sqlite")
    damage.path.rename(kept)
    if (journal := Path(f"{damage.path}-journal")).exists():
        journal.rename(f"{kept}-journal")
    if damage.backup:
        shutil.copyfile(damage.backup, damage.path)
    return kept


def _backups(path: Path) -> list[Path]:
    return sorted((path.parent / "backups").glob("project-*.sqlite"), reverse=True)


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}"
