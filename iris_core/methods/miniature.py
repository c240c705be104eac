"""A tiny copy of a whole picture. It tells a picture that was saved again from the next photograph of that eye."""

from functools import lru_cache

import cv2
import numpy as np

from iris_core.arrays import Bytes, Floats

_SIDE = 32
MINIATURE_BYTES = _SIDE * _SIDE


def miniature_of(grey: Bytes) -> bytes:
    return cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).tobytes()


def differences(first: list[bytes], second: list[bytes]) -> Floats:
    """For each pair of miniatures, the root-mean-square difference in standard deviations of their greys."""
    one, other = (
        np.array([_standardised(own) for own in side]).reshape(-1, MINIATURE_BYTES) for side in (first, second)
    )
    return np.asarray(np.sqrt(np.square(one - other).mean(1)))


@lru_cache(maxsize=2048)  # a sequence's are compared again after each stroke
def _standardised(miniature: bytes) -> Floats:
    greys = np.frombuffer(miniature, np.uint8).astype(np.float32)
    return np.asarray((greys - greys.mean()) / max(greys.std(), np.float32(1)))
