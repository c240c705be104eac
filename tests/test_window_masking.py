"""One click, sensitivities, adopting, copying, and a project's own classes and tags."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from iris_core.model.annotation import Raster
from iris_core.model.labels import Label
from iris_core.workflows.copying import COPIED
from tests.eyes import render, save, truth_of
from tests.user import CONTROL, RIGHT


def planted(kind, frame=0):
    """An eye with something new on its lower iris, and where that is."""
    eye = render(0, frame, scale=1)
    region = np.zeros(eye.pixels.shape, np.uint8)
    centre = np.array(eye.ring.to_image(4.0, 0.5))
    if kind == "lash":
        ends = np.array([eye.ring.to_image(3.55, 0.7), eye.ring.to_image(4.45, 0.7)])
        cv2.polylines(region, [np.rint(ends).astype(np.int32)], False, (1,), 2)
        centre = ends.mean(0)
    else:
        cv2.circle(region, np.rint(centre).astype(int).tolist(), 8 if kind == "glint" else 18, (1,), -1)
    gain = 1 + {"lash": -0.55, "glint": 0.9, "shadow": -0.4}[kind] * cv2.GaussianBlur(region * 1.0, (0, 0), 0.7)
    return replace(eye, pixels=np.clip(eye.pixels * gain, 0, 255).astype(np.uint8)), region > 0, centre


def open_with(user, tmp_path, kind):
    eye, region, centre = planted(kind)
    user.open(save(tmp_path / "eye/1.png", eye.pixels).parent)
    user.session.edit("Miss it", truth_of(eye))
    return eye.visible_iris, region, centre


@pytest.mark.parametrize(("kind", "label"), [("lash", Label.LASH), ("glint", Label.GLINT), ("shadow", Label.OTHER)])
def test_one_click_takes_what_it_previews_and_another_removes_it(user, tmp_path, kind, label):
    iris, region, centre = open_with(user, tmp_path, kind)
    user.press("J")
    user.hover(centre)
    previewed = np.count_nonzero(user.page.editor.highlight.overlay[..., 3])
    user.click(centre)
    taken = iris & ~user.annotation.iris_mask()
    assert taken.sum() == previewed
    assert (user.annotation.flags()[region] == label).mean() > 0.85
    assert taken.sum() < 2.5 * region.sum()
    user.click(centre)
    assert (iris & ~user.annotation.iris_mask()).sum() < 0.05 * taken.sum()


@pytest.mark.parametrize(("kind", "keys"), [("lash", "K"), ("glint", "G"), ("lash", "2F")])
def test_sensitivity_changes_the_last_stroke(user, tmp_path, kind, keys):
    iris, region, centre = open_with(user, tmp_path, kind)
    user.press(*keys)
    user.click(centre)
    usual = user.annotation
    taken = iris & ~usual.iris_mask()
    assert region[taken].mean() > 0.3
    user.page.options.sensitivity.setValue(100)
    assert user.annotation.iris_mask().sum() < usual.iris_mask().sum()
    user.page.options.sensitivity.setValue(50)
    assert user.annotation == usual
    user.press(",", ",", ",")
    assert user.annotation.iris_mask().sum() > usual.iris_mask().sum()
    user.press("Ctrl+Z")
    assert user.annotation == usual


def test_blind_marking_asks_no_network(user, folder):
    user.open(folder).press("K")
    ring = user.annotation.ring
    assert user.page.editor.supply.cues.lash is not None
    user.press("Ctrl+B")
    user.page.editor.set_ring("Set", ring)
    assert user.page.editor.supply.require().lash is None


def test_click_on_a_disagreement_adopts_the_proposal_only_there(user, folder):
    user.open(folder).press("4")
    proposal = user.annotation
    spots = [proposal.ring.to_image(angle, 0.4) for angle in (4, 5.4)]
    user.click(spots[0])
    one_dab = user.annotation.iris_mask()
    user.click(spots[1])
    rows, columns = np.nonzero(proposal.occlusion_mask(Label.LID))
    lid = columns[len(rows) // 4], rows[len(rows) // 4]
    user.press("E")
    user.click(lid)
    user.press("Shift+W")
    user.click(spots[1], lid)
    assert np.array_equal(user.annotation.iris_mask(), one_dab)
    assert user.annotation.flags()[lid[::-1]] & Label.LID


def test_toolbar_lights_the_class_that_the_tool_marks(user, folder):
    def lit():
        return [own.text() for name, own in user.window.menus.actions.items() if ".class-" in name and own.isChecked()]

    user.open(folder).press("3", "K")
    assert lit() == ["Lash"]
    user.press("C")
    assert lit() == []
    user.press("B")
    assert lit() == ["Glint"]


def test_lid_is_not_tinted_outside_the_ring(user, folder):
    annotation, overlay = user.open(folder).annotation, user.page.editor.preview.overlay
    assert (annotation.flags() & Label.LID)[~annotation.ring_mask()].any()
    assert not overlay[~annotation.ring_mask()].any()


def test_copy_is_previewed_and_goes_only_where_the_reflection_is(user, tmp_path):
    for frame in range(5):
        eye = render(0, frame, scale=1) if frame == 1 else planted("glint", frame)[0]
        save(tmp_path / f"eye/{frame + 1}.png", eye.pixels)
    user.open(tmp_path / "eye").press("4")
    user.page.editor.pick(size=22)
    user.click(planted("glint")[2])
    for row in (1, 2, 3):
        user.click_row(user.page.filmstrip, row, keys=CONTROL)
    user.press("Ctrl+D")
    frames = user.dialog().frames
    assert [frames.item(place).text() for place in range(frames.count())] == ["Frame 3", "Frame 4"]
    frames.item(1).setCheckState(frames.item(1).checkState().Unchecked)
    user.press("Return", "D", "D")
    tags = [user.session.collection.state(frame).tags for frame in user.session.sequence.frames]
    assert tags == [(), (), (COPIED,), (), ()]
    assert (user.annotation.flags()[planted("glint", 2)[1]] & Label.OTHER > 0).mean() > 0.9
    user.press("Ctrl+Z")
    assert (user.session.index, user.session.collection.state(user.session.sequence.frames[2]).tags) == (0, ())


def add_term(user, name, kind):
    user.press("Shift+T")
    user.dialog().kind.setCurrentIndex(user.dialog().kind.findData(kind))
    user.dialog().name.setText(name)
    user.push("Add or change")
    complaint = user.dialog().error.text()
    user.push("Close")
    return complaint


def choose_filter(user, title):
    box = user.page.sequences.filter
    box.setCurrentText(title)
    box.activated.emit(box.currentIndex())


def test_own_classes_have_keys_are_stored_and_can_be_filtered(user, folder):
    user.open(folder)
    assert "built-in" in add_term(user, "Lash", "hiding")
    add_term(user, "shadow", "hiding")
    add_term(user, "contact lens", "clear")
    user.press("Down", "D", "7")
    before = user.annotation
    spot = before.ring.to_image(4.7, 0.4)
    user.click(spot)
    assert np.array_equal(user.annotation.iris_mask(), before.iris_mask())
    user.press("6")
    user.click(spot)
    marked = user.annotation
    assert np.array_equal(marked.iris_mask(), before.iris_mask() & ~marked.layer_masks()["shadow"])
    assert marked.mask_origin == "hand"
    assert user.open(folder).annotation == marked
    choose_filter(user, "Class: shadow")
    user.wait(lambda: user.page.navigator.matches == {"b/2.png"})
    user.press("7")
    user.click(spot, button=RIGHT)
    assert list(user.annotation.layer_masks()) == ["shadow"]
    user.press("E")
    user.click(spot)
    assert replace(user.annotation, painted=Raster()).layers == ()


def test_tags_notes_and_authors_are_found(user, folder):
    add_term(user.open(folder), "glasses", "tag")
    user.press("D", "Ctrl+1", "Down", "Down", "D", "D", "Ctrl+1", "X", "M")
    user.type("Odd pupil")
    user.press("Return")
    choose_filter(user, "Tag: glasses")
    user.wait(lambda: [own.name for own in user.session.listing] == ["a", "c"])
    user.press("A", "A")
    assert user.session.frame.image == "a/2.png"
    choose_filter(user, "All sequences")
    user.page.sequences.search.setText("odd PUPIL")
    assert user.page.navigator.matches == {"c/4.png"}
    user.page.sequences.search.setText(user.session.collection.author)
    assert user.page.navigator.matches == {"c/3.png"}
