"""One frame's circles and occlusion, whether a network or a person made them."""

import hashlib
import json
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import cv2
import numpy as np

from iris_core.arrays import Bools, Box, Bytes, Size
from iris_core.model.geometry import Boundary, Ring, pixel_grid, whole_box
from iris_core.model.labels import ANY_OCCLUDER, Label
from iris_core.model.lids import LidCurve, lid_height

Beginning = Literal["proposal", "blank", "import", "copy"]
Origin = Literal["model", "import", "copy", "hand"]

_BOX_FIELDS = ("left", "top", "width", "height")
LID_REACH = 1.3  # lids are marked out to this many limbus radii, so a nudged circle uncovers none


@dataclass(frozen=True)
class Raster:
    """Flags within their bounding box, compressed."""

    box: tuple[int, int, int, int] = (0, 0, 0, 0)  # left, top, width, height
    data: bytes = b""

    @staticmethod
    def of(flags: Bytes, left: int = 0, top: int = 0) -> "Raster":
        x, y, width, height = cv2.boundingRect(flags)
        if not width:
            return Raster()
        return Raster(
            (left + x, top + y, width, height), zlib.compress(flags[y : y + height, x : x + width].tobytes(), 2)
        )

    def expanded(self, size: Size) -> Bytes:
        flags = np.zeros(size, np.uint8)
        x, y, width, height = self.box
        if width:
            flags[y : y + height, x : x + width] = np.frombuffer(zlib.decompress(self.data), np.uint8).reshape(
                -1, width
            )
        return flags


@dataclass(frozen=True)
class Annotation:
    size: Size
    ring: Ring | None = None
    painted: Raster = Raster()
    upper_lid: LidCurve = ()
    lower_lid: LidCurve = ()
    origin: Beginning = "proposal"  # what the marks began as
    model: str = ""
    ring_origin: Origin = "model"  # who last set the boundaries
    mask_origin: Origin = "model"  # and who last changed the occlusion

    def corrected(self, **occlusion: Any) -> "Annotation":
        """With a person's change to `painted` or a lid. A stroke that changes nothing leaves the origin alone."""
        changed = replace(self, **occlusion)
        return self if changed == self else replace(changed, mask_origin="hand")

    def flags(self) -> Bytes:
        """Every pixel's `Label` bits, lid curves included."""
        flags = self.painted.expanded(self.size)
        if self.upper_lid or self.lower_lid:
            box = self.ring.limbus.box(self.size, LID_REACH) if self.ring else whole_box(self.size)
            flags[box] = self.with_lid_curves(flags[box], box)
        return flags

    def with_lid_curves(self, painted: Bytes, box: Box) -> Bytes:
        """The flags of one box, from its painted ones."""
        if not (self.upper_lid or self.lower_lid):
            return painted
        x, y = pixel_grid(box)
        covered = np.zeros(painted.shape, bool)
        if self.upper_lid:
            covered |= y < lid_height(self.upper_lid, x)
        if self.lower_lid:
            covered |= y > lid_height(self.lower_lid, x)
        if self.ring:
            covered &= self.ring.limbus.reach(x, y) <= LID_REACH
        covered &= painted & int(Label.LID_ERASED) == 0
        return np.asarray(painted | covered * np.uint8(Label.LID))

    def ring_mask(self) -> Bools:
        return self.ring.mask(self.size) if self.ring else np.zeros(self.size, bool)

    def iris_mask(self, occluders: Label = ANY_OCCLUDER) -> Bools:
        """True where the iris is visible."""
        flags = self.flags()
        return np.asarray((self.ring_mask() | (flags & int(Label.EXTRA_IRIS) > 0)) & (flags & int(occluders) == 0))

    def occlusion_mask(self, occluders: Label = ANY_OCCLUDER) -> Bools:
        """True where the ring is occluded."""
        return np.asarray(self.ring_mask() & (self.flags() & int(occluders) > 0))

    @cached_property
    def id(self) -> str:
        return annotation_id(self.to_json(), self.painted.data)

    @cached_property
    def shape_id(self) -> str:
        """The same for annotations that mark the same things, whoever made them."""
        return Annotation(self.size, self.ring, self.painted, self.upper_lid, self.lower_lid).id

    def to_json(self) -> str:
        """Everything but the painted bytes, as docs/project.md describes it."""
        return json.dumps(
            {
                "size": {"height": self.size[0], "width": self.size[1]},
                "ring": self.ring and {"pupil": self.ring.pupil.to_fields(), "limbus": self.ring.limbus.to_fields()},
                "painted_box": dict(zip(_BOX_FIELDS, self.painted.box, strict=True)),
                "upper_lid": [{"x": x, "y": y} for x, y in self.upper_lid],
                "lower_lid": [{"x": x, "y": y} for x, y in self.lower_lid],
                "origin": self.origin,
                "model": self.model,
                "ring_origin": self.ring_origin,
                "mask_origin": self.mask_origin,
            }
        )

    @staticmethod
    def from_json(text: str, painted: bytes) -> "Annotation":
        fields = json.loads(text)
        ring = fields["ring"]
        return Annotation(
            size=(fields["size"]["height"], fields["size"]["width"]),
            ring=ring and Ring(Boundary.from_fields(ring["pupil"]), Boundary.from_fields(ring["limbus"])),
            painted=Raster(tuple(fields["painted_box"][name] for name in _BOX_FIELDS), painted),
            upper_lid=tuple((point["x"], point["y"]) for point in fields["upper_lid"]),
            lower_lid=tuple((point["x"], point["y"]) for point in fields["lower_lid"]),
            origin=fields["origin"],
            model=fields["model"],
            ring_origin=fields["ring_origin"],
            mask_origin=fields["mask_origin"],
        )


def annotation_id(description: str, painted: bytes) -> str:
    """The name under which an annotation is stored, which is also its checksum."""
    return hashlib.sha256(description.encode() + painted).hexdigest()[:32]
