"""A matcher's scores as a table with one row for each pair of images."""

from pathlib import Path

import numpy as np

from iris_core.arrays import Floats, Ints
from iris_core.errors import UserError
from iris_core.formats.pairing import pair_names
from iris_core.formats.tables import IMAGE_COLUMN, Row, read_table

UNLISTED = np.inf  # the distance of a pair that the table leaves out
_MAX_IMAGES = 30_000  # their matrix takes 3.6 GB
_NUMBERED = ("image", "img", "file", "filename", "path", "name")
_SIDES = {
    "image": ("probe", "query", "first", *(word + end for word in _NUMBERED for end in "1a"), *IMAGE_COLUMN),
    "other": (
        "other",
        "other_image",
        "gallery",
        "reference",
        "second",
        *(word + end for word in _NUMBERED for end in "2b"),
    ),
}
_SCORES = {
    "distance": ("distance", "dist", "hamming_distance", "hd", "dissimilarity"),
    "similarity": ("similarity", "similarity_score", "sim"),
}


def read_pair_scores(path: Path, images: list[str]) -> Floats:
    """Symmetric distances among `images`: NaN for an empty score, and `UNLISTED` for a pair without a row.

    A pair that is listed twice gets its mean. Similarities are taken from 1, or from the highest if that is larger.
    """
    if len(images) > _MAX_IMAGES:
        raise UserError(f"Scores can be read for at most {_MAX_IMAGES:,} images. Open a subfolder.")
    table = read_table(path, _SIDES, _SCORES)
    columns = [column for column in _SCORES if table and column in table[0].cells]
    if len(columns) != 1:
        raise UserError(
            f"{path.name} needs rows under one column named either distance, where lower is closer, or similarity."
        )
    first, second = (_places(path, table, side, images) for side in _SIDES)
    scores = np.array([row.number(columns[0]) for row in table], float)
    is_used = (first >= 0) & (second >= 0) & (first != second)
    if not np.isfinite(scores[is_used]).any():
        raise UserError(f"No row of {path.name} has a score for two of this collection's images, such as {images[0]}.")
    if columns[0] == "similarity":
        scores = max(np.nanmax(scores), 1) - scores
    if (scores < 0).any():
        raise UserError(f"{table[(scores < 0).argmax()].where}: a distance cannot be negative. Leave a failure empty.")
    with_itself = scores[(first >= 0) & (first == second) & np.isfinite(scores)]
    if len(with_itself) and with_itself.mean() > np.nanmean(scores[is_used]):
        raise UserError(
            f"By the {columns[0]} column of {path.name}, images match themselves worst. Is it named rightly?"
        )
    pairs, which = np.unique(np.sort([first[is_used], second[is_used]], 0), axis=1, return_inverse=True)
    distances = np.full((len(images), len(images)), UNLISTED, np.float32)
    means = np.bincount(which.ravel(), scores[is_used]) / np.bincount(which.ravel())
    distances[pairs[0], pairs[1]] = distances[pairs[1], pairs[0]] = means
    np.fill_diagonal(distances, 0)
    return distances


def _places(path: Path, table: list[Row], column: str, images: list[str]) -> Ints:
    """Each row's image in `column`, or -1 if it is not in this collection, which may be a part of the table's."""
    names = [row.cells[column] for row in table]
    if "" in names:
        raise UserError(f"{table[names.index('')].where} names only one image.")
    pairing = pair_names(dict.fromkeys(names), images)
    for name, cause in pairing.ambiguous.items():
        raise UserError(f"{name} in {path.name} is ambiguous: {cause}.")
    places = {image: place for place, image in enumerate(images)}
    return np.array([places[pairing.images[name]] if name in pairing.images else -1 for name in names])
