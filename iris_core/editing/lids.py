"""Eyelid curves."""

import math
from dataclasses import replace

import numpy as np

from iris_core.arrays import Floats, Point
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Boundary, Ring
from iris_core.model.labels import Label
from iris_core.model.lids import fit_lid, lid_height
from iris_core.model.raster import Raster


def with_lid(annotation: Annotation, points: Floats) -> Annotation:
    """Fit a lid to a stroke or to three points, (n, 2). It replaces whatever marked that lid before."""
    if np.ptp(points[:, 1]) > np.ptp(points[:, 0]):
        return _with_sideways_lid(annotation, points)
    curve = fit_lid(points)
    height, width = annotation.size
    limbus = annotation.ring.limbus if annotation.ring else None
    x, y, radius = (limbus.x, limbus.y, limbus.r) if limbus else (width / 2, height / 2, height / 4)
    left, middle, right = lid_height(curve, np.array([x - radius, x, x + radius]))
    # A drooping upper lid can pass below the centre, but it sags less than a lower lid does there.
    upper = middle + 0.5 * (middle - (left + right) / 2) < y + 0.25 * radius

    painted = annotation.painted.expanded(annotation.size)
    opening = np.flatnonzero(painted[:, min(max(round(x), 0), width - 1)] & int(Label.LID) == 0)
    opening = opening[np.abs(opening - y) < radius]
    divide = int(np.median(opening)) if len(opening) else max(round(y), 0)
    half = slice(0, divide) if upper else slice(divide, height)
    painted[half] &= 255 - int(Label.LID | Label.LID_ERASED)
    cleared = replace(annotation, painted=Raster.of(painted))
    return cleared.corrected(upper_lid=curve) if upper else cleared.corrected(lower_lid=curve)


def _with_sideways_lid(annotation: Annotation, points: Floats) -> Annotation:
    """From a camera on its side. A curve gives a height for each column, so this lid is painted, without handles."""
    painted = annotation.painted.expanded(annotation.size)
    ring = annotation.ring and Ring(_transposed(annotation.ring.pupil), _transposed(annotation.ring.limbus))
    upright = Annotation(annotation.size[::-1], ring, Raster.of(np.ascontiguousarray(painted.T)))
    flags = with_lid(upright, points[:, ::-1]).flags()
    return annotation.corrected(painted=Raster.of(np.ascontiguousarray(flags.T)))


def _transposed(boundary: Boundary) -> Boundary:
    return Boundary(boundary.y, boundary.x, boundary.r, -boundary.stretch, boundary.skew)


def handles(annotation: Annotation) -> list[Point]:
    return [*annotation.upper_lid, *annotation.lower_lid]


def handle_at(annotation: Annotation, point: Point, tolerance: float) -> int | None:
    gaps = [math.dist(handle, point) for handle in handles(annotation)]
    return gaps.index(min(gaps)) if gaps and min(gaps) <= tolerance else None


def with_handle_moved(annotation: Annotation, handle: int, to: Point) -> Annotation:
    """`handle` counts as in `handles`. It stays between its neighbours, so the curve cannot fold."""
    upper = handle < len(annotation.upper_lid)
    curve = list(annotation.upper_lid if upper else annotation.lower_lid)
    index = handle if upper else handle - len(annotation.upper_lid)
    low = curve[index - 1][0] + 1 if index else -np.inf
    high = curve[index + 1][0] - 1 if index + 1 < len(curve) else np.inf
    curve[index] = float(min(max(to[0], low), high)), float(to[1])
    return annotation.corrected(upper_lid=tuple(curve)) if upper else annotation.corrected(lower_lid=tuple(curve))


def outlines(annotation: Annotation) -> list[Floats]:
    spans = [
        (curve, np.linspace(curve[0][0], curve[-1][0], 96))
        for curve in (annotation.upper_lid, annotation.lower_lid)
        if curve
    ]
    return [np.c_[x, lid_height(curve, x)] for curve, x in spans]
