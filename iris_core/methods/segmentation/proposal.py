"""A first annotation for a picture."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from iris_core.arrays import Bytes
from iris_core.errors import UserError
from iris_core.methods.clustering.method import Clustering, occlusion_by_clustering
from iris_core.methods.segmentation.circles import find_iris
from iris_core.methods.segmentation.classifier import PixelClassifier
from iris_core.methods.segmentation.crop import Crop
from iris_core.methods.segmentation.inputs import grey_of
from iris_core.methods.segmentation.networks import Networks, content_name, load_networks, read_weights
from iris_core.methods.segmentation.occlusion import gather_evidence
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Ring, size_of
from iris_core.model.problems import Problem
from iris_core.model.raster import Raster

VERSION = 5  # raise it when the same weights would propose something else


@dataclass(frozen=True)
class Method:
    """How a proposal is made. The circles always come from the networks."""

    clustering: Clustering | None = None
    classifier: PixelClassifier | None = None
    networks: Path | None = None  # weights that were tuned on a project's frames

    @cached_property
    def name(self) -> str:
        networks = f"{'tuned' if self.networks else 'network'}-{content_name(self.networks)}"
        if self.clustering:
            return f"{networks} + {self.clustering.name}"
        if self.classifier:
            return f"{networks} + learnt-{hashlib.sha256(self.classifier.to_json().encode()).hexdigest()[:8]}"
        return networks

    def usable(self) -> "Method":
        """Without the tuned networks, and the classifier that was fitted to them, if their file cannot be read."""
        try:
            if self.networks:
                read_weights(self.networks)
        except UserError:
            return Method(self.clustering)
        return self

    def load_networks(self) -> Networks:
        return load_networks(self.networks)


NETWORK = Method()


@dataclass(frozen=True)
class Proposal:
    annotation: Annotation  # it has no ring where no iris shows
    expected_error: float = 0.0  # by the network's own odds
    problems: tuple[Problem, ...] = ()  # what a person should know, although there is a ring


def propose(pixels: Bytes, method: Method = NETWORK) -> Proposal:
    """`pixels` are 8-bit grey, (height, width), or RGB, (height, width, 3)."""
    sighting = find_iris(pixels, method.load_networks())
    if sighting is None:
        return Proposal(Annotation(size_of(pixels), model=method.name))
    applies = {Problem.PUPIL_GUESSED: sighting.pupil_guessed, Problem.SECOND_EYE: sighting.has_second_eye}
    return Proposal(
        propose_occlusion(pixels, sighting.ring, method, sighting.crop),
        sighting.expected_error,
        tuple(problem for problem in applies if applies[problem]),
    )


def propose_occlusion(pixels: Bytes, ring: Ring, method: Method = NETWORK, crop: Crop | None = None) -> Annotation:
    """A proposal for given circles. `pixels` are as for `propose`."""
    size = size_of(pixels)
    if not ring.is_valid or not all(side.stop > side.start for side in ring.limbus.box(size)):
        return Annotation(size, ring, model=method.name)
    if method.clustering:
        flags = occlusion_by_clustering(grey_of(pixels), ring, method.clustering)
        return Annotation(size, ring, Raster.of(flags), model=method.name)
    evidence = gather_evidence(pixels, ring, method.load_networks(), crop)
    flags = method.classifier.flags(grey_of(pixels), ring, evidence) if method.classifier else evidence.flags()
    return Annotation(size, ring, Raster.of(flags, evidence.box[1].start, evidence.box[0].start), model=method.name)
