"""The iris code: the phase of log-Gabor filters along the unwrapped iris."""

from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats, Ints
from iris_core.model.geometry import STRIP_SIZE

ROWS, ANGLES = 16, 128
_WAVELENGTHS = (16, 32)  # in columns of the unwrap
_DEEPEST = 0.85  # the rim beyond holds little texture, and most of the limbus's error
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
        code, mask = (
            np.unpackbits(words.view(np.uint8)).reshape(ANGLES, ROWS, -1).T > 0 for words in (self.code, self.mask)
        )
        return code, mask


def _row_pooling() -> Floats:
    """Gaussian weights that turn the unwrap's rows into the code's."""
    pitch = _DEEPEST * STRIP_SIZE[0] / ROWS
    centres = (np.arange(ROWS)[:, None] + 0.5) * pitch + 0.5
    weights = np.exp(-0.5 * ((np.arange(STRIP_SIZE[0]) - centres) / (0.65 * pitch)) ** 2)
    weights[weights < 1e-6] = 0  # subnormal numbers are slow
    return np.asarray(weights / weights.sum(1, keepdims=True), np.float32)


def _log_gabors() -> Floats:
    frequencies = np.fft.fftfreq(STRIP_SIZE[1])
    octaves = np.log(np.maximum(frequencies, 1e-9) * np.array(_WAVELENGTHS)[:, None, None])
    return np.asarray(np.exp(-0.5 * (octaves / np.log(0.5)) ** 2) * (frequencies > 0), np.float32)


_POOLING, _FILTERS = _row_pooling(), _log_gabors()


def encode(strip: Bytes, clear: Bools) -> Template:
    """The template of an unwrap, given which of its pixels show iris."""
    step = STRIP_SIZE[1] // ANGLES
    weight = clear.astype(np.float32)
    light = np.log(strip + np.float32(10))
    # Occluded pixels take the local mean, so that a lash or a lid's edge rings in no filter.
    texture = (light - _smoothed(light * weight, 33) / np.maximum(_smoothed(weight, 33), 1e-3)) * weight
    responses = np.fft.ifft(np.fft.fft(_pooled(texture)) * _FILTERS)[..., ::step]
    valid = _pooled(_smoothed(weight, 2 * step + 1, 1)[:, ::step]) > 0.8
    code = np.concatenate([responses.real > 0, responses.imag > 0])
    return Template(
        *(np.packbits(bits.T.ravel()).view(np.uint64) for bits in (code, np.broadcast_to(valid, code.shape)))
    )


def _pooled(plane: Floats) -> Floats:
    # Not by BLAS, whose threads take longer to wake than this takes.
    return np.asarray(np.einsum("ij,jk", _POOLING, plane))


def _smoothed(plane: Floats, columns: int, rows: int = 3) -> Floats:
    """A box filter that wraps around the angle."""
    wrapped = cv2.copyMakeBorder(plane, 0, 0, columns, columns, cv2.BORDER_WRAP)
    return cv2.blur(wrapped, (columns, rows))[:, columns:-columns]
