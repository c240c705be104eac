"""Matchers whose template is bits with a mask, compared by Hamming distance with a search over rotation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from iris_core.arrays import Bools, Floats, Ints
from iris_core.methods.matching.matcher import ANGLES, Iris, Template, Thresholds

ROWS = 16
MAX_SHIFT = 16  # angles each way: 45°
# Each further shift is one more chance for two different eyes to agree, so an unlikely one must earn its place.
SHIFT_COSTS = 0.003 * np.clip(np.abs(np.arange(-MAX_SHIFT, MAX_SHIFT + 1)) - 2, 0, 8)


@dataclass(frozen=True)
class BinaryMatcher:
    """A template is (2, words): code and mask, packed angle by angle, so that turning the eye moves whole words."""

    name: str
    version: str
    thresholds: Thresholds
    bits_of: Callable[[Iris], tuple[Bools, Bools]]  # code and mask, (planes, ROWS, ANGLES); planes divide by 4
    min_bits: int  # fewer common bits agree by chance, so the shortfall counts as coin tosses
    usual_bits: int = 0  # if given, agreement counts for more over more bits than this, and for less over fewer
    search_step: int = 1  # 2 tries every other rotation, and then the best one's neighbours

    def encode(self, iris: Iris) -> Ints:
        return np.stack([np.packbits(bits.T.ravel()).view(np.uint64) for bits in self.bits_of(iris)])

    def yardstick(self, template: Template) -> Template:
        return template

    def compare(self, first: Ints, second: Ints) -> float:
        return float(self.compare_all(first[None], second[None])[0][0, 0])

    def compare_all(self, probes: Ints, gallery: Ints, *, upper_only: bool = False) -> tuple[Floats, Ints]:
        from iris_core.methods.matching.kernel import compare_all  # Numba takes a second to load

        distances = np.zeros((len(probes), len(gallery)), np.float32)
        shifts = np.zeros(distances.shape, np.int8)
        probes, gallery = np.ascontiguousarray(probes), np.ascontiguousarray(gallery)
        rules = (SHIFT_COSTS, self.search_step, self.min_bits, self.usual_bits)
        compare_all(probes, gallery, probes.shape[2] // ANGLES, *rules, upper_only, distances, shifts)
        return distances, shifts

    def to_bytes(self, data: Ints) -> bytes:
        return data.tobytes()

    def from_bytes(self, data: bytes) -> Ints:
        return np.frombuffer(data, np.uint64).reshape(2, -1)

    def arrays(self, data: Ints) -> dict[str, Bools]:
        code, mask = (np.unpackbits(words.view(np.uint8)).reshape(ANGLES, ROWS, -1).T > 0 for words in data)
        return {"code": code, "mask": mask}
