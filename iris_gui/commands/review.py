"""The Review menu: verdicts on frames."""

from functools import partial

from PySide6.QtWidgets import QWidget

from iris_core.errors import UserError
from iris_core.project.state import Changes
from iris_core.workflows import review
from iris_core.workflows.copying import copy_corrections
from iris_gui.commands.table import command
from iris_gui.dialogs.choice import ChoiceDialog
from iris_gui.state.navigation import Navigator
from iris_gui.state.session import Session
from iris_gui.views.review import ReviewPage


def _advance(session: Session, navigator: Navigator) -> None:
    if not navigator.step(1):
        session.notice.emit("That was the last frame in the list.")


@command("review.accept", "Accept", "Return Enter", "check-bold")
def accept(session: Session, navigator: Navigator) -> None:
    """Make this frame ground truth, and go to the next."""
    shown = session.require_shown()
    if session.blind and shown.annotation.origin == "blank" and shown.annotation.ring is None:
        raise UserError("Nothing is marked yet. Set the circles, or reject the frame.")
    session.require_editable()
    session.do("Accept", review.accept(session.collection, shown.frame, shown.annotation), shown=shown)
    _advance(session, navigator)


@command("review.reject", "Reject", "X", "close-thick")
def reject(session: Session, navigator: Navigator) -> None:
    """Leave this frame out of the choice, and go to the next."""
    session.do("Reject", review.reject(session.collection, session.require_loaded()))
    _advance(session, navigator)


@command("review.reopen", "Mark as unreviewed", "U")
def reopen(session: Session) -> None:
    """Take back the acceptance or the rejection, and keep any edits."""
    session.do("Mark as unreviewed", review.reopen(session.collection, session.require_loaded()))


@command("review.accept-sequence", "Accept the sequence", "Ctrl+Return Ctrl+Enter", "check-all")
def accept_sequence(session: Session) -> None:
    """Accept every frame of this sequence that is not rejected. One undo takes it back."""
    if session.blind:
        raise UserError("In blind mode, frames are accepted one by one, so that no hidden proposal is.")
    session.change("Accept the sequence", partial(review.accept_sequence, session.collection, session.sequence))


@command("review.pin", "Pin as the choice", "P", "pin", starts_group=True)
def pin(session: Session) -> None:
    """Choose this frame by hand, or hand the choice back."""
    frame, shown, verdict = session.require_loaded(), session.shown, session.verdict
    has_template = verdict.quality is not None if verdict else bool(shown and shown.annotation.ring)
    session.do("Pin", review.toggle_pin(session.collection, session.sequence, frame, has_template=has_template))


@command("review.choice", "How the frame is chosen…")
def choice_settings(parent: QWidget, session: Session) -> None:
    """The strategy, the group size, and your own distances or quality scores."""
    ChoiceDialog(parent, session).open()


@command("review.note", "Write a note", "M", "note-edit-outline")
def note(page: ReviewPage) -> None:
    """The note is stored with the frame, and exported."""
    page.show_tab(page.details)
    page.details.ensureWidgetVisible(page.details.note)
    page.details.note.setFocus()


def _shows_history(page: ReviewPage) -> bool:
    return page.tabs.currentWidget() is page.past


@command("review.history", "History", "Shift+H", "history", checked=_shows_history)
def history(page: ReviewPage) -> None:
    """This frame's earlier states, any of which can be restored."""
    page.show_tab(page.details if _shows_history(page) else page.past)


def _is_blind(session: Session) -> bool:
    return session.blind


@command("review.blind", "Blind mode", "Ctrl+B", "eye-off-outline", checked=_is_blind, starts_group=True)
def blind(session: Session) -> None:
    """Hide the proposals, for ground truth that is independent of the network."""
    session.set_blind(not session.blind)


@command("review.copy", "Copy corrections to the sequence", "Ctrl+D", "content-duplicate")
def copy(session: Session) -> None:
    """Carry this frame's corrections over to the frames that nobody has touched, as proposals."""
    session.require_editable()

    def finish(changes: Changes) -> None:
        session.do("Copy corrections", changes)
        session.notice.emit(f"Copied the corrections to {len(changes):,} frames.")

    session.run("Copying", partial(copy_corrections, session.collection, session.sequence, session.frame), finish)
