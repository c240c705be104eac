"""A coarse picture of the iris, small enough to keep for every frame, by which a sequence can check its masks."""

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Size

SKETCH_SIZE: Size = (12, 96)


def sketch_of(strip: Bytes, clear: Bools) -> bytes:
    """From an unwrap and its unoccluded pixels: each cell's mean grey, or 0 for a cell that is partly occluded."""
    size = SKETCH_SIZE[::-1]
    greys = cv2.resize(strip, size, interpolation=cv2.INTER_AREA)
    is_clear = cv2.resize(clear * np.uint8(255), size, interpolation=cv2.INTER_AREA) > 240
    return (np.maximum(greys, 1) * is_clear).tobytes()
