"""Makes the menus and the toolbar from the table of commands, and keeps their state current."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QToolButton

from iris_gui import theme
from iris_gui.commands import COMMANDS, MENUS, Command
from iris_gui.editor import MAX_BRUSH
from iris_gui.tools import TOOLS
from iris_gui.widgets import spin

if TYPE_CHECKING:
    from iris_gui.window import Window

_CLASSES = ("Lid", "Lash", "Glint", "Other", "Extra iris")
_TOOLBAR = (
    ("Open a folder…", "Export…", "Evaluate"),
    ("Undo", "Redo"),
    tuple(tool.name for tool in TOOLS),
    _CLASSES,
    ("Accept", "Reject", "Pin as the choice", "Most doubtful frame", "Selections only"),
    ("Zoom to the iris", "Outlines only", "Blind mode", "Clustering", "Keys"),
)
_WITH_TEXT = ("Export…", "Evaluate", *_CLASSES[:4], "Accept")


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self.actions = {command.title: self._action(command) for command in COMMANDS}
        menus = {name: window.menuBar().addMenu(f"&{name}") for name in MENUS}
        for command in COMMANDS:
            menus[command.menu].setToolTipsVisible(True)
            if command.starts_group:
                menus[command.menu].addSeparator()
            menus[command.menu].addAction(self.actions[command.title])
        self._size = spin(1, MAX_BRUSH, 1)
        self._size.setSuffix(" px")
        self._size.setToolTip("Brush size, in the image's pixels ([ and ])")
        self._size.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._size.valueChanged.connect(lambda size: window.editor.pick(size=size))
        bar = window.addToolBar("Tools")
        bar.setMovable(False)
        bar.setIconSize(QSize(20, 20))
        bar.toggleViewAction().setVisible(False)
        for group in _TOOLBAR:
            for title in group:
                bar.addAction(self.actions[title])
                if title in _WITH_TEXT and isinstance(button := bar.widgetForAction(self.actions[title]), QToolButton):
                    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            if group is _CLASSES:
                bar.addWidget(self._size)
            bar.addSeparator()
        self.paint_icons()

    def _action(self, command: Command) -> QAction:
        action = QAction(command.title, self._window, checkable=command.checked is not None, autoRepeat=command.repeats)
        action.setShortcuts([QKeySequence(key) for key in command.keys.split()])
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{command.title.rstrip('…')}{f' ({key})' if key else ''}\n{command.tip}")
        action.setIconText(command.title.rstrip("…"))
        action.triggered.connect(partial(self._run, command))
        return action

    def _run(self, command: Command, checked: bool = False) -> None:
        self._window.attempt(command.run, self._window)
        self.refresh()

    def paint_icons(self) -> None:
        for command in COMMANDS:
            if command.icon:
                self.actions[command.title].setIcon(theme.icon(command.icon, command.colour))

    def refresh(self) -> None:
        window = self._window
        has = {"nothing": True, "collection": window.is_open, "frames": window.is_open and not window.is_evaluating}
        for command in COMMANDS:
            action = self.actions[command.title]
            action.setEnabled(has[command.needs])
            if command.checked:
                action.setChecked(has[command.needs] and command.checked(window))
        self._size.setEnabled(has["frames"])
        if window.is_open:
            with QSignalBlocker(self._size):
                self._size.setValue(window.editor.size)
