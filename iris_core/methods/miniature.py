"""A tiny copy of a whole picture. It tells a picture that was saved again from the next photograph of that eye."""

import cv2
import numpy as np

from iris_core.arrays import Bytes, Floats

_SIDE = 32
MINIATURE_BYTES = _SIDE * _SIDE


def miniature_of(grey: Bytes) -> bytes:
    return cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).tobytes()


def differences(first: list[bytes], second: list[bytes]) -> Floats:
    """For each pair of miniatures, the root-mean-square difference in standard deviations of their greys."""
    return np.asarray(np.sqrt(np.square(_standardised(first) - _standardised(second)).mean(1)))


def _standardised(miniatures: list[bytes]) -> Floats:
    greys = np.frombuffer(b"".join(miniatures), np.uint8).reshape(-1, MINIATURE_BYTES).astype(np.float32)
    return np.asarray((greys - greys.mean(1, keepdims=True)) / np.maximum(greys.std(1, keepdims=True), 1))
