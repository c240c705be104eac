"""The report's sections on recognition: all pairs, the strategies, and the quality measures."""

from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from iris_core.arrays import Floats, Ints
from iris_core.choice.eyes import pair_count
from iris_core.choice.selection import DEFAULT_STRATEGY, neighbour_count
from iris_core.dataset.frames import Sequence
from iris_core.errors import UserError
from iris_core.evaluation.charts import det_chart, distances_chart, eer_chart
from iris_core.evaluation.labels import add_contradictions, labelled_sequences, unlabelled_warnings
from iris_core.evaluation.probing import probing_section
from iris_core.evaluation.rates import Counts, to_levels
from iris_core.evaluation.report import Item, Report, Series, Table
from iris_core.evaluation.strategies import ALL_STRATEGIES, RANDOM_SEEDS, Experiment
from iris_core.evaluation.trials import Trials
from iris_core.methods.matching.distance import distance_matrix
from iris_core.methods.matching.matchers import MATCHERS
from iris_core.methods.quality import SCALES
from iris_core.progress import Progress, reporting
from iris_core.project.collection import Collection
from iris_core.wording import counted

MAX_IMAGES = 40_000  # their matrix takes 3.2 GB
_FMRS = (1e-2, 1e-3, 1e-4, 1e-5)
_DISCARDED = np.array([0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3])
_SIZES = (2, 3, 4, 5, 7, 9, 12, 16, 20, 25)
_LISTED = 50
_BEST_MEASURES = 3  # are drawn beside the overall quality; the table has the rest
_COMPARED = ("random", "max-quality", "min-distance", DEFAULT_STRATEGY)  # the strategies that are drawn


def check_size(collection: Collection) -> None:
    if len(collection.frames) > MAX_IMAGES:
        raise UserError(f"All pairs can be compared for at most {MAX_IMAGES:,} images. Evaluate a subfolder.")


def add_matching(
    report: Report, collection: Collection, *, group_size: int, paper_counting: bool, threads: int, progress: Progress
) -> None:
    sequences = labelled_sequences(collection)
    report.warnings += unlabelled_warnings(collection)
    report.figures |= {"images": 0, "failed_to_enrol": 0, "eer": None, "contradictions": {}}
    for part in ("strategies", "choose_then_probe"):
        report.figures[part] = {name: {"eer": None} for name in ALL_STRATEGIES}
    if not sequences:
        report.sections["Recognition"] = ["Error rates need labels that say which images are one eye."]
        return
    experiment, measures = _experiment(collection, sequences, paper_counting, threads, progress)
    add_contradictions(report, collection, sequences, experiment, threads, progress)
    images = [frame.image for sequence in sequences for frame in sequence.frames]
    overall = experiment.trials.counts(experiment.everything)
    distinct = (
        replace(experiment.trials, paper_counting=False).counts(experiment.everything) if paper_counting else overall
    )
    report.figures |= {
        "images": len(experiment.everything),
        "failed_to_enrol": int((~experiment.enrolled & ~experiment.rejected).sum()),
    }
    if not distinct.has_both:
        missing = "two different eyes" if distinct.genuine.any() else "an eye with two images, and another eye"
        if collection.settings.distances_file:
            missing += ", and scores for both kinds of pair"
        report.sections["Recognition"] = [f"Error rates need {missing}."]
        return
    progress("Resampling eyes", 0, 1)
    report.sections["Recognition"] = _recognition(report, experiment, overall, images)
    report.sections["Choose, then probe"] = probing_section(report, experiment, progress)
    report.sections["Selection"] = _selection(report, experiment, group_size, progress)
    report.sections["Group size and neighbours"] = _sweeps(experiment, progress)
    report.sections["Quality measures"] = _quality(experiment, measures, overall, group_size, progress)


def _experiment(
    collection: Collection, sequences: list[Sequence], paper_counting: bool, threads: int, progress: Progress
) -> tuple[Experiment, dict[str, Floats]]:
    """With each quality measure's values, where higher is better and a failed image is lowest."""
    images, templates, eyes, hashes, sound, rejected, values = [], [], [], [], [], [], []
    external = collection.external
    for sequence in reporting(sequences, "Reading", progress):
        for frame, verdict in zip(sequence.frames, collection.verdicts(sequence), strict=True):
            found = collection.analysis(frame)
            images.append(frame.image)
            templates.append(found.template)
            eyes.append(sequence.eye)
            hashes.append(found.pixel_hash or frame.image)
            sound.append(not verdict.problem)
            rejected.append(collection.review(frame) == "rejected")
            own = [
                scale.merit(getattr(found.measures, name)) if found.template else -np.inf
                for name, scale in SCALES.items()
            ]
            values.append([external.quality_of(frame.image, found.quality), found.quality, *own])
    enrolled = np.array([template is not None for template in templates])
    theirs = external.distances_among(images)
    if theirs is None and collection.matcher.name not in MATCHERS:
        theirs = distance_matrix(templates, progress=progress)
    if theirs is None:
        largest, levels = 1.0, distance_matrix(templates, threads, progress, to_levels)
    else:
        is_known = np.isfinite(theirs)
        largest = float(theirs.max(where=is_known, initial=0)) or 1.0
        levels, enrolled = to_levels(theirs, largest), (is_known.sum(1) > 1) | ~np.isnan(theirs).any(1)
    columns = np.array(values).T
    measures = dict(
        zip(["Your quality", "Overall quality", *(scale.title for scale in SCALES.values())], columns, strict=True)
    )
    if external.quality is None:
        del measures["Your quality"]
    trials = Trials(levels, np.unique(eyes, return_inverse=True)[1], largest, paper_counting)
    lengths = [len(sequence.frames) for sequence in sequences]
    content = np.unique(hashes, return_inverse=True)[1]
    return Experiment(trials, lengths, columns[0], enrolled, np.array(rejected), np.array(sound), content), measures


