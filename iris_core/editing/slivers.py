"""Clears what an imported mask leaves along boundaries that a person then moves."""

from dataclasses import replace

import cv2
import numpy as np

from iris_core.model.annotation import Annotation
from iris_core.model.geometry import pixel_grid
from iris_core.model.labels import Label
from iris_core.model.raster import Raster

_NEAR_A_RIM = 0.15  # in limbus radii: published masks miss the network's boundaries by less
_THIN = 0.08  # in limbus radii


def without_slivers(annotation: Annotation) -> Annotation:
    """Less the arcs of extra iris and of occlusion by which an imported mask was fitted to its present ring.

    They would stay behind when the ring moves. Marks that a person may have painted are thicker, and are kept.
    """
    ring = annotation.ring
    if annotation.origin != "import" or ring is None:
        return annotation
    painted = annotation.painted.expanded(annotation.size)
    if annotation.mask_origin != "hand":
        painted &= ~np.uint8(Label.EXTRA_IRIS)
    box = ring.limbus.box(annotation.size, 1 + _NEAR_A_RIM)
    flags, grid = painted[box], pixel_grid(box)
    if flags.size:
        gaps = [np.abs(part.reach(*grid) - 1) * part.r for part in (ring.pupil, ring.limbus)]
        near_a_rim = np.minimum(*gaps) < _NEAR_A_RIM * ring.limbus.r
        width = 2 * max(1, round(_THIN * ring.limbus.r / 2)) + 1
        brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))
        occluded = flags & int(Label.LID | Label.LASH | Label.OTHER)
        for label, body in ((Label.EXTRA_IRIS, flags & int(Label.EXTRA_IRIS)), (Label.OTHER, occluded)):
            is_thin = cv2.morphologyEx(body, cv2.MORPH_OPEN, brush) == 0
            flags[near_a_rim & is_thin] &= ~np.uint8(label)
    return replace(annotation, painted=Raster.of(painted))
