"""One frame's circles and occlusion, whether a network or a person made them."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from iris_core.arrays import Bools, Box, Bytes, Size
from iris_core.model.checking import number, require, whole_number
from iris_core.model.geometry import Boundary, Ring, pixel_grid, whole_box
from iris_core.model.labels import ANY_OCCLUDER, MAX_NAME_LENGTH, MAX_OWN_CLASSES, Label
from iris_core.model.lids import LidCurve, lid_height
from iris_core.model.raster import Raster

Beginning = Literal["proposal", "blank", "import", "copy"]
Origin = Literal["model", "import", "copy", "hand"]

LID_REACH = 1.3  # lids are marked out to this many limbus radii, so a nudged circle uncovers none
MAX_PIXELS = 64_000_000
MAX_SIDE = 32_000  # OpenCV's remap addresses pixels with 16 bits
_NOTHING = Raster()
_ALL_LABELS = sum(Label)
_LID_HANDLES = range(3, 10)  # a parabola needs three, and a polynomial through many more swings wildly


@dataclass(frozen=True)
class Layer:
    """Where one of a project's own classes is marked. It goes by name, so it means the same in any project."""

    name: str
    raster: Raster  # 1 where it is marked
    hides_iris: bool = True  # then masks and templates count it as `Label.OTHER`


