"""The compiled inner loop of matching."""

from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from iris_core.arrays import Floats, Ints

_LANES = 8  # words in the widest vectors; LLVM splits them for a processor with narrower ones
_TILE = 64  # gallery templates that stay in the processor's cache while every probe meets them


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(typing_context: Any, turned: Any, start: Any, other: Any) -> Any:
    """The bits that are valid in both `turned[:, start:]` and `other`, and those of them that differ.

    Each array is contiguous, with the code in row 0 and the mask in row 1. It is written in vectors because
    LLVM would choose narrower ones by itself.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        vector = ir.VectorType(word, _LANES)
        first, second = (context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 2))

        def call(name: str, result: Any, value: Any) -> Any:
            kind = ir.FunctionType(result, [vector])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"{name}.v{_LANES}i64"), [value])

        def code_and_mask(array: Any, offset: Any) -> list[Any]:
            offsets = offset, builder.add(offset, builder.extract_value(array.shape, 1))
            pointers = (builder.bitcast(builder.gep(array.data, [own]), vector.as_pointer()) for own in offsets)
            return [builder.load(pointer, align=8) for pointer in pointers]

        totals = [cgutils.alloca_once_value(builder, ir.Constant(vector, None)) for _ in range(2)]
        with cgutils.for_range_slice(builder, word(0), builder.extract_value(second.shape, 1), word(_LANES)) as loop:
            code, mask = code_and_mask(first, builder.add(arguments[1], loop[0]))
            other_code, other_mask = code_and_mask(second, loop[0])
            valid = builder.and_(mask, other_mask)
            for total, bits in zip(totals, (valid, builder.and_(builder.xor(code, other_code), valid)), strict=True):
                builder.store(builder.add(builder.load(total), call("llvm.ctpop", vector, bits)), total)
        sums = [call("llvm.vector.reduce.add", word, builder.load(total)) for total in totals]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(types.int64, 2)(turned, types.int64, other), generate


@njit(nogil=True, cache=True)  # type: ignore[untyped-decorator]
def _aligned(words: int) -> Ints:
    """An empty array that starts where a vector may."""
    spare = np.empty(words + _LANES, np.uint64)
    start = -(np.int64(spare.ctypes.data) // 8) % _LANES
    return spare[start : start + words]


@njit(nogil=True, cache=True)  # type: ignore[untyped-decorator]
def _gather(template: Ints, sources: Ints, into: Ints) -> None:
    for place in range(into.shape[1]):
        into[0, place], into[1, place] = template[0, sources[place]], template[1, sources[place]]


@njit(nogil=True, cache=True, error_model="numpy")  # type: ignore[untyped-decorator]
def compare_all(
    probes: Ints,
    gallery: Ints,
    angle_words: int,
    costs: Floats,
    search_step: int,
    min_bits: int,
    usual_bits: int,
    upper_only: bool,
    distances: Floats,
    shifts: Ints,
) -> None:
    """Fill `distances` and `shifts`. `BinaryMatcher` explains the rules."""
    words, max_shift = probes.shape[2], len(costs) // 2
    overlap = max_shift * angle_words
    # Each lane of a vector takes its own sector of the ring. So every rotation of the probe is a slice of `wrapped`
    # that starts on a whole vector, which loads twice as fast as one that does not.
    places = np.arange(words + 2 * overlap * _LANES)
    sources = places // _LANES + places % _LANES * (words // _LANES)
    wrapped_sources = (sources - overlap) % words
    wrapped = _aligned(2 * len(places)).reshape(2, len(places))
    tile = _aligned(_TILE * 2 * words).reshape(_TILE, 2, words)
    coarse_turns = (len(costs) + search_step - 1) // search_step
    for first in range(0, len(gallery), _TILE):
        end = min(first + _TILE, len(gallery))
        for column in range(first, end):
            _gather(gallery[column], sources, tile[column - first])
        for row in range(min(len(probes), end) if upper_only else len(probes)):
            _gather(probes[row], wrapped_sources, wrapped)
            for column in range(max(first, row + 1) if upper_only else first, end):
                other = tile[column - first]
                best, best_turn, best_share, best_weight, coarse_best = 2.0, 0, 0.5, 1.0, 0
                for trial in range(coarse_turns + 2 * (search_step - 1)):
                    if trial == coarse_turns:
                        coarse_best = best_turn
                    if trial < coarse_turns:
                        turn = trial * search_step
                    else:
                        turn = min(max(coarse_best + 2 * (trial - coarse_turns) - 1, 0), len(costs) - 1)
                    valid, differing = _count_bits(wrapped, (2 * overlap - turn * angle_words) * _LANES, other)
                    counted = max(valid, min_bits)
                    share = (differing + 0.5 * (counted - valid)) / counted
                    weight = np.sqrt(counted / usual_bits) if usual_bits else 1.0
                    rank = (share - 0.5) * weight + costs[turn]
                    if rank < best:
                        best, best_turn, best_share, best_weight = rank, turn, share, weight
                # Near chance, this power is `rank` again; but equal codes stay at 0.
                distances[row, column] = 0.5 * (2 * best_share) ** best_weight + costs[best_turn]
                shifts[row, column] = best_turn - max_shift
