"""One unwrap as another camera, or another segmentation, might have given it."""

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats
from iris_core.methods.matching.texture import COLUMNS, ROWS, network_input
from training.code.strips import MARGIN

_COLUMNS = np.arange(COLUMNS, dtype=np.float32)
_ANGLES = _COLUMNS * np.float32(2 * np.pi / COLUMNS)
_DEPTHS = (np.arange(ROWS, dtype=np.float32)[:, None] + 0.5) / ROWS
_HARMONICS = np.stack([_ANGLES * 0 + 1, np.cos(_ANGLES), np.sin(_ANGLES), np.cos(2 * _ANGLES), np.sin(2 * _ANGLES)])
_NOISE = np.random.default_rng(0).standard_normal((4096, COLUMNS), np.float32)


def varied(strip: Bytes, clear: Bools, rng: np.random.Generator, *, mirrored: bool) -> Floats:
    """The network's input for `strip`, (ROWS + 2 MARGIN, COLUMNS), and `clear`, (ROWS, COLUMNS)."""
    columns, rows = _misplaced_ring(rng)
    if mirrored:
        columns = COLUMNS / 2 - columns
    columns %= COLUMNS
    grey = cv2.remap(strip, columns, np.clip(rows + MARGIN, 0, len(strip) - 1), cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
    mask = cv2.remap(
        clear.view(np.uint8), columns, np.clip(rows, 0, ROWS - 1), cv2.INTER_NEAREST, None, cv2.BORDER_WRAP
    )
    return network_input(_other_camera(grey.astype(np.float32), rng), _other_mask(mask, rng) > 0)


def _misplaced_ring(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Where each pixel comes from when both boundaries are a little off and the eye is turned."""
    spread = rng.uniform(0.2, 1.3) * np.array([0.7, 0.7, 0.7, 0.4, 0.4])
    inner, outer, bulge, inner_turn, outer_turn = (
        (rng.normal(0, spread * size).astype(np.float32)[:, None] * _HARMONICS).sum(0)
        for size in (1.0, 2.0, 4.0, 0.7, 0.5)
    )
    rows = _DEPTHS * ROWS - 0.5 + inner * (1 - _DEPTHS) + outer * _DEPTHS + bulge * _DEPTHS * (1 - _DEPTHS)
    columns = _COLUMNS + np.float32(rng.uniform(-2, 2)) + inner_turn * (1 - _DEPTHS) + outer_turn * _DEPTHS
    return columns, rows


def _noise(rng: np.random.Generator) -> Floats:
    start = rng.integers(len(_NOISE) - ROWS)
    return _NOISE[start : start + ROWS]


def _other_camera(grey: Floats, rng: np.random.Generator) -> Floats:
    if rng.random() < 0.4:
        blur = rng.uniform(0.4, 1.6)
        grey = cv2.GaussianBlur(grey, (0, 0), blur * rng.uniform(0.6, 1), sigmaY=blur * rng.uniform(1, 1.6))
    elif rng.random() < 0.2:
        grey = grey + rng.uniform(0.3, 1.5) * (grey - cv2.blur(grey, (3, 5)))
    if rng.random() < 0.25:  # a soft reflection or shadow
        across = np.exp(-(((_COLUMNS - rng.uniform(0, COLUMNS)) / rng.uniform(3, 20)) ** 4))
        down = np.exp(-(((_DEPTHS - rng.random()) / rng.uniform(0.1, 0.5)) ** 4))
        grey = grey + rng.uniform(-20, 45) * across * down
    if rng.random() < 0.25:  # lashes that the mask missed
        shade = np.ones_like(grey)
        middle = rng.uniform(0.1, 0.4) * COLUMNS
        for _ in range(rng.integers(1, 7)):
            start = int(middle + rng.normal(0, 12))
            tip = (start + int(rng.normal(0, 10)), int(rng.integers(0, 45)))
            cv2.line(shade, (start, ROWS), tip, (rng.uniform(0.5, 0.9),))
        grey = grey * cv2.blur(shade, (2, 2))
    grey = grey * rng.uniform(0.6, 1.2) + rng.uniform(0, 20)
    if rng.random() < 0.5:
        grey = grey + cv2.blur(_noise(rng), (1, int(rng.integers(1, 4)))) * rng.uniform(0, 3)
    return np.asarray(np.clip(grey, 0, 255), np.float32)


def _other_mask(mask: Bytes, rng: np.random.Generator) -> Bytes:
    if rng.random() < 0.4:
        change = cv2.erode if rng.random() < 0.5 else cv2.dilate
        mask = change(mask, np.ones(rng.integers(1, 5, 2), np.uint8))
    for middle, chance in ((0.25, 0.25), (0.75, 0.1)):  # a lower-hanging upper lid, a higher lower one
        if rng.random() < chance:
            across = (_COLUMNS / COLUMNS - rng.normal(middle, 0.02)) / rng.uniform(0.1, 0.22)
            edge = 1 - rng.uniform(0.3, 1.2) * (1 - across**2)
            mask = mask * (edge > _DEPTHS)
    return mask
