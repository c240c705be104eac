"""The sequence's distance matrix, and each frame's score and quality."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem, QWidget

from iris_core.workflows.inspection import MatrixView, matrix_view
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.views.plots import AXIS_GREY, Plot, frame_ticks, set_cells
from iris_gui.widgets import theme
from iris_gui.widgets.basic import column, label

_HINT = "Click a cell to go there; double-click to compare."


class MatrixPanel(QWidget):
    pair_opened = Signal(str, str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._arranger = session, Worker(session)
        self.by_similarity = False
        self.shown: MatrixView | None = None
        self.matrix, self.scores, self.caption = Plot(), Plot(), label(muted=True)
        self.caption.setMinimumWidth(1)
        self.matrix.setMinimumHeight(150)
        self.scores.setFixedHeight(84)
        self.setLayout(column(label("Distance matrix", bold=True), self.matrix, self.caption, self.scores))

        axes = self.matrix.axes
        self._cells = pg.ImageItem()
        axes.addItem(self._cells)
        axes.invertY()
        axes.setContentsMargins(0, 8, 0, 0)  # room for the colour bar's top label
        axes.setAspectLocked()
        self._bar = pg.ColorBarItem((0, 0.5), 10, pg.colormap.get("cividis"), interactive=False, colorMapMenu=False)
        self._bar.setImageItem(self._cells, insert_in=axes)
        self._winner = QGraphicsPathItem()
        self._winner.setPen(pg.mkPen(theme.WARNING, width=2))
        self._neighbours = pg.ScatterPlotItem(size=7, pen=pg.mkPen("black"), brush="white")
        for item in (self._winner, self._neighbours):
            axes.addItem(item)

        axes = self.scores.axes
        self._quality = pg.BarGraphItem(x=[], height=[], width=0.8, pen=pg.mkPen(None), brush=(133, 140, 150, 80))
        self._dots = pg.ScatterPlotItem(size=6, pen=None, brush=theme.ACCENT)
        self._stars = pg.ScatterPlotItem(size=13, symbol="star", pen=None, brush=theme.GOLD)
        for item in (self._quality, self._dots, self._stars):
            axes.addItem(item)
        axes.setMouseEnabled(False, False)
        axes.setLabel("left", "Score")
        axes.setLabel("right", "Quality")
        axes.getAxis("right").setTicks([[(0, "0"), (1, "100")]])
        for plot in (self.matrix, self.scores):
            plot.axes.hideButtons()
            plot.axes.disableAutoRange()
            plot.view.scene().sigMouseClicked.connect(lambda event, plot=plot: self._click(plot, event))
        self.matrix.view.scene().sigMouseMoved.connect(self._hover)
        session.compared.connect(self.arrange)
        session.moved.connect(self._mark_current)
        self._show(None)

    def arrange(self) -> None:
        if comparison := self._session.comparison:
            by_similarity, strategy = self.by_similarity, self._session.collection.settings.strategy
            self._arranger.request(
                lambda: matrix_view(comparison, strategy, by_similarity=by_similarity), self._show, patience=0.03
            )
        else:
            self._arranger.forget()
            self._show(None)

    def _show(self, view: MatrixView | None) -> None:
        before, self.shown = self.shown, view
        for plot in (self.matrix, self.scores):
            plot.axes.setVisible(view is not None)
        self.caption.setText(_HINT if view else "Analysing this sequence…")
        if view is None:
            return
        count = len(view.order)
        set_cells(self._cells, view.distances)
        if before is None or before.top != view.top:
            self._bar.setLevels((0, view.top))
        bands = QPainterPath()
        for place in view.winners:
            bands.addRect(QRectF(0.5, place + 0.5, count, 1))
            bands.addRect(QRectF(place + 0.5, 0.5, 1, count))
        self._winner.setPath(bands)
        self._neighbours.setData([x + 1 for x, _ in view.neighbours], [y + 1 for _, y in view.neighbours])
        self._quality.setOpts(x=list(range(1, count + 1)), height=view.quality / 100)
        for marks, places in ((self._dots, range(count)), (self._stars, view.winners)):
            scored = [place for place in places if not math.isnan(view.score_heights[place])]
            marks.setData([place + 1 for place in scored], view.score_heights[scored])
        self._dots.setSize(6 if count < 100 else 3)
        self.scores.axes.getAxis("left").setTicks([[(height, f"{score:.2f}") for height, score in view.score_ticks]])
        if before is None or before.numbers != view.numbers:
            for axis in (
                self.matrix.axes.getAxis("left"),
                self.matrix.axes.getAxis("bottom"),
                self.scores.axes.getAxis("bottom"),
            ):
                axis.setTicks(frame_ticks(view.numbers))
            self.matrix.axes.setRange(QRectF(0.5, 0.5, count, count), padding=0.01)
            self.scores.axes.setRange(QRectF(0.5, -0.1, count, 1.25), padding=0)
        self._mark_current()

    def _mark_current(self) -> None:
        if self.shown and self._session.comparison and self._session.index < len(self.shown.order):
            place = self.shown.order.index(self._session.index)
            self.matrix.view.show_cursor(QRectF(0.5, place + 0.5, len(self.shown.order), 1), "white")
            self.scores.view.show_cursor(QRectF(place + 1, -1, 0, 3), AXIS_GREY)

    def _cell(self, plot: Plot, position: QPointF) -> tuple[int, int] | None:
        """The places of the row and the column under a point."""
        point = plot.axes.vb.mapSceneToView(position)
        across = round(point.x()) - 1
        down = round(point.y()) - 1 if plot is self.matrix else across
        return (
            (down, across)
            if self.shown and 0 <= min(down, across) <= max(down, across) < len(self.shown.order)
            else None
        )

    def _hover(self, position: QPointF) -> None:
        if self.shown and (cell := self._cell(self.matrix, position)):
            first, second = (self.shown.numbers[place] for place in cell)
            distance = self.shown.distances[cell]
            self.caption.setText(
                f"Frames {first} and {second}: {'no template' if math.isnan(distance) else f'{distance:.3f}'}"
            )
        elif self.shown:
            self.caption.setText(_HINT)

    def _click(self, plot: Plot, event: Any) -> None:
        if self.shown and (cell := self._cell(plot, event.scenePos())):
            first, second = (self.shown.frames[place].image for place in cell)
            self._session.go(first)
            if event.double() and first != second:
                self.pair_opened.emit(first, second)
