"""The one rule that brings pixels of any depth to 8 bits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from iris_core.arrays import Bytes, Floats

SAMPLED_FRAMES = 9  # of a video or stack, spread evenly, to set one scale for all

_SAMPLED_VALUES = 100_000  # of each picture
_OUTLIER_PERCENT = 3  # hot pixels and glints cover less of a picture than this
_MOST_SATURATED = 0.25  # of a picture may be flagged with one value far above the rest
_CLIPPED_PERCENT = 1  # a usual range may cut off this much at either end
_LEAST_FILL = 1 / 3  # of a usual range. Data that is a range too large for its bits fills at most a quarter.
_HIGHEST_BLACK = 1 / 4  # of a usual range. An eye picture has a dark pupil, so more than this is a black level.


@dataclass(frozen=True)
class Scale:
    black: float  # the stored value at which grey level 0 begins
    step: float  # stored units to a grey level

    def levels(self, values: Floats) -> Floats:
        return (values - self.black) / self.step


# Cameras store 8, 10, 12 or 14 bits in 16. Floats also run from 0 to 1, or from -1 to 1.
_INTEGER_SCALES = tuple(Scale(0, 2 ** (bits - 8)) for bits in (8, 10, 12, 14, 16, 24, 32))
_FLOAT_SCALES = (Scale(-0.5 / 255, 1 / 255), Scale(-1 - 1 / 255, 2 / 255), *_INTEGER_SCALES)


def scale_of(pictures: Sequence[Floats]) -> Scale:
    """The narrowest usual range that the pictures fill, outliers aside; failing that, their own range."""
    sample = np.sort(np.concatenate([_sample(picture) for picture in pictures]))
    if not sample.size:
        return _INTEGER_SCALES[0]
    values = _without_outliers(sample)
    bulk = np.percentile(values, [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT])
    for scale in _FLOAT_SCALES if pictures[0].dtype.kind == "f" else _INTEGER_SCALES:
        dark, bright = scale.levels(bulk) / 256
        holds_bulk = 0 <= dark <= _HIGHEST_BLACK and dark + _LEAST_FILL <= bright < 1
        if holds_bulk and (np.abs(scale.levels(sample) - 192) < 64).any():  # an odd depth leaves the upper half empty
            return scale
    low, high = np.percentile(values, [0.01, 99.99]).tolist()
    return Scale(low, (high - low) / 256 or 1)


def to_8_bits(pixels: Floats, scale: Scale | None = None) -> Bytes:
    """Pixels of any shape and number type as uint8, by `scale` or else by their own. 8-bit pixels stay as they are."""
    if pixels.dtype == np.uint8:
        return np.ascontiguousarray(pixels)
    exact = pixels.astype(np.promote_types(pixels.dtype, np.float32))
    with np.errstate(all="ignore"):
        levels = (scale or scale_of([pixels])).levels(exact)
    return np.ascontiguousarray(np.nan_to_num(levels, copy=False).clip(0, 255), np.uint8)


def sampled_frames(count: int) -> list[int]:
    """The places, among `count` frames, of those that set the scale."""
    return sorted({round(place) for place in np.linspace(0, count - 1, SAMPLED_FRAMES)})


def _sample(picture: Floats) -> Floats:
    stride = max(1, round((picture.size / _SAMPLED_VALUES) ** 0.5))
    values = picture[::stride, ::stride].ravel()
    return values[np.isfinite(values)].astype(float)


def _without_outliers(values: Floats) -> Floats:
    """Drops, from sorted values, those above a wide gap, and those further from the bulk than it is wide."""
    start = int(len(values) * (1 - _MOST_SATURATED))
    spans = values[start:-1] - values[len(values) // 100]
    is_gap = (np.diff(values[start:]) > spans / 2) & (spans > 0)
    if is_gap.any():
        values = values[: start + is_gap.argmax() + 1]
    low, high = np.percentile(values, [_OUTLIER_PERCENT, 100 - _OUTLIER_PERCENT])
    width = (high - low) or np.inf
    return np.asarray(values[(values >= low - width) & (values <= high + width)])
