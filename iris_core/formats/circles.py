"""Circles and lid points: CSV, OSIRIS, IrisParseNet and IRISSEG-EP."""

import configparser
import math
from pathlib import Path

import numpy as np

from iris_core.arrays import Floats, Size
from iris_core.errors import UserError
from iris_core.formats.incoming import Incoming, Marks, parsing
from iris_core.formats.tables import IMAGE_COLUMN, Row, read_table, read_text
from iris_core.model.geometry import Boundary, Ring, fit_boundary
from iris_core.model.lids import fit_lid

_COLUMNS = {
    f"{part}_{key}": [f"{name}_{word}" for name in names for word in words]
    for part, names in (("pupil", ["pupil"]), ("iris", ["iris", "limbus"]))
    for key, words in (("x", ["x", "cx", "center_x"]), ("y", ["y", "cy", "center_y"]), ("r", ["r", "radius"]))
}


def table_entries(path: Path) -> list[Incoming]:
    def entry(row: Row, numbers: list[float]) -> Incoming:
        def read(size: Size, marks: Marks) -> None:
            marks.pupil, marks.limbus = Boundary(*numbers[:3]), Boundary(*numbers[3:])

        return Incoming(row.cells["image"], "circles", row.where, read)

    entries = []
    for row in read_table(path, {"image": IMAGE_COLUMN, **_COLUMNS}):
        numbers = [number for column in _COLUMNS if (number := row.number(column)) is not None]
        if 0 < len(numbers) < len(_COLUMNS):
            raise UserError(f"{row.where} gives only some of the six circle values.")
        if numbers and row.cells["image"]:
            entries.append(entry(row, numbers))
    return entries


def read_osiris(path: Path, size: Size, marks: Marks) -> None:
    with parsing("OSIRIS parameters"):
        pupil_count, iris_count, *numbers = read_text(path).split()
        points = np.array(numbers, float).reshape(int(pupil_count) + int(iris_count), 3)
        marks.pupil, marks.limbus = _through(points[: int(pupil_count)]), _through(points[int(pupil_count) :])


def osiris_text(ring: Ring) -> str:
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    lines = [
        " ".join(
            f"{round(x)} {round(y)} {angle:.6f}" for x, y, angle in zip(*boundary.points(angles), angles, strict=True)
        )
        for boundary in (ring.pupil, ring.limbus)
    ]
    return "\n".join([str(len(angles)), str(len(angles)), *lines, ""])


def read_irisseg(part: str, path: Path, size: Size, marks: Marks) -> None:
    with parsing("IRISSEG-EP points"):
        points = np.array(read_text(path).split(), float).reshape(-1, 2)
        if part == "inner":
            marks.pupil = _through(points)
        elif part == "outer":
            marks.limbus = _through(points)
        elif len(points):
            _require_plausible(points)
            setattr(marks, f"{part}_lid", fit_lid(points, parabola_only=True))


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
        return Boundary(x, y, float(section["radius"]))
    long, short, turn = (float(section[name]) for name in ("long_radius", "short_radius", "rad_phi"))
    flattening = (long - short) / (long + short)
    if not abs(flattening) < 0.6:
        raise ValueError("too flat an ellipse")
    return Boundary(x, y, (long + short) / 2, flattening * math.cos(2 * turn), flattening * math.sin(2 * turn))


def _through(points: Floats) -> Boundary:
    _require_plausible(points)
    return fit_boundary(points[:, 0], points[:, 1], stiffness=1e-5)


def _require_plausible(points: Floats) -> None:
    if len(points) < 3 or not (np.abs(points) < 1e5).all():
        raise ValueError("a curve needs three or more points near the image")
