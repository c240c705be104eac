"""The lash brush and the glint brush: strokes that take only the pixels that look the part."""

import numpy as np

from iris_core.arrays import Bools, Box, Floats
from iris_core.editing.cues import Cues
from iris_core.editing.painting import Draft, Ink, Patch
from iris_core.editing.picking import glints, lashes
from iris_core.model.annotation import Annotation
from iris_core.model.labels import Label


class Sweep:
    """One stroke, which remembers where it went so that it can be made again at another sensitivity."""

    def __init__(self, annotation: Annotation, cues: Cues, label: Label, sensitivity: float) -> None:
        """`label` is `Label.LASH` or `Label.GLINT`."""
        self._size, self._cues, self._label = annotation.size, cues, label
        self._swept = np.zeros(annotation.size, bool)
        self._wanted = self._picked(sensitivity)

    def extend(self, draft: Draft, path: Floats, diameter: float) -> Box:
        """Along `path`, (n, 2). Returns the box that may have changed."""
        track = draft.track(path, diameter)
        self._swept[track.box] |= track.covered
        return draft.mark(Patch(track.box, track.covered & self._wanted[track.box]), Ink(self._label))

    def repeat(self, draft: Draft, sensitivity: float) -> None:
        box = self._cues.box
        draft.mark(Patch(box, self._swept[box] & self._picked(sensitivity)[box]), Ink(self._label))

    def _picked(self, sensitivity: float) -> Bools:
        pick = glints if self._label == Label.GLINT else lashes
        picked = np.zeros(self._size, bool)
        picked[self._cues.box] = self._cues.in_picture(pick(self._cues, sensitivity))
        return picked