def _rates(experiment: Experiment, draws: list[Ints], counts: list[Counts]) -> dict[str, Any]:
    trials = experiment.trials
    other = replace(trials, paper_counting=not trials.paper_counting)
    eers = [float(np.mean([each.eer for each in counts])), float(np.mean([other.counts(picks).eer for picks in draws]))]
    return {
        "eer": eers[0],
        "eer_interval": trials.eer_interval(draws),
        "eer_distinct_pairs": eers[trials.paper_counting],
        "eer_paper_counting": eers[not trials.paper_counting],
        "fnmr_at_fmr": {f"{fmr:g}": float(np.mean([each.fnmr_at(fmr) for each in counts])) for fmr in _FMRS},
        "d_prime": float(np.mean([each.decidability for each in counts])),
        "genuine_pairs": int(counts[0].genuine.sum()),
        "impostor_pairs": int(counts[0].impostor.sum()),
    }


def _rates_table(name: str, title: str, rates: dict[str, dict[str, Any]]) -> Table:
    header = ["Images", "EER %", "95% from", "95% to", "EER %, distinct pairs", "EER %, paper's counting"]
    header += [*(f"FNMR % at FMR {100 * fmr:g}%" for fmr in _FMRS), "d′", "Genuine pairs", "Impostor pairs"]
    rows: list[Any] = []
    for label, own in rates.items():
        shares = [
            own["eer"],
            *own["eer_interval"],
            own["eer_distinct_pairs"],
            own["eer_paper_counting"],
            *own["fnmr_at_fmr"].values(),
        ]
        rows.append(
            [label, *(100 * share for share in shares), own["d_prime"], own["genuine_pairs"], own["impostor_pairs"]]
        )
    return Table(name, title, header, rows)


def _recognition(report: Report, experiment: Experiment, overall: Counts, images: list[str]) -> list[Item]:
    trials, everything = experiment.trials, experiment.everything
    rates = _rates(experiment, [everything], [overall])
    report.figures |= rates
    counted_pairs = int(overall.genuine.sum() + overall.impostor.sum())
    distinct_pairs = (counted_pairs - len(everything)) // 2 if trials.paper_counting else counted_pairs
    unlisted = pair_count(len(everything)) - distinct_pairs

    def listing(name: str, title: str, pairs: list[tuple[int, int]]) -> Table:
        rows: list[Any] = [(images[i], images[j], float(trials.distance(trials.levels[i, j]))) for i, j in pairs]
        return Table(name, title, ("image", "other image", "distance"), rows, image_columns=2)

    return [
        f"{counted(len(everything), 'image')} of {counted(len(np.unique(trials.eyes[everything])), 'eye')}. "
        f"Without a template, and so counted as non-matches: {report.figures['failed_to_enrol']:,}. "
        f"Rejected, and so left out: {experiment.rejected.sum():,}. "
        + (
            "Pairs are counted as in the paper: ordered, with each image against itself."
            if trials.paper_counting
            else "Each pair of images counts once."
        )
        + (f" Pairs that have no row among your scores, and are left out: {unlisted:,}." if unlisted else ""),
        _rates_table("rates", "Error rates", {"Every image": rates}),
        det_chart("det", "Detection error trade-off", {"Every pair": overall}),
        distances_chart(
            "distances",
            "Genuine and impostor distances",
            trials,
            {"Genuine": overall.genuine, "Impostor": overall.impostor},
        ),
        listing("worst-genuine-pairs", "Worst genuine pairs", trials.worst_genuine(everything, _LISTED)),
        listing("closest-impostor-pairs", "Closest impostor pairs", trials.closest_impostors(everything, _LISTED)),
    ]


def _has_pairs(experiment: Experiment, size: int) -> bool:
    """Whether groups of this size give an eye two picks, and there is another eye."""
    picks = np.bincount([experiment.trials.eyes[group[0]] for group in experiment.groups(size)] or [0])
    return bool(picks.max() > 1 and np.count_nonzero(picks) > 1)


