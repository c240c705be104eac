"""Prints the landmarks of each matcher's distances on the training subjects.

python -m training.code.thresholds STRIPS.npz
"""

import sys

import numpy as np

from iris_core.methods.matching.matcher import Iris
from iris_core.methods.matching.matchers import MATCHERS
from iris_core.model.geometry import Boundary, Ring
from training.code.strips import MARGIN
from training.real_sets import SETS


def main(path: str) -> None:
    data = dict(np.load(path))
    for name in SETS:
        members = np.flatnonzero((data["sets"] == name) & (data["subjects"] % 4 != 0))
        irises = []
        for index in members:
            strip = data["strips"][index, MARGIN:-MARGIN]
            ring = Ring(Boundary(0, 0, data["dilations"][index]), Boundary(0, 0, 1))
            irises.append(Iris(strip, ring, strip, data["clear"][index]))
        same = data["eyes"][members, None] == data["eyes"][members]
        for matcher in MATCHERS.values():
            templates = np.stack([matcher.encode(iris) for iris in irises])
            distances = matcher.compare_all(templates, templates, upper_only=True)[0]
            distances = distances + distances.T + np.eye(len(members))
            nearest, impostor = np.where(same, distances, 1).min(1), np.sort(distances[np.triu(~same)])
            print(
                f"{name}, {matcher.name}: nearest genuine, median {np.median(nearest):.3f}, "
                f"99% {np.quantile(nearest[nearest < 1], 0.99):.3f}; {len(impostor):,} impostors, closest",
                impostor[:4].round(3),
                f"1 in 100,000 {np.quantile(impostor, 1e-5):.3f}, 1 in 10,000 {np.quantile(impostor, 1e-4):.3f}, "
                f"median {np.median(impostor):.3f}",
            )


if __name__ == "__main__":
    main(sys.argv[1])
