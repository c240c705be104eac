"""What our exports say about a frame beside its pixels, so that it comes back as it was."""

import base64
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, get_args

import numpy as np

from iris_core.arrays import Size
from iris_core.model.annotation import Annotation, Beginning, Origin
from iris_core.model.geometry import Boundary
from iris_core.model.labels import Label

KEY = "iris_gui"  # in COCO's image entries and in labelme files
FARTHEST = 1e5  # pixels from the origin; beyond, a coordinate is no mark on any picture

_CHOICES = {
    "review": ("proposed", "accepted", "rejected", "disputed"),
    "origin": get_args(Beginning),
    "ring_origin": get_args(Origin),
    "mask_origin": get_args(Origin),
}


@dataclass(frozen=True)
class Provenance:
    review: str = "proposed"
    edited: bool = False
    pinned: bool = False
    author: str = ""
    changed_at: str = ""
    note: str = ""
    tags: tuple[str, ...] = ()
    origin: Beginning = "import"
    ring_origin: Origin = "import"
    mask_origin: Origin = "import"
    model: str = ""
    picture: str = ""  # names the content of the picture that was marked

    def __post_init__(self) -> None:
        for own in fields(self):
            value = getattr(self, own.name)
            if type(value) is not type(own.default) or value not in _CHOICES.get(own.name, [value]):
                raise ValueError(f"{own.name} cannot be {value!r}")
        "".join([self.author, self.changed_at, self.note, self.model, *self.tags]).encode()  # all must be storable text

    @staticmethod
    def from_fields(given: Mapping[str, Any]) -> "Provenance":
        """Raises `ValueError` or `TypeError` for a value of the wrong kind."""
        known = {own.name: given[own.name] for own in fields(Provenance) if own.name in given}
        known["tags"] = tuple(known.get("tags", ()))
        return Provenance(**known)

    @property
    def is_proposal(self) -> bool:
        """Nobody has marked or judged the frame."""
        return self.review == "proposed" and not self.edited

    def for_other_marks(self) -> "Provenance":
        """What still holds when the marks were changed in another tool."""
        kept = Provenance(edited=True, pinned=self.pinned, note=self.note, tags=self.tags)
        if self.review == "rejected":
            return replace(kept, review="rejected", author=self.author, changed_at=self.changed_at)
        return kept


def block(provenance: Provenance, annotation: Annotation | None, occluders: Label) -> dict[str, Any]:
    """What is written under `KEY`. The annotation holds what masks cannot: curves, and marks outside the ring."""
    if annotation is None:
        return asdict(provenance)
    return asdict(provenance) | {
        "occluders": int(occluders),
        "annotation": json.loads(annotation.to_json()),
        "painted": base64.b64encode(annotation.blob).decode(),
    }


def annotation_in(content: Mapping[str, Any], size: Size) -> tuple[Annotation, Label] | None:
    """The annotation of a `block`, and the occluders that were cut from its iris. Raises `ValueError` if damaged."""
    if "annotation" not in content:
        return None
    annotation = Annotation.from_json(json.dumps(content["annotation"]), base64.b64decode(content["painted"]))
    if annotation.size != size:
        raise ValueError("the marks are for a picture of another size")
    return annotation, Label(content["occluders"])


def near_points(numbers: Any, least: int = 1) -> Any:
    """Any nesting of x and y as an (n, 2) array. Raises `ValueError` for too few, or for one far from any image."""
    points = np.array(numbers, float).reshape(-1, 2)
    if len(points) < least or not (np.abs(points) < FARTHEST).all():
        raise ValueError(f"it needs {least} or more points near the image")
    return points


def sound_boundary(boundary: Boundary) -> Boundary:
    """The same boundary. Raises `ValueError` unless a project could store it."""
    near_points([boundary.x, boundary.y, boundary.r, 0])
    return Boundary.from_fields(boundary.to_fields())
