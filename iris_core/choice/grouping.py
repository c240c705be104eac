"""Decides where the irises contradict what names and folders say about which frames are one eye."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from iris_core.choice.verdicts import Verdict
from iris_core.dataset.layouts import PAGES, UNWRAPS
from iris_core.model.problems import Problem

VERSION = 1  # raise it when other groups would be found
_SEVERAL = 3  # sequences: enough to judge their layout by
_SECOND_EYE_SHARE = 0.25  # of a sequence's frames: more than a stray or two
# Frames that match nothing may only be poor pictures. Where other sequences suggest that each is meant to be one eye,
# they count as evidence only in numbers that nobody takes of one eye.
_CROWD = 50
_SMALLEST_MIXTURE = 10  # frames, for a folder that is judged apart from its layout


class Tally(NamedTuple):
    """A sequence's sound frames, by whom they match."""

    main: int  # the largest eye
    rivals: int  # each other, but not the largest eye
    lone: int  # nobody

    @staticmethod
    def of(verdicts: Sequence[Verdict]) -> "Tally":
        problems = [{finding.problem for finding in verdict.findings} for verdict in verdicts]
        return Tally(
            sum(not own for own in problems),
            sum(Problem.TWO_EYES in own for own in problems),
            sum(Problem.ANOTHER_EYE in own for own in problems),
        )

    @property
    def total(self) -> int:
        return self.main + self.rivals + self.lone

    @property
    def is_mostly_one_eye(self) -> bool:
        return self.main > self.total / 2

    @property
    def has_second_eye(self) -> bool:
        return self.rivals >= _SECOND_EYE_SHARE * self.total

    @property
    def is_many_eyes(self) -> bool:
        """Too many for a second eye that was filed there by mistake, which is for the audit to report."""
        is_evident = self.total >= _CROWD or (self.total >= _SMALLEST_MIXTURE and self.has_second_eye)
        return is_evident and self.main <= self.total / 3


def contradicted(layouts: Mapping[str, str], tallies: Mapping[str, Tally]) -> set[str]:
    """The sequences to group by iris. Both mappings are by the names of sequences that no person has named."""
    judged: dict[str, list[str]] = defaultdict(list)
    for name, layout in layouts.items():
        if layout not in (PAGES, UNWRAPS) and tallies[name].total > 1:
            judged[layout].append(name)
    found: set[str] = set()
    for names in judged.values():
        if len(names) < _SEVERAL:
            against = [name for name in names if not tallies[name].is_mostly_one_eye]
        else:
            against = [name for name in names if tallies[name].has_second_eye or tallies[name].is_many_eyes]
        if len(against) > len(names) / 2:
            found.update(against)
            found.update(name for name in names if not tallies[name].is_mostly_one_eye)
        found.update(name for name in names if tallies[name].is_many_eyes)
    return found
