"""Makes one annotation of several people's."""

from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Point
from iris_core.model.annotation import Annotation, Layer
from iris_core.model.geometry import whole_box
from iris_core.model.labels import ANY_OCCLUDER, Label
from iris_core.model.mask_scores import iou
from iris_core.model.raster import Raster


def lowest_iou(masks: list[Bools]) -> float:
    return min((iou(first, second) for first, second in combinations(masks, 2)), default=1.0)


def with_region_of(annotation: Annotation, other: Annotation, region: Bools) -> Annotation:
    """With the other's mask and classes within `region`. The boundaries stay, and lid curves become pixels."""
    if not region.any():
        return annotation
    iris, ring = other.iris_mask(), annotation.ring_mask()
    theirs = _painted(other) & int(ANY_OCCLUDER)
    theirs[iris & ~ring] = Label.EXTRA_IRIS
    theirs[ring & ~iris & (other.flags() & int(ANY_OCCLUDER) == 0)] = Label.OTHER
    ours, others, nothing = annotation.layer_masks(), other.layer_masks(), np.zeros_like(region)
    layers = {
        own.name: Layer(
            own.name,
            Raster.of(np.where(region, others.get(own.name, nothing), ours.get(own.name, nothing)).view(np.uint8)),
            own.hides_iris,
        )
        for own in (*annotation.layers, *other.layers)
    }
    painted = Raster.of(np.where(region, theirs, _painted(annotation)))
    return replace(annotation, painted=painted, upper_lid=(), lower_lid=(), mask_origin="hand").with_layers(
        layers.values()
    )


def _painted(annotation: Annotation) -> Bytes:
    flags = annotation.with_lid_curves(annotation.painted.expanded(annotation.size), whole_box(annotation.size))
    return np.asarray(flags & np.uint8(255 - int(Label.LID_ERASED)))


def majority(annotations: list[Annotation]) -> Annotation:
    """Iris where more than half say so, on the boundaries of the one that lies nearest to that."""
    masks = [annotation.iris_mask() for annotation in annotations]
    voted = 2 * np.sum(masks, axis=0) > len(masks)
    result = annotations[int(np.argmax([iou(mask, voted) for mask in masks]))]
    for annotation, mask in zip(annotations, masks, strict=True):
        result = with_region_of(result, annotation, (result.iris_mask() != voted) & (mask == voted))
    return result


def dissent(working: Annotation, annotations: list[Annotation | None]) -> Bytes:
    """For each pixel, the number from 1 of the first annotation whose mask differs there from `working`; else 0."""
    mask, numbers = working.iris_mask(), np.zeros(working.size, np.uint8)
    for number, annotation in reversed(list(enumerate(annotations, 1))):
        if annotation:
            numbers[annotation.iris_mask() != mask] = number
    return numbers


def with_region_at(working: Annotation, annotations: list[Annotation | None], point: Point, reach: float) -> Annotation:
    """Take the dissenting annotation over the connected difference nearest to `point`, if within `reach` pixels."""
    numbers = dissent(working, annotations)
    rows, columns = np.nonzero(numbers)
    distances = np.hypot(columns - point[0], rows - point[1])
    if not len(rows) or distances.min() > reach:
        return working
    at = rows[distances.argmin()], columns[distances.argmin()]
    other = annotations[numbers[at] - 1]
    assert other
    mask = working.iris_mask()
    parts = cv2.connectedComponents(((numbers == numbers[at]) & (mask == mask[at])).view(np.uint8))[1]
    return with_region_of(working, other, parts == parts[at])
