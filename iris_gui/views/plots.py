"""What differs in pyqtgraph, held in one place."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QVBoxLayout, QWidget

from iris_core.arrays import Floats

AXIS_GREY = "#858c96"  # readable in both themes

pg.setConfigOptions(imageAxisOrder="row-major", foreground=AXIS_GREY, background=None)


def set_cells(item: pg.ImageItem, values: Floats) -> None:
    """With integers at the cells' centres, counted from 1 as frames are."""
    item.setImage(values, autoLevels=False)
    item.setRect(0.5, 0.5, len(values), len(values))


class _View(pg.PlotWidget):  # type: ignore[misc]
    """Keeps its picture until the scene changes, so that moving the cursor across it draws no item again."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self._picture: QPixmap | None = None
        self._cursor: tuple[QRectF, QColor] | None = None
        self.scene().changed.connect(self._forget_picture)

    def show_cursor(self, box: QRectF, colour: str) -> None:
        """An outline, in the plot's units."""
        self._cursor = box, QColor(colour)
        self.viewport().update()

    def _forget_picture(self) -> None:
        self._picture = None
        self.viewport().update()

    def setBackground(self, background: object) -> None:
        super().setBackground(background)
        self._picture = None

    def paintEvent(self, event: QPaintEvent) -> None:
        viewport, axes = self.viewport(), self.getPlotItem()
        size = viewport.size() * viewport.devicePixelRatio()
        picture = self._picture
        if picture is None or picture.size() != size:
            picture = self._picture = QPixmap(size)
            picture.setDevicePixelRatio(viewport.devicePixelRatio())
            picture.fill(self.palette().window().color())
            with QPainter(picture) as painter:
                self.render(painter, QRectF(viewport.rect()), viewport.rect())
        with QPainter(viewport) as painter:
            painter.drawPixmap(0, 0, picture)
            if self._cursor and axes.isVisible():
                box, colour = self._cursor
                painter.setClipRect(axes.vb.sceneBoundingRect())
                painter.setPen(colour)
                painter.drawRect(axes.vb.childGroup.sceneTransform().mapRect(box))


class Plot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view = _View()
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.axes = self.view.getPlotItem()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.view)
        self.view.setBackground(self.palette().window().color())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.view.setBackground(self.palette().window().color())


def frame_ticks(numbers: list[int]) -> list[list[tuple[int, str]]]:
    """At most seven, for frames that stand in this order."""
    return [[(place + 1, str(numbers[place])) for place in range(0, len(numbers), -(-len(numbers) // 7))]]
