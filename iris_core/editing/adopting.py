"""Takes the proposal's word for one place where a mask disagrees with it."""

import numpy as np

from iris_core.arrays import Bytes, Point
from iris_core.editing.painting import Draft, Ink, Patch
from iris_core.editing.picking import piece_at
from iris_core.editing.wand import nearest_pixel
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import whole_box
from iris_core.model.labels import OCCLUDERS, Label


def adopted(annotation: Annotation, proposal: Annotation, grey: Bytes, point: Point, reach: float) -> Annotation | None:
    """With the proposal's mask over the disagreement within `reach` pixels of `point`; None if there is none."""
    own, proposed = annotation.iris_mask(), proposal.iris_mask()
    pixel = nearest_pixel(own != proposed, point, reach)
    if pixel is None:
        return None
    draft, box = Draft(annotation, grey), whole_box(annotation.size)
    if proposed[pixel[::-1]]:
        draft.mark(Patch(box, piece_at(proposed & ~own, pixel)), Ink(Label.EXTRA_IRIS))
        return draft.finished()
    region = piece_at(own & ~proposed, pixel)
    draft.mark(Patch(box, region), Ink(Label.EXTRA_IRIS, erase=True))
    unexplained = region & annotation.ring_mask()
    flags = proposal.flags()
    for label in OCCLUDERS:
        covered = region & (flags & int(label) > 0)
        draft.mark(Patch(box, covered), Ink(label))
        unexplained &= ~covered
    draft.mark(Patch(box, np.asarray(unexplained)), Ink(Label.OTHER))  # it lies outside the proposal's ring
    return draft.finished()
