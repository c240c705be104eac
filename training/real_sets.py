"""The public sets as `<set>/images`, `<set>/truth` and `<set>/labels.csv`, split by subject."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2

from iris_core.arrays import Bools, Bytes
from iris_core.model.geometry import Boundary, Ring

SETS = ("interval", "iitd", "mmu1", "lamp")


@dataclass(frozen=True)
class Photo:
    folder: Path
    image: str
    eye: str
    marked_ring: Ring | None

    @property
    def held_out(self) -> bool:
        """A quarter of the subjects are never trained or tuned on."""
        return int(self.eye[:-1]) % 4 == 0

    @property
    def path(self) -> Path:
        return self.folder / "images" / self.image

    @property
    def truth_path(self) -> Path:
        return (self.folder / "truth" / self.image).with_suffix(".png")

    def grey(self) -> Bytes:
        return cv2.imread(str(self.path), cv2.IMREAD_GRAYSCALE)

    def truth(self) -> Bools:
        return cv2.imread(str(self.truth_path), cv2.IMREAD_GRAYSCALE) > 127


def photos(folder: Path, *, held_out: bool) -> list[Photo]:
    def ring(row: dict[str, str]) -> Ring | None:
        if not row.get("pupil_x"):
            return None
        return Ring(*(Boundary(*(float(row[f"{part}_{key}"]) for key in "xyr")) for part in ("pupil", "iris")))

    with (folder / "labels.csv").open() as table:
        everything = [Photo(folder, row["image"], row["eye"], ring(row)) for row in csv.DictReader(table)]
    return [photo for photo in everything if photo.held_out == held_out]
