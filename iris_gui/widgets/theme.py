"""Light and dark palettes, and icons that suit them."""

from functools import cache

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

ACCENT, GOLD, GREEN, WARNING = "#3d8fd1", "#e69f00", "#00a878", "#e0662a"
VIOLET = "#be78ff"

_Role = QPalette.ColorRole
_ROLES = {  # light, dark
    (_Role.Window,): ("#f2f3f5", "#25282d"),
    (_Role.Base, _Role.ToolTipBase): ("#ffffff", "#1b1d21"),
    (_Role.Button, _Role.AlternateBase): ("#f8f9fa", "#32363d"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1f2328", "#e3e6ea"),
    (_Role.PlaceholderText,): ("#68707a", "#949ba5"),
    (_Role.Highlight, _Role.Link, _Role.Accent): ("#2474b5", "#2f78b7"),
    (_Role.HighlightedText,): ("#ffffff", "#ffffff"),
}


@cache
def is_dark() -> bool:
    """As it was when the theme was last applied."""
    system_is_light = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
    return bool(QSettings().value("dark", not system_is_light, bool))


def apply_theme() -> None:
    is_dark.cache_clear()
    dark = is_dark()
    palette = QPalette(QColor(_ROLES[(_Role.Window,)][dark]))
    for roles, colours in _ROLES.items():
        for role in roles:
            palette.setColor(role, colours[dark])
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, "#80868f")
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("fusion")
    QApplication.setPalette(palette)
    palette.setColor(_Role.Base, ("#ffffff", "#4d535d")[dark])  # or an empty box vanishes in the dark
    QApplication.setPalette(palette, "QCheckBox")  # type: ignore[arg-type]


def icon(name: str, colour: str = "") -> QIcon:
    return _icon(name, colour or QApplication.palette().windowText().color().name())


@cache
def _icon(name: str, colour: str) -> QIcon:
    import qtawesome  # slow to load

    # As a pixmap, because the library's own icons run Python at every paint.
    return QIcon(qtawesome.icon(f"mdi6.{name}", color=colour).pixmap(64, 64))
