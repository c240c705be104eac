"""The paper's experiment: one pick from each group of an eye's images."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from iris_core.arrays import Bools, Floats, Ints
from iris_core.choice.selection import SCREENED_STRATEGIES, choose, groups_of
from iris_core.evaluation.rates import ABSENT
from iris_core.evaluation.trials import Trials
from iris_core.formats.external_scores import for_ranking
from iris_core.formats.pair_scores import UNLISTED

PAPER_STRATEGIES = ("random", "max-quality", "min-quality", "min-distance", "max-distance")
ALL_STRATEGIES = (*PAPER_STRATEGIES, *SCREENED_STRATEGIES)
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
        """Each group's candidates."""
        for start, length in zip(np.cumsum([0, *self.lengths]), self.lengths, strict=False):
            for group in groups_of(length, size):
                members = start + np.array(group)
                members = members[~self.rejected[members]]
                if len(members):
                    yield self.usable(members)

    def usable(self, members: Ints) -> Ints:
        """Each enrolled picture once. Without any, a failed image stands for them, and matches nothing."""
        enrolled = members[self.enrolled[members]]
        if not len(enrolled):
            return members[:1]
        return enrolled[np.sort(np.unique(self.content[enrolled], return_index=True)[1])]

    def draws(self, strategy: str, size: int, *, h: int | None = None, quality: Floats | None = None) -> list[Ints]:
        """The picks: one array, or for `random` one a seed."""
        groups, rng = list(self.groups(size)), np.random.default_rng(0)
        return [
            np.array([self.pick(strategy, group, rng, h=h, quality=quality) for group in groups], int)
            for _ in range(RANDOM_SEEDS if strategy == "random" else 1)
        ]

    def pick(
        self,
        strategy: str,
        group: Ints,
        rng: np.random.Generator,
        *,
        h: int | None = None,
        quality: Floats | None = None,
    ) -> int:
        """The image of `group` that the strategy chooses. `quality`, if given, stands in for the experiment's."""
        if strategy == "random":
            return int(group[rng.integers(len(group))])
        return int(group[self._place(strategy, group, h, (self.quality if quality is None else quality)[group])])

    def _place(self, strategy: str, group: Ints, h: int | None, quality: Floats) -> int:
        levels = self.trials.levels[np.ix_(group, group)]
        distances = self.trials.distance(levels)
        if levels.max() >= ABSENT:
            distances = for_ranking(np.where(levels == ABSENT, UNLISTED, distances))
        # The two worst-case strategies are the best-case ones with the sign turned.
        if strategy == "min-quality":
            strategy, quality = "max-quality", -quality
        rule = "min-distance" if strategy == "max-distance" else strategy
        winner, scores = choose(rule, distances, quality, np.ones(len(group), bool), self.sound[group], h)
        return int(scores.argmax()) if strategy == "max-distance" else winner or 0

    def eer(self, draws: list[Ints]) -> float:
        return float(np.mean([self.trials.counts(picks).eer for picks in draws]))
