"""The History panel: the current frame's earlier states."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from iris_core.workflows.past import PastState, past_states, picture_then, restore
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets.basic import Table, as_pixmap, button, column, label, row

_SIDE = 110


class PastPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._worker = session, Worker(session)
        self.states: list[PastState] = []
        self.table, self.picture, self._summary = Table(), label(), label(wrap=True)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.setMinimumHeight(60)
        self.picture.setFixedSize(_SIDE, _SIDE)
        self._restore = button("Restore", partial(session.attempt, self._restore_selected))
        self._restore.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self.table, row(self.picture, column(self._summary, None, row(None, self._restore)))))
        self._worker.failed.connect(self._summary.setText)
        for signal in (session.moved, session.worked):
            signal.connect(self._refresh)
        self._show_selected()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        states = past_states(self._session.collection, self._session.frame)
        if states == self.states:
            return
        self.states = states
        self.table.fill(("What", "Who", "When"), [(own.deed, own.revision.author, own.local_time) for own in states])
        self.table.selectionModel().currentRowChanged.connect(self._show_selected)
        self.table.selectRow(0)
        self._show_selected()

    def _selected(self) -> PastState | None:
        return self.states[max(self.table.currentIndex().row(), 0)] if self.states else None

    def _show_selected(self) -> None:
        session, past = self._session, self._selected()
        self._worker.forget()
        self.picture.clear()
        self._summary.setText(past.summary if past else "Nobody has changed this frame.")
        self._restore.setEnabled(past is not None)
        # Blind marking must not see a proposal, or anyone else's marks, by this way.
        if past and (not session.blind or past.revision.state.blind):
            drawing = partial(picture_then, session.collection, session.frame, past.revision, _SIDE)
            self._worker.request(drawing, lambda pixels: self.picture.setPixmap(as_pixmap(pixels)))

    def _restore_selected(self) -> None:
        collection, frame = self._session.collection, self._session.frame
        if past := self._selected():
            self._session.change("Restore", lambda progress: restore(collection, frame, past))
