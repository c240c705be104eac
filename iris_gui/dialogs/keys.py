"""Every command with its key, and a way to change that."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from iris_core.errors import UserError
from iris_gui.dialogs.form import Form
from iris_gui.state.keymap import Keymap
from iris_gui.widgets.basic import Table, button, label, row
from iris_gui.widgets.keys import KeyField


class KeysDialog(Form):
    def __init__(self, parent: QWidget, keymap: Keymap) -> None:
        super().__init__(parent, "Keys")
        self._keymap, self._names = keymap, list(keymap.bindings)
        self.table, self.key = Table(), KeyField()
        self.table.setMinimumSize(1000, 500)
        self.fields.addRow(self.table)
        buttons = button("Set the key", self._rebind), button("Restore all defaults", self._restore)
        self.fields.addRow(row(label("New key for the selected command"), self.key, *buttons))
        self._fill(0)
        self.key.pressed.connect(self._show_clash)
        self.table.clicked.connect(self._ask_for_key)

    def _fill(self, selected: int) -> None:
        keymap, rows = self._keymap, []
        for name, binding in keymap.bindings.items():
            keys = [QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in keymap.keys(name)]
            clashes = [f"⚠ {keymap.clash(key, name)}" for key in keymap.lost_keys(name)]
            rows.append((binding.menu, binding.title, "  or  ".join(keys), " ".join([*clashes, binding.tip])))
        self.table.fill(("Menu", "Command", "Key", "What it does"), rows)
        self.table.selectRow(selected)

    @property
    def _selected(self) -> str:
        return self._names[self.table.currentIndex().row()]

    def _ask_for_key(self) -> None:
        self.key.clear()
        self.key.setFocus()
        self.complain("")

    def _show_clash(self, key: str) -> None:
        self.complain(self._keymap.clash(key, self._selected))

    def _rebind(self) -> None:
        try:
            self._keymap.rebind(self._selected, self.key.text())
        except UserError as error:
            self.complain(str(error))
        else:
            self._fill(self.table.currentIndex().row())
            self._ask_for_key()

    def _restore(self) -> None:
        self._keymap.restore_defaults()
        self._fill(self.table.currentIndex().row())
