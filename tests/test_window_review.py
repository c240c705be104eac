"""Browsing, reviewing and exporting in the window."""

import sys

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from iris_core.project.collection import Collection
from iris_core.project.database import STORE_FILE
from iris_gui import app
from iris_gui.commands.table import COMMANDS
from iris_gui.widgets import theme
from iris_gui.widgets.basic import Table
from tests.eyes import load, paint, render, rows_of, save
from tests.user import LEFT, PLAIN


def reviews(user):
    return [user.session.collection.review(frame) for frame in user.session.sequence.frames]


def test_keys_step_through_frames_and_sequences(user, folder):
    user.open(folder)
    visited = []
    for key in ["A", "D", "Right", "Left", "Down", "A", "D", "Up"]:
        user.press(key)
        visited.append(user.session.shown.frame.image[:3])
    assert visited == ["a/1", "a/2", "a/3", "a/2", "b/1", "a/6", "b/1", "a/1"]


def test_whole_job_survives_reopening_and_is_exported(user, folder, tmp_path):
    sources = {path: path.read_bytes() for path in folder.glob("*/*.png")}
    user.open(folder).press("Return", "X", "B")
    before = user.session.comparison.distances.copy()
    user.drag([user.annotation.ring.to_image(angle, 0.4) for angle in np.linspace(4, 5.4, 8)])
    after, mask = user.session.comparison.distances, user.annotation.iris_mask()
    assert set(np.flatnonzero((before != after).sum(1) > 1)) == {2}
    user.press("P", "M")
    user.type("=dax, blurred")
    user.press("Return", "Ctrl+W")

    user.open(folder)
    assert user.session.frame.image == "a/3.png"
    assert reviews(user)[:3] == ["accepted", "rejected", "proposed"]
    user.press("Ctrl+E", "Return")
    assert "18 frames" in user.dialog(QMessageBox).text()
    out = tmp_path / "eyes-export"
    row = rows_of(out)["a/3.png"]
    assert (row["edited"], row["chosen"], row["note"]) == ("1", "1", "'=dax, blurred")
    assert np.array_equal(load(out / row["mask"]) == 255, mask)
    assert (out / "chosen/a/3.png").read_bytes() == sources[folder / "a/3.png"]
    assert all(path.read_bytes() == content for path, content in sources.items())


def test_undo_goes_to_the_frame_that_it_changes(user, folder):
    user.open(folder).press("X", "Down", "Ctrl+Return", "Down")
    assert user.session.overview.reviewed == 7
    user.press("Ctrl+Z")
    assert (user.session.sequence.name, set(reviews(user))) == ("b", {"proposed"})
    user.press("Ctrl+Z")
    assert (user.session.frame.image, user.session.overview.reviewed) == ("a/1.png", 0)
    user.press("Down", "Ctrl+Shift+Z")
    assert (user.session.frame.image, reviews(user)[0]) == ("a/1.png", "rejected")


def test_rejecting_the_choice_moves_it_and_says_why(user, folder):
    user.open(folder).press("H")
    winner = user.session.frame.image
    assert user.page.details.choice.text().startswith("Chosen:")
    user.press("X", "A")
    assert user.session.frame.image == winner
    assert user.page.details.choice.text().startswith("Left out: rejected. Frame")
    assert user.page.matrix.shown.winners != [user.session.index]


def test_selections_only_and_doubt(user, folder):
    save(folder / "c/7.png", render(2, openness=0).pixels)
    user.open(folder).finish_analysis()
    user.press("Ctrl+Shift+H", "Return", "Return", "Return", "Ctrl+Shift+H")
    overview = user.session.overview
    for sequence in overview.sequences:
        assert overview.summary(sequence).accepted == 1
        assert user.session.collection.review(sequence.frames[overview.chosen(sequence)[0]]) == "accepted"
    user.press("N")
    assert user.session.frame.image == "c/7.png"
    assert "No iris" in user.page.eye.message()


