"""A person's decisions, as `Changes` for `Collection.apply`. Each reads a frame's file only if nothing has yet."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from iris_core.choice.selection import groups_of
from iris_core.dataset.frames import Frame, Sequence
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.project.state import Action, Change, Changes

_THE_PROPOSAL = "proposal"  # as a state's shape, it keeps an equal picture's marks from showing


def starting_point(collection: Collection, frame: Frame, annotation: Annotation, *, blind: bool) -> Annotation:
    """What to show and edit. Blind marking starts from nothing wherever no person has marked the frame."""
    state = collection.state(frame)
    if blind and not state.edited and state.review != "accepted":
        return Annotation(annotation.size, origin="blank", ring_origin="hand", mask_origin="hand")
    return annotation


def edit(collection: Collection, frame: Frame, annotation: Annotation) -> Changes:
    """An accepted frame stays accepted. A disputed one becomes this version, which is still to be accepted."""
    review = collection.review(frame)
    return freeze(collection, frame, annotation, "edit", edited=True, review=_undisputed(review))


def accept(collection: Collection, frame: Frame, seen: Annotation | None = None) -> Changes:
    """Make the frame's annotation ground truth, frozen as it is, or as it was `seen` on screen."""
    if collection.review(frame) == "disputed":
        raise UserError(f"People's versions of {frame.image} differ. Settle the dispute, or edit this version first.")
    if seen is None:
        found = collection.analysis(frame)
        if not found.is_readable:
            raise UserError(f"{frame.image} cannot be accepted, as it is {found.failure}.")
        seen = found.annotation
    edited = collection.state(frame).edited or "hand" in (seen.ring_origin, seen.mask_origin)
    return freeze(collection, frame, seen, "accept", review="accepted", edited=edited)


def accept_sequence(collection: Collection, sequence: Sequence, progress: Progress = silently) -> Changes:
    """Rejected, disputed and unreadable frames stay as they are."""
    changes: Changes = {}
    for frame in reporting(sequence.frames, "Accepting", progress):
        if collection.review(frame) == "proposed" and collection.analysis(frame).is_readable:
            changes |= accept(collection, frame)
    return changes


def reject(collection: Collection, frame: Frame) -> Changes:
    return judged(collection, frame, "reject", review="rejected", pinned=False)


def reopen(collection: Collection, frame: Frame) -> Changes:
    """Take back an acceptance or a rejection, and keep any edits."""
    return judged(collection, frame, "reopen", review="proposed")


def reset(collection: Collection, frame: Frame) -> Changes:
    return judged(collection, frame, "reset", review="proposed", edited=False, annotation="", shape=_THE_PROPOSAL)


def set_note(collection: Collection, frame: Frame, note: str) -> Changes:
    return changed(collection, frame, "note", note=note)


def set_tags(collection: Collection, frame: Frame, tags: Iterable[str]) -> Changes:
    return changed(collection, frame, "tag", tags=tuple(sorted(set(tags))))


def toggle_pin(collection: Collection, sequence: Sequence, frame: Frame, *, has_template: bool = True) -> Changes:
    """Make the frame its group's choice, or hand the choice back to the strategy."""
    if collection.state(frame).pinned:
        return changed(collection, frame, "pin", pinned=False)
    if collection.review(frame) == "rejected" or not has_template:
        raise UserError("A frame that is rejected, or has no iris, cannot be the choice.")
    index = sequence.frames.index(frame)
    group = next((g for g in groups_of(len(sequence.frames), collection.settings.group_size) if index in g), None)
    if group is None:
        raise UserError("This frame is in no group: too few frames remain to fill one.")
    changes = changed(collection, frame, "pin", pinned=True)
    for rival in sequence.frames[group.start : group.stop]:
        if collection.state(rival).pinned:
            changes |= changed(collection, rival, "pin", pinned=False)
    return changes


def move(collection: Collection, frames: Iterable[Frame], eye: str, progress: Progress = silently) -> Changes:
    """Put frames in the named eye's sequence, which may be new. This also splits and merges sequences."""
    changes: Changes = {}
    for frame in reporting(list(frames), "Moving", progress):
        changes |= changed(collection, frame, "move", eye=sequence_name(eye), pinned=False)
    return changes


def sequence_name(text: str) -> str:
    if not text.strip():
        raise UserError("A sequence needs a name.")
    return text.strip()


def freeze(collection: Collection, frame: Frame, annotation: Annotation, action: Action, **fields: Any) -> Changes:
    """Give the frame an annotation that no later model changes, and set other fields of its `FrameState`."""
    marks = {"annotation": annotation.id, "shape": annotation.shape_id, "blind": annotation.origin == "blank"}
    changes = judged(collection, frame, action, **marks | fields)
    collection.store.keep(annotation)
    return changes


def judged(collection: Collection, frame: Frame, action: Action, **fields: Any) -> Changes:
    """A change to the marks or the review. It is signed, unless `fields` say by whom, and ends any dispute."""
    signature = {"author": collection.author, "changed_at": datetime.now(UTC).isoformat(timespec="seconds")}
    if collection.review(frame) == "disputed":
        action = "settle"
    defaults = {"review": _undisputed(collection.review(frame)), "rivals": (), "unseen": False}
    return changed(collection, frame, action, **signature | defaults | fields)


def changed(collection: Collection, frame: Frame, action: Action, **fields: Any) -> Changes:
    picture = collection.snapshot(frame).picture
    if not picture:
        raise UserError(f"{frame.image} cannot be read, so there is no picture to tie this to.")
    state = collection.state(frame)._replace(**fields)
    return {frame.image: Change(collection.binding.thread_for(frame.image), picture, state, action)}


def _undisputed(review: str) -> str:
    return "proposed" if review == "disputed" else review
