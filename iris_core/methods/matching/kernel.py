"""The compiled inner loop of matching."""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from iris_core.arrays import Floats, Ints


@intrinsic  # type: ignore[untyped-decorator]
def _popcount(typing_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@njit(nogil=True, cache=True)  # type: ignore[untyped-decorator]
def compare_all(
    probes: Ints, gallery: Ints, step: int, costs: Floats, min_bits: int, upper_only: bool, out: Floats, shifts: Ints
) -> None:
    words, max_shift = probes.shape[2], len(costs) // 2
    turned = np.empty((len(costs), 2, words), np.uint64)
    for row in range(len(probes)):
        for turn in range(len(turned)):
            for word in range(words):
                source = (word - (turn - max_shift) * step) % words
                turned[turn, 0, word], turned[turn, 1, word] = probes[row, 0, source], probes[row, 1, source]
        for column in range(row + 1 if upper_only else 0, len(gallery)):
            best, best_turn = 2.0, 0
            for turn in range(len(turned)):
                valid = differing = 0
                for word in range(words):
                    both = turned[turn, 1, word] & gallery[column, 1, word]
                    valid += _popcount(both)
                    differing += _popcount((turned[turn, 0, word] ^ gallery[column, 0, word]) & both)
                counted = max(valid, min_bits)
                share = (differing + 0.5 * (counted - valid)) / counted + costs[turn]
                if share < best:
                    best, best_turn = share, turn
            out[row, column], shifts[row, column] = best, best_turn - max_shift
