"""Makes the menus and the toolbar from the table of commands, and keeps their state current."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QToolButton, QWidget

from iris_core.errors import UserError
from iris_gui.commands.table import COMMANDS, MENUS, Command, Services, call
from iris_gui.opening import Opener
from iris_gui.state.editor import MAX_BRUSH
from iris_gui.tools.gestures import TOOLS
from iris_gui.widgets import theme
from iris_gui.widgets.basic import spin
from iris_gui.workspace import Workspace

_CLASSES = tuple(f"tools.class-{name}" for name in ("lid", "lash", "glint", "other", "extra-iris"))
_TOOLBAR = (
    ("file.open", "file.export", "file.evaluate"),
    ("edit.undo", "edit.redo"),
    tuple(f"tools.{tool.id}" for tool in TOOLS),
    _CLASSES,
    ("review.accept", "review.reject", "review.pin", "go.doubtful", "go.selections-only"),
    ("view.zoom-to-iris", "view.outlines", "review.blind", "view.clusters", "help.keys"),
)
_WITH_TEXT = ("file.export", "file.evaluate", *_CLASSES[:4], "review.accept")


class Menus:
    def __init__(self, window: QMainWindow, workspace: Workspace, opener: Opener) -> None:
        self._window, self._workspace, self._opener = window, workspace, opener
        self.actions = {name: self._action(command) for name, command in COMMANDS.items()}
        menus = {name: window.menuBar().addMenu(f"&{name}") for name in MENUS}
        for name, command in COMMANDS.items():
            menus[command.menu].setToolTipsVisible(True)
            if command.starts_group:
                menus[command.menu].addSeparator()
            menus[command.menu].addAction(self.actions[name])
        self._size = spin(1, MAX_BRUSH, 1)
        self._size.setSuffix(" px")
        self._size.setToolTip("Brush size, in the image's pixels ([ and ])")
        self._size.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._size.valueChanged.connect(self._resize_brush)
        self._add_toolbar()
        self.paint_icons()
        workspace.changed.connect(self.refresh)
        workspace.picked.connect(self.refresh)

    def _add_toolbar(self) -> None:
        bar = self._window.addToolBar("Tools")
        bar.setMovable(False)
        bar.setIconSize(QSize(20, 20))
        bar.toggleViewAction().setVisible(False)
        for group in _TOOLBAR:
            for name in group:
                bar.addAction(self.actions[name])
                button = bar.widgetForAction(self.actions[name])
                if name in _WITH_TEXT and isinstance(button, QToolButton):
                    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            if group is _CLASSES:
                bar.addWidget(self._size)
            bar.addSeparator()

    def _action(self, command: Command) -> QAction:
        action = QAction(command.title, self._window, checkable=command.checked is not None, autoRepeat=command.repeats)
        action.setShortcuts([QKeySequence(key) for key in command.keys.split()])
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{command.title.rstrip('…')}{f' ({key})' if key else ''}\n{command.tip}")
        action.setIconText(command.title.rstrip("…"))
        action.triggered.connect(partial(self._run, command))
        return action

    def _services(self) -> Services:
        """What a command can ask for."""
        parts: list[object] = [self._workspace, self._opener]
        if page := self._workspace.review:
            parts += [page, page.session, page.editor, page.navigator]
        return {QWidget: self._window} | {type(part): part for part in parts}

    def _run(self, command: Command, checked: bool = False) -> None:
        try:
            call(command.run, self._services())
        except UserError as error:
            self._workspace.notice.emit(str(error))
        self.refresh()

    def _resize_brush(self, size: int) -> None:
        if page := self._workspace.review:
            page.editor.pick(size=size)

    def paint_icons(self) -> None:
        for name, command in COMMANDS.items():
            if command.icon:
                self.actions[name].setIcon(theme.icon(command.icon, command.colour))

    def refresh(self) -> None:
        page, services = self._workspace.review, self._services()
        has = {"nothing": True, "collection": page is not None, "frames": self._workspace.is_reviewing}
        for name, command in COMMANDS.items():
            self.actions[name].setEnabled(has[command.needs])
            if command.checked:
                self.actions[name].setChecked(has[command.needs] and call(command.checked, services))
        self._size.setEnabled(has["frames"])
        if page:
            with QSignalBlocker(self._size):
                self._size.setValue(page.editor.size)
