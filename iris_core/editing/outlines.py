"""Free outlines: a boundary redrawn along a stroke, or pulled by a handle."""

import numpy as np

from iris_core.arrays import Floats, Point
from iris_core.errors import UserError
from iris_core.model.fitting import ellipse_through, with_swell
from iris_core.model.geometry import ALL_ROUND, Boundary

HANDLE_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)

_BLEND = np.pi / 6  # a change fades out over this angle, which leaves the neighbouring handles where they are
_CLOSED = np.pi / 3  # a stroke that leaves no wider gap goes all round


def pulled(boundary: Boundary, to: Point) -> Boundary:
    """Bulged or dented so that it passes through `to`."""
    return _bent(boundary, np.array([to]))


def redrawn(boundary: Boundary, stroke: Floats) -> Boundary:
    """Along `stroke`, (n, 2), where that runs, and as it was elsewhere."""
    if widest_gap(boundary, stroke) < _CLOSED:
        boundary = ellipse_through(stroke) or boundary
    return _bent(boundary, stroke)


def drawn_around(stroke: Floats) -> Boundary:
    """A new outline, from a stroke, (n, 2), that goes round it."""
    ellipse = ellipse_through(stroke)
    if ellipse is None or widest_gap(ellipse, stroke) > np.pi:
        raise UserError("Draw all the way round the pupil or the limbus.")
    return _bent(ellipse, stroke)


def widest_gap(boundary: Boundary, points: Floats) -> float:
    """The widest angle about the boundary's centre that holds none of `points`, (n, 2)."""
    angles = np.sort(boundary.angle_of(*points.T))
    return float(np.diff(angles, append=angles[0] + 2 * np.pi).max())


def _bent(boundary: Boundary, points: Floats) -> Boundary:
    angles = boundary.angle_of(*points.T)
    change = boundary.ellipse.reach(*points.T) - boundary.swell(angles)
    apart = np.abs((ALL_ROUND[:, None] - angles + np.pi) % (2 * np.pi) - np.pi).min(1)
    weight = np.cos(np.minimum(apart / _BLEND, 1) * np.pi / 2) ** 2
    swell = boundary.swell(ALL_ROUND) + weight * np.interp(ALL_ROUND, angles, change, period=2 * np.pi)
    return with_swell(boundary.ellipse, swell)
