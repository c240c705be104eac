"""A researcher's own matcher: an object with `encode(iris)` and `compare(first, second)`."""

import inspect
import io
import math
import threading
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iris_core.arrays import Floats, Ints
from iris_core.errors import UserError
from iris_core.methods import plugins
from iris_core.methods.matching.learnt import LEARNT
from iris_core.methods.matching.matcher import EncodingError, Iris, Template, Thresholds

_ROUNDING = 1e-4  # below 0 that a distance such as 1 less a cosine may come out
_ONE_AT_A_TIME = threading.Lock()  # their code need not be safe for threads
_ONLY_ARRAY = "template"


class _Encoded(NamedTuple):
    theirs: NDArray[Any] | tuple[NDArray[Any], ...]
    yardstick: Ints


@cache
def _code(name: str) -> Any:
    code = plugins.load("matcher", name)
    has_methods = all(callable(getattr(code, method, None)) for method in ("encode", "compare"))
    if inspect.isclass(code) or not has_methods:
        raise UserError(f"The matcher {name} must be an object, not a class, with the methods encode and compare.")
    return code


@dataclass(frozen=True)
class OwnMatcher:
    """Its scale is unknown, so each template carries the learnt code too, by which problems are found.

    A template's data is an array that holds one `_Encoded`.
    """

    name: str

    def __post_init__(self) -> None:
        _code(self.name)

    @property
    def version(self) -> str:
        return f"{plugins.fingerprint('matcher', self.name)}+{LEARNT.version}"

    @property
    def thresholds(self) -> Thresholds:
        return LEARNT.thresholds

    def yardstick(self, template: Template) -> Template:
        return Template(LEARNT, template.data[0].yardstick)

    def encode(self, iris: Iris) -> Ints:
        copy = Iris(iris.grey.copy(), iris.ring, iris.strip.copy(), iris.clear.copy())
        try:
            with _ONE_AT_A_TIME:
                made = _code(self.name).encode(copy)
            theirs = tuple(map(_numbers, made)) if isinstance(made, tuple) else _numbers(made)
            self._distance(theirs, theirs)
        except Exception as error:  # their code may raise anything
            raise EncodingError(plugins.describe(error)) from error
        return _boxed(_Encoded(theirs, LEARNT.encode(iris)))

    def _distance(self, first: Any, second: Any) -> float:
        with _ONE_AT_A_TIME:
            distance = float(_code(self.name).compare(first, second))
        if distance < -_ROUNDING:
            raise ValueError(f"compare gave {distance:g}, but a distance is 0 or more")
        return max(distance, 0) if math.isfinite(distance) else math.nan

    def compare(self, first: Ints, second: Ints) -> float:
        try:
            return self._distance(first[0].theirs, second[0].theirs)
        except Exception as error:
            raise UserError(
                f"The matcher {self.name} could not compare two templates: {plugins.describe(error)}"
            ) from error

    def compare_all(self, probes: Ints, gallery: Ints, *, upper_only: bool = False) -> tuple[Floats, Ints]:
        distances = np.zeros((len(probes), len(gallery)), np.float32)
        for row, column in np.ndindex(distances.shape):
            is_wanted = column > row or not upper_only
            if is_wanted and probes[row, 0] and gallery[column, 0]:
                distances[row, column] = self.compare(probes[row], gallery[column])
        return distances, np.zeros(distances.shape, np.int8)

    def arrays(self, data: Ints) -> dict[str, NDArray[Any]]:
        theirs = data[0].theirs
        if isinstance(theirs, tuple):
            return {f"{_ONLY_ARRAY}_{number}": array for number, array in enumerate(theirs)}
        return {_ONLY_ARRAY: theirs}

    def to_bytes(self, data: Ints) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, yardstick=data[0].yardstick, **self.arrays(data))
        return buffer.getvalue()

    def from_bytes(self, data: bytes) -> Ints:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            arrays = dict(archive)
        yardstick = arrays.pop("yardstick")
        return _boxed(_Encoded(arrays.get(_ONLY_ARRAY, tuple(arrays.values())), yardstick))


def _numbers(made: object) -> NDArray[Any]:
    """Only numbers can be cached without pickling, by which a project could run code."""
    array = np.array(made)
    if array.dtype.kind not in "biufc":
        raise TypeError(f"encode must return an array of numbers, or a tuple of them, and not {type(made).__name__}")
    return array


def _boxed(encoded: _Encoded) -> Ints:
    box = np.empty(1, object)
    box[0] = encoded
    return box
