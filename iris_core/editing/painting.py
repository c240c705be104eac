"""Brush, polygon and fill."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from iris_core.arrays import Bools, Box, Bytes, Floats, Point
from iris_core.model.annotation import Annotation, Raster
from iris_core.model.geometry import clipped_box, pixel_grid, rewrap, unwrap, whole_box
from iris_core.model.labels import ANY_OCCLUDER, Label

_FILL_TOLERANCE = 14  # grey levels either side of the clicked pixel


@dataclass(frozen=True)
class Ink:
    label: Label
    erase: bool = False
    selective: bool = False  # take only bright pixels for a glint, and only dark ones otherwise


class Draft:
    """An annotation during one gesture. Each method returns the box that it may have changed."""

    def __init__(self, annotation: Annotation, grey: Bytes) -> None:
        self.annotation = annotation
        self.painted = annotation.painted.expanded(annotation.size)
        self._grey = grey

    def finished(self) -> Annotation:
        return self.annotation.corrected(painted=Raster.of(self.painted))

    def stroke(self, path: Floats, diameter: float, ink: Ink) -> Box:
        """Round-ended lines through `path`, (n, 2), unbroken however far apart its points are."""
        box = self._box_around(path, diameter / 2 + 1)
        covered = np.zeros(self.painted[box].shape, np.uint8)
        if not covered.size:
            return box
        local = path - (box[1].start, box[0].start)
        cv2.polylines(covered, [np.rint(np.r_[local[:1], local]).astype(np.int32)], False, (1,))
        if diameter > 1:
            # OpenCV's thick lines come only in odd widths, so the tip and its track are drawn as polygons.
            turn = np.linspace(0, 2 * np.pi, 32, endpoint=False)
            tip = (diameter - 1) / 2 * np.c_[np.cos(turn), np.sin(turn)]
            for start, end in zip(local, [*local[1:], local[-1]], strict=True):
                hull = cv2.convexHull(np.rint(16 * np.r_[start + tip, end + tip]).astype(np.int32))
                cv2.fillConvexPoly(covered, hull, (1,), shift=4)
        return self.mark(box, covered > 0, ink)

    def polygon(self, corners: Floats, ink: Ink) -> Box:
        box = self._box_around(corners, 1)
        covered = np.zeros(self.painted[box].shape, np.uint8)
        if covered.size:
            cv2.fillPoly(
                covered, [np.rint(16 * (corners - (box[1].start, box[0].start))).astype(np.int32)], (1,), shift=4
            )
        return self.mark(box, covered > 0, ink)

    def fill(self, seed: Point, ink: Ink) -> Box:
        """The connected region of about the clicked pixel's grey, within one iris radius of it."""
        box = self._box_around(np.array([seed]), self._radius)
        x, y = round(seed[0]) - box[1].start, round(seed[1]) - box[0].start
        grey = self._grey[box]
        if not (0 <= y < grey.shape[0] and 0 <= x < grey.shape[1]):
            return box
        similar = cv2.absdiff(grey, np.full_like(grey, grey[y, x])) <= _FILL_TOLERANCE
        parts = cv2.connectedComponents(similar.view(np.uint8))[1]
        return self.mark(box, parts == parts[y, x], ink)

    def toggle_region(self, region: Bools) -> Box:
        """Switch a region of the unwrap, such as a cluster, between iris and occlusion."""
        assert self.annotation.ring
        covered = rewrap(region.view(np.uint8), self.annotation.ring, self.annotation.size) > 0
        occluded = bool(2 * (self.annotation.occlusion_mask() & covered).sum() > covered.sum())
        return self.mark(
            whole_box(self.annotation.size), covered, Ink(ANY_OCCLUDER if occluded else Label.OTHER, occluded)
        )

    def mark(self, box: Box, covered: Bools, ink: Ink) -> Box:
        if not covered.any():
            return box
        if ink.selective:
            covered = covered & self._stands_out(box, bright=ink.label == Label.GLINT)
        painted, ring = self.painted[box], self.annotation.ring
        adds_iris = ink.label == Label.EXTRA_IRIS and not ink.erase
        cleared = ink.label if ink.erase else ANY_OCCLUDER if adds_iris else Label(0)
        painted[covered] &= 255 - int(cleared)
        if Label.LID in cleared:
            painted[covered & (self.annotation.with_lid_curves(painted, box) & int(Label.LID) > 0)] |= int(
                Label.LID_ERASED
            )
        if not ink.erase:
            painted[covered & ~ring.covers(box) if adds_iris and ring else covered] |= int(ink.label)
        return box

    def _stands_out(self, box: Box, *, bright: bool) -> Bools:
        grey = self._grey[box]
        if bright:
            return np.asarray(grey > self._iris_grey + 0.55 * (255 - self._iris_grey))
        # A lash is darker than the iris just beside it; a thicket of them is darker than any iris.
        reach = max(3, round(self._radius / 22))
        wider = self._box_around(np.array([[box[1].start, box[0].start], [box[1].stop, box[0].stop]]), 2 * reach)
        beside = cv2.morphologyEx(self._grey[wider], cv2.MORPH_CLOSE, np.ones((2 * reach + 1,) * 2, np.uint8))
        beside = beside[box[0].start - wider[0].start :, box[1].start - wider[1].start :][: len(grey), : grey.shape[1]]
        dark = ((grey < 0.7 * beside) & (grey < 0.72 * self._iris_grey)) | (grey < 0.4 * self._iris_grey)
        ring = self.annotation.ring
        return np.asarray(dark & (ring.pupil.reach(*pixel_grid(box)) > 1) if ring else dark)

    @cached_property
    def _iris_grey(self) -> float:
        ring = self.annotation.ring
        return float(np.median(unwrap(self._grey, ring)[8:-8, 230:] if ring else self._grey[::8, ::8]))

    @property
    def _radius(self) -> float:
        return self.annotation.ring.limbus.r if self.annotation.ring else min(self.annotation.size) / 4

    def _box_around(self, points: Floats, margin: float) -> Box:
        (left, top), (right, bottom) = points.min(0) - margin, points.max(0) + margin
        return clipped_box(left, top, right, bottom, self.annotation.size)
