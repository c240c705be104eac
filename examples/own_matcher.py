"""A matcher of your own, at its simplest: the correlation of two coarse unwraps.

Try it from this folder:  iris-batch evaluate FOLDER OUT --matcher own_matcher:correlation
"""

import cv2
import numpy as np

from iris_core import Iris

SIZE = (128, 16)  # columns and rows
TURNS = range(-8, 9)  # in columns


class Correlation:
    def encode(self, iris: Iris) -> np.ndarray:
        """`iris.strip` is the 64×512 unwrap, and `iris.clear` says which of its pixels show iris."""
        grey = cv2.resize(iris.strip, SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)
        clear = cv2.resize(iris.clear.astype(np.float32), SIZE, interpolation=cv2.INTER_AREA) > 0.99
        texture = (grey - np.roll(grey, 1, axis=1)) * (clear & np.roll(clear, 1, axis=1))
        if not texture.any():
            raise ValueError("too little of the iris shows")
        return texture / np.linalg.norm(texture)

    def compare(self, first: np.ndarray, second: np.ndarray) -> float:
        """A distance: 0 or more, and lower for a better match."""
        return 1 - max(np.sum(first * np.roll(second, turn, axis=1)) for turn in TURNS)


correlation = Correlation()
