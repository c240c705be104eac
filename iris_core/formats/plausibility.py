"""Whether imported marks lie on the iris."""

from collections.abc import Callable

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes
from iris_core.formats.shapes import boundary_by_sides, disc, hull_of, overlap, whole_ellipse
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Boundary, Ring, size_of

_AGREES = 0.7  # IoU with the proposal. docs/formats.md has how often published masks fall below it.
_USUAL_PUPIL = 0.4  # of the limbus's radius, where a mask has no hole


def lies_on_iris(mask: Bools, proposal: Annotation, grey: Callable[[], Bytes]) -> bool:
    """The proposal bears it out or, since the network may have failed, the picture's own edges do."""
    if proposal.ring:
        iris, ring = proposal.iris_mask(), proposal.ring_mask()
        # Sets differ in whether lashes count, so the open part of the ring is a third thing to resemble.
        if max(overlap(mask, iris), overlap(mask, ring), overlap(mask, ring & hull_of(iris))) >= _AGREES:
            return True
    own_ring = ring_around(mask)
    return own_ring is not None and _shows_pupil(grey(), mask, own_ring) and _shows_limbus(grey(), mask, own_ring)


def ring_around(mask: Bools) -> Ring | None:
    """The boundaries that a mask of the visible iris implies by itself."""
    limbus = whole_ellipse(mask) or boundary_by_sides(mask)
    if limbus is None:
        return None
    middle = disc(Boundary(limbus.x, limbus.y, 0.8 * limbus.r), size_of(mask))
    gaps = (middle & hull_of(mask) & ~mask).view(np.uint8)
    thickness = max(3, round(0.12 * limbus.r))  # thinner gaps are lashes and glints
    count, parts = cv2.connectedComponents(cv2.morphologyEx(gaps, cv2.MORPH_OPEN, np.ones((thickness, thickness))))
    centre = disc(Boundary(limbus.x, limbus.y, _USUAL_PUPIL * limbus.r), size_of(mask))
    near_centre = np.bincount(parts[centre & (parts > 0)], minlength=count)
    hole = parts == near_centre.argmax()
    pupil = (whole_ellipse(hole) or boundary_by_sides(hole)) if near_centre.any() else None
    if pupil and Ring(pupil, limbus).is_valid:
        return Ring(pupil, limbus)
    return Ring(Boundary(limbus.x, limbus.y, _USUAL_PUPIL * limbus.r), limbus)


def _shows_pupil(grey: Bytes, mask: Bools, ring: Ring) -> bool:
    """Most of the hole is darker than nearly all of the iris next to it."""
    pupil, size = ring.pupil, size_of(mask)
    hole = disc(pupil.moved(0, 0, -0.1 * pupil.r), size) & hull_of(mask) & ~mask
    beside = mask & disc(pupil.moved(0, 0, 0.5 * pupil.r), size) & ~disc(pupil.moved(0, 0, 0.15 * pupil.r), size)
    if min(hole.sum(), beside.sum()) < 0.1 * np.pi * pupil.r**2:
        return False
    return bool(np.percentile(grey[hole], 75) < 0.8 * np.percentile(grey[beside], 10))


def _shows_limbus(grey: Bytes, mask: Bools, ring: Ring) -> bool:
    """In the mask's own rows, the picture is brighter just outside it than inside, as the sclera is."""
    limbus, size = ring.limbus, size_of(mask)
    whole = disc(limbus, size)
    inside = mask & whole & ~disc(limbus.moved(0, 0, -0.2 * limbus.r), size)
    outside = disc(limbus.moved(0, 0, 0.2 * limbus.r), size) & ~whole & inside.any(1, keepdims=True)
    if not outside.any() or np.count_nonzero(mask & whole) < 0.9 * np.count_nonzero(mask):
        return False
    return bool(np.median(grey[outside]) > 1.05 * np.median(grey[inside]))
