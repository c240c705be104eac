"""A segmenter of your own, at its simplest: the darkest blob is the pupil, and the iris is a ring around it.

Try it from this folder:  iris-gui --demo --segmenter own_segmenter:ring_around_the_pupil
"""

import cv2
import numpy as np

IRIS_TO_PUPIL = 2.6  # radii
GLINT = 220  # grey level


def ring_around_the_pupil(picture: np.ndarray) -> tuple[np.ndarray, tuple[float, ...], tuple[float, ...]]:
    """`picture` is 8-bit grey or RGB. Returns the visible iris, then the pupil and the limbus as (x, y, r)."""
    grey = picture if picture.ndim == 2 else picture[..., 0]
    smooth = cv2.medianBlur(np.ascontiguousarray(grey), 15)
    dark = (smooth < int(smooth.min()) + 20).astype(np.uint8)
    _, radius, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(dark, cv2.DIST_L2, 5))
    if radius > min(grey.shape) / 4:
        raise ValueError("no pupil stands out")
    rows, columns = np.indices(grey.shape)
    distance = np.hypot(columns - x, rows - y)
    mask = (distance > radius) & (distance < IRIS_TO_PUPIL * radius) & (grey < GLINT)
    return mask, (x, y, radius), (x, y, IRIS_TO_PUPIL * radius)
