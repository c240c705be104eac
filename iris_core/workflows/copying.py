"""Carries one frame's corrections over to the other frames of its eye."""

import math
from dataclasses import replace

import numpy as np

from iris_core.dataset.frames import Frame, Sequence
from iris_core.errors import UserError
from iris_core.methods.matching.distance import alignment
from iris_core.methods.matching.matcher import ANGLES
from iris_core.model.annotation import Raster
from iris_core.model.labels import ANY_OCCLUDER
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.project.state import Changes
from iris_core.workflows.review import freeze


def copy_corrections(
    collection: Collection, sequence: Sequence, source: Frame, progress: Progress = silently
) -> Changes:
    """What was painted on and erased from `source`'s proposal becomes part of each untouched frame's proposal."""
    corrected = collection.analysis(source)
    ring = corrected.annotation.ring
    if not (ring and corrected.template and collection.state(source).edited):
        raise UserError("This frame has no corrections to copy.")
    after, before = (found.annotation.flags() & int(ANY_OCCLUDER) for found in (corrected, collection.proposal(source)))
    added, removed = after & ~before, before & ~after
    changes: Changes = {}
    for frame in reporting(sequence.frames, "Copying", progress):
        target = collection.analysis(frame)
        annotation = target.annotation
        if not (collection.state(frame).is_untouched and annotation.ring and target.template):
            continue
        distance, shift = alignment(corrected.template, target.template)
        rows, columns = np.nonzero(annotation.ring_mask())
        angles, depths = annotation.ring.to_polar(columns.astype(np.float32), rows.astype(np.float32))
        is_match = distance < collection.matcher.thresholds.same_eye  # a poor match says nothing about rotation
        turn = shift * 2 * math.pi / ANGLES if is_match else 0
        x, y = np.rint(ring.to_image(angles - turn, depths)).astype(int)
        there = y.clip(0, after.shape[0] - 1), x.clip(0, after.shape[1] - 1)
        flags = annotation.flags()
        flags[rows, columns] = flags[rows, columns] & ~removed[there] | added[there]
        copy = replace(annotation, painted=Raster.of(flags), origin="copy", mask_origin="copy")
        changes |= freeze(collection, frame, copy, "copy")
    return changes
