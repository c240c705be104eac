"""One project file, as it was when it was read. Nothing here writes to it."""

import json
import sqlite3
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from iris_core.errors import UserError
from iris_core.project import database
from iris_core.project.backups import DamagedProjectError, annotation_in_backups
from iris_core.project.database import Row
from iris_core.project.history import Revision
from iris_core.project.migration import migrate
from iris_core.turns import in_turns

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, sqlite3.DatabaseError)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns the ways in which Python trips over a project's content into one message."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise UserError(f"Cannot open {path}: {error}.") from error
    except MALFORMED as error:
        raise DamagedProjectError(path) from error


class SeenFile(NamedTuple):
    stamp: str
    digest: str  # empty until the file has been read


@dataclass
class FolderRecord:
    """What a project last knew of one folder of images."""

    files: dict[str, SeenFile] = field(default_factory=dict)  # by name
    places: dict[str, str] = field(default_factory=dict)  # each thread's file; empty if it was never here
    settings: dict[str, Any] = field(default_factory=dict)


class Archive:
    """An older format is converted into a temporary file, for which `images` is the folder that it was made on."""

    def __init__(self, path: Path, images: Path) -> None:
        self.path = self._current = path
        self.revisions: list[Revision] = []
        self.folders: dict[str, FolderRecord] = defaultdict(FolderRecord)
        version = database.format_of(path)
        if version is None:
            raise DamagedProjectError(path)
        with reading(path), ThreadPoolExecutor(1) as checker:
            is_intact = checker.submit(database.is_intact, path)  # meanwhile, on another core
            if version < database.FORMAT_VERSION:
                scratch = tempfile.TemporaryDirectory(prefix="iris-gui-")
                weakref.finalize(self, scratch.cleanup)
                self._current = Path(scratch.name, path.name)
                migrate(path, self._current, images)
            with database.connect(self._current) as connection:
                self._read(connection)
            if not is_intact.result():
                raise DamagedProjectError(path)
        self.settings = self.folders.pop("", FolderRecord()).settings
        self.folders = dict(self.folders)

    def _read(self, connection: sqlite3.Connection) -> None:
        def rows(table: str) -> Iterator[Row]:
            return in_turns(connection.execute(f"SELECT * FROM {table}"))

        self.revisions = list(map(database.revision_of, rows("revisions")))
        for folder, name, stamp, digest in rows("files"):
            self.folders[folder].files[name] = SeenFile(stamp, digest)
        for folder, thread, name in rows("places"):
            self.folders[folder].places[thread] = name
        for folder, name, value in rows("settings"):
            self.folders[folder].settings[name] = json.loads(value)

    def annotations(self, names: list[str]) -> dict[str, tuple[str, bytes]]:
        """The description and painted bytes of those that are intact here or in a backup."""
        try:
            with database.connect(self._current) as connection:
                rows = {name: database.intact_annotation(connection, name) for name in in_turns(names)}
        except sqlite3.Error as error:
            raise UserError(f"Cannot read {self.path}: {error}.") from error
        rows |= {name: annotation_in_backups(self.path, name) for name, row in rows.items() if row is None}
        return {name: row for name, row in rows.items() if row}

    def refers_to(self, annotation: str) -> bool:
        """Whether a revision in the file, as it is now, has this annotation."""
        with database.connect(self._current) as connection:
            return bool(connection.execute("SELECT 1 FROM revisions WHERE annotation = ?", (annotation,)).fetchone())
