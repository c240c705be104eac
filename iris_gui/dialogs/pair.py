"""Two unwraps, aligned, with the bits on which they disagree."""

from functools import partial

from PySide6.QtWidgets import QWidget

from iris_core.workflows.inspection import Pair, compare_pair
from iris_gui.dialogs.form import Form
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets.basic import button, label, row
from iris_gui.widgets.strip import StripPicture


def show_pair(parent: QWidget, session: Session, first: str, second: str) -> None:
    dialog = Form(parent, "Compare two frames")
    dialog.resize(1000, 100)
    summary = label("Comparing…", bold=True)
    dialog.fields.addRow(summary)

    def show(pair: Pair) -> None:
        summary.setText(
            f"Distance {pair.distance:.3f} over {pair.compared_bits:,} bits, the second turned {-pair.degrees:+z.1f}°"
        )
        for image, pixels in ((first, pair.first), (second, pair.second)):
            dialog.fields.addRow(row(label(image), None, button("Go there", partial(go, image))))
            dialog.fields.addRow(StripPicture(pixels))
        dialog.fields.addRow(label("Disagreeing bits are vermilion; masked ones are dark."))
        dialog.fields.addRow(StripPicture(pair.differences))

    def go(image: str) -> None:
        session.go(image)
        dialog.close()

    worker, frames = Worker(dialog), session.collection.frames
    worker.failed.connect(summary.setText)
    worker.request(partial(compare_pair, session.collection, frames[first], frames[second]), show, patience=0.06)
    dialog.open()
