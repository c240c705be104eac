"""Frames on which people differ: their versions, their order, and settling them."""

from dataclasses import dataclass
from typing import NamedTuple

from iris_core.dataset.frames import Frame
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.progress import Progress, reporting, silently
from iris_core.project import history
from iris_core.project.collection import Collection
from iris_core.project.state import Changes, FrameState
from iris_core.workflows import review
from iris_core.workflows.teamwork.combining import lowest_iou, majority


class Version(NamedTuple):
    state: FrameState
    annotation: Annotation | None  # None for a rejection

    @property
    def caption(self) -> str:
        verdict = "not yet accepted" if self.state.review == "proposed" else self.state.review
        return f"{self.state.author or 'Unnamed'}: {verdict}{', blind' if self.state.blind else ''}"


@dataclass(frozen=True)
class Dispute:
    frame: Frame
    versions: list[Version]

    @property
    def annotations(self) -> list[Annotation | None]:
        return [version.annotation for version in self.versions]

    @property
    def agreement(self) -> float:
        """The lowest IoU of any two versions' masks; 0 if one is a rejection."""
        marked = list(filter(None, self.annotations))
        return lowest_iou([own.iris_mask() for own in marked]) if len(marked) == len(self.versions) else 0.0

    def majority(self) -> Annotation | None:
        """None if most reject the frame."""
        marked = list(filter(None, self.annotations))
        return majority(marked) if 2 * len(marked) >= len(self.versions) else None


class Queued(NamedTuple):
    agreement: float
    image: str
    authors: str


def dispute_on(collection: Collection, frame: Frame) -> Dispute:
    versions = []
    for revision in history.versions(collection.binding.revisions(frame.image)):
        state = revision.state
        annotation = None if state.review == "rejected" else collection.store.annotation(state.annotation)
        if state.review != "rejected" and annotation is None:
            raise UserError(f"{state.author}'s marks on {frame.image} are damaged.")
        versions.append(Version(state, annotation))
    if len({version.annotation.size for version in versions if version.annotation}) > 1:
        raise UserError(f"The versions of {frame.image} are of different sizes.")
    return Dispute(frame, versions)


def disputed_frames(collection: Collection) -> list[Frame]:
    states = dict(collection.binding.states)
    disputed = (image for image, state in states.items() if state.review == "disputed")
    return [collection.frames[image] for image in disputed if image in collection.frames]


def dispute_queue(collection: Collection, progress: Progress = silently) -> list[Queued]:
    """Worst first."""
    queue = []
    for frame in reporting(disputed_frames(collection), "Comparing versions", progress):
        try:
            dispute = dispute_on(collection, frame)
            authors = ", ".join(version.state.author for version in dispute.versions)
            queue.append(Queued(dispute.agreement, frame.image, authors))
        except UserError as error:
            queue.append(Queued(0.0, frame.image, str(error)))
    return sorted(queue)


def settle(collection: Collection, dispute: Dispute, annotation: Annotation | None, *, accept: bool = True) -> Changes:
    """With this annotation, or with None as a rejection. One that is not accepted is left to edit."""
    if annotation is None:
        return review.judged(collection, dispute.frame, "settle", review="rejected", pinned=False)
    edited = next((own.state.edited for own in dispute.versions if own.annotation == annotation), True)
    verdict = "accepted" if accept else "proposed"
    return review.freeze(collection, dispute.frame, annotation, "settle", review=verdict, edited=edited or not accept)


def settle_above(collection: Collection, agreement: float, progress: Progress = silently) -> Changes:
    """Take the majority wherever the versions agree at least this well. It is accepted if one of them was."""
    if not 0 < agreement <= 1:
        raise UserError("The agreement is an IoU: above 0, and at most 1.")
    changes: Changes = {}
    close = [entry for entry in dispute_queue(collection, progress) if entry.agreement >= agreement]
    for entry in reporting(close, "Settling", progress):
        dispute = dispute_on(collection, collection.frames[entry.image])
        was_accepted = any(version.state.review == "accepted" for version in dispute.versions)
        changes |= settle(collection, dispute, dispute.majority(), accept=was_accepted)
    return changes
