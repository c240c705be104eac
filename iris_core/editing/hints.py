"""Takes hints, which are strips of flags, into an annotation."""

import cv2
import numpy as np

from iris_core.arrays import Bytes, Point
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import rewrap
from iris_core.model.raster import Raster

_CLICK_REACH = 4  # pixels of the strip, since a hint may be as thin as a lash


def hint_at(hints: Bytes, point: Point) -> Bytes:
    """Only the hint at or beside a column and row of the strip, followed across the seam; all 0 if there is none."""
    width = hints.shape[1]
    shift = width // 2 - round(point[0])
    centred = np.roll(hints, shift, 1)
    rows, columns = np.nonzero(centred)
    misses = np.hypot(columns - width // 2, rows - point[1])
    if not (misses <= _CLICK_REACH).any():
        return np.zeros_like(hints)
    parts = cv2.connectedComponents(centred)[1]
    nearest = parts[rows[misses.argmin()], columns[misses.argmin()]]
    return np.roll(np.where(parts == nearest, centred, 0), -shift, 1)


def with_hints(annotation: Annotation, hints: Bytes) -> Annotation:
    """The annotation, which must have a ring, with the hints marked as a person's correction."""
    assert annotation.ring
    painted = annotation.painted.expanded(annotation.size) | rewrap(hints, annotation.ring, annotation.size)
    return annotation.corrected(painted=Raster.of(painted))
