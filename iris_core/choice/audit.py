"""Finds frames and sequences whose irises contradict their labels, and copies of pictures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from iris_core.arrays import Floats, Ints
from iris_core.choice.copies import same_pictures
from iris_core.choice.eyes import Blocks, join, pair_count
from iris_core.methods.matching.matcher import Thresholds

_ONE_PAIR = 2  # votes: a pair that matches by chance votes once from each side


class Kind(StrEnum):
    MISFILED = "misfiled"
    SAME_EYE = "same-eye"
    TWO_EYES = "two-eyes"
    DUPLICATE = "duplicate"


class FiledFrame(NamedTuple):
    """What the audit knows of a frame. An eye's frames must follow one another."""

    eye: int  # under which it is filed
    pixel_hash: str  # empty for an unreadable file
    miniature: bytes
    is_enrolled: bool
    is_sound: bool  # if it matches nothing, that is not for being a poor picture
    is_in_film: bool  # a video, or stills from one: its neighbours are rightly much like it
    is_in_video: bool


class Fault(NamedTuple):
    """Frames are indices. For two sequences, or two eyes in one, `frame` and `other` stand for their sides."""

    kind: Kind
    frame: int
    other: int | None
    side: tuple[int, ...]
    other_side: tuple[int, ...] = ()


@dataclass(frozen=True)
class _Matches:
    """Each array has one entry a frame."""

    eyes: Ints  # equal for frames of one label that a chain of matches links
    pictures: Ints  # equal for copies
    nearest: Ints  # the closest frame under another label; -1 if chance could explain it
    distances: Floats  # to that frame


def find_faults(frames: Sequence[FiledFrame], blocks: Blocks, limits: Thresholds) -> list[Fault]:
    """`blocks` hold the distances among `frames`, and pass by once, so no matrix has to fit in memory."""
    matches = _matches(frames, blocks, limits)
    faults = list(_duplicates(matches))
    copies = {fault.frame for fault in faults}
    parts: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, frame in enumerate(frames):
        if frame.is_enrolled and index not in copies:
            parts[frame.eye][matches.eyes[index]].append(index)
    nearest = np.where(np.isin(matches.nearest, list(copies)), -1, matches.nearest)
    # A label's own eye is its largest. Of equals, one that is also filed elsewhere is the guest.
    ranked = [
        sorted(map(tuple, own.values()), key=lambda part: (-len(part), nearest[list(part)].max() >= 0))
        for own in parts.values()
    ]
    owners = {index: main for main, *_ in ranked for index in main}
    for main, *guests in ranked:
        for guest in guests:
            faults += _strays(frames, main, guest, nearest, owners)
    faults += _shared_eyes(owners, nearest, matches.distances)
    return sorted(faults, key=lambda fault: (list(Kind).index(fault.kind), fault.frame))


def _matches(frames: Sequence[FiledFrame], blocks: Blocks, limits: Thresholds) -> _Matches:
    everyone = np.arange(len(frames))
    filed = np.array([frame.eye for frame in frames], int)
    sizes = np.bincount(filed)
    ends = np.zeros(len(sizes), int)
    ends[filed] = everyone + 1
    miniatures = [frame.miniature for frame in frames]
    eyes, pictures = everyone.copy(), _equal_pixels(frames)
    nearest = np.full(len(frames), -1)
    closest = np.full(len(frames), limits.among(pair_count(len(frames))), np.float32)
    for start, block in blocks:
        for index, row in enumerate(block, start):
            end = ends[filed[index]]
            inside = limits.among(pair_count(sizes[filed[index]]))
            join(eyes, index, start + np.flatnonzero(row[: end - start] < inside))
            first = end if frames[index].is_in_film else start
            join(pictures, index, same_pictures(index, everyone[first:], row[first - start :], miniatures, limits))
            outside = row[end - start :]
            closer = np.flatnonzero(outside < closest[end:])
            closest[end + closer], nearest[end + closer] = outside[closer], index
            closer = np.flatnonzero(outside < closest[index])
            if len(closer):
                best = closer[outside[closer].argmin()]
                closest[index], nearest[index] = outside[best], end + best
    return _Matches(eyes, pictures, nearest, closest)


def _equal_pixels(frames: Sequence[FiledFrame]) -> Ints:
    """A video may rightly repeat a frame, so under one label its frames are never copies."""
    firsts: dict[str, int] = {}
    pictures = np.arange(len(frames))
    for index, frame in enumerate(frames):
        first = firsts.setdefault(frame.pixel_hash, index)
        if frame.pixel_hash and not (frame.is_in_video and frames[first].eye == frame.eye):
            pictures[index] = first
    return pictures


def _duplicates(matches: _Matches) -> Iterator[Fault]:
    """The original is the first copy that is filed with other pictures of its eye."""
    distinct_eyes = np.unique(np.stack([matches.eyes, matches.pictures]), axis=1)[0]
    has_company = np.bincount(distinct_eyes)[matches.eyes] > 1
    copies: dict[int, list[int]] = defaultdict(list)
    for index, picture in enumerate(matches.pictures.tolist()):
        copies[picture].append(index)
    for own in copies.values():
        original, *rest = sorted(own, key=lambda index: not has_company[index])
        yield from (Fault(Kind.DUPLICATE, index, original, (index,)) for index in rest)


def _strays(
    frames: Sequence[FiledFrame],
    main: tuple[int, ...],
    guest: tuple[int, ...],
    nearest: Ints,
    owners: dict[int, tuple[int, ...]],
) -> list[Fault]:
    """What to say of `guest`, frames that match each other and are filed with `main`, which they do not match."""
    best_matches = {index: int(nearest[index]) for index in guest if nearest[index] >= 0}
    has_home = any(len(owners.get(match, ())) >= len(guest) for match in best_matches.values())
    if has_home:
        fallback = next(iter(best_matches.values()))
        return [Fault(Kind.MISFILED, index, best_matches.get(index, fallback), (index,)) for index in guest]
    sound_main, sound_guest = ([index for index in part if frames[index].is_sound] for part in (main, guest))
    if not (sound_main and sound_guest):
        return []
    if len(guest) > 1:
        return [Fault(Kind.TWO_EYES, sound_guest[0], sound_main[0], guest, main)]
    if len(main) > 1:
        return [Fault(Kind.MISFILED, guest[0], best_matches.get(guest[0]), guest, tuple(sound_main))]
    return [Fault(Kind.TWO_EYES, guest[0], main[0], guest, main)]


def _shared_eyes(owners: dict[int, tuple[int, ...]], nearest: Ints, distances: Floats) -> Iterator[Fault]:
    votes: dict[frozenset[int], list[int]] = defaultdict(list)
    for index, main in owners.items():
        if twin := owners.get(int(nearest[index])):
            votes[frozenset([main[0], twin[0]])].append(index)
    for voters in votes.values():
        best = min(voters, key=lambda index: distances[index])
        # The larger sequence, or else the earlier, is the one to merge into.
        other, frame = sorted([best, int(nearest[best])], key=lambda index: (-len(owners[index]), index))
        if len(voters) > _ONE_PAIR or len(owners[other]) <= _ONE_PAIR or len(owners[frame]) == 1:
            yield Fault(Kind.SAME_EYE, frame, other, owners[frame], owners[other])
