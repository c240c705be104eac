"""Compares two frames."""

from functools import partial

from PySide6.QtWidgets import QWidget

from iris_core.workflows.inspection import compare_pair
from iris_gui.dialogs.form import Form
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets.pair import PairPanel


def show_pair(parent: QWidget, session: Session, first: str, second: str) -> None:
    dialog, panel = Form(parent, "Compare two frames"), PairPanel()
    dialog.resize(1000, 100)
    dialog.fields.addRow(panel)
    panel.summary.setText("Comparing…")
    panel.opened.connect(session.go)
    panel.opened.connect(dialog.close)
    worker, frames = Worker(dialog), session.collection.frames
    worker.failed.connect(panel.summary.setText)
    comparing = partial(compare_pair, session.collection, frames[first], frames[second])
    worker.request(comparing, panel.show_pair, patience=0.06)
    dialog.open()
