import json
import os
import subprocess
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from iris_core.errors import UserError
from iris_core.methods.clustering.algorithms import cluster, embedded, k_means, k_medoids
from iris_core.methods.clustering.features import feature_maps, stretch_contrast, texture_features
from iris_core.methods.clustering.method import PAPER_VARIANTS, Clustering, cluster_map
from iris_core.model.geometry import unwrap
from tests.eyes import render

RNG = np.random.default_rng(0)
POINTS = np.vstack([RNG.normal(centre, 1.3, (70, 4)) for centre in ((0, 0, 1, 3), (3, 0, -2, 0), (0, 3, 0, -2))])
POINTS = (POINTS - POINTS.mean(0)) / POINTS.std(0)


def patch(strip, row, column, side):
    rows = np.abs(np.arange(row - side // 2, row + side // 2 + 1))
    rows = np.where(rows < len(strip), rows, 2 * (len(strip) - 1) - rows)
    return strip[np.ix_(rows, np.arange(column - side // 2, column + side // 2 + 1) % strip.shape[1])].astype(float)


def transitions(window):
    walk = [bool(v < window.mean()) for n, line in enumerate(window) for v in line[:: (-1) ** n]]
    steps = list(pairwise(walk))
    return [steps.count((a, b)) / max(walk[:-1].count(a), 1) for a in (False, True) for b in (False, True)]


def test_features_equal_the_per_pixel_formulas():
    strip = unwrap(render(0).pixels, render(0).ring)[::4, ::16].copy()
    strip[:8, :8] = 7
    maps = texture_features(strip)
    for row, column in np.ndindex(strip.shape):
        wide, narrow = patch(strip, row, column, 7), patch(strip, row, column, 3)
        found = np.concatenate(
            [maps[name][:, row, column] for name in ("moments", "deviation", "range", "transitions")]
        )
        expected = [wide.mean(), (wide**2).mean(), narrow.std(), np.ptp(narrow), *transitions(wide)]
        assert found == pytest.approx(expected, rel=1e-5, abs=1e-5)
    components = PCA(0.9).fit_transform([patch(strip, *place, 7).ravel() for place in np.ndindex(strip.shape)])
    assert pytest.approx(np.abs(components), abs=0.05) == np.abs(maps["components"]).reshape(-1, strip.size).T


def test_stretch_saturates_one_percent_at_each_end():
    stretched = stretch_contrast(np.repeat(np.arange(20, 220, dtype=np.uint8), 10))
    assert ((stretched == 0).mean(), (stretched == 255).mean()) == pytest.approx((0.01, 0.01), abs=0.006)


@pytest.mark.parametrize("k", [2, 3, 5])
def test_k_means_equals_scikit_learns(k):
    reference = KMeans(k, init=POINTS[:k], n_init=1, tol=0).fit(POINTS)
    assert k_means(POINTS, POINTS[:k], "sqeuclidean") == pytest.approx(reference.cluster_centers_)


def test_k_medoids_equals_scikit_learn_extras():
    """That package needs NumPy 1, so uv gives it an environment of its own."""
    metrics = ["sqeuclidean", "cityblock", "cosine", "correlation", "euclidean", "chebyshev"]
    script = (
        "import json, sys, numpy; from sklearn_extra.cluster import KMedoids\n"
        "points, metrics = json.load(sys.stdin); points = numpy.array(points)\n"
        "fits = [KMedoids(3, metric=m, init=points[[0, 70, 71]], method='alternate').fit(points) for m in metrics]\n"
        "print(json.dumps([sorted(fit.medoid_indices_.tolist()) for fit in fits]))"
    )
    command = [os.environ.get("UV", "uv"), "run", "--quiet", "--isolated", "--no-project", "--python", "3.11"]
    command += ["--with", "scikit-learn-extra==0.3.0,numpy<2,scikit-learn<1.6,setuptools", "python", "-c", script]
    expected = json.loads(subprocess.check_output(command, input=json.dumps([POINTS.tolist(), metrics]), text=True))
    for metric, medoids in zip(metrics, expected, strict=True):
        points, plain = embedded(POINTS, metric)
        found = k_medoids(points, points[[0, 70, 71]], plain)
        assert sorted(np.flatnonzero((points[:, None] == found).all(2).any(1))) == medoids, metric


@pytest.mark.parametrize("distance", ["cosine", "correlation", "seuclidean", "minkowski", "mahalanobis"])
def test_embedding_keeps_each_distance_up_to_scale(distance):
    ratios = pdist(*embedded(POINTS, distance)) / pdist(POINTS, distance)
    assert ratios.std() < 1e-6 * ratios.mean()


def test_every_variant_finds_clear_clusters_and_is_seeded():
    assert len(PAPER_VARIANTS) == 44
    apart = np.repeat(np.eye(4)[:3] * 9, 60, 0) + RNG.normal(0, 0.3, (180, 4))
    maps = {name: planes[:, ::4, ::4] for name, planes in feature_maps(render(0).pixels, render(0).ring).items()}
    for variant in PAPER_VARIANTS:
        sizes = np.bincount(cluster_map(maps, variant).ravel()).tolist()
        assert (len(sizes), sizes) == (variant.k, sorted(sizes, reverse=True))
        if variant.k == 3 and variant.distance != "mahalanobis":
            assert np.bincount(cluster(apart, variant.algorithm, variant.distance, 3, 0)).tolist() == [60] * 3
    assert np.array_equal(cluster_map(maps, Clustering(k=5)), cluster_map(maps, Clustering(k=5)))
    by_depth_alone = cluster_map(maps, Clustering(k=2, weights=(0, 0, 0, 1, 0, 0)))
    assert by_depth_alone[0].tolist() == (1 - by_depth_alone[-1]).tolist()


@pytest.mark.parametrize("options", [{"k": 1}, {"algorithm": "k-means"}, {"weights": (0,) * 6}, {"seed": -1}])
def test_bad_options_are_refused(options):
    with pytest.raises(UserError):
        Clustering(**options)
