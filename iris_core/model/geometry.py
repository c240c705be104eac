"""Boundaries, the iris ring, and the maps between image and polar coordinates.

x runs right and y down, with integers at pixel centres. Angles start at 3 o'clock and run
anticlockwise on screen. Depth is 0 on the pupil's boundary and 1 on the limbus.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from iris_core.arrays import Bools, Box, Bytes, Floats, Point, Size
from iris_core.model.checking import FAR, number, require

STRIP_SIZE: Size = (64, 512)
USUAL_DILATION = 0.4  # of the limbus's radius, for a pupil that has to be guessed
MAX_FLATTENING = 0.8  # an ellipse nine times as long as it is wide
MAX_HARMONICS = 32
OUTLINE_RANGE = (0.2, 3.0)  # how far an outline may stray, as multiples of its ellipse
_SWELL_STEPS = 16384  # of the table in which an outline is looked up: a tenth of a pixel at a radius of 260
ALL_ROUND = np.linspace(0, 2 * np.pi, 256, endpoint=False)


@dataclass(frozen=True)
class Boundary:
    """A circle, or an ellipse of that mean radius. `Outline` frees it further.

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
        """Raises `ValueError` for numbers that make no boundary."""
        x, y, stretch, skew = (number(fields[name]) for name in ("x", "y", "stretch", "skew"))
        ellipse = Boundary(x, y, number(fields["r"], 1 / FAR), stretch, skew)
        require(ellipse.flattening <= MAX_FLATTENING, "an ellipse is too flat")
        waves = fields.get("harmonics", [])
        require(len(waves) <= MAX_HARMONICS, "an outline has too many harmonics")
        if not waves:
            return ellipse
        outline = Outline(**vars(ellipse), harmonics=tuple((number(own["cos"]), number(own["sin"])) for own in waves))
        require(outline.is_sound, "an outline strays too far from its ellipse")
        return outline

    @staticmethod
    def from_axes(x: float, y: float, along: float, across: float, turn: float) -> "Boundary":
        """From its half-axes in pixels, of which `along` points `turn` radians anticlockwise from 3 o'clock."""
        flattening = min(max((along - across) / (along + across), -MAX_FLATTENING + 1e-9), MAX_FLATTENING - 1e-9)
        return Boundary(x, y, (along + across) / 2, flattening * math.cos(2 * turn), -flattening * math.sin(2 * turn))

    @property
    def flattening(self) -> float:
        return math.hypot(self.stretch, self.skew)

    @property
    def axes(self) -> tuple[float, float, float]:
        """The long and the short half-axis, and the long one's turn, as `from_axes` takes them."""
        turn = -math.atan2(self.skew, self.stretch) / 2
        return self.r * (1 + self.flattening), self.r * (1 - self.flattening), turn

    @property
    def ellipse(self) -> "Boundary":
        """Without any free outline."""
        return Boundary(self.x, self.y, self.r, self.stretch, self.skew)

    @property
    def extent(self) -> tuple[float, float]:
        """No point of the rim is nearer to the centre than the first, or further than the second."""
        return self.r * (1 - self.flattening), self.r * (1 + self.flattening)

    def swell(self, angles: Floats) -> Floats:
        """How many times as far out as the ellipse the rim lies."""
        return np.ones_like(angles)

    def angle_of(self, x: Floats | float, y: Floats | float) -> Floats:
        """The angles at which `points` lie in the direction of these."""
        across, down = _to_unit(x - self.x, y - self.y, self.r, self.r * self.stretch, self.r * self.skew)
        return np.asarray(np.arctan2(-down, across))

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
        across *= across  # in place, since a new array costs as much as the arithmetic
        down *= down
        across += down
        return np.asarray(np.sqrt(across, across))

    def moved(self, dx: float, dy: float, dr: float = 0.0) -> "Boundary":
        return replace(self, x=self.x + dx, y=self.y + dy, r=max(1.0, self.r + dr))

    def through(self, point: Point) -> "Boundary":
        """The same centre and shape, resized to pass through `point`."""
        return replace(self, r=max(1.0, self.r * float(self.reach(*point))))

    def scaled(self, factor: float, dx: float = 0.0, dy: float = 0.0) -> "Boundary":
        return replace(self, x=self.x * factor + dx, y=self.y * factor + dy, r=self.r * factor)

    def box(self, size: Size, margin: float = 1.0) -> Box:
        """The part of an image of `size` that holds the boundary grown `margin` times."""
        half = self.extent[1] * margin
        return clipped_box(self.x - half, self.y - half, self.x + half, self.y + half, size)

    def separation(self, other: "Boundary") -> float:
        """Centre distance plus radius difference, in pixels."""
        return math.hypot(self.x - other.x, self.y - other.y) + abs(self.r - other.r)


@dataclass(frozen=True)
class Outline(Boundary):
    """A smooth free outline: an ellipse whose radius at angle a is multiplied by 1 + Σ cₖ cos ka + sₖ sin ka."""

    harmonics: tuple[tuple[float, float], ...] = ()  # cₖ and sₖ, from k = 1

    def to_fields(self) -> dict[str, Any]:
        return self.ellipse.to_fields() | {"harmonics": [{"cos": cos, "sin": sin} for cos, sin in self.harmonics]}

    @property
    def is_sound(self) -> bool:
        swell = self.swell(ALL_ROUND)
        return bool(OUTLINE_RANGE[0] <= swell.min() and swell.max() <= OUTLINE_RANGE[1])

    @property
    def extent(self) -> tuple[float, float]:
        long, short, _ = self.axes
        swell = self.swell(ALL_ROUND)
        return short * float(swell.min()), long * float(swell.max())

    def swell(self, angles: Floats) -> Floats:
        steps = np.rint(np.asarray(angles) * (_SWELL_STEPS / (2 * np.pi))).astype(np.int32)
        return np.asarray(_swell_table(self.harmonics).take(steps, mode="wrap"))

    def points(self, angles: Floats) -> tuple[Floats, Floats]:
        x, y = super().points(angles)
        swell = self.swell(angles)
        return self.x + (x - self.x) * swell, self.y + (y - self.y) * swell

    def reach(self, x: Floats | float, y: Floats | float) -> Floats:
        return np.asarray(super().reach(x, y) / self.swell(self.angle_of(x, y)))


