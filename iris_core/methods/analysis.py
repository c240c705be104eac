"""Everything that follows from one picture alone: its annotation, template and quality."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iris_core.arrays import Bytes
from iris_core.dataset.frames import Frame
from iris_core.dataset.pictures import Picture, read_picture
from iris_core.errors import UserError
from iris_core.methods.matching.encoding import Template, encode
from iris_core.methods.quality import Measures, measure
from iris_core.methods.segmentation.proposal import NETWORK, Method, propose
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import size_of, unwrap, unwrap_flags
from iris_core.model.labels import ANY_OCCLUDER, Label

VERSION = 1  # raise it when any cached result would come out differently
NO_IRIS = "no iris found: the eye is closed or not in the picture"


@dataclass(frozen=True)
class Analysis:
    annotation: Annotation
    template: Template | None = None
    measures: Measures | None = None
    pixel_hash: str = ""  # empty for an unreadable file
    expected_error: float = 0.0
    failure: str = ""  # why there is no template

    @property
    def quality(self) -> float:
        return self.measures.overall if self.measures else 0.0

    @property
    def is_readable(self) -> bool:
        return bool(self.pixel_hash)


def analyse(grey: Bytes, annotation: Annotation | None = None, method: Method = NETWORK) -> Analysis:
    """Analyse an 8-bit grey picture under `annotation`, or under a fresh proposal."""
    if grey.ndim != 2 or grey.dtype != np.uint8 or not grey.size:
        raise UserError("A picture must be a two-dimensional array of 8-bit grey levels.")
    grey = np.ascontiguousarray(grey)
    expected_error = 0.0
    if annotation is None or annotation.size != size_of(grey):
        proposal = propose(grey, method)
        annotation, expected_error = proposal.annotation, proposal.expected_error
    pixel_hash = hashlib.sha1(grey.data, usedforsecurity=False).hexdigest()
    ring = annotation.ring
    if ring is None or not ring.is_valid:
        failure = "the pupil does not lie inside the limbus" if ring else NO_IRIS
        return Analysis(annotation, pixel_hash=pixel_hash, failure=failure)
    flags = annotation.flags()
    clear = unwrap_flags(flags, ring, outside=Label.OTHER) & int(ANY_OCCLUDER) == 0
    measures = measure(grey, flags, ring)
    if not clear.any():
        return Analysis(annotation, None, measures, pixel_hash, expected_error, "no iris visible: all of it is masked")
    return Analysis(annotation, encode(unwrap(grey, ring), clear), measures, pixel_hash, expected_error)


class Job(NamedTuple):
    """What a worker process needs to analyse one frame."""

    folder: Path
    frame: Frame
    annotation: Annotation | None
    method: Method

    def run(self, cached_picture: Callable[[Frame], Picture] | None = None) -> Analysis:
        try:
            grey = (cached_picture(self.frame) if cached_picture else read_picture(self.folder, self.frame)).grey
        except UserError as error:
            return Analysis(Annotation((0, 0)), failure=f"unreadable: {error}")
        return analyse(grey, self.annotation, self.method)
