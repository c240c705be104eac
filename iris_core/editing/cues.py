"""What the picture and the networks say of each pixel around the iris, for the tools that choose pixels."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from iris_core.arrays import Bools, Box, Bytes, Floats, Point
from iris_core.dataset.pictures import Picture
from iris_core.methods.segmentation.occlusion import gather_evidence
from iris_core.methods.segmentation.proposal import Method
from iris_core.model.annotation import LID_REACH
from iris_core.model.geometry import Ring, pixel_grid, size_of, whole_box

RADIUS = 120  # of the limbus in the maps, whatever it is in the picture, so one set of lengths suits every camera
_BLACK = 12  # grey levels added before the logarithm, or the noise of dark pixels would pass for contrast
_EDGE = cv2.BORDER_REPLICATE
_DIRECTIONS = 8
_LASH_WIDTH, _LASH_LENGTH = 1.8, 6.0  # the line filter's standard deviations
_GLINT_SPAN = 61  # anything bright and wider than this is skin or sclera
_SHADE = 0.05  # a reflection in a lid's shade may be this much less bright
_SMOOTH_IRIS = 0.017  # the line contrast that 15% of a typical iris of MMU 1 exceeds
_LOGIT_LIMIT = 8.0


@dataclass(frozen=True, eq=False)
class Cues:
    """Maps of `box`, resampled so that the limbus has `RADIUS`. Contrasts are differences of log grey."""

    box: Box
    inside: Bools  # the ring, or everything if there is none
    darkness: Floats  # against the open iris at the same depth
    line: Floats  # the contrast of a dark line, less that of a spot
    shine: Floats  # brightness against both that and what lies around
    roughness: float  # how many times as strong as in a smooth iris this one's own crypts and furrows are
    # The networks' logits, or None where they were not asked.
    lid: Floats | None = None
    thicket: Floats | None = None
    lash: Floats | None = None
    glint: Floats | None = None

    def cell(self, point: Point) -> Point:
        """Where a point of the picture lies in the maps."""
        rows, columns = self.box
        return (point[0] - columns.start + 0.5) * self.scale - 0.5, (point[1] - rows.start + 0.5) * self.scale - 0.5

    @property
    def scale(self) -> float:
        """Cells to one pixel of the picture."""
        return float(self.inside.shape[1] / (self.box[1].stop - self.box[1].start))

    def in_picture(self, region: Bools) -> Bools:
        """A region of the maps, as the pixels of `box`."""
        rows, columns = self.box
        size = columns.stop - columns.start, rows.stop - rows.start
        return np.asarray(_resized(region.view(np.uint8) * np.uint8(255), size) > 127)

    def in_cells(self, region: Bools) -> Bools:
        """The reverse of `in_picture`."""
        return np.asarray(_resized(region.view(np.uint8) * np.uint8(255), size_of(self.inside)[::-1]) > 127)


def gather_cues(picture: Picture, ring: Ring | None, method: Method | None) -> Cues:
    """Without a `method`, as in blind marking, no network is asked. This takes tens of milliseconds."""
    size = size_of(picture.grey)
    if ring and not (ring.is_valid and picture.grey[ring.limbus.box(size)].size):
        ring = None
    box = ring.limbus.box(size, LID_REACH) if ring else whole_box(size)
    scale = RADIUS / (ring.limbus.r if ring else max(size) / 6)
    height, width = (max(2, round(side * scale)) for side in picture.grey[box].shape)
    grey = _resized(picture.grey[box], (width, height))
    levels = cv2.GaussianBlur(np.log(grey + np.float32(_BLACK)), (0, 0), 0.8)
    line = _line_contrast(levels)
    shine = levels - np.log(cv2.medianBlur(grey, _GLINT_SPAN) + np.float32(_BLACK))
    if ring is None:
        return Cues(box, np.ones(grey.shape, bool), float(np.median(levels)) - levels, line, shine, 1.0)

    local = ring.scaled(1, 0.5 - box[1].start, 0.5 - box[0].start).scaled(scale, -0.5, -0.5)
    logits = []
    if method:
        evidence = gather_evidence(picture.pixels, ring, method.load_networks())
        planes = evidence.lid, evidence.thicket, evidence.lash, evidence.glint
        logits = [_resized(plane.clip(-_LOGIT_LIMIT, _LOGIT_LIMIT), (width, height)) for plane in planes]
        covered = np.maximum(logits[0], logits[1]) > 0
    else:
        covered = np.zeros(grey.shape, bool)
        covered[: max(round(local.pupil.y), 0)] = True  # where the upper lid may be
    inside = local.mask((height, width))
    usual = _usual_levels(levels, local, covered)
    usual += _side_light(levels - usual, inside & ~covered)
    # Iris between lashes, or beside the pupil, is brighter than what lies around it too.
    shine = np.minimum(shine, levels - usual + _SHADE)
    open_lines = line[inside & ~covered]
    roughness = max(1.0, float(np.percentile(open_lines, 85)) / _SMOOTH_IRIS) if open_lines.size else 1.0
    return Cues(box, inside, usual - levels, line, shine, roughness, *logits)


def _usual_levels(levels: Floats, ring: Ring, covered: Bools) -> Floats:
    """For each cell, the median of the open iris at its depth."""
    maps = ring.strip_maps((12, 96))
    samples = cv2.remap(levels, *maps, cv2.INTER_LINEAR, borderMode=_EDGE)
    is_open = cv2.remap(covered.view(np.uint8), *maps, cv2.INTER_NEAREST, borderValue=(1,)) == 0
    medians = [np.median(row[own] if own.any() else row) for row, own in zip(samples, is_open, strict=True)]
    depth = ring.rough_depth(*pixel_grid(whole_box(size_of(levels))))
    return np.asarray(np.interp(depth, (np.arange(len(medians)) + 0.5) / len(medians), medians), np.float32)


def _side_light(excess: Floats, is_open: Bools) -> Floats:
    """A lamp at one side lights the iris unevenly. The even slope from its left third to its right, as one row."""
    x = np.arange(excess.shape[1], dtype=np.float32)
    columns = np.nonzero(is_open)[1]
    if not columns.size:
        return np.zeros_like(x)
    first, second = np.percentile(columns, (100 / 3, 200 / 3))
    sides = columns <= first, columns >= second
    (left, right), (at_left, at_right) = (
        [np.median(own[side]) for side in sides] for own in (columns, excess[is_open])
    )
    return np.asarray((at_right - at_left) / max(right - left, RADIUS) * (x - (left + right) / 2), np.float32)


def _line_contrast(levels: Floats) -> Floats:
    """A lash is dark across one direction only, and lighter on both of its sides. A crypt is dark across all."""
    responses = []
    for direction in range(_DIRECTIONS):
        kernel, (dx, dy) = _line_filter(np.pi * direction / _DIRECTIONS)
        along = cv2.filter2D(levels, -1, kernel)
        sides = [
            cv2.warpAffine(along, np.array([[1, 0, way * dx], [0, 1, way * dy]]), along.shape[::-1], borderMode=_EDGE)
            for way in (-1, 1)
        ]
        responses.append(np.minimum(*sides) - along)
    stack = np.array(responses)
    crosswise = np.roll(stack, _DIRECTIONS // 2, 0).clip(0)
    return np.asarray((stack - crosswise).max(0).clip(0))


@cache
def _line_filter(angle: float) -> tuple[Floats, Point]:
    """A blur along a direction, and the step from a lash's middle to the iris beside it."""
    half = round(2 * _LASH_LENGTH)
    y, x = np.mgrid[-half : half + 1, -half : half + 1]
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    kernel = np.exp(-((along / _LASH_LENGTH) ** 2 + (across / 0.6) ** 2) / 2).astype(np.float32)
    step = 2.5 * _LASH_WIDTH
    return kernel / kernel.sum(), (-step * np.sin(angle), step * np.cos(angle))


def _resized(plane: Bytes, size: tuple[int, int]) -> Bytes:
    """`size` is width, height."""
    return cv2.resize(plane, size, interpolation=cv2.INTER_AREA if size[0] < plane.shape[1] else cv2.INTER_LINEAR)
