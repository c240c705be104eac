"""The classic iris code: the phase of log-Gabor filters along the unwrapped iris."""

import numpy as np

from iris_core.arrays import Bools, Floats
from iris_core.methods.matching.binary import ROWS, BinaryMatcher
from iris_core.methods.matching.matcher import ANGLES, Iris, Thresholds
from iris_core.methods.matching.texture import smoothed
from iris_core.model.geometry import STRIP_SIZE

_WAVELENGTHS = (16, 32)  # in columns of the unwrap
_DEEPEST = 0.85  # the rim beyond holds little texture, and most of the limbus's error
_LIGHTING_WINDOW = (33, 3)  # columns and rows
_MIN_CLEAR = 0.8  # of the pixels behind a valid bit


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


def _bits_of(iris: Iris) -> tuple[Bools, Bools]:
    step = STRIP_SIZE[1] // ANGLES
    weight = iris.clear.astype(np.float32)
    light = np.log(iris.strip + np.float32(10))
    # Occluded pixels take the local mean, so that a lash or a lid's edge rings in no filter.
    lighting = smoothed(light * weight, *_LIGHTING_WINDOW) / np.maximum(smoothed(weight, *_LIGHTING_WINDOW), 1e-3)
    responses = np.fft.ifft(np.fft.fft(_pooled((light - lighting) * weight)) * _FILTERS)[..., ::step]
    valid = _pooled(smoothed(weight, 2 * step + 1, 1)[:, ::step]) > _MIN_CLEAR
    code = np.concatenate([responses.real > 0, responses.imag > 0])
    return code, np.broadcast_to(valid, code.shape)


def _pooled(plane: Floats) -> Floats:
    # Not by BLAS, whose threads take longer to wake than this takes.
    return np.asarray(np.einsum("ij,jk", _POOLING, plane))


# From the training subjects, by `training.code.thresholds`.
_THRESHOLDS = Thresholds(same_picture=0.14, good_match=0.16, one_in_a_million=0.335, same_eye=0.39, unrelated=0.465)

GABOR = BinaryMatcher("gabor", "2", _THRESHOLDS, _bits_of, min_bits=1600)
