"""A person's decisions, as `Changes` for `Collection.apply`."""

import getpass
import uuid
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from iris_core.choice.selection import groups_of
from iris_core.dataset.frames import Frame, Sequence, file_hash
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.project.work import Changes


def starting_point(collection: Collection, frame: Frame, *, blind: bool) -> Annotation:
    """What to show and edit. Blind marking starts from nothing wherever no person has marked the frame."""
    annotation = collection.annotation(frame)
    work = collection.work(frame)
    return (
        Annotation(annotation.size, origin="blank")
        if blind and not work.edited and work.review != "accepted"
        else annotation
    )


def edit(collection: Collection, frame: Frame, annotation: Annotation) -> Changes:
    return freeze(collection, frame, annotation, edited=True)


def accept(collection: Collection, frame: Frame, seen: Annotation | None = None) -> Changes:
    """Make the frame's annotation ground truth, frozen as it is, or as it was `seen` on screen."""
    if seen:
        return freeze(collection, frame, seen, review="accepted")
    found = collection.analysis(frame)
    if not found.is_readable:
        raise UserError(f"{frame.image} cannot be accepted, as it is {found.failure}.")
    return freeze(collection, frame, found.annotation, review="accepted")


def accept_sequence(collection: Collection, sequence: Sequence, progress: Progress = silently) -> Changes:
    """Rejected and unreadable frames stay as they are."""
    changes: Changes = {}
    for frame in reporting(sequence.frames, "Accepting", progress):
        if collection.review(frame) == "proposed" and collection.analysis(frame).is_readable:
            changes |= accept(collection, frame)
    return changes


def reject(collection: Collection, frame: Frame) -> Changes:
    return _change(collection, frame, review="rejected", pinned=False)


def reopen(collection: Collection, frame: Frame) -> Changes:
    """Take back an acceptance or a rejection, and keep any edits."""
    return _change(collection, frame, review="proposed")


def reset(collection: Collection, frame: Frame) -> Changes:
    return _change(collection, frame, review="proposed", edited=False, annotation="")


def set_note(collection: Collection, frame: Frame, note: str) -> Changes:
    return _change(collection, frame, note=note)


def toggle_pin(collection: Collection, sequence: Sequence, frame: Frame) -> Changes:
    """Make the frame its group's choice, or hand the choice back to the strategy."""
    if collection.work(frame).pinned:
        return _change(collection, frame, pinned=False)
    if collection.review(frame) == "rejected" or collection.analysis(frame).template is None:
        raise UserError("A frame that is rejected, or has no iris, cannot be the choice.")
    index = sequence.frames.index(frame)
    group = next((g for g in groups_of(len(sequence.frames), collection.settings.group_size) if index in g), None)
    if group is None:
        raise UserError("This frame is in no group: too few frames remain to fill one.")
    changes = _change(collection, frame, pinned=True)
    for rival in sequence.frames[group.start : group.stop]:
        if collection.work(rival).pinned:
            changes |= _change(collection, rival, pinned=False)
    return changes


def move(collection: Collection, frames: Iterable[Frame], eye: str) -> Changes:
    """Put frames in the named eye's sequence, which may be new. This also splits and merges sequences."""
    if not eye.strip():
        raise UserError("A sequence needs a name.")
    changes: Changes = {}
    for frame in frames:
        changes |= _change(collection, frame, eye=eye.strip(), pinned=False)
    return changes


def freeze(collection: Collection, frame: Frame, annotation: Annotation, **fields: Any) -> Changes:
    """Tie an annotation to the picture as it is now, whatever the file held before."""
    return _change(
        collection, frame, annotation=collection.store.keep(annotation), **_identity(collection, frame), **fields
    )


def _change(collection: Collection, frame: Frame, **fields: Any) -> Changes:
    work = collection.work(frame)
    if not work.id:
        work = replace(work, id=uuid.uuid4().hex, **_identity(collection, frame))
    if "annotation" in fields or "review" in fields:
        work = replace(work, author=_author(), changed_at=datetime.now(UTC).isoformat(timespec="seconds"))
    return {frame.image: replace(work, **fields)}


def _identity(collection: Collection, frame: Frame) -> dict[str, Any]:
    work = collection.work(frame)
    known = work.file_hash if work.file_stamp == frame.stamp else ""
    return {"file_hash": known or _hash_of(collection.folder / frame.file, frame.stamp), "file_stamp": frame.stamp}


@lru_cache(maxsize=64)
def _hash_of(path: Path, stamp: str) -> str:
    try:
        return file_hash(path)
    except OSError:  # the drive is away, and the edit must be kept all the same
        return ""


@cache
def _author() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""
