"""The Review menu."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from iris_core.errors import UserError
from iris_core.project.work import Changes
from iris_core.workflows import review
from iris_core.workflows.copying import copy_corrections
from iris_core.workflows.learning import Lesson, learn_from_accepted
from iris_gui.commands.table import command
from iris_gui.dialogs.grouping import MoveDialog
from iris_gui.dialogs.settings import ChoiceDialog
from iris_gui.widgets import ask

if TYPE_CHECKING:
    from iris_gui.window import Window


def _advance(window: Window) -> None:
    if not window.page.navigator.step(1):
        window.notify("That was the last frame in the list.")


@command("Review", "Accept", "Return Enter", "check-bold")
def accept(window: Window) -> None:
    """Make this frame ground truth, and go to the next."""
    session = window.session
    shown = session.require_shown()
    if session.blind and shown.annotation.origin == "blank" and shown.annotation.ring is None:
        raise UserError("Nothing is marked yet. Set the circles, or reject the frame.")
    session.require_editable()
    session.do("Accept", review.accept(session.collection, shown.frame, shown.annotation))
    _advance(window)


@command("Review", "Reject", "X", "close-thick")
def reject(window: Window) -> None:
    """Leave this frame out of the choice, and go to the next."""
    session = window.session
    session.do("Reject", review.reject(session.collection, session.frame))
    _advance(window)


@command("Review", "Mark as unreviewed", "U")
def reopen(window: Window) -> None:
    """Take back the acceptance or the rejection, and keep any edits."""
    session = window.session
    session.do("Mark as unreviewed", review.reopen(session.collection, session.frame))


@command("Review", "Accept the sequence", "Ctrl+Return Ctrl+Enter", "check-all")
def accept_sequence(window: Window) -> None:
    """Accept every frame of this sequence that is not rejected. One undo takes it back."""
    session = window.session
    session.require_editable()
    if session.blind:
        raise UserError("In blind mode, frames are accepted one by one, so that no hidden proposal is.")
    session.run(
        "Accepting",
        partial(review.accept_sequence, session.collection, session.sequence),
        partial(session.do, "Accept the sequence"),
    )


@command("Review", "Pin as the choice", "P", "pin", starts_group=True)
def pin(window: Window) -> None:
    """Choose this frame by hand, or hand the choice back."""
    session = window.session
    session.do("Pin", review.toggle_pin(session.collection, session.sequence, session.frame))


@command("Review", "How the frame is chosen…")
def choice_settings(window: Window) -> None:
    """The strategy, the group size, and your own distances or quality scores."""
    ChoiceDialog(window, window.session).open()


@command("Review", "Write a note", "M", "note-edit-outline")
def note(window: Window) -> None:
    """The note is stored with the frame, and exported."""
    window.page.details.ensureWidgetVisible(window.page.details.note)
    window.page.details.note.setFocus()


@command(
    "Review", "Blind mode", "Ctrl+B", "eye-off-outline", checked=lambda window: window.session.blind, starts_group=True
)
def blind(window: Window) -> None:
    """Hide the proposals, for ground truth that is independent of the network."""
    window.session.set_blind(not window.session.blind)


@command("Review", "Copy corrections to the sequence", "Ctrl+D", "content-duplicate")
def copy(window: Window) -> None:
    """Carry this frame's corrections over to the frames that nobody has touched, as proposals."""
    session = window.session
    session.require_editable()

    def finish(changes: Changes) -> None:
        session.do("Copy corrections", changes)
        window.notify(f"Copied the corrections to {len(changes):,} frames.")

    session.run("Copying", partial(copy_corrections, session.collection, session.sequence, session.frame), finish)


@command("Review", "Learn from my corrections", "Ctrl+L", "school-outline")
def learn(window: Window) -> None:
    """Fit the proposals to the accepted frames, and keep the result only if it is better."""
    session = window.session
    session.require_editable()

    def finish(lesson: Lesson) -> None:
        if lesson.is_better:
            session.configure(habits=lesson.habits.to_json(), clustering=None)
        ask(
            window,
            f"Fitted to {lesson.fitted} accepted frames. On {lesson.tested} others, {lesson.error_before:.2%} of the "
            f"ring was wrong before, and {lesson.error_after:.2%} after.\n\n"
            + (
                "Proposals now follow your labelling."
                if lesson.is_better
                else "That is no better, so nothing has changed."
            ),
        )

    session.run("Learning", partial(learn_from_accepted, session.collection), finish)


@command("Review", "Propose by the network alone")
def forget(window: Window) -> None:
    """Drop what was learnt, and the clustering method. Edited and accepted frames stay as they are."""
    window.session.configure(habits="", clustering=None)


@command("Review", "Move the selected frames…", "Ctrl+M", starts_group=True)
def move(window: Window) -> None:
    """Move the frames that are selected in the filmstrip to another sequence."""
    MoveDialog(window, window.session, "Move frames", window.page.filmstrip.selected_frames()).open()


@command("Review", "Split the sequence here…")
def split(window: Window) -> None:
    """This frame and those after it become another sequence."""
    session = window.session
    frames = list(session.sequence.frames[session.index :])
    MoveDialog(window, session, "Split the sequence", frames, f"{session.sequence.eye} from {session.index + 1}").open()


@command("Review", "Merge the sequence into…")
def merge(window: Window) -> None:
    """Move all of this sequence's frames to another."""
    MoveDialog(window, window.session, "Merge sequences", list(window.session.sequence.frames)).open()
