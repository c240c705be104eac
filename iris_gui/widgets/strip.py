"""A picture with the shape of an unwrap."""

from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from iris_core.arrays import Bytes
from iris_core.model.geometry import STRIP_SIZE
from iris_gui.widgets.basic import as_image

_ROWS, _COLUMNS = STRIP_SIZE


def strip_framing(width: int, height: int) -> QTransform:
    """A margin repeats the strip's ends, so that the seam can be painted across."""
    across, down = width / (_COLUMNS + 24), (height - 8) / _ROWS
    return (
        QTransform().translate(width / 2, height / 2).scale(across, down).translate(0.5 - _COLUMNS / 2, 0.5 - _ROWS / 2)
    )


class StripPicture(QWidget):
    clicked = Signal(QPointF)  # in the unwrap's columns and rows

    def __init__(self, pixels: Bytes | None = None) -> None:
        super().__init__()
        self.setMinimumHeight(90)
        self.pixels = pixels

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.pixels is not None:
            with QPainter(self) as painter:
                painter.setTransform(strip_framing(self.width(), self.height()))
                painter.drawImage(QPointF(-0.5, -0.5), as_image(self.pixels))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(strip_framing(self.width(), self.height()).inverted()[0].map(event.position()))
