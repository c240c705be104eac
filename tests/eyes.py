"""Rendered eyes, and small helpers for the tests."""

import csv
import os
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from iris_core.dataset.pictures import encode_image
from iris_core.editing.painting import Draft, Ink
from iris_core.model.annotation import Annotation
from iris_core.model.labels import Label
from iris_core.model.raster import Raster
from iris_core.synthetic.demo import ordinary_shot
from iris_core.synthetic.eye import Eye
from iris_core.workflows import review

EYES, FRAMES = ("a", "b", "c"), 6


@cache
def render(eye, frame=0, scale=0.6, **changes):
    return Eye(eye).render(replace(ordinary_shot(eye, frame, scale), **changes))


def truth_of(eye):
    return Annotation(eye.flags.shape, eye.ring, Raster.of(eye.flags))


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_image(pixels, path.suffix.lower()))
    return path


def as_archived(path, pixels):
    """An archive gives its files one time."""
    os.utime(save(path, pixels), (1e9, 1e9))
    return path


def swap(first, second):
    aside = first.rename(first.with_name("aside"))
    second.rename(first)
    aside.rename(second)


def load(path):
    return cv2.imdecode(np.frombuffer(path.read_bytes(), np.uint8), cv2.IMREAD_UNCHANGED)


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def rows_of(out):
    with (out / "frames.csv").open(encoding="utf-8", newline="") as table:
        return {row["image"]: row for row in csv.DictReader(table)}


def paint(collection, image, angle=4.7, label=Label.OTHER, diameter=9):
    """Dab the iris, and return the new annotation."""
    frame = collection.frames[image]
    draft = Draft(collection.annotation(frame), collection.picture(frame).grey)
    draft.stroke(np.array([draft.annotation.ring.to_image(angle, 0.4)]), diameter, Ink(label))
    collection.apply(review.edit(collection, frame, draft.finished()))
    return draft.finished()
