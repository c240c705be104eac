"""Where people's versions of a frame differ."""

from typing import NamedTuple

import numpy as np

from iris_core.arrays import Box, Bytes
from iris_core.display.overlay import Colour, figure
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import unwrap, unwrap_flags, whole_box

# From Okabe and Ito's palette, and bright enough to stand out from a dimmed eye.
VERSION_COLOURS: list[Colour] = [(230, 159, 0), (86, 180, 233), (0, 158, 115), (204, 121, 167), (240, 228, 66)]
_MARGIN = 1.25  # limbus radii
_OCCLUDED_LIGHT = 0.45  # how much of its light a pixel keeps where the result has no iris
_OPACITY = 0.65


class Differences(NamedTuple):
    box: Box  # of the picture, which `result` and `eye` show
    result: Bytes  # RGB, as are the others
    eye: Bytes
    strip: Bytes | None


def version_colour(index: int) -> Colour:
    return VERSION_COLOURS[index % len(VERSION_COLOURS)]


def differences(pixels: Bytes, working: Annotation, dissent: Bytes) -> Differences:
    """`dissent` has, for each pixel, the number from 1 of the version that differs there from `working`."""
    ring = working.ring
    box = ring.limbus.box(working.size, _MARGIN) if ring else whole_box(working.size)
    if not pixels[box].size:
        box = whole_box(working.size)
    iris = working.iris_mask().view(np.uint8)
    strip = None
    if ring and ring.is_valid:
        strip = _tinted(unwrap(pixels, ring), unwrap_flags(iris, ring), unwrap_flags(dissent, ring))
    return Differences(box, figure(pixels, working)[box], _tinted(pixels[box], iris[box], dissent[box]), strip)


def _tinted(pixels: Bytes, iris: Bytes, dissent: Bytes) -> Bytes:
    light = np.atleast_3d(pixels) * np.ones(3, np.float32)
    picture = light * np.where(iris, 1, _OCCLUDED_LIGHT)[..., None]
    colours = np.array(VERSION_COLOURS)[(dissent[dissent > 0] - 1) % len(VERSION_COLOURS)]
    picture[dissent > 0] = (1 - _OPACITY) * light[dissent > 0] + _OPACITY * colours
    return np.asarray(picture, np.uint8)
