"""The public sets, each split into a part to train on and a part that is held out."""

import csv
import json
import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes
from iris_core.model.fitting import fit_boundary
from iris_core.model.geometry import Boundary, Ring

SETS = ("interval", "iitd", "mmu1", "lamp")  # these have a `labels.csv` that names each image's eye
SCLERA, IRIS, PUPIL = 1, 2, 3  # in `classes/`
# Where names give no identity, neighbouring numbers are often one person, so every fifth run of numbers is held out.
_RUN_LENGTHS = {"africa": 50, "webcam": 16, "unity": 50}


@dataclass(frozen=True)
class Photo:
    folder: Path
    image: str
    eye: str
    held_out: bool  # never trained on
    marked_ring: Ring | None = None

    @property
    def path(self) -> Path:
        return self.folder / "images" / self.image

    @property
    def truth_path(self) -> Path:
        return (self.folder / "truth" / self.image).with_suffix(".png")

    def grey(self) -> Bytes:
        return cv2.imread(str(self.path), cv2.IMREAD_GRAYSCALE)

    def pixels(self) -> Bytes:
        """RGB for the colour sets, and grey for the rest."""
        is_colour = self.folder.name in ("webcam", "unity", "utiris")
        return cv2.imread(str(self.path), cv2.IMREAD_COLOR_RGB) if is_colour else self.grey()

    def truth(self) -> Bools:
        return cv2.imread(str(self.truth_path), cv2.IMREAD_GRAYSCALE) > 127

    def classes(self) -> Bytes:
        return cv2.imread(str((self.folder / "classes" / self.image).with_suffix(".png")), cv2.IMREAD_GRAYSCALE)

    def contours(self) -> Ring:
        """Africa's boundaries, which people completed behind the lids."""
        shapes = json.loads((self.folder / "contours" / self.image).with_suffix(".json").read_text())
        points = {shape["label"]: np.array(shape["components"][0]["poly"]).T for shape in shapes}
        # The points are the outermost pixels inside, half a pixel short of the edge.
        return Ring(*(fit_boundary(*points[label], stiffness=0).moved(0, 0, 0.5) for label in ("bp_n", "bp")))


def photos(folder: Path, *, held_out: bool) -> list[Photo]:
    everything = _listed(folder) if folder.name in SETS else _numbered(folder)
    return [photo for photo in everything if photo.held_out == held_out]


def _listed(folder: Path) -> list[Photo]:
    def ring(row: dict[str, str]) -> Ring | None:
        if not row.get("pupil_x"):
            return None
        return Ring(*(Boundary(*(float(row[f"{part}_{key}"]) for key in "xyr")) for part in ("pupil", "iris")))

    with (folder / "labels.csv").open() as table:
        rows = list(csv.DictReader(table))
    return [Photo(folder, row["image"], row["eye"], int(row["eye"][:-1]) % 4 == 0, ring(row)) for row in rows]


def _numbered(folder: Path) -> list[Photo]:
    found = []
    for path in sorted((folder / "images").rglob("*.*")):
        if folder.name == "utiris":
            group = int(path.parent.name)
            held_out = group % 4 == 0
        else:
            group = int(re.findall(r"\d+", path.stem)[-1]) // _RUN_LENGTHS[folder.name]
            held_out = group % 5 == 3
        found.append(Photo(folder, path.relative_to(folder / "images").as_posix(), f"{group}L", held_out))
    return found
