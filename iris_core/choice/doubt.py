"""Says how likely each frame's proposal is to need correcting."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iris_core.arrays import Bools, Floats, Ints
from iris_core.choice.disagreement import unexplained_shares
from iris_core.methods.analysis import Analysis
from iris_core.methods.matching.matcher import Thresholds
from iris_core.model.annotation import Annotation

# An imported mask this far from the proposal, as 1 less their IoU, has a doubt of 63%. Sound truth lies at about 0.05.
_DOUBTFUL_DEPARTURE = 0.15
_NO_DEPARTURE = 0.005  # what a round trip through another format may change
_MOST_RESIZING = 0.2
_MOST_UNEXPLAINED = 0.025  # a soft reflection that is left unmasked gives at least this


class Clues(NamedTuple):
    """Each is 0 where there is nothing to doubt."""

    expected_error: float  # by the network's own odds
    mismatch: float  # with the nearest other frame: 0 for a good match, and 1 for none
    resizing: float  # the logarithm of the limbus's size over its usual size, without the sign
    occlusion: float  # as a share of the ring
    unexplained: float  # the share of the clear iris that is brighter than the other frames show it


# Log odds, guided by fits to training subjects.
_BASE = -8.9
_WEIGHTS = Clues(expected_error=50, mismatch=1.9, resizing=15, occlusion=3, unexplained=400)


def doubts(
    analyses: Sequence[Analysis],
    distances: Floats,
    peers: Bools,
    original: Ints,
    limits: Thresholds,
    *,
    strangers: Bools,
) -> Floats:
    """0 to 1 for each frame. `peers` are enrolled, and each picture once; `original` is equal for copies."""
    radii = np.array([found.annotation.ring.limbus.r if found.annotation.ring else np.nan for found in analyses])
    resizing = np.zeros(len(analyses))
    if peers.sum() > 2:
        resizing = np.minimum(np.abs(np.log(radii / np.median(radii[peers]))), _MOST_RESIZING)
    unexplained = unexplained_shares([found.sketch for found in analyses], peers & ~strangers)
    result = np.ones(len(analyses))
    for index, found in enumerate(analyses):
        if found.template and _is_imported(found.annotation) and found.departure > _NO_DEPARTURE:
            result[index] = 1 - math.exp(-((found.departure / _DOUBTFUL_DEPARTURE) ** 2))
        elif found.template and found.measures and found.proposal.annotation.ring:
            clues = Clues(
                found.proposal.expected_error,
                _mismatch(distances[index, peers & (original != original[index])], limits),
                resizing[index],
                1 - found.measures.usable_area / 100,
                min(unexplained[index], _MOST_UNEXPLAINED),
            )
            result[index] = 1 / (1 + math.exp(-_BASE - np.dot(_WEIGHTS, clues)))
    return result


def _is_imported(annotation: Annotation) -> bool:
    """Also where the network has added its lashes to an imported mask, or made the mask for imported circles."""
    return annotation.mask_origin == "import" or (annotation.origin, annotation.mask_origin) == ("import", "model")


def _mismatch(to_others: Floats, limits: Thresholds) -> float:
    """A frame that stands alone is not doubted for that."""
    if not len(to_others):
        return 0.0
    return min(max((float(to_others.min()) - limits.good_match) / (limits.unrelated - limits.good_match), 0), 1)
