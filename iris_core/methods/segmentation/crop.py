"""The shape network's view of one iris."""

from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Box, Bytes, Floats
from iris_core.methods.segmentation.inputs import CROP_RADIUS, CROP_SIDE, resample, shape_channels
from iris_core.methods.segmentation.networks import Networks
from iris_core.model.geometry import Boundary

PUPIL, LIMBUS, OPENING, THICKET, FOREIGN = range(5)  # the shape network's outputs

_MAP_SIDE = CROP_SIDE // 2


@dataclass(frozen=True)
class Crop:
    """The shape network's logits around a guess at the limbus."""

    guess: Boundary
    logits: Floats

    @staticmethod
    def around(pixels: Bytes, guess: Boundary, networks: Networks, *, mirrored: bool = False) -> "Crop":
        """A `mirrored` view gives logits for the same places, with other errors."""
        view = resample(pixels, guess.x, guess.y, CROP_RADIUS / guess.r, CROP_SIDE)
        if mirrored:
            return Crop(guess, networks.run("shape", shape_channels(cv2.flip(view, 1)))[..., ::-1].copy())
        return Crop(guess, networks.run("shape", shape_channels(view)))

    def averaged_with(self, other: "Crop") -> "Crop":
        """On this crop's grid."""
        scale = other.cell / self.cell
        left, top = (np.array(other.origin) - self.origin) / self.cell
        matrix, size = np.array([[scale, 0, left], [0, scale, top]]), (_MAP_SIDE, _MAP_SIDE)
        moved = [cv2.warpAffine(plane, matrix, size, borderMode=cv2.BORDER_REPLICATE) for plane in other.logits]
        return Crop(self.guess, (self.logits + moved) / 2)

    @property
    def cell(self) -> float:
        """Picture pixels to one of the logits'."""
        return 2 * self.guess.r / CROP_RADIUS

    @property
    def origin(self) -> tuple[float, float]:
        half = self.cell * (_MAP_SIDE - 1) / 2
        return self.guess.x - half, self.guess.y - half

    def over(self, output: int, box: Box) -> Floats:
        """One output at the picture's own resolution."""
        return self.enlarged(self.logits[output], box)

    def grid(self) -> tuple[Floats, Floats]:
        """Where the logits lie in the picture: x as a row and y as a column."""
        left, top = self.origin
        steps = self.cell * np.arange(_MAP_SIDE, dtype=np.float32)
        return left + steps[None, :], top + steps[:, None]

    def enlarged(self, plane: Floats, box: Box) -> Floats:
        rows, columns = box
        left, top = self.origin
        matrix = np.array([[self.cell, 0, left - columns.start], [0, self.cell, top - rows.start]])
        size = (columns.stop - columns.start, rows.stop - rows.start)
        return cv2.warpAffine(plane, matrix, size, borderMode=cv2.BORDER_REPLICATE)

    def at(self, output: int, x: Floats, y: Floats) -> Floats:
        left, top = self.origin
        return sampled(self.logits[output], (x - left) / self.cell, (y - top) / self.cell)


def sampled(image: Floats, x: Floats, y: Floats, outside: float = 0) -> Floats:
    columns, rows = x.astype(np.float32, copy=False), y.astype(np.float32, copy=False)
    return cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderValue=(outside,))
