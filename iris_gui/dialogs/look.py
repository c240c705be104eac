"""Brightness, contrast and opacity."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from iris_gui.dialogs.form import Form
from iris_gui.state.editor import Editor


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
