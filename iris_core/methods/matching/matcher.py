"""What a matcher must offer. Nothing else in the program assumes a kind of template or a scale of distances."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from iris_core.arrays import Bools, Bytes, Floats, Ints
from iris_core.model.geometry import Ring

ANGLES = 128  # rotations are counted in this many steps to a full turn


class Iris(NamedTuple):
    """What a matcher is given to encode."""

    grey: Bytes  # the whole picture
    ring: Ring
    strip: Bytes  # the unwrap, (64, 512)
    clear: Bools  # which pixels of the unwrap show iris


@dataclass(frozen=True)
class Thresholds:
    """Landmarks on a matcher's scale of distances."""

    same_picture: float  # a JPEG saved again lies closer than this; the pixels then tell if it is one
    good_match: float  # a sound frame's nearest neighbour in its sequence usually lies this close
    one_in_a_million: float  # pairs of different eyes come this close so seldom
    same_eye: float  # one such pair in 10,000 comes closer; within a sequence, that links two frames
    unrelated: float  # pairs of different eyes lie about this far apart

    def among(self, comparisons: int, false_matches: float = 0.1) -> float:
        """The distance below which so many comparisons of different eyes give about `false_matches` by chance."""
        decades = math.log10(max(comparisons, 1) / false_matches) - 4
        return self.same_eye - max(decades, 0) * (self.same_eye - self.one_in_a_million) / 2


class EncodingError(Exception):
    """A matcher could make no template of one iris, which is that frame's problem."""


class Matcher(Protocol):
    """Encodes irises as arrays of one shape and type, and compares those. It is sent to worker processes.

    A researcher's own needs only `encode` and `compare`: `OwnMatcher` adds the rest.
    """

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """Changes whenever a template or a distance would. Cached results are found by it."""

    @property
    def thresholds(self) -> Thresholds:
        """For the distances between yardsticks."""

    def yardstick(self, template: "Template") -> "Template":
        """The template that problems, groups and rotations are found by. One on a known scale is its own."""

    def encode(self, iris: Iris) -> Ints: ...

    def compare(self, first: Ints, second: Ints) -> float:
        """A distance: 0 or more, and lower for a better match."""

    def compare_all(self, probes: Ints, gallery: Ints, *, upper_only: bool = False) -> tuple[Floats, Ints]:
        """For stacked templates: the distances, and the rotations that gave them, both (probes, gallery).

        With `upper_only`, entries on and below the diagonal are not read, and may be skipped.
        """

    def arrays(self, data: Ints) -> dict[str, NDArray[Any]]:
        """A template as it is exported."""

    def to_bytes(self, data: Ints) -> bytes: ...

    def from_bytes(self, data: bytes) -> Ints: ...


@dataclass(frozen=True, eq=False)
class Template:
    matcher: Matcher
    data: Ints

    @property
    def yardstick(self) -> "Template":
        return self.matcher.yardstick(self)

    def to_bytes(self) -> bytes:
        return self.matcher.to_bytes(self.data)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return self.matcher.arrays(self.data)

    def unpacked(self) -> tuple[Bools, Bools]:
        """The yardstick's code and mask, each (planes, rows, ANGLES)."""
        arrays = self.yardstick.arrays()
        return arrays["code"], arrays["mask"]
