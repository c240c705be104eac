"""Makes the menus and the toolbars from the table of commands, and keeps their state current."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QToolBar, QToolButton, QWidget

from iris_core.errors import UserError
from iris_core.model.vocabulary import Vocabulary
from iris_gui.commands.table import COMMANDS, MENUS, Command, Services, call
from iris_gui.commands.vocabulary import own_commands
from iris_gui.opening import Opener
from iris_gui.state.keymap import Binding, Keymap
from iris_gui.tools import TOOLS
from iris_gui.views.review import ReviewPage
from iris_gui.widgets import theme
from iris_gui.workspace import Workspace

_CLASSES = tuple(f"tools.class-{name}" for name in ("lid", "lash", "glint", "other", "extra-iris"))
_TOOLBAR = (
    ("file.open", "file.export", "file.evaluate", "review.audit"),
    ("edit.undo", "edit.redo"),
    ("review.accept", "review.reject", "review.pin", "go.doubtful", "go.selections-only", "go.play"),
    ("view.zoom-to-iris", "view.enlarge", "view.outlines", "view.lift", "review.blind", "view.clusters", "help.keys"),
    ("tools.vocabulary", *_CLASSES),
)
_WITH_TEXT = ("file.export", "file.evaluate", *_CLASSES, "review.accept")
_ICON_SIZE = QSize(20, 20)


class Menus:
    def __init__(self, window: QMainWindow, workspace: Workspace, opener: Opener) -> None:
        self._window, self._workspace, self._opener = window, workspace, opener
        self._page: ReviewPage | None = None
        self._commands = dict(COMMANDS)  # and then the open project's own
        self.keymap = Keymap(window)
        self.actions: dict[str, QAction] = {}
        self._is_enabled: dict[str, bool] = {}  # telling every action again would slow each key
        self._menus = {name: window.menuBar().addMenu(f"&{name}") for name in MENUS}
        for menu in self._menus.values():
            menu.setToolTipsVisible(True)
            menu.aboutToShow.connect(self.refresh)
        for command in COMMANDS.values():
            self._add(command)
        self._bar = self._toolbar()
        self.keymap.changed.connect(self._bind_keys)
        self._follow_vocabulary()
        workspace.changed.connect(self._follow_page)
        workspace.picked.connect(self.refresh)

    def run_key(self, key: str, *, is_repeat: bool) -> None:
        """For a key that Qt's shortcuts did not know, because the keyboard's layout gave it another name."""
        name = self.keymap.owners.get(key)
        if name and (self._commands[name].repeats or not is_repeat):
            self.run(name)

    def run(self, name: str) -> None:
        if self.actions[name].isEnabled():
            self.actions[name].trigger()

    def _add(self, command: Command) -> None:
        title = command.title.replace("&", "&&")  # a project's own names are text
        action = QAction(title, self._window, checkable=command.checked is not None, autoRepeat=command.repeats)
        action.setIconText(title.rstrip("…"))
        action.triggered.connect(partial(self._run, command))
        self.actions[command.id], self._is_enabled[command.id] = action, True
        if command.starts_group:
            self._menus[command.menu].addSeparator()
        self._menus[command.menu].addAction(action)

    def _toolbar(self) -> QToolBar:
        bar = self._window.addToolBar("Tools")
        bar.setMovable(False)
        bar.setIconSize(_ICON_SIZE)
        bar.toggleViewAction().setVisible(False)
        for group in _TOOLBAR:
            if group is not _TOOLBAR[0]:
                bar.addSeparator()
            for name in group:
                _add_button(bar, self.actions[name], with_text=name in _WITH_TEXT)
        return bar

    def _follow_page(self) -> None:
        page = self._workspace.review
        if page is not self._page:
            self._page = page
            if page:
                page.tools.setIconSize(_ICON_SIZE)
                page.tools.addActions([self.actions[f"tools.{tool.id}"] for tool in TOOLS])
                page.editor.terms.changed.connect(self._follow_vocabulary)
                page.navigator.played.connect(self.refresh)
            self._follow_vocabulary()
        self.refresh()

    def _follow_vocabulary(self) -> None:
        own = own_commands(self._page.editor.terms.vocabulary if self._page else Vocabulary())
        is_first = not self.keymap.bindings
        if not is_first and not own and len(self._commands) == len(COMMANDS):
            return
        for name in self._commands.keys() - COMMANDS.keys():
            action = self.actions.pop(name)
            for holder in (self._bar, *self._menus.values()):
                holder.removeAction(action)
            action.deleteLater()
        self._commands = COMMANDS | {command.id: command for command in own}
        for command in own:
            self._add(command)
            if command.colour:
                _add_button(self._bar, self.actions[command.id], with_text=True)
        in_order = sorted(self._commands.values(), key=lambda command: (command in own, MENUS.index(command.menu)))
        self.keymap.offer({own.id: Binding(own.menu, own.title.rstrip("…"), own.tip, own.keys) for own in in_order})
        self.paint_icons(self._commands.values() if is_first else own)
        self.refresh()

    def _bind_keys(self) -> None:
        for name, binding in self.keymap.bindings.items():
            action = self.actions[name]
            action.setShortcuts([QKeySequence(key) for key in self.keymap.keys(name)])
            key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            title = binding.title if name in COMMANDS else binding.title.replace("<", "‹")  # Qt would read it as HTML
            action.setToolTip(f"{title} ({key})\n{binding.tip}" if key else f"{title}\n{binding.tip}")

    def _services(self) -> Services:
        """What a command can ask for."""
        parts: list[object] = [self._workspace, self._opener, self.keymap]
        if page := self._workspace.review:
            parts += [page, page.session, page.editor, page.navigator]
        return {QWidget: self._window} | {type(part): part for part in parts}

    def _run(self, command: Command, checked: bool = False) -> None:
        page = self._workspace.review
        if page and command.menu not in ("Go", "View"):
            page.navigator.stop()  # what follows is meant for the frame on screen
        try:
            call(command.run, self._services())
        except UserError as error:
            self._workspace.notice.emit(str(error))
        self.refresh()

    def paint_icons(self, commands: Iterable[Command] | None = None) -> None:
        """By default, those of all commands."""
        for command in self._commands.values() if commands is None else commands:
            if command.icon:
                self.actions[command.id].setIcon(theme.icon(command.icon, command.colour))

    def refresh(self) -> None:
        page, services = self._workspace.review, self._services()
        has = {"nothing": True, "collection": page is not None, "frames": self._workspace.is_reviewing}
        for name, command in self._commands.items():
            if self._is_enabled.get(name) != has[command.needs]:
                self._is_enabled[name] = has[command.needs]
                self.actions[name].setEnabled(has[command.needs])
            if command.checked:
                self.actions[name].setChecked(has[command.needs] and call(command.checked, services))


def _add_button(bar: QToolBar, action: QAction, *, with_text: bool) -> None:
    bar.addAction(action)
    button = bar.widgetForAction(action)
    if with_text and isinstance(button, QToolButton):
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
