"""OSIRIS 4.1, which finds every file of an image by the bare stem of a name in its list."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from iris_core.arrays import Floats, Size
from iris_core.dataset.scan import IMAGE_SUFFIXES
from iris_core.formats.circles import boundary_on
from iris_core.formats.incoming import Marks, parsing
from iris_core.formats.tables import read_table, read_text, table_bytes
from iris_core.model.fitting import boundary_through
from iris_core.model.geometry import Boundary, Ring

NAMES_FILE = "osiris-names.csv"

_POINTS = 64
_ROUNDING = 1.5  # pixels
_LONGEST_STEM = 60  # characters, so that a name in any script fits 255 bytes
_CONFIGURATION = """\
# Run OSIRIS in this folder, after copying filters.txt and points.txt here from its own OsirisParam folder.
Process segmentation = no
Process normalization = yes
Process encoding = yes
Process matching = no
Use the mask provided by osiris = yes
Load List of images = list.txt
Load original images = images/
Load parameters = ./
Load masks = ./
Save iris codes = ./
Load Gabor filters = filters.txt
Load Application points = points.txt
"""


def stems(images: Iterable[str]) -> dict[str, str]:
    """A stem for each image that no other has, without folders or the spaces at which OSIRIS splits its list."""

    def candidates(image: str) -> tuple[str, ...]:
        stem, _, suffix = image.rpartition(".")
        stem = stem if suffix.lower() in IMAGE_SUFFIXES else image
        forms = (stem.rpartition("/")[2], stem, image)
        return tuple(re.sub(r"[\s/\\]", "_", form)[-_LONGEST_STEM:].lstrip(".") for form in forms)

    forms = {image: candidates(image) for image in images}
    uses = Counter(form for own in forms.values() for form in {form.casefold() for form in own})
    return {
        image: next((form for form in own if uses[form.casefold()] == 1), f"{own[1]}~{number}")
        for number, (image, own) in enumerate(forms.items(), 1)
    }


def index_files(stem_of: Mapping[str, str]) -> dict[str, bytes]:
    """By name: the list and the configuration that OSIRIS runs on, and the table that leads back to the images."""
    return {
        "list.txt": "".join(f"{stem}.bmp\n" for stem in stem_of.values()).encode(),
        "process.ini": _CONFIGURATION.encode(),
        NAMES_FILE: table_bytes(("image", "listed_as"), ((image, f"./{stem}.bmp") for image, stem in stem_of.items())),
    }


def images_by_stem(folder: Path) -> dict[str, str]:
    """Empty unless we exported the folder."""
    if not (folder / NAMES_FILE).is_file():
        return {}
    rows = read_table(folder / NAMES_FILE, {"image": ["image"], "listed_as": ["listed_as"]})
    return {Path(row.cells["listed_as"]).stem: row.cells["image"] for row in rows}


def read_parameters(path: Path, size: Size, marks: Marks) -> None:
    with parsing("OSIRIS parameters"):
        pupil_count, iris_count, *numbers = read_text(path).split()
        points = np.array(numbers, float).reshape(int(pupil_count) + int(iris_count), 3)[:, :2]
        marks.pupil, marks.limbus = map(_contour, np.split(points, [int(pupil_count)]))


def _contour(points: Floats) -> Boundary:
    """A free outline where there are points enough, and they leave the ellipse by more than their rounding."""
    ellipse = boundary_on(points)
    return (boundary_through(points, _ROUNDING) if len(points) >= _POINTS // 4 else None) or ellipse


def parameters_text(ring: Ring) -> str:
    angles = np.linspace(0, 2 * np.pi, _POINTS, endpoint=False)
    lines = [
        " ".join(
            f"{round(x)} {round(y)} {angle:.6f}" for x, y, angle in zip(*boundary.points(angles), angles, strict=True)
        )
        for boundary in (ring.pupil, ring.limbus)
    ]
    return "\n".join([str(_POINTS), str(_POINTS), *lines, ""])
