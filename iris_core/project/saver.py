"""Writes rows to the project's file on a thread of its own, so that nobody waits for the disk."""

import sqlite3
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from iris_core.errors import UserError
from iris_core.project import backups, database
from iris_core.project.database import Row
from iris_core.turns import in_turns

_RETRY_SECONDS = 1.0
_BACKUP_SECONDS = 600.0

Pending = dict[tuple[str, Row], Row | None]  # by table and key; None deletes the row


def to_put(table: str, rows: Iterable[Row]) -> Pending:
    keys = database.TABLES[table][0]
    return {(table, row[:keys]): row for row in in_turns(rows)}


def to_delete(table: str, keys: Iterable[Row]) -> Pending:
    return {(table, key): None for key in keys}


class Saver:
    """What is queued in one call is written in one transaction. A failed write is tried again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.failure = ""  # why the last write failed
        self.is_closed = False
        self._waiting: Pending = {}
        self._writing: Pending = {}
        self._changed = threading.Condition()
        self._backed_up_at: float | None = None
        self._has_new_work = False
        self._thread = threading.Thread(target=self._keep_saving, name="saver", daemon=True)
        self._thread.start()

    @property
    def is_saved(self) -> bool:
        with self._changed:
            return not (self._waiting or self._writing)

    def unsaved(self, table: str, key: Row) -> Row | None:
        with self._changed:
            return self._waiting.get((table, key)) or self._writing.get((table, key))

    def queue(self, rows: Pending, *, is_work: bool = False) -> None:
        """Only people's work is worth a backup."""
        if self.is_closed:
            raise UserError("This project is closed.")
        with self._changed:
            self._waiting.update(rows)
            self._has_new_work |= is_work
            self._changed.notify_all()

    def flush(self) -> bool:
        """Wait for the next attempt to write, and say whether everything is on disk."""
        with self._changed:
            if not self.is_saved:
                self.failure = ""
                self._changed.notify_all()
                self._changed.wait_for(lambda: self.is_saved or self.failure)
            return self.is_saved

    def close(self) -> None:
        with self._changed:
            self.is_closed = True
            self._changed.notify_all()
        self._thread.join()
        if self._has_new_work and self.is_saved:
            with suppress(OSError, sqlite3.Error), database.connect(self._path) as connection:
                # Only undo needed these.
                connection.execute("DELETE FROM annotations WHERE id NOT IN (SELECT annotation FROM revisions)")
            self._back_up()

    def _keep_saving(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self.is_closed)
                if self.is_closed:
                    return
                self._writing, self._waiting = self._waiting, {}
            failure = self._write(self._writing)
            with self._changed:
                self.failure = failure
                if failure:
                    self._waiting = self._writing | self._waiting
                self._writing = {}
                self._changed.notify_all()
                if failure:
                    self._changed.wait(_RETRY_SECONDS)
                    continue
            is_due = self._backed_up_at is None or time.monotonic() - self._backed_up_at > _BACKUP_SECONDS
            if self._has_new_work and is_due:
                self._back_up()

    def _write(self, batch: Pending) -> str:
        try:
            with database.connect(self._path) as connection:
                for table in {table for table, _ in batch}:
                    own = [(key, row) for (owner, key), row in in_turns(batch.items()) if owner == table]
                    database.delete(connection, table, [key for key, row in own if row is None])
                    database.put(connection, table, [row for _, row in own if row])
        except (OSError, sqlite3.Error, UnicodeError) as error:
            return str(error)
        return ""

    def _back_up(self) -> None:
        self._backed_up_at = time.monotonic()
        with suppress(OSError, sqlite3.Error, UserError):  # the work itself is saved, and that matters more
            backups.back_up(self._path)
