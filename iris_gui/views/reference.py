"""Under the unwrap: the iris as the sequence's other frames show it, and the places where this frame differs."""

from functools import partial

from PySide6.QtCore import QPointF, QSettings, Qt, QTimer
from PySide6.QtWidgets import QWidget

from iris_core.arrays import Bytes
from iris_core.display.reference import reference_picture
from iris_core.editing.hints import hint_at, with_hints
from iris_core.errors import UserError
from iris_core.project.results import Comparison
from iris_core.workflows.witness import Testimony, Witness
from iris_gui.state.reading import Shown
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets.basic import column, label
from iris_gui.widgets.strip import StripPicture

_SETTING = "layout/shows_reference"
_REST_MS = 150  # a person who is leafing through frames waits for none of this


class ReferencePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._witness, self._worker = session, Witness(session.collection), Worker(self)
        self._frame = session.frame
        self.testimony: Testimony | None = None
        self.strip, self.caption = StripPicture(), label(muted=True)
        self.strip.setMinimumHeight(50)
        self.strip.setCursor(Qt.CursorShape.PointingHandCursor)
        self.caption.setMinimumWidth(1)  # a long text must not widen the window
        layout = column(self.strip, self.caption)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._resting = QTimer(self, interval=_REST_MS, singleShot=True)
        self._resting.timeout.connect(self._ask)
        self.strip.clicked.connect(lambda point: session.attempt(self._take_one, point))
        session.loaded.connect(self._outdate)
        session.compared.connect(self._outdate)
        self.is_wanted = bool(QSettings().value(_SETTING, True, bool))
        if not self.is_wanted:
            self.hide()

    @property
    def is_settled(self) -> bool:
        return not (self._resting.isActive() or self._worker.is_busy)

    def set_wanted(self, wanted: bool) -> None:
        self.is_wanted = wanted
        QSettings().setValue(_SETTING, wanted)
        self.setVisible(wanted)
        self._outdate()

    def take_all(self) -> None:
        self._take("Take all hints", self._require_hints())

    def _take_one(self, point: QPointF) -> None:
        self._take("Take a hint", hint_at(self._require_hints(), (point.x(), point.y())))

    def _take(self, title: str, hints: Bytes) -> None:
        self._session.edit(title, with_hints(self._session.require_shown().annotation, hints))

    def _require_hints(self) -> Bytes:
        """Those on show. They still fit after a stroke, but not after the circles have moved."""
        ring = self._session.require_shown().annotation.ring
        if self.testimony is None or self.testimony.annotation.ring != ring or not self.testimony.hints.any():
            raise UserError("There are no hints on show for this frame.")
        return self.testimony.hints

    def _outdate(self) -> None:
        session = self._session
        self._worker.forget()
        if session.blind:
            self._show(None, None, "Blind marking shows no reference.")
        elif session.frame != self._frame or not self.is_wanted:
            self._show(None, None, " ")
        self._frame = session.frame
        if self.is_wanted and not session.blind:
            self._resting.start()
        else:
            self._resting.stop()

    def _ask(self) -> None:
        shown, comparison = self._session.shown, self._session.comparison
        if shown and comparison and shown.frame in comparison.sequence.frames:
            self._worker.request(partial(self._testify, comparison, shown), lambda result: self._show(*result))

    def _testify(self, comparison: Comparison, shown: Shown) -> tuple[Testimony | None, Bytes | None, str]:
        testimony = self._witness.testify(comparison, shown.frame, shown.picture.grey, shown.annotation)
        if testimony is None:
            return None, None, "A reference needs two other frames that match this one."
        advice = "Click a hint to mask it, or press Shift+A for all." if testimony.hints.any() else "Nothing differs."
        caption = f"The iris as {testimony.reference.witnesses} other frames show it. {advice}"
        return testimony, reference_picture(testimony.reference, testimony.hints), caption

    def _show(self, testimony: Testimony | None, picture: Bytes | None, caption: str) -> None:
        self.testimony, self.strip.pixels = testimony, picture
        self.caption.setText(caption)
        self.strip.update()
