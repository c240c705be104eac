"""Error rates from genuine and impostor distances, counted as histograms so that any number of pairs fits."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iris_core.arrays import Floats, Ints

FAILED = 65535  # the level of a pair that lacks a template: no threshold accepts it
ABSENT = FAILED - 1  # of a pair that was not compared: it counts nowhere
HIGHEST = ABSENT - 1  # of the largest distance
LEVELS = FAILED + 1


def to_levels(distances: Floats, largest: float = 1.0) -> Ints:
    """Distances from 0 to `largest` as 16-bit levels. NaN is `FAILED`, and infinity `ABSENT`."""
    return np.nan_to_num(np.rint(distances * (HIGHEST / largest)), nan=FAILED, posinf=ABSENT).astype(np.uint16)


def histogram(levels: Ints, weights: Floats | None = None) -> Floats:
    counts = np.bincount(levels.ravel(), weights, LEVELS)
    counts[ABSENT] = 0
    return counts


@dataclass(frozen=True)
class Counts:
    """How many genuine and impostor pairs lie at each level."""

    genuine: Floats
    impostor: Floats

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.genuine + other.genuine, self.impostor + other.impostor)

    @property
    def has_both(self) -> bool:
        return bool(self.genuine.any() and self.impostor.any())

    @cached_property
    def curve(self) -> tuple[Floats, Floats, Ints]:
        """False match rate, false non-match rate, and the last level accepted, for each distinct threshold."""
        levels = np.flatnonzero((self.genuine + self.impostor)[:FAILED])
        accepted = [np.r_[0, counts[levels].cumsum()] / counts.sum() for counts in (self.impostor, self.genuine)]
        return accepted[0], np.maximum(1 - accepted[1], 0), np.r_[0, levels]

    @property
    def eer(self) -> float:
        """Where the curve's two rates meet; NaN without both kinds of pair."""
        if not self.has_both:
            return math.nan
        false_match, false_non_match, _ = self.curve
        return float(np.interp(0, false_match - false_non_match, false_non_match))

    @property
    def eer_level(self) -> int:
        false_match, false_non_match, levels = self.curve
        return int(levels[np.abs(false_match - false_non_match).argmin()])

    def fnmr_at(self, fmr: float) -> float:
        """NaN where there are too few impostor pairs to show so low a rate."""
        if not self.has_both or fmr * self.impostor.sum() < 1:
            return math.nan
        false_match, false_non_match, _ = self.curve
        return float(false_non_match[false_match <= fmr][-1])

    def level_at(self, fmr: float) -> int:
        """The last level that is accepted at that false match rate."""
        false_match, _, levels = self.curve
        return int(levels[false_match <= fmr][-1])

    @property
    def decidability(self) -> float:
        """Daugman's d′, over the pairs that could be compared."""
        levels, sides = np.arange(FAILED), (self.genuine[:FAILED], self.impostor[:FAILED])
        if not all(counts.any() for counts in sides):
            return math.nan
        means = [np.average(levels, weights=counts) for counts in sides]
        variance = sum(np.average((levels - mean) ** 2, weights=c) for mean, c in zip(means, sides, strict=True)) / 2
        return float((means[1] - means[0]) / math.sqrt(variance)) if variance else math.nan
