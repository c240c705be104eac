"""Views of a sequence's distances, for a person who wants to know why."""

from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Bytes, Floats, Ints
from iris_core.choice.selection import nearest_neighbours
from iris_core.dataset.frames import Frame
from iris_core.dataset.pictures import read_picture
from iris_core.display.numbering import frame_numbers
from iris_core.display.overlay import MISSED_COLOUR, palette, thumbnail
from iris_core.errors import UserError
from iris_core.methods.matching.distance import alignment, distance
from iris_core.methods.matching.matcher import ANGLES
from iris_core.model.geometry import STRIP_SIZE, unwrap, unwrap_flags
from iris_core.model.labels import Label
from iris_core.project.collection import Collection
from iris_core.project.results import Comparison

EYE_SIDE = 220  # pixels
_MOST_MARKED = 50  # cells in a row of the matrix; more would hide it
_AGREEING_GREY, _MASKED_GREY = 235, 60


@dataclass(frozen=True)
class Match:
    distance: float
    degrees: float  # how far anticlockwise the second eye is turned from the first
    compared_bits: int
    # RGB: the first unwrap, the second turned to match, and the codes. The more bits disagree, the more vermilion.
    strips: tuple[Bytes, Bytes, Bytes]


@dataclass(frozen=True)
class Pair:
    images: tuple[str, str]
    eyes: tuple[Bytes, Bytes]  # at most `EYE_SIDE` pixels each way
    match: Match | None  # None unless both have a template


def compare_pair(collection: Collection, first: Frame, second: Frame) -> Pair:
    eyes = frame_thumbnail(collection, first, EYE_SIDE), frame_thumbnail(collection, second, EYE_SIDE)
    return Pair((first.image, second.image), eyes, _match(collection, first, second))


def _match(collection: Collection, first: Frame, second: Frame) -> Match | None:
    one, other = (collection.analysis(frame).template for frame in (first, second))
    if not (one and other):
        return None
    shift = alignment(one, other)[1]
    (code, mask), (other_code, other_mask) = one.unpacked(), (np.roll(bits, -shift, -1) for bits in other.unpacked())
    valid = mask & other_mask
    share = (((code ^ other_code) & valid).sum(0) / np.maximum(valid.sum(0), 1))[..., None]
    colours = _AGREEING_GREY * (1 - share) + np.array(MISSED_COLOUR) * share
    cells = np.where(valid.sum(0)[..., None], colours, _MASKED_GREY).astype(np.uint8)
    strips = (
        _tinted_strip(collection, first),
        np.roll(_tinted_strip(collection, second), -shift * STRIP_SIZE[1] // ANGLES, 1),
        cv2.resize(cells, STRIP_SIZE[::-1], interpolation=cv2.INTER_NEAREST),
    )
    return Match(distance(one, other), shift * 360 / ANGLES, int(valid.sum()), strips)


def _tinted_strip(collection: Collection, frame: Frame) -> Bytes:
    annotation = collection.annotation(frame)
    assert annotation.ring
    layer = palette(0.4)[unwrap_flags(annotation.flags(), annotation.ring, Label.OTHER)]
    strip = unwrap(collection.picture(frame).grey, annotation.ring)
    return np.asarray(strip[..., None] * (1 - layer[..., 3:] / 255) + layer[..., :3], np.uint8)


@dataclass(frozen=True)
class MatrixView:
    """A comparison laid out for drawing. Everything is by place in `order`."""

    order: list[int]  # indices in the sequence
    numbers: list[int]  # by which people know the frames
    frames: list[Frame]
    distances: Floats
    top: float  # of the colour scale
    winners: list[int]
    neighbours: list[tuple[int, int]]  # the cells that make up the winners' scores: column, row
    quality: Floats
    score_heights: Floats  # from 0 to 1 between the lowest and the highest score
    score_ticks: list[tuple[float, float]]  # height, score


def matrix_view(comparison: Comparison, strategy: str, *, by_similarity: bool) -> MatrixView:
    distances = comparison.distances
    order = _similarity_order(distances) if by_similarity else np.arange(len(distances))
    distances, verdicts = distances[np.ix_(order, order)], [comparison.verdicts[index] for index in order]
    scores, groups = np.array([v.score for v in verdicts], float), np.array([v.group for v in verdicts], float)
    scored = np.isfinite(scores)
    winners = [place for place, verdict in enumerate(verdicts) if verdict.chosen]
    low = float(scores[scored].min()) if scored.any() else 0.0
    span = max(float(scores[scored].max()) - low, 0.05) if scored.any() else 1.0

    def counted_for(place: int) -> Ints:
        rivals = np.flatnonzero(scored & (groups == groups[place]))
        if strategy != "central":
            return nearest_neighbours(distances, place, rivals)
        return rivals[rivals != place] if len(rivals) <= _MOST_MARKED else rivals[:0]

    return MatrixView(
        order.tolist(),
        np.array(frame_numbers(comparison.sequence))[order].tolist(),
        [comparison.sequence.frames[index] for index in order],
        distances,
        float(np.nanmax(distances)) or 0.5 if comparison.is_external else 0.5,
        winners,
        [(other, place) for place in winners if scored[place] for other in counted_for(place)],
        np.array([verdict.quality or 0 for verdict in verdicts]),
        (scores - low) / span,
        [(0, low), (1, low + span)],
    )


def _similarity_order(distances: Floats) -> Ints:
    from scipy.cluster.hierarchy import leaves_list, linkage  # slow to load

    if len(distances) < 3:
        return np.arange(len(distances))
    pairs = np.nan_to_num(distances[np.triu_indices(len(distances), 1)], nan=1)
    return np.asarray(leaves_list(linkage(pairs, "average")))


def frame_thumbnail(collection: Collection, frame: Frame, side: int) -> Bytes:
    """Black for an unreadable file."""
    try:
        picture = read_picture(collection.folder, frame)  # past the cache, which holds the frames being edited
    except UserError:
        return np.zeros((side, side), np.uint8)
    return thumbnail(picture.grey if picture.rgb is None else picture.rgb, collection.annotation(frame), side)
