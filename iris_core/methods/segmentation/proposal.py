"""A first annotation for a picture."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from iris_core.arrays import Bytes
from iris_core.methods.clustering.method import Clustering, occlusion_by_clustering
from iris_core.methods.segmentation.circles import Crop, find_iris
from iris_core.methods.segmentation.habits import Habits
from iris_core.methods.segmentation.networks import model_name
from iris_core.methods.segmentation.occlusion import gather_evidence
from iris_core.model.annotation import Annotation, Raster
from iris_core.model.geometry import Boundary, Ring, size_of


@dataclass(frozen=True)
class Method:
    """How occlusion is proposed. The circles always come from the network."""

    clustering: Clustering | None = None
    habits: Habits | None = None

    @cached_property
    def name(self) -> str:
        if self.clustering:
            return f"{model_name()} + {self.clustering.name}"
        if self.habits:
            return f"{model_name()} + learnt-{hashlib.sha256(self.habits.to_json().encode()).hexdigest()[:8]}"
        return model_name()


NETWORK = Method()


def propose(grey: Bytes, method: Method = NETWORK) -> tuple[Annotation, float]:
    """The proposal, which has no ring where no iris shows, and the error that the network expects of it."""
    sighting = find_iris(grey)
    if sighting is None:
        return Annotation(size_of(grey), model=method.name), 0.0
    return propose_occlusion(grey, sighting.ring, method, sighting.crop), sighting.expected_error


def propose_occlusion(grey: Bytes, ring: Ring, method: Method = NETWORK, crop: Crop | None = None) -> Annotation:
    """A proposal for given circles."""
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
