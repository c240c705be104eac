"""A marked picture, in the form that the locator and the shape network learn from."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats
from iris_core.methods.segmentation.inputs import CROP_RADIUS
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Ring, pixel_grid, whole_box
from iris_core.model.labels import Label

_KEPT_RADIUS = 1.3 * CROP_RADIUS  # a crop needs no more, and sampling a larger iris would alias it


@dataclass(frozen=True)
class Example:
    pixels: Bytes  # grey or RGB
    ring: Ring | None = None  # None: there is no iris to find
    # Planes of 0..255: between the lids, whether that is known, clear of lashes too, whether that is known.
    planes: Bytes | None = None
    pupil_known: bool = True
    hidden_weight: float = 1.0  # how far the boundaries can be trusted behind the lids

    @staticmethod
    def of(pixels: Bytes, annotation: Annotation) -> "Example":
        """From a person's marks, which must have a ring. They say nothing of what lies outside the limbus."""
        assert annotation.ring
        flags = annotation.flags()
        known = annotation.ring.limbus.reach(*pixel_grid(whole_box(annotation.size))) < 1
        # An imported mask cannot tell what it leaves out, and single lashes and glints are the detail network's.
        between_lids = flags & int(Label.LID) == 0
        clear = flags & int(Label.LID | Label.LASH | Label.OTHER) == 0
        in_pupil = known & ~annotation.ring_mask()
        planes = stack_planes(between_lids, known & (clear | ~between_lids) & ~in_pupil, clear, known & ~in_pupil)
        return Example(pixels, annotation.ring, planes).shrunk()

    def shrunk(self) -> "Example":
        """No larger than the shape network can use."""
        if self.ring is None or self.planes is None or self.ring.limbus.r <= _KEPT_RADIUS:
            return self
        scale = _KEPT_RADIUS / self.ring.limbus.r
        pixels, planes = (
            cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            for image in (self.pixels, self.planes)
        )
        shift = (scale - 1) / 2
        return replace(self, pixels=pixels, planes=planes, ring=self.ring.scaled(scale, shift, shift))


def stack_planes(*planes: Bools | Floats) -> Bytes:
    return (np.dstack(planes) * 255.0).astype(np.uint8)
