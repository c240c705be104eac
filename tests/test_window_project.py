"""The window over a project: its history, its opening, and files that change under it."""

import threading

from PySide6.QtWidgets import QApplication, QMessageBox

from iris_core import Collection
from iris_core.methods.segmentation import proposal
from iris_core.project import cache, contents, database
from iris_core.project.database import STORE_FILE
from iris_core.workflows import applying, review
from iris_gui import opening
from iris_gui.app import start
from iris_gui.widgets.glance import Glance
from tests.eyes import FRAMES, paint, render, save


def dab(user, angle):
    user.press("4")
    user.click(user.annotation.ring.to_image(angle, 0.5))
    return user.annotation


def test_history_restores_a_state_after_reopening(user, folder):
    user.open(folder)
    dab(user, 4)
    first_visit = dab(user, 5)
    user.press("D", "A")
    dab(user, 6)
    user.open(folder).press("Shift+H")
    assert [state.deed for state in user.page.past.states] == ["Edited", "Edited"]
    user.click_row(user.page.past.table, 1)
    user.wait(lambda: not user.page.past.picture.pixmap().isNull())
    user.push("Restore")
    user.settle()
    assert user.annotation == first_visit
    assert user.page.past.states[0].deed == "Restored"


def test_rejecting_the_choice_and_moving_on_changes_the_choice(user, folder):
    user.open(folder).finish_analysis()
    sequence, overview = user.session.sequence, user.session.overview
    before = overview.chosen(sequence)
    user.press("Ctrl+Shift+H", "X")
    assert user.session.sequence is not sequence
    assert overview.chosen(sequence) not in (before, [])


def test_files_that_change_under_the_window_are_noticed(user, folder, tmp_path):
    def choose(best):
        images = user.session.collection.frames
        table.write_text("image,quality\n" + "".join(f"{image},{90 if image == best else 20}\n" for image in images))

    user.open(folder).press("Return", "A")
    table = tmp_path / "quality.csv"
    choose("a/2.png")
    user.session.configure(quality_file=str(table), strategy="max-quality")
    user.settle()
    choose("a/4.png")
    user.session.look_again()
    user.wait(lambda: user.session.overview.chosen(user.session.sequence) == [3])
    save(folder / "a/1.png", render(0, 9).pixels)
    user.session.look_again()
    user.wait(lambda: "has changed" in user.page.details.problem.text())
    assert user.session.overview.reviewed == 0


def test_edits_read_no_file_ask_no_database_and_run_no_network_on_the_windows_thread(user, folder, monkeypatch):
    def watch(owner, name):
        def watched(*arguments, **options):
            calls.append((name, threading.current_thread() is threading.main_thread()))
            return original(*arguments, **options)

        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, watched)

    calls = []
    user.open(folder)
    for owner, name in (
        (contents, "file_digest"),
        (database, "connect"),
        (cache.Cache, "_run"),
        (proposal, "gather_evidence"),
    ):
        watch(owner, name)
    user.page.editor.set_ring("Move the limbus", user.annotation.ring.scaled(1, 40, 0))
    user.settle()
    dab(user, 4)
    user.press("Shift+Left", "Shift+W", "P", "Return", "X", "Ctrl+Z", "R", "Shift+H", "Down", "Ctrl+Return", "Ctrl+Z")
    assert {"connect", "_run", "gather_evidence"} <= {name for name, _ in calls}
    assert [name for name, on_the_windows in calls if on_the_windows] == []


def test_cancelling_open_frees_the_project(user, folder, monkeypatch):
    def cancel_at_the_last(overview, collection):
        user.window.opener.task.cancel()

    with monkeypatch.context() as patch:
        patch.setattr(opening.Overview, "__init__", cancel_at_the_last)
        user.window.opener.open(str(folder))
        user.wait(lambda: not user.window.opener.task.is_busy)
    assert user.window.workspace.review is None
    Collection(folder).close()


