"""The Help menu."""

from importlib.metadata import version

from PySide6.QtWidgets import QWidget

from iris_gui.commands.table import command
from iris_gui.dialogs.keys import KeysDialog
from iris_gui.state.keymap import Keymap
from iris_gui.widgets.basic import ask


@command("help.keys", "Keys", "F1 ?", "keyboard-outline", needs="nothing")
def keys(parent: QWidget, keymap: Keymap) -> None:
    """Every command with its key, which you can change."""
    KeysDialog(parent, keymap).open()


@command("help.about", "About", needs="nothing")
def about(parent: QWidget) -> None:
    """The version, and where the methods come from."""
    ask(
        parent,
        f"Iris GUI {version('iris-gui')}\n\nTemplate selection after Matveev and Novik. Occlusion by clustering after "
        "Talipov and Matveev.\n\nThe network's weights are for research and education.",
    )