def test_clicks_on_matrix_filmstrip_and_list(user, folder):
    user.open(folder).click_cell(3, 1)
    assert user.session.frame.image == "a/4.png"
    user.click_row(user.page.filmstrip, 1)
    assert user.session.frame.image == "a/2.png"
    user.click_cell(4, 0, twice=True)
    expected, dialog = f"Distance {user.session.comparison.distances[4, 0]:.3f}", user.dialog()
    user.wait(lambda: any(text.text().startswith(expected) for text in dialog.findChildren(QLabel)))
    user.push("Close")
    user.click_row(user.page.sequences.table, 2)
    assert user.session.frame.image == "c/1.png"


def test_matrix_ordered_by_similarity_puts_a_stranger_at_an_end(user, folder):
    save(folder / "a/3.png", render(9).pixels)
    user.open(folder).press("Y")
    user.wait(lambda: 2 in (user.page.matrix.shown.order[0], user.page.matrix.shown.order[-1]))
    assert len(user.page.matrix.shown.neighbours) == 4


def test_list_filters_and_export_follows_it(user, folder, tmp_path):
    user.open(folder).press("Ctrl+F")
    user.type("B")
    assert [sequence.name for sequence in user.session.listing] == ["b"]
    user.press("Return", "Down", "Return", "Ctrl+E")
    dialog = user.dialog()
    dialog.filtered.setChecked(True)
    assert dialog.counts.text().startswith("6 frames: 1 accepted")
    user.push("Export")
    user.dialog(QMessageBox)
    assert {row["eye"] for row in rows_of(tmp_path / "eyes-export").values()} == {"b"}


def test_split_merge_and_pattern(user, folder):
    def lengths():
        user.settle()
        return [len(sequence.frames) for sequence in user.session.overview.sequences]

    user.open(folder).press("D", "D")
    user.choose("Split the sequence here…")
    user.push("Move")
    assert lengths() == [2, 4, 6, 6]
    user.choose("Merge the sequence into…")
    user.dialog().eye.setEditText("c")
    user.push("Move")
    assert lengths() == [2, 10, 6]
    user.press("Ctrl+Z", "Ctrl+Z")
    assert lengths() == [6, 6, 6]
    user.choose("Group into sequences…")
    dialog = user.dialog()
    dialog.pattern.setText("{eye}.bmp")
    user.push("Apply")
    user.wait(lambda: "matches no image" in dialog.error.text())
    dialog.pattern.clear()
    QTest.keyClicks(dialog.pattern, "{eye}.png")
    user.wait(lambda: dialog.summary.text() == "6 sequences")
    user.push("Apply")
    user.wait(lambda: QApplication.activeModalWidget() is None)
    user.settle()
    assert lengths() == [3] * 6


def test_strategy_dialog(user, folder):
    user.open(folder).choose("How the frame is chosen…")
    dialog = user.dialog()
    dialog.quality.setText(str(folder / "missing.csv"))
    user.push("Apply")
    assert "missing.csv" in user.dialog(QMessageBox).text()
    user.push("OK")
    user.choose("How the frame is chosen…")
    dialog = user.dialog()
    assert dialog.quality.text() == ""
    dialog.group_size.setValue(3)
    user.push("Apply")
    user.settle()
    assert len(user.page.matrix.shown.winners) == 2


def test_import_previews_and_keeps_work(user, folder, tmp_path):
    for frame in range(3):
        save(tmp_path / f"masks/a/{frame + 1}.png", ~render(0, frame).visible_iris)
    user.open(folder).press("Return", "Ctrl+I")
    user.dialog().selectFile(str(tmp_path / "masks"))
    user.dialog().accept()
    user.wait(lambda: hasattr(user.dialog(), "polarity"))
    dialog = user.dialog()
    user.wait(lambda: not dialog.picture.pixmap().isNull())
    assert dialog.polarity.currentData() == "inverted"
    user.push("Import")
    assert user.dialog(QMessageBox).text().startswith("Imported 2 frames")
    user.settle()
    assert np.array_equal(user.annotation.iris_mask(), render(0, 1).visible_iris)


def test_evaluate_view_opens_a_mislabelled_pair(user, folder, tmp_path):
    save(folder / "b/7.png", render(0, 9).pixels)
    user.open(folder).press("Return", "Ctrl+R")
    page = user.window.workspace.evaluation
    page.group_size.setValue(3)
    user.push("Run")
    user.wait(lambda: page.report)
    for tab in reversed(range(page.tabs.count())):
        page.tabs.setCurrentIndex(tab)
        assert not page.grab().isNull()
    user.click_row(page.findChild(Table, "closest-impostor-pairs"), 0)
    user.wait(lambda: "b/7.png" in [text.text() for text in user.dialog().findChildren(QLabel)])
    assert not user.window.workspace.is_evaluating


