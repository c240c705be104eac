"""How a picture is presented to the networks, in training and in use alike."""

import cv2
import numpy as np

from iris_core.arrays import Bytes, Floats

CROP_SIDE = 160
CROP_RADIUS = 57.0  # the limbus's radius within the crop
MAX_DETAIL_RADIUS = 140.0  # a larger iris is shrunk to this; its lashes are still pixels wide

_LOG = np.log(np.arange(256, dtype=np.float32) + 8)


def _local_contrast(grey: Bytes, window: int) -> Floats:
    logarithm = cv2.LUT(grey, _LOG)
    return np.asarray(logarithm - cv2.blur(logarithm, (window, window)))


def shape_channels(grey: Bytes) -> Floats:
    """Standardised brightness, and local contrast, which survives vignetting."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(grey))
    contrast = _local_contrast(grey, 21)
    contrast /= float(contrast.std()) + 0.03
    return np.stack([(grey.astype(np.float32) - mean) / (deviation + 4), contrast])


def detail_channels(grey: Bytes, iris_grey: float) -> Floats:
    """Brightness relative to the iris's own, and nearness to saturation."""
    relative = 2 * (cv2.LUT(grey, _LOG) - _LOG[round(iris_grey)])
    return np.stack([relative, 3 * _local_contrast(grey, 11), np.maximum(grey.astype(np.float32) - 205, 0) / 50])


def resample(grey: Bytes, x: float, y: float, scale: float, side: int) -> Bytes:
    """A square around (x, y), magnified `scale` times, without aliasing."""
    while scale < 0.4 and min(grey.shape) > 8:
        grey, x, y, scale = cv2.pyrDown(grey), x / 2, y / 2, scale * 2
    middle = side - 0.5
    matrix = np.array([[2 * scale, 0, middle - 2 * scale * x], [0, 2 * scale, middle - 2 * scale * y]])
    doubled = cv2.warpAffine(grey, matrix, (2 * side, 2 * side), borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(doubled, (side, side), interpolation=cv2.INTER_AREA)
