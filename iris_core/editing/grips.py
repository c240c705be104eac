"""Dragging the pupil and the limbus: as a whole, by the rim, by an axis, or by a handle of a free outline."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from iris_core.arrays import Floats, Point
from iris_core.editing.circles import PARTS, Part, boundary_of, gap_to, replaced, with_axes
from iris_core.editing.outlines import HANDLE_ANGLES, pulled
from iris_core.model.geometry import Boundary, Ring

Hold = Literal["inside", "rim", "axis", "knob", "outline"]

_ROUND = 0.02  # the flattening below which an ellipse's own axes point anywhere, so upright ones are shown
_KNOB = 0.14  # in limbus radii beyond the end of the long axis


@dataclass(frozen=True)
class Handle:
    part: Part
    hold: Hold
    angle: float  # anticlockwise from 3 o'clock
    point: Point


def axis_handles(ring: Ring) -> list[Handle]:
    """Both ends of each axis, and for an ellipse a knob that turns it."""
    handles = []
    for part in PARTS:
        boundary = boundary_of(ring, part)
        is_round = boundary.flattening < _ROUND
        turn = 0 if is_round else boundary.axes[2]
        handles += _handles(boundary, part, "axis", turn + np.arange(4) * np.pi / 2)
        if not is_round:
            handles += _handles(boundary.moved(0, 0, _KNOB * ring.limbus.r), part, "knob", np.array([turn]))
    return handles


def outline_handles(ring: Ring) -> list[Handle]:
    return [handle for part in PARTS for handle in _handles(boundary_of(ring, part), part, "outline", HANDLE_ANGLES)]


def _handles(boundary: Boundary, part: Part, hold: Hold, angles: Floats) -> list[Handle]:
    places = zip(angles.tolist(), *(own.tolist() for own in boundary.points(angles)), strict=True)
    return [Handle(part, hold, angle, (x, y)) for angle, x, y in places]


@dataclass(frozen=True)
class Grip:
    """Where a drag took hold of the ring."""

    ring: Ring
    handle: Handle
    start: Point

    @staticmethod
    def on_handle(ring: Ring, handles: list[Handle], point: Point, tolerance: float) -> "Grip | None":
        """`tolerance` is in pixels. A small pupil keeps room to be moved by its inside."""
        nearest = min(handles, key=lambda handle: math.dist(handle.point, point))
        reach = min(tolerance, boundary_of(ring, nearest.part).r / 3)
        return Grip(ring, nearest, point) if math.dist(nearest.point, point) <= reach else None

    @staticmethod
    def at(ring: Ring, point: Point, tolerance: float) -> "Grip | None":
        """On a handle, else on a rim, else inside the innermost boundary there."""
        if grip := Grip.on_handle(ring, axis_handles(ring), point, tolerance):
            return grip
        nearest = min(PARTS, key=lambda part: gap_to(boundary_of(ring, part), point))
        if gap_to(boundary_of(ring, nearest), point) <= min(tolerance, boundary_of(ring, nearest).r / 2):
            return Grip(ring, Handle(nearest, "rim", 0, point), point)
        around = (part for part in PARTS if boundary_of(ring, part).reach(*point) < 1)
        return next((Grip(ring, Handle(part, "inside", 0, point), point) for part in around), None)

    def is_beside(self, point: Point) -> bool:
        """Whether `point` lies in or out from the handle, and not further along the rim."""
        angle = float(boundary_of(self.ring, self.handle.part).angle_of(*point))
        return math.cos(angle - self.handle.angle) > math.cos(0.6 * HANDLE_ANGLES[1])

    def dragged(self, to: Point, *, both: bool = False) -> Ring:
        """`both` moves both boundaries, or both ends of an axis."""
        part, hold = self.handle.part, self.handle.hold
        boundary = boundary_of(self.ring, part)
        dx, dy = to[0] - self.start[0], to[1] - self.start[1]
        target = self.handle.point[0] + dx, self.handle.point[1] + dy
        if hold == "inside":
            alone = replaced(self.ring, part, boundary.moved(dx, dy))
            return alone if alone.is_valid and not both else self.ring.scaled(1, dx, dy)
        if hold == "rim":
            changed = boundary.moved(0, 0, boundary.through(to).r - boundary.through(self.start).r)
        elif hold == "knob":
            changed = turned(boundary, math.atan2(boundary.y - target[1], target[0] - boundary.x) - self.handle.angle)
        elif hold == "axis":
            changed = _by_axis(boundary, self.handle.angle, (dx, dy), both=both)
        else:
            changed = pulled(boundary, target)
        return replaced(self.ring, part, changed)


def turned(boundary: Boundary, by: float) -> Boundary:
    """With its ellipse turned anticlockwise, in radians."""
    long, short, turn = boundary.axes
    return with_axes(boundary, long, short, turn + by)


def _by_axis(boundary: Boundary, angle: float, shift: Point, *, both: bool) -> Boundary:
    """One end of the axis moves by `shift`. The far end stays, or else mirrors it."""
    centre = np.array([boundary.x, boundary.y])
    end, side = np.stack(boundary.ellipse.points(np.array([angle, angle + np.pi / 2])), 1) - centre
    half_shift = np.array(shift) / 2
    x, y = (centre if both else centre + half_shift).tolist()
    across, down = (end + (shift if both else half_shift)).tolist()
    along = max(math.hypot(across, down), 1.0)
    return with_axes(replace(boundary, x=x, y=y), along, math.hypot(*side), math.atan2(-down, across))
