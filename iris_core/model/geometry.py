"""Boundaries, the iris ring, and the maps between image and polar coordinates.

x runs right and y down, with integers at pixel centres. Angles start at 3 o'clock and run
anticlockwise on screen. Depth is 0 on the pupil's boundary and 1 on the limbus.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from iris_core.arrays import Bools, Box, Bytes, Floats, Point, Size

STRIP_SIZE: Size = (64, 512)


@dataclass(frozen=True)
class Boundary:
    """A circle, which a fit may flatten into an ellipse of the same mean radius.

    `stretch` lengthens the horizontal axis by that share of `r` and shortens the vertical one;
    `skew` does the same along the diagonals.
    """

    x: float
    y: float
    r: float
    stretch: float = 0.0
    skew: float = 0.0

    def to_fields(self) -> dict[str, Any]:
        """The form that is stored."""
        return dict(vars(self))

    @staticmethod
    def from_fields(fields: dict[str, Any]) -> "Boundary":
        return Boundary(**fields)

    def points(self, angles: Floats) -> tuple[Floats, Floats]:
        across, down = np.cos(angles), -np.sin(angles)
        return (
            self.x + self.r * ((1 + self.stretch) * across + self.skew * down),
            self.y + self.r * (self.skew * across + (1 - self.stretch) * down),
        )

    def rim(self, count: int = 96) -> Floats:
        """A closed line, (n, 2)."""
        return np.stack(self.points(np.linspace(0, 2 * np.pi, count + 1)), 1)

    def reach(self, x: Floats | float, y: Floats | float) -> Floats:
        """Distance from the centre, in units where the boundary itself is at 1."""
        across, down = _to_unit(x - self.x, y - self.y, self.r, self.r * self.stretch, self.r * self.skew)
        return np.asarray(np.sqrt(across * across + down * down))

    def moved(self, dx: float, dy: float, dr: float = 0.0) -> "Boundary":
        return replace(self, x=self.x + dx, y=self.y + dy, r=max(1.0, self.r + dr))

    def through(self, point: Point) -> "Boundary":
        """The same centre and shape, resized to pass through `point`."""
        return replace(self, r=max(1.0, self.r * float(self.reach(*point))))

    def scaled(self, factor: float, dx: float = 0.0, dy: float = 0.0) -> "Boundary":
        return replace(self, x=self.x * factor + dx, y=self.y * factor + dy, r=self.r * factor)

    def box(self, size: Size, margin: float = 1.0) -> Box:
        """The part of an image of `size` that holds the boundary grown `margin` times."""
        half = self.r * margin * (1 + math.hypot(self.stretch, self.skew))
        return clipped_box(self.x - half, self.y - half, self.x + half, self.y + half, size)

    def separation(self, other: "Boundary") -> float:
        """Centre distance plus radius difference, in pixels."""
        return math.hypot(self.x - other.x, self.y - other.y) + abs(self.r - other.r)


@dataclass(frozen=True)
class Ring:
    """The iris: what lies inside the limbus and outside the pupil."""

    pupil: Boundary
    limbus: Boundary

    @property
    def is_valid(self) -> bool:
        offset = math.hypot(self.pupil.x - self.limbus.x, self.pupil.y - self.limbus.y)
        return self.pupil.r > 0 and offset + self.pupil.r < self.limbus.r

    def covers(self, box: Box) -> Bools:
        x, y = pixel_grid(box)
        return (self.limbus.reach(x, y) <= 1) & (self.pupil.reach(x, y) > 1)

    def mask(self, size: Size) -> Bools:
        inside = np.zeros(size, bool)
        box = self.limbus.box(size)
        inside[box] = self.covers(box)
        return inside

    def to_image(self, angles: Floats, depths: Floats) -> tuple[Floats, Floats]:
        """Daugman's rubber sheet."""
        inner_x, inner_y = self.pupil.points(angles)
        outer_x, outer_y = self.limbus.points(angles)
        return inner_x + depths * (outer_x - inner_x), inner_y + depths * (outer_y - inner_y)

    def to_polar(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Angles in [0, 2π) and depths. The inverse of `to_image` within the ring."""
        inner, outer = (
            np.array([b.x, b.y, b.r, b.r * b.stretch, b.r * b.skew], np.float32) for b in (self.pupil, self.limbus)
        )
        # The curves of equal depth are nested, so bisection finds the one through each point.
        depths = np.full(np.broadcast(x, y).shape, 0.5, np.float32)
        for halving in range(1, 14):
            cx, cy, r, stretch, skew = (a + depths * (b - a) for a, b in zip(inner, outer, strict=True))
            across, down = _to_unit(x - cx, y - cy, r, stretch, skew)
            depths += np.copysign(np.float32(0.5 ** (halving + 1)), across * across + down * down - 1)
        return np.arctan2(-down, across) % (2 * np.pi), depths

    def to_strip(self, x: Floats, y: Floats, size: Size = STRIP_SIZE) -> tuple[Floats, Floats]:
        """Columns and rows of the unwrap."""
        angles, depths = self.to_polar(x, y)
        return angles * (size[1] / (2 * np.pi)), depths * size[0] - 0.5

    def from_strip(self, columns: Floats, rows: Floats, size: Size = STRIP_SIZE) -> tuple[Floats, Floats]:
        return self.to_image(columns * (2 * np.pi / size[1]), (rows + 0.5) / size[0])

    def strip_maps(self, size: Size = STRIP_SIZE) -> tuple[Floats, Floats]:
        columns, rows = np.arange(size[1], dtype=np.float32), np.arange(size[0], dtype=np.float32)[:, None]
        x, y = self.from_strip(columns, rows, size)
        return x.astype(np.float32, copy=False), y.astype(np.float32, copy=False)

    def scaled(self, factor: float, dx: float = 0.0, dy: float = 0.0) -> "Ring":
        return Ring(self.pupil.scaled(factor, dx, dy), self.limbus.scaled(factor, dx, dy))


def _to_unit(
    dx: Floats | float, dy: Floats | float, r: Floats | float, stretch: Floats | float, skew: Floats | float
) -> tuple[Floats, Floats]:
    scale = 1 / (r * r - stretch * stretch - skew * skew)
    return (
        np.asarray((r - stretch) * scale * dx - skew * scale * dy),
        np.asarray((r + stretch) * scale * dy - skew * scale * dx),
    )


def clipped_box(left: float, top: float, right: float, bottom: float, size: Size) -> Box:
    def span(low: float, high: float, length: int) -> slice:
        start = min(max(math.floor(low), 0), length)
        return slice(start, min(max(math.ceil(high) + 1, start), length))

    return span(top, bottom, size[0]), span(left, right, size[1])


def whole_box(size: Size) -> Box:
    return slice(0, size[0]), slice(0, size[1])


def size_of(image: Bytes) -> Size:
    return image.shape[0], image.shape[1]


def pixel_grid(box: Box) -> tuple[Floats, Floats]:
    """x as a row and y as a column, which broadcast to the box."""
    rows, columns = (np.arange(side.start, side.stop, dtype=np.float32) for side in box)
    return columns[None, :], rows[:, None]


def unwrap(grey: Bytes, ring: Ring, size: Size = STRIP_SIZE) -> Bytes:
    """The polar strip: row 0 at the pupil, column 0 at 3 o'clock."""
    # Bilinear sampling skips pixels of a large iris, which would alias its texture.
    while ring.limbus.r > 3 * size[0] and min(grey.shape) > 16:
        grey, ring = cv2.pyrDown(grey), ring.scaled(0.5)
    return cv2.remap(grey, *ring.strip_maps(size), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def unwrap_flags(flags: Bytes, ring: Ring, outside: int = 0, size: Size = STRIP_SIZE) -> Bytes:
    """Unwrap without blending values; what lies beyond the image's edge becomes `outside`."""
    return cv2.remap(flags, *ring.strip_maps(size), cv2.INTER_NEAREST, borderValue=(outside,))


def rewrap(strip: Bytes, ring: Ring, size: Size) -> Bytes:
    """Lay a strip of flags back on an image of `size`; 0 outside the ring."""
    image = np.zeros(size, strip.dtype)
    rows, columns = np.nonzero(ring.mask(size))
    across, down = ring.to_strip(columns.astype(np.float32), rows.astype(np.float32), size_of(strip))
    image[rows, columns] = strip[
        np.clip(np.rint(down).astype(int), 0, len(strip) - 1), np.rint(across).astype(int) % strip.shape[1]
    ]
    return image


def fit_boundary(x: Floats, y: Floats, weights: Floats | None = None, stiffness: float = 1e-3) -> Boundary:
    """Least-squares boundary through points. `stiffness` pulls it towards a circle."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    weights = np.ones_like(x) if weights is None else weights
    root = np.sqrt(weights / weights.sum())
    design = np.stack([2 * x, 2 * y, np.ones_like(x)], 1) * root[:, None]
    cx, cy, offset = np.linalg.lstsq(design, (x * x + y * y) * root)[0].tolist()
    fit = Boundary(cx, cy, math.sqrt(max(offset + cx * cx + cy * cy, 1.0)))
    for _ in range(2):
        angles = np.arctan2(y - fit.y, x - fit.x)
        slopes = np.stack([np.cos(angles), np.sin(angles), np.ones_like(x), np.cos(2 * angles), np.sin(2 * angles)])
        slopes *= root
        prior = np.array([1e-9, 1e-9, 1e-9, stiffness, stiffness])
        pull = prior * fit.r * np.array([0, 0, 0, fit.stretch, fit.skew])
        misses = (fit.reach(x, y) - 1) * fit.r * root
        dx, dy, dr, stretch, skew = np.linalg.solve(slopes @ slopes.T + np.diag(prior), slopes @ misses - pull).tolist()
        fit = replace(
            fit.moved(dx, dy, dr),
            stretch=min(max(fit.stretch + stretch / fit.r, -0.45), 0.45),
            skew=min(max(fit.skew + skew / fit.r, -0.45), 0.45),
        )
    return fit


def fit_boundary_robustly(x: Floats, y: Floats, weights: Floats, tolerance: float, stiffness: float) -> Boundary:
    """As `fit_boundary`, discounting points that miss by much more than `tolerance` pixels."""
    fit = fit_boundary(x, y, weights, stiffness)
    for slack in (2, 1):
        misses = (fit.reach(x, y) - 1) * fit.r / (slack * tolerance)
        fit = fit_boundary(x, y, weights / (1 + misses**2) ** 2, stiffness)
    return fit


def circle_through(points: list[Point]) -> Boundary | None:
    """The circle through three or more points, or None if they lie on a line."""
    xy = np.array(points, float)
    spread = np.linalg.svd(xy - xy.mean(0), compute_uv=False)
    if len(points) < 3 or spread[1] <= 0.02 * spread[0]:
        return None
    return replace(fit_boundary(xy[:, 0], xy[:, 1], stiffness=1e6), stretch=0.0, skew=0.0)
