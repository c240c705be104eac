"""The paper's experiment: one pick from each group of an eye's images."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from iris_core.arrays import Bools, Floats, Ints
from iris_core.choice.selection import choose, groups_of
from iris_core.evaluation.trials import Trials

PAPER_STRATEGIES = ("random", "max-quality", "min-quality", "min-distance", "max-distance")
ALL_STRATEGIES = (*PAPER_STRATEGIES, "screened", "combined")
RANDOM_SEEDS = 20


@dataclass(frozen=True)
class Experiment:
    """Arrays have one entry for each image, sequence after sequence."""

    trials: Trials
    lengths: list[int]  # of the sequences
    quality: Floats
    enrolled: Bools
    rejected: Bools
    sound: Bools
    content: Ints  # equal for copies of one picture

    @property
    def everything(self) -> Ints:
        return np.flatnonzero(~self.rejected)

    def groups(self, size: int) -> Iterator[Ints]:
        """Each group's candidates. A group without a template is stood for by a failed image, which matches nothing."""
        for start, length in zip(np.cumsum([0, *self.lengths]), self.lengths, strict=False):
            for group in groups_of(length, size):
                members = start + np.array(group)
                members = members[~self.rejected[members]]
                usable = members[self.enrolled[members]]
                if len(usable):
                    yield usable[np.sort(np.unique(self.content[usable], return_index=True)[1])]
                elif len(members):
                    yield members[:1]

    def draws(self, strategy: str, size: int, *, h: int | None = None, quality: Floats | None = None) -> list[Ints]:
        """The picks: one array, or for `random` one a seed."""
        groups = list(self.groups(size))
        if strategy == "random":
            rng = np.random.default_rng(0)
            return [np.array([group[rng.integers(len(group))] for group in groups], int) for _ in range(RANDOM_SEEDS)]
        quality = self.quality if quality is None else quality
        return [np.array([group[self._pick(strategy, group, h, quality[group])] for group in groups], int)]

    def _pick(self, strategy: str, group: Ints, h: int | None, quality: Floats) -> int:
        distances = np.nan_to_num(
            self.trials.distance(self.trials.levels[np.ix_(group, group)]), nan=self.trials.largest
        )
        # The two worst-case strategies are the best-case ones with the sign turned.
        if strategy == "min-quality":
            strategy, quality = "max-quality", -quality
        rule = "min-distance" if strategy == "max-distance" else strategy
        winner, scores = choose(rule, distances, quality, np.ones(len(group), bool), self.sound[group], h)
        return int(scores.argmax()) if strategy == "max-distance" else winner or 0

    def eer(self, draws: list[Ints]) -> float:
        return float(np.mean([self.trials.counts(picks).eer for picks in draws]))
