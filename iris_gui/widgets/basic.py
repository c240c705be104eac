"""Small helpers that the panels and dialogs share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QIcon, QImage, QPalette, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QSpinBox,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from iris_core.arrays import Bytes
from iris_core.evaluation.report import cell_text

Index = QModelIndex | QPersistentModelIndex
NO_PARENT = QModelIndex()
_FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888_Premultiplied,
}


def as_image(pixels: Bytes) -> QImage:
    """Shares the memory of a contiguous array, which must outlive it."""
    height, width = pixels.shape[:2]
    return QImage(pixels.data, width, height, pixels.strides[0], _FORMATS[pixels.size // (height * width)])


def as_pixmap(pixels: Bytes) -> QPixmap:
    owned = pixels.copy()
    return QPixmap.fromImage(as_image(owned).copy())


def label(text: str = "", *, wrap: bool = False, bold: bool = False, muted: bool = False) -> QLabel:
    """Plain text always: a file's name may look like HTML."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    font = result.font()
    font.setBold(bold)
    result.setFont(font)
    if muted:
        result.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return result


def button(text: str, clicked: Callable[[], object]) -> QPushButton:
    result = QPushButton(text, autoDefault=False)
    result.clicked.connect(lambda: clicked())
    return result


def choice(options: Mapping[str, str] | Iterable[str]) -> QComboBox:
    """From values and their titles, or from values alone."""
    box = QComboBox()
    box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    for value in options:
        box.addItem(options[value] if isinstance(options, Mapping) else value, value)
    return box


def spin(low: int, high: int, value: int, prefix: str = "") -> QSpinBox:
    box = QSpinBox(minimum=low, maximum=high, value=value, prefix=prefix)
    box.setKeyboardTracking(False)
    return box


def row(*parts: QWidget | QLayout | None) -> QBoxLayout:
    """None is a stretch."""
    return _filled(QHBoxLayout(), parts)


def column(*parts: QWidget | QLayout | None) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts)


def _filled(layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None]) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def panel(layout: QLayout, margin: int = 0) -> QWidget:
    widget = QWidget()
    layout.setContentsMargins(margin, margin, margin, margin)
    widget.setLayout(layout)
    return widget


def ask(parent: QWidget, text: str, answers: Mapping[str, Callable[[], object]] = {}, dismissal: str = "") -> None:
    """A message, with a button for each answer and one that only closes it."""
    box = QMessageBox(parent, text=text, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("Iris GUI")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for title, answer in answers.items():
        box.addButton(title, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda _=False, answer=answer: answer())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel if answers else QMessageBox.StandardButton.Ok))
    box.defaultButton().setIcon(QIcon())
    if dismissal:
        box.defaultButton().setText(dismissal)
    box.open()


def pick_path(parent: QWidget, title: str, picked: Callable[[str], object], files: str = "") -> None:
    """A folder, or with a name filter one of those `files`."""
    dialog = QFileDialog(parent, title, filter=files)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile if files else QFileDialog.FileMode.Directory)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(picked)
    dialog.open()


def path_row(field: QLineEdit, title: str, files: str = "") -> QBoxLayout:
    return row(field, button("Browse…", lambda: pick_path(field, title, field.setText, files)))


class Rows(QAbstractTableModel):
    def __init__(self, header: Sequence[str], rows: Sequence[Sequence[object]], parent: QWidget) -> None:
        super().__init__(parent)
        self._header, self._rows = header, rows

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return len(self._rows)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return len(self._header)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return cell_text(self._rows[index.row()][index.column()]) if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return (
            self._header[section]
            if (orientation, role) == (Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole)
            else None
        )


class Table(QTableView):
    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(30)

    def fill(self, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        old = self.model(), self.selectionModel()
        self.setModel(Rows(header, rows, self))
        for part in filter(None, old):
            part.deleteLater()
        self.resizeColumnsToContents()
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
