"""Names each frame's problems, and says how much its proposal is to be doubted."""

import math
from collections.abc import Sequence

import numpy as np

from iris_core.arrays import Bools, Floats, Ints
from iris_core.methods.analysis import Analysis
from iris_core.model.problems import Finding, Problem

SAME_EYE = 0.40  # distances below this link two frames
_SAME_PICTURE = 0.04  # two photographs of one eye lie further apart than this; a JPEG saved again lies closer
# An imported mask this far from the proposal, as 1 less their IoU, has a doubt of 63%. Sound truth lies at about 0.05.
_DOUBTFUL_DEPARTURE = 0.15
_NO_DEPARTURE = 0.005  # what a round trip through another format may change


def originals(analyses: Sequence[Analysis], preference: Ints) -> Ints:
    """For each frame, the frame with the same pixels that comes first in `preference`."""
    firsts: dict[str, int] = {}
    for index in preference.tolist():
        firsts.setdefault(analyses[index].pixel_hash, index)
    return np.array([firsts[found.pixel_hash] if found.is_readable else i for i, found in enumerate(analyses)])


def near_copies(distances: Floats, stills: Ints) -> dict[int, int]:
    """For each of `stills` that is nearly the same picture as an earlier one, that one."""
    kept: list[int] = []
    copies = {}
    for index in stills.tolist():
        if (close := distances[index, kept] < _SAME_PICTURE).any():
            copies[index] = kept[close.argmax()]
        else:
            kept.append(index)
    return copies


def find_problems(analyses: Sequence[Analysis], distances: Floats, peers: Bools) -> list[list[Finding]]:
    """`peers` are the frames that say what is normal for this eye: enrolled, and each picture once."""
    problems = [list(found.findings) for found in analyses]
    normal = [found.measures for found, peer in zip(analyses, peers, strict=True) if peer and found.measures]
    if not normal:
        return problems
    # The reference is near the best frames, not the median, because bad frames can be the majority.
    usual_cover = np.percentile([measures.lid_cover for measures in normal], 15)
    usual_edge = np.percentile([measures.edge_width for measures in normal], 15)
    for found, own in zip(analyses, problems, strict=True):
        if found.template and (measures := found.measures):
            if measures.lid_cover > min(60, max(35, usual_cover + 27)) or measures.usable_area < 15:
                own.append(Finding(Problem.BLINK))
            if measures.edge_width > min(12, max(5, 1.5 * usual_edge)):
                own.append(Finding(Problem.BLURRED))
    for index, problem in _strangers(distances, peers, np.array([not own for own in problems])):
        problems[index].append(Finding(problem))
    return problems


def _strangers(distances: Floats, peers: Bools, clean: Bools) -> list[tuple[int, Problem]]:
    """Clean frames that no chain of matches links to the sequence's main eye."""
    members = np.flatnonzero(peers)
    if clean[members].sum() < 2:
        return []
    linked = distances[np.ix_(members, members)] < SAME_EYE
    np.fill_diagonal(linked, True)
    eyes = np.full(len(members), -1)
    for start in range(len(members)):
        reached = np.array([start] if eyes[start] < 0 else [], int)
        while len(reached):
            eyes[reached] = start
            reached = np.flatnonzero(linked[reached].any(0) & (eyes < 0))
    sizes = np.bincount(eyes)
    # Frames with a fault vote for their eye, but cannot make a main eye by themselves.
    votes = sizes * (np.bincount(eyes, clean[members]) > 0)
    main = votes.argmax() if votes.max() > 1 else -1
    return [
        (int(i), Problem.TWO_EYES if sizes[eye] > 1 else Problem.ANOTHER_EYE)
        for i, eye in zip(members, eyes, strict=True)
        if eye != main and clean[i]
    ]


def doubts(analyses: Sequence[Analysis], distances: Floats, peers: Bools, original: Ints) -> Floats:
    """0 to 1: how likely each frame's proposal is to need correcting."""
    radii = np.array([found.annotation.ring.limbus.r if found.annotation.ring else np.nan for found in analyses])
    usual_radius = np.median(radii[peers]) if peers.sum() > 2 else np.nan
    result = np.ones(len(analyses))
    for index, found in enumerate(analyses):
        if found.template and found.annotation.mask_origin == "import" and found.departure > _NO_DEPARTURE:
            result[index] = 1 - math.exp(-((found.departure / _DOUBTFUL_DEPARTURE) ** 2))
        elif found.template and found.measures and found.proposal.annotation.ring:
            others = distances[index, peers & (original != original[index])]
            clues = doubt_clues(found, float(others.min()) if len(others) else None, radii[index] / usual_radius)
            result[index] = 1 / (1 + math.exp(-float(_DOUBT_WEIGHTS @ clues)))
    return result


_DOUBT_WEIGHTS = np.array([-10.0, 50, 6, 15, 3])  # for `doubt_clues`; guided by fits to training subjects


def doubt_clues(found: Analysis, nearest: float | None, radius_ratio: float) -> Floats:
    return np.array(
        [
            1,
            found.proposal.expected_error,
            0.25 if nearest is None else min(max(nearest, 0.15), 0.5),
            0.01 if math.isnan(radius_ratio) else min(abs(math.log(radius_ratio)), 0.2),
            1 - found.measures.usable_area / 100 if found.measures else 1,
        ]
    )
