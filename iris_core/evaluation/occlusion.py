"""The report's sections on masks: a method against the truth, and the paper's clustering sweep."""

import warnings
from collections.abc import Callable
from dataclasses import astuple, dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from iris_core.arrays import Bools, Bytes, Floats
from iris_core.display.overlay import disagreement, thumbnail
from iris_core.errors import UserError
from iris_core.evaluation.charts import histogram_chart
from iris_core.evaluation.report import Item, Overlay, Report, Table
from iris_core.methods.clustering.features import feature_maps
from iris_core.methods.clustering.method import PAPER_VARIANTS, cluster_map
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import STRIP_SIZE, Ring, rewrap, size_of
from iris_core.model.labels import Label
from iris_core.model.mask_scores import MaskScore, boundary_distance, score_mask
from iris_core.pool import in_parallel
from iris_core.progress import Progress, reporting
from iris_core.project.collection import Collection
from iris_core.wording import counted
from iris_core.workflows.importing import ReadingOptions, plan_import, read_frame

Masks = dict[str, Callable[[], Annotation]]  # by image; read when needed, so that memory stays flat

_AGREEMENT = ("IoU", "Dice", "NICE.I error", "Boundary distance, px")
_HEADER = ("Frames", "E1", "E2", "E1 + E2", "Q", "Variance of Q", "Q, whole image", *_AGREEMENT)
_MEASURES = (*(own.name for own in fields(MaskScore)), "dice", "nice_error", "boundary_distance")
_WORST_SHOWN = 6
_BASELINE = "Nothing occluded"


@dataclass(frozen=True)
class Truth:
    groups: dict[str, Masks]  # each is reported apart; the sweep uses the first
    note: str = ""
    doubts: dict[str, str] = field(default_factory=dict)  # by image; filled in as the masks are read


def accepted_truth(collection: Collection, progress: Progress) -> Truth:
    """A model's own mask is no truth to score a model by, whoever accepted it."""
    accepted = [frame for frame in collection.frames.values() if collection.review(frame) == "accepted"]
    masks: Masks = {
        frame.image: partial(collection.annotation, frame)
        for frame in reporting(accepted, "Reading accepted frames", progress)
        if collection.annotation(frame).mask_origin in ("hand", "import")
    }
    note = f"The truth is {len(masks):,} of {len(accepted):,} accepted masks: those that were corrected or imported."
    if len(masks) < len(accepted):
        note += " The others are a model's own output. Leaving them out makes these figures look worse than the whole."
    return Truth({"corrected and accepted": masks} if masks else {}, note)


def folder_truth(collection: Collection, folder: Path, polarity: str | None, progress: Progress) -> Truth:
    plan = plan_import(collection, folder, progress)
    if not plan.paired:
        raise UserError(f"No file in {folder} pairs with an image of this collection.")
    options = ReadingOptions(polarity)
    if plan.is_unclear and not polarity:
        raise UserError(f"The masks in {folder} do not show what white means. Give the polarity.")

    # Doubt comes from the network, so leaving such masks out would hide its worst failures.
    doubts: dict[str, str] = {}

    def truth_of(image: str) -> Annotation:
        read = read_frame(collection, plan, image, options)
        if not (read.annotation and read.has_mask):
            raise UserError("it gives boundaries but no mask")
        if read.annotation.mask_origin == "model":
            raise UserError("it is a model's own output")
        if read.provenance and read.provenance.review in ("rejected", "disputed"):
            raise UserError(f"it was {read.provenance.review}")
        if read.doubt:
            doubts[image] = read.doubt
        return read.annotation

    masks: Masks = {image: partial(truth_of, image) for image in plan.paired}
    unused = len(plan.skipped) + len(plan.ambiguous)
    return Truth(
        {folder.name: masks},
        f"Images with a mask in {folder.name}: {len(masks):,}. Files there that pair with no single image: {unused:,}.",
        doubts,
    )


def add_masks(
    report: Report, collection: Collection, truth: Truth, other: Truth | None, occluders: Label, progress: Progress
) -> None:
    """Scores the current method's proposals, or `other`, a second person's masks."""
    found: Masks = {image: partial(_proposal, collection, image) for image in collection.frames}
    method = collection.method.name
    if other:
        ((method, found),) = other.groups.items()
    items: list[Item] = [truth.note, *([other.note] if other else [])]
    summaries, samples = {}, {}
    frames: list[tuple[Any, ...]] = []
    failures = []

    def masks_of(image: str, true: Masks) -> tuple[Bools, Bools, Bools]:
        mine, theirs = found[image](), true[image]()
        # An imported mask is exact and has no classes of its own, so none can be left out of it.
        iris, true_iris = (
            each.iris_mask() if each.origin == "import" else each.iris_mask(occluders) for each in (mine, theirs)
        )
        return iris, true_iris, theirs.ring_mask() if theirs.ring else true_iris

    for group, masks in truth.groups.items():
        scores: dict[str, list[tuple[float, ...]]] = {method: [], _BASELINE: []}
        for image in reporting([image for image in masks if image in found], "Scoring masks", progress):
            try:
                iris, true_iris, ring = masks_of(image, masks)
            except UserError as error:
                failures.append((image, str(error)))
                continue
            scores[method].append(_scores(iris, true_iris, ring))
            scores[_BASELINE].append(_scores(ring, true_iris, ring))
            frames.append((image, group, *scores[method][-1]))
        for name, own in scores.items():
            if own:
                summaries[name, group] = _summary(np.array(own))
                qs = np.array(own)[:, _MEASURES.index("q")]
                samples["Proposals" if name == collection.method.name else name] = np.nan_to_num(qs), np.isfinite(qs)
    report.figures["masks"] = [{"method": name, "truth": group, **own} for (name, group), own in summaries.items()]
    if frames:
        frames.sort(key=lambda row: row[2:][_MEASURES.index("iou")])
        items += _mask_items(summaries, samples, frames)
        for image, group, *_ in frames[:_WORST_SHOWN]:
            pixels = disagreement(
                collection.picture(collection.frames[image]).grey, *masks_of(image, truth.groups[group])[:2]
            )
            items.append(Overlay(image, image, thumbnail(pixels, truth.groups[group][image](), 320)))
    else:
        items = ["Scoring masks needs accepted frames that were corrected or imported, or a folder of truth masks."]
    if doubts := list((truth.doubts | (other.doubts if other else {})).items()):
        items.append(
            Table("doubtful-masks", "Masks that were scored, but are worth a look", ("image", "cause"), [*doubts], 1)
        )
    if failures:
        items.append(Table("unusable-masks", "Masks that could not be used", ("image", "cause"), list(failures), 1))
    report.sections["Masks"] = items


