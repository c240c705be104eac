"""Every comparison among a set of images, and the counts for any part of that set."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iris_core.arrays import Floats, Ints
from iris_core.evaluation.rates import ABSENT, FAILED, HIGHEST, Counts, histogram

_BLOCK = 256
RESAMPLES = 200
_SAMPLED_IMPOSTORS = 400_000


@dataclass(frozen=True)
class Trials:
    levels: Ints  # the symmetric matrix, as `to_levels` stores it
    eyes: Ints  # a number for each image's eye
    largest: float = 1.0
    paper_counting: bool = False  # all ordered pairs, each image against itself included

    def distance(self, levels: Ints) -> Floats:
        return np.where(levels > HIGHEST, np.nan, levels * (self.largest / HIGHEST))

    @cached_property
    def genuine_pairs(self) -> Ints:
        """(2, pairs)."""
        order = np.argsort(self.eyes, kind="stable").astype(np.int32)
        eyes = np.split(order, np.flatnonzero(np.diff(self.eyes[order])) + 1)
        pairs = np.hstack([own[np.array(np.triu_indices(len(own), 1))] for own in eyes])
        return np.asarray(pairs[:, self.levels[tuple(pairs)] != ABSENT])

    def counts(self, picks: Ints) -> Counts:
        return next(self.counts_while_discarding(picks, [0]))

    def counts_while_discarding(self, order: Ints, discarded: Sequence[int]) -> Iterator[Counts]:
        """The counts without the first n images of `order`, for each n of `discarded` from the last to the first."""
        pairs, end = histogram(np.zeros(0, int)), len(order)
        for start in reversed(discarded):
            for first in range(start, end, _BLOCK):
                rows = order[first : min(first + _BLOCK, end)]
                whole = self.levels[rows]
                pairs += histogram(whole[:, rows][np.triu_indices(len(rows), 1)])
                pairs += histogram(whole.take(order[first + len(rows) :], 1))
            end = start
            genuine = histogram(self.levels[tuple(self._genuine_among(order[start:]))])
            yield self._counted(genuine, pairs - genuine, len(order) - start)

    def _counted(self, genuine: Floats, impostor: Floats, images: float) -> Counts:
        if self.paper_counting:
            genuine, impostor = 2 * genuine, 2 * impostor
            genuine[0] += images
        return Counts(genuine, impostor)

    def _genuine_among(self, picks: Ints) -> Ints:
        picked = np.zeros(len(self.eyes), bool)
        picked[picks] = True
        return np.asarray(self.genuine_pairs[:, picked[self.genuine_pairs].all(0)])

    def eer_interval(self, draws: Sequence[Ints]) -> tuple[float, float]:
        """95%, by resampling eyes. `draws` are one strategy's picks, several if it is random."""
        rng, eers = np.random.default_rng(0), []
        for picks in draws:
            present = np.unique(self.eyes[picks])
            if len(picks) ** 2 < 2 * _SAMPLED_IMPOSTORS:
                impostor = picks[np.array(np.triu_indices(len(picks), 1))]
            else:
                impostor = rng.choice(picks, (2, _SAMPLED_IMPOSTORS))
            impostor = impostor[:, self.eyes[impostor[0]] != self.eyes[impostor[1]]]
            genuine = self._genuine_among(picks)
            genuine_levels, impostor_levels = self.levels[tuple(genuine)], self.levels[tuple(impostor)]
            owners, rivals = self.eyes[genuine[0]], self.eyes[impostor]
            for _ in range(RESAMPLES // len(draws)):
                times = np.bincount(rng.choice(present, len(present)), minlength=self.eyes.max() + 1).astype(float)
                resampled = (
                    histogram(genuine_levels, times[owners]),
                    histogram(impostor_levels, times[rivals[0]] * times[rivals[1]]),
                )
                eers.append(self._counted(*resampled, times[self.eyes[picks]].sum()).eer)
        known = [eer for eer in eers if not math.isnan(eer)]
        low, high = np.percentile(known, (2.5, 97.5)).tolist() if known else (math.nan, math.nan)
        return low, high

    def harm(self, picks: Ints, impostor: Floats, up_to: int = FAILED) -> Floats:
        """The paper's A(p,i) for each image: over its genuine pairs, the impostor pairs that are as close or closer."""
        pairs = self._genuine_among(picks)
        closer = impostor.cumsum()[np.minimum(self.levels[tuple(pairs)], up_to)]
        return np.bincount(pairs.ravel(), np.tile(closer, 2), len(self.eyes))

    def worst_genuine(self, picks: Ints, count: int) -> list[tuple[int, int]]:
        pairs = self._genuine_among(picks)
        worst = np.argsort(FAILED - self.levels[tuple(pairs)], kind="stable")[:count]
        return [(first, second) for first, second in pairs[:, worst].T.tolist()]

    def closest_impostors(self, picks: Ints, count: int) -> list[tuple[int, int]]:
        """Each image appears with its closest impostor only, so that one mislabelled eye cannot fill the list."""
        found = set()
        for row in picks.tolist():
            levels = np.where(self.eyes[picks] == self.eyes[row], FAILED, self.levels[row].take(picks))
            if (level := levels.min()) <= HIGHEST:
                found.add((int(level), *sorted((row, int(picks[levels.argmin()])))))
        return [(first, second) for _, first, second in sorted(found)[:count]]
