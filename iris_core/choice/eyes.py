"""Sorts frames into eyes: two frames are one eye if a chain of matches links them."""

from collections.abc import Iterable

import numpy as np

from iris_core.arrays import Floats, Ints

Blocks = Iterable[tuple[int, Floats]]  # a matrix above its diagonal, as `upper_blocks` gives it


def pair_count(frames: int) -> int:
    return frames * (frames - 1) // 2


def join(labels: Ints, index: int, others: Ints) -> None:
    """Give frame `index`, `others`, and all that share a label with any of them, the lowest of their labels."""
    theirs = labels[others]
    if (theirs != labels[index]).any():
        joined = np.zeros(len(labels), bool)
        joined[theirs] = joined[labels[index]] = True
        labels[joined[labels]] = joined.argmax()


def eyes_of(count: int, blocks: Blocks, limit: float) -> Ints:
    """For each of `count` frames, the first frame that distances under `limit` link it to."""
    labels = np.arange(count)
    for start, block in blocks:
        for index, linked in enumerate(block < limit, start):
            join(labels, index, start + np.flatnonzero(linked))
    return labels
