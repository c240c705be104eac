"""How far each person has got, and how well each pair agrees."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from iris_core.arrays import Bools
from iris_core.formats.tables import table_bytes
from iris_core.model.annotation import Annotation
from iris_core.model.labels import OCCLUDERS, label_name
from iris_core.model.mask_scores import boundary_distance
from iris_core.progress import Progress, reporting, silently
from iris_core.project import history
from iris_core.project.collection import Collection
from iris_core.project.history import Revision
from iris_core.workflows.exporting.destination import replacing, write_file
from iris_core.workflows.teamwork.sharing import ASSIGNED

BLIND, NOT_BLIND = "blind", "not blind"


class PersonsProgress(NamedTuple):
    person: str
    assigned: int  # pictures that were shared out to them
    assigned_done: int  # of those, how many they have accepted or rejected
    accepted: int
    rejected: int
    unfinished: int  # edited, and not yet judged
    disputed: int


class Agreement(NamedTuple):
    """Means over the frames that both accepted, and in which either marked the class."""

    first: str
    second: str
    marking: str  # blind: neither saw the proposal
    label: str
    frames: int
    iou: float
    dice: float
    boundary_px: float | None
    kappa: float | None


@dataclass(frozen=True)
class TeamReport:
    progress: list[PersonsProgress]
    agreement: list[Agreement]


def team_report(collection: Collection, progress: Progress = silently) -> TeamReport:
    work: dict[str, dict[str, Revision]] = defaultdict(dict)  # by person, then by image
    scores: dict[tuple[str, str, str, str], list[list[float]]] = defaultdict(list)
    for image in reporting(list(collection.binding.states), "Comparing people", progress):
        revisions = collection.binding.revisions(image)
        own = _each_persons_version(revisions)
        for person, revision in own.items():
            work[person][image] = revision
        for (first, one), (second, other) in combinations(sorted(own.items()), 2):
            if _are_comparable(one, other, revisions):
                for marking, label, measures in _compared(collection, one, other):
                    scores[first, second, marking, label].append(measures)
    people = sorted(work.keys() | collection.recall(ASSIGNED, {}).keys())
    return TeamReport(
        [_progress_of(collection, person, work[person]) for person in people],
        [_averaged(key, scores[key]) for key in sorted(scores, key=lambda key: key[:3])],
    )


def write_team_report(collection: Collection, report: TeamReport, out: str | PathLike[str]) -> None:
    """As progress.csv and agreement.csv."""
    tables = {
        "progress.csv": table_bytes(PersonsProgress._fields, report.progress),
        "agreement.csv": table_bytes(Agreement._fields, report.agreement),
    }
    with replacing(Path(out).absolute(), tables, collection, "team") as receipts:
        for name, data in tables.items():
            receipts |= write_file(Path(out), name, data)


def _each_persons_version(revisions: list[Revision]) -> dict[str, Revision]:
    """Their last, before any settlement: what comes after one is nobody's independent view."""
    settlements = {revision.id for revision in revisions if revision.action == "settle"}
    own = {}
    for revision in history.in_order(revisions):
        follows_one = settlements and settlements & {revision.id, *history.ancestors([revision], revisions)}
        if "marks" in revision.aspects and revision.state.review != "disputed" and not follows_one:
            own[revision.state.author] = revision
    return {person: revision for person, revision in own.items() if not revision.state.is_untouched}


def _are_comparable(one: Revision, other: Revision, revisions: list[Revision]) -> bool:
    """Both accepted, and neither worked on from the other's marks."""
    continued = history.ancestors([one, other], revisions)
    return one.state.review == other.state.review == "accepted" and continued.isdisjoint((one.id, other.id))


def _progress_of(collection: Collection, person: str, work: dict[str, Revision]) -> PersonsProgress:
    assigned = set(collection.recall(ASSIGNED, {}).get(person, ()))
    reviews = [revision.state.review for revision in work.values()]
    done = {revision.picture for revision in work.values() if revision.state.review != "proposed"}
    disputed = sum(collection.binding.states[image].review == "disputed" for image in work)
    counts = reviews.count("accepted"), reviews.count("rejected"), reviews.count("proposed")
    return PersonsProgress(person, len(assigned), len(assigned & done), *counts, disputed)


def _compared(collection: Collection, one: Revision, other: Revision) -> Iterator[tuple[str, str, list[float]]]:
    first, second = (collection.store.annotation(revision.state.annotation) for revision in (one, other))
    if first is None or second is None or first.size != second.size:
        return
    is_blind = all(own.origin == "blank" or own.mask_origin == "import" for own in (first, second))
    scope = first.ring_mask() | second.ring_mask() | first.iris_mask() | second.iris_mask()
    x, y, width, height = cv2.boundingRect(scope.view(np.uint8))
    box = slice(y, y + height), slice(x, x + width)
    ours, theirs, nothing = _class_masks(first), _class_masks(second), np.zeros(first.size, bool)
    for label in ours | theirs:
        masks = ours.get(label, nothing)[box] & scope[box], theirs.get(label, nothing)[box] & scope[box]
        if masks[0].any() or masks[1].any():
            yield BLIND if is_blind else NOT_BLIND, label, measures_of(*masks, scope[box])


def _class_masks(annotation: Annotation) -> dict[str, Bools]:
    """An imported mask has no classes of its own: those that it shows came from the network."""
    if annotation.mask_origin == "import" and not (annotation.upper_lid or annotation.lower_lid):
        return {"iris": annotation.iris_mask()}
    flags, ring = annotation.flags(), annotation.ring_mask()
    occluders = {label_name(label): ring & (flags & int(label) > 0) for label in OCCLUDERS}
    return {"iris": annotation.iris_mask()} | occluders | annotation.layer_masks()


def measures_of(first: Bools, second: Bools, scope: Bools) -> list[float]:
    """IoU, Dice, mean boundary distance in pixels, and Cohen's κ over `scope`. NaN where one is undefined."""
    both, one, other, total = (int(np.count_nonzero(mask)) for mask in (first & second, first, second, scope))
    observed = 1 - (one + other - 2 * both) / total
    by_chance = (one * other + (total - one) * (total - other)) / total**2
    kappa = (observed - by_chance) / (1 - by_chance) if by_chance < 1 else math.nan
    distance = boundary_distance(first, second)
    return [both / (one + other - both), 2 * both / (one + other), distance, kappa]


def _averaged(key: tuple[str, str, str, str], rows: list[list[float]]) -> Agreement:
    def mean(column: int) -> float | None:
        known = [row[column] for row in rows if not math.isnan(row[column])]
        return round(sum(known) / len(known), 4) if known else None

    return Agreement(*key, len(rows), mean(0) or 0.0, mean(1) or 0.0, mean(2), mean(3))
