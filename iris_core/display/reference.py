"""The picture of a reference iris, with its hints."""

import cv2
import numpy as np

from iris_core.arrays import Bytes
from iris_core.choice.reference import Reference
from iris_core.display.overlay import LABEL_COLOURS

_UNKNOWN = (18, 19, 22)  # the backdrop of the eye and its unwrap
_HINT_OPACITY = 0.7


def reference_picture(reference: Reference, hints: Bytes) -> Bytes:
    """RGB, of the strip's size. Each hint has the colour of the class that it would become."""
    picture: Bytes = cv2.cvtColor(reference.grey, cv2.COLOR_GRAY2RGB)
    picture[~reference.known] = _UNKNOWN
    for label, colour in LABEL_COLOURS.items():
        hinted = hints == label
        picture[hinted] = (1 - _HINT_OPACITY) * picture[hinted] + _HINT_OPACITY * np.array(colour)
    return picture
