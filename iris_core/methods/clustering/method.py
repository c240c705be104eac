"""The clustering method's options, and the occlusion that it finds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from iris_core.arrays import Bytes, Floats
from iris_core.errors import UserError
from iris_core.methods.clustering.features import FEATURES, feature_maps
from iris_core.model.geometry import Ring, rewrap, size_of
from iris_core.model.labels import Label
from iris_core.pool import one_blas_thread

MAX_CLUSTERS = 8
_FOR_MEANS = ("sqeuclidean", "cityblock", "cosine", "correlation")
_FOR_ANY = (*_FOR_MEANS, "euclidean", "seuclidean", "minkowski", "chebyshev", "mahalanobis")
DISTANCES = {"k-means": _FOR_MEANS, "k-medoids": _FOR_ANY, "hierarchical": _FOR_ANY}


@dataclass(frozen=True)
class Clustering:
    """The defaults are the paper's best variant."""

    algorithm: str = "k-medoids"
    distance: str = "seuclidean"
    k: int = 3
    weights: tuple[float, ...] = (1.0,) * len(FEATURES)  # one for each of FEATURES; 0 leaves it out
    seed: int = 0

    def __post_init__(self) -> None:
        if self.algorithm not in DISTANCES:
            raise UserError(f"Unknown clustering {self.algorithm!r}: choose from {', '.join(DISTANCES)}.")
        if self.distance not in DISTANCES[self.algorithm]:
            raise UserError(f"{self.algorithm} works with these distances: {', '.join(DISTANCES[self.algorithm])}.")
        if not 2 <= self.k <= MAX_CLUSTERS:
            raise UserError(f"The number of clusters must be from 2 to {MAX_CLUSTERS}.")
        if (
            len(self.weights) != len(FEATURES)
            or not any(self.weights)
            or not all(0 <= w < math.inf for w in self.weights)
        ):
            raise UserError("Feature weights cannot be negative, and at least one must be above 0.")
        if self.seed < 0:
            raise UserError("The seed cannot be negative.")

    @staticmethod
    def from_options(options: Mapping[str, Any]) -> "Clustering":
        return replace(Clustering(**options), weights=tuple(options.get("weights", Clustering.weights)))

    @property
    def name(self) -> str:
        weights = "/".join(f"{weight:g}" for weight in self.weights)
        return f"{self.algorithm} {self.distance} k={self.k} weights={weights} seed={self.seed}"


PAPER_VARIANTS = tuple(
    Clustering(algorithm, distance, k) for k in (2, 3) for algorithm in DISTANCES for distance in DISTANCES[algorithm]
)


def cluster_map(maps: Mapping[str, Floats], options: Clustering) -> Bytes:
    """Each unwrapped pixel's cluster, numbered by size. The largest, 0, is the iris."""
    from iris_core.methods.clustering.algorithms import cluster  # SciPy is slow to load

    used = [(maps[name], weight) for name, weight in zip(FEATURES, options.weights, strict=True) if weight]
    planes = np.concatenate([own for own, _ in used])
    points = planes.reshape(len(planes), -1).T.astype(float)
    points = (points - points.mean(0)) / np.maximum(points.std(0), 1e-9)
    weights = np.concatenate([np.full(len(own), weight) for own, weight in used])
    with one_blas_thread():
        labels = cluster(points * weights, options.algorithm, options.distance, options.k, options.seed)
    ranks = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    return np.asarray(ranks[labels], np.uint8).reshape(planes.shape[1:])


def occlusion_by_clustering(grey: Bytes, ring: Ring, options: Clustering) -> Bytes:
    """Image-sized flags. Clusters have no names, so all occlusion is `OTHER`."""
    occluded = cluster_map(feature_maps(grey, ring), options) > 0
    return rewrap(occluded * np.uint8(Label.OTHER), ring, size_of(grey))
