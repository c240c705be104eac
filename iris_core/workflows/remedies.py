"""What to do about each of the audit's findings."""

from itertools import count

from iris_core.choice.audit import Kind
from iris_core.progress import Progress, silently
from iris_core.project.collection import Collection
from iris_core.project.state import Changes
from iris_core.wording import counted
from iris_core.workflows import review
from iris_core.workflows.auditing import AuditFinding, is_dismissed
from iris_core.workflows.overview import Overview

REMEDIES = {Kind.MISFILED: "Move", Kind.SAME_EYE: "Merge", Kind.TWO_EYES: "Split", Kind.DUPLICATE: "Reject the copy"}


def explanation(finding: AuditFinding) -> str:
    """For a person who sees `finding.image` on the left and its counterpart on the right."""
    frames, others = counted(len(finding.side), "frame"), counted(len(finding.other_side), "frame")
    match finding.kind:
        case Kind.MISFILED if finding.other:
            return "The left frame does not match its own sequence, but matches the right frame. Move puts it there."
        case Kind.MISFILED:
            return "The left frame matches neither its sequence (right) nor any other. Move gives it one of its own."
        case Kind.SAME_EYE:
            return f"Two sequences show one eye. Merge adds the left one ({frames}) to the right one ({others})."
        case Kind.TWO_EYES:
            return f"One sequence holds two eyes. Split parts the left eye ({frames}) from the right one ({others})."
        case Kind.DUPLICATE:
            return "The left frame is a copy of the right one. Rejecting it leaves its file as it is."


def remedy(collection: Collection, finding: AuditFinding, progress: Progress = silently) -> Changes:
    """Move the misfiled frame, merge the two sequences, split the two eyes, or reject the copy."""
    if finding.kind == Kind.DUPLICATE:
        return review.reject(collection, collection.frames[finding.image])
    eyes = {frame.image: sequence.eye for sequence in collection.sequences for frame in sequence.frames}
    if finding.kind == Kind.TWO_EYES or not finding.other:
        taken = set(eyes.values())
        names = (f"{eyes[finding.image]} (eye {number})" for number in count(2))
        target = next(name for name in names if name not in taken)
    else:
        target = eyes[finding.other]
    images = finding.side
    if finding.kind == Kind.SAME_EYE:
        images = tuple(image for image, eye in eyes.items() if eye == eyes[finding.image])
    frames = [collection.frames[image] for image in images if image in eyes]
    return review.move(collection, filter(collection.picture_id, frames), target, progress)


def states_of(overview: Overview, findings: list[AuditFinding]) -> list[str]:
    """For each finding: "corrected", "dismissed", "gone" with its files, or empty while it stands. No file is read."""
    collection, sequences = overview.collection, overview.sequence_of

    def state_of(finding: AuditFinding) -> str:
        if finding.image not in sequences or finding.counterpart not in sequences:
            return "gone"
        if is_dismissed(collection, finding):
            return "dismissed"
        is_rejected = [
            collection.review(collection.frames[own]) == "rejected" for own in (finding.image, finding.counterpart)
        ]
        if finding.kind == Kind.DUPLICATE:
            return "corrected" if any(is_rejected) else ""
        if finding.kind == Kind.MISFILED and is_rejected[0]:
            return "corrected"
        are_together = sequences[finding.image].eye == sequences[finding.counterpart].eye
        belong_together = finding.kind != Kind.TWO_EYES and bool(finding.other)
        return "corrected" if are_together == belong_together else ""

    return [state_of(finding) for finding in findings]
