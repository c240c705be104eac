"""Ellipses, free outlines, and a view that is turned."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from iris_core.editing.grips import axis_handles, outline_handles
from iris_core.model.geometry import ALL_ROUND, Boundary, Outline, Ring, pixel_grid, whole_box
from iris_core.model.labels import Label
from tests.eyes import save
from tests.user import RIGHT

OFF_AXIS = Ring(Boundary.from_axes(150, 120, 34, 20, 1.1), Boundary.from_axes(152, 120, 90, 56, 1.1))


def miss(found, wanted):
    return np.abs(found.reach(*wanted.rim().T) - 1).max() * wanted.r


@pytest.fixture
def off_axis(user, tmp_path):
    grid = pixel_grid(whole_box((240, 320)))
    grey = np.select([OFF_AXIS.pupil.reach(*grid) < 1, OFF_AXIS.limbus.reach(*grid) < 1], [15, 90], 190)
    user.open(save(tmp_path / "eye/1.png", cv2.GaussianBlur(grey.astype(np.uint8), (0, 0), 1)).parent)
    user.press("Ctrl+B", "Shift+C")
    user.click(*np.stack(OFF_AXIS.limbus.points(np.array([0.2, 2.9, 3.9, 4.7, 5.6])), 1))
    return user


def test_five_points_set_an_ellipse_that_snapping_and_typing_keep(off_axis):
    user = off_axis
    assert miss(user.annotation.ring.limbus, OFF_AXIS.limbus) < 2.5
    assert miss(user.annotation.ring.pupil, OFF_AXIS.pupil) < 2.5
    user.press("+", "+", "+", ">", "S")
    ring = user.annotation.ring
    assert miss(ring.limbus, OFF_AXIS.limbus) < 2
    user.press("T", "Return")
    assert user.annotation.ring == ring
    user.press("T")
    for name, value in (("a", 100), ("b", 70), ("turn", 30)):
        user.dialog().numbers[1][name].setValue(value)
    user.push("Set")
    assert user.annotation.ring.limbus.axes == pytest.approx((100, 70, np.radians(30)))


def test_an_axis_stretches_one_side_and_the_knob_turns(off_axis):
    user = off_axis
    user.press("C")
    before = user.annotation.ring.limbus
    *_, near, _, far, knob = (np.array(handle.point) for handle in axis_handles(user.annotation.ring))
    user.drag([near, near + 0.1 * (near - far)])
    after = user.annotation.ring.limbus
    assert after.reach(*far) == pytest.approx(1, abs=0.01)
    assert after.axes == pytest.approx((before.axes[0], 1.1 * before.axes[1], before.axes[2]), rel=0.02)
    knob = axis_handles(user.annotation.ring)[-1].point
    user.drag([knob, (after.x, after.y - 100)])
    assert abs(user.annotation.ring.limbus.axes[2]) == pytest.approx(np.pi / 2, abs=0.02)


def test_free_outline_by_handle_and_by_stroke(off_axis):
    user = off_axis
    user.press("Shift+O")
    before, strip = user.annotation.ring, user.page.editor.preview.strip
    handle = outline_handles(before)[3]
    target = before.pupil.moved(0, 0, 6).points(handle.angle)
    user.drag([handle.point, target])
    pupil = user.annotation.ring.pupil
    assert pupil.reach(*target) == pytest.approx(1, abs=0.03)
    assert pupil.reach(*before.pupil.points(ALL_ROUND[128:])) == pytest.approx(1, abs=0.01)
    assert not np.array_equal(user.page.editor.preview.strip, strip)
    arc = np.stack(before.limbus.moved(0, 0, -7).points(np.linspace(4, 5.3, 15)), 1)
    user.drag(arc)
    assert user.annotation.ring.limbus.reach(*arc.T) == pytest.approx(1, abs=0.02)
    user.click(target, button=RIGHT)
    assert (type(user.annotation.ring.pupil), type(user.annotation.ring.limbus)) == (Boundary, Outline)


def test_turned_view_keeps_the_pictures_coordinates_and_takes_sideways_lids(user, folder):
    user.open(folder).press("Shift+R", "Shift+M")
    limbus, eye = user.annotation.ring.limbus, user.page.eye
    step = user.place((limbus.x + 50, limbus.y), eye) - user.place((limbus.x, limbus.y), eye)
    assert step.x() == 0 < step.y()
    user.press("Shift+Down")
    assert user.annotation.ring.limbus == replace(limbus, x=limbus.x + 1)
    user.press("L")
    user.drag([(limbus.x - 45 + y**2 / 200, limbus.y + y) for y in range(-60, 61, 10)])
    lid = user.annotation.flags()[round(limbus.y)] & int(Label.LID) > 0
    assert (lid[round(limbus.x) - 50], lid[round(limbus.x) - 40]) == (True, False)
    assert user.open(folder).page.eye.orientation == (1, True)
