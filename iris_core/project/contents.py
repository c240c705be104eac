"""A folder's files as they were when it was listed, and their digests, which are computed when first needed."""

import os
import threading
from collections.abc import Collection, Iterable, Mapping

from iris_core.dataset.content import file_digest, file_name, length_in, picture_id, split_picture_id
from iris_core.dataset.frames import Frame, stamp_of
from iris_core.progress import Progress, reporting
from iris_core.project.archive import SeenFile
from iris_core.project.cache import Cache
from iris_core.project.location import Location
from iris_core.turns import in_turns

_CACHED_AT_ONCE = 200  # digests


class Contents:
    def __init__(self, location: Location, frames: Iterable[Frame], cache: Cache, seen: Mapping[str, SeenFile]) -> None:
        """`seen` spares reading the files whose stamps it still has."""
        self.folder, self._key, self._cache = location.folder, location.key, cache
        self.files: dict[str, Frame] = {}  # each file's first frame, by the file's name
        self._pages: dict[str, dict[int, Frame]] = {}
        for frame in in_turns(frames):
            if frame.page is None:
                self.files[frame.image] = frame
            else:
                self.files.setdefault(file_name(frame), frame)
                self._pages.setdefault(file_name(frame), {})[frame.page] = frame
        self.digests: dict[str, str] = {}
        self._names: dict[str, list[str]] = {}  # by digest
        self._uncached: list[tuple[str, str, str]] = []
        self._read_too_late: set[str] = set()  # their digests may not be of what was listed
        self._has_asked_cache = False
        self._lock = threading.RLock()
        self._recall((name, stamp, digest) for name, (stamp, digest) in in_turns(seen.items()) if digest)

    def _recall(self, files: Iterable[tuple[str, str, str]]) -> None:
        for name, stamp, digest in files:
            frame = self.files.get(name)
            if frame and frame.stamp == stamp and name not in self.digests:
                self.digests[name] = digest
                self._names.setdefault(digest, []).append(name)

    def known_digest(self, name: str) -> str:
        """Empty if the file would have to be read."""
        if name not in self.digests and not self._has_asked_cache:
            with self._lock:
                if not self._has_asked_cache:
                    self._recall(self._cache.digests(self._key))
                    self._has_asked_cache = True
        return self.digests.get(name, "")

    def digest(self, name: str) -> str:
        """Empty if the file cannot be read."""
        if self.known_digest(name):
            return self.digests[name]
        digest = self.read_again(name)
        if digest:
            self.take(name, digest, is_as_listed=not self.has_other_stamp(name))
        return digest

    def read_again(self, name: str) -> str:
        """The digest of the file as it is now; empty if it cannot be read."""
        try:
            return file_digest(self.folder / self.files[name].file)
        except OSError:
            return ""

    def take(self, name: str, digest: str, *, is_as_listed: bool = True) -> None:
        """In place of any digest that the file had."""
        entry = name, self.files[name].stamp, digest
        with self._lock:
            if self.digests.get(name) == digest:
                return
            if name in self.digests:
                self._names[self.digests.pop(name)].remove(name)
            self._recall([entry])
            if is_as_listed:
                self._uncached.append(entry)
            else:
                self._read_too_late.add(name)
            if len(self._uncached) >= _CACHED_AT_ONCE:
                self.flush()

    def digests_among(self, wanted: Collection[str], progress: Progress) -> set[str]:
        """Those of `wanted` that a file here has. Only files of a wanted length are read."""
        lengths = set(map(length_in, wanted))
        names = [name for name, frame in self.files.items() if length_in(frame.stamp) in lengths]
        return set(map(self.digest, reporting(names, "Reading", progress))).intersection(wanted)

    def flush(self) -> None:
        with self._lock:
            self._cache.put_digests(self._key, self._uncached)
            self._uncached = []

    def picture(self, frame: Frame) -> str:
        """The frame's picture id; empty if its file cannot be read."""
        name = file_name(frame)
        digest = self.digest(name) if name in self.files else ""
        return digest and picture_id(digest, frame.page)

    def frame_in(self, name: str, page: int) -> Frame | None:
        if name in self._pages:
            return self._pages[name].get(page)
        return None if page else self.files.get(name)

    def frames_showing(self, picture: str) -> list[Frame]:
        """Among the files that have been read."""
        digest, page = split_picture_id(picture)
        return [frame for name in self._names.get(digest, ()) if (frame := self.frame_in(name, page))]

    def has_other_stamp(self, name: str) -> bool:
        frame = self.files[name]
        try:
            return stamp_of(os.stat(f"{self.folder}/{frame.file}")) != frame.stamp  # noqa: PTH116 (three times as fast)
        except OSError:
            return True

    def exists(self, name: str) -> bool:
        return (self.folder / self.files[name].file).exists()

    def listing(self) -> dict[str, SeenFile]:
        files = {
            name: SeenFile(frame.stamp, self.digests.get(name, "")) for name, frame in in_turns(self.files.items())
        }
        return files | {name: files[name]._replace(digest="") for name in list(self._read_too_late)}