def _mask_items(
    summaries: dict[tuple[str, str], dict[str, Any]],
    samples: dict[str, tuple[Floats, Floats]],
    frames: list[tuple[Any, ...]],
) -> list[Item]:
    return [
        "E1 is the share of iris called occluded, E2 the share of occlusion called iris, "
        "and Q the share of the ring classed correctly. The NICE.I error is the share of the whole image that is "
        "classed wrongly, and the boundary distance the mean from either mask's outline to the other's.",
        Table(
            "masks",
            "Masks against the truth",
            ("Method", "Truth", *_HEADER),
            [(*key, *own.values()) for key, own in summaries.items()],
        ),
        histogram_chart("mask-q", "The share of the ring classed correctly", "Q", "Share of frames, %", samples),
        Table(
            "mask-frames",
            "Frames, worst first",
            ("image", "truth", "E1", "E2", "Q", "Q, whole image", *_AGREEMENT),
            list(frames),
            1,
        ),
        "In the worst frames, vermilion marks occlusion that was missed, and blue marks true iris that was masked.",
    ]


def _proposal(collection: Collection, image: str) -> Annotation:
    return collection.proposal(collection.frames[image]).annotation


def _scores(found: Bools, truth: Bools, ring: Bools) -> tuple[float, ...]:
    """In the order of `_MEASURES`."""
    score = score_mask(found, truth, ring)
    return *astuple(score), 2 * score.iou / (1 + score.iou), 1 - score.q_image, boundary_distance(found, truth)


def _summary(scores: Floats) -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore"):  # E2 is undefined where nothing is occluded
        mean = dict(zip(_MEASURES, np.nanmean(scores, 0).tolist(), strict=True))
        variance = float(np.nanvar(scores[:, _MEASURES.index("q")]))
    errors = {"e1": mean["e1"], "e2": mean["e2"], "e1_plus_e2": mean["e1"] + mean["e2"]}
    return {
        "frames": len(scores),
        **errors,
        "q": mean["q"],
        "q_variance": variance,
        **{name: mean[name] for name in _MEASURES[_MEASURES.index("q_image") :]},
    }


def add_sweep(
    report: Report, collection: Collection, truth: Truth, limit: int, workers: int, progress: Progress
) -> None:
    masks = next(iter(truth.groups.values()), {})
    images = list(masks)
    jobs = []
    for place in np.unique(np.linspace(0, len(images) - 1, min(limit, len(images))).astype(int)):
        try:
            annotation = masks[images[place]]()
        except UserError:
            continue  # the section on masks lists it
        if annotation.ring and annotation.ring.is_valid:
            jobs.append(
                (collection.picture(collection.frames[images[place]]).grey, annotation.ring, annotation.iris_mask())
            )
    if not jobs:
        report.sections["Clustering"] = ["The sweep needs accepted frames with an iris, or a folder of truth masks."]
        return
    results: list[Floats] = []
    for result in in_parallel(_all_variants, jobs, workers):
        results.append(result)
        progress("Clustering", len(results), len(jobs))
    # Sorted, so that sums do not depend on which worker finished first.
    *summaries, baseline = (_summary(scores) for scores in np.sort(results, axis=0).transpose(1, 0, 2))
    entries = [
        {"method": variant.algorithm, "distance": variant.distance, "k": variant.k, **summary}
        for variant, summary in zip(PAPER_VARIANTS, summaries, strict=True)
    ]
    report.figures["clustering"] = entries
    report.sections["Clustering"] = [
        f"The paper's 22 variants on {counted(len(jobs), 'frame')}, spread evenly over: {next(iter(truth.groups))}.",
        *(
            Table(
                f"clustering-k{k}",
                f"Occlusion by clustering, with k = {k}",
                ("Clustering", "Distance", "k", *_HEADER),
                [
                    *(list(entry.values()) for entry in entries if entry["k"] == k),
                    [_BASELINE, "", "", *baseline.values()],
                ],
            )
            for k in (2, 3)
        ),
    ]


def _all_variants(job: tuple[Bytes, Ring, Bools]) -> Floats:
    """Each variant's scores on one frame, then the baseline's."""
    grey, ring, truth = job
    maps, inside = feature_maps(grey, ring), ring.mask(size_of(grey))
    places = rewrap(np.arange(np.prod(STRIP_SIZE)).reshape(STRIP_SIZE), ring, size_of(grey))
    masks = [inside & (cluster_map(maps, variant).take(places) == 0) for variant in PAPER_VARIANTS]
    return np.array([_scores(mask, truth, inside) for mask in (*masks, inside)])
