"""How well one iris mask agrees with another."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Bools
from iris_core.model.regions import overlap


@dataclass(frozen=True)
class MaskScore:
    e1: float  # the share of the ring's iris that was called occluded; NaN if it has none
    e2: float  # the share of the ring's occlusion that was called iris; NaN if it has none
    q: float  # the share of the ring that was classed correctly
    q_image: float  # the same over the whole image, as the paper prints it
    iou: float


def iou(first: Bools, second: Bools) -> float:
    """1 if both are empty."""
    return overlap(first, second) if first.any() or second.any() else 1.0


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
        iou=iou(found, truth),
    )


def boundary_distance(found: Bools, truth: Bools) -> float:
    """The mean, in pixels, from each point of either mask's outline to the other's outline; NaN if one is empty."""
    if not (found.any() and truth.any()):
        return math.nan
    left, top, width, height = cv2.boundingRect((found | truth).view(np.uint8))
    masks = [np.pad(mask[top : top + height, left : left + width], 1).view(np.uint8) for mask in (found, truth)]
    outlines = [mask > cv2.erode(mask, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) for mask in masks]
    maps = [cv2.distanceTransform((~own).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) for own in outlines]
    return float(np.concatenate([maps[0][outlines[1]], maps[1][outlines[0]]]).mean())
