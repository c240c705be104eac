"""What an eye's other frames say that its iris looks like. Whatever differs from that is occlusion."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import unwrap, unwrap_flags
from iris_core.model.labels import ANY_OCCLUDER, Label

MIN_WITNESSES = 2  # frames that must show a place before it has a reference
MAX_WITNESSES = 12  # more hardly change the median
DIFFERS = 4.0  # robust deviations; at fewer, the iris's own texture shows up in the hints

_BLACK = np.float32(10)  # added before the logarithm, so that noise in the dark does not dominate
_MAX_TURN = 1 / 8  # of a full turn, as in the matcher
_RIM_ROWS = (4, 5)  # beside the pupil and the limbus, a boundary that is a pixel out differs too
_MIN_NOISE = 0.012  # in log grey; about one grey level
_SHADE = 0.05  # in log grey, below the mean at that depth
_MIN_HINT_PIXELS = 8


@dataclass(frozen=True, eq=False)
class Unwrapped:
    """One frame's polar strip."""

    light: Floats  # log grey
    clear: Bools

    @staticmethod
    def of(grey: Bytes, annotation: Annotation) -> "Unwrapped":
        """The annotation must have a valid ring."""
        assert annotation.ring
        flags = unwrap_flags(annotation.flags(), annotation.ring, outside=Label.OTHER)
        return Unwrapped(np.log(unwrap(grey, annotation.ring) + _BLACK), flags & int(ANY_OCCLUDER) == 0)

    @cached_property
    def texture(self) -> Floats:
        """Local contrast, from -1 to 1, cut off so that a missed lash or glint cannot lead the alignment."""
        contrast = (self.light - _mean_where(self.light, self.clear, 2, 8)) * self.clear
        limit = 3 * float(np.abs(contrast).sum()) / (np.count_nonzero(self.clear) + 1) + 1e-6
        return np.asarray(np.clip(contrast / limit, -1, 1), np.float32)


@dataclass(frozen=True, eq=False)
class Reference:
    """The iris as other frames show it, in one frame's unwrap and lighting. Every array has the strip's size."""

    grey: Bytes  # 0 where it is not known
    known: Bools
    deviations: Floats  # how much brighter the frame is, in robust deviations; 0 where that cannot be said
    witnesses: int


def build_reference(own: Unwrapped, others: Sequence[Unwrapped]) -> Reference | None:
    """`others` must be frames of the same eye. None if they are too few, or show nothing that `own` does."""
    turned = (_aligned(other, own) for other in others[:MAX_WITNESSES])
    aligned = [
        np.where(other.clear, other.light + _lighting(own, other), np.inf)
        for other in turned
        if (other.clear & own.clear).any()
    ]
    if len(aligned) < MIN_WITNESSES:
        return None
    median, votes = finite_median(np.stack(aligned))
    known = votes >= MIN_WITNESSES
    # Being brighter than a place that the others have in shadow is no reflection.
    unshaded = np.maximum(median, _mean_where(median, known, 4, 60) - _SHADE)
    residual = np.maximum(own.light - unshaded, 0) + np.minimum(own.light - median, 0)
    residual = _blurred(np.where(known, residual, 0), 0.7, 0.7)
    judged = known.copy()
    judged[: _RIM_ROWS[0]] = judged[-_RIM_ROWS[1] :] = False
    if not (judged & own.clear).any():
        return None
    noise = max(1.48 * float(np.median(np.abs(residual[judged & own.clear]))), _MIN_NOISE)
    # Where the witnesses differ among themselves, as under a lid's moving shadow, a difference means less.
    spread = 1.48 * _mean_where(finite_median(np.abs(np.stack(aligned) - median))[0], known, 1.5, 1.5)
    deviations = np.where(judged, residual / np.sqrt(noise**2 + 0.5 * spread**2), 0)
    grey = np.where(known, np.clip(np.exp(median) - _BLACK, 0, 255), 0).astype(np.uint8)
    return Reference(grey, known, deviations.astype(np.float32), len(aligned))


def differing(reference: Reference) -> Bytes:
    """A strip of flags: GLINT where the frame is brighter than its reference, and LASH where a thin line is darker."""
    deviations = reference.deviations
    # A broad dark patch is the lid's shadow, in which the iris still shows.
    shadow = np.minimum(cv2.morphologyEx(deviations, cv2.MORPH_CLOSE, np.ones((11, 15), np.uint8)), 0)
    flags = np.zeros(deviations.shape, np.uint8)
    for label, strength in ((Label.GLINT, deviations), (Label.LASH, shadow - deviations)):
        count, parts = cv2.connectedComponents((strength > 0.6 * DIFFERS).view(np.uint8))
        proof = np.bincount(parts[strength > DIFFERS], minlength=count)
        flags[(proof >= _MIN_HINT_PIXELS / 2).take(np.asarray(parts, int))] = label
    return flags