@dataclass(frozen=True)
class Annotation:
    size: Size
    ring: Ring | None = None
    painted: Raster = _NOTHING
    upper_lid: LidCurve = ()
    lower_lid: LidCurve = ()
    origin: Beginning = "proposal"  # what the marks began as
    model: str = ""
    ring_origin: Origin = "model"  # who last set the boundaries
    mask_origin: Origin = "model"  # and who last changed the occlusion
    layers: tuple[Layer, ...] = ()  # in the order of their names, and none empty

    def corrected(self, **occlusion: Any) -> "Annotation":
        """With a person's change to `painted`, `layers` or a lid. One that changes nothing leaves the origin alone."""
        changed = replace(self, **occlusion)
        return self if changed == self else replace(changed, mask_origin="hand")

    def with_layers(self, layers: Iterable[Layer]) -> "Annotation":
        """With these in place of any layers of the same names. An empty one removes its class."""
        by_name = {layer.name: layer for layer in (*self.layers, *layers)}
        return replace(self, layers=tuple(by_name[name] for name in sorted(by_name) if by_name[name].raster.data))

    def layer_masks(self) -> dict[str, Bools]:
        """Where each of the project's own classes is marked, by name."""
        return {layer.name: layer.raster.expanded(self.size) > 0 for layer in self.layers}

    def flags(self) -> Bytes:
        """Every pixel's `Label` bits, with the lid curves and the layers that hide the iris."""
        flags = self.painted.expanded(self.size)
        for layer in self.layers:
            if layer.hides_iris:
                flags |= layer.raster.expanded(self.size) * np.uint8(Label.OTHER)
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
        iris = self.ring_mask()
        marked = self.painted.slices
        iris[marked] |= flags[marked] & int(Label.EXTRA_IRIS) > 0
        iris &= flags & int(occluders) == 0
        return iris

    def occlusion_mask(self, occluders: Label = ANY_OCCLUDER) -> Bools:
        """True where the ring is occluded."""
        return np.asarray(self.ring_mask() & (self.flags() & int(occluders) > 0))

    @property
    def blob(self) -> bytes:
        """What is stored beside `to_json`: the painted bytes, then each layer's."""
        return b"".join([self.painted.data, *(layer.raster.data for layer in self.layers)])

    @cached_property
    def id(self) -> str:
        return annotation_id(self.to_json(), self.blob)

    @cached_property
    def shape_id(self) -> str:
        """The same for annotations that mark the same things, whoever made them."""
        return Annotation(self.size, self.ring, self.painted, self.upper_lid, self.lower_lid, layers=self.layers).id

    def to_json(self) -> str:
        """Everything but the `blob`, as docs/project.md describes it."""
        fields: dict[str, Any] = {
            "size": {"height": self.size[0], "width": self.size[1]},
            "ring": self.ring and {"pupil": self.ring.pupil.to_fields(), "limbus": self.ring.limbus.to_fields()},
            "painted_box": self.painted.box_fields(),
            "upper_lid": [{"x": x, "y": y} for x, y in self.upper_lid],
            "lower_lid": [{"x": x, "y": y} for x, y in self.lower_lid],
            "origin": self.origin,
            "model": self.model,
            "ring_origin": self.ring_origin,
            "mask_origin": self.mask_origin,
        }
        if self.layers:
            fields["layers"] = [
                {
                    "name": layer.name,
                    "hides_iris": layer.hides_iris,
                    "box": layer.raster.box_fields(),
                    "bytes": len(layer.raster.data),
                }
                for layer in self.layers
            ]
        return json.dumps(fields)

    @staticmethod
    def from_json(text: str, blob: bytes, *, check_pixels: bool = True) -> "Annotation":
        """Raises `ValueError` for whatever is not an annotation that makes sense. Its pixels take longest to check."""
        try:
            annotation = _annotation_from(json.loads(text), blob)
        except (KeyError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError("a field of the marks is missing or of the wrong kind") from error
        if check_pixels:
            annotation.painted.check(highest=_ALL_LABELS)
            for layer in annotation.layers:
                layer.raster.check(highest=1)
        return annotation


def _annotation_from(fields: dict[str, Any], blob: bytes) -> Annotation:
    height, width = (whole_number(fields["size"][side], 1, MAX_SIDE) for side in ("height", "width"))
    require(height * width <= MAX_PIXELS, "the picture is too large")
    require(fields["origin"] in get_args(Beginning), "unknown origin")
    require(all(fields[name] in get_args(Origin) for name in ("ring_origin", "mask_origin")), "unknown origin")
    require(isinstance(fields["model"], str), "the model has no name")
    ring = None
    if fields["ring"] is not None:
        ring = Ring(Boundary.from_fields(fields["ring"]["pupil"]), Boundary.from_fields(fields["ring"]["limbus"]))
    layers, painted = _layers_from(fields.get("layers", []), blob, (height, width))
    return Annotation(
        size=(height, width),
        ring=ring,
        painted=Raster.from_fields(fields["painted_box"], painted, (height, width)),
        upper_lid=_lid_from(fields["upper_lid"]),
        lower_lid=_lid_from(fields["lower_lid"]),
        origin=fields["origin"],
        model=fields["model"],
        ring_origin=fields["ring_origin"],
        mask_origin=fields["mask_origin"],
        layers=layers,
    )


def _layers_from(described: list[dict[str, Any]], blob: bytes, size: Size) -> tuple[tuple[Layer, ...], bytes]:
    """The layers at the end of `blob`, and the painted bytes before them."""
    require(len(described) <= MAX_OWN_CLASSES, "too many classes")
    names = [fields["name"] for fields in described]
    require(all(isinstance(name, str) and 0 < len(name) <= MAX_NAME_LENGTH for name in names), "a class has no name")
    require(names == sorted(set(names)), "the classes are repeated or out of order")
    layers: list[Layer] = []
    for fields in reversed(described):
        require(isinstance(fields["hides_iris"], bool), "hides_iris is neither true nor false")
        start = len(blob) - whole_number(fields["bytes"], 1, len(blob))
        raster = Raster.from_fields(fields["box"], blob[start:], size)
        layers.insert(0, Layer(fields["name"], raster, fields["hides_iris"]))
        blob = blob[:start]
    return tuple(layers), blob


def _lid_from(handles: list[dict[str, Any]]) -> LidCurve:
    curve = tuple((number(handle["x"]), number(handle["y"])) for handle in handles)
    if curve:
        require(len(curve) in _LID_HANDLES, "a lid has too few or too many handles")
        require(len({x for x, _ in curve}) == len(curve) and list(curve) == sorted(curve), "a lid folds over")
    return curve


def annotation_id(description: str, blob: bytes) -> str:
    """The name under which an annotation is stored, which is also its checksum."""
    return hashlib.sha256(description.encode() + blob).hexdigest()[:32]
