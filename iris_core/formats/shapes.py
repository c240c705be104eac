"""Labelled shapes, as drawing tools save them, and the boundaries and lid curves that they describe."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from iris_core.arrays import Bools, Floats, Size
from iris_core.errors import UserError
from iris_core.model.fitting import boundary_through, ellipse_through
from iris_core.model.geometry import Boundary
from iris_core.model.labels import OCCLUDERS, label_name
from iris_core.model.lids import LidCurve
from iris_core.model.regions import (
    FLATTEST,
    boundary_by_sides,
    whole_ellipse,
)

IGNORED = "ignore"
UNCLASSED = "occlusion"  # it takes the class that the network sees there
OCCLUDER_NAMED = {label_name(label): label for label in OCCLUDERS}
MEANINGS = ("iris", "pupil", "limbus", *OCCLUDER_NAMED, UNCLASSED, IGNORED)

_SYNONYMS = {
    "iris": ("visible iris", "iris mask"),
    "pupil": ("pupil boundary", "inner boundary"),
    "limbus": ("iris boundary", "outer boundary"),
    "lid": ("lids", "eyelid", "eyelids", "eye lid"),
    "lash": ("lashes", "eyelash", "eyelashes"),
    "glint": ("glints", "reflection", "reflections", "specular", "specular reflection", "highlight"),
    "other": ("occlusion", "shadow"),
    IGNORED: ("sclera", "background", "skin", "caruncle", "eyebrow"),
}
_BY_LABEL = {label: meaning for meaning, labels in _SYNONYMS.items() for label in (meaning, *labels)}
_POSITIONS = {"upper": True, "top": True, "lower": False, "bottom": False}  # whether a lid so named is the upper
_ON_THE_RIM = 0.04  # in radii: how far a careful click misses


@dataclass(frozen=True, eq=False)
class Shape:
    label: str  # as the file has it
    region: Bools  # (height, width)
    corners: Floats | None = None  # (n, 2), of a polygon or line
    is_open: bool = False  # a line, and no outline
    boundary: Boundary | None = None  # of a circle
    is_mask: bool = False  # one value of a mask file, and nothing that a person drew by itself


def plain_name(name: str) -> str:
    return " ".join(re.split(r"[\s_-]+", name.strip().casefold()))


def meaning_of(label: str, mapping: Mapping[str, str]) -> str | None:
    """One of `MEANINGS`, or None for a label that means nothing here. `mapping` has plain names as keys."""
    name = plain_name(label)
    bare = " ".join(word for word in name.split() if word not in (*_POSITIONS, "left", "right"))
    return mapping.get(name) or _BY_LABEL.get(bare)


def polygon_region(polygons: list[Floats], size: Size) -> Bools:
    """Filled by pycocotools, where pixel (0, 0) spans 0 to 1. Each polygon is (n, 2), with n of 3 or more."""
    from pycocotools import mask

    outlines = mask.frPyObjects([corners.ravel().tolist() for corners in polygons], *size)
    return region_of_runs(runs_of(mask.merge(outlines)["counts"].decode()), size)


def runs_of(letters: str) -> list[int]:
    """Unpacks COCO's compressed run lengths: each less the one before last, five bits a letter."""
    runs: list[int] = []
    value = bits = 0
    for letter in letters:
        code = ord(letter) - 48
        value, bits = value | (code & 31) << bits, bits + 5
        if bits > 40:
            raise ValueError("run too long")
        if not code & 32:
            signed = value - (1 << bits) if code & 16 else value
            runs.append(signed + runs[-2] if len(runs) > 2 else signed)
            value = bits = 0
    return runs


def region_of_runs(runs: list[int], size: Size) -> Bools:
    """Column by column, zeros first. pycocotools would decode unchecked runs past the end of its buffer."""
    if min(runs) < 0 or sum(runs) != size[0] * size[1]:
        raise ValueError("the runs do not fill the image")
    return np.ascontiguousarray(np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(size[::-1]).T)


def boundary_of(shape: Shape) -> Boundary | None:
    """The boundary that a shape outlines, in whole or as far as the lids show it."""
    if shape.boundary:
        return shape.boundary
    if shape.corners is not None:
        ellipse = ellipse_on(shape.corners)
        if ellipse or shape.is_open:
            return ellipse
        if _is_traced(shape.corners):
            return boundary_through(shape.corners)
    return whole_ellipse(shape.region) or boundary_by_sides(shape.region)


def _is_traced(corners: Floats) -> bool:
    """Followed closely all round, with no long side where a lid cut across."""
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    return bool(sides.max() < sides.sum() / 10)


def ellipse_on(points: Floats) -> Boundary | None:
    """The ellipse on which five or more points, (n, 2), all lie."""
    fit = ellipse_through(points)
    if fit is None or fit.flattening > FLATTEST or fit.r > 2 * np.ptp(points, axis=0).max():
        return None
    misses = np.abs(fit.reach(*points.T) - 1)
    return fit if misses.mean() < _ON_THE_RIM / 2 and misses.max() < 2 * _ON_THE_RIM else None


def lid_curves(lines: list[tuple[str, Floats]], middle: float) -> tuple[LidCurve, LidCurve]:
    """The upper and the lower lid along labelled lines, each (n, 2). `middle` is the y of the iris's centre."""
    sides: dict[bool, list[Floats]] = {True: [], False: []}
    heights = [float(points[:, 1].mean()) for _, points in lines]
    if len(lines) == 2 and not _lie_side_by_side([points for _, points in lines]):
        middle = sum(heights) / 2  # a drooping lid hangs below the centre
    for (label, points), height in zip(lines, heights, strict=True):
        named = [_POSITIONS[word] for word in plain_name(label).split() if word in _POSITIONS]
        sides[named[0] if named else height < middle].append(points)
    upper, lower = (_lid_through(np.concatenate(sides[side])) if sides[side] else () for side in (True, False))
    return upper, lower


def _lie_side_by_side(lines: list[Floats]) -> bool:
    """As two strokes along one lid do."""
    starts, ends = [line[:, 0].min() for line in lines], [line[:, 0].max() for line in lines]
    return bool(min(ends) - max(starts) < 0.2 * (max(ends) - min(starts)))


def _lid_through(points: Floats) -> LidCurve:
    x, y = points.T
    columns = len(np.unique(np.rint(x)))
    if columns < 2:
        raise UserError("a lid's line does not run across the eye")
    fit = np.polynomial.Polynomial.fit(x, y, min(columns - 1, 2))
    if columns > 3 and np.abs(fit(x) - y).max() > 0.5:
        fit = np.polynomial.Polynomial.fit(x, y, min(columns - 1, 4))
    return tuple((float(at), float(fit(at))) for at in np.linspace(x.min(), x.max(), max(fit.degree() + 1, 3)))
