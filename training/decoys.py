"""Collects what the locator mistakes for an iris: `python -m training.decoys WORK`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from iris_core.arrays import Bytes
from iris_core.methods.segmentation.circles import searches
from iris_core.methods.segmentation.networks import load_networks
from iris_core.methods.segmentation.tuning.examples import Example
from training.examples import no_eye
from training.storage import load, save

_MIN_ODDS = 0.4
_SIDE = 256
_RADIUS = 48  # of a decoy within that side


def beside_the_iris(example: Example) -> Iterator[Bytes]:
    """Brows, cheeks, nostrils and hair."""
    rows, columns = example.ring.limbus.box(example.pixels.shape[:2], 1.3)
    for part in (np.s_[: rows.start], np.s_[rows.stop :], np.s_[:, : columns.start], np.s_[:, columns.stop :]):
        if min(example.pixels[part].shape[:2]) > 100:
            yield np.ascontiguousarray(example.pixels[part])


def decoys_in(pictures: Iterable[Bytes]) -> Iterator[Example]:
    for pixels in pictures:
        for guesses in searches(pixels, load_networks()):
            for guess, odds in guesses:
                if odds > _MIN_ODDS and guess.r > 8:
                    scale = _RADIUS / guess.r
                    matrix = np.array(
                        [[scale, 0, _SIDE / 2 - scale * guess.x], [0, scale, _SIDE / 2 - scale * guess.y]]
                    )
                    yield Example(cv2.warpAffine(pixels, matrix, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE))


def main(work: Path) -> None:
    rng = np.random.default_rng(1)
    examples = load(work, "webcam") + load(work, "africa")[::3] + load(work, "lamp")[::20]
    real = decoys_in(part for example in examples if example.ring for part in beside_the_iris(example))
    save([*real, *decoys_in(no_eye(rng).pixels for _ in range(700))], work, "decoys")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
