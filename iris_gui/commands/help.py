"""The Help menu."""

from __future__ import annotations

from importlib.metadata import version
from typing import TYPE_CHECKING

from iris_gui.commands.table import COMMANDS, MENUS, command
from iris_gui.dialogs.form import Form
from iris_gui.widgets import Table, ask

if TYPE_CHECKING:
    from iris_gui.window import Window


@command("Help", "Keys", "F1 ?", "keyboard-outline", needs="nothing")
def keys(window: Window) -> None:
    """Every command with its key."""
    dialog, table = Form(window, "Keys"), Table()
    rows = [
        (menu, own.title.rstrip("…"), own.keys.replace(" ", "  or  "), own.tip)
        for menu in MENUS
        for own in COMMANDS
        if own.menu == menu
    ]
    table.fill(("Menu", "Command", "Key", "What it does"), rows)
    dialog.fields.addRow(table)
    table.setMinimumSize(1000, 540)
    dialog.open()


@command("Help", "About", needs="nothing")
def about(window: Window) -> None:
    """The version, and where the methods come from."""
    ask(
        window,
        f"Iris GUI {version('iris-gui')}\n\nTemplate selection after Matveev and Novik. Occlusion by clustering after "
        "Talipov and Matveev.\n\nThe network's weights are for research and education.",
    )
