"""Marking jobs on a rendered eye, done with a slightly shaky hand. Each ends by accepting the frame."""

from dataclasses import replace

import cv2
import numpy as np

from iris_core.model.annotation import Raster
from iris_core.model.labels import Label
from tests.user import CONTROL


def shaky(points):
    """A hand misses by about a pixel."""
    return np.array(points, float) + np.random.default_rng(0).normal(0, 1, np.shape(points))


def accept(user, eye):
    user.press("Return")


def correct_a_missed_lid(user, eye):
    flags = user.annotation.flags()
    flags[: round(eye.ring.limbus.y)] &= 255 - int(Label.LID)
    user.session.edit("Miss the lid", replace(user.annotation, painted=Raster.of(flags)))
    user.press("L")
    user.drag(shaky(eye.upper_lid))
    user.press("Return")


def mark_from_nothing(user, eye):
    user.press("Ctrl+B")
    assert (user.annotation.ring, user.annotation.flags().any()) == (None, False)
    for circle in (eye.ring.pupil, eye.ring.limbus):
        user.drag(shaky([(circle.x, circle.y), (circle.x + circle.r, circle.y)]), keys=CONTROL)
    user.press("L")
    user.drag(shaky(eye.upper_lid))
    user.drag(shaky(eye.lower_lid))
    user.press("K")
    user.drag(shaky(np.r_[eye.upper_lid + np.array([0, 12]), eye.upper_lid[::-1] + np.array([0, 42])]))
    user.press("G")
    user.drag(shaky(cv2.connectedComponentsWithStats((eye.flags & int(Label.GLINT) > 0).view(np.uint8))[3][1:]))
    user.press("Return")
