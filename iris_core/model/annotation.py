"""One frame's circles and occlusion, whether a network or a person made them."""

import hashlib
import json
import zlib
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from iris_core.arrays import Bools, Box, Bytes, Size
from iris_core.model.geometry import Boundary, Ring, pixel_grid, whole_box
from iris_core.model.labels import ANY_OCCLUDER, Label
from iris_core.model.lids import LidCurve, lid_height

Origin = Literal["proposal", "blank", "import", "copy"]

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
    origin: Origin = "proposal"
    model: str = ""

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
        return hashlib.sha256(self.to_json().encode() + self.painted.data).hexdigest()[:32]

    def to_json(self) -> str:
        """Everything but the painted bytes."""
        return json.dumps(
            {
                "size": self.size,
                "ring": self.ring and astuple(self.ring),
                "painted_box": self.painted.box,
                "upper_lid": self.upper_lid,
                "lower_lid": self.lower_lid,
                "origin": self.origin,
                "model": self.model,
            }
        )

    @staticmethod
    def from_json(text: str, painted: bytes) -> "Annotation":
        fields = json.loads(text)
        return Annotation(
            size=tuple(fields["size"]),
            ring=Ring(*(Boundary(*numbers) for numbers in fields["ring"])) if fields["ring"] else None,
            painted=Raster(tuple(fields["painted_box"]), painted),
            upper_lid=tuple(map(tuple, fields["upper_lid"])),
            lower_lid=tuple(map(tuple, fields["lower_lid"])),
            origin=fields["origin"],
            model=fields["model"],
        )