def test_unreadable_file_is_explained_and_cannot_be_accepted(user, folder):
    (folder / "a/1.png").write_bytes(b"not a picture")
    user.open(folder).press("Return")
    assert "not an image" in user.page.eye.message()
    assert (user.session.index, reviews(user)[0]) == (0, "proposed")


def test_second_window_is_read_only(user, collection):
    user.open(collection.folder).push("OK")
    user.press("Return")
    assert "read-only" in user.message
    assert user.session.overview.reviewed == 0


def test_vanished_drive_shows_not_saved_and_blocks_closing(user, folder, tmp_path):
    user.open(folder, tmp_path / "drive").finish_analysis()
    store = tmp_path / "drive" / STORE_FILE
    user.wait(lambda: user.session.collection.is_saved)
    store.rename(tmp_path / "away")
    user.press("X")
    user.wait(lambda: user.window.status.saved.text().startswith("Not saved"))
    assert not user.window.close()
    user.push("Cancel")
    (tmp_path / "away").rename(store)
    user.wait(lambda: user.window.status.saved.text() == "Saved")
    with Collection(folder, tmp_path / "drive", read_only=True) as reader:
        assert reader.review(reader.frames["a/1.png"]) == "rejected"


def test_damaged_project_offers_its_backup(user, folder):
    with Collection(folder) as collection:
        painted = paint(collection, "a/1.png")
    (collection.project / STORE_FILE).write_bytes(b"ruined" * 999)
    user.window.opener.open(str(folder))
    user.dialog(QMessageBox)
    user.push("Restore the backup")
    user.settle()
    assert user.annotation == painted
    assert [kept.read_bytes() for kept in collection.project.glob("damaged-*")] == [b"ruined" * 999]


def test_drop_and_recent_folders(user, folder):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(folder / "b/2.png"))])
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
    user.settle()
    user.press("Ctrl+W")
    user.click_row(user.window.welcome.recent, 0)
    user.settle()
    assert user.session.collection.folder == folder / "b"


def test_view_commands_change_the_picture_and_not_the_work(user, folder):
    user.open(folder)
    pictures = [user.page.eye.grab().toImage()]
    for key in ("Z", "W", "Shift+V", "Ctrl+=", "Shift+W"):
        user.press(key)
        pictures.append(user.page.eye.grab().toImage())
    user.press("I")
    user.page.appearance.sliders["brightness"].setValue(40)
    pictures.append(user.page.eye.grab().toImage())
    assert all(pictures.count(picture) == 1 for picture in pictures)
    assert not user.page.appearance.geometry().intersects(user.page.eye.parentWidget().geometry())
    was_dark = theme.is_dark()
    user.press("Ctrl+T")
    assert (user.window.palette().window().color().lightness() > 128) == was_dark
    assert not user.session.collection.has_work


def test_every_command_has_a_menu_a_tip_and_keys_of_its_own(user, folder):
    keys = [key for command in COMMANDS.values() for key in command.keys.split()]
    assert len(keys) == len(set(keys))
    in_menus = {action for menu in user.window.menuBar().actions() for action in menu.menu().actions()}
    assert all(action in in_menus and "\n" in action.toolTip() for action in user.window.menus.actions.values())
    user.open(folder).press("F1")
    assert user.dialog().findChild(Table).model().rowCount() == len(COMMANDS)
    assert user.window.minimumSizeHint().width() < 1366
    assert user.window.minimumSizeHint().height() < 700


def test_unexpected_error_is_shown_and_logged(user, folder, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_log_path", lambda *_, **__: tmp_path)
    user.open(folder).press("X")
    app.report_error(user.window, ValueError, ValueError("<b>odd</b>"), None)
    assert "<b>odd</b>" in user.dialog(QMessageBox).text()
    assert "<b>odd</b>" in (tmp_path / "errors.log").read_text()
    assert reviews(user)[0] == "rejected"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_explained(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(SystemExit):
        app.main(["--demo"])
    assert "no display" in capsys.readouterr().err
