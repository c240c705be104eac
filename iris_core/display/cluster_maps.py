"""The clusters and the features of one unwrap, as pictures."""

from dataclasses import dataclass

import numpy as np

from iris_core.arrays import Bools, Bytes, Point
from iris_core.display.overlay import CLUSTER_COLOURS, stretched
from iris_core.methods.clustering.features import feature_maps
from iris_core.methods.clustering.method import Clustering, cluster_map
from iris_core.model.geometry import Ring


@dataclass(frozen=True)
class ClusterMaps:
    clusters: Bytes
    pictures: dict[str, Bytes]  # by title

    @staticmethod
    def of(grey: Bytes, ring: Ring, options: Clustering) -> "ClusterMaps":
        features = feature_maps(grey, ring)
        clusters = cluster_map(features, options)
        pictures = {
            f"{name.capitalize()} {number}" if len(planes) > 1 else name.capitalize(): stretched(plane)
            for name, planes in features.items()
            for number, plane in enumerate(planes, 1)
        }
        return ClusterMaps(clusters, {"Clusters": np.array(CLUSTER_COLOURS, np.uint8)[clusters]} | pictures)

    def cluster_at(self, at: Point) -> Bools:
        rows, columns = self.clusters.shape
        return np.asarray(self.clusters == self.clusters[min(max(round(at[1]), 0), rows - 1), round(at[0]) % columns])
