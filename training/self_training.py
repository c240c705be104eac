"""Model-labels Lamp and UTIRIS, which have no truth: `python -m training.self_training DATA WORK`.

A Lamp frame is kept only if its template matches others of its eye and its limbus has their size.
"""

import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from iris_core.arrays import Bytes
from iris_core.methods.analysis import analyse
from iris_core.methods.matching.distance import distance_matrix
from iris_core.methods.segmentation.crop import OPENING, THICKET, Crop
from iris_core.methods.segmentation.networks import load_networks, probability
from iris_core.methods.segmentation.proposal import propose
from iris_core.methods.segmentation.tuning.examples import Example, stack_planes
from iris_core.model.geometry import Boundary, Ring, pixel_grid, size_of, whole_box
from training.examples import save_shrunk, with_blinks
from training.real_sets import Photo, photos

_NUDGES = ((0, 0, 1), (0.03, 0.03, 0.94), (-0.03, -0.03, 1.06), (0.03, -0.03, 1.03))  # x, y and size, in radii
_SAME_SIZE = 0.04


def labelled(pixels: Bytes, ring: Ring) -> Example:
    """The mean over several crops is steadier than the one crop that the network will see."""
    limbus, box = ring.limbus, whole_box(size_of(pixels))
    guesses = (
        Boundary(limbus.x + dx * limbus.r, limbus.y + dy * limbus.r, limbus.r * size) for dx, dy, size in _NUDGES
    )
    crops = [Crop.around(pixels, guess, load_networks()) for guess in guesses]
    opening, thicket = (
        probability(1.5 * np.mean([crop.over(output, box) for crop in crops], 0)) for output in (OPENING, THICKET)
    )
    x, y = pixel_grid(box)
    known = limbus.reach(x, y) < 1.05
    # The networks miss some upper lashes, and must not teach that to themselves.
    clear = opening * (1 - thicket)
    return Example(pixels, ring, stack_planes(opening, known, clear, known & ((y > ring.pupil.y) | (clear < 0.3))))


def trusted(members: list[Photo]) -> Iterator[Example]:
    for _, eye in groupby(sorted(members, key=lambda photo: photo.eye), lambda photo: photo.eye):
        analysed = [(grey, analyse(grey)) for grey in map(Photo.grey, eye)]
        frames = [(grey, found.annotation.ring, found.template) for grey, found in analysed if found.template]
        distances = distance_matrix([template for *_, template in frames])
        usual_radius = np.median([ring.limbus.r for _, ring, _ in frames])
        for (grey, ring, template), row in zip(frames, distances, strict=True):
            matches = (row < template.matcher.thresholds.same_eye).sum() - 1
            if matches >= 2 and abs(ring.limbus.r / usual_radius - 1) < _SAME_SIZE:
                yield labelled(grey, ring)


def main(data: Path, work: Path) -> None:
    pictures = map(Photo.pixels, photos(data / "utiris", held_out=False))
    save_shrunk((labelled(pixels, propose(pixels).annotation.ring) for pixels in pictures), work, "utiris")
    lamp = list(trusted(photos(data / "lamp", held_out=False)))
    save_shrunk(with_blinks(lamp[::2], np.random.default_rng(0)) + lamp[1::2], work, "lamp")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
