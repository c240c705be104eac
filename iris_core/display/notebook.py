"""Lets an analysis show itself in a notebook."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from iris_core.arrays import Bytes
from iris_core.dataset.pictures import encode_image
from iris_core.display.overlay import figure
from iris_core.methods.analysis import Analysis
from iris_core.model.annotation import Annotation


def showable(found: Analysis, pixels: Callable[[], Bytes]) -> Analysis:
    """`pixels` gives the picture when it is wanted, since holding it would make a collection's analyses too large."""
    return replace(found, draw=partial(_png, pixels, found.annotation)) if found.is_readable else found


def _png(pixels: Callable[[], Bytes], annotation: Annotation) -> bytes:
    return encode_image(figure(pixels(), annotation)[..., ::-1])
