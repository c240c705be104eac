"""Typed boundaries."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QWidget

from iris_core.model.geometry import Boundary, Ring
from iris_gui.dialogs.form import Form
from iris_gui.state.editor import Editor
from iris_gui.widgets.basic import row


class CirclesDialog(Form):
    def __init__(self, parent: QWidget, editor: Editor) -> None:
        height, width = editor.annotation.size
        ring = editor.annotation.ring or Ring(*(Boundary(width / 2, height / 2, height / share) for share in (12, 4)))
        super().__init__(parent, "Circles", "Set", self._set)
        self._editor, self._boundaries = editor, (ring.pupil, ring.limbus)
        self.numbers = [
            {
                name: QDoubleSpinBox(
                    minimum=1 if name == "r" else -1e5, maximum=1e5, value=getattr(boundary, name), prefix=f"{name} "
                )
                for name in "xyr"
            }
            for boundary in self._boundaries
        ]
        for title, boxes in zip(("Pupil", "Limbus"), self.numbers, strict=True):
            self.fields.addRow(title, row(*boxes.values()))
        self._round = QCheckBox("Exact circles, without the fit's slight flattening")
        self._round.setChecked(True)
        self.fields.addRow(self._round)

    def _set(self) -> None:
        typed = [Boundary(*(box.value() for box in boxes.values())) for boxes in self.numbers]
        if not self._round.isChecked():
            typed = [replace(old, x=new.x, y=new.y, r=new.r) for old, new in zip(self._boundaries, typed, strict=True)]
        self._editor.set_ring("Type the circles", Ring(*typed))
