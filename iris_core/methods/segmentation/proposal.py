"""A first annotation for a picture."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from iris_core.arrays import Bytes
from iris_core.methods.clustering.method import Clustering, occlusion_by_clustering
from iris_core.methods.segmentation.circles import Crop, find_iris
from iris_core.methods.segmentation.habits import Habits
from iris_core.methods.segmentation.networks import model_name
from iris_core.methods.segmentation.occlusion import gather_evidence
from iris_core.model.annotation import Annotation, Raster
from iris_core.model.geometry import Boundary, Ring, size_of
from iris_core.model.problems import Problem

VERSION = 1  # raise it when the same weights would propose something else


@dataclass(frozen=True)
class Method:
    """How occlusion is proposed. The circles always come from the network."""

    clustering: Clustering | None = None
    habits: Habits | None = None
    networks: Path | None = None  # weights that were tuned on a project's frames

    @cached_property
    def name(self) -> str:
        if self.clustering:
            return f"{model_name()} + {self.clustering.name}"
        if self.habits:
            return f"{model_name()} + learnt-{hashlib.sha256(self.habits.to_json().encode()).hexdigest()[:8]}"
        return model_name()


NETWORK = Method()


@dataclass(frozen=True)
class Proposal:
    annotation: Annotation  # it has no ring where no iris shows
    expected_error: float = 0.0  # by the network's own odds
    problems: tuple[Problem, ...] = ()  # what a person should know, although there is a ring


def grey_of(pixels: Bytes) -> Bytes:
    """Of a colour picture, the red channel, which is nearest to infrared."""
    return np.ascontiguousarray(pixels if pixels.ndim == 2 else pixels[..., 0])


def propose(pixels: Bytes, method: Method = NETWORK) -> Proposal:
    """`pixels` are 8-bit grey, (height, width), or RGB, (height, width, 3)."""
    sighting = find_iris(grey_of(pixels))
    if sighting is None:
        return Proposal(Annotation(size_of(pixels), model=method.name))
    return Proposal(propose_occlusion(pixels, sighting.ring, method, sighting.crop), sighting.expected_error)


def propose_occlusion(pixels: Bytes, ring: Ring, method: Method = NETWORK, crop: Crop | None = None) -> Annotation:
    """A proposal for given circles."""
    grey = grey_of(pixels)
    size = size_of(grey)
    if not ring.is_valid or not all(side.stop > side.start for side in ring.limbus.box(size)):
        return Annotation(size, ring, model=method.name)
    if method.clustering:
        return Annotation(
            size, ring, Raster.of(occlusion_by_clustering(grey, ring, method.clustering)), model=method.name
        )
    crop = crop or Crop.around(grey, Boundary(ring.limbus.x, ring.limbus.y, ring.limbus.r))
    evidence = gather_evidence(grey, ring, crop)
    flags = method.habits.flags(grey, ring, evidence) if method.habits else evidence.flags()
    return Annotation(size, ring, Raster.of(flags, evidence.box[1].start, evidence.box[0].start), model=method.name)
