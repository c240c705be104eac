"""Brush, polygon and fill."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from iris_core.arrays import Bools, Box, Bytes, Floats, Point
from iris_core.editing.picking import USUAL_SENSITIVITY, similar_region
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation, Layer
from iris_core.model.geometry import clipped_box, pixel_grid, rewrap, unwrap, whole_box
from iris_core.model.labels import ANY_OCCLUDER, MAX_OWN_CLASSES, Label
from iris_core.model.raster import Raster
from iris_core.model.vocabulary import OwnClass

EVERYTHING = ANY_OCCLUDER | Label.EXTRA_IRIS  # erasing it takes a project's own classes too

_SHIFT = 4  # OpenCV draws at this many binary places
_OPEN_IRIS = np.s_[8:-8, 230:]  # of the unwrap: the lower half, away from the rims


@dataclass(frozen=True)
class Ink:
    label: Label | OwnClass
    erase: bool = False


@dataclass(frozen=True, eq=False)
class Patch:
    """Some of the pixels of a box."""

    box: Box
    covered: Bools


class Draft:
    """An annotation during one gesture. Each method that marks returns the box that it may have changed."""

    def __init__(self, annotation: Annotation, grey: Bytes) -> None:
        self.annotation = annotation
        self.painted = annotation.painted.expanded(annotation.size)
        self.layers = {layer.name: layer.raster.expanded(annotation.size) for layer in annotation.layers}
        self.hiding = {layer.name for layer in annotation.layers if layer.hides_iris}
        self._grey = grey

    def finished(self) -> Annotation:
        layers = (Layer(name, Raster.of(plane), name in self.hiding) for name, plane in self.layers.items())
        layered = self.annotation.with_layers(layers)
        return self.annotation.corrected(painted=Raster.of(self.painted), layers=layered.layers)

    def stroke(self, path: Floats, diameter: float, ink: Ink) -> Box:
        """Along `path`, (n, 2), with a round tip of `diameter` pixels."""
        return self.mark(self.track(path, diameter), ink)

    def track(self, path: Floats, diameter: float) -> Patch:
        """What a stroke covers: round-ended lines, unbroken however far apart the points of `path` are."""
        box = self._box_around(path, diameter / 2 + 1)
        covered = np.zeros(self.painted[box].shape, np.uint8)
        if not covered.size:
            return Patch(box, covered > 0)
        local = path - (box[1].start, box[0].start)
        cv2.polylines(covered, [np.rint(np.r_[local[:1], local]).astype(np.int32)], False, (1,))
        if diameter > 1:
            # OpenCV's thick lines come only in odd widths, so the tip and its track are drawn as polygons.
            turn = np.linspace(0, 2 * np.pi, 32, endpoint=False)
            tip = (diameter - 1) / 2 * np.c_[np.cos(turn), np.sin(turn)]
            for start, end in zip(local, [*local[1:], local[-1]], strict=True):
                hull = cv2.convexHull(_fixed_point(np.r_[start + tip, end + tip]))
                cv2.fillConvexPoly(covered, hull, (1,), shift=_SHIFT)
        return Patch(box, covered > 0)

    def polygon(self, corners: Floats, ink: Ink) -> Box:
        """Within `corners`, (n, 2)."""
        box = self._box_around(corners, 1)
        covered = np.zeros(self.painted[box].shape, np.uint8)
        if covered.size:
            cv2.fillPoly(covered, [_fixed_point(corners - (box[1].start, box[0].start))], (1,), shift=_SHIFT)
        return self.mark(Patch(box, covered > 0), ink)

    def fill(self, seed: Point, ink: Ink, sensitivity: float = USUAL_SENSITIVITY) -> Box:
        """The region that looks like the clicked pixel, within one iris radius and on its side of the rims."""
        box = self._box_around(np.array([seed]), self._radius)
        x, y = round(seed[0]) - box[1].start, round(seed[1]) - box[0].start
        grey, ring = self._grey[box], self.annotation.ring
        if not (0 <= y < grey.shape[0] and 0 <= x < grey.shape[1]):
            return box
        zones = np.zeros(grey.shape, np.uint8)
        for boundary in (ring.pupil, ring.limbus) if ring else ():
            zones += boundary.reach(*pixel_grid(box)) > 1
        region = similar_region(grey, (x, y), zones == zones[y, x], self._radius, self._iris_grey, sensitivity)
        return self.mark(Patch(box, region), ink)

    def toggle_region(self, region: Bools) -> Box:
        """Switch a region of the unwrap, such as a cluster, between iris and occlusion."""
        assert self.annotation.ring
        covered = rewrap(region.view(np.uint8), self.annotation.ring, self.annotation.size) > 0
        occluded = bool(2 * (self.annotation.occlusion_mask() & covered).sum() > covered.sum())
        ink = Ink(ANY_OCCLUDER, erase=True) if occluded else Ink(Label.OTHER)
        return self.mark(Patch(whole_box(self.annotation.size), covered), ink)

    def mark(self, patch: Patch, ink: Ink) -> Box:
        box, covered = patch.box, patch.covered
        if not covered.any():
            return box
        ring = self.annotation.ring
        if isinstance(ink.label, OwnClass):
            self._layer(ink.label)[box][covered] = not ink.erase
        elif ink.erase:
            self._erase(patch, ink.label)
        elif ink.label == Label.EXTRA_IRIS:
            self._erase(patch, ANY_OCCLUDER)
            self.painted[box][covered & ~ring.covers(box) if ring else covered] |= int(ink.label)
        else:
            self.painted[box][covered] |= int(ink.label)
        return box

    def _erase(self, patch: Patch, labels: Label) -> None:
        painted = self.painted[patch.box]
        painted[patch.covered] &= 255 - int(labels)
        if Label.LID in labels:
            under_a_curve = self.annotation.with_lid_curves(painted, patch.box) & int(Label.LID) > 0
            painted[patch.covered & under_a_curve] |= int(Label.LID_ERASED)
        for name, plane in self.layers.items():
            if labels == EVERYTHING or (labels == ANY_OCCLUDER and name in self.hiding):
                plane[patch.box][patch.covered] = 0

    def _layer(self, own: OwnClass) -> Bytes:
        if own.name not in self.layers:
            if len(self.layers) >= MAX_OWN_CLASSES:
                raise UserError(f"A frame can hold {MAX_OWN_CLASSES} of a project's own classes.")
            self.layers[own.name] = np.zeros(self.annotation.size, np.uint8)
            if own.hides_iris:
                self.hiding.add(own.name)
        return self.layers[own.name]

    @cached_property
    def _iris_grey(self) -> float:
        ring = self.annotation.ring
        return float(np.median(unwrap(self._grey, ring)[_OPEN_IRIS] if ring else self._grey[::8, ::8]))

    @property
    def _radius(self) -> float:
        return self.annotation.ring.limbus.r if self.annotation.ring else min(self.annotation.size) / 4

    def _box_around(self, points: Floats, margin: float) -> Box:
        (left, top), (right, bottom) = points.min(0) - margin, points.max(0) + margin
        return clipped_box(left, top, right, bottom, self.annotation.size)


def _fixed_point(points: Floats) -> Floats:
    return np.asarray(np.rint(points * 2**_SHIFT), np.int32)
