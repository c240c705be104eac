"""Keeps the cues of the frame on screen ready, while a tool wants them."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from iris_core.editing.cues import Cues, gather_cues
from iris_core.errors import UserError
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker

_PATIENCE = 0.25  # seconds, for a press that comes before the cues do


class CueSupply(QObject):
    arrived = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self.worker = session, Worker(session)
        self._source: object = None
        self.cues: Cues | None = None
        self.worker.failed.connect(session.notice)

    def follow(self, *, wanted: bool) -> None:
        """They depend on the picture and its ring, and not on the mask, so a stroke does not outdate them."""
        session, shown = self._session, self._session.shown
        method = None if session.blind else session.collection.method
        source = shown and (shown.frame, shown.annotation.ring, method and method.name)
        if source == self._source:
            return
        self.worker.forget()
        self._source, self.cues = source if wanted else None, None
        if shown and wanted:
            self.worker.request(partial(gather_cues, shown.picture, shown.annotation.ring, method), self._take)

    def require(self) -> Cues:
        self.worker.hurry(_PATIENCE)
        if self.cues is None:
            raise UserError("The picture is still being examined. Try again.")
        return self.cues

    def _take(self, cues: Cues) -> None:
        self.cues = cues
        self.arrived.emit()
