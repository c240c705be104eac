"""A table that says which eye each image shows."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from iris_core.errors import UserError
from iris_core.formats.pairing import rows_by_image
from iris_core.formats.tables import IMAGE_COLUMN, read_table

_SIDES = {"l": "L", "left": "L", "os": "L", "r": "R", "right": "R", "od": "R"}
_COLUMNS = {
    "eye": ("eye", "eye_id", "sequence", "class"),
    "subject": ("subject", "subject_id", "person"),
    "side": ("side",),
}


def read_manifest(path: Path, images: Iterable[str]) -> dict[str, str]:
    """Each listed image's eye, from an `eye` column, or from `subject` with `side` or `eye`."""
    eyes = {}
    spellings: dict[str, str] = {}
    for image, row in rows_by_image(read_table(path, {"image": IMAGE_COLUMN}, _COLUMNS), images).items():
        subject, eye, side = (row.cells.get(name, "") for name in ("subject", "eye", "side"))
        parts = [_SIDES.get(part.lower(), part) for part in (subject, eye, side) if part]
        if not row.cells.keys() & {"eye", "subject"} or (parts and set(parts) <= {"L", "R"}):
            raise UserError(f"{row.where} does not say whose eye it is. Add a subject column, or a unique eye name.")
        if parts:
            name = "_".join(parts)
            eyes[image] = spellings.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
    return eyes
