"""Typed boundaries."""

import math
from dataclasses import replace

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from iris_core.editing.circles import with_axes
from iris_core.model.geometry import Boundary, Ring
from iris_gui.dialogs.form import Form
from iris_gui.state.editor import Editor
from iris_gui.widgets.basic import button, label, row

_FAR = 1e5


class CirclesDialog(Form):
    """A number that is left alone keeps all of its digits."""

    def __init__(self, parent: QWidget, editor: Editor) -> None:
        height, width = editor.annotation.size
        ring = editor.annotation.ring or Ring(*(Boundary(width / 2, height / 2, height / share) for share in (12, 4)))
        super().__init__(parent, "Boundaries", "Set", self._set)
        self._editor, self._boundaries = editor, [ring.pupil, ring.limbus]
        self.numbers = [_boxes(boundary) for boundary in self._boundaries]
        self._at_first = [{name: box.value() for name, box in boxes.items()} for boxes in self.numbers]
        for title, boxes in zip(("Pupil", "Limbus"), self.numbers, strict=True):
            self.fields.addRow(title, row(*boxes.values()))
        legend = label("The centre and the half-axes are in pixels. The turn is a's, anticlockwise.", muted=True)
        self.fields.addRow(row(legend, None, button("Make circles", self._round)))

    def _round(self) -> None:
        self._boundaries = [Boundary(own.x, own.y, own.r) for own in self._boundaries]
        for boxes in self.numbers:
            radius = (boxes["a"].value() + boxes["b"].value()) / 2
            for name, value in (("a", radius), ("b", radius), ("turn", 0)):
                boxes[name].setValue(value)

    def _set(self) -> None:
        typed = []
        for boundary, boxes, at_first in zip(self._boundaries, self.numbers, self._at_first, strict=True):
            changed = {name: box.value() for name, box in boxes.items() if box.value() != at_first[name]}
            numbers = _numbers(boundary) | changed
            moved = replace(boundary, x=numbers["x"], y=numbers["y"])
            if changed.keys() - {"x", "y"}:
                moved = with_axes(moved, boxes["a"].value(), boxes["b"].value(), math.radians(boxes["turn"].value()))
            typed.append(moved)
        self._editor.set_ring("Type the boundaries", Ring(*typed))


def _numbers(boundary: Boundary) -> dict[str, float]:
    long, short, turn = boundary.axes
    return {"x": boundary.x, "y": boundary.y, "a": long, "b": short, "turn": math.degrees(turn)}


def _boxes(boundary: Boundary) -> dict[str, QDoubleSpinBox]:
    boxes = {}
    for name, value in _numbers(boundary).items():
        boxes[name] = QDoubleSpinBox(minimum=1 if name in ("a", "b") else -_FAR, maximum=_FAR, prefix=f"{name} ")
        boxes[name].setValue(value)
    boxes["turn"].setRange(-180, 180)
    boxes["turn"].setSuffix("°")
    return boxes
