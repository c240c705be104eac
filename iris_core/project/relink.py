"""Finds each piece of work's picture again after files were renamed, moved or changed."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from iris_core.dataset.frames import Frame, file_hash
from iris_core.project.store import Store


def relink(store: Store, folder: Path, frames: Mapping[str, Frame]) -> None:
    """Afterwards, work whose `file_stamp` differs from its frame's belongs to a picture that has changed."""

    @cache
    def content(file: str) -> str:
        try:
            return file_hash(folder / file)
        except OSError:
            return ""

    moves: dict[str, tuple[str, str]] = {}
    lost = {}
    for image, work in store.works.items():
        frame = frames.get(image)
        if frame and frame.stamp == work.file_stamp:
            continue
        if frame and content(frame.file) == work.file_hash:
            moves[image] = image, frame.stamp
        else:
            lost[image] = work

    # Files that the last search already hashed in vain need not be hashed at every opening.
    searched = set(store.settings.get("searched", ()))
    by_length: dict[str, list[Frame]] = defaultdict(list)
    by_stamp: dict[str, list[Frame]] = defaultdict(list)
    for frame in frames.values() if lost else ():
        if frame.image in lost or frame.image not in store.works:
            by_length[frame.stamp.partition("-")[0]].append(frame)
            by_stamp[frame.stamp].append(frame)
    taken: set[str] = set()
    listing = _fingerprint(frames) if lost else ""
    for image, work in lost.items():
        if work.id + listing in searched:
            continue
        page = image.rpartition("#")[2]
        candidates = (
            frame
            for pool in (by_stamp[work.file_stamp], by_length[work.file_hash.partition("-")[0]])
            for frame in pool
            if frame.image not in taken and (frame.page is None or frame.image.endswith(f"#{page}"))
        )
        if found := next((frame for frame in candidates if content(frame.file) == work.file_hash), None):
            moves[image] = found.image, found.stamp
            taken.add(found.image)
    store.relocate(moves)
    if lost or searched:
        store.set("searched", sorted(work.id + listing for image, work in lost.items() if image not in moves))


def _fingerprint(frames: Mapping[str, Frame]) -> str:
    return hashlib.sha256("".join(frame.image + frame.stamp for frame in frames.values()).encode()).hexdigest()[:16]
