"""Draws a chart for print: one column wide, without its caption, and with lines that differ in grey too."""

import io
from typing import Any

from iris_core.display.overlay import SERIES_COLOURS
from iris_core.evaluation.report import Chart

FEW_POINTS = 30  # a series with no more gets a marker on each
_WIDTH, _AXES_HEIGHT, _LEGEND_ROW = 3.4, 2.5, 0.15  # inches; a column of IEEE's and Springer's two is about 3.4
_DASHES = ((), (5, 2), (1, 1.3), (5, 1.5, 1, 1.5), (9, 2), (2.5, 2.5), (5, 1.3, 1, 1.3, 1, 1.3), (9, 2, 2.5, 2))
_MARKERS = "os^Dv<>Ph"
_LETTERS_IN_A_ROW = 48  # of the legend
# Publishers refuse Type 3 fonts, and a fixed salt makes the same chart the same file.
_STYLE: dict[Any, Any] = {"font.size": 8, "pdf.fonttype": 42, "svg.hashsalt": "iris-gui", "text.parse_math": False}


def drawn(chart: Chart) -> dict[str, bytes]:
    """By file extension: SVG and PDF."""
    from matplotlib import rc_context  # slow to load
    from matplotlib.figure import Figure

    columns = min(max(_LETTERS_IN_A_ROW // (max(len(own.label) for own in chart.series) + 6), 1), len(chart.series))
    legend_rows = -(-len(chart.series) // columns) if len(chart.series) > 1 else 0
    with rc_context(_STYLE):
        figure = Figure((_WIDTH, _AXES_HEIGHT + _LEGEND_ROW * legend_rows), layout="constrained")
        axes = figure.add_subplot(xlabel=chart.x.label, ylabel=chart.y.label)
        for number, own in enumerate(chart.series):
            colour, dashes = SERIES_COLOURS[number % len(SERIES_COLOURS)], (0, _DASHES[number % len(_DASHES)])
            style = {"color": colour, "linestyle": dashes, "linewidth": 1.1, "label": own.label}
            if own.is_histogram:
                axes.plot(own.x.repeat(2), [0, *own.y.repeat(2), 0], **style)  # type: ignore[arg-type]
            else:
                marker = _MARKERS[number % len(_MARKERS)] if len(own.x) <= FEW_POINTS and not own.mark else ""
                axes.plot(own.x, own.y, marker=marker, markersize=3, clip_on=False, **style)  # type: ignore[arg-type]
            if own.mark:
                axes.plot(*own.mark, "o", markerfacecolor="none", markeredgecolor=colour, markersize=6, clip_on=False)
        for axis, layout in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
            if layout.ticks:
                axis.set_ticks(*zip(*layout.ticks, strict=True))
        axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high))
        axes.grid(alpha=0.25)
        if legend_rows:
            figure.legend(loc="outside lower center", ncols=columns, frameon=False, handlelength=3.2, fontsize=7)
        files = {}
        for extension, dateless in (("svg", {"Date": None}), ("pdf", {"CreationDate": None})):
            buffer = io.BytesIO()
            figure.savefig(buffer, format=extension, metadata=dateless)
            files[extension] = buffer.getvalue()
    return files
