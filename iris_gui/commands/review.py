"""The Review menu: verdicts on frames."""

from functools import partial

from PySide6.QtWidgets import QWidget

from iris_core.errors import UserError
from iris_core.workflows import review, several
from iris_core.workflows.copying import Copy, find_copies
from iris_gui.commands.table import command
from iris_gui.dialogs.choice import ChoiceDialog
from iris_gui.dialogs.copying import CopyDialog
from iris_gui.state.deciding import decide
from iris_gui.state.navigation import Navigator
from iris_gui.state.session import Session
from iris_gui.views.review import ReviewPage


def _advance(session: Session, navigator: Navigator) -> None:
    if not navigator.step(1):
        session.notice.emit("That was the last frame in the list.")


def _require_sight(session: Session) -> None:
    if session.blind:
        raise UserError("In blind mode, frames are accepted one by one, so that no hidden proposal is.")


@command("review.accept", "Accept", "Return Enter", "check-bold")
def accept(session: Session, navigator: Navigator) -> None:
    """Make the selected frames ground truth. From a single one, go to the next."""
    if len(navigator.selection) > 1:
        _require_sight(session)
        decide("Accept", several.accept, session, navigator)
        return
    shown = session.require_shown()
    if session.blind and shown.annotation.origin == "blank" and shown.annotation.ring is None:
        raise UserError("Nothing is marked yet. Set the circles, or reject the frame.")
    session.require_editable()
    session.do("Accept", review.accept(session.collection, shown.frame, shown.annotation), shown=shown)
    _advance(session, navigator)


@command("review.reject", "Reject", "X", "close-thick")
def reject(session: Session, navigator: Navigator) -> None:
    """Leave the selected frames out of the choice. From a single one, go to the next."""
    decide("Reject", review.reject, session, navigator)
    if len(navigator.selection) == 1:
        _advance(session, navigator)


@command("review.reopen", "Mark as unreviewed", "U")
def reopen(session: Session, navigator: Navigator) -> None:
    """Take back the acceptance or the rejection, and keep any edits."""
    decide("Mark as unreviewed", review.reopen, session, navigator)


@command("review.accept-sequence", "Accept the sequence", "Ctrl+Return Ctrl+Enter", "check-all")
def accept_sequence(session: Session) -> None:
    """Accept every frame of this sequence that is not rejected. One undo takes it back."""
    _require_sight(session)
    session.change("Accept the sequence", partial(review.accept_sequence, session.collection, session.sequence))


@command("review.pin", "Pin as the choice", "P", "pin", starts_group=True)
def pin(session: Session, navigator: Navigator) -> None:
    """Choose this frame by hand, or hand the choice back."""
    if len(navigator.selection) > 1:
        raise UserError("Only one frame can be the choice. Select just that one.")
    frame, shown, verdict = session.require_loaded(), session.shown, session.verdict
    has_template = verdict.quality is not None if verdict else bool(shown and shown.annotation.ring)
    session.do("Pin", review.toggle_pin(session.collection, session.sequence, frame, has_template=has_template))


@command("review.choice", "How the frame is chosen…")
def choice_settings(parent: QWidget, session: Session) -> None:
    """The strategy, the group size, and your own distances or quality scores."""
    ChoiceDialog(parent, session).open()


@command("review.note", "Write a note", "M", "note-edit-outline")
def note(page: ReviewPage) -> None:
    """The note is stored with the selected frames, and exported."""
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


@command("review.copy", "Copy corrections…", "Ctrl+D", "content-duplicate")
def copy(parent: QWidget, session: Session, navigator: Navigator) -> None:
    """Offer this frame's corrections to the other selected frames, or else the sequence, where they show the same."""
    session.require_editable()
    source = session.frame
    frames = navigator.selected_frames if len(navigator.selection) > 1 else session.sequence.frames

    def offer(copies: list[Copy]) -> None:
        if copies:
            CopyDialog(parent, session, source.image, copies).open()
        else:
            session.notice.emit("No untouched frame shows what was corrected here, so there is nothing to copy.")

    session.run("Comparing", partial(find_copies, session.collection, source, frames), offer)
