"""The project's file: its schema, its rows and its checks. See docs/project.md."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from iris_core.errors import UserError
from iris_core.model.annotation import annotation_id
from iris_core.project.history import Revision
from iris_core.project.state import FrameState
from iris_core.turns import in_turns

STORE_FILE = "project.sqlite"
FORMAT_VERSION = 2

_FLAGS = ("edited", "unseen", "blind", "pinned")
# Each table's columns, of which the first so many are its key.
TABLES: dict[str, tuple[int, tuple[str, ...]]] = {
    "annotations": (1, ("id", "description", "painted")),
    "revisions": (
        1,
        (
            *("id", "thread", "picture", "image", "parents", "author", "time", "action", "aspects"),
            *("annotation", "shape", "review", "edited", "unseen", "blind", "marked_by", "marked_at", "rivals"),
            *("pinned", "note", "eye", "tags"),
        ),
    ),
    "files": (2, ("folder", "name", "stamp", "digest")),
    "places": (2, ("folder", "thread", "name")),
    "settings": (2, ("folder", "name", "value")),
}
Row = tuple[Any, ...]


def _definition(table: str) -> str:
    keys, columns = TABLES[table]
    kinds = {"painted": "BLOB"} | dict.fromkeys(_FLAGS, "INTEGER")
    listed = ", ".join(f"{column} {kinds.get(column, 'TEXT')} NOT NULL" for column in columns)
    layout = " WITHOUT ROWID" if keys > 1 else ""
    return f"CREATE TABLE {table} ({listed}, PRIMARY KEY ({', '.join(columns[:keys])})){layout}"


def folder_of(path: Path) -> Path:
    """Where a project file's lock, cache and backups are kept. A share has them in a hidden folder beside it."""
    return path.parent if path.name == STORE_FILE else path.with_name(f".{path.name}.work")


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction on a file that must exist. A fresh connection survives a drive that went and came back."""
    location = path.absolute().as_uri()
    if path.drive.startswith("\\\\"):
        # An empty authority keeps a Windows share's host in the path, where SQLite accepts it.
        location = location.replace("file://", "file:////", 1)
    with closing(sqlite3.connect(f"{location}?mode=rw", uri=True, timeout=10)) as connection, connection:
        # WAL does not work on network shares, and a rollback journal needs this to outlast a power cut.
        connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; BEGIN")
        yield connection


@contextmanager
def creating(path: Path) -> Iterator[sqlite3.Connection]:
    """An empty project to fill. It takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{path.name}.new")
    for leftover in (draft, Path(f"{draft}-journal")):
        leftover.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(draft)) as connection, connection:
            connection.executescript(f"PRAGMA auto_vacuum = FULL; BEGIN; PRAGMA user_version = {FORMAT_VERSION}")
            for table in TABLES:
                connection.execute(_definition(table))
            yield connection
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def put(connection: sqlite3.Connection, table: str, rows: Iterable[Row]) -> None:
    places = ", ".join("?" * len(TABLES[table][1]))
    connection.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({places})", in_turns(rows))


def delete(connection: sqlite3.Connection, table: str, keys: Iterable[Row]) -> None:
    count, columns = TABLES[table]
    condition = " AND ".join(f"{column} = ?" for column in columns[:count])
    connection.executemany(f"DELETE FROM {table} WHERE {condition}", in_turns(keys))


def intact_annotation(connection: sqlite3.Connection, name: str) -> tuple[str, bytes] | None:
    """Its description and painted bytes, unless they are missing or do not hash to their name."""
    query = "SELECT CAST(description AS BLOB), CAST(painted AS BLOB) FROM annotations WHERE id = ?"
    for description, painted in connection.execute(query, (name,)):
        text = (description or b"").decode(errors="replace")
        if annotation_id(text, painted or b"") == name:
            return text, painted or b""
    return None


def format_of(path: Path) -> int | None:
    """The file's format version, or None if it is no project. One from a newer release is refused."""
    version = _asked(path, "PRAGMA user_version")
    if version and version[0][0] > FORMAT_VERSION:
        raise UserError(f"{path} was made by a newer release of Iris GUI. Upgrade to open it.")
    schema = _asked(path, "SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL")
    return int(version[0][0]) if version and _is_ours(version[0][0], schema) else None


def is_intact(path: Path) -> bool:
    """This reads the whole file."""
    return _asked(path, "PRAGMA quick_check") == [("ok",)]


def sound_version(path: Path) -> int | None:
    """As `format_of`, and None too if the file is damaged."""
    version = format_of(path)
    return version if version and is_intact(path) else None


def _asked(path: Path, query: str) -> list[Row]:
    """Nothing, if the file is damaged."""
    try:
        with connect(path) as connection:
            return connection.execute(query).fetchall()
    except sqlite3.OperationalError as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) != sqlite3.SQLITE_ERROR:
            raise UserError(f"Cannot read {path}: {error}.") from error
    except (sqlite3.DatabaseError, UnicodeError):
        pass
    return []


def _is_ours(version: int, schema: Sequence[Row]) -> bool:
    """A view under a table's name would run a stranger's SQL."""
    tables = {name: sql for kind, name, sql in schema if kind == "table"}
    if version == 1:
        return {"frames", "annotations", "settings"} <= tables.keys()
    return version == FORMAT_VERSION and all(tables.get(table) == _definition(table) for table in TABLES)


def revision_row(revision: Revision) -> Row:
    state = revision.state
    return (
        *revision[:4],
        " ".join(revision.parents),
        *revision[5:8],
        " ".join(revision.aspects),
        *state[:8],
        " ".join(state.rivals),
        *state[9:12],
        json.dumps(state.tags),
    )


def revision_of(row: Row) -> Revision:
    name, thread, picture, image, parents, author, time, action, aspects = row[:9]
    annotation, shape, review, edited, unseen, blind, marked_by, marked_at, rivals, pinned, note, eye, tags = row[9:]
    marks = annotation, shape, review, edited == 1, unseen == 1, blind == 1, marked_by, marked_at, _words(rivals)
    state = FrameState(*marks, pinned == 1, note, eye, _tags(tags))
    return Revision(name, thread, picture, image, tuple(parents.split()), author, time, action, _words(aspects), state)


@lru_cache(maxsize=64)
def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


@lru_cache(maxsize=256)
def _tags(text: str) -> tuple[str, ...]:
    return tuple(map(str, json.loads(text)))
