"""The Evaluate view: options, then the report with interactive plots."""

from collections.abc import Callable
from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QScrollArea, QTabWidget, QToolButton, QWidget

from iris_core.display.overlay import SERIES_COLOURS
from iris_core.evaluation import report
from iris_core.evaluation.figures import FEW_POINTS
from iris_core.evaluation.workbench import Evaluation, evaluate
from iris_core.evaluation.writing import write_report
from iris_core.formats.masks import POLARITIES
from iris_core.progress import Progress
from iris_gui.dialogs.export import Occluders
from iris_gui.state.session import Session
from iris_gui.views.plots import Plot
from iris_gui.widgets import theme
from iris_gui.widgets.basic import (
    Table,
    as_pixmap,
    button,
    choice,
    column,
    label,
    panel,
    path_row,
    pick_path,
    row,
    spin,
)


class EvaluationPage(QWidget):
    opened = Signal(list)  # the names of one image, or of a pair

    def __init__(self, session: Session, go_back: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self.report: report.Report | None = None
        self.group_size, self.sweep_frames = spin(1, 100, Evaluation.group_size), spin(1, 5000, Evaluation.sweep_frames)
        self._paper, self.sweep = QCheckBox("Count pairs as the paper does"), QCheckBox("Sweep the clustering variants")
        self.truth, self._masks = (
            QLineEdit(placeholderText="The accepted frames"),
            QLineEdit(placeholderText="The proposals"),
        )
        self._polarity, self._occluders = choice({"": "As the masks show", **POLARITIES}), Occluders()
        self.run_button, self._save = button("Run", self._run), button("Save report…", self._ask_where)
        self._save.setEnabled(False)
        form = QFormLayout(rowWrapPolicy=QFormLayout.RowWrapPolicy.WrapAllRows)
        form.addRow("Frames in a group", self.group_size)
        form.addRow(self._paper)
        form.addRow("Truth masks", path_row(self.truth, "Truth masks"))
        form.addRow("Masks to score", path_row(self._masks, "Masks to score"))
        form.addRow("Polarity", self._polarity)
        form.addRow("Classes that occlude", self._occluders)
        form.addRow(self.sweep)
        form.addRow("Frames in the sweep", self.sweep_frames)
        options = panel(
            column(
                label("Evaluate", bold=True),
                form,
                row(self.run_button, self._save),
                None,
                button("Back to the frames", go_back),
            ),
            10,
        )
        options.setFixedWidth(310)
        self.tabs = QTabWidget()
        invitation = label("Run repeats both papers' experiments on this collection.", muted=True)
        invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tabs.addTab(invitation, "Results")
        self.warning = label(wrap=True, bold=True)
        self.warning.setStyleSheet(f"color: {theme.WARNING}; padding: 8px")
        self.warning.hide()
        self.setLayout(row(options, column(self.warning, self.tabs)))

    def _run(self) -> None:
        options = Evaluation(
            self.group_size.value(),
            self._paper.isChecked(),
            self.truth.text() or None,
            self._masks.text() or None,
            self._polarity.currentData() or None,
            self._occluders.value(),
            self.sweep.isChecked(),
            self.sweep_frames.value(),
        )
        work = partial(evaluate, self._session.collection, options)
        self._session.attempt(self._session.run, "Evaluating", lambda progress: work(progress=progress), self._show)

    def _ask_where(self) -> None:
        pick_path(self, "Folder for the report", self.save)

    def save(self, folder: str) -> None:
        session, results = self._session, self.report
        assert results

        def write(progress: Progress) -> str:
            return f"Wrote {write_report(results, session.collection, folder)}."

        session.attempt(session.run, "Writing the report", write, session.notice.emit)

    def _show(self, results: report.Report) -> None:
        self.report = results
        self._save.setEnabled(True)
        self.warning.setText("\n".join(results.warnings))
        self.warning.setVisible(bool(results.warnings))
        while page := self.tabs.widget(0):
            self.tabs.removeTab(0)
            page.deleteLater()
        for title, items in results.sections.items():
            self.tabs.addTab(_Section(items, self.opened.emit), title)


class _Section(QScrollArea):
    """Built when first shown, since plots take a while."""

    def __init__(self, items: list[report.Item], open_images: Callable[[list[str]], None]) -> None:
        super().__init__(widgetResizable=True)
        self._items, self._open = items, open_images

    def setVisible(self, visible: bool) -> None:
        if visible and not self.widget():
            overlays = [self._overlay(item) for item in self._items if isinstance(item, report.Overlay)]
            parts = [self._part(item) for item in self._items if not isinstance(item, report.Overlay)]
            self.setWidget(panel(column(*parts, row(*overlays[:3], None), row(*overlays[3:], None), None), 12))
        super().setVisible(visible)

    def _part(self, item: str | report.Chart | report.Table) -> QWidget:
        if isinstance(item, str):
            return label(item, wrap=True)
        if isinstance(item, report.Chart):
            return panel(column(label(item.title, bold=True), _plot(item), label(item.caption, muted=True, wrap=True)))
        return panel(column(label(item.title, bold=True), self._table(item)))

    def _table(self, item: report.Table) -> Table:
        def open_row(index: QModelIndex) -> None:
            self._open([str(image) for image in item.rows[index.row()][: item.image_columns]])

        table = Table()
        table.setObjectName(item.name)
        table.fill(item.header, item.rows)
        table.setFixedHeight(
            (min(len(item.rows), 10 if item.image_columns else 24) + 2) * table.verticalHeader().defaultSectionSize()
        )
        if item.image_columns:
            table.setToolTip("Click a row to open it.")
            table.clicked.connect(open_row)
        return table

    def _overlay(self, item: report.Overlay) -> QToolButton:
        opener = QToolButton(autoRaise=True)
        opener.setText(item.title)
        opener.setIcon(QIcon(as_pixmap(item.pixels)))
        opener.setIconSize(QSize(260, 260))
        opener.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        opener.clicked.connect(lambda: self._open([item.image]))
        return opener


def _plot(chart: report.Chart) -> Plot:
    plot = Plot()
    plot.setFixedHeight(340)
    plot.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)  # so the wheel scrolls the page
    plot.axes.hideButtons()
    plot.axes.setContentsMargins(0, 8, 0, 0)
    plot.axes.showGrid(True, True, 0.15)
    for side, layout in (("bottom", chart.x), ("left", chart.y)):
        axis = plot.axes.getAxis(side)
        axis.setLabel(layout.label)
        axis.enableAutoSIPrefix(False)
        axis.setStyle(hideOverlappingLabels=False)
        if layout.ticks:
            axis.setTicks([layout.ticks])
    # pyqtgraph leaves out a label at the very end of an axis.
    plot.axes.setXRange(chart.x.low, chart.x.high, padding=0.02 if chart.x.ticks else 0)
    plot.axes.setYRange(chart.y.low, chart.y.high, padding=0.04 if chart.y.ticks else 0)
    legend = pg.LegendItem(verticalSpacing=-6)
    legend.setMaximumHeight(22 * len(chart.series) + 10)
    plot.axes.layout.addItem(legend, 2, 3, Qt.AlignmentFlag.AlignTop)
    for number, series in enumerate(chart.series):
        line = _line(plot, series, number)
        if len(chart.series) > 1:
            legend.addItem(line, series.label.replace("<", "&lt;"))
    return plot


def _line(plot: Plot, series: report.Series, number: int) -> pg.PlotDataItem:
    lap, colour = divmod(number, len(SERIES_COLOURS))
    pen = pg.mkPen(SERIES_COLOURS[colour], width=2, style=Qt.PenStyle.DashLine if lap else Qt.PenStyle.SolidLine)
    style: dict[str, object] = {}
    if series.is_histogram:
        style = {"stepMode": "center"}
    elif series.mark:
        plot.axes.addItem(
            pg.ScatterPlotItem(pos=[series.mark], size=11, pen=pg.mkPen(pen.color(), width=2), brush=None)
        )
    elif len(series.x) <= FEW_POINTS:
        style = {"symbol": "o", "symbolSize": 5, "symbolPen": None, "symbolBrush": pen.color()}
    return plot.axes.plot(series.x, series.y, pen=pen, antialias=True, **style)
