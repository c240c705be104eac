"""What copying a frame's corrections would do, before it is done."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from iris_core.display.numbering import frame_numbers
from iris_core.project.state import Changes
from iris_core.wording import counted
from iris_core.workflows.copying import COPIED, PICTURE_SIDE, Copy, take_copies
from iris_gui.dialogs.form import Form
from iris_gui.state.session import Session
from iris_gui.widgets.basic import as_pixmap, label


class CopyDialog(Form):
    def __init__(self, parent: QWidget, session: Session, source: str, copies: list[Copy]) -> None:
        """`source` is the image whose corrections they are."""
        super().__init__(parent, "Copy corrections", "Copy", self._copy)
        self._session, self._source, self._copies = session, source, copies
        self.frames = QListWidget()
        self.frames.setViewMode(QListWidget.ViewMode.IconMode)
        self.frames.setMovement(QListWidget.Movement.Static)
        self.frames.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.frames.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.frames.setIconSize(QSize(PICTURE_SIDE, PICTURE_SIDE))
        self.frames.setMinimumSize(860, 400)
        sequence = session.overview.sequence_of[source]
        numbers = dict(zip(sequence.frames, frame_numbers(sequence), strict=True))
        for copy in copies:
            item = QListWidgetItem(QIcon(as_pixmap(copy.picture)), f"Frame {numbers[copy.frame]}", self.frames)
            item.setCheckState(Qt.CheckState.Checked)
        summary = f"The same things were found in {counted(len(copies), 'untouched frame')}."
        self.fields.addRow(label(f"{summary} Vermilion would be masked, and blue unmasked."))
        self.fields.addRow(self.frames)

    def _copy(self) -> None:
        session, source = self._session, self._source
        states = (self.frames.item(place).checkState() for place in range(self.frames.count()))
        ticked = [copy for copy, state in zip(self._copies, states, strict=True) if state == Qt.CheckState.Checked]

        def finish(changes: Changes) -> None:
            session.do("Copy corrections", changes, place=source)
            session.notice.emit(f"Copied the corrections to {counted(len(changes), 'frame')}, tagged “{COPIED}”.")

        session.require_editable()
        session.run("Copying", partial(take_copies, session.collection, ticked), finish)
