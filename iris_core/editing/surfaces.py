"""The two surfaces on which a person points, and how each maps to the image. Points are arrays, (n, 2)."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from iris_core.arrays import Floats, Point
from iris_core.model.geometry import STRIP_SIZE, Ring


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

    def shown(self, points: Floats) -> Floats:
        """Where image points appear, without a jump at the seam. Beyond the ring they keep to its rims."""
        if self.ring is None:
            return points
        columns, rows = self.ring.to_strip(*points.T)
        return np.stack([np.unwrap(columns, period=STRIP_SIZE[1]), rows], 1)
