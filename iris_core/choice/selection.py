"""Chooses the best of one eye's templates, after Matveev and Novik."""

import math

import numpy as np

from iris_core.arrays import Bools, Floats, Ints
from iris_core.errors import UserError

STRATEGIES = {
    "central": "Closest to all the others, among frames without a problem",
    "combined": "Distance and quality together, among frames without a problem",
    "screened": "The paper's rule, among frames without a problem",
    "min-distance": "The paper's rule: the smallest mean distance to the nearest frames",
    "max-quality": "The highest overall quality",
}
DEFAULT_STRATEGY = "central"
SCREENED_STRATEGIES = ("screened", "combined", "central")
_POWER = 4  # large distances weigh most, because they are the ones that become non-matches
_QUALITY_WEIGHT = 0.5  # the distance that all 100 points of quality are worth


def check_strategy(strategy: str) -> None:
    if strategy not in STRATEGIES:
        raise UserError(f"Unknown strategy {strategy!r}: choose from {', '.join(STRATEGIES)}.")


def neighbour_count(templates: int) -> int:
    """The paper's h."""
    return min(max(round(math.sqrt(templates)), 1), templates - 1)


def nearest_neighbours(distances: Floats, index: int, among: Ints) -> Ints:
    others = among[among != index]
    return np.asarray(others[np.argsort(distances[index, others], kind="stable")[: neighbour_count(len(among))]])


def neighbour_scores(distances: Floats, h: int | None = None) -> Floats:
    """For each template, the mean of its h smallest distances to the others; 0 for a lone one."""
    count = len(distances)
    if count < 2:
        return np.zeros(count)
    h = neighbour_count(count) if h is None else min(h, count - 1)
    apart = np.where(np.eye(count, dtype=bool), np.inf, distances)
    return np.asarray(np.sort(apart, axis=1)[:, :h].mean(1, dtype=float))


def central_scores(distances: Floats) -> Floats:
    """For each template of an (n, n) matrix, the power mean of its distances to the others; 0 for a lone one."""
    powers = np.where(np.eye(len(distances), dtype=bool), 0, distances.astype(float)) ** _POWER
    return np.asarray((powers.sum(1) / max(len(distances) - 1, 1)) ** (1 / _POWER))


def choose(
    strategy: str, distances: Floats, quality: Floats, usable: Bools, sound: Bools, h: int | None = None
) -> tuple[int | None, Floats]:
    """The winner's index, and each frame's score (lower is better; NaN where it takes no part).

    `usable` frames have a template and are neither rejected nor copies; `sound` ones have no problem.
    """
    check_strategy(strategy)
    screens = strategy in SCREENED_STRATEGIES and (usable & sound).any()
    rivals = np.flatnonzero(usable & sound if screens else usable)
    scores = np.full(len(quality), np.nan)
    if not len(rivals):
        return None, scores
    among = distances[np.ix_(rivals, rivals)]
    scores[rivals] = central_scores(among) if strategy == "central" else neighbour_scores(among, h)
    if strategy == "combined":
        scores[rivals] += _QUALITY_WEIGHT * (1 - quality[rivals] / 100)
    keys = (scores[rivals], -quality[rivals])
    return int(rivals[np.lexsort(keys if strategy == "max-quality" else keys[::-1])[0]]), scores


def groups_of(count: int, size: int) -> list[range]:
    """Consecutive groups of `size`, less a shorter remainder. Size 0 is one group of all."""
    size = size or max(count, 1)
    return [range(start, start + size) for start in range(0, count - size + 1, size)]
