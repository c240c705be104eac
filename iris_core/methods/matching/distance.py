"""Masked Hamming distances, with a search over rotation."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from iris_core.arrays import Floats, Ints
from iris_core.methods.matching.encoding import ANGLES, WORDS, Template
from iris_core.progress import Progress, silently

_BLOCK = 64
MAX_SHIFT = 16  # angles each way: 45°
# Each further shift is one more chance for two different eyes to agree, so an unlikely one must earn its place.
SHIFT_COSTS = 0.003 * np.clip(np.abs(np.arange(-MAX_SHIFT, MAX_SHIFT + 1)) - 2, 0, 8)
MIN_BITS = 1600  # fewer common bits agree by chance, so the shortfall counts as coin tosses


def _stack(templates: Sequence[Template | None]) -> Ints:
    """One array, (n, 2, words), with an empty mask for a missing template."""
    packed = np.zeros((len(templates), 2, WORDS), np.uint64)
    for row, template in zip(packed, templates, strict=True):
        if template:
            row[:] = template.code, template.mask
    return packed


def _compare(probes: Ints, gallery: Ints, *, upper_only: bool = False) -> tuple[Floats, Ints]:
    """Distances, and the shifts that gave them. `upper_only` skips gallery entries up to each probe's own index."""
    from iris_core.methods.matching.kernel import compare_all  # Numba takes a second to load

    distances = np.zeros((len(probes), len(gallery)), np.float32)
    shifts = np.zeros(distances.shape, np.int8)
    compare_all(probes, gallery, WORDS // ANGLES, SHIFT_COSTS, MIN_BITS, upper_only, distances, shifts)
    return distances, shifts


def distances_between(probes: Sequence[Template | None], gallery: Sequence[Template | None]) -> Floats:
    """NaN where either template is missing."""
    distances = _compare(_stack(probes), _stack(gallery))[0]
    distances[_missing(probes)] = distances[:, _missing(gallery)] = np.nan
    return distances


def distance_matrix(
    templates: Sequence[Template | None],
    threads: int = 1,
    progress: Progress = silently,
    stored_as: Callable[[Floats], Floats] = np.asarray,
) -> Floats:
    """Symmetric, with 0 on the diagonal and NaN elsewhere for a missing template.

    `stored_as` converts each block of rows, so that a large matrix never has to exist as floats.
    """
    count = len(templates)
    packed, missing = _stack(templates), _missing(templates)
    matrix = np.empty((count, count), stored_as(np.zeros(0, np.float32)).dtype)

    def fill(start: int) -> int:
        rows = slice(start, start + _BLOCK)
        block = np.zeros((len(packed[rows]), count - start), np.float32)
        if count > 1:
            block = _compare(packed[rows], packed[start:], upper_only=True)[0]
        block[:, : len(block)] += block[:, : len(block)].T
        block[missing[rows]] = block[:, missing[start:]] = np.nan
        np.fill_diagonal(block, 0)
        matrix[rows, start:] = stored = stored_as(block)
        matrix[start:, rows] = stored.T
        return block.size

    starts = range(0, count, _BLOCK)
    done, total = 0, sum(min(_BLOCK, count - start) * (count - start) for start in starts)
    pool = ThreadPoolExecutor(max(threads, 1))
    try:
        for pairs in pool.map(fill, starts) if threads > 1 else map(fill, starts):
            progress("Comparing", done := done + pairs, total)
    finally:
        pool.shutdown(cancel_futures=True)
    return matrix


def distance(first: Template, second: Template) -> float:
    return alignment(first, second)[0]


def alignment(first: Template, second: Template) -> tuple[float, int]:
    """The distance, and how many angles anticlockwise `second` is turned from `first`."""
    distances, shifts = _compare(_stack([first]), _stack([second]))
    return float(distances[0, 0]), int(shifts[0, 0])


def _missing(templates: Sequence[Template | None]) -> Ints:
    return np.array([template is None for template in templates], bool)
