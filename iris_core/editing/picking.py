"""Which pixels the lash brush, the glint brush and the fill take.

`sensitivity` runs from 0 (only the plainest) to 1. Lengths are in cells of the cues, or else in limbus radii. The
weights and thresholds were set on the training subjects of MMU 1 and CASIA-Iris-Africa, and by eye on CASIA-Iris-Lamp.
"""

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats
from iris_core.editing.cues import Cues

USUAL_SENSITIVITY = 0.5

_LINE_WEIGHT, _DARKNESS_WEIGHT, _LASH_BIAS = 10.0, 6.0, -3.4  # make a logit of the picture's contrasts
_RELIEF_WEIGHT, _LASH_SPAN = 14.0, 7
_NETWORK_WEIGHT = 0.3  # low, since a person reaches for a brush where the network went wrong
_NETWORK_UNSURE = -2.0  # the logit at which the network neither helps nor hinders
_LOGIT_SPAN = 5.0  # from the lowest sensitivity to the highest
_LASH_EDGE = 0.8  # a lash's edge may score this much less than its core
_SHORTEST_LASH = 22  # anything shorter is a crypt or noise, unless it touches a lid

_GLINT_CORE = 0.36  # shine that makes a glint, at the usual sensitivity
_GLINT_HALO = 0.45  # of that, down to which its halo reaches
_HALO_REACH = 9
_HALO_MARGIN = 1

_FILL_TOLERANCE = 14  # grey levels either side of the clicked pixel, at most
_FILL_LEAST = 3  # and at least: the noise of a camera
_AROUND = 1 / 6  # in limbus radii: a thing is thin if it fills less than half of this neighbourhood


def scaled_by(sensitivity: float) -> float:
    """How many times fainter than usual a thing may be: from a half to two."""
    return float(4 ** (sensitivity - USUAL_SENSITIVITY))


def lash_odds(cues: Cues) -> Floats:
    """A logit for each cell."""
    # A line's contrast is a mean along it, so each cell must also be darker than its own surroundings.
    relief = cues.darkness - cv2.morphologyEx(cues.darkness, cv2.MORPH_OPEN, np.ones((_LASH_SPAN,) * 2, np.uint8))
    contrast = _LINE_WEIGHT * cues.line + _RELIEF_WEIGHT * relief + _DARKNESS_WEIGHT * cues.darkness.clip(-0.15, 0.8)
    odds = contrast / cues.roughness + _LASH_BIAS
    if cues.lash is not None and cues.thicket is not None:
        odds = odds + _NETWORK_WEIGHT * (np.maximum(cues.lash, cues.thicket) - _NETWORK_UNSURE).clip(-3, 4)
    return np.where(cues.inside, odds, -np.inf)


def lashes(cues: Cues, sensitivity: float) -> Bools:
    """Whole lashes and thickets, in the cells of the cues."""
    odds = lash_odds(cues) + _LOGIT_SPAN * (sensitivity - USUAL_SENSITIVITY)
    count, labels, stats, _ = cv2.connectedComponentsWithStats((odds > -_LASH_EDGE).view(np.uint8))
    parts = np.asarray(labels, np.int32)
    is_kept = np.hypot(stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT]) >= _SHORTEST_LASH
    if cues.lid is not None:
        is_kept[parts[cues.lid > 0]] = True
    is_kept &= np.bincount(parts[odds > 0], minlength=count) > 0
    is_kept[0] = False
    return np.asarray(is_kept.take(parts))


def glints(cues: Cues, sensitivity: float) -> Bools:
    """Reflections with their halos, in the cells of the cues."""
    least = _GLINT_CORE / scaled_by(sensitivity)
    cores = cues.shine > least
    if cues.glint is not None:
        cores |= (cues.glint > 0) & (cues.shine > least / 2)
    return with_halo(cores, cues.shine > _GLINT_HALO * least)


def with_halo(cores: Bools, bright: Bools) -> Bools:
    return grown(spread(cores, bright | cores, _HALO_REACH), _HALO_MARGIN)


def similar_region(
    grey: Bytes, seed: tuple[int, int], allowed: Bools, radius: float, iris_grey: float, sensitivity: float
) -> Bools:
    """What is connected to `seed` (x, y) and has about its grey. It ends half-way to the grey of its surroundings."""
    x, y = seed
    factor = scaled_by(sensitivity)
    calm = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), max(0.5, radius / 160))
    span = min(2 * round(_AROUND * radius) + 3, 255)  # OpenCV's limit
    relief = calm - cv2.medianBlur(grey, span)
    tolerance = np.clip(abs(calm[y, x] - iris_grey) / 2, _FILL_LEAST, _FILL_TOLERANCE) * factor
    similar = np.abs(calm - calm[y, x]) <= tolerance
    if abs(relief[y, x]) > _FILL_LEAST:
        # A lash's grey recurs all over the iris, but only there as something that stands out.
        similar = relief / relief[y, x] >= min(0.5 / factor, 1)
    return piece_at(similar & allowed, seed)


def piece_at(region: Bools, seed: tuple[int, int]) -> Bools:
    """The connected part of `region` that holds `seed` (x, y); empty if none does."""
    flooded = region.astype(np.uint8)
    if region[seed[1], seed[0]]:
        cv2.floodFill(flooded, None, seed, (2,), flags=8)
    return np.asarray(flooded == 2)


def spread(start: Bools, within: Bools, steps: int) -> Bools:
    """What can be reached from `start` in so many steps without leaving `within`."""
    reached, allowed = start.astype(np.uint8), within.view(np.uint8)
    for step in range(steps):
        # Alternating the two neighbourhoods makes the front nearly round.
        shape = cv2.MORPH_RECT if step % 2 else cv2.MORPH_CROSS
        reached = np.asarray(cv2.dilate(reached, cv2.getStructuringElement(shape, (3, 3))), np.uint8) & allowed
    return reached > 0


def grown(region: Bools, by: int) -> Bools:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * by + 1,) * 2)
    return np.asarray(cv2.dilate(region.view(np.uint8), disc) > 0)
