"""Labels Lamp, which has no truth, with the packaged networks: `python -m training.self_training DATA WORK`.

A frame is kept only if its template matches others of its eye and its limbus has their size.
"""

import sys
from itertools import groupby
from pathlib import Path

import numpy as np

from iris_core.arrays import Bytes
from iris_core.choice.selection import neighbour_scores
from iris_core.methods.analysis import analyse
from iris_core.methods.matching.distance import distance_matrix
from iris_core.methods.segmentation.circles import OPENING, THICKET, Crop
from iris_core.methods.segmentation.networks import probability
from iris_core.model.geometry import Boundary, Ring, pixel_grid, whole_box
from training.examples import Example, save, stack_planes, with_blinks
from training.real_sets import photos


def labelled(grey: Bytes, ring: Ring) -> Example:
    """The mean over several crops is steadier than the one crop that the network will see."""
    limbus, box = ring.limbus, whole_box(grey.shape)
    nudges = ((0, 0, 1), (0.03, 0.03, 0.94), (-0.03, -0.03, 1.06), (0.03, -0.03, 1.03))
    crops = [
        Crop.around(grey, Boundary(limbus.x + dx * limbus.r, limbus.y + dy * limbus.r, limbus.r * scale))
        for dx, dy, scale in nudges
    ]
    opening, thicket = (
        probability(1.5 * np.mean([crop.over(output, box) for crop in crops], 0)) for output in (OPENING, THICKET)
    )
    x, y = pixel_grid(box)
    known = limbus.reach(x, y) < 1.05
    # The first round misses many upper lashes, and must not teach that to the second.
    clear = opening * (1 - thicket)
    return Example(grey, ring, stack_planes(opening, known, clear, known & ((y > ring.pupil.y) | (clear < 0.3))))


def main(data: Path, work: Path) -> None:
    examples = []
    for _, eye in groupby(sorted(photos(data / "lamp", held_out=False), key=lambda p: p.eye), lambda photo: photo.eye):
        found = [(grey, result) for photo in eye if (result := analyse(grey := photo.grey())).template]
        scores = neighbour_scores(distance_matrix([result.template for _, result in found]), 2)
        radii = np.array([result.annotation.ring.limbus.r for _, result in found])
        trusted = (scores < 0.33) & (np.abs(radii / np.median(radii) - 1) < 0.04)
        examples += [
            labelled(grey, result.annotation.ring) for (grey, result), keep in zip(found, trusted, strict=True) if keep
        ]
    save(with_blinks(examples[::2], np.random.default_rng(0)) + examples[1::2], work, "lamp")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
