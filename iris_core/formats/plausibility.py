"""Whether imported marks lie on the iris."""

from collections.abc import Callable
from itertools import product

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Ring, size_of
from iris_core.model.regions import (
    disc,
    hull_of,
    overlap,
    ring_around,
)

AGREES = 0.7  # IoU with the proposal. docs/formats.md has how often published masks fall below it.
_IS_RING = 0.85  # IoU with the proposal's whole ring; a square around it reaches 0.75
_SPILLS = 0.15  # of a mask; a square has 0.21 outside its circle
_EDGE_BAND = 0.15  # in limbus radii
_FAINT_EDGE, _CLEAR_EDGE = 1.05, 1.15  # outside over inside: what an iris reaches in infrared, and in visible light


def lies_on_iris(mask: Bools, proposal: Annotation, grey: Callable[[], Bytes], *, is_class: bool = False) -> bool:
    """The proposal bears it out or, since the network may have failed, the picture's own edges do.

    A mask that `is_class`, one of several in its file, cannot be a pupil's, so it needs no pupil to show.
    """
    if proposal.ring:
        iris, ring = proposal.iris_mask(), proposal.ring_mask()
        # Sets differ in whether lashes count, and some mark no occlusion at all.
        if max(overlap(mask, iris), overlap(mask, ring & hull_of(iris))) >= AGREES or overlap(mask, ring) >= _IS_RING:
            return True
        beyond = np.count_nonzero(mask & ~disc(proposal.ring.limbus, proposal.size))
        if np.count_nonzero(mask & iris) > AGREES * np.count_nonzero(iris) and beyond > _SPILLS * np.count_nonzero(
            mask
        ):
            return False  # it holds the iris and much else, as a box or the eye's whole opening does
    own_ring = ring_around(mask)
    if own_ring is None:
        return False
    contrast, if_moved = _edge_contrasts(grey(), mask, own_ring.limbus.r)
    if is_class and contrast > max(_CLEAR_EDGE, if_moved):
        return True
    return contrast > _FAINT_EDGE and shows_pupil(grey(), mask, own_ring)


def shows_pupil(grey: Bytes, mask: Bools, ring: Ring) -> bool:
    """Most of the hole is darker than nearly all of the iris next to it."""
    pupil, size = ring.pupil, size_of(mask)
    hole = disc(pupil.moved(0, 0, -0.1 * pupil.r), size) & hull_of(mask) & ~mask
    beside = mask & disc(pupil.moved(0, 0, 0.5 * pupil.r), size) & ~disc(pupil.moved(0, 0, 0.15 * pupil.r), size)
    if min(hole.sum(), beside.sum()) < 0.1 * np.pi * pupil.r**2:
        return False
    return bool(np.percentile(grey[hole], 75) < 0.8 * np.percentile(grey[beside], 10))


def _edge_contrasts(grey: Bytes, mask: Bools, radius: float) -> tuple[float, float]:
    """How many times brighter the picture is just outside the mask than inside: as it lies, and at best if moved."""
    hull, step = hull_of(mask), max(2, round(_EDGE_BAND * radius))
    inside, outside = (
        np.nonzero(region & (cv2.distanceTransform(region.view(np.uint8), cv2.DIST_L2, 3) <= step))
        for region in (hull, ~hull)
    )
    if not (inside[0].size and outside[0].size):
        return 0, 0

    def contrast(down: int, across: int) -> float:
        outer, inner = (
            grey[(rows + down).clip(0, len(grey) - 1), (columns + across).clip(0, grey.shape[1] - 1)].mean()
            for rows, columns in (outside, inside)
        )
        return float((outer + 1) / (inner + 1))

    moves = product((-2 * step, 0, 2 * step), repeat=2)
    return contrast(0, 0), max(contrast(*move) for move in moves if any(move))