def test_a_child_folder_offers_its_parents_work(user, folder):
    with Collection(folder) as collection:
        painted = paint(collection, "a/1.png")
    user.open(folder / "a")
    assert str(folder / ".iris-gui") in user.dialog(QMessageBox).text()
    user.push("Open the work on eyes")
    user.settle()
    assert user.annotation == painted


def test_a_missing_project_file_offers_its_backup(user, folder):
    with Collection(folder) as collection:
        collection.apply(review.reject(collection, collection.frames["a/1.png"]))
    (folder / ".iris-gui" / STORE_FILE).unlink()
    user.window.opener.open(str(folder))
    assert "is missing" in user.dialog(QMessageBox).text()
    user.push("Restore the backup")
    user.settle()
    assert user.session.overview.reviewed == 1


def test_the_glance_is_the_picture_that_the_folder_opens_at(user, folder):
    save(folder / "a/10.png", render(0, 9).pixels)
    save(folder / ".hidden/0.png", render(0, 9).pixels)
    assert Glance(folder).path == folder / "a/1.png"
    user.open(folder).press("Down", "D", "Ctrl+W")
    assert Glance(folder).path == folder / "b/2.png"
    window = start(folder)
    assert isinstance(window.workspace.currentWidget(), Glance)
    window.opener.open(str(folder))
    user.wait(lambda: window.workspace.is_reviewing)
    assert window.workspace.review.session.frame.image == "b/2.png"
    window.close()


def test_large_changes_are_made_and_undone_in_the_background(user, folder, monkeypatch):
    monkeypatch.setattr(applying, "_FEW_CHANGES", 3)
    user.open(folder).finish_analysis()
    user.press("Ctrl+A", "X")
    assert user.session.overview.reviewed == FRAMES
    assert user.session.overview.chosen(user.session.sequence) == []
    user.press("Ctrl+Z")
    assert user.session.overview.reviewed == 0
    assert user.session.overview.chosen(user.session.sequence)
    user.press("Ctrl+Y", settle=False)
    user.press("Ctrl+W")
    with Collection(folder) as collection:
        assert {collection.review(frame) for frame in collection.sequences[0].frames} == {"rejected"}


def test_settings_that_changed_before_cancel_was_pressed_get_their_own_verdicts(user, folder, monkeypatch):
    user.open(folder).finish_analysis()
    session = user.session
    configure = session.collection.configure

    def configure_as_cancel_is_pressed(**changes):
        configure(**changes)
        session.task.cancel()

    monkeypatch.setattr(session.collection, "configure", configure_as_cancel_is_pressed)
    session.configure_in_background("Reading", group_size=3)
    user.settle()
    assert [index // 3 for index in session.overview.chosen(session.sequence)] == [0, 1]


def test_a_project_that_is_still_closing_opens_again_for_editing(user, folder, monkeypatch):
    user.open(folder).press("X")
    may_close, close = threading.Event(), user.session.collection.close
    monkeypatch.setattr(user.session.collection, "close", lambda **options: (may_close.wait(60), close(**options)))
    user.press("F5", settle=False)
    assert user.page is None
    may_close.set()
    user.settle()
    assert not user.session.collection.read_only
    assert user.session.overview.reviewed == 1


def test_a_frame_that_was_read_ahead_is_not_shown_once_it_has_changed(user, folder):
    foreseen = []
    user.open(folder).session.ahead.arrived.connect(foreseen.append)
    user.press("D")
    user.wait(lambda: foreseen and foreseen[-1].frame.image == "a/3.png")
    painted = paint(user.session.collection, "a/3.png")
    user.press("D")
    assert user.annotation == painted
    assert user.page.editor.preview.draft.annotation == painted


def test_the_matrix_is_drawn_again_after_an_edit(user, folder):
    def drawn():
        QApplication.processEvents()
        return user.page.matrix.matrix.grab().toImage()

    user.open(folder).finish_analysis()
    first = drawn()
    user.press("D")
    second = drawn()
    user.press("A")
    assert drawn() == first != second
    user.press("H", "X", "H")
    user.session.go("a/1.png")
    user.wait(lambda: drawn() != first, 5)
