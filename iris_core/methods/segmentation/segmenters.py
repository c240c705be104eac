"""The protocol that every segmenter follows, ours and a researcher's own alike."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from iris_core.arrays import Bools, Bytes
from iris_core.errors import UserError
from iris_core.methods import plugins
from iris_core.methods.segmentation.proposal import Method, Proposal, propose
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Boundary, Ring, size_of
from iris_core.model.regions import ring_around, with_exact_mask

Circle = Boundary | Sequence[float]  # x, y, r
# From 8-bit grey, (height, width), or RGB, (height, width, 3): the visible iris, perhaps with the pupil and the limbus.
Segmenter = Callable[[Bytes], Bools | tuple[Bools, Circle, Circle] | Proposal]

BUILT_IN = "network"
_NUMBERS = ("x", "y", "r", "stretch", "skew")
_ONE_AT_A_TIME = threading.Lock()  # their code need not be safe for threads


class SegmenterError(UserError):
    """A researcher's own segmenter raised, or broke the protocol, on one picture."""


@dataclass(frozen=True)
class OwnMethod(Method):
    """Their segmenter makes the proposals. Ours still supplies occlusion for circles that a person sets anew."""

    segmenter: str = ""

    def __post_init__(self) -> None:
        if not callable(plugins.load("segmenter", self.segmenter)):
            raise UserError(f"The segmenter {self.segmenter} must be a function of the picture.")

    @cached_property
    def name(self) -> str:
        return f"{self.segmenter}-{plugins.fingerprint('segmenter', self.segmenter)}"


def segmenter_of(method: Method) -> Segmenter:
    if isinstance(method, OwnMethod):
        return partial(_guarded, plugins.load("segmenter", method.segmenter))
    return partial(propose, method=method)


def proposal_by(method: Method, pixels: Bytes) -> Proposal:
    """Raises `SegmenterError`."""
    result = segmenter_of(method)(pixels)
    if isinstance(result, Proposal):
        return result
    mask, *circles = result if isinstance(result, tuple | list) and len(result) == 3 else (result,)
    mask = _checked_mask(mask, pixels)
    if not mask.any():
        return Proposal(Annotation(size_of(pixels), model=method.name))
    ring = _checked_ring(*circles) if any(circle is not None for circle in circles) else ring_around(mask)
    return Proposal(with_exact_mask(Annotation(size_of(pixels), ring, model=method.name), mask))


def _guarded(segmenter: Segmenter, pixels: Bytes) -> Any:
    try:
        with _ONE_AT_A_TIME:
            return segmenter(pixels.copy())
    except (Exception, SystemExit) as error:
        raise SegmenterError(plugins.describe(error)) from error


def _checked_mask(mask: Any, pixels: Bytes) -> Bools:
    if not isinstance(mask, np.ndarray):
        raise SegmenterError(f"it must return a mask, or (mask, pupil, limbus), and returned {type(mask).__name__}")
    if mask.shape != size_of(pixels):
        raise SegmenterError(f"its mask has the shape {mask.shape}, and the picture {size_of(pixels)}")
    is_binary = mask.dtype.kind in "iu" and any(np.isin(mask, (0, white)).all() for white in (1, 255))
    if mask.dtype != bool and not is_binary:
        raise SegmenterError(f"its mask must be boolean, and is {mask.dtype} with other values than two")
    return np.ascontiguousarray(mask > 0)


def _checked_ring(*circles: Any) -> Ring:
    try:
        boundaries = [own if isinstance(own, Boundary) else Boundary(*map(float, own)) for own in circles]
        # NumPy's numbers cannot be stored.
        plain = [replace(own, **{name: float(getattr(own, name)) for name in _NUMBERS}) for own in boundaries]
        ring = Ring(*(Boundary.from_fields(own.to_fields()) for own in plain))
    except (TypeError, ValueError) as error:
        raise SegmenterError("its pupil and its limbus must each be (x, y, r)") from error
    if not ring.is_valid:
        raise SegmenterError("its pupil does not lie inside its limbus")
    return ring
