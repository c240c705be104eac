"""A project's revisions, annotations and settings: in memory at once, and on disk a moment later."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from iris_core.errors import ProjectBusyError, UserError
from iris_core.model.annotation import Annotation
from iris_core.pool import in_batches
from iris_core.project import backups, database
from iris_core.project.archive import Archive, FolderRecord, reading
from iris_core.project.history import Revision
from iris_core.project.location import BESIDE, Location
from iris_core.project.migration import UNKNOWN_FOLDER, migrate
from iris_core.project.saver import Pending, Saver, to_delete, to_put
from iris_core.project.settings import OF_THE_FOLDER
from iris_core.project.untrusted import check_every_row
from iris_core.turns import in_turns

_CHECKED_AT_ONCE = 500  # annotations


class Store:
    """One process at a time may write; any number may read. What a reader changes lasts until it closes."""

    def __init__(self, location: Location, *, read_only: bool) -> None:
        self.path = location.file
        self.read_only = read_only
        self.is_new = not self.path.exists() and location.shared is None
        self.archives: list[Archive] = []  # our own first
        self.threads: dict[str, dict[str, Revision]] = {}  # each thread's revisions, by id
        self.damaged: set[str] = set()  # annotations
        self.key = location.key
        self._saver: Saver | None = None
        self._batches: dict[int, Pending] = {}  # by thread
        self._lock = filelock.FileLock(location.project / "project.lock", blocking=False, thread_local=False)
        try:
            self._open(location)
        except BaseException:
            self._lock.release()
            raise
        own = self.archives[0].folders if self.archives and self.archives[0].path == self.path else {}
        self.record = own.get(self.key, FolderRecord())  # of the folder that is open
        self.settings: dict[str, Any] = {}
        for archive in reversed(self.archives):
            self.settings |= archive.settings
            self._hold(archive.revisions)
            if archive.path == location.shared:
                came_with = archive.folders.get(BESIDE) or archive.folders.get(UNKNOWN_FOLDER, FolderRecord())
                self.settings |= came_with.settings
        self.settings |= self.record.settings
        if not read_only:
            self._saver = Saver(self.path)

    def _open(self, location: Location) -> None:
        if not self.path.exists() and backups.backups_of(self.path):
            raise backups.DamagedProjectError(self.path)
        if not self.read_only:
            with reading(self.path):
                try:
                    self._lock.acquire()
                except filelock.Timeout as error:
                    raise ProjectBusyError("This project is open for editing in another window or script.") from error
                self._make_current(location.folder)
        paths = [self.path, location.shared] if location.shared else [self.path]
        self.archives = [Archive(path, location.folder) for path in paths if path.exists()]
        if location.share:
            with reading(self.path):
                check_every_row(self.archives[0])

    def _make_current(self, folder: Path) -> None:
        if not self.path.exists():
            with database.creating(self.path):
                return
        version = database.format_of(self.path)
        if version and version < database.FORMAT_VERSION and database.is_intact(self.path):
            backups.keep_for_good(self.path, version)
            migrate(self.path, self.path, folder)

    @property
    def is_saved(self) -> bool:
        return self._saver is None or self._saver.is_saved

    @property
    def failure(self) -> str:
        """Why the last write failed."""
        return self._saver.failure if self._saver else ""

    def require_writable(self) -> None:
        if self._saver is None or self._saver.is_closed:
            raise UserError("This project is open read-only." if self.read_only else "This project is closed.")

    def annotation(self, name: str) -> Annotation | None:
        """None if it is damaged."""
        row = self.annotation_rows([name]).get(name)
        try:
            return Annotation.from_json(*row) if row else None
        except ValueError:
            self.damaged.add(name)
            return None

    def annotation_rows(self, names: list[str]) -> dict[str, tuple[str, bytes]]:
        """The description and bytes of those that are intact. The others are added to `damaged`."""
        unsaved = [self._saver.unsaved("annotations", (name,)) for name in names] if self._saver else []
        rows = {row[0]: (row[1], row[2]) for row in unsaved if row}
        for archive in self.archives:
            if missing := [name for name in names if name not in rows]:
                rows |= archive.annotations(missing)
        for name in set(names) - rows.keys() - self.damaged:
            if self.read_only and not any(archive.refers_to(name) for archive in self.archives):
                raise UserError("Another window has changed this project. Open it again to see its current state.")
            self.damaged.add(name)
        return rows

    def check_annotations(self, names: Iterable[str]) -> None:
        """Add those that are damaged to `damaged`."""
        for batch in in_batches(names, _CHECKED_AT_ONCE):
            self.annotation_rows(batch)

    def keep(self, annotation: Annotation) -> None:
        """Store an annotation, which never changes afterwards."""
        self.require_writable()
        self.damaged.discard(annotation.id)
        self.write(to_put("annotations", [(annotation.id, annotation.to_json(), annotation.blob)]))

    def add(self, revisions: list[Revision]) -> None:
        """A revision with a known id takes that one's place."""
        for revision in in_turns(revisions):
            # Another thread may be going through the old dictionary.
            self.threads[revision.thread] = self.threads.get(revision.thread, {}) | {revision.id: revision}
        self.write(to_put("revisions", map(database.revision_row, revisions)))

    def remove(self, revisions: list[Revision]) -> None:
        """Whoever holds the old `threads` goes on seeing them."""
        threads = dict(self.threads)
        for revision in in_turns(revisions):
            threads[revision.thread] = {id_: own for id_, own in threads[revision.thread].items() if id_ != revision.id}
        self.threads = {thread: own for thread, own in in_turns(threads.items()) if own}
        emptied = threads.keys() - self.threads.keys()
        self.record.places = {thread: name for thread, name in self.record.places.items() if thread not in emptied}
        self.write(to_delete("revisions", [(revision.id,) for revision in revisions]))
        self.write(to_delete("places", [(self.key, thread) for thread in emptied]))

    def place(self, names: Mapping[str, str]) -> None:
        """Say which file of the open folder each thread belongs to."""
        self.record.places.update(names)
        self.write(to_put("places", [(self.key, thread, name) for thread, name in names.items()]))

    def _hold(self, revisions: list[Revision]) -> None:
        threads = self.threads
        for revision in in_turns(revisions):
            if revision.thread in threads:
                threads[revision.thread][revision.id] = revision
            else:
                threads[revision.thread] = {revision.id: revision}

    def set(self, name: str, value: Any) -> None:
        if self.settings.get(name) != value:
            self.settings[name] = value
            self.write(to_put("settings", [(self.key if name in OF_THE_FOLDER else "", name, json.dumps(value))]))

    def write(self, rows: Pending) -> None:
        batch = self._batches.get(threading.get_ident())
        if batch is not None:
            batch.update(rows)
        elif self._saver and rows:
            self._saver.queue(rows, is_work=any(table == "revisions" for table, _ in rows))

    @contextmanager
    def together(self) -> Iterator[None]:
        """What this thread writes within reaches the disk whole or not at all."""
        thread = threading.get_ident()
        if thread in self._batches:
            yield
            return
        self._batches[thread] = {}
        try:
            yield
        finally:
            self.write(self._batches.pop(thread))

    def flush(self) -> bool:
        """Wait for the next attempt to write, and say whether everything is on disk."""
        return self._saver is None or self._saver.flush()

    def require_saved(self) -> None:
        if not self.flush():
            raise UserError(f"Some changes are not saved: {self.failure}.")

    def close(self, *, discard: bool = False, last_rows: Callable[[], Pending] = dict) -> None:
        """Raises `UserError`, and stays open, if work is unsaved and `discard` is not set.

        `last_rows` are worth an attempt, but are nobody's work.
        """
        if self._saver is None or self._saver.is_closed:
            return
        if not discard:
            self.require_saved()
        self.write(last_rows())
        self.flush()
        self._saver.close()
        self._lock.release()
