"""COCO, with run-length masks, since its polygons cannot hold the pupil's hole."""

from dataclasses import astuple
from functools import partial
from typing import Any

import cv2
import numpy as np

from iris_core.arrays import Bools, Size
from iris_core.formats.incoming import Incoming, Marks, parsing, plain_name
from iris_core.formats.masks import require_size
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Boundary, Ring
from iris_core.model.labels import OCCLUDERS, Label, label_name

CATEGORIES = ("iris", *map(label_name, OCCLUDERS))


def regions(annotation: Annotation, occluders: Label) -> dict[str, Bools]:
    """The non-empty masks, by category."""
    masks = [annotation.iris_mask(occluders), *(annotation.occlusion_mask(label) for label in OCCLUDERS)]
    return {name: mask for name, mask in zip(CATEGORIES, masks, strict=True) if mask.any()}


def image_entry(image: str, annotation: Annotation, occluders: Label) -> dict[str, Any]:
    height, width = annotation.size
    objects = [
        {
            "category_id": CATEGORIES.index(name) + 1,
            "segmentation": {"size": [height, width], "counts": run_lengths(mask)},
            "area": int(mask.sum()),
            "bbox": cv2.boundingRect(mask.view(np.uint8)),
            "iscrowd": 0,
        }
        for name, mask in regions(annotation, occluders).items()
    ]
    ring = annotation.ring and astuple(annotation.ring)
    return {"file_name": image, "width": width, "height": height, "ring": ring, "objects": objects}


def document(entries: list[dict[str, Any]]) -> dict[str, Any]:
    objects = [found | {"image_id": number} for number, entry in enumerate(entries, 1) for found in entry["objects"]]
    return {
        "info": {"description": "Iris masks from Iris GUI"},
        "categories": [{"id": number, "name": name} for number, name in enumerate(CATEGORIES, 1)],
        "images": [
            {"id": n, **{k: v for k, v in entry.items() if k != "objects"}} for n, entry in enumerate(entries, 1)
        ],
        "annotations": [{"id": number, **found} for number, found in enumerate(objects, 1)],
    }


def run_lengths(mask: Bools) -> str:
    """COCO's compressed form: column-major runs, zeros first, each less the one before last, five bits a letter."""
    flat = mask.ravel("F")
    runs = np.diff(np.flatnonzero(np.diff(flat, prepend=False, append=not flat[-1])), prepend=0).tolist()
    letters = []
    for index, run in enumerate(runs):
        value, more = run - (runs[index - 2] if index > 2 else 0), True
        while more:
            value, low = value >> 5, value & 31
            more = value != (-1 if low & 16 else 0)
            letters.append(chr(48 + low + 32 * more))
    return "".join(letters)


def _runs_of(letters: str) -> list[int]:
    runs: list[int] = []
    value = bits = 0
    for letter in letters:
        code = ord(letter) - 48
        value, bits = value | (code & 31) << bits, bits + 5
        if bits > 40:
            raise ValueError("run too long")
        if not code & 32:
            runs.append(value - ((code & 16) > 0) * (1 << bits) + (runs[-2] if len(runs) > 2 else 0))
            value = bits = 0
    return runs


def mask_of(segmentation: Any, size: Size) -> Bools:
    if isinstance(segmentation, list):
        return polygon_mask([np.array(corners, float).reshape(-1, 2) - 0.5 for corners in segmentation], size)
    require_size(tuple(segmentation["size"]), size)
    counts = segmentation["counts"]
    runs = _runs_of(counts) if isinstance(counts, str) else counts
    if min(runs) < 0 or sum(runs) != size[0] * size[1]:
        raise ValueError("the runs do not fill the image")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(size[::-1]).T


def polygon_mask(polygons: list[Any], size: Size) -> Bools:
    filled = np.zeros(size, np.uint8)
    for corners in polygons:
        if len(corners) < 3 or not (np.abs(corners) < 1e5).all():
            raise ValueError("a polygon needs three or more corners near the image")
        cv2.fillPoly(filled, [np.rint(16 * corners).astype(np.int32)], (1,), shift=4)
    return filled > 0


def entries(content: Any, source: str) -> list[Incoming]:
    with parsing("COCO"):
        names = {category["id"]: category["name"] for category in content["categories"]}
        objects: dict[object, list[tuple[str, Any]]] = {image["id"]: [] for image in content["images"]}
        for found in content["annotations"]:
            if found.get("segmentation"):
                objects[found["image_id"]].append((names[found["category_id"]], found["segmentation"]))
        return [
            Incoming(str(image["file_name"]), "COCO", source, partial(_read, image, objects[image["id"]]))
            for image in content["images"]
            if objects[image["id"]]
        ]


def _read(image: Any, objects: list[tuple[str, Any]], size: Size, marks: Marks) -> None:
    with parsing("COCO"):
        require_size((image.get("height", size[0]), image.get("width", size[1])), size)
        if image.get("ring"):
            ring = Ring(*(Boundary(*map(float, numbers)) for numbers in image["ring"]))
            marks.pupil, marks.limbus = ring.pupil, ring.limbus
        # Run lengths give the visible iris itself; a polygon gives a disc, from which the rest is cut.
        exact = all(isinstance(outline, dict) for name, outline in objects if plain_name(name) == "iris")
        marks.add_regions([(name, mask_of(outline, size)) for name, outline in objects], iris_is_exact=exact)
