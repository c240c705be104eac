"""Distances between templates, by the matcher that made them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from iris_core.arrays import Bools, Floats, Ints
from iris_core.errors import UserError
from iris_core.methods.matching.matcher import Matcher, Template
from iris_core.progress import Progress, silently

_BLOCK = 64  # rows of a matrix that one thread computes at a time


@dataclass(frozen=True)
class Gallery:
    """Templates in one array, which is how a matcher compares them."""

    matcher: Matcher | None  # None if every template is missing
    data: Ints  # zeros for a missing template
    missing: Bools

    @staticmethod
    def of(templates: Sequence[Template | None]) -> "Gallery":
        present = [template for template in templates if template]
        missing = np.array([template is None for template in templates], bool)
        if not present:
            return Gallery(None, np.zeros(len(templates)), missing)
        _check_comparable([template.matcher for template in present])
        blank = np.zeros_like(present[0].data)
        return Gallery(present[0].matcher, np.stack([own.data if own else blank for own in templates]), missing)

    def __len__(self) -> int:
        return len(self.missing)

    def __getitem__(self, part: slice | Ints) -> "Gallery":
        return Gallery(self.matcher, self.data[part], self.missing[part])

    def distances_to(self, other: "Gallery", *, upper_only: bool = False) -> Floats:
        """(len(self), len(other)), with NaN where either template is missing."""
        if self.matcher is None or other.matcher is None:
            return np.full((len(self), len(other)), np.nan, np.float32)
        _check_comparable([self.matcher, other.matcher])
        distances = self.matcher.compare_all(self.data, other.data, upper_only=upper_only)[0]
        distances[self.missing] = distances[:, other.missing] = np.nan
        return distances


def _check_comparable(matchers: list[Matcher]) -> None:
    names = sorted({matcher.name for matcher in matchers})
    if len(names) > 1:
        raise UserError(f"Templates of different matchers cannot be compared: {' and '.join(names)}.")


def yardsticks(templates: Iterable[Template | None]) -> list[Template | None]:
    return [template.yardstick if template else None for template in templates]


def distances_between(probes: Sequence[Template | None], gallery: Sequence[Template | None]) -> Floats:
    """(probes, gallery), with NaN where either template is missing."""
    return Gallery.of(probes).distances_to(Gallery.of(gallery))


def distance_matrix(
    templates: Sequence[Template | None],
    threads: int = 1,
    progress: Progress = silently,
    stored_as: Callable[[Floats], Floats] = np.asarray,
) -> Floats:
    """Symmetric, with 0 on the diagonal and NaN elsewhere for a missing template.

    `stored_as` converts each block of rows, so that a large matrix never has to exist as floats.
    """
    matrix = np.empty((len(templates), len(templates)), stored_as(np.zeros(0, np.float32)).dtype)
    for start, block in upper_blocks(Gallery.of(templates), threads, progress):
        rows = slice(start, start + len(block))
        square = np.triu(block[:, : len(block)], 1)
        block[:, : len(block)] = square + square.T
        stored = stored_as(block)
        matrix[rows, start:] = stored
        matrix[start:, rows] = stored.T
    return matrix


def upper_blocks(gallery: Gallery, threads: int = 1, progress: Progress = silently) -> Iterator[tuple[int, Floats]]:
    """The matrix above its diagonal, a few rows at a time: the first row's number, and the rows from that column on.

    Entries on and below the diagonal are NaN.
    """

    def block_at(start: int) -> Floats:
        if len(gallery) - start == 1:  # nothing to compare, so the matcher need not load
            return np.full((1, 1), np.nan, np.float32)
        block = gallery[start : start + _BLOCK].distances_to(gallery[start:], upper_only=True)
        block[np.tril_indices(len(block))] = np.nan
        return block

    starts = range(0, len(gallery), _BLOCK)
    done, total = 0, sum(min(_BLOCK, len(gallery) - start) * (len(gallery) - start) for start in starts)
    with ThreadPoolExecutor(max(threads, 1)) as pool:
        # A few blocks at a time, so that finished ones never pile up.
        for first in range(0, len(starts), max(threads, 1)):
            batch = starts[first : first + max(threads, 1)]
            for start, block in zip(batch, (pool.map if len(batch) > 1 else map)(block_at, batch), strict=True):
                done += block.size
                progress("Comparing", done, total)
                yield start, block


def distance(first: Template, second: Template) -> float:
    """With a built-in matcher, from 0 for equal templates to about 0.45 for different eyes."""
    _check_comparable([first.matcher, second.matcher])
    return first.matcher.compare(first.data, second.data)


def alignment(first: Template, second: Template) -> tuple[float, int]:
    """The yardsticks' distance, and by how many of `ANGLES` steps `second` is turned anticlockwise from `first`."""
    first, second = first.yardstick, second.yardstick
    _check_comparable([first.matcher, second.matcher])
    distances, shifts = first.matcher.compare_all(first.data[None], second.data[None])
    return float(distances[0, 0]), int(shifts[0, 0])
