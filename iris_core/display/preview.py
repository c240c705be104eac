"""The pictures of a frame that is being edited, kept current box by box so that a stroke costs little."""

import cv2
import numpy as np

from iris_core.arrays import Box, Bytes
from iris_core.dataset.pictures import Picture
from iris_core.display.overlay import Look, coloured, disagreement, shades, toned
from iris_core.editing.painting import Draft
from iris_core.model.annotation import LID_REACH, Annotation
from iris_core.model.geometry import clipped_box, unwrap, whole_box
from iris_core.model.labels import Label


class Preview:
    """`image` and `strip` are grey or RGB. `overlay` and `strip_overlay` are premultiplied RGBA."""

    def __init__(self, picture: Picture, annotation: Annotation, look: Look, against: Annotation | None = None) -> None:
        """With `against`, the image shows where that annotation's mask differs from this one's."""
        self.grey, self._look = picture.grey, look
        self.image = toned(picture.grey if picture.rgb is None else picture.rgb, look)
        if against:
            self.image = disagreement(toned(picture.grey, look), against.iris_mask(), annotation.iris_mask())
        self.strip: Bytes | None = None
        self.strip_overlay: Bytes | None = None
        self.show(annotation)

    def show(self, annotation: Annotation) -> None:
        self.draft = Draft(annotation, self.grey)
        self._shaded = np.zeros(annotation.size, np.uint8)
        self.overlay = np.zeros((*annotation.size, 4), np.uint8)
        ring = annotation.ring
        self._maps = ring.strip_maps() if ring and ring.is_valid else None
        self.strip = unwrap(self.image, ring) if ring and self._maps else None
        left, top, width, height = annotation.painted.box
        self.refresh((slice(top, top + height), slice(left, left + width)))
        if annotation.upper_lid or annotation.lower_lid:
            self.refresh(ring.limbus.box(annotation.size, LID_REACH) if ring else whole_box(annotation.size))

    def refresh(self, box: Box) -> None:
        """After the draft has changed within `box`."""
        annotation, (rows, columns) = self.draft.annotation, box
        self._shaded[box] = shades(annotation, self.draft.painted, box)
        # An outline depends on the pixels around it.
        inner, outer = (
            clipped_box(columns.start - rim, rows.start - rim, columns.stop + rim, rows.stop + rim, annotation.size)
            for rim in (1, 2)
        )
        within = tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(inner, outer, strict=True))
        self.overlay[inner] = coloured(self._shaded[outer], self._look)[within]
        if self._maps:
            unwrapped = cv2.remap(self._shaded, *self._maps, cv2.INTER_NEAREST, borderValue=(int(Label.OTHER),))
            self.strip_overlay = coloured(unwrapped, self._look)
