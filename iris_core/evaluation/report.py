"""An evaluation's results, in a form that the window and the exported report both draw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from iris_core.arrays import Bytes, Floats


@dataclass(frozen=True)
class Series:
    label: str
    x: Floats  # for a histogram, the bins' edges: one more than `y`
    y: Floats
    mark: tuple[float, float] | None = None  # a point to single out

    @property
    def is_histogram(self) -> bool:
        return len(self.x) == len(self.y) + 1


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: list[tuple[float, str]] | None = None  # places and their labels, where those are not plain numbers


@dataclass(frozen=True)
class Chart:
    name: str  # of its file
    title: str
    caption: str  # what a reader needs besides the title; neither is drawn in the figure
    x: Axis
    y: Axis
    series: list[Series]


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
