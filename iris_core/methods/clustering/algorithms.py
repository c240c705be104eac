"""k-means, k-medoids and hierarchical clustering under the paper's distances."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist

from iris_core.arrays import Floats, Ints

_SAMPLE = {"k-means": 8192, "k-medoids": 1024, "hierarchical": 512}
_MAX_ROUNDS = 100


def cluster(points: Floats, algorithm: str, distance: str, k: int, seed: int) -> Ints:
    """A cluster number for each point. The fit is to a seeded sample, and the rest join their nearest."""
    rng = np.random.default_rng(seed)
    points, metric = embedded(points, distance)
    sample = points[rng.choice(len(points), min(len(points), _SAMPLE[algorithm]), replace=False)]
    if algorithm == "hierarchical":
        # Average linkage is defined for every distance; Ward's and the centroid's need a Euclidean one.
        branches = fcluster(linkage(pdist(sample, metric), "average"), k, "maxclust") - 1
        return np.asarray(branches[_nearest(points, sample, metric)])
    start = sample[_spread_out(sample, k, metric, rng)]
    fit = k_means(sample, start, distance) if algorithm == "k-means" else k_medoids(sample, start, metric)
    return _nearest(points, fit, metric)


def embedded(points: Floats, distance: str) -> tuple[Floats, str]:
    """Standardised points, moved so that a plain SciPy metric gives `distance`, or a fixed multiple of it."""
    points = np.asarray(points, float)
    if distance in ("cosine", "correlation"):
        return _on_unit_sphere(points - points.mean(1, keepdims=True) * (distance == "correlation")), "sqeuclidean"
    if distance == "mahalanobis":
        # A pseudo-inverse, because the four transition probabilities are linearly dependent.
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(points.T)))
        kept = variances > 1e-9 * variances.max()
        return (points @ (axes[:, kept] / np.sqrt(variances[kept])) if kept.any() else points), "euclidean"
    # The features are standardised already; doing it again would only cancel their weights.
    return points, "euclidean" if distance in ("minkowski", "seuclidean") else distance


def k_means(points: Floats, start: Floats, distance: str) -> Floats:
    """Centres for `embedded` points, by MATLAB's rule for each distance."""
    if distance == "cityblock":
        return _alternate(points, start, distance, lambda members: np.median(points[members], axis=0))
    finish = np.asarray if distance == "sqeuclidean" else _on_unit_sphere
    return _alternate(points, start, "sqeuclidean", lambda members: finish(points[members].mean(0)))


def k_medoids(points: Floats, start: Floats, metric: str) -> Floats:
    apart = cdist(points, points, metric)
    return _alternate(points, start, metric, lambda members: points[members][(apart @ members)[members].argmin()])


def _alternate(points: Floats, centres: Floats, metric: str, centre_of: Callable[[Ints], Floats]) -> Floats:
    """Assign and update until nothing moves. An emptied cluster keeps its centre."""
    for _ in range(_MAX_ROUNDS):
        labels = _nearest(points, centres, metric)
        moved = np.array([centre_of(own) if (own := labels == n).any() else old for n, old in enumerate(centres)])
        if np.array_equal(moved, centres):
            break
        centres = moved
    return centres


def _spread_out(points: Floats, k: int, metric: str, rng: Generator) -> list[int]:
    """k-means++ seeding."""
    picks = [int(rng.integers(len(points)))]
    while len(picks) < k:
        gaps = cdist(points, points[picks], metric).min(1) + 1e-12
        picks.append(int(rng.choice(len(points), p=gaps / gaps.sum())))
    return picks


def _nearest(points: Floats, centres: Floats, metric: str) -> Ints:
    return np.concatenate([cdist(points[i : i + 4096], centres, metric).argmin(1) for i in range(0, len(points), 4096)])


def _on_unit_sphere(points: Floats) -> Floats:
    return np.asarray(points / np.maximum(np.linalg.norm(points, axis=-1, keepdims=True), 1e-12))
