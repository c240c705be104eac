"""Marked pixels, stored small."""

import zlib
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from iris_core.arrays import Box, Bytes, Size
from iris_core.model.checking import require, whole_number

_BOX_FIELDS = ("left", "top", "width", "height")


@dataclass(frozen=True)
class Raster:
    """Flags within their bounding box, compressed."""

    box: tuple[int, int, int, int] = (0, 0, 0, 0)  # left, top, width, height
    data: bytes = b""

    @staticmethod
    def of(flags: Bytes, left: int = 0, top: int = 0) -> "Raster":
        """`flags` are uint8, (height, width), and their corner lies at `left`, `top` of the image."""
        x, y, width, height = cv2.boundingRect(flags)
        if not width:
            return Raster()
        return Raster(
            (left + x, top + y, width, height), zlib.compress(flags[y : y + height, x : x + width].tobytes(), 2)
        )

    @property
    def slices(self) -> Box:
        left, top, width, height = self.box
        return slice(top, top + height), slice(left, left + width)

    def expanded(self, size: Size) -> Bytes:
        """As uint8 of `size`."""
        flags = np.zeros(size, np.uint8)
        if self.box[2]:
            flags[self.slices] = self._inflated()
        return flags

    def box_fields(self) -> dict[str, int]:
        return dict(zip(_BOX_FIELDS, self.box, strict=True))

    @staticmethod
    def from_fields(box: dict[str, Any], data: bytes, size: Size) -> "Raster":
        """Raises `ValueError` unless the box lies within `size`."""
        left, top, width, height = (whole_number(box[name], 0, max(size)) for name in _BOX_FIELDS)
        require(left + width <= size[1] and top + height <= size[0], "the marks reach beyond the picture")
        raster = Raster((left, top, width, height), data)
        require((width and height) or raster == Raster(), "the marks have an empty box")
        return raster

    def check(self, highest: int) -> None:
        """Raises `ValueError` unless the data fill the box exactly, with no value above `highest`."""
        require(not self.box[2] or self._inflated().max() <= highest, "the marks hold an unknown class")

    def _inflated(self) -> Bytes:
        width, height = self.box[2:]
        inflater = zlib.decompressobj()
        try:
            pixels = inflater.decompress(self.data, width * height)
        except zlib.error as error:
            raise ValueError("the marks are damaged") from error
        is_exact = len(pixels) == width * height and inflater.eof and not inflater.unused_data
        require(is_exact, "the marks do not fill their box exactly")
        return np.frombuffer(pixels, np.uint8).reshape(height, width)
