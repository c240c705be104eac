"""The two surfaces on which a person points, and how each maps to the image. Points are arrays, (n, 2)."""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from iris_core.arrays import Floats, Point
from iris_core.model.geometry import STRIP_SIZE, Ring

_ON_A_RIM = 0.002  # in radii
_SKETCH_POINTS = 200
_MOST_POINTS = 20_000


@dataclass(frozen=True)
class Surface:
    """The image itself, or with a ring its unwrap, whose columns may run on past the seam."""

    ring: Ring | None = None

    @property
    def row_height(self) -> float:
        """In the image's pixels."""
        return (self.ring.limbus.r - self.ring.pupil.r) / STRIP_SIZE[0] if self.ring else 1.0

    def point(self, at: Point) -> Point:
        x, y = self.path([at])[0].tolist()
        return x, y

    def path(self, corners: list[Point]) -> Floats:
        """The image's points along lines that are straight on this surface."""
        points = np.array(corners, float)
        if self.ring is None:
            return points
        lines = (np.linspace(a, b, 2 + min(int(math.dist(a, b) / 3), 1000))[1:] for a, b in pairwise(points))
        return np.stack(self.ring.from_strip(*np.vstack([points[:1], *lines]).T), 1)

    def holds(self, point: Point) -> bool:
        """Whether a point of the image appears on this surface."""
        if self.ring is None:
            return True
        return bool(self.ring.pupil.reach(*point) > 1 + _ON_A_RIM and self.ring.limbus.reach(*point) < 1 - _ON_A_RIM)

    def shown(self, points: Floats) -> Floats:
        """Where image points appear, without a jump at the seam. Beyond the ring they keep to its rims."""
        if self.ring is None:
            return points
        columns, rows = self.ring.to_strip(*points.T)
        return np.stack([np.unwrap(columns, period=STRIP_SIZE[1]), rows], 1)

    def shown_apart(self, points: list[Point]) -> list[Point]:
        """As `shown`, for points that form no line."""
        if self.ring is None or not points:
            return points
        columns, rows = self.ring.to_strip(*np.array(points).T)
        return list(zip(columns.tolist(), rows.tolist(), strict=True))


class Trace:
    """A freehand line. However long it grows, adding to it and drawing it cost the same."""

    def __init__(self, surface: Surface, start: Point) -> None:
        self._surface, self._last = surface, start
        self._pieces = [surface.path([start])]
        self.sketch = self._pieces[0]  # a few of its points, to draw
        self._slack = 0.1  # in pixels: how far the sketch may stray

    def extend(self, to: Point) -> None:
        piece = self._surface.path([self._last, to])[1:]
        self._last = to
        self._pieces.append(piece)
        self.sketch = np.r_[self.sketch, piece]
        if len(self.sketch) > _SKETCH_POINTS:
            while len(self.sketch) > _SKETCH_POINTS // 2:
                self.sketch = cv2.approxPolyDP(self.sketch.astype(np.float32), self._slack, False)[:, 0]
                self._slack *= 1.5 if len(self.sketch) > _SKETCH_POINTS // 2 else 1

    def points(self) -> Floats:
        """In the image, and evenly spaced, so that a place where the hand lingered weighs no more than another."""
        points = np.concatenate(self._pieces)
        along = np.r_[0, np.hypot(*np.diff(points, axis=0).T).cumsum()]
        places = np.linspace(0, along[-1], min(round(along[-1]) + 4, _MOST_POINTS))
        return np.stack([np.interp(places, along, own) for own in points.T], 1)
