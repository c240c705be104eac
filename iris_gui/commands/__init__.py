"""Everything that a menu offers. Importing a module adds its commands to the table."""

from iris_gui.commands import edit, file, go, help, review, view
from iris_gui.commands.table import COMMANDS, MENUS, Command

__all__ = ["COMMANDS", "MENUS", "Command", "edit", "file", "go", "help", "review", "view"]
