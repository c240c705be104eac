"""Proposals, templates and verdicts. All of it can be computed again, so the file may be deleted."""

import json
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

from iris_core.choice.verdicts import Verdict
from iris_core.methods.analysis import Analysis
from iris_core.methods.matching.encoding import Template
from iris_core.methods.quality import Measures
from iris_core.model.annotation import Annotation

CACHE_FILE = "cache.sqlite"

# Each image has at most two analyses: of its proposal, and of a person's annotation.
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS analyses (
    image TEXT, proposed INTEGER, source TEXT, annotated TEXT,
    description TEXT, painted BLOB, template BLOB, findings TEXT, PRIMARY KEY (image, proposed)
);
CREATE TABLE IF NOT EXISTS verdicts (sequence TEXT PRIMARY KEY, source TEXT, verdicts TEXT);
"""


class Cache:
    """Entries are found by `source`, a text that changes whenever what they were computed from does."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / CACHE_FILE
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def analysis(self, image: str, source: str) -> Analysis | None:
        query = (
            "SELECT description, painted, template, findings FROM analyses WHERE image = ? AND ? IN (source, annotated)"
        )
        for description, painted, template, findings in self._run(query, [(image, source)]):
            measures, *rest = json.loads(findings)
            return Analysis(
                Annotation.from_json(description, painted),
                Template.from_bytes(template) if template else None,
                Measures(*measures) if measures else None,
                *rest,
            )
        return None

    def has_analysis(self, image: str, source: str) -> bool:
        return bool(self._run("SELECT 1 FROM analyses WHERE image = ? AND ? IN (source, annotated)", [(image, source)]))

    def put_analyses(self, entries: Iterable[tuple[str, str, str, Analysis]]) -> None:
        """Each is the image, its source, the source that freezing its annotation would give, and the analysis."""
        rows = [
            (
                *(image, source != annotated, source, annotated),
                *(
                    found.annotation.to_json(),
                    found.annotation.painted.data,
                    found.template and found.template.to_bytes(),
                ),
                json.dumps(
                    [found.measures and astuple(found.measures), found.pixel_hash, found.expected_error, found.failure]
                ),
            )
            for image, source, annotated, found in entries
        ]
        self._run("INSERT OR REPLACE INTO analyses VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def verdicts(self, sequence: str, source: str) -> list[Verdict] | None:
        rows = self._run("SELECT verdicts FROM verdicts WHERE sequence = ? AND source = ?", [(sequence, source)])
        return [Verdict(*fields) for fields in json.loads(rows[0][0])] if rows else None

    def put_verdicts(self, sequence: str, source: str, verdicts: list[Verdict]) -> None:
        """Verdicts that are there already are not written again, so browsing leaves the disk alone."""
        statement = (
            "INSERT INTO verdicts VALUES (?, ?, ?) ON CONFLICT (sequence) "
            "DO UPDATE SET source = excluded.source, verdicts = excluded.verdicts WHERE source != excluded.source"
        )
        self._run(statement, [(sequence, source, json.dumps(verdicts))])

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _run(self, statement: str, parameters: list[tuple[Any, ...]]) -> list[Any]:
        with self._lock:
            try:
                return self._execute(statement, parameters, self._path)
            except sqlite3.DatabaseError as error:
                # A full disk or a damaged cache must not stop the work: go on in memory.
                if self._connection:
                    self._connection.close()
                self._connection = None
                if not isinstance(error, sqlite3.OperationalError):
                    with suppress(OSError):
                        self._path.unlink()
                return self._execute(statement, parameters, ":memory:")

    def _execute(self, statement: str, parameters: list[tuple[Any, ...]], target: Path | str) -> list[Any]:
        if self._connection is None:
            self._connection = sqlite3.connect(target, timeout=20, check_same_thread=False)
            self._connection.executescript(_SCHEMA)
        with self._connection as connection:
            return [row for values in parameters for row in connection.execute(statement, values)]
