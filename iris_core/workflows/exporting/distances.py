"""The file of all distances."""

import zipfile
from pathlib import Path

import numpy as np

from iris_core.arrays import Floats
from iris_core.errors import UserError
from iris_core.formats.drafts import drafting

_SIGNATURE = b"iris-gui distances"  # the archive's comment, which NumPy passes over


def check_distances_target(path: Path) -> None:
    """Only an earlier file of ours may be replaced: another matcher's has the same members."""
    if path.suffix.lower() != ".npz":
        raise UserError(f"{path} must end in .npz.")
    if path.exists():
        if path.is_file() and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if archive.comment == _SIGNATURE:
                    return
        raise UserError(f"{path} was not written by Iris GUI, so it is left as it is. Choose another name.")


def write_distances(path: Path, images: list[str], distances: Floats) -> None:
    with drafting(path) as draft:
        with draft.open("wb") as file:
            np.savez(file, images=np.array(images), distances=distances)
        with zipfile.ZipFile(draft, "a") as archive:
            archive.comment = _SIGNATURE
