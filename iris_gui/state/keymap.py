"""Which key runs which command: the defaults, and a person's changes to them."""

import sys
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QKeySequence

from iris_core.errors import UserError

HELD_KEYS = {"V": "a glance without the overlay", "Space": "panning"}
# Apple's "Mac keyboard shortcuts" that act before an application sees the key. Qt calls the Command key Ctrl.
MACOS_KEYS = {
    *("Ctrl+H", "Ctrl+Alt+H", "Ctrl+M", "Ctrl+Alt+M", "Ctrl+Space", "Ctrl+Alt+Space", "Ctrl+Tab", "Ctrl+`", "Ctrl+,"),
    *("Ctrl+Shift+3", "Ctrl+Shift+4", "Ctrl+Shift+5", "Ctrl+Shift+Q", "Ctrl+Alt+D", "Ctrl+Alt+Esc", "Ctrl+?", "F11"),
}


class Binding(NamedTuple):
    menu: str
    title: str
    tip: str
    keys: str  # the defaults, separated by spaces


class Keymap(QObject):
    """Keys are in Qt's portable wording, such as "Ctrl+Shift+Z". No key ever has two commands."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.bindings: Mapping[str, Binding] = {}  # by the command's id
        self.owners: dict[str, str] = {}  # by key
        self._wishes: dict[str, list[str]] = {}

    def offer(self, bindings: Mapping[str, Binding]) -> None:
        """A key that two want goes to a person's own choice, and else to the first."""
        settings = QSettings()
        chosen = {name: str(settings.value(_setting(name))) for name in bindings if settings.contains(_setting(name))}
        self.bindings, self.owners, self._wishes = bindings, {}, {}
        for name in (*chosen, *bindings):
            keys = (QKeySequence(key).toString() for key in chosen.get(name, bindings[name].keys).split())
            self._wishes[name] = [key for key in keys if key and key not in HELD_KEYS]
            for key in self._wishes[name]:
                self.owners.setdefault(key, name)
        self.changed.emit()

    def keys(self, name: str) -> list[str]:
        return [key for key in self._wishes[name] if self.owners[key] == name]

    def lost_keys(self, name: str) -> list[str]:
        return [key for key in self._wishes[name] if self.owners[key] != name]

    def clash(self, key: str, name: str) -> str:
        """What else the key does, in words; empty if it is free for the command `name`."""
        if reason := _reserved_for(key):
            return f"{key} is kept for {reason}."
        owner = self.owners.get(key, name)
        return "" if owner == name else f"{key} is the key of “{self.bindings[owner].title}”."

    def rebind(self, name: str, key: str) -> None:
        """Any command that had `key` loses it. An empty key leaves the command with none."""
        if _reserved_for(key):
            raise UserError(self.clash(key, name))
        settings, owner = QSettings(), self.owners.get(key, name)
        if settings.contains(_setting(owner)):
            settings.setValue(_setting(owner), " ".join(own for own in self.keys(owner) if own != key))
        settings.setValue(_setting(name), key)
        self.offer(self.bindings)

    def restore_defaults(self) -> None:
        QSettings().remove("keys")
        self.offer(self.bindings)


def _reserved_for(key: str) -> str:
    return "macOS" if sys.platform == "darwin" and key in MACOS_KEYS else HELD_KEYS.get(key, "")


def _setting(name: str) -> str:
    return f"keys/{quote(name, safe='')}"
