"""The whole sequence in one strip, to see its blinks and its progress, and to jump or select in."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from iris_core.arrays import Bytes
from iris_core.display.numbering import runs_of
from iris_core.display.timeline import HEIGHT, timeline
from iris_gui.state.navigation import Navigator
from iris_gui.state.session import Session
from iris_gui.widgets import theme
from iris_gui.widgets.basic import as_image

_LEGEND = (
    "Top: problems. Middle: quality, with the choice in gold.\n"
    "Bottom: accepted in green, rejected in red, disputed in violet.\n"
    "Click or drag to go there. Shift-drag selects."
)


class Timeline(QWidget):
    def __init__(self, session: Session, navigator: Navigator) -> None:
        super().__init__(toolTip=_LEGEND)
        self.setFixedHeight(HEIGHT)
        self._session, self._navigator, self._sequence = session, navigator, session.sequence
        self._pixels: Bytes | None = None
        self._anchor: int | None = None  # where a selecting drag began
        session.worked.connect(self._outdate)
        navigator.selected.connect(self.update)

    def _outdate(self) -> None:
        self._pixels = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        session, sequence = self._session, self._session.sequence
        if self._pixels is None or self._pixels.shape[1] != self.width() or sequence is not self._sequence:
            reviews = [session.collection.review(frame) for frame in sequence.frames]
            self._pixels = timeline(reviews, session.overview.verdicts.get(sequence), self.width())
            self._sequence = sequence
        step = self.width() / len(sequence.frames)
        selection = self._navigator.selection
        tint = QColor(theme.ACCENT)
        tint.setAlpha(90)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, as_image(self._pixels))
            for first, last in runs_of(selection) if len(selection) > 1 else ():
                painter.fillRect(QRectF(first * step, 0, (last + 1 - first) * step, HEIGHT), tint)
            painter.fillRect(QRectF((session.index + 0.5) * step - 1, 0, 2, HEIGHT), QColor("white"))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
            return
        selects = Qt.KeyboardModifier.ShiftModifier in event.modifiers()
        self._anchor = self._index_at(event) if selects else None
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event)
        first, last = sorted((index, index if self._anchor is None else self._anchor))
        self._navigator.select(range(first, last + 1))

    def _index_at(self, event: QMouseEvent) -> int:
        count = len(self._session.sequence.frames)
        return min(max(int(event.position().x() * count / self.width()), 0), count - 1)
