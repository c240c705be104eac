"""How well one iris mask agrees with another."""

import math
from dataclasses import dataclass

import numpy as np

from iris_core.arrays import Bools


@dataclass(frozen=True)
class MaskScore:
    e1: float  # the share of the ring's iris that was called occluded; NaN if it has none
    e2: float  # the share of the ring's occlusion that was called iris; NaN if it has none
    q: float  # the share of the ring that was classed correctly
    q_image: float  # the same over the whole image, as the paper prints it
    iou: float


def score_mask(found: Bools, truth: Bools, ring: Bools) -> MaskScore:
    def share(part: Bools, whole: Bools) -> float:
        total = np.count_nonzero(whole)
        return np.count_nonzero(part & whole) / total if total else math.nan

    agree = found == truth
    return MaskScore(
        e1=share(~found, truth & ring),
        e2=share(found, ~truth & ring),
        q=share(agree, ring),
        q_image=np.count_nonzero(agree) / agree.size,
        iou=share(found & truth, found | truth) if truth.any() or found.any() else 1.0,
    )
