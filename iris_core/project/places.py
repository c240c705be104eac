"""Decides which file of the open folder each thread of revisions belongs to."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from iris_core.dataset.content import split_picture_id
from iris_core.progress import Progress
from iris_core.project.archive import FolderRecord
from iris_core.project.contents import Contents
from iris_core.project.following import Marked, find_again
from iris_core.project.history import Revision, present
from iris_core.project.location import BESIDE
from iris_core.project.migration import UNKNOWN_FOLDER
from iris_core.project.store import Store

ELSEWHERE = "/"  # no file's name starts with it, so a thread whose place does flags no file as changed


@dataclass
class Places:
    threads: Mapping[str, Mapping[str, Revision]]
    pictures: dict[str, str]  # by thread
    names: dict[str, str]  # by thread: its file, or where that last was
    found: set[str]  # the threads whose file holds their picture
    before: FolderRecord  # this folder when it was last open, under whatever path
    superseded: str | None = None  # the key of `before`, if that names a folder which is gone


def picture_of(revisions: Mapping[str, Revision]) -> str:
    """A thread's picture. Of a very large file, later revisions hold a fuller digest than migrated ones."""
    if len(revisions) == 1:
        return next(iter(revisions.values())).picture
    return max([revision.picture for revision in revisions.values()], key=len)


def _pictures_of(threads: Mapping[str, Mapping[str, Revision]]) -> dict[str, str]:
    return dict(zip(threads, map(picture_of, threads.values()), strict=True))


def place_threads(store: Store, contents: Contents, progress: Progress) -> Places:
    record = store.record
    places = Places(store.threads, _pictures_of(store.threads), {}, set(), record)
    _place(places, record.places, record, contents, progress)
    for key, other, is_ours in _other_folders(store):
        unplaced = {
            thread: name.lstrip(ELSEWHERE) for thread, name in other.places.items() if thread not in places.names
        }
        known = len(places.found)
        _place(places, unplaced, other, contents, progress)
        holds_most = 2 * (len(places.found) - known) >= len(unplaced)
        is_gone = key == UNKNOWN_FOLDER or (key != BESIDE and not Path(key).is_dir())
        is_first_opening = not places.before.files and not places.before.places
        if is_ours and is_first_opening and (is_gone or (holds_most and unplaced)):
            places.before = other
            places.superseded = key if is_gone and holds_most else None
        elif is_ours:
            for thread in unplaced.keys() - places.found:
                places.names[thread] = ELSEWHERE + unplaced[thread]
    _make_way(places, {**places.before.places, **record.places})
    return places


def place_foreign(
    threads: Mapping[str, Mapping[str, Revision]],
    records: Iterable[FolderRecord],
    contents: Contents,
    progress: Progress,
) -> dict[str, str]:
    """The file here of each thread of another project, whose `records` say where they were there."""
    hints = {thread: max(revisions.values()).image for thread, revisions in threads.items()}
    names = {thread: ELSEWHERE + hint for thread, hint in hints.items()}
    places = Places(threads, _pictures_of(threads), {}, set(), FolderRecord())
    for record in records:
        unplaced = {thread: name for thread, name in record.places.items() if thread not in places.found}
        _place(places, unplaced, record, contents, progress)
    return names | {thread: places.names[thread] for thread in places.found}


def _other_folders(store: Store) -> Iterator[tuple[str, FolderRecord, bool]]:
    """Each with its key, and whether it is in our own project and not the one that came with the images."""
    for archive in store.archives:
        for key, record in archive.folders.items():
            if record is not store.record:
                yield key, record, archive.path == store.path


def _place(
    places: Places, names: Mapping[str, str], record: FolderRecord, contents: Contents, progress: Progress
) -> None:
    pictures, digests = places.pictures, contents.digests
    # Nearly always, nearly all are stills whose files have not changed.
    unchanged = {thread: name for thread, name in names.items() if digests.get(name, "") == pictures.get(thread)}
    places.names |= unchanged
    places.found.update(unchanged)
    if len(unchanged) == len(names):
        return
    marked = {
        thread: (name, split_picture_id(pictures[thread])[0]) for thread, name in names.items() if thread in pictures
    }
    threads = {file: places.threads[thread] for thread, file in marked.items()}

    def has_marks(file: Marked) -> bool:
        """Marks are right on any equal file. A rejection on the wrong one would do harm."""
        state = present(list(threads[file].values()))
        return bool(state.annotation) and state.review != "rejected"

    found = find_again(marked.values(), record.files, contents, progress, gets_benefit_of_doubt=has_marks)
    places.names |= {thread: found.get(file, file[0]) for thread, file in marked.items()}
    places.found |= {thread for thread, file in marked.items() if file in found}


def _make_way(places: Places, earlier_names: Mapping[str, str]) -> None:
    """A marked file that was renamed over another has not changed, so the other's thread must not say so."""
    lost = places.names.keys() - places.found
    if lost:
        arrived = {places.names[thread] for thread in places.found if places.names[thread] != earlier_names.get(thread)}
        places.names |= {thread: ELSEWHERE + places.names[thread] for thread in lost if places.names[thread] in arrived}