def hints(reference: Reference, clear: Bools) -> Bytes:
    """The part of `differing` that is still marked as iris, less specks."""
    flags = differing(reference) * clear
    count, parts = cv2.connectedComponents(flags)
    proof = np.bincount(parts[np.abs(reference.deviations) > DIFFERS], minlength=count)
    return np.asarray(flags * (proof >= _MIN_HINT_PIXELS).take(np.asarray(parts, int)))


def finite_median(stack: Floats) -> tuple[Floats, Floats]:
    """Along the first axis, the median of the values that are not infinity, or 0, and how many those are."""
    votes = np.isfinite(stack).sum(0)
    middle = np.take_along_axis(np.sort(stack, 0), np.stack([np.maximum(votes - 1, 0) // 2, votes // 2]), 0)
    return np.where(votes > 0, middle.mean(0), 0), votes


def _blurred(plane: Floats, down: float, across: float) -> Floats:
    """A Gaussian blur that wraps around the angle."""
    margin = round(3 * across)
    wrapped = cv2.copyMakeBorder(plane, 0, 0, margin, margin, cv2.BORDER_WRAP)
    return cv2.GaussianBlur(wrapped, (0, 0), across, sigmaY=down)[:, margin:-margin]


def _mean_where(plane: Floats, weights: Floats, down: float, across: float) -> Floats:
    """The weighted local mean. A wide one is taken at a quarter of the size, which is faster and no different."""
    rows, columns = plane.shape
    sums: Floats = np.dstack([plane * weights, weights]).astype(np.float32)
    if down >= 4:
        small = cv2.resize(sums, (columns // 4, rows // 4), interpolation=cv2.INTER_AREA)
        sums = cv2.resize(_blurred(small, down / 4, across / 4), (columns, rows))
    else:
        sums = _blurred(sums, down, across)
    return np.asarray(sums[..., 0] / (sums[..., 1] + 1e-4))


def _aligned(other: Unwrapped, own: Unwrapped) -> Unwrapped:
    """`other`, turned and then bent onto `own`."""
    texture, theirs = own.texture, other.texture
    rows, columns = texture.shape
    likeness = np.fft.irfft((np.fft.rfft(texture) * np.fft.rfft(theirs).conj()).sum(0))
    turns = np.arange(-round(_MAX_TURN * columns), round(_MAX_TURN * columns) + 1)
    turn = int(turns[likeness[turns].argmax()])
    planes = np.roll(np.dstack([other.light, other.clear, theirs]).astype(np.float32), turn, 1)
    # The rubber sheet is linear and the iris is not, so a change of dilation leaves a smooth shift.
    pictures = [cv2.convertScaleAbs(plane + 1, alpha=127) for plane in (texture, planes[..., 2])]
    matcher = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    matcher.setFinestScale(0)
    matcher.setPatchSize(16)
    matcher.setPatchStride(8)
    flow = matcher.calc(pictures[0], pictures[1], np.zeros((rows, columns, 2), np.float32))
    shared = own.clear & (planes[..., 1] > 0)
    across, down = (_mean_where(np.clip(flow[..., axis], -8, 8), shared, 5, 12) for axis in (0, 1))
    x = (np.arange(columns, dtype=np.float32) + across) % columns
    y = np.arange(rows, dtype=np.float32)[:, None] + down
    moved = cv2.remap(planes, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return Unwrapped(moved[..., 0], moved[..., 1] > 0.99)


def _lighting(own: Unwrapped, other: Unwrapped) -> Floats:
    """How much brighter `own` is lit. It is so smooth, and so wary of outliers, that a reflection is no part of it."""
    difference, shared = own.light - other.light, own.clear & other.clear
    lighting = _mean_where(difference, shared, 24, 40)
    for down, across in ((24, 32), (12, 24)):
        misses = difference - lighting
        scale = 3 * float(np.median(np.abs(misses[shared]))) + _MIN_NOISE
        lighting = lighting + _mean_where(
            misses, shared / (1 + (misses / scale) ** 2) ** 2 + 1e-3 * shared, down, across
        )
    return lighting
