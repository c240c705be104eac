"""labelme's JSON: circles as circles, and regions as mask shapes."""

import base64
import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Size
from iris_core.dataset.pictures import decode_image, encode_image
from iris_core.editing.circles import from_centre
from iris_core.formats.coco import polygon_mask, regions
from iris_core.formats.incoming import Marks, parsing, plain_name
from iris_core.formats.masks import require_size, white_of
from iris_core.formats.tables import read_text
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import pixel_grid, whole_box
from iris_core.model.labels import Label


def embedded(pixels: Bytes) -> str:
    return base64.b64encode(encode_image(pixels)).decode()


def document(image_path: str, annotation: Annotation, occluders: Label) -> dict[str, Any]:
    def shape(label: str, kind: str, points: list[list[float]], mask: str | None = None) -> dict[str, Any]:
        return {"label": label, "points": points, "group_id": None, "shape_type": kind, "flags": {}, "mask": mask}

    shapes = []
    for name, mask in regions(annotation, occluders).items():
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        png = embedded(mask[y : y + height, x : x + width])
        shapes.append(shape(name, "mask", [[x, y], [x + width - 1, y + height - 1]], png))
    if ring := annotation.ring:
        for name, circle in (("pupil", ring.pupil), ("limbus", ring.limbus)):
            shapes.append(shape(name, "circle", [[circle.x, circle.y], [circle.x + circle.r, circle.y]]))
    return {
        "version": "5.5.0",
        "flags": {},
        "shapes": shapes,
        "imagePath": image_path,
        "imageData": None,
        "imageHeight": annotation.size[0],
        "imageWidth": annotation.size[1],
    }


def read(path: Path, size: Size, marks: Marks) -> None:
    with parsing("labelme JSON"):
        content = json.loads(read_text(path))
        require_size((content.get("imageHeight") or size[0], content.get("imageWidth") or size[1]), size)
        found, exact = [], True
        for shape in content["shapes"]:
            name, kind = plain_name(shape["label"]), shape.get("shape_type") or "polygon"
            points = np.array(shape["points"], float).reshape(-1, 2)
            if kind == "circle" and name in ("pupil", "limbus", "iris"):
                setattr(marks, "pupil" if name == "pupil" else "limbus", from_centre(*map(tuple, points.tolist())))
            elif (region := _region(kind, points, shape.get("mask"), size)) is not None:
                found.append((name, region))
                exact &= name != "iris" or kind == "mask"
        marks.add_regions(found, iris_is_exact=exact)


def _region(kind: str, points: Any, mask: str | None, size: Size) -> Bools | None:
    if not (np.abs(points) < 1e5).all():
        raise ValueError("a point lies far outside the image")
    if kind == "mask":
        crop = white_of(decode_image(base64.b64decode(mask or ""))).view(np.uint8)
        shift = np.c_[np.eye(2), np.trunc(points[0])]
        return cv2.warpAffine(crop, shift, size[::-1], flags=cv2.INTER_NEAREST) > 0
    if kind == "circle":
        return from_centre(*map(tuple, points.tolist())).reach(*pixel_grid(whole_box(size))) <= 1
    if kind == "rectangle":
        (left, top), (right, bottom) = points.min(0), points.max(0)
        return polygon_mask([np.array([(left, top), (right, top), (right, bottom), (left, bottom)])], size)
    if kind in ("line", "linestrip"):
        return cv2.polylines(np.zeros(size, np.uint8), [np.rint(points).astype(np.int32)], False, (1,), 2) > 0
    return polygon_mask([points], size) if kind == "polygon" else None
