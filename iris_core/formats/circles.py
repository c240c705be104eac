"""Boundaries and lid points: CSV, IrisParseNet and IRISSEG-EP."""

import configparser
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from iris_core.arrays import Floats, Size
from iris_core.errors import UserError
from iris_core.formats.incoming import Incoming, Marks, parsing, require_size
from iris_core.formats.provenance import Provenance, near_points, sound_boundary
from iris_core.formats.shapes import ellipse_on
from iris_core.formats.tables import IMAGE_COLUMN, Row, read_table, read_text
from iris_core.model.fitting import fit_boundary
from iris_core.model.geometry import Boundary
from iris_core.model.lids import fit_lid

_PARTS = {"pupil": ["pupil"], "iris": ["iris", "limbus"]}
_CIRCLES = {
    f"{part}_{key}": [f"{name}_{word}" for name in names for word in words]
    for part, names in _PARTS.items()
    for key, words in (("x", ["x", "cx", "center_x"]), ("y", ["y", "cy", "center_y"]), ("r", ["r", "radius"]))
}
_FLATTENING = {
    f"{part}_{key}": [f"{name}_{key}" for name in names]
    for part, names in _PARTS.items()
    for key in ("stretch", "skew")
}
_DIGITS = {"x": 2, "y": 2, "r": 2, "stretch": 4, "skew": 4}
_TEXTS = ("review", "author", "changed_at", "note", "origin", "ring_origin", "mask_origin", "model", "picture")
_OPTIONAL = _FLATTENING | {name: [name] for name in ("width", "height", "edited", "pinned", "tags", *_TEXTS)}
_OPTIONAL |= {f"{part}_exact": [f"{part}_exact"] for part in _PARTS}
# What the first two origins were, in a frames.csv that has no columns for them.
_ORIGIN_OF_BEGINNING = {"proposal": "model", "blank": "hand", "import": "import", "copy": "copy"}


def table_entries(path: Path) -> list[Incoming]:
    """One for each row of a table of circles, such as our frames.csv."""
    entries = []
    for row in read_table(path, {"image": IMAGE_COLUMN, **_CIRCLES}, _OPTIONAL):
        numbers = {column: row.number(column) for column in row.cells.keys() & {*_CIRCLES, *_FLATTENING}}
        given = {column: number for column, number in numbers.items() if number is not None}
        missing = [column for column in _CIRCLES if column not in given]
        if given and missing:
            raise UserError(f"{row.where} gives only some of the six circle values: {missing[0]} has no number.")
        provenance = _provenance(row)
        if (given or provenance) and row.cells["image"]:
            read, picture = partial(_read, row, given, provenance), provenance.picture if provenance else ""
            entries.append(Incoming(row.cells["image"], "circles", row.where, read, picture=picture))
    return entries


def _read(row: Row, numbers: dict[str, float], provenance: Provenance | None, size: Size, marks: Marks) -> None:
    if row.cells.keys() >= {"width", "height"}:
        require_size((round(row.number("height") or size[0]), round(row.number("width") or size[1])), size)
    marks.provenance = provenance
    if numbers:
        with parsing("as circles"):
            marks.pupil, marks.limbus = (_boundary(row, numbers, part) for part in _PARTS)


def _boundary(row: Row, numbers: dict[str, float], part: str) -> Boundary:
    """The exact cell has more digits than the others, but yields to one that a person has changed."""
    fields: dict[str, Any] = {key: numbers.get(f"{part}_{key}", 0.0) for key in _DIGITS}
    exact = [float(number) for number in row.text(f"{part}_exact").split()]
    for (key, digits), number in zip(_DIGITS.items(), exact, strict=False):
        if abs(number - fields[key]) <= 0.51 * 10**-digits:
            fields[key] = number
    waves = np.reshape(exact[len(_DIGITS) :], (-1, 2)).tolist()
    fields["harmonics"] = [{"cos": cos, "sin": sin} for cos, sin in waves]
    return sound_boundary(Boundary.from_fields(fields))


def boundary_cells(part: str, boundary: Boundary) -> dict[str, object]:
    """A table's cells for the `pupil` or the `iris`, by column. The last has all digits, and any free outline."""
    fields = boundary.to_fields()
    waves = [wave[key] for wave in fields.get("harmonics", []) for key in ("cos", "sin")]
    exact = " ".join(f"{number:.9g}" for number in (*(fields[key] for key in _DIGITS), *waves))
    return {**{f"{part}_{key}": round(fields[key], digits) for key, digits in _DIGITS.items()}, f"{part}_exact": exact}


def _provenance(row: Row) -> Provenance | None:
    """Only from a table of ours: another's `review` or `origin` could mean anything."""
    if not row.cells.keys() >= {"review", "edited", "origin", "changed_at"}:
        return None
    edited, pinned = (row.cells.get(name, "").lower() in ("1", "true", "1.0") for name in ("edited", "pinned"))
    texts = {name: row.text(name) for name in _TEXTS if row.cells.get(name)}
    origin = _ORIGIN_OF_BEGINNING.get(texts.get("origin", ""), "model")
    origin = "hand" if edited and origin != "import" else origin
    tags = [tag.strip() for tag in row.text("tags").split(";") if tag.strip()]
    given = {"ring_origin": origin, "mask_origin": origin, **texts, "edited": edited, "pinned": pinned, "tags": tags}
    try:
        return Provenance.from_fields(given | {"review": texts.get("review", "proposed").lower()})
    except ValueError as error:
        raise UserError(f"{row.where}: {error}.") from error


def read_irisseg(part: str, path: Path, size: Size, marks: Marks) -> None:
    with parsing("IRISSEG-EP points"):
        points = near_points(read_text(path).split(), 0)
        if part == "inner":
            marks.pupil = boundary_on(points)
        elif part == "outer":
            marks.limbus = boundary_on(points)
        elif len(points):
            setattr(marks, f"{part}_lid", fit_lid(near_points(points, 3), parabola_only=True))


def read_irisparsenet(path: Path, size: Size, marks: Marks) -> None:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(read_text(path).lower())
    except configparser.Error as error:
        raise UserError("it is not a valid .ini file") from error
    with parsing("IrisParseNet output"):
        marks.pupil, marks.limbus = _ini_boundary(parser["pupil"]), _ini_boundary(parser["iris"])


def _ini_boundary(section: configparser.SectionProxy) -> Boundary | None:
    if not section.getboolean("exist", True):
        return None
    x, y = float(section["center_x"]), float(section["center_y"])
    if "radius" in section:
        return sound_boundary(Boundary(x, y, float(section["radius"])))
    long, short, turn = (float(section[name]) for name in ("long_radius", "short_radius", "rad_phi"))
    return sound_boundary(Boundary.from_axes(x, y, long, short, -turn))


def boundary_on(points: Floats) -> Boundary:
    """The ellipse that best fits three or more points, (n, 2), on a rim."""
    points = near_points(points, 3)
    return sound_boundary(ellipse_on(points) or fit_boundary(points[:, 0], points[:, 1], stiffness=1e-5))
