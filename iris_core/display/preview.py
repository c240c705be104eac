"""The pictures of a frame that is being edited, kept current box by box so that a stroke costs little."""

from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Box, Bytes, Point
from iris_core.dataset.pictures import Picture
from iris_core.display.overlay import (
    FREED_COLOUR,
    LABEL_COLOURS,
    OUTSIDE,
    OWN_CLASS,
    TAKEN_COLOUR,
    Appearance,
    coloured,
    disagreement,
    highlighted,
    lifted,
    toned,
)
from iris_core.editing.painting import Draft, Ink, Patch
from iris_core.model.annotation import LID_REACH, Annotation
from iris_core.model.geometry import box_around, clipped_box, unwrap, unwrap_flags, whole_box
from iris_core.model.labels import ANY_OCCLUDER, Label


@dataclass(frozen=True, eq=False)
class Highlight:
    """What a click would change, as premultiplied RGBA for the image and for the unwrap."""

    overlay: Bytes
    corner: Point  # of `overlay`, in the image
    strip_overlay: Bytes | None

    @staticmethod
    def of(patch: Patch, ink: Ink, annotation: Annotation) -> "Highlight | None":
        x, y, width, height = cv2.boundingRect(patch.covered.view(np.uint8))
        if not width:
            return None
        colour = LABEL_COLOURS[Label.GLINT] if ink.label == Label.GLINT else TAKEN_COLOUR
        colour = FREED_COLOUR if ink.erase else colour
        region = np.ascontiguousarray(patch.covered[y : y + height, x : x + width])
        left, top = patch.box[1].start + x, patch.box[0].start + y
        strip = None
        if annotation.ring:
            strip = highlighted(unwrap_flags(region.view(np.uint8), annotation.ring.scaled(1, -left, -top)) > 0, colour)
        return Highlight(highlighted(region, colour), (left, top), strip)


class Preview:
    """`image` and `strip` are grey or RGB. `overlay` and `strip_overlay` are premultiplied RGBA."""

    def __init__(
        self, picture: Picture, annotation: Annotation, appearance: Appearance, against: Annotation | None = None
    ) -> None:
        """With `against`, the image shows where that annotation's mask differs from this one's."""
        self.grey, self.appearance = picture.grey, appearance
        pixels = picture.grey if against else picture.pixels
        self.image = toned(lifted(pixels, annotation.ring) if appearance.lifts_iris else pixels, appearance)
        if against:
            self.image = disagreement(self.image, against.iris_mask(), annotation.iris_mask())
        self.strip: Bytes | None = None
        self.strip_overlay: Bytes | None = None
        self.show(annotation)

    def show(self, annotation: Annotation) -> None:
        self.draft = Draft(annotation, self.grey)
        self._at_first = np.zeros(annotation.size, np.uint8)
        self._at_first[annotation.painted.slices] = self.draft.painted[annotation.painted.slices]
        self._shaded = np.zeros(annotation.size, np.uint8)
        self.overlay = np.zeros((*annotation.size, 4), np.uint8)
        self.marked_box: Box | None = None  # beyond it, `overlay` is clear
        ring = annotation.ring
        self._maps = ring.strip_maps() if ring and ring.is_valid else None
        self.strip = unwrap(self.image, ring) if ring and self._maps else None
        for raster in (annotation.painted, *(layer.raster for layer in annotation.layers)):
            self.refresh(raster.slices)
        if annotation.upper_lid or annotation.lower_lid:
            self.refresh(ring.limbus.box(annotation.size, LID_REACH) if ring else whole_box(annotation.size))

    def refresh(self, box: Box) -> None:
        """After the draft has changed within `box`."""
        size, (rows, columns) = self.draft.annotation.size, box
        self._shaded[box] = self._shades(box)
        # An outline depends on the pixels around it.
        inner, outer = (
            clipped_box(columns.start - rim, rows.start - rim, columns.stop + rim, rows.stop + rim, size)
            for rim in (1, 2)
        )
        within = tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(inner, outer, strict=True))
        self.marked_box = box_around(self.marked_box or outer, outer)
        names = tuple(self.draft.layers)
        self.overlay[inner] = coloured(self._shaded[outer], self.appearance, names)[within]
        if self._maps:
            unwrapped = cv2.remap(self._shaded, *self._maps, cv2.INTER_NEAREST, borderValue=(int(Label.OTHER),))
            self.strip_overlay = coloured(unwrapped, self.appearance, names)

    def _shades(self, box: Box) -> Bytes:
        """Indices into the palette."""
        draft, ring = self.draft, self.draft.annotation.ring
        shades = draft.annotation.with_lid_curves(draft.painted[box], box).copy()
        for place, (name, plane) in enumerate(draft.layers.items()):
            shows = plane[box] > 0
            if name not in draft.hiding:
                shows &= shades & (int(ANY_OCCLUDER) | OWN_CLASS) == 0
            shades[shows] = OWN_CLASS + place
        if ring is None or not shades.any():
            return shades
        outside = ~ring.covers(box)
        # Marks outside the ring change no mask. Those just painted show, or the brush would seem dead there.
        is_hidden = outside & (draft.painted[box] == self._at_first[box]) & (shades < OWN_CLASS)
        shades &= 255 - is_hidden * np.uint8(ANY_OCCLUDER)
        return np.asarray(shades | outside * np.uint8(OUTSIDE))
