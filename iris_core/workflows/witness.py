"""A frame's reference iris, from the other frames of its sequence, and the hints that follow from it."""

from collections import OrderedDict
from dataclasses import dataclass

import numpy as np

from iris_core.arrays import Bytes
from iris_core.choice.reference import MAX_WITNESSES, Reference, Unwrapped, build_reference, hints
from iris_core.dataset.frames import Frame
from iris_core.errors import UserError
from iris_core.methods.matching.distance import distances_between
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Ring
from iris_core.project.collection import Collection
from iris_core.project.results import Comparison

_RECENT_STRIPS = 64


@dataclass(frozen=True, eq=False)
class Testimony:
    """What the sequence says about one annotation of one frame."""

    annotation: Annotation
    reference: Reference
    hints: Bytes  # a strip of flags: what is marked as iris, and differs from the reference


class Witness:
    """Keeps its recent work, since a person goes through a sequence frame by frame and stroke by stroke.

    It serves one thread.
    """

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._strips: OrderedDict[tuple[str, str], Unwrapped] = OrderedDict()
        self._last: tuple[tuple[Frame, Ring, list[Unwrapped]], Reference | None] | None = None

    def testify(self, comparison: Comparison, frame: Frame, grey: Bytes, annotation: Annotation) -> Testimony | None:
        """None where the frame has no circles, or too few others match it."""
        if annotation.ring is None or not annotation.ring.is_valid:
            return None
        own = Unwrapped.of(grey, annotation)
        question = frame, annotation.ring, self._others(comparison, frame)
        if self._last is None or self._last[0] != question:
            self._last = question, build_reference(own, question[2])
        reference = self._last[1]
        return Testimony(annotation, reference, hints(reference, own.clear)) if reference else None

    def _others(self, comparison: Comparison, frame: Frame) -> list[Unwrapped]:
        """The nearest frames that match this one, each picture once, in the sequence's order."""
        frames, analyses = comparison.sequence.frames, comparison.analyses
        own = analyses[frames.index(frame)]
        if own.template is None:
            return []
        distances = distances_between([own.template], [found.template for found in analyses])[0]
        seen = {own.pixel_hash}
        strips: dict[int, Unwrapped] = {}
        for index in np.argsort(distances).tolist():
            if len(strips) == MAX_WITNESSES or not distances[index] < own.template.matcher.thresholds.same_eye:
                break
            found = analyses[index]
            if found.pixel_hash in seen or self._collection.review(frames[index]) == "rejected":
                continue
            seen.add(found.pixel_hash)
            try:
                strips[index] = self._strip(frames[index], found.pixel_hash, found.annotation)
            except UserError:  # that frame reports its own file's trouble
                continue
        return [strips[index] for index in sorted(strips)]

    def _strip(self, frame: Frame, pixel_hash: str, annotation: Annotation) -> Unwrapped:
        key = pixel_hash, annotation.id
        if key not in self._strips:
            self._strips[key] = Unwrapped.of(self._collection.picture(frame).grey, annotation)
        self._strips.move_to_end(key)
        if len(self._strips) > _RECENT_STRIPS:
            self._strips.popitem(last=False)
        return self._strips[key]
