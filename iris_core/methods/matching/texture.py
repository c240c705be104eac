"""What the learnt code's network sees of an unwrap. Training uses the same function."""

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats

ROWS, COLUMNS = 64, 256
OVERLAP = 16  # columns repeated at each side, so that convolutions wrap around the angle
_LIGHTING_WINDOW = (21, 9)  # columns and rows; anything broader is taken for lighting
_FAINTEST_CONTRAST = 0.004  # in log grey: about half a grey level
_CLIP = 4.0  # in mean deviations, so that an unmasked glint cannot swamp its neighbours


def smoothed(plane: Floats, columns: int, rows: int) -> Floats:
    """A box filter that wraps around the angle."""
    wrapped = cv2.copyMakeBorder(plane, 0, 0, columns, columns, cv2.BORDER_WRAP)
    return cv2.blur(wrapped, (columns, rows))[:, columns:-columns]


def network_input(strip: Bytes | Floats, clear: Bools) -> Floats:
    """Texture of unit contrast and the mask, (2, ROWS, COLUMNS + 2 OVERLAP), from a (ROWS, COLUMNS) unwrap."""
    weight = clear.astype(np.float32)
    light = np.log(strip + np.float32(10))
    lighting = smoothed(light * weight, *_LIGHTING_WINDOW) / np.maximum(smoothed(weight, *_LIGHTING_WINDOW), 1e-3)
    texture = (light - lighting) * weight
    contrast = np.abs(texture).sum() / max(weight.sum(), 1) + _FAINTEST_CONTRAST
    planes = np.stack([np.clip(texture / contrast, -_CLIP, _CLIP), weight])
    return np.concatenate([planes[..., -OVERLAP:], planes, planes[..., :OVERLAP]], axis=2)


def narrowed(strip: Bytes, clear: Bools) -> tuple[Bytes, Bools]:
    """An unwrap and its mask, from 2 COLUMNS to COLUMNS."""
    return cv2.resize(strip, (COLUMNS, len(strip)), interpolation=cv2.INTER_AREA), clear[:, ::2] & clear[:, 1::2]
