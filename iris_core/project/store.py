"""A person's work, in memory at once and on disk a moment later."""

import json
import sqlite3
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import filelock

from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.project import database
from iris_core.project.work import Work

_RETRY_SECONDS = 1.0
_BACKUP_SECONDS = 600.0
_UPSERTS = {
    "annotations": "INSERT OR IGNORE INTO annotations VALUES (?, ?, ?)",
    "frames": f"INSERT OR REPLACE INTO frames VALUES ({', '.join('?' * 12)})",
    "settings": "INSERT OR REPLACE INTO settings VALUES (?, ?)",
}


class ProjectBusyError(UserError):
    """Another window or script is editing the project."""


class Store:
    """One process at a time may write; any number may read."""

    def __init__(self, folder: Path, *, read_only: bool) -> None:
        self.path = folder / database.STORE_FILE
        self.read_only = read_only
        self.failure = ""  # why the last write failed
        self.works: dict[str, Work] = {}
        self.settings: dict[str, Any] = {}
        self._unsaved: dict[tuple[str, str], tuple[Any, ...]] = {}  # rows by table and key
        self._changed = threading.Condition()
        self._closing = False
        self._backed_up_at: float | None = None
        self._has_new_work = False
        self._lock = filelock.FileLock(folder / "project.lock", blocking=False, thread_local=False)
        self._saver = threading.Thread(target=self._keep_saving, name="saver", daemon=True)
        try:
            self._load()
        except BaseException:
            self._lock.release()
            raise
        if not read_only:
            self._saver.start()

    def _load(self) -> None:
        try:
            if not self.read_only:
                self._lock.acquire()
                if not self.path.exists():
                    database.create(self.path)
            if not self.path.exists():
                return
            database.check(self.path)
            with database.connect(self.path) as connection:
                # Should two rows name one image, the later holds: the other's file has gone.
                for image, *row in connection.execute("SELECT * FROM frames ORDER BY rowid"):
                    row[4:6] = bool(row[4]), bool(row[5])
                    self.works[image] = Work(*row)
                self.settings = {
                    name: json.loads(value) for name, value in connection.execute("SELECT * FROM settings")
                }
        except filelock.Timeout as error:
            raise ProjectBusyError("This project is open for editing in another window or script.") from error
        except (OSError, sqlite3.OperationalError) as error:
            raise UserError(f"Cannot open the project in {self.path.parent}: {error}.") from error

    @property
    def is_saved(self) -> bool:
        return not self._unsaved

    def annotation(self, annotation_id: str) -> Annotation:
        if row := self._unsaved.get(("annotations", annotation_id)):
            return Annotation.from_json(*row[1:])
        try:
            with database.connect(self.path) as connection:
                query = "SELECT description, painted FROM annotations WHERE id = ?"
                row = connection.execute(query, (annotation_id,)).fetchone()
        except sqlite3.Error as error:
            raise UserError(f"Cannot read {self.path}: {error}.") from error
        if row is None:
            raise UserError("Another window has changed this project. Open it again to see its current state.")
        return Annotation.from_json(*row)

    def keep(self, annotation: Annotation) -> str:
        """Store an annotation, which never changes afterwards, and return its id."""
        self._queue("annotations", {annotation.id: (annotation.id, annotation.to_json(), annotation.painted.data)})
        return annotation.id

    def put(self, works: Mapping[str, Work]) -> None:
        self._queue("frames", {work.id: (image, *astuple(work)) for image, work in works.items()})
        self.works.update(works)
        self._has_new_work = True

    def relocate(self, moves: Mapping[str, tuple[str, str]]) -> None:
        """Give work a new image name and file stamp: old name to (name, stamp)."""
        moved = {name: replace(self.works.pop(old), file_stamp=stamp) for old, (name, stamp) in moves.items()}
        # Work whose own file has gone makes way under a name that no file can have, and waits for it.
        displaced = {f"/{self.works[name].id}/{name}": self.works.pop(name) for name in moved if name in self.works}
        if self.read_only:
            self.works.update(displaced | moved)
        elif moved:
            self.put(displaced | moved)

    def set(self, name: str, value: Any) -> None:
        """A read-only project keeps the setting until it is closed."""
        if not self.read_only and self.settings.get(name) != value:
            self._queue("settings", {name: (name, json.dumps(value))})
        self.settings[name] = value

    def _queue(self, table: str, rows: dict[str, tuple[Any, ...]]) -> None:
        if self.read_only or self._closing:
            raise UserError("This project is open read-only." if self.read_only else "This project is closed.")
        with self._changed:
            self._unsaved.update({(table, key): row for key, row in rows.items()})
            self._changed.notify_all()

    def flush(self) -> bool:
        """Wait for the next attempt to write, and say whether everything is on disk."""
        with self._changed:
            if self._unsaved:
                self.failure = ""
                self._changed.notify_all()
                self._changed.wait_for(lambda: self.is_saved or self.failure)
        return self.is_saved

    def close(self, *, discard: bool = False) -> None:
        """Raises `UserError`, and stays open, if work is unsaved and `discard` is not set."""
        if self.read_only or self._closing:
            return
        if not self.flush() and not discard:
            raise UserError(f"Some changes are not saved: {self.failure}.")
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._saver.join()
        if self._has_new_work and self.is_saved:
            with suppress(OSError, sqlite3.Error), database.connect(self.path) as connection:
                # Only undo needed these.
                connection.execute("DELETE FROM annotations WHERE id NOT IN (SELECT annotation FROM frames)")
            self._back_up()
        self._lock.release()

    def _keep_saving(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._unsaved or self._closing)
                if self._closing:
                    return
                batch = dict(self._unsaved)
            failure = self._write(batch)
            with self._changed:
                self.failure = failure
                if not failure:
                    self._unsaved = {key: row for key, row in self._unsaved.items() if batch.get(key) is not row}
                self._changed.notify_all()
                if failure:
                    self._changed.wait(_RETRY_SECONDS)
                    continue
            if self._has_new_work and (
                self._backed_up_at is None or time.monotonic() - self._backed_up_at > _BACKUP_SECONDS
            ):
                self._back_up()

    def _write(self, batch: dict[tuple[str, str], tuple[Any, ...]]) -> str:
        try:
            with database.connect(self.path) as connection:
                for table, statement in _UPSERTS.items():
                    connection.executemany(statement, [row for (owner, _), row in batch.items() if owner == table])
        except (OSError, sqlite3.Error, UnicodeError) as error:
            return str(error)
        return ""

    def _back_up(self) -> None:
        self._backed_up_at = time.monotonic()
        with suppress(OSError, sqlite3.Error, UserError):  # the work itself is saved, and that matters more
            database.back_up(self.path)
