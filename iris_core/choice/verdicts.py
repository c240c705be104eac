"""What a sequence says about each of its frames: problems, doubt, score, and which is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from iris_core.arrays import Floats
from iris_core.choice import screening, selection
from iris_core.methods.analysis import Analysis

CHANGED = "the picture has changed since it was marked"


class Verdict(NamedTuple):
    quality: float | None
    doubt: float
    problem: str
    group: int | None  # None: in the remainder that is too short for a group
    score: float | None  # None: takes no part in the choice
    chosen: bool
    reason: str  # why it won, or why it was left out


@dataclass(frozen=True)
class Entrant:
    name: str
    analysis: Analysis
    quality: float
    accepted: bool = False
    rejected: bool = False
    pinned: bool = False
    changed: bool = False
    is_still: bool = True  # the frames of a video are rightly much alike


def judge(
    entrants: Sequence[Entrant], distances: Floats, strategy: str, group_size: int, ranked_by: Floats | None = None
) -> list[Verdict]:
    """`distances` are ours, on whose scale problems are found. Another matcher's can rank, as `ranked_by`."""
    analyses = [entrant.analysis for entrant in entrants]
    ranked_by = distances if ranked_by is None else ranked_by
    rejected = np.array([entrant.rejected for entrant in entrants])
    enrolled = np.array([found.template is not None for found in analyses])
    quality = np.array([entrant.quality for entrant in entrants])
    # Of identical pictures, the one that counts is the one a person would want to.
    preference = np.lexsort((*np.array([(not e.accepted, not e.pinned) for e in entrants]).T, ~enrolled, rejected))
    original = screening.originals(analyses, preference)
    is_copy = original != np.arange(len(entrants))
    peers = enrolled & ~is_copy & ~rejected
    problems = screening.find_problems(analyses, distances, peers)
    stills = np.array([entrant.is_still for entrant in entrants]) & peers
    for index, first in screening.near_copies(distances, preference[stills[preference]]).items():
        problems[index].append(f"near duplicate of {entrants[first].name}")
    sound = np.array([not problems[first] for first in original])
    doubts = screening.doubts(analyses, distances, peers, original)
    verdicts = []
    for index, (entrant, own) in enumerate(zip(entrants, problems, strict=True)):
        own += [f"duplicate of {entrants[original[index]].name}"] * int(is_copy[index]) + [CHANGED] * entrant.changed
        shown_quality = entrant.quality if enrolled[index] else None
        doubt = 0.0 if entrant.accepted else round(float(doubts[index]), 4)
        verdicts.append(
            Verdict(shown_quality, doubt, "; ".join(own), None, None, False, "Left out: too few for a group.")
        )

    ranks = np.argsort(preference)
    for number, group in enumerate(selection.groups_of(len(entrants), group_size)):
        part = slice(group.start, group.stop)
        counted: dict[int, int] = {}
        for index in sorted(group, key=lambda i: ranks[i]):
            counted.setdefault(original[index], index)
        usable = np.isin(group, list(counted.values())) & enrolled[part] & ~rejected[part]
        winner, scores = selection.choose(
            strategy, ranked_by[part, part], quality[part], usable, sound[part] & ~is_copy[part]
        )
        pin = next((i - group.start for i in group if entrants[i].pinned and not rejected[i]), None)
        rivals = int(np.isfinite(scores).sum())
        for offset, index in enumerate(group):
            score = None if np.isnan(scores[offset]) else float(scores[offset])
            chosen = offset == (winner if pin is None else pin)
            if chosen:
                reason = (
                    "Chosen: pinned by hand." if pin is not None else _victory(strategy, rivals, score, quality[index])
                )
                reason += " No frame is free of problems." * bool(pin is None and not (usable & sound[part]).any())
            elif score is None:
                reason = f"Left out: {'rejected' if rejected[index] else verdicts[index].problem}."
            else:
                reason = ""
            verdicts[index] = verdicts[index]._replace(group=number, score=score, chosen=chosen, reason=reason)
    return verdicts


def _victory(strategy: str, rivals: int, score: float | None, quality: float) -> str:
    if rivals == 1:
        return "Chosen: the only frame that takes part."
    merit = {
        "max-quality": f"highest quality ({quality:.0f})",
        "combined": f"best balance of distance and quality (score {score:.3f})",
    }.get(strategy, f"lowest mean distance ({score:.3f}) to its {selection.neighbour_count(rivals)} nearest")
    return f"Chosen: {merit} of {rivals} frames."