@lru_cache(16)
def _swell_table(harmonics: tuple[tuple[float, float], ...]) -> Floats:
    spectrum = [1, *(complex(cos, -sin) / 2 for cos, sin in harmonics)]
    return np.fft.irfft(spectrum, _SWELL_STEPS, norm="forward").astype(np.float32)


@dataclass(frozen=True)
class Ring:
    """The iris: what lies inside the limbus and outside the pupil."""

    pupil: Boundary
    limbus: Boundary

    @property
    def is_valid(self) -> bool:
        """Whether all of the pupil lies inside the limbus."""
        if not 0 < self.pupil.r < self.limbus.r:
            return False
        offset = math.hypot(self.pupil.x - self.limbus.x, self.pupil.y - self.limbus.y)
        if offset + self.pupil.extent[1] < self.limbus.extent[0]:
            return True
        return bool(self.limbus.reach(*self.pupil.points(ALL_ROUND)).max() < 1)

    def covers(self, box: Box) -> Bools:
        x, y = pixel_grid(box)
        return (self.limbus.reach(x, y) <= 1) & (self.pupil.reach(x, y) > 1)

    def mask(self, size: Size) -> Bools:
        inside = np.zeros(size, bool)
        box = self.limbus.box(size)
        inside[box] = _own_box_covered(self, size)
        return inside

    def rough_depth(self, x: Floats, y: Floats) -> Floats:
        """Much quicker than `to_polar`, and it runs on beyond the ring."""
        from_pupil = (self.pupil.reach(x, y) - 1) * self.pupil.r
        to_limbus = (1 - self.limbus.reach(x, y)) * self.limbus.r
        return np.asarray(from_pupil / np.maximum(from_pupil + to_limbus, 1))

    def to_image(self, angles: Floats, depths: Floats) -> tuple[Floats, Floats]:
        """Daugman's rubber sheet."""
        inner_x, inner_y = self.pupil.points(angles)
        outer_x, outer_y = self.limbus.points(angles)
        return inner_x + depths * (outer_x - inner_x), inner_y + depths * (outer_y - inner_y)

    def to_polar(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Angles in [0, 2π) and depths. The inverse of `to_image` within the ring."""
        if isinstance(self.pupil, Outline) or isinstance(self.limbus, Outline):
            return self._to_polar_between_outlines(x, y)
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

    def _to_polar_between_outlines(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """As `to_polar`, but each curve's size depends on the angle, which is refined along with the depth."""
        pupil, limbus = self.pupil, self.limbus
        depths = np.full(np.broadcast(x, y).shape, 0.5, np.float32)
        angles = pupil.angle_of(x, y)
        for halving in range(1, 14):
            dx, dy = x - pupil.x - depths * (limbus.x - pupil.x), y - pupil.y - depths * (limbus.y - pupil.y)
            for _ in range(3):
                inner, outer = (1 - depths) * pupil.r * pupil.swell(angles), depths * limbus.r * limbus.swell(angles)
                stretch, skew = inner * pupil.stretch + outer * limbus.stretch, inner * pupil.skew + outer * limbus.skew
                across, down = _to_unit(dx, dy, inner + outer, stretch, skew)
                angles = np.arctan2(-down, across)
            depths += np.copysign(np.float32(0.5 ** (halving + 1)), across * across + down * down - 1)
        return angles % (2 * np.pi), depths

    def to_strip(self, x: Floats, y: Floats, size: Size = STRIP_SIZE) -> tuple[Floats, Floats]:
        """Columns and rows of the unwrap."""
        angles, depths = self.to_polar(x, y)
        return angles * (size[1] / (2 * np.pi)), depths * size[0] - 0.5

    def from_strip(self, columns: Floats, rows: Floats, size: Size = STRIP_SIZE) -> tuple[Floats, Floats]:
        return self.to_image(columns * (2 * np.pi / size[1]), (rows + 0.5) / size[0])

    def strip_maps(self, size: Size = STRIP_SIZE) -> tuple[Floats, Floats]:
        """Where each pixel of the unwrap lies in the image. The arrays are shared, and cannot be written."""
        return _strip_maps(self, size)

    def scaled(self, factor: float, dx: float = 0.0, dy: float = 0.0) -> "Ring":
        return Ring(self.pupil.scaled(factor, dx, dy), self.limbus.scaled(factor, dx, dy))


@lru_cache(4)
def _own_box_covered(ring: Ring, size: Size) -> Bools:
    return ring.covers(ring.limbus.box(size))


@lru_cache(8)
def _strip_maps(ring: Ring, size: Size) -> tuple[Floats, Floats]:
    columns, rows = np.arange(size[1], dtype=np.float32), np.arange(size[0], dtype=np.float32)[:, None]
    x, y = (own.astype(np.float32, copy=False) for own in ring.from_strip(columns, rows, size))
    x.flags.writeable = y.flags.writeable = False
    return x, y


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


def box_around(first: Box, second: Box) -> Box:
    rows, columns = (slice(min(a.start, b.start), max(a.stop, b.stop)) for a, b in zip(first, second, strict=True))
    return rows, columns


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
