"""What a sequence says about each of its frames: problems, doubt, score, and which is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from iris_core.arrays import Bools, Floats, Ints
from iris_core.choice import copies, screening, selection
from iris_core.choice.doubt import doubts
from iris_core.methods.analysis import Analysis
from iris_core.methods.matching.matcher import Thresholds
from iris_core.model.problems import Finding, Problem, describe

VERSION = 3  # raise it when a verdict would come out differently


class Verdict(NamedTuple):
    quality: float | None
    doubt: float
    findings: tuple[Finding, ...]
    group: int | None = None  # None: in the remainder that is too short for a group
    score: float | None = None  # None: takes no part in the choice
    chosen: bool = False
    grounds: str = "too few for a group"  # why it won or was left out, as a phrase; empty if it merely lost

    @property
    def problem(self) -> str:
        """The findings in words."""
        return describe(self.findings)

    @property
    def reason(self) -> str:
        return f"{'Chosen' if self.chosen else 'Left out'}: {self.grounds}." if self.grounds else ""

    def to_row(self) -> list[Any]:
        return [*self[:2], [(problem.name, detail) for problem, detail in self.findings], *self[3:]]

    @staticmethod
    def from_row(row: list[Any]) -> "Verdict":
        findings = tuple(Finding(Problem[name], detail) for name, detail in row[2]) if row[2] else ()
        return Verdict(row[0], row[1], findings, *row[3:])


@dataclass(frozen=True)
class Candidate:
    name: str
    analysis: Analysis
    quality: float
    accepted: bool = False
    vouched_for: bool = False  # accepted by a person who saw it
    rejected: bool = False
    pinned: bool = False
    changed: bool = False
    is_still: bool = True  # the frames of a video are rightly much alike


@dataclass(frozen=True)
class _Screened:
    """Each array has one entry a frame."""

    verdicts: list[Verdict]  # as yet without a choice
    ranks: Ints  # among identical pictures, the lowest counts
    original: Ints
    eligible: Bools  # enrolled, and not rejected
    sound: Bools  # its picture has no problem
    strangers: Bools  # it shows another eye


def judge(
    candidates: Sequence[Candidate],
    distances: Floats,
    limits: Thresholds,
    strategy: str,
    group_size: int,
    ranked_by: Floats | None = None,
) -> list[Verdict]:
    """`distances`, (n, n), find problems, by `limits`. Another matcher's can rank, as `ranked_by`."""
    screened = _screen(candidates, distances, limits)
    ranked_by = distances if ranked_by is None else ranked_by
    verdicts = list(screened.verdicts)
    for number, group in enumerate(selection.groups_of(len(candidates), group_size)):
        verdicts[group.start : group.stop] = _choose(candidates, screened, ranked_by, strategy, group, number)
    return verdicts


def _preference(candidates: Sequence[Candidate]) -> Ints:
    """Indices in order. Of identical pictures, the one that counts is the one a person would want to."""
    keys = [(own.rejected, own.analysis.template is None, not own.pinned, not own.accepted) for own in candidates]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))


def _screen(candidates: Sequence[Candidate], distances: Floats, limits: Thresholds) -> _Screened:
    analyses = [candidate.analysis for candidate in candidates]
    eligible = np.array([own.analysis.template is not None and not own.rejected for own in candidates])
    preference = _preference(candidates)
    original = copies.originals(analyses, preference)
    peers = eligible & (original == np.arange(len(candidates)))
    findings = screening.find_problems(analyses, distances, peers, limits)
    stills = np.array([candidate.is_still for candidate in candidates]) & peers
    for index, first in copies.near_copies(analyses, distances, preference[stills[preference]], limits).items():
        findings[index].append(Finding(Problem.NEAR_DUPLICATE, candidates[first].name))
    sound = np.array([not findings[first] for first in original])
    strangers = np.array([any(finding.problem in screening.STRANGERS for finding in own) for own in findings])
    doubted = doubts(analyses, distances, peers, original, limits, strangers=strangers)
    verdicts = []
    for index, (candidate, own) in enumerate(zip(candidates, findings, strict=True)):
        if original[index] != index:
            own.append(Finding(Problem.DUPLICATE, candidates[original[index]].name))
        if candidate.changed:
            own.append(Finding(Problem.CHANGED))
        quality = candidate.quality if candidate.analysis.template else None
        doubt = 0.0 if candidate.vouched_for else round(float(doubted[index]), 4)
        verdicts.append(Verdict(quality, doubt, tuple(own)))
    return _Screened(verdicts, np.argsort(preference), original, eligible, sound, strangers[original])


def _choose(
    candidates: Sequence[Candidate], screened: _Screened, distances: Floats, strategy: str, group: range, number: int
) -> list[Verdict]:
    part = slice(group.start, group.stop)
    members = candidates[part]
    counted: dict[int, int] = {}
    for index in sorted(group, key=lambda index: screened.ranks[index]):
        counted.setdefault(screened.original[index], index)
    usable = np.isin(group, list(counted.values())) & screened.eligible[part]
    sound = screened.sound[part]
    quality = np.array([member.quality for member in members])
    is_original = screened.original[part] == group
    preferred = usable & sound & is_original
    if not preferred.any():  # a flawed frame of the right eye is better than any of another
        preferred = usable & ~screened.strangers[part]
    winner, scores = selection.choose(strategy, distances[part, part], quality, usable, preferred)
    pin = next((offset for offset, member in enumerate(members) if member.pinned and not member.rejected), None)
    verdicts = []
    for offset, (member, verdict) in enumerate(zip(members, screened.verdicts[part], strict=True)):
        score = None if np.isnan(scores[offset]) else float(scores[offset])
        chosen = offset == (winner if pin is None else pin)
        if offset == pin:
            grounds = "pinned by hand"
        elif chosen:
            grounds = _victory(strategy, int(np.isfinite(scores).sum()), score, member.quality)
            if not (usable & sound).any():
                grounds += ", although no frame is free of problems"
        elif score is None:
            grounds = "rejected" if member.rejected else verdict.problem
        else:
            grounds = ""
        verdicts.append(verdict._replace(group=number, score=score, chosen=chosen, grounds=grounds))
    return verdicts


def _victory(strategy: str, rivals: int, score: float | None, quality: float) -> str:
    if rivals == 1:
        return "the only frame that takes part"
    merit = {
        "max-quality": f"highest quality ({quality:.0f})",
        "central": f"closest to all the others (score {score:.3f})",
        "combined": f"best balance of distance and quality (score {score:.3f})",
    }.get(strategy, f"lowest mean distance ({score:.3f}) to its {selection.neighbour_count(rivals)} nearest")
    return f"{merit} of {rivals} frames"
