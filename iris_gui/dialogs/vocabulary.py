"""A project's own classes and tags."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QLineEdit, QWidget

from iris_core.errors import UserError
from iris_core.model.vocabulary import OwnClass, Tag, Vocabulary
from iris_gui.dialogs.form import Form
from iris_gui.state.keymap import Keymap
from iris_gui.state.vocabulary import OwnTerms
from iris_gui.widgets import theme
from iris_gui.widgets.basic import Table, button, choice, label, row
from iris_gui.widgets.keys import KeyField

_KINDS = {
    "hiding": "Class that hides the iris, such as shadow",
    "clear": "Class that leaves it visible, such as contact lens",
    "tag": "Tag for frames",
}
_CLASS_KEYS = ("6", "7", "8", "9")
_TAG_KEYS = tuple(f"Ctrl+{digit}" for digit in range(1, 10))


def command_id(entry: OwnClass | Tag) -> str:
    return f"tools.own-{entry.name}" if isinstance(entry, OwnClass) else f"review.tag-{entry.name}"


class VocabularyDialog(Form):
    def __init__(self, parent: QWidget, terms: OwnTerms, keymap: Keymap) -> None:
        super().__init__(parent, "Classes and tags")
        self._terms, self._keymap = terms, keymap
        self.table, self.name, self.kind, self.key = Table(), QLineEdit(), choice(_KINDS), KeyField()
        self.table.setMinimumSize(560, 180)
        self._colour, self._swatch = "", button("Colour…", self._ask_for_colour)
        self.fields.addRow(self.table)
        self.fields.addRow("Name", self.name)
        self.fields.addRow("Kind", row(self.kind, self._swatch))
        self.fields.addRow("Key", self.key)
        save = button("Add or change", self._save)
        save.setDefault(True)
        note = label("Removing one takes no marks or tags off frames.", muted=True)
        self.fields.addRow(row(note, None, save, button("Remove", self._remove)))
        self.table.clicked.connect(self._edit)
        self.kind.currentIndexChanged.connect(self._suggest)
        self.key.pressed.connect(lambda key: self.complain(keymap.clash(key, command_id(self._entered()))))
        self._start_afresh()

    @property
    def _entries(self) -> list[OwnClass | Tag]:
        return [*self._terms.vocabulary.classes, *self._terms.vocabulary.tags]

    def _start_afresh(self) -> None:
        self.table.fill(("Name", "Key", "Kind"), [(own.name, own.key, _KINDS[_kind(own)]) for own in self._entries])
        self.name.clear()
        self.name.setFocus()
        self.complain("")
        self._suggest()

    def _suggest(self) -> None:
        is_tag = self.kind.currentData() == "tag"
        free = (key for key in (_TAG_KEYS if is_tag else _CLASS_KEYS) if key not in self._keymap.owners)
        self.key.setText(next(free, ""))
        self._swatch.setEnabled(not is_tag)
        self._set_colour(self._terms.vocabulary.next_colour)

    def _edit(self, index: QModelIndex) -> None:
        entry = self._entries[index.row()]
        self.kind.setCurrentIndex(self.kind.findData(_kind(entry)))
        self.name.setText(entry.name)
        self.key.setText(entry.key)
        if isinstance(entry, OwnClass):
            self._set_colour(entry.colour)

    def _set_colour(self, colour: str) -> None:
        self._colour = colour
        self._swatch.setIcon(theme.icon("circle", colour))

    def _ask_for_colour(self) -> None:
        dialog = QColorDialog(QColor(self._colour), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda colour: self._set_colour(colour.name()))
        dialog.open()

    def _entered(self) -> OwnClass | Tag:
        name, kind = " ".join(self.name.text().split()), self.kind.currentData()
        return (
            Tag(name, self.key.text())
            if kind == "tag"
            else OwnClass(name, self._colour, self.key.text(), kind == "hiding")
        )

    def _save(self) -> None:
        entry = self._entered()
        try:
            if clash := self._keymap.clash(entry.key, command_id(entry)):
                raise UserError(clash)
            self._keep(self._terms.vocabulary.with_entry(entry))
        except UserError as error:
            self.complain(str(error))

    def _remove(self) -> None:
        try:
            if not self.table.currentIndex().isValid():
                raise UserError("Select the one to remove.")
            self._keep(self._terms.vocabulary.without(self._entries[self.table.currentIndex().row()]))
        except UserError as error:
            self.complain(str(error))

    def _keep(self, vocabulary: Vocabulary) -> None:
        self._terms.set(vocabulary)
        self._start_afresh()


def _kind(entry: OwnClass | Tag) -> str:
    if isinstance(entry, Tag):
        return "tag"
    return "hiding" if entry.hides_iris else "clear"
