"""The machine's results. All of it can be computed again, so the file may be deleted."""

import sqlite3
import threading
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

CACHE_FILE = "cache.sqlite"
_MEMORY = ":memory:"

_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, slot TEXT UNIQUE, checksum INTEGER, value BLOB);
CREATE TABLE IF NOT EXISTS digests (
    folder TEXT, name TEXT, stamp TEXT, digest TEXT, PRIMARY KEY (folder, name)
) WITHOUT ROWID;
"""
# An entry that is there already is not written again, so browsing leaves the disk alone.
_PUT = (
    "INSERT OR REPLACE INTO results SELECT :key, :slot, :checksum, :value "
    "WHERE NOT EXISTS (SELECT 1 FROM results WHERE key = :key AND checksum = :checksum AND value = :value)"
)


class Entry(NamedTuple):
    key: str  # names everything that the value was computed from, so no entry ever has to be invalidated
    slot: str  # an entry displaces the last one in its slot, which keeps the file from growing with each edit
    value: bytes


class Cache:
    def __init__(self, folder: Path) -> None:
        self._path = folder / CACHE_FILE
        self._lock = threading.Lock()
        self._is_closed = False
        self._connection: sqlite3.Connection | None = None

    def get(self, *keys: str) -> list[bytes | None]:
        """None for an entry that is missing or damaged."""
        places = ", ".join("?" * len(keys))
        rows = self._run(f"SELECT key, checksum, CAST(value AS BLOB) FROM results WHERE key IN ({places})", [keys])
        values = {key: value or b"" for key, checksum, value in rows if zlib.crc32(value or b"") == checksum}
        return [values.get(key) for key in keys]

    def put(self, entries: Iterable[Entry]) -> None:
        self._run(_PUT, [entry._asdict() | {"checksum": zlib.crc32(entry.value)} for entry in entries])

    def digests(self, folder: str) -> list[tuple[str, str, str]]:
        """The name, stamp and digest of each file of the folder that has been read."""
        return self._run("SELECT name, stamp, digest FROM digests WHERE folder = ?", [(folder,)])

    def put_digests(self, folder: str, files: Iterable[tuple[str, str, str]]) -> None:
        self._run("INSERT OR REPLACE INTO digests VALUES (?, ?, ?, ?)", [(folder, *file) for file in files])

    def drop_format_1(self) -> None:
        if self._run("SELECT 1 FROM sqlite_master WHERE name = 'analyses'", [()]):
            self._run("DROP TABLE IF EXISTS analyses", [()])
            self._run("DROP TABLE IF EXISTS verdicts", [()])

    def close(self) -> None:
        """A thread that is still stopping goes on in memory, and does not open the file again."""
        with self._lock:
            self._disconnect()
            self._is_closed = True

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _run(self, statement: str, parameters: list[Any]) -> list[Any]:
        if not parameters:
            return []
        with self._lock:
            try:
                return self._execute(statement, parameters, _MEMORY if self._is_closed else self._path)
            except sqlite3.DatabaseError as error:
                # A full disk or a damaged cache must not stop the work: go on in memory.
                self._disconnect()
                if not isinstance(error, sqlite3.OperationalError):
                    with suppress(OSError):
                        self._path.unlink()
                return self._execute(statement, parameters, _MEMORY)

    def _execute(self, statement: str, parameters: list[Any], target: Path | str) -> list[Any]:
        if self._connection is None:
            self._connection = sqlite3.connect(target, timeout=20, check_same_thread=False)
            self._connection.executescript(_SCHEMA)
        with self._connection as connection:
            return [row for values in parameters for row in connection.execute(statement, values)]
