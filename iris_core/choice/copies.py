"""Finds pictures that are copies of others: the same pixels, or the same picture saved again."""

from collections.abc import Sequence

import numpy as np

from iris_core.arrays import Bools, Floats, Ints
from iris_core.methods.analysis import Analysis
from iris_core.methods.matching.matcher import Thresholds
from iris_core.methods.miniature import differences

# Between miniatures, on the training subjects: JPEG at quality 50 and resizing stay under this, and separate
# photographs lie above it.
_SAVED_AGAIN = 0.022
# Most steps of an eye camera's video stay under the first figure, and nearly all under the second. A few short series
# of photographs do too, but nobody takes so many of an eye that holds so still.
_NEXT_FRAME, _NEXT_FRAME_OF_MANY = 0.08, 0.25
_MANY = 30
_MOST_COMPARED = 16  # miniatures, for one frame
_SHORTEST_FILM = 5
_FILM_SHARE = 2 / 3  # of neighbours that are alike. A folder with every picture in two formats has half.


def originals(analyses: Sequence[Analysis], preference: Ints) -> Ints:
    """For each frame, the frame with the same pixels that comes first in `preference`."""
    firsts: dict[str, int] = {}
    for index in preference.tolist():
        firsts.setdefault(analyses[index].pixel_hash, index)
    return np.array([firsts[found.pixel_hash] if found.is_readable else i for i, found in enumerate(analyses)])


def same_pictures(index: int, others: Ints, distances: Floats, miniatures: Sequence[bytes], limits: Thresholds) -> Ints:
    """Those of `others`, at `distances` from frame `index`, that are the same picture as it. The closest is first."""
    close = np.flatnonzero(distances < limits.same_picture)
    if not len(close):
        return close
    candidates = others[close[np.argsort(distances[close], kind="stable")[:_MOST_COMPARED]]]
    apart = differences([miniatures[index]], [miniatures[other] for other in candidates])
    return np.asarray(candidates[apart < _SAVED_AGAIN])


def repeats(miniatures: Sequence[bytes]) -> Bools:
    """For each picture, whether it is as like the one before it as a video's next frame would be."""
    limit = _NEXT_FRAME if len(miniatures) < _MANY else _NEXT_FRAME_OF_MANY
    return np.asarray(np.r_[False, differences(list(miniatures[:-1]), list(miniatures[1:])) < limit])


def is_film(miniatures: Sequence[bytes]) -> bool:
    """Whether stills, in order, are the frames of a video, and so rightly much alike."""
    return len(miniatures) >= _SHORTEST_FILM and bool(repeats(miniatures)[1:].mean() >= _FILM_SHARE)


def near_copies(analyses: Sequence[Analysis], distances: Floats, stills: Ints, limits: Thresholds) -> dict[int, int]:
    """For each of `stills` that is an earlier one of them saved again, that one."""
    miniatures = [found.miniature for found in analyses]
    if is_film([miniatures[index] for index in np.sort(stills)]):
        return {}
    copies: dict[int, int] = {}
    for place, index in enumerate(stills.tolist()):
        earlier = same_pictures(index, stills[:place], distances[index, stills[:place]], miniatures, limits)
        if len(earlier):
            copies[index] = copies.get(int(earlier[0]), int(earlier[0]))
    return copies
