"""A frame's earlier states, to look at and to restore."""

from dataclasses import dataclass, replace
from datetime import datetime

from iris_core.arrays import Bytes
from iris_core.dataset.frames import Frame
from iris_core.display.overlay import figure, thumbnail
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.project.collection import Collection
from iris_core.project.history import Revision, in_order
from iris_core.project.state import Action, Changes
from iris_core.workflows import review

_DEEDS: dict[Action, str] = {
    "edit": "Edited",
    "accept": "Accepted",
    "reject": "Rejected",
    "reopen": "Marked as unreviewed",
    "reset": "Reset",
    "note": "Note",
    "tag": "Tags",
    "pin": "Pin",
    "move": "Moved",
    "copy": "Copied to",
    "import": "Imported",
    "restore": "Restored",
    "undo": "Undo or redo",
    "settle": "Dispute settled",
    "rename": "Sequence renamed",
    "migrate": "From format 1",
}


@dataclass(frozen=True)
class PastState:
    revision: Revision
    is_of_another_picture: bool = False  # one that had this frame's name

    @property
    def deed(self) -> str:
        deed = _DEEDS.get(self.revision.action, self.revision.action)
        return f"{deed} (earlier picture)" if self.is_of_another_picture else deed

    @property
    def local_time(self) -> str:
        time = self.revision.time
        return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}" if time else ""

    @property
    def summary(self) -> str:
        state = self.revision.state
        parts = [state.review, "edited" if state.edited else "", "pinned" if state.pinned else "", *state.tags]
        parts += [state.eye and f"in {state.eye}", state.note and f"“{state.note}”"]
        return ", ".join(filter(None, parts))


def past_states(collection: Collection, frame: Frame) -> list[PastState]:
    """Latest first. This reads nothing."""
    own = [PastState(revision) for revision in in_order(collection.binding.revisions(frame.image))]
    replaced = in_order(collection.binding.revisions_of_replaced(frame.image))
    return [*(PastState(revision, is_of_another_picture=True) for revision in replaced), *own][::-1]


def annotation_then(collection: Collection, frame: Frame, revision: Revision) -> Annotation:
    proposal = collection.proposal(frame).annotation
    annotation = collection.store.annotation(revision.state.annotation) if revision.state.annotation else proposal
    if annotation is None:
        raise UserError("The marks of that state are damaged.")
    if annotation.size != proposal.size:
        raise UserError("Those marks are for a picture of another size.")
    return annotation


def picture_then(collection: Collection, frame: Frame, revision: Revision, side: int) -> Bytes:
    """The frame with that revision's marks: RGB, at most `side` pixels each way."""
    pixels = collection.picture(frame).pixels
    annotation = annotation_then(collection, frame, revision)
    return thumbnail(figure(pixels, annotation), annotation, side)


def restore(collection: Collection, frame: Frame, past: PastState) -> Changes:
    """Marks, review, note and tags as they were. Another picture's marks come as a copy, which nobody has accepted."""
    state = past.revision.state
    annotation = annotation_then(collection, frame, past.revision)
    if past.is_of_another_picture:
        if not state.annotation:
            raise UserError("That state has no marks to copy.")
        copy = replace(annotation, origin="copy", ring_origin="copy", mask_origin="copy")
        return review.freeze(collection, frame, copy, "restore", review="proposed", edited=True)
    pinned = collection.state(frame).pinned and state.review != "rejected"
    fields = state._replace(pinned=pinned, eye=collection.state(frame).eye)._asdict()
    return review.changed(collection, frame, "restore", **fields)
