"""The paper's features for each pixel of the unwrap."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from iris_core.arrays import Bytes, Floats
from iris_core.model.geometry import Ring, unwrap
from iris_core.pool import one_blas_thread

FEATURES = ("moments", "deviation", "range", "distance", "components", "transitions")

_SIDE = 7
_SNAKE = np.array(
    [row * _SIDE + (column if row % 2 == 0 else _SIDE - 1 - column) for row in range(_SIDE) for column in range(_SIDE)]
)


def feature_maps(grey: Bytes, ring: Ring) -> dict[str, Floats]:
    """For each of `FEATURES`, an array of (maps, rows, columns)."""
    strip = unwrap(grey, ring)
    x, y = ring.strip_maps()
    rim_x, rim_y = ring.from_strip(np.arange(strip.shape[1]), np.array(-0.5))
    distance = (np.hypot(x - rim_x, y - rim_y) / ring.limbus.r).astype(np.float32)
    with one_blas_thread():
        maps = texture_features(stretch_contrast(strip)) | {"distance": distance[None]}
    return {name: maps[name] for name in FEATURES}


def stretch_contrast(strip: Bytes) -> Bytes:
    """Saturate 1% of the pixels at each end, as MATLAB's `imadjust` does."""
    low, high = np.percentile(strip, (1, 99), method="inverted_cdf").astype(float)
    return strip if high <= low else np.rint(np.clip((strip - low) / (high - low), 0, 1) * 255).astype(np.uint8)


def texture_features(strip: Bytes) -> dict[str, Floats]:
    rim = _SIDE // 2
    padded = np.pad(np.pad(strip, ((rim, rim), (0, 0)), "reflect"), ((0, 0), (rim, rim)), "wrap")
    inner = slice(rim, -rim), slice(rim, -rim)
    values = padded.astype(float)

    def window_sum(image: Floats, side: int) -> Floats:
        return np.asarray(cv2.boxFilter(image, -1, (side, side), normalize=False)[inner])

    total = window_sum(values, _SIDE)
    variance = (9 * window_sum(values**2, 3) - window_sum(values, 3) ** 2) / 81
    spread = cv2.morphologyEx(padded, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))[inner]
    patches = sliding_window_view(padded, strip.shape).reshape(_SIDE**2, *strip.shape)
    maps = {
        "moments": np.stack([total, window_sum(values**2, _SIDE)]) / _SIDE**2,
        "deviation": np.sqrt(variance)[None],
        "range": spread[None],
        "components": _principal_components(patches),
        "transitions": _transitions(patches[_SNAKE] < np.ceil(total / _SIDE**2).astype(np.uint8)),
    }
    return {name: planes.astype(np.float32) for name, planes in maps.items()}


def _principal_components(patches: Bytes) -> Floats:
    """The fewest that explain 90% of the variance."""
    centred = patches.reshape(len(patches), -1).astype(np.float32)
    centred -= centred.mean(1, keepdims=True)
    variances, axes = np.linalg.eigh((centred @ centred.T).astype(float))
    count = 1 + int(np.searchsorted(variances[::-1].cumsum(), 0.9 * variances.sum()))
    return np.asarray(axes[:, ::-1][:, :count].T.astype(np.float32) @ centred).reshape(-1, *patches.shape[1:])


def _transitions(dark: Bytes) -> Floats:
    """Light to light, light to dark, dark to light, dark to dark; 0 from a state that never occurs."""
    before, after = dark[:-1], dark[1:]
    from_dark, to_dark, stays_dark = (
        steps.sum(0, dtype=np.uint8).astype(np.float32) for steps in (before, after, before & after)
    )
    from_light, darkens = len(before) - from_dark, to_dark - stays_dark
    counts = np.stack([from_light - darkens, darkens, from_dark - stays_dark, stays_dark])
    return np.asarray(counts / np.maximum(np.stack([from_light, from_light, from_dark, from_dark]), 1))
