"""Keys by their place on the keyboard, for layouts that have no Latin letters."""

import sys

from PySide6.QtCore import QEvent, QKeyCombination, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit

_ROWS = ("QWERTYUIOP[]", "ASDFGHJKL;'", "ZXCVBNM,./")
_ROW_STARTS = (16, 30, 44)  # Windows's scan codes. X11's and Wayland's are 8 higher.
_BY_SCAN_CODE = {
    start + place + (0 if sys.platform == "win32" else 8): key
    for start, row in zip(_ROW_STARTS, _ROWS, strict=True)
    for place, key in enumerate(row)
}
_BY_MAC_CODE = dict(enumerate("ASDFHGZXCV BQWERYT123465=9-7 0]OU[IP LJ'K; ,/NM."))  # Carbon's kVK_ANSI_*
# Remote desktops and on-screen keyboards send only the letter. Russian, Greek and Arabic, row by row as above.
_BY_LETTER = {
    letter: key
    for layout in (
        ("ЙЦУКЕНГШЩЗХЪ", "ФЫВАПРОЛДЖЭ", "ЯЧСМИТЬБЮ"),
        (" ςΕΡΤΥΘΙΟΠ", "ΑΣΔΦΓΗΞΚΛ", "ΖΧΨΩΒΝΜ"),
        ("ضصثقفغعهخحجد", "شسيبلاتنمكط", "ئءؤرﻻىةوزظ"),
    )
    for letters, row in zip(layout, _ROWS, strict=True)
    for letter, key in zip(letters, row, strict=False)
    if letter != " "
}
_SHIFTED = {",": "<", ".": ">", "/": "?"}
_MODIFIER_KEYS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Meta, Qt.Key.Key_AltGr)


def latin_key(event: QKeyEvent) -> str:
    """Such as "Shift+D": what the key would be on an English keyboard, unless it gives a Latin letter or a digit."""
    letter = chr(event.key()) if event.key() <= sys.maxunicode else ""
    modifiers = event.modifiers() & ~(Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.GroupSwitchModifier)
    if sys.platform == "darwin":
        placed = _BY_MAC_CODE.get(event.nativeVirtualKey(), "").strip() if letter else ""
    else:
        placed = _BY_SCAN_CODE.get(event.nativeScanCode(), "")
    latin = placed or _BY_LETTER.get(event.text()) or _BY_LETTER.get(letter.upper())
    if not latin or (letter.isascii() and letter.isalnum()):
        return QKeySequence(QKeyCombination(modifiers, Qt.Key(event.key()))).toString()
    if latin in _SHIFTED and Qt.KeyboardModifier.ShiftModifier in modifiers:
        latin, modifiers = _SHIFTED[latin], modifiers & ~Qt.KeyboardModifier.ShiftModifier
    return QKeySequence(QKeyCombination(modifiers, Qt.Key(ord(latin)))).toString()


class KeyField(QLineEdit):
    """Shows the key that is pressed in it. Backspace empties it."""

    pressed = Signal(str)

    def __init__(self) -> None:
        super().__init__(placeholderText="Click here, then press a key", readOnly=True)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            event.ignore()
        elif event.key() not in _MODIFIER_KEYS:
            self.setText("" if event.key() == Qt.Key.Key_Backspace else latin_key(event))
            self.pressed.emit(self.text())
