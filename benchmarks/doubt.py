"""Spoils a third of the real frames, so that some masks fail grossly, and counts how many of those doubt finds."""

from itertools import groupby

import cv2
import numpy as np

from benchmarks.accuracy import OCCLUDERS, gross_failures, iou
from benchmarks.faults import verdicts_on
from benchmarks.real import chosen_sets
from iris_core.arrays import Bytes
from iris_core.choice.selection import DEFAULT_STRATEGY
from iris_core.methods.analysis import analyse


def spoilt(grey: Bytes, rng: np.random.Generator) -> Bytes:
    match rng.integers(9):
        case 0:
            light = grey * rng.uniform(1.5, 2.5)
        case 1:
            light = grey * rng.uniform(0.03, 0.15) + rng.normal(0, 4, grey.shape)
        case 2:
            light = cv2.GaussianBlur(grey, (0, 0), rng.uniform(4, 12))
        case _:
            return grey
    return np.clip(light, 0, 255).astype(np.uint8)


def main() -> None:
    rng = np.random.default_rng(0)
    for name, members in chosen_sets(__doc__, OCCLUDERS).items():
        ious, doubts = [], []
        for _, group in groupby(sorted(members, key=lambda photo: photo.eye), lambda photo: photo.eye):
            found = {photo: analyse(spoilt(photo.grey(), rng)) for photo in group}
            ious += [iou(own.annotation, photo, OCCLUDERS[name]) for photo, own in found.items()]
            doubts += [verdict.doubt for verdict in verdicts_on(list(found.values()), DEFAULT_STRATEGY)]
        print(f"{name}: {gross_failures(ious, doubts)}")


if __name__ == "__main__":
    main()
