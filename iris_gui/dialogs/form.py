"""The frame that all dialogs share."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from iris_core.errors import UserError
from iris_gui.widgets import theme
from iris_gui.widgets.basic import column, label


class Form(QDialog):
    """Stays open, and says why, when `confirm` refuses what was entered. Without a `verb` it only shows."""

    def __init__(self, parent: QWidget, title: str, verb: str = "", confirm: Callable[[], object] = bool) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self._confirm = confirm
        self.fields, self.error = QFormLayout(), label(wrap=True)
        self.error.setStyleSheet(f"color: {theme.WARNING}")
        self.error.hide()
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Cancel if verb else QDialogButtonBox.StandardButton.Close
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = column(self.fields, self.error, buttons)
        layout.setContentsMargins(14, 14, 14, 14)
        self.setLayout(layout)
        if verb:
            buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        for button in buttons.buttons():
            button.setIcon(QIcon())  # the style's own are dark in both themes
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # typing goes to the first field; Enter and Esc still work

    def complain(self, text: str) -> None:
        """Empty takes the complaint away."""
        self.error.setText(text)
        self.error.setVisible(bool(text))

    def accept(self) -> None:
        try:
            self._confirm()
        except UserError as error:
            self.complain(str(error))
        else:
            super().accept()


def full_path(field: QLineEdit) -> Path:
    path = Path(field.text().strip()).expanduser()
    if not path.is_absolute():
        raise UserError("Give the full path of a folder.")
    return path
