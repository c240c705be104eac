"""What can be wrong with a frame. Code tests the enum; only `describe` makes words of it."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Problem(StrEnum):
    """Each value is the wording, in which {} stands for the finding's detail."""

    UNREADABLE = "unreadable: {}"
    SEGMENTER_FAILED = "the segmenter failed: {}"
    MATCHER_FAILED = "the matcher failed: {}"
    NO_IRIS = "no iris found: the eye is closed or not in the picture"
    PUPIL_OUTSIDE = "the pupil does not lie inside the limbus"
    ALL_MASKED = "no iris visible: all of it is masked"
    PUPIL_GUESSED = "the pupil cannot be seen, so it is a guess"
    SECOND_EYE = "the picture shows two eyes, and only one is marked"
    BLINK = "blink: the lids cover most of the iris"
    BLURRED = "blurred"
    DUPLICATE = "duplicate of {}"
    NEAR_DUPLICATE = "near duplicate of {}"
    ANOTHER_EYE = "probably another eye"
    TWO_EYES = "probably another eye: the sequence holds two eyes"
    CHANGED = "the picture has changed since it was marked"
    DAMAGED_MARKS = "the stored marks are damaged, so this is the proposal"


class Finding(NamedTuple):
    problem: Problem
    detail: str = ""  # a cause, or the other frame's name


def describe(findings: Iterable[Finding]) -> str:
    return "; ".join(finding.problem.format(finding.detail) for finding in findings)
