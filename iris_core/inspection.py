"""Views of a sequence's distances, for a person who wants to know why."""

from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Bytes, Floats, Ints
from iris_core.collection import Collection, Comparison
from iris_core.dataset.frames import Frame
from iris_core.errors import UserError
from iris_core.geometry import STRIP_SIZE, unwrap, unwrap_flags
from iris_core.labels import Label
from iris_core.matching.distance import alignment
from iris_core.matching.encoding import ANGLES
from iris_core.overlay import MISSED_COLOUR, palette
from iris_core.selection import nearest_neighbours


@dataclass(frozen=True)
class Pair:
    distance: float
    degrees: float  # how far anticlockwise the second eye is turned from the first
    compared_bits: int
    first: Bytes  # RGB unwraps, the second turned to match the first
    second: Bytes
    differences: Bytes  # RGB: the more bits disagree, the more vermilion; dark where masked


def compare_pair(collection: Collection, first: Frame, second: Frame) -> Pair:
    one, other = (collection.analysis(frame).template for frame in (first, second))
    if not (one and other):
        raise UserError(f"{(second if one else first).image} has no template to compare.")
    distance, shift = alignment(one, other)
    (code, mask), (other_code, other_mask) = one.unpacked(), (np.roll(bits, -shift, -1) for bits in other.unpacked())
    valid = mask & other_mask
    share = (((code ^ other_code) & valid).sum(0) / np.maximum(valid.sum(0), 1))[..., None]
    cells = np.where(valid.any(0)[..., None], 235 * (1 - share) + np.array(MISSED_COLOUR) * share, 60).astype(np.uint8)
    return Pair(
        distance,
        shift * 360 / ANGLES,
        int(valid.sum()),
        _tinted_strip(collection, first),
        np.roll(_tinted_strip(collection, second), -shift * STRIP_SIZE[1] // ANGLES, 1),
        cv2.resize(cells, STRIP_SIZE[::-1], interpolation=cv2.INTER_NEAREST),
    )


def _tinted_strip(collection: Collection, frame: Frame) -> Bytes:
    annotation = collection.annotation(frame)
    assert annotation.ring
    layer = palette(0.4)[unwrap_flags(annotation.flags(), annotation.ring, Label.OTHER)]
    strip = unwrap(collection.picture(frame).grey, annotation.ring)
    return np.asarray(strip[..., None] * (1 - layer[..., 3:] / 255) + layer[..., :3], np.uint8)


def similarity_order(distances: Floats) -> Ints:
    """An order in which alike frames stand together."""
    from scipy.cluster.hierarchy import leaves_list, linkage  # slow to load

    if len(distances) < 3:
        return np.arange(len(distances))
    return np.asarray(
        leaves_list(linkage(np.nan_to_num(distances[np.triu_indices(len(distances), 1)], nan=1), "average"))
    )


def winners_neighbours(comparison: Comparison) -> dict[int, list[int]]:
    """For each chosen frame, the h frames whose distances make up its score."""
    verdicts = comparison.verdicts
    scored: dict[int | None, list[int]] = {}
    for index, verdict in enumerate(verdicts):
        if verdict.score is not None:
            scored.setdefault(verdict.group, []).append(index)
    return {
        index: []
        if verdict.score is None
        else nearest_neighbours(comparison.distances, index, np.array(scored[verdict.group])).tolist()
        for index, verdict in enumerate(verdicts)
        if verdict.chosen
    }
