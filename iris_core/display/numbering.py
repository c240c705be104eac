"""The one number by which a frame goes, wherever it is shown."""

from functools import lru_cache

from iris_core.dataset.frames import Sequence


@lru_cache(8)
def frame_numbers(sequence: Sequence) -> tuple[int, ...]:
    """By index. The frames of one video or stack keep the numbers in their names; others count from 1."""
    frames = sequence.frames
    pages = tuple(frame.page for frame in frames if frame.page is not None and frame.file == frames[0].file)
    return pages if len(pages) == len(frames) else tuple(range(1, len(frames) + 1))


def runs_of(indices: list[int]) -> list[tuple[int, int]]:
    """The first and the last of each unbroken run in sorted `indices`."""
    present = set(indices)
    firsts = [index for index in indices if index - 1 not in present]
    return list(zip(firsts, (index for index in indices if index + 1 not in present), strict=True))
