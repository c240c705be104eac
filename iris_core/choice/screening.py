"""Names the problems that a frame's sequence shows it to have."""

from collections.abc import Sequence

import numpy as np

from iris_core.arrays import Bools, Floats
from iris_core.choice.copies import repeats
from iris_core.choice.eyes import eyes_of, pair_count
from iris_core.methods.analysis import Analysis
from iris_core.methods.matching.matcher import Thresholds
from iris_core.methods.quality import Measures
from iris_core.model.problems import Finding, Problem

STRANGERS = frozenset([Problem.ANOTHER_EYE, Problem.TWO_EYES])

# What is normal is read near the best frames, not at the median, because bad frames can be the majority.
_USUAL_PERCENTILE = 15
# These were set on the training subjects, with the faults that `benchmarks.faults` plants. A limit follows the
# sequence within its range. Lid cover and usable area are in % of the ring, edge width in % of the iris's radius.
_MORE_COVER = 27
_COVER_RANGE = (35, 60)
_LEAST_USABLE_AREA = 15
_WIDER_EDGE = 1.5
_EDGE_RANGE = (5, 12)


def find_problems(
    analyses: Sequence[Analysis], distances: Floats, peers: Bools, limits: Thresholds
) -> list[list[Finding]]:
    """For each frame. `peers` are the frames that say what is normal for this eye: enrolled, and each picture once."""
    problems = [list(found.findings) for found in analyses]
    normal = [found.measures for found, peer in zip(analyses, peers, strict=True) if peer and found.measures]
    if not normal:
        return problems
    usual_cover, usual_edge = np.percentile([(own.lid_cover, own.edge_width) for own in normal], _USUAL_PERCENTILE, 0)
    most_cover = float(np.clip(usual_cover + _MORE_COVER, *_COVER_RANGE))
    widest_edge = float(np.clip(usual_edge * _WIDER_EDGE, *_EDGE_RANGE))
    for found, own in zip(analyses, problems, strict=True):
        if found.template and found.measures and found.annotation.ring:
            # A pupil that is seen from the side has a softer edge, in Africa's pictures by about its flattening.
            own += _flaws(found.measures, most_cover, widest_edge * (1 + found.annotation.ring.pupil.flattening))
    for index, problem in _strangers(analyses, distances, peers, np.array([not own for own in problems]), limits):
        problems[index].append(Finding(problem))
    return problems


def _flaws(measures: Measures, most_cover: float, widest_edge: float) -> list[Finding]:
    flaws = []
    if measures.lid_cover > most_cover or measures.usable_area < _LEAST_USABLE_AREA:
        flaws.append(Finding(Problem.BLINK))
    if measures.edge_width > widest_edge:
        flaws.append(Finding(Problem.BLURRED))
    return flaws


def _strangers(
    analyses: Sequence[Analysis], distances: Floats, peers: Bools, clean: Bools, limits: Thresholds
) -> list[tuple[int, Problem]]:
    """Frames that no chain of matches links to the sequence's main eye, unless a flaw of theirs explains that."""
    members = np.flatnonzero(peers)
    if not clean[members].any():
        return []
    among = distances[np.ix_(members, members)]
    eyes = eyes_of(len(members), [(0, among)], limits.among(pair_count(len(members))))
    sizes, clean_frames = np.bincount(eyes), np.bincount(eyes, clean[members])
    # A flawed frame votes for its eye, unless it is only one more of a burst, as in a blink or a loss of focus.
    is_repeat = repeats([analyses[index].miniature for index in members.tolist()]) & ~clean[members]
    votes = np.bincount(eyes, ~is_repeat) * (sizes > 1)
    votes[(clean_frames == 0) & (votes <= clean_frames.sum())] = 0
    main = votes.argmax() if votes.any() else -1
    if main < 0 and clean[members].sum() == 1:
        return []
    return [
        (int(index), Problem.TWO_EYES if sizes[eye] > 1 else Problem.ANOTHER_EYE)
        for index, eye in zip(members, eyes, strict=True)
        if eye != main and clean[index]
    ]
