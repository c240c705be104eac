"""Two eyes side by side, with their aligned unwraps and the bits on which they disagree."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from iris_core.workflows.inspection import EYE_SIDE, Pair
from iris_gui.widgets.basic import as_pixmap, button, column, label, row
from iris_gui.widgets.strip import StripPicture


class PairPanel(QWidget):
    opened = Signal(str)  # an image's name

    def __init__(self) -> None:
        super().__init__()
        self.pair: Pair | None = None
        self.summary = label(bold=True, wrap=True)
        self._names, self._eyes = [label(), label()], [label(), label()]
        self._strips = [StripPicture() for _ in range(3)]
        sides = []
        for name, eye in zip(self._names, self._eyes, strict=True):
            name.setMinimumWidth(1)
            eye.setFixedHeight(EYE_SIDE)
            eye.setAlignment(Qt.AlignmentFlag.AlignCenter)
            go = button("Go there", partial(self._open, name))
            go.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            sides.append(column(eye, row(None, name, go, None)))
        legend = (
            "The left eye's unwrap, the right one's turned to match, and their codes: disagreeing bits are vermilion."
        )
        self._legend = label(legend, muted=True, wrap=True)
        self.setLayout(column(self.summary, row(*sides), *self._strips, self._legend))

    def _open(self, name: QLabel) -> None:
        self.opened.emit(name.text())

    def show_pair(self, pair: Pair) -> None:
        self.pair = pair
        for name, eye, image, pixels in zip(self._names, self._eyes, pair.images, pair.eyes, strict=True):
            name.setText(image)
            eye.setPixmap(as_pixmap(pixels))
        match = pair.match
        self._legend.setVisible(match is not None)
        for number, strip in enumerate(self._strips):
            strip.pixels = match.strips[number] if match else None
            strip.update()
        if match:
            turn = f"the second turned {-match.degrees:+z.1f}°"
            self.summary.setText(f"Distance {match.distance:.3f} over {match.compared_bits:,} bits, {turn}")
        else:
            self.summary.setText("There is no distance, because one of these has no template.")
