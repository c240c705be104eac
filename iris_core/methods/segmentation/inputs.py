"""How a picture is presented to the networks, in training and in use alike."""

import cv2
import numpy as np

from iris_core.arrays import Bytes, Floats

CROP_SIDE = 160
CROP_RADIUS = 57.0  # the limbus's radius within the crop
DETAIL_RADII = (80.0, 112.0)  # the detail network sees the iris at a size within these, where a lash is pixels wide

_LOG = np.log(np.arange(256, dtype=np.float32) + 8)
_CENTRED = np.linspace(-1.5, 1.5, 256, dtype=np.float32)
_SATURATION = np.maximum(np.arange(256, dtype=np.float32) - 205, 0) / 50


def grey_of(pixels: Bytes) -> Bytes:
    """Of a colour picture, the red channel, which is nearest to infrared."""
    return np.ascontiguousarray(pixels) if pixels.ndim == 2 else cv2.extractChannel(pixels, 0)


def shape_channels(pixels: Bytes) -> Floats:
    """(4, height, width): standardised brightness, local contrast, and two hues, which are 0 in a grey picture."""
    grey = grey_of(pixels)
    channels = np.zeros((4, *grey.shape), np.float32)
    mean, deviation = (value.item() for value in cv2.meanStdDev(grey))
    channels[0] = (grey.astype(np.float32) - mean) / (deviation + 4)
    logarithm = cv2.LUT(grey, _LOG)
    contrast = logarithm - cv2.blur(logarithm, (21, 21))  # it survives vignetting
    channels[1] = contrast / (cv2.meanStdDev(contrast)[1].item() + 0.03)
    if pixels.ndim == 3:
        red, green, blue = (cv2.LUT(plane, _LOG) for plane in cv2.split(pixels))
        for channel, hue in zip(channels[2:], (red - green, blue - green), strict=True):
            channel[:] = 4 * (hue - cv2.mean(hue)[0])  # less the mean, so that white balance does not matter
    return channels


def detail_channels(grey: Bytes, guide: Bytes) -> Floats:
    """(8, height, width), from the picture and the four planes of `DetailView.guide`."""
    usual, *others = cv2.split(guide)
    channels = np.empty((8, *grey.shape), np.float32)
    logarithm = cv2.LUT(grey, _LOG)
    cv2.addWeighted(logarithm, 3, cv2.LUT(usual, _LOG), -3, 0, channels[0])
    cv2.addWeighted(logarithm, 6, cv2.blur(logarithm, (11, 11)), -6, 0, channels[1])
    cv2.LUT(grey, _SATURATION, channels[2])
    np.clip(cv2.addWeighted(grey, 1 / 30, usual, -1 / 30, 0, dtype=cv2.CV_32F), -3, 3, channels[3])
    for channel, plane in zip(channels[4:], (usual, *others), strict=True):
        cv2.LUT(plane, _CENTRED, channel)
    return channels


def resample(pixels: Bytes, x: float, y: float, scale: float, side: int) -> Bytes:
    """A square around (x, y), magnified `scale` times, without aliasing."""
    while scale < 0.4 and min(pixels.shape[:2]) > 8:
        pixels, x, y, scale = cv2.pyrDown(pixels), x / 2, y / 2, scale * 2
    middle = side - 0.5
    matrix = np.array([[2 * scale, 0, middle - 2 * scale * x], [0, 2 * scale, middle - 2 * scale * y]])
    doubled = cv2.warpAffine(pixels, matrix, (2 * side, 2 * side), borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(doubled, (side, side), interpolation=cv2.INTER_AREA)
