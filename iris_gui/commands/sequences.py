"""The Review menu: which sequence frames belong to."""

from PySide6.QtWidgets import QWidget

from iris_gui.commands.table import command
from iris_gui.dialogs.grouping import MoveDialog
from iris_gui.state.session import Session
from iris_gui.views.review import ReviewPage


@command("review.move", "Move the selected frames…", "Ctrl+Shift+M", starts_group=True)
def move(page: ReviewPage) -> None:
    """Move the frames that are selected in the filmstrip to another sequence."""
    MoveDialog(page, page.session, "Move frames", page.navigator.selected_frames).open()


@command("review.split", "Split the sequence here…")
def split(parent: QWidget, session: Session) -> None:
    """This frame and those after it become another sequence."""
    frames = list(session.sequence.frames[session.index :])
    MoveDialog(parent, session, "Split the sequence", frames, f"{session.sequence.eye} from {session.index + 1}").open()


@command("review.merge-sequence", "Merge the sequence into…")
def merge(parent: QWidget, session: Session) -> None:
    """Move all of this sequence's frames to another."""
    MoveDialog(parent, session, "Merge sequences", list(session.sequence.frames)).open()
