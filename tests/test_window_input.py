"""Selections, the timeline, other keyboards, and other pointing devices."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from iris_core.choice.verdicts import Verdict
from iris_core.dataset.frames import Frame, Sequence
from iris_core.display.numbering import frame_numbers
from iris_core.display.timeline import timeline
from iris_core.editing.surfaces import Surface, Trace
from iris_core.methods.quality import Scale
from iris_core.model.problems import Finding, Problem
from iris_gui.state.keymap import MACOS_KEYS
from iris_gui.views.details import measure_text
from iris_gui.widgets.keys import latin_key
from tests.eyes import render, save
from tests.user import CONTROL, LEFT, PLAIN, RIGHT, SHIFT


def states(user, field):
    return [getattr(user.session.collection.state(frame), field) for frame in user.session.sequence.frames]


def test_actions_apply_to_the_selection(user, folder):
    strip = user.open(folder).page.filmstrip
    user.click_row(strip, 1)
    user.click_row(strip, 3, keys=SHIFT)
    user.press("X")
    assert states(user, "review") == ["proposed", *["rejected"] * 3, "proposed", "proposed"]
    assert user.message == "Reject: 3 frames."
    user.click_row(strip, 1, keys=CONTROL)
    assert user.session.index == 2
    user.press("Return", "M")
    user.type("dim")
    user.press("Return")
    assert states(user, "review")[1:4] == ["rejected", "accepted", "accepted"]
    assert states(user, "note") == ["", "", "dim", "dim", "", ""]
    user.press("Ctrl+A", "R")
    assert set(states(user, "review")) == {"proposed"}
    user.press("Ctrl+Z", "Esc")
    assert (states(user, "review").count("accepted"), user.page.navigator.selection) == (2, [2])
    user.click_row(strip, 5, button=RIGHT)
    assert (user.session.index, [index.row() for index in strip.selectedIndexes()]) == (5, [5])


def test_timeline_playback_go_to_and_next_problem(user, folder):
    save(folder / "b/4.png", render(1, openness=0).pixels)
    line, navigator = user.open(folder).page.timeline, user.page.navigator
    QTest.mousePress(line, LEFT, SHIFT, QPoint(line.width() // 4, 5))
    QTest.mouseMove(line, QPoint(line.width() * 7 // 12, 5))
    QTest.mouseRelease(line, LEFT, SHIFT)
    assert [index.row() for index in user.page.filmstrip.selectedIndexes()] == [1, 2, 3]
    user.press("Shift+Space")
    user.wait(lambda: not navigator.is_playing)
    assert (user.session.index, navigator.selection) == (3, [1, 2, 3])
    user.press("Ctrl+G")
    user.type("6")
    user.press("Return")
    assert user.page.place.text() == "frame 6 of 6"
    user.finish_analysis()
    user.press("Shift+N")
    assert user.session.frame.image == "b/4.png"


def test_one_blink_in_a_long_video_shows_on_the_timeline():
    verdicts = [Verdict(80, 0, ())] * 2000
    calm = timeline(["proposed"] * 2000, verdicts, 300)
    verdicts[1001] = Verdict(None, 0, (Finding(Problem.BLINK),))
    assert np.flatnonzero((timeline(["proposed"] * 2000, verdicts, 300) != calm).any((0, 2))).tolist() == [150]


def test_a_videos_frames_go_by_the_numbers_in_their_names():
    def pages(file):
        return tuple(Frame(f"{file}#{page:06d}", file, "", "video", page) for page in range(3))

    assert frame_numbers(Sequence("a", "a", pages("a.mp4"))) == (0, 1, 2)
    assert frame_numbers(Sequence("a", "a", pages("a.mp4") + pages("b.mp4"))) == (1, 2, 3, 4, 5, 6)


def key_event(letter, modifiers=PLAIN, scan_code=0, kind=QEvent.Type.KeyPress):
    return QKeyEvent(kind, ord(letter.upper()), modifiers, scan_code, 0, 0, letter)


@pytest.mark.parametrize("letters", ["вчя", "δχζ", "يءئ"])
def test_keys_work_under_other_layouts(user, folder, letters):
    user.open(folder)
    for letter in letters[:2]:
        QApplication.sendEvent(user.page.eye, key_event(letter))
        user.settle()
    assert states(user, "review")[1] == "rejected"
    QApplication.sendEvent(user.page.eye, key_event(letters[2], CONTROL))
    assert states(user, "review")[1] == "proposed"


@pytest.mark.skipif("sys.platform != 'linux'", reason="X11's scan codes")
def test_a_keys_place_decides_unless_it_gives_a_latin_letter(qapp):
    assert latin_key(key_event("}", SHIFT, scan_code=54)) == "Shift+C"  # Arabic
    assert latin_key(key_event(";", scan_code=24)) == "Q"  # Greek
    assert latin_key(key_event("a", scan_code=24)) == "A"  # French


def test_keys_can_be_rebound_and_clashes_are_shown(user, folder):
    keymap = user.open(folder).window.menus.keymap
    assert not MACOS_KEYS & keymap.owners.keys()
    user.press("F1")
    dialog = user.dialog()
    dialog.table.selectRow(list(keymap.bindings).index("go.next-frame"))
    QTest.keyClick(dialog.key, Qt.Key.Key_X)
    assert dialog.error.text() == "X is the key of “Reject”."
    user.push("Set the key")
    user.push("Close")
    user.press("X", "D")
    assert (user.session.index, set(states(user, "review"))) == (1, {"proposed"})
    assert keymap.lost_keys("review.reject") == ["X"]
    keymap.restore_defaults()
    user.press("D")
    assert user.session.index == 2


@pytest.mark.parametrize("modifiers_at_release", [PLAIN, SHIFT])
def test_shift_v_and_a_glance_ignore_the_order_of_release(user, folder, modifiers_at_release):
    editor = user.open(folder).page.editor
    QTest.keyPress(user.page.eye, Qt.Key.Key_V)
    assert not editor.shows_marks
    QApplication.sendEvent(user.page.eye, key_event("v", modifiers_at_release, kind=QEvent.Type.KeyRelease))
    assert editor.shows_marks
    user.press("Shift+V")
    QApplication.sendEvent(user.page.eye, key_event("v", modifiers_at_release, kind=QEvent.Type.KeyRelease))
    assert not editor.shows_marks


def test_side_buttons_step_and_never_paint(user, folder):
    user.open(folder).press("B")
    for button in (Qt.MouseButton.ForwardButton, Qt.MouseButton.ForwardButton, Qt.MouseButton.BackButton):
        user.click((150, 150), button=button)
    assert (user.session.index, user.session.history.count()) == (1, 0)


def test_pinch_zooms_two_fingers_pan_and_neither_paints(user, folder):
    user.open(folder).press("B")
    eye, screen, middle = user.page.eye, QTest.createTouchDevice(), QPointF(200, 150)
    touches = QTest.touchEvent(eye, screen, False)
    touches.press(0, QPoint(180, 150), eye).commit()
    touches.stationary(0).press(1, QPoint(220, 150), eye).commit()
    touches.move(0, QPoint(160, 150), eye).move(1, QPoint(240, 150), eye).commit()
    touches.stationary(0).release(1, QPoint(240, 150), eye).commit()
    touches.move(0, QPoint(100, 100), eye).commit()
    touches.release(0, QPoint(100, 100), eye).commit()
    assert eye.user_zoom.m11() == pytest.approx(2)
    pinch, pad = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(eye, QNativeGestureEvent(pinch, pad, 2, middle, middle, middle, 0.5, QPointF()))
    assert eye.user_zoom.m11() == pytest.approx(3)
    before, none, phase = eye.user_zoom.dy(), Qt.MouseButton.NoButton, Qt.ScrollPhase.ScrollUpdate
    QApplication.sendEvent(eye, QWheelEvent(middle, middle, QPoint(0, 30), QPoint(0, 60), none, PLAIN, phase, False))
    assert (eye.user_zoom.m11(), eye.user_zoom.dy() - before) == pytest.approx((3, 30))
    assert user.session.history.count() == 0
    touches.press(0, QPoint(300, 150), eye).commit()
    touches.release(0, QPoint(300, 150), eye).commit()
    assert user.session.history.count() == 1


def test_a_long_line_is_drawn_from_few_points_and_kept_whole():
    turns = np.linspace(0, 20, 3000)
    points = np.c_[np.cos(turns), np.sin(turns)] * (50 + 5 * turns[:, None])
    line = Trace(Surface(), tuple(points[0]))
    for point in points[1:]:
        line.extend(tuple(point))
    assert len(line.sketch) <= 200
    assert np.hypot(*np.diff(line.points(), axis=0).T).sum() == pytest.approx(2002, rel=0.01)


def test_a_measure_never_reads_as_meeting_a_limit_that_it_misses():
    assert [measure_text(value, Scale("", 70)) for value in (69.96, 70, 69.5)] == ["▲ 69.96", "70.0", "▲ 69.5"]
