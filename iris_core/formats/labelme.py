"""labelme's JSON. We write boundaries as circles, and regions as mask shapes."""

import base64
import json
import math
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from iris_core.arrays import Bytes, Size
from iris_core.dataset.pictures import decode_image, encode_image
from iris_core.formats.coco import described, regions, take_own
from iris_core.formats.incoming import Incoming, Marks, parsing, require_size
from iris_core.formats.provenance import KEY, Provenance, annotation_in, block, near_points, sound_boundary
from iris_core.formats.shapes import Shape, polygon_region
from iris_core.formats.tables import read_text
from iris_core.model.annotation import Annotation
from iris_core.model.fitting import boundary_through
from iris_core.model.geometry import Boundary, Outline
from iris_core.model.labels import Label
from iris_core.model.regions import (
    disc,
)

_CLOSED = 0.05  # a line whose ends lie nearer than this share of its extent is an outline
_CORNERS = 64  # of the polygon for a free outline
_UNMOVED = 0.01  # pixels


def opens(path: Path) -> bool:
    """Whether labelme shows this file as we do. It cannot open deep pictures, and turns only some by their EXIF tag."""
    try:
        with Image.open(path, formats=("PNG", "JPEG", "BMP")) as image:
            is_deep = any(";16" in str(tile) for tile in image.tile)
            is_turned = image.format != "JPEG" and "exif" in image.info
            return image.mode in ("L", "RGB", "P") and not is_deep and not is_turned
    except OSError:
        return False


def embedded(pixels: Bytes) -> str:
    """Grey or blue-green-red pixels as labelme stores a picture."""
    return base64.b64encode(encode_image(pixels)).decode()


def document(image_path: str, annotation: Annotation, occluders: Label, provenance: Provenance) -> dict[str, Any]:
    """Later shapes paint over earlier ones, so the circles come first and the class that wins comes last."""

    def shape(label: str, kind: str, points: list[list[float]], mask: str | None = None) -> dict[str, Any]:
        return {"label": label, "points": points, "group_id": None, "shape_type": kind, "flags": {}, "mask": mask}

    shapes = []
    if annotation.ring:
        for name, part in (("limbus", annotation.ring.limbus), ("pupil", annotation.ring.pupil)):
            if isinstance(part, Outline):
                drawn = shape(name, "polygon", part.rim(_CORNERS)[:-1].round(3).tolist())
            else:
                drawn = shape(name, "circle", [[part.x, part.y], [part.x + part.r, part.y]])
            shapes.append(drawn | {KEY: part.to_fields()})  # labelme has no ellipse, but keeps unknown keys
    for name, mask in reversed(regions(annotation, occluders).items()):
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        png = embedded(mask[y : y + height, x : x + width])
        shapes.append(shape(name, "mask", [[x, y], [x + width - 1, y + height - 1]], png))
    return {
        "version": "5.5.0",
        "flags": dict.fromkeys(provenance.tags, True),
        "shapes": shapes,
        "imagePath": image_path,
        "imageData": None,
        "imageHeight": annotation.size[0],
        "imageWidth": annotation.size[1],
        KEY: block(provenance, annotation, occluders),
    }


def entry(content: Any, name: str, path: Path) -> Incoming:
    """For the file at `path`, which holds `content` and is called `name` within what is imported."""
    own_name = name.rpartition(".")[0]
    image = str(content.get("imagePath") or "").replace("\\", "/")
    if not image or KEY in content or "#" in own_name:  # ours bear the frame's full name, which a path may not
        image, own_name = own_name, ""
    elif "/" not in image.removeprefix("./"):
        image = f"{name.rpartition('/')[0]}/{image}"
    labels = [str(shape["label"]) for shape in content["shapes"]]
    return described(Incoming(image, "shapes", name, partial(read, path), own_name), content, labels)


def read(path: Path, size: Size, marks: Marks) -> None:
    with parsing("labelme JSON"):
        content = json.loads(read_text(path))
        require_size((content.get("imageHeight") or size[0], content.get("imageWidth") or size[1]), size)
        shapes = [_shape(shape, size) for shape in content["shapes"] if shape.get("shape_type") != "point"]
        ticked = [str(flag) for flag, value in (content.get("flags") or {}).items() if value is True]
        marks.tags = Provenance(tags=tuple(ticked)).tags  # which checks them
        if KEY in content:
            stored = annotation_in(content[KEY], size)
            ring = stored[0].ring if stored else None
            circles = {shape.label: shape.boundary for shape in shapes if shape.boundary}
            same_ring = circles == ({"limbus": ring.limbus, "pupil": ring.pupil} if ring else {})
            take_own(content[KEY], [shape for shape in shapes if not shape.boundary], size, marks, same_ring=same_ring)
        if marks.whole is None:
            marks.shapes += shapes


def _shape(shape: Any, size: Size) -> Shape:
    label, kind, points = str(shape["label"]), shape.get("shape_type") or "polygon", near_points(shape["points"])
    if kind == "mask":
        crop = np.atleast_3d(decode_image(base64.b64decode(shape.get("mask") or ""))).max(2)
        shift = np.c_[np.eye(2), np.trunc(points[0])]
        white = (crop > crop.max() / 2).view(np.uint8)
        return Shape(label, cv2.warpAffine(white, shift, size[::-1], flags=cv2.INTER_NEAREST) > 0)
    if kind == "circle":
        boundary = _circle(points.tolist(), shape.get(KEY))
        return Shape(label, disc(boundary, size), boundary=boundary)
    if kind == "polygon" and KEY in shape:
        stored = Boundary.from_fields(shape[KEY])
        rim = stored.rim(_CORNERS)[:-1]
        outline = (
            stored if rim.shape == points.shape and np.allclose(rim, points, 0, _UNMOVED) else boundary_through(points)
        )
        if outline:
            return Shape(label, disc(outline, size), boundary=outline)
    if kind == "rectangle":
        (left, top), (right, bottom) = points.min(0), points.max(0)
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        return Shape(label, polygon_region([corners], size))
    is_closed = len(points) > 3 and math.dist(points[0], points[-1]) < _CLOSED * np.ptp(points, axis=0).max()
    if kind in ("line", "linestrip", "points") and not is_closed:
        line = cv2.polylines(np.zeros(size, np.uint8), [np.rint(points).astype(np.int32)], False, (1,), 2)
        return Shape(label, line > 0, points, is_open=True)
    if kind not in ("polygon", "linestrip", "points", "oriented_rectangle"):
        raise ValueError(f"unknown shape type {kind!r}")
    return Shape(label, polygon_region([near_points(points, 3)], size), points)


def _circle(points: list[list[float]], stored: Any) -> Boundary:
    """A circle that we wrote keeps its boundary's shape wherever it has been moved."""
    centre, rim = points
    circle = Boundary(centre[0], centre[1], math.dist(centre, rim))
    if not stored:
        return sound_boundary(circle)
    boundary = sound_boundary(Boundary.from_fields(stored))
    if boundary.separation(circle) < _UNMOVED:
        return boundary
    return sound_boundary(replace(boundary, x=circle.x, y=circle.y, r=circle.r))
