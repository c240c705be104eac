"""The Edit menu."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from iris_core.editing import circles
from iris_core.editing.grips import turned
from iris_core.errors import UserError
from iris_core.model.geometry import Boundary
from iris_core.workflows import several
from iris_gui.commands.table import Command, add, command
from iris_gui.dialogs.circles import CirclesDialog
from iris_gui.state.deciding import decide
from iris_gui.state.editor import Editor
from iris_gui.state.navigation import Navigator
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
    """Drop the stroke or the points under way, and the selection."""
    page.editor.reset()
    page.setFocus()
    page.navigator.select([])


@command("edit.select-all", "Select all frames", "Ctrl+A")
def select_all(session: Session, navigator: Navigator) -> None:
    """Those of this sequence; after a search, those that it found."""
    frames, matches = session.sequence.frames, navigator.matches
    navigator.select(index for index, frame in enumerate(frames) if matches is None or frame.image in matches)


@command("edit.reset", "Reset to the proposal", "R", "backup-restore")
def reset(session: Session, navigator: Navigator) -> None:
    """Drop the selected frames' edits and verdicts. It can be undone."""
    decide("Reset", several.reset, session, navigator)


def _change_boundary(verb: str, editor: Editor, change: Callable[[Boundary], Boundary]) -> None:
    ring, part = editor.annotation.ring, editor.part
    if ring is None:
        raise UserError("This frame has no boundaries yet.")
    editor.set_ring(f"{verb} the {part}", circles.replaced(ring, part, change(circles.boundary_of(ring, part))))


@command("edit.type-circles", "Type the boundaries…", "T", starts_group=True)
def type_circles(parent: QWidget, editor: Editor) -> None:
    """Give their centres, axes and turns as numbers."""
    CirclesDialog(parent, editor).open()


def _keys_move_pupil(editor: Editor) -> bool:
    return editor.part == "pupil"


@command("edit.switch-circle", "Keys move the pupil", "Q", checked=_keys_move_pupil)
def switch_circle(editor: Editor) -> None:
    """Switch the commands below between the limbus and the pupil."""
    editor.pick(part="limbus" if editor.part == "pupil" else "pupil")
    editor.session.notice.emit(f"Keys now move the {editor.part}.")


@command("edit.snap", "Snap the boundary to its edge", "S", "magnet")
def snap(editor: Editor) -> None:
    """Fit the last moved boundary to the nearest edge in the picture, where no lid or lash is marked."""
    shown = editor.session.require_shown()
    snapped = partial(circles.snapped, shown.picture.grey, part=editor.part, flags=shown.annotation.flags())
    _change_boundary("Snap", editor, snapped)


def _nudge(right: float, down: float, larger: float, page: ReviewPage) -> None:
    shift = page.eye.orientation.transform().inverted()[0].map(QPointF(right, down))  # as it is seen
    _change_boundary("Nudge", page.editor, lambda boundary: boundary.moved(shift.x(), shift.y(), larger))


def _turn(degrees: float, page: ReviewPage) -> None:
    by = math.radians(-degrees if page.eye.orientation.mirrored else degrees)
    _change_boundary("Turn", page.editor, partial(turned, by=by))


for _way, _keys, _run, _tip in (
    ("left", "Shift+Left", partial(_nudge, -1, 0, 0), "By one pixel."),
    ("right", "Shift+Right", partial(_nudge, 1, 0, 0), "By one pixel."),
    ("up", "Shift+Up", partial(_nudge, 0, -1, 0), "By one pixel."),
    ("down", "Shift+Down", partial(_nudge, 0, 1, 0), "By one pixel."),
    ("larger", "+ =", partial(_nudge, 0, 0, 1), "By one pixel."),
    ("smaller", "-", partial(_nudge, 0, 0, -1), "By one pixel."),
    ("anticlockwise", "<", partial(_turn, 2), "By two degrees."),
    ("clockwise", ">", partial(_turn, -2), "By two degrees."),
):
    add(Command(f"edit.circle-{_way}", f"Boundary {_way}", _run, _tip, _keys, repeats=True))
