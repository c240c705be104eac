"""Names for the array types that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs lose the element type, so these names document it more than they enforce it.
Bytes = NDArray[Any]  # uint8: grey levels, colours or bit flags
Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[np.bool_]

Point = tuple[float, float]  # x, y
Size = tuple[int, int]  # height, width
Box = tuple[slice, slice]  # rows, columns


def median(values: Floats) -> float:
    """Of all the values, which must be finite and not none. On a small array, NumPy's takes five times as long."""
    ordered = np.sort(values, axis=None, kind="stable" if values.itemsize == 1 else None)
    return (float(ordered[len(ordered) // 2]) + float(ordered[(len(ordered) - 1) // 2])) / 2
