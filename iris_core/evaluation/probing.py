"""Choose, then probe: a template is chosen from half of an eye's frames, and must recognise the other half."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from iris_core.arrays import Floats, Ints
from iris_core.choice.eyes import pair_count
from iris_core.evaluation.rates import ABSENT, LEVELS, Counts, histogram
from iris_core.evaluation.report import Item, Report, Table
from iris_core.evaluation.strategies import ALL_STRATEGIES, Experiment
from iris_core.evaluation.trials import RESAMPLES
from iris_core.progress import Progress, reporting

MIN_FRAMES = 6  # to choose among three
MOST_CANDIDATES = 10
_MOST_PROBES = 30  # of one eye, so that a long video does not outweigh the rest
_MOST_REPEATS = 20
_ENOUGH_CHOICES = 4000  # a large collection needs fewer repeats
_FMRS = (1e-2, 1e-3, 1e-4)
_ROWS = 256


@dataclass(frozen=True)
class Split:
    """For each eye, the frames to choose from and those that probe."""

    candidates: list[Ints]
    probes: list[Ints]


@dataclass(frozen=True)
class Probing:
    """One strategy's comparisons, over all splits."""

    counts: Counts
    genuine: Ints  # levels
    owners: Ints  # the place, in a split, of each genuine comparison's eye
    possible_pairs: int  # distinct impostor pairs, which repeating the split does not add to

    def fnmr_at(self, fmr: float) -> float:
        """NaN where there are too few images to show so low a rate."""
        return self.counts.fnmr_at(fmr) if fmr * self.possible_pairs >= 1 else math.nan

    def fnmr_interval(self, fmr: float) -> tuple[float, float]:
        """95%, by resampling eyes, with the threshold held."""
        if math.isnan(self.fnmr_at(fmr)):
            return math.nan, math.nan
        compared = self.genuine != ABSENT
        owners = np.unique(self.owners[compared], return_inverse=True)[1]
        errors, attempts = np.bincount(owners, self.genuine[compared] > self.counts.level_at(fmr)), np.bincount(owners)
        samples = np.random.default_rng(0).integers(len(errors), size=(RESAMPLES, len(errors)))
        low, high = np.percentile(errors[samples].sum(1) / attempts[samples].sum(1), (2.5, 97.5)).tolist()
        return low, high


def splits(experiment: Experiment) -> list[Split]:
    """Random, and the same for every strategy. There are none unless two eyes have `MIN_FRAMES` distinct pictures."""
    eyes = [frames for frames in _distinct_frames(experiment) if len(frames) >= MIN_FRAMES]
    if len(eyes) < 2:
        return []
    rng, drawn = np.random.default_rng(0), []
    for _ in range(min(_MOST_REPEATS, math.ceil(_ENOUGH_CHOICES / len(eyes)))):
        halves = [np.split(rng.permutation(frames), [min(len(frames) // 2, MOST_CANDIDATES)]) for frames in eyes]
        drawn.append(Split([np.sort(half) for half, _ in halves], [half[:_MOST_PROBES] for _, half in halves]))
    return drawn


def _distinct_frames(experiment: Experiment) -> Iterator[Ints]:
    """Eye by eye. A frame without a template stays: as a probe, it is a non-match."""
    order = experiment.everything[np.argsort(experiment.trials.eyes[experiment.everything], kind="stable")]
    for frames in np.split(order, np.flatnonzero(np.diff(experiment.trials.eyes[order])) + 1):
        yield frames[np.sort(np.unique(experiment.content[frames], return_index=True)[1])]


def probe(experiment: Experiment, drawn: list[Split], strategy: str) -> Probing:
    """Each chosen frame meets every probe, of its own eye and of the others."""
    rng, levels = np.random.default_rng(1), experiment.trials.levels
    everything: Floats = np.zeros(LEVELS)
    genuine, owners = [], []
    for split in drawn:
        chosen = np.array([experiment.pick(strategy, experiment.usable(own), rng) for own in split.candidates])
        probes = np.concatenate(split.probes)
        owners.append(np.repeat(np.arange(len(chosen)), [len(own) for own in split.probes]))
        genuine.append(levels[chosen[owners[-1]], probes])
        for start in range(0, len(chosen), _ROWS):
            everything += histogram(levels[chosen[start : start + _ROWS]].take(probes, 1))
    matches = histogram(np.concatenate(genuine))
    sizes = [len(own) + len(other) for own, other in zip(drawn[0].candidates, drawn[0].probes, strict=True)]
    possible = pair_count(sum(sizes)) - sum(map(pair_count, sizes))
    return Probing(Counts(matches, everything - matches), np.concatenate(genuine), np.concatenate(owners), possible)


def probing_section(report: Report, experiment: Experiment, progress: Progress) -> list[Item]:
    drawn = splits(experiment)
    if not drawn:
        return [f"Choosing and then probing needs two eyes with {MIN_FRAMES} images each."]
    rows: list[Sequence[object]] = []
    for name in reporting(ALL_STRATEGIES, "Choosing and probing", progress):
        probing = probe(experiment, drawn, name)
        counts = probing.counts
        rates = {f"{fmr:g}": probing.fnmr_at(fmr) for fmr in _FMRS}
        intervals = {f"{fmr:g}": probing.fnmr_interval(fmr) for fmr in _FMRS}
        report.figures["choose_then_probe"][name] = {
            "eer": counts.eer,
            "fnmr_at_fmr": rates,
            "fnmr_intervals": intervals,
            "d_prime": counts.decidability,
        }
        shares = [share for fmr, rate in rates.items() for share in (rate, *intervals[fmr])]
        rows.append([name, *(100 * share for share in (*shares, counts.eer)), counts.decidability])
    columns = [title for fmr in _FMRS for title in (f"FNMR % at FMR {100 * fmr:g}%", "95% from", "95% to")]
    return [
        f"For each of {len(drawn[0].probes):,} eyes, a frame is chosen from a random half of its images (at most "
        f"{MOST_CANDIDATES}), and compared with every eye's other images. The rates pool {len(drawn)} such splits, and "
        "the intervals come from resampling eyes. A dash marks a false match rate that needs more images.",
        Table(
            "choose-then-probe", "False non-matches of the chosen frame", ("Strategy", *columns, "EER %", "d′"), rows
        ),
    ]
