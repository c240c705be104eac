"""Small dialogs: typed circles, the choice's settings, and the picture's look."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QSlider, QWidget

from iris_core.choice.selection import STRATEGIES
from iris_core.model.geometry import Boundary, Ring
from iris_gui.dialogs.form import Form
from iris_gui.editor import Editor
from iris_gui.session import Session
from iris_gui.widgets import choice, path_row, row, spin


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


class ChoiceDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "How the frame is chosen", "Apply", self._apply)
        self._session, settings = session, session.collection.settings
        self.strategy = choice({name: f"{name}: {meaning}" for name, meaning in STRATEGIES.items()})
        self.strategy.setCurrentIndex(self.strategy.findData(settings.strategy))
        self.group_size = spin(0, 2000, settings.group_size)
        self.group_size.setSpecialValueText("The whole sequence")
        self.distances = QLineEdit(settings.distances_file, placeholderText="Iris GUI's own")
        self.quality = QLineEdit(settings.quality_file, placeholderText="Iris GUI's own")
        self.fields.addRow("Strategy", self.strategy)
        self.fields.addRow("One choice from each", self.group_size)
        self.fields.addRow("Distances", path_row(self.distances, "Your matcher's distances", "NumPy archives (*.npz)"))
        self.fields.addRow("Quality", path_row(self.quality, "Your quality scores", "Tables (*.csv *.tsv *.txt)"))

    def _apply(self) -> None:
        self._session.configure(
            strategy=self.strategy.currentData(),
            group_size=self.group_size.value(),
            distances_file=self.distances.text().strip(),
            quality_file=self.quality.text().strip(),
        )


class LookDialog(Form):
    def __init__(self, parent: QWidget, editor: Editor) -> None:
        super().__init__(parent, "Brightness, contrast and opacity")
        self.sliders = {}
        for name, low in (("brightness", -100), ("contrast", -100), ("opacity", 0)):
            slider = self.sliders[name] = QSlider(Qt.Orientation.Horizontal)
            slider.setRange(low, 100)
            slider.setValue(round(100 * getattr(editor.look, name)))
            slider.valueChanged.connect(lambda value, name=name: editor.set_look(**{name: value / 100}))
            self.fields.addRow(name.capitalize(), slider)
