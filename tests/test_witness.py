import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from iris_core.choice.disagreement import unexplained_shares
from iris_core.choice.reference import Unwrapped, build_reference, hints
from iris_core.editing.hints import hint_at
from iris_core.methods.sketch import sketch_of
from iris_core.model.geometry import pixel_grid, unwrap, whole_box
from iris_core.model.labels import Label
from iris_core.project.collection import Collection
from iris_core.workflows import review
from iris_gui.widgets.strip import strip_framing
from tests.eyes import render, save, truth_of
from tests.user import LEFT


def with_reflections(eye, *angles):
    """The picture with soft patches of 40 grey levels, and their bright cores."""
    x, y = pixel_grid(whole_box(eye.pixels.shape))
    centres = [eye.ring.to_image(angle, 0.5) for angle in angles]
    patches = sum(np.exp(-((x - cx) ** 2 + (y - cy) ** 2) / (0.14 * eye.ring.limbus.r) ** 2) for cx, cy in centres)
    return np.clip(eye.pixels + 40 * patches, 0, 255).astype(np.uint8), patches > 0.6


def strips(eyes):
    return [Unwrapped.of(eye.pixels, truth_of(eye)) for eye in eyes]


@pytest.mark.parametrize("change", [{}, {"rotation": 0.3}, {"exposure": 0.6}, {"dilation": 0.5}])
def test_hints_mark_a_missed_reflection_and_little_else(change):
    eye, others = render(0, **change), strips(render(0, frame) for frame in range(1, 6))
    grey, core = with_reflections(eye, 3.7)
    own = Unwrapped.of(grey, truth_of(eye))
    found = hints(build_reference(own, others), own.clear)
    planted = (unwrap(core * np.uint8(255), eye.ring) > 127) & own.clear
    assert (found[planted] == Label.GLINT).mean() > 0.8
    assert (found[:, 340:] > 0).mean() < 0.01


def test_one_other_frame_makes_no_reference():
    own, other = strips([render(0), render(0, 1)])
    assert build_reference(own, [other]) is None


def test_only_the_frame_with_a_missed_reflection_disagrees():
    eyes = [render(0, frame) for frame in range(5)]
    greys = [with_reflections(eyes[0], 5.5)[0], *(eye.pixels for eye in eyes[1:])]
    sketches = [
        sketch_of(unwrap(grey, eye.ring), own.clear) for grey, eye, own in zip(greys, eyes, strips(eyes), strict=True)
    ]
    shares = unexplained_shares([*sketches, b""], np.array([True] * 5 + [False]))
    assert shares[0] > 0.01
    assert shares[1:].max() < 0.003


def test_a_click_takes_one_hint_across_the_seam():
    flags = np.zeros((64, 512), np.uint8)
    flags[20:30, :5] = flags[20:30, -5:] = flags[20:30, 100:110] = Label.GLINT
    assert np.count_nonzero(hint_at(flags, (6, 25))) == 100
    assert not hint_at(flags, (6, 25))[:, 100:110].any()
    assert not hint_at(flags, (50, 25)).any()


def test_hints_are_taken_by_click_and_by_key(user, tmp_path):
    eyes = [render(0, frame) for frame in range(5)]
    grey, cores = with_reflections(eyes[0], 3.7, 5.6)
    for index, pixels in enumerate([grey, *(eye.pixels for eye in eyes[1:])]):
        save(tmp_path / "eyes" / "a" / f"{index}.png", pixels)
    with Collection(tmp_path / "eyes") as collection:
        collection.apply(review.edit(collection, collection.frames["a/0.png"], truth_of(eyes[0])))
    panel = user.open(tmp_path / "eyes").page.reference
    user.wait(lambda: panel.is_settled and panel.testimony)
    cores &= eyes[0].visible_iris

    def masked():
        return 1 - user.annotation.iris_mask()[cores].mean()

    place = strip_framing(panel.strip.width(), panel.strip.height()).map(QPointF(3.7 / (2 * np.pi) * 512, 32))
    QTest.mouseClick(panel.strip, LEFT, pos=place.toPoint())
    assert 0.3 < masked() < 0.7
    user.press("Shift+A")
    assert masked() > 0.9
    user.wait(lambda: panel.is_settled and not panel.testimony.hints.any())
    user.press("Ctrl+Z", "Ctrl+Z")
    assert masked() == 0
    user.session.set_blind(True)
    assert panel.strip.pixels is None
