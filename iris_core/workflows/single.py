"""Analyses one picture, with no collection or project."""

from iris_core.arrays import Bytes
from iris_core.display.notebook import showable
from iris_core.methods import analysis
from iris_core.methods.analysis import Analysis
from iris_core.methods.matching.matcher import Matcher
from iris_core.methods.matching.matchers import DEFAULT_MATCHER
from iris_core.methods.segmentation.proposal import NETWORK
from iris_core.methods.segmentation.segmenters import BUILT_IN, OwnMethod
from iris_core.model.annotation import Annotation


def analyse(
    pixels: Bytes,
    annotation: Annotation | None = None,
    *,
    segmenter: str = BUILT_IN,
    matcher: Matcher | str = DEFAULT_MATCHER,
) -> Analysis:
    """Propose marks, or take `annotation`, and give the picture's template and quality.

    `pixels` are 8-bit grey, (height, width), or RGB, (height, width, 3). `segmenter` and `matcher` can name a
    researcher's own, as `module:name`.
    """
    method = NETWORK if segmenter == BUILT_IN else OwnMethod(segmenter=segmenter)
    return showable(analysis.analyse(pixels, annotation, method, matcher=matcher), pixels.view)
