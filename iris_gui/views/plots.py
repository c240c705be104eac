"""What differs in pyqtgraph, held in one place."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from iris_core.arrays import Floats

_AXIS_GREY = "#858c96"  # readable in both themes

pg.setConfigOptions(imageAxisOrder="row-major", foreground=_AXIS_GREY, background=None)


def set_cells(item: pg.ImageItem, values: Floats) -> None:
    """With integers at the cells' centres, counted from 1 as frames are."""
    item.setImage(values, autoLevels=False)
    item.setRect(0.5, 0.5, len(values), len(values))


class Plot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view = pg.PlotWidget(enableMenu=False)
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
