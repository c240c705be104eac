"""The Help menu."""

from importlib.metadata import version

from PySide6.QtWidgets import QWidget

from iris_gui.commands.table import COMMANDS, MENUS, command
from iris_gui.dialogs.form import Form
from iris_gui.widgets.basic import Table, ask


@command("help.keys", "Keys", "F1 ?", "keyboard-outline", needs="nothing")
def keys(parent: QWidget) -> None:
    """Every command with its key."""
    dialog, table = Form(parent, "Keys"), Table()
    rows = [
        (menu, own.title.rstrip("…"), own.keys.replace(" ", "  or  "), own.tip)
        for menu in MENUS
        for own in COMMANDS.values()
        if own.menu == menu
    ]
    table.fill(("Menu", "Command", "Key", "What it does"), rows)
    dialog.fields.addRow(table)
    table.setMinimumSize(1000, 540)
    dialog.open()


@command("help.about", "About", needs="nothing")
def about(parent: QWidget) -> None:
    """The version, and where the methods come from."""
    ask(
        parent,
        f"Iris GUI {version('iris-gui')}\n\nTemplate selection after Matveev and Novik. Occlusion by clustering after "
        "Talipov and Matveev.\n\nThe network's weights are for research and education.",
    )
