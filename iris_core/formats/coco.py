"""COCO. We write run-length masks, since its polygons cannot hold the pupil's hole."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np

from iris_core.arrays import Bools, Size
from iris_core.errors import UserError
from iris_core.formats.incoming import Incoming, Marks, parsing, require_size
from iris_core.formats.provenance import KEY, Provenance, annotation_in, block, near_points, sound_boundary
from iris_core.formats.shapes import OCCLUDER_NAMED, Shape, polygon_region, region_of_runs, runs_of
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Boundary
from iris_core.model.labels import Label

CATEGORIES = ("iris", *OCCLUDER_NAMED)


def regions(annotation: Annotation, occluders: Label) -> dict[str, Bools]:
    """The non-empty masks, each (height, width), by category."""
    masks = [annotation.iris_mask(occluders), *map(annotation.occlusion_mask, OCCLUDER_NAMED.values())]
    return {name: mask for name, mask in zip(CATEGORIES, masks, strict=True) if mask.any()} | annotation.layer_masks()


def image_entry(
    image: str, annotation: Annotation, occluders: Label, provenance: Provenance, *, with_masks: bool = True
) -> dict[str, Any]:
    """One image and its objects, for `document`."""
    from pycocotools.mask import encode

    height, width = annotation.size
    objects = [
        {
            "category_id": name,  # `document` numbers it
            "segmentation": {
                "size": [height, width],
                "counts": encode(np.asfortranarray(mask, np.uint8))["counts"].decode(),
            },
            "area": int(mask.sum()),
            "bbox": cv2.boundingRect(mask.view(np.uint8)),
            "iscrowd": 0,
        }
        for name, mask in (regions(annotation, occluders) if with_masks else {}).items()
    ]
    ring = annotation.ring
    return {
        "file_name": image,
        "width": width,
        "height": height,
        "ring": ring and [[part.x, part.y, part.r, part.stretch, part.skew] for part in (ring.pupil, ring.limbus)],
        KEY: block(provenance, annotation if with_masks else None, occluders),
        "objects": objects,
    }


def document(entries: list[dict[str, Any]]) -> dict[str, Any]:
    objects = [found | {"image_id": number} for number, entry in enumerate(entries, 1) for found in entry["objects"]]
    names = [*CATEGORIES, *sorted({found["category_id"] for found in objects} - set(CATEGORIES))]
    objects = [found | {"category_id": names.index(found["category_id"]) + 1} for found in objects]
    return {
        "info": {"description": "Iris masks from Iris GUI"},
        "categories": [{"id": number, "name": name} for number, name in enumerate(names, 1)],
        "images": [
            {"id": n, **{k: v for k, v in entry.items() if k != "objects"}} for n, entry in enumerate(entries, 1)
        ],
        "annotations": [{"id": number, **found} for number, found in enumerate(objects, 1)],
    }


def entries(content: Any, source: str) -> list[Incoming]:
    """One for each image that has objects, or that we exported."""
    with parsing("COCO"):
        names = {category["id"]: str(category["name"]) for category in content["categories"]}
        objects: dict[object, list[tuple[str, Any]]] = {image["id"]: [] for image in content["images"]}
        if len(objects) < len(content["images"]):
            raise ValueError("two images have one id")
        for found in content["annotations"]:
            objects[found["image_id"]].append((names[found["category_id"]], found.get("segmentation")))
        return [
            described(Incoming(_image_name(image), "shapes", source, partial(_read, image, own)), image, dict(own))
            for image, own in zip(content["images"], objects.values(), strict=True)
            if own or KEY in image
        ]


def described(entry: Incoming, content: Any, labels: Iterable[str]) -> Incoming:
    """With what an image entry or a labelme file shows at a glance. One of ours explains its own classes."""
    ours = content.get(KEY, {})
    explained = {layer["name"] for layer in ours.get("annotation", {}).get("layers", [])}
    return replace(entry, labels=frozenset(labels) - explained, picture=str(ours.get("picture", "")))


def _image_name(image: Any) -> str:
    extra = image.get("extra")  # where Roboflow keeps the name that was uploaded
    return str(extra["name"] if isinstance(extra, dict) and "name" in extra else image["file_name"])


def _read(image: Any, objects: list[tuple[str, Any]], size: Size, marks: Marks) -> None:
    with parsing("COCO"):
        require_size((image.get("height") or size[0], image.get("width") or size[1]), size)
        shapes = [_shape(label, segmentation, size) for label, segmentation in objects if segmentation]
        if objects and not shapes:
            raise UserError("it has only boxes, and no outlines or masks")
        if image.get("ring"):
            marks.pupil, marks.limbus = (sound_boundary(Boundary(*map(float, numbers))) for numbers in image["ring"])
        if KEY in image:
            take_own(image[KEY], shapes, size, marks)
        if marks.whole is None:
            marks.shapes += shapes


def take_own(content: Any, shapes: list[Shape], size: Size, marks: Marks, *, same_ring: bool = True) -> None:
    """Takes what we wrote under `KEY`, as far as it still describes `shapes`: another tool may have changed them."""
    marks.provenance = Provenance.from_fields(content)
    stored = annotation_in(content, size)
    if stored:
        marks.own_classes |= {layer.name: layer.hides_iris for layer in stored[0].layers}
    written = regions(*stored) if stored else {}
    is_unchanged = sorted(shape.label for shape in shapes) == sorted(written) and all(
        np.array_equal(shape.region, written[shape.label]) for shape in shapes
    )
    if not (is_unchanged and same_ring):
        marks.provenance = marks.provenance.for_other_marks()
        if stored and stored[0].ring and same_ring:
            marks.pupil, marks.limbus = stored[0].ring.pupil, stored[0].ring.limbus
    elif stored:
        marks.whole = stored[0]


def _shape(label: str, segmentation: Any, size: Size) -> Shape:
    if isinstance(segmentation, list):
        is_flat = not isinstance(segmentation[0], list)
        polygons = [near_points(corners, 3) for corners in ([segmentation] if is_flat else segmentation)]
        return Shape(label, polygon_region(polygons, size), np.concatenate(polygons) - 0.5)
    require_size(tuple(segmentation["size"]), size)
    counts = segmentation["counts"]
    return Shape(label, region_of_runs(runs_of(counts) if isinstance(counts, str) else counts, size))
