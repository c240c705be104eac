"""The Review menu: a researcher's own segmenter."""

from PySide6.QtWidgets import QWidget

from iris_gui.commands.table import command
from iris_gui.dialogs.segmenter import SegmenterDialog
from iris_gui.state.session import Session


@command("review.segmenter", "Segmenter…")
def segmenter(parent: QWidget, session: Session) -> None:
    """Make the proposals with a function of your own."""
    SegmenterDialog(parent, session).open()
