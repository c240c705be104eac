"""How often the importer doubts a set's own masks, and how often it passes the same masks when they are moved.

Usage: python -m benchmarks.imports IMAGES MASKS [--every N]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from iris_core import Collection, UserError
from iris_core.formats.masks import describe
from iris_core.formats.plausibility import lies_on_iris
from iris_core.workflows.importing import ReadingOptions, plan_import, read_frame

SHIFTS = (0.3, 1.0)  # sideways, in limbus radii


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("masks", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth image, from the second")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as project, Collection(options.images, project) as collection:
        plan = plan_import(collection, options.masks)
        images = list(plan.paired)[1 :: options.every]
        doubted, passed = 0, dict.fromkeys(SHIFTS, 0)
        for image in images:
            try:
                read = read_frame(collection, plan, image, ReadingOptions())
            except UserError:
                doubted += 1
                continue
            doubted += bool(read.doubt)
            frame, mask, ring = collection.frames[image], read.annotation.iris_mask(), read.annotation.ring
            proposal, grey = collection.proposal(frame).annotation, collection.picture(frame).grey
            for shift in SHIFTS if ring else ():
                moved = np.roll(mask, round(shift * ring.limbus.r), axis=1)
                passed[shift] += lies_on_iris(moved, proposal, grey.copy, is_class=len(plan.values) > 2)
        print(f"{len(images)} masks, read as {describe(plan.meanings)}, with {collection.method.name}")
        print(f"In doubt or refused: {doubted}. Passed although moved by so many radii: {passed}")


if __name__ == "__main__":
    main()
