"""The Edit menu."""

from functools import partial

from PySide6.QtWidgets import QWidget

from iris_core.editing import circles
from iris_core.errors import UserError
from iris_core.model.geometry import Ring
from iris_core.workflows import review
from iris_gui.commands.table import Command, add, command
from iris_gui.dialogs.circles import CirclesDialog
from iris_gui.state.editor import Editor
from iris_gui.state.session import Session
from iris_gui.views.review import ReviewPage


@command("edit.undo", "Undo", "Ctrl+Z", "undo", repeats=True)
def undo(session: Session) -> None:
    """Go to the last change and take it back."""
    session.require_editable()
    history = session.history
    session.notice.emit(f"Undone: {history.undoText()}." if history.canUndo() else "There is nothing to undo.")
    history.undo()


@command("edit.redo", "Redo", "Ctrl+Shift+Z Ctrl+Y", "redo", repeats=True)
def redo(session: Session) -> None:
    """Make an undone change again."""
    session.require_editable()
    session.history.redo()


@command("edit.cancel", "Cancel the gesture", "Esc")
def cancel(page: ReviewPage) -> None:
    """Drop the stroke or the points under way."""
    page.editor.reset()
    page.setFocus()


@command("edit.reset", "Reset to the proposal", "R", "backup-restore")
def reset(session: Session) -> None:
    """Drop this frame's edits and its verdict. It can be undone."""
    session.do("Reset", review.reset(session.collection, session.require_loaded()))


def _ring(editor: Editor) -> Ring:
    if not editor.annotation.ring:
        raise UserError("This frame has no circles yet.")
    return editor.annotation.ring


@command("edit.type-circles", "Type the circles…", "T", starts_group=True)
def type_circles(parent: QWidget, editor: Editor) -> None:
    """Give both centres and radii as numbers."""
    CirclesDialog(parent, editor).open()


def _keys_move_pupil(editor: Editor) -> bool:
    return editor.part == "pupil"


@command("edit.switch-circle", "Keys move the pupil", "Q", checked=_keys_move_pupil)
def switch_circle(editor: Editor) -> None:
    """Switch the commands below between the limbus and the pupil."""
    editor.pick(part="limbus" if editor.part == "pupil" else "pupil")
    editor.session.notice.emit(f"Keys now move the {editor.part}.")


@command("edit.snap", "Snap the circle to its edge", "S", "magnet")
def snap(editor: Editor) -> None:
    """Fit the last moved circle to the nearest edge in the picture."""
    ring, part = _ring(editor), editor.part
    snapped = circles.snapped(editor.session.require_shown().picture.grey, circles.boundary_of(ring, part), part)
    editor.set_ring(f"Snap the {part}", circles.replaced(ring, part, snapped))


def _nudge(change: tuple[float, float, float], editor: Editor) -> None:
    ring, part = _ring(editor), editor.part
    editor.set_ring(f"Nudge the {part}", circles.replaced(ring, part, circles.boundary_of(ring, part).moved(*change)))


for _way, _keys, _change in (
    ("left", "Shift+Left", (-1, 0, 0)),
    ("right", "Shift+Right", (1, 0, 0)),
    ("up", "Shift+Up", (0, -1, 0)),
    ("down", "Shift+Down", (0, 1, 0)),
    ("larger", "+ =", (0, 0, 1)),
    ("smaller", "-", (0, 0, -1)),
):
    add(
        Command(f"edit.circle-{_way}", f"Circle {_way}", partial(_nudge, _change), "By one pixel.", _keys, repeats=True)
    )
