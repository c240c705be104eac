"""The iris code: the phase of log-Gabor filters along the unwrapped iris."""

from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Ints
from iris_core.geometry import STRIP_SIZE

ROWS, ANGLES = 16, 128
_WAVELENGTHS = (18, 36)
WORDS = ANGLES * ROWS * len(_WAVELENGTHS) * 2 // 64


@dataclass(frozen=True, eq=False)
class Template:
    """Packed bits, angle by angle, so that turning the eye moves whole words."""

    code: Ints
    mask: Ints  # 1 where the bit is valid

    def to_bytes(self) -> bytes:
        return self.code.tobytes() + self.mask.tobytes()

    @staticmethod
    def from_bytes(data: bytes) -> "Template":
        return Template(*np.frombuffer(data, np.uint64).reshape(2, WORDS))

    def unpacked(self) -> tuple[Bools, Bools]:
        """Code and mask as (planes, rows, angles)."""
        code, mask = (np.unpackbits(words.view(np.uint8)).reshape(ANGLES, ROWS, -1).T > 0 for words in (self.code, self.mask))
        return code, mask


def encode(strip: Bytes, clear: Bools) -> Template:
    raise NotImplementedError
