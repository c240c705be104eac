"""Offers one frame's corrections to other frames of its eye."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from iris_core.arrays import Bytes
from iris_core.dataset.frames import Frame
from iris_core.display.overlay import disagreement, thumbnail
from iris_core.editing.copying import Corrections
from iris_core.errors import UserError
from iris_core.methods.matching.distance import alignment
from iris_core.methods.matching.matcher import ANGLES
from iris_core.model.annotation import Annotation
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.project.state import Changes
from iris_core.workflows.review import freeze

COPIED = "copied"  # the tag of a frame that took another's corrections
PICTURE_SIDE = 150


@dataclass(frozen=True, eq=False)
class Copy:
    frame: Frame
    annotation: Annotation
    picture: Bytes  # RGB, at most `PICTURE_SIDE` each way: vermilion is newly masked, and blue is unmasked


def find_copies(
    collection: Collection, source: Frame, frames: Iterable[Frame], progress: Progress = silently
) -> list[Copy]:
    """For each untouched one of `frames` that shows something that was corrected in `source`. Nothing is stored."""
    corrected = collection.analysis(source)
    if not (corrected.annotation.ring and corrected.template and collection.state(source).edited):
        raise UserError("This frame has no corrections to copy.")
    corrections = Corrections(collection.picture(source).grey, corrected.annotation, corrected.proposal.annotation)
    if not corrections:
        raise UserError("Only what was masked or unmasked within the ring can be copied, and here nothing was.")
    copies = []
    for frame in reporting([own for own in frames if collection.state(own).is_untouched], "Comparing", progress):
        target = collection.analysis(frame)
        if not (target.annotation.ring and target.template):
            continue
        distance, shift = alignment(corrected.template, target.template)
        is_match = distance < collection.matcher.thresholds.same_eye  # a poor match says nothing about rotation
        grey = collection.picture(frame).grey
        if copy := corrections.applied(grey, target.annotation, shift * 2 * math.pi / ANGLES if is_match else 0):
            changed = disagreement(grey, target.annotation.iris_mask(), copy.iris_mask())
            changed = changed // 2 + grey[..., None] // 2  # what lies beneath is what a person has to judge
            copies.append(Copy(frame, copy, thumbnail(changed, copy, PICTURE_SIDE)))
    return copies


def take_copies(collection: Collection, copies: Iterable[Copy], progress: Progress = silently) -> Changes:
    """They become their frames' proposals, and the frames are tagged."""
    changes: Changes = {}
    for copy in reporting(list(copies), "Copying", progress):
        state = collection.state(copy.frame)
        if state.is_untouched:
            changes |= freeze(
                collection, copy.frame, copy.annotation, "copy", tags=tuple(sorted({*state.tags, COPIED}))
            )
    return changes
