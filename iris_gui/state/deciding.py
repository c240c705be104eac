"""Applies a decision to the selection."""

from functools import partial

from iris_core.project.state import Changes
from iris_core.wording import counted
from iris_core.workflows import several
from iris_gui.state.navigation import Navigator
from iris_gui.state.session import Session


def decide(title: str, decision: several.Decision, session: Session, navigator: Navigator) -> None:
    """For every selected frame, as one step of the undo history."""
    frames = navigator.selected_frames
    if len(frames) == 1:
        session.do(title, decision(session.collection, session.require_loaded()))
        return

    def finish(changes: Changes) -> None:
        session.do(title, changes, place=place)
        left = len(frames) - len(changes)
        rest = f" Left as before: {left:,}." if left else ""
        session.notice.emit(f"{title}: {counted(len(changes), 'frame')}.{rest}")

    place = session.frame.image
    session.require_editable()
    session.run(title, partial(several.for_each, decision, session.collection, frames), finish)