def _selection(report: Report, experiment: Experiment, size: int, progress: Progress) -> list[Item]:
    if not _has_pairs(experiment, size):
        return [
            f"Groups of {size} need an eye with {2 * size} images, and another with {size}. Try a smaller group size."
        ]
    rates, pooled = {}, {}
    for name in reporting(ALL_STRATEGIES, "Trying strategies", progress):
        draws = experiment.draws(name, size)
        counts = [experiment.trials.counts(picks) for picks in draws]
        rates[name], pooled[name] = _rates(experiment, draws, counts), reduce(add, counts)
    report.figures["strategies"] = rates
    shown = {f"Genuine, {name}": pooled[name].genuine for name in ("random", "min-distance", DEFAULT_STRATEGY)}
    shown["Impostor, random"] = pooled["random"].impostor
    return [
        f"One image is picked from each group of {size}, and all picks are compared. The first five strategies are "
        f"the paper's, unscreened; random is the mean over {RANDOM_SEEDS} seeds.",
        _rates_table("strategies", "Error rates after selection", rates),
        det_chart("det-strategies", "Detection error trade-off after selection", pooled),
        distances_chart("distances-strategies", "Distances after selection", experiment.trials, shown),
    ]


def _sweeps(experiment: Experiment, progress: Progress) -> list[Item]:
    sizes = [size for size in _SIZES if _has_pairs(experiment, size)]
    if not sizes:
        return ["Sweeps over N and h need an eye with 4 images, and another with 2."]
    by_size, by_h = [], []
    for size in reporting(sizes, "Sweeping N and h", progress):
        by_size.append([100 * experiment.eer(experiment.draws(name, size)[:5]) for name in _COMPARED])
        for h in range(1, size):
            counts = experiment.trials.counts(experiment.draws("min-distance", size, h=h)[0])
            by_h.append(
                (
                    size,
                    h,
                    "yes" if h == neighbour_count(size) else "",
                    100 * counts.eer,
                    counts.decidability,
                    int(counts.genuine.sum()),
                )
            )
    eers = np.array(by_size)
    curves = [
        Series(f"N = {size}", np.arange(1, size), np.array([row[3] for row in by_h if row[0] == size]))
        for size in sizes
        if size > 2
    ]
    return [
        "The paper claims that h = √N is the best number of neighbours. Large groups leave few genuine pairs, so "
        "their EER is noisy; d′ is steadier.",
        eer_chart(
            "sweep-n",
            "EER by group size",
            "One image is picked from each group of N.",
            "N",
            [Series(name, np.array(sizes), own) for name, own in zip(_COMPARED, eers.T, strict=True)],
        ),
        Table(
            "sweep-n",
            "EER % by group size",
            ("N", *_COMPARED),
            [(size, *row) for size, row in zip(sizes, by_size, strict=True)],
        ),
        eer_chart("sweep-h", "EER by number of neighbours", "The paper's rule, for groups of N.", "h", curves),
        Table(
            "sweep-h", "Minimum distance, by N and h", ("N", "h", "h = √N", "EER %", "d′", "Genuine pairs"), list(by_h)
        ),
    ]


def _quality(
    experiment: Experiment, measures: dict[str, Floats], overall: Counts, size: int, progress: Progress
) -> list[Item]:
    trials, everything = experiment.trials, experiment.everything
    ideals = {
        "Ideal, A": -trials.harm(everything, overall.impostor),
        "Ideal, A_Θ": -trials.harm(everything, overall.impostor, overall.eer_level),
    }
    discarded = np.rint(_DISCARDED * len(everything)).astype(int).tolist()
    can_choose = _has_pairs(experiment, size)
    series, rows = {}, []
    for title, values in reporting((measures | ideals).items(), "Discarding by quality", progress):
        order = everything[np.argsort(values[everything], kind="stable")]
        eers = [100 * counts.eer for counts in trials.counts_while_discarding(order, discarded)][::-1]
        choosing = 100 * experiment.eer(experiment.draws("max-quality", size, quality=values)) if can_choose else np.nan
        series[title] = Series(title, np.rint(100 * _DISCARDED), np.array(eers))
        rows.append((title, choosing, *eers))
    single = [scale.title for scale in SCALES.values()]
    undrawn = sorted(single, key=lambda title: float(np.nansum(series[title].y)))[_BEST_MEASURES:]
    curves = [curve for title, curve in series.items() if title not in undrawn]
    caption = (
        f"The lowest images by each measure are discarded. Of the single measures, the best {_BEST_MEASURES} are drawn."
    )
    header = ("Measure", f"Choosing 1 of {size}", *(f"{100 * share:g}% discarded" for share in _DISCARDED))
    return [
        "The lowest images by each measure are discarded. The ideal curves discard by the harm that each image does; "
        "Θ is the EER's threshold. A measure that is good at rejecting can still be poor at choosing.",
        eer_chart("discard", "Error against discard", caption, "Images discarded, %", curves),
        Table("discard", "EER % when a measure chooses, and when it rejects", header, list(rows)),
    ]
