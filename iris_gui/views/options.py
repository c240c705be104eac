"""The rows under the picture: the picked tool's options, and how the picture is shown."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from iris_gui.state.editor import MAX_BRUSH, Editor
from iris_gui.widgets.basic import button, label, panel, row, spin


def _slider(low: int, high: int) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setRange(low, high)
    slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return slider


class ToolOptions(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.hint = label(muted=True)
        self.hint.setMinimumWidth(1)  # a long text must not widen the window
        self.brush_size = spin(1, MAX_BRUSH, 1)
        self.brush_size.setSuffix(" px")
        self.brush_size.setToolTip("Brush size, in the image's pixels")
        self.brush_size.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.sensitivity = _slider(0, 100)
        self.sensitivity.setFixedWidth(100)
        self.sensitivity.setToolTip("How faint a thing the tool takes. The last stroke follows.")
        self._sensitivity_row = panel(row(label("Sensitivity"), self.sensitivity))
        layout = row(self.hint, self._sensitivity_row, self.brush_size)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setFixedHeight(self.brush_size.sizeHint().height())  # the picture holds still between tools
        self.brush_size.valueChanged.connect(lambda size: editor.pick(size=size))
        self.sensitivity.valueChanged.connect(lambda value: editor.session.attempt(editor.set_sensitivity, value / 100))
        editor.picked.connect(self._refresh)
        editor.session.loaded.connect(self._refresh)

    def _refresh(self) -> None:
        editor = self._editor
        self.hint.setText(editor.tool.hint)
        self.hint.setToolTip(editor.tool.hint)
        self.brush_size.setVisible(editor.tool.tip is not None)
        self._sensitivity_row.setVisible(editor.tool.has_sensitivity)
        with QSignalBlocker(self.brush_size), QSignalBlocker(self.sensitivity):
            self.brush_size.setValue(editor.size)
            self.sensitivity.setValue(round(100 * editor.sensitivity))


class AppearanceBar(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.sliders = {"brightness": _slider(-100, 100), "contrast": _slider(-100, 100), "opacity": _slider(0, 100)}
        self._usual = {name: round(100 * getattr(editor.appearance, name)) for name in self.sliders}
        self._restore()
        parts: list[QWidget] = []
        for name, slider in self.sliders.items():
            slider.valueChanged.connect(partial(self._set, name))
            parts += [label(name.capitalize()), slider]
        restore = button("Reset", self._restore)
        restore.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row(*parts, restore))
        self.hide()

    def _set(self, name: str, percent: int) -> None:
        self._editor.set_appearance(**{name: percent / 100})

    def _restore(self) -> None:
        for name, slider in self.sliders.items():
            slider.setValue(self._usual[name])
