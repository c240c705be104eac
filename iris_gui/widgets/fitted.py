"""A picture that fills its widget."""

from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from iris_core.arrays import Bytes
from iris_gui.widgets.basic import as_pixmap


class FittedPicture(QWidget):
    clicked = Signal(QPointF)  # in the picture's pixels

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 160)
        self.pixels: Bytes | None = None

    def to_screen(self) -> QTransform:
        height, width = (1, 1) if self.pixels is None else self.pixels.shape[:2]
        scale = min(self.width() / width, self.height() / height)
        centred = QTransform().translate(self.width() / 2, self.height() / 2)
        return centred.scale(scale, scale).translate(0.5 - width / 2, 0.5 - height / 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.pixels is not None:
            with QPainter(self) as painter:
                painter.setTransform(self.to_screen())
                painter.drawPixmap(QPointF(-0.5, -0.5), as_pixmap(self.pixels))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(self.to_screen().inverted()[0].map(event.position()))
