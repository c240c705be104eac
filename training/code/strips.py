"""Unwraps every picture of the public sets once, with a margin, so that training can move the boundaries.

python -m training.code.strips DATA STRIPS.npz
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from iris_core.methods.segmentation.proposal import propose
from iris_core.model.geometry import STRIP_SIZE
from iris_core.model.labels import ANY_OCCLUDER, Label
from training.real_sets import SETS, photos

MARGIN = 8  # rows beyond each boundary


def main(data: Path, out: Path) -> None:
    cv2.setNumThreads(1)
    columns = np.arange(STRIP_SIZE[1], dtype=np.float32)
    rows = np.arange(-MARGIN, STRIP_SIZE[0] + MARGIN, dtype=np.float32)[:, None]
    records = []
    for name in SETS:
        for photo in photos(data / name, held_out=False) + photos(data / name, held_out=True):
            grey = photo.grey()
            annotation = propose(grey).annotation
            ring = annotation.ring
            if ring is None or not ring.is_valid:
                continue
            x, y = (values.astype(np.float32) for values in ring.from_strip(columns, rows))
            strip = cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            flags = cv2.remap(annotation.flags(), x, y, cv2.INTER_NEAREST, borderValue=(int(Label.OTHER),))
            clear = flags[MARGIN:-MARGIN] & int(ANY_OCCLUDER) == 0
            records.append((strip, clear, ring.pupil.r / ring.limbus.r, name, photo.eye, int(photo.eye[:-1])))
    fields = ("strips", "clear", "dilations", "sets", "eyes", "subjects")
    np.savez(out, **{field: np.array(values) for field, values in zip(fields, zip(*records, strict=True), strict=True)})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
