"""People's work, bound to the frames that the open folder holds now."""

import uuid
from collections.abc import Iterable

from iris_core.dataset.content import same_content, split_picture_id
from iris_core.dataset.frames import Frame
from iris_core.progress import Progress
from iris_core.project import history
from iris_core.project.archive import FolderRecord, SeenFile
from iris_core.project.contents import Contents
from iris_core.project.history import Revision
from iris_core.project.migration import UNKNOWN_FOLDER
from iris_core.project.places import picture_of, place_threads
from iris_core.project.saver import Pending, to_delete, to_put
from iris_core.project.state import UNTOUCHED, Change, FrameState, changed_aspects
from iris_core.project.store import Store
from iris_core.turns import in_turns

_JOINED_IN_A_VISIT = ("edit", "note", "undo")


class Binding:
    def __init__(self, store: Store, contents: Contents, progress: Progress) -> None:
        self._store, self._all, self.contents = store, store.threads, contents
        self.states: dict[str, FrameState] = {}  # by image, for the frames that have a history
        self._threads: dict[str, list[str]] = {}  # by image
        self._replaced: dict[str, list[str]] = {}  # by image: the threads of pictures that it held before
        self._images: dict[str, str] = {}  # by thread
        self._by_picture: dict[str, list[str]] = {}  # threads
        # By thread: the revision that is still open, and the state before it.
        self._visit: dict[str, tuple[Revision, FrameState]] = {}
        places = place_threads(store, contents, progress)
        self.before = places.before
        self.is_from_format_1 = any(own.folders.get(UNKNOWN_FOLDER) is places.before for own in store.archives)
        for thread, name in in_turns(places.names.items()):
            self._bind(thread, name, places.pictures[thread], is_found=thread in places.found)
        self.states = {image: self._present(threads) for image, threads in in_turns(self._threads.items())}
        self._names, self._superseded = places.names, places.superseded

    def _bind(self, thread: str, name: str, picture: str, *, is_found: bool) -> None:
        self._by_picture.setdefault(picture, []).append(thread)
        frame = self.contents.frame_in(name, split_picture_id(picture)[1])
        if frame and is_found:
            self._threads.setdefault(frame.image, []).append(thread)
            self._images[thread] = frame.image
        elif frame:
            self._replaced.setdefault(frame.image, []).append(thread)

    def _present(self, threads: list[str]) -> FrameState:
        if len(threads) == 1:
            return history.present(tuple(self._all[threads[0]].values()))
        return history.present(self._revisions_in(threads))

    def save_places(self) -> None:
        """Make the files and places of this opening the ones that the next is compared with."""
        store = self._store
        if self._names != store.record.places:
            store.place(dict(self._names.items() - store.record.places.items()))
        if self._superseded is not None:
            store.write(_erasing(self._superseded, store.archives[0].folders.pop(self._superseded)))
        store.write(self.take_listing())

    def take_listing(self) -> Pending:
        """The rows that bring the project's list of files up to date, with the digests that are known by now."""
        store = self._store
        saved, files = store.record.files, self.contents.listing()
        store.record.files = files
        if store.read_only or files == saved:
            return {}
        gone = to_delete("files", [(store.key, name) for name in saved.keys() - files.keys()])
        changed = [(store.key, name, *seen) for name, seen in in_turns(files.items()) if saved.get(name) != seen]
        return gone | to_put("files", changed)

    def revisions(self, image: str) -> list[Revision]:
        return self._revisions_in(self._threads.get(image, ()))

    def revisions_of_replaced(self, image: str) -> list[Revision]:
        """Those of other pictures that once had this name."""
        return self._revisions_in(self._replaced.get(image, ()))

    def _revisions_in(self, threads: Iterable[str]) -> list[Revision]:
        return [revision for thread in threads for revision in self._all[thread].values()]

    def companions(self, thread: str) -> list[Revision]:
        """The thread's revisions, with those of any other thread on its file."""
        if thread in self._images:
            return self.revisions(self._images[thread])
        return self._revisions_in([thread] if thread in self._all else [])

    def has_changed(self, image: str) -> bool:
        """Whether people's work on this name is for another picture, and nobody has judged the new one."""
        if image not in self._replaced or self.states.get(image, UNTOUCHED).review != "proposed":
            return False
        states = (history.present(self.companions(thread)) for thread in self._replaced[image])
        return any(state._replace(author="", changed_at="") != UNTOUCHED for state in states)

    def is_bound_to(self, image: str, picture: str) -> bool:
        """Whether the frame's work, if it has any, was made for this picture."""
        if image not in self._threads:
            return True
        marked = picture_of(self._all[self._threads[image][0]])
        return same_content(split_picture_id(marked)[0], split_picture_id(picture)[0])

    def marks(self, image: str, picture: str) -> FrameState:
        """The state whose annotation the frame shows: its own or, until it has one, an equal picture's."""
        own = self.states.get(image, UNTOUCHED)
        if own.shape or picture not in self._by_picture:
            return own
        others = [history.present(self.companions(thread)) for thread in self._by_picture[picture]]
        lenders = [state for state in others if state.annotation and (state.edited or state.review == "accepted")]
        return max(lenders, key=lambda state: (state.review == "accepted", state.changed_at), default=own)

    def thread_for(self, image: str) -> str:
        """The frame's thread, or a name for a new one."""
        return min(self._threads[image]) if image in self._threads else uuid.uuid4().hex

    def image_of(self, thread: str) -> str | None:
        return self._images.get(thread)

    def end_visit(self) -> None:
        self._visit.clear()

    def apply(self, image: str, change: Change, author: str) -> Change:
        """Add a revision, and return the change that undoes it."""
        shows_it = any(frame.image == image for frame in self.contents.frames_showing(change.picture))
        thread = change.thread
        if thread not in self._all and shows_it and image in self._threads:
            thread = self.thread_for(image)
        is_new = thread not in self._all
        revisions = self.companions(thread)
        before = base = history.present(revisions)
        parents = tuple(head.id for head in history.heads(revisions))
        name, action = uuid.uuid4().hex, change.action
        if thread in self._visit and action in (self._visit[thread][0].action, "undo"):
            joined, base = self._visit[thread]
            name, parents, action = joined.id, joined.parents, joined.action
        aspects = changed_aspects(base, change.state)
        image = self._images.get(thread, image)
        revision = Revision(
            name, thread, change.picture, image, parents, author, history.now(), action, aspects, change.state
        )
        self._store.add([revision])
        self._visit.pop(thread, None)
        if action in _JOINED_IN_A_VISIT:
            self._visit[thread] = revision, base
        if is_new:
            self._start_thread(thread, image, change.picture, is_found=shows_it)
        if thread in self._images:
            self.states[image] = change.state
        return Change(thread, change.picture, before, "undo")

    def _start_thread(self, thread: str, image: str, picture: str, *, is_found: bool) -> None:
        store = self._store
        name = image if image in self.contents.files else image.rpartition("#")[0] or image
        self._bind(thread, name, picture, is_found=is_found)
        store.place({thread: name})
        if is_found:
            seen = SeenFile(self.contents.files[name].stamp, split_picture_id(picture)[0])
            store.record.files[name] = seen
            store.write(to_put("files", [(store.key, name, *seen)]))

    def marked_frames(self) -> list[Frame]:
        pages = {thread: split_picture_id(picture_of(self._all[thread]))[1] for thread in self._images}
        frames = (self.contents.frame_in(self._store.record.places[thread], page) for thread, page in pages.items())
        return list(filter(None, frames))


def _erasing(key: str, record: FolderRecord) -> Pending:
    tables: dict[str, Iterable[str]] = {"files": record.files, "places": record.places, "settings": record.settings}
    return {(table, (key, name)): None for table, names in tables.items() for name in names}
