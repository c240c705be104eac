"""An evaluation's results, in a form that the window and the exported report both draw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from iris_core.arrays import Bytes, Floats


@dataclass(frozen=True)
class Series:
    label: str
    x: Floats
    y: Floats


@dataclass(frozen=True)
class Chart:
    name: str  # of its file
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    logarithmic: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    header: Sequence[str]
    rows: list[Sequence[object]]
    image_columns: int = 0  # how many of the first cells name images, which a click opens


@dataclass(frozen=True)
class Overlay:
    title: str
    image: str
    pixels: Bytes  # RGB


Item = str | Chart | Table | Overlay  # a text is a sentence or two


@dataclass
class Report:
    sections: dict[str, list[Item]] = field(default_factory=dict)
    figures: dict[str, Any] = field(default_factory=dict)  # report.json
    warnings: list[str] = field(default_factory=list)  # why the figures may mislead, which is said before them


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return "–" if math.isnan(cell) else f"{cell:.4f}"
    return "" if cell is None else str(cell)
