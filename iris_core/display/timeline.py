"""A sequence from end to end in one strip: quality as height, with problems and reviews in bands."""

from collections.abc import Sequence

import numpy as np

from iris_core.arrays import Bytes
from iris_core.choice.verdicts import Verdict
from iris_core.display.overlay import Colour

HEIGHT = 26
_PROBLEM_BAND, _QUALITY_BAND, _REVIEW_BAND = slice(0, 4), slice(5, 20), slice(21, HEIGHT)
_BACKDROP: Colour = (18, 19, 22)
_QUALITY: Colour = (133, 140, 150)
_PROBLEM: Colour = (224, 102, 42)
_CHOSEN: Colour = (230, 159, 0)
# Where frames share a column, the later of these shows.
_REVIEWS: dict[str, Colour] = {
    "accepted": (0, 168, 120),
    "proposed": (50, 54, 61),
    "rejected": (200, 40, 60),
    "disputed": (190, 120, 255),
}


def timeline(reviews: Sequence[str], verdicts: Sequence[Verdict] | None, width: int) -> Bytes:
    """RGB, (`HEIGHT`, `width`, 3). A column shows the worst of its frames, so no blink falls between two columns."""
    starts = np.arange(width) * len(reviews) // width
    picture = np.full((HEIGHT, width, 3), _BACKDROP, np.uint8)
    ranks = {review: rank for rank, review in enumerate(_REVIEWS)}
    colours = np.array(list(_REVIEWS.values()))
    picture[_REVIEW_BAND] = colours[np.maximum.reduceat([ranks[review] for review in reviews], starts)]
    if verdicts:
        quality = np.minimum.reduceat([verdict.quality or 0 for verdict in verdicts], starts)
        bars = picture[_QUALITY_BAND]
        is_lit = np.linspace(100, 0, len(bars), endpoint=False)[:, None] - 50 / len(bars) <= quality
        bars[is_lit] = _QUALITY
        bars[is_lit & np.maximum.reduceat([verdict.chosen for verdict in verdicts], starts)] = _CHOSEN
        picture[_PROBLEM_BAND][:, np.maximum.reduceat([bool(verdict.findings) for verdict in verdicts], starts)] = (
            _PROBLEM
        )
    return picture
