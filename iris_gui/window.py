"""The main window: the workspace with its menus and status bar, and the events that reach the window itself.

It is shown before most of the program is loaded, so it imports that only in `furnish`.
"""

from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QMainWindow

from iris_gui.widgets.glance import Glance
from iris_gui.widgets.keys import latin_key

_NOTICE_MS = 8000
_HELD = {"V": "glances", "Space": "pans"}  # the editor's flags
_SIDE_BUTTONS = {Qt.MouseButton.BackButton: "go.previous-frame", Qt.MouseButton.ForwardButton: "go.next-frame"}
_ENDS_TYPING = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.resize(1366, 730)
        if geometry := QSettings().value("layout/window"):
            self.restoreGeometry(geometry)
        self.setWindowTitle("Iris GUI")

    def show_glance(self, folder: Path) -> None:
        glance = Glance(folder)
        if not glance.image.isNull():
            self.setCentralWidget(glance)
            self.show()
            glance.wait_until_painted()

    def furnish(self) -> None:
        """A glance stays until its folder has opened, or failed to."""
        from iris_gui.menus import Menus
        from iris_gui.opening import Opener
        from iris_gui.views.status import StatusBar
        from iris_gui.views.welcome import WelcomePage
        from iris_gui.workspace import Workspace

        glance = self.takeCentralWidget()
        self.workspace = Workspace()
        self.opener = Opener(self.workspace)
        self.welcome = WelcomePage(self.opener.browse, self.opener.open_demo, self.opener.open)
        self.status = StatusBar(self.opener.task)
        self.workspace.addWidget(self.welcome)
        self.setCentralWidget(self.workspace)
        self.setStatusBar(self.status)
        self.menus = Menus(self, self.workspace, self.opener)
        self.workspace.notice.connect(lambda text: self.status.showMessage(text, _NOTICE_MS))
        self.workspace.changed.connect(self._follow)
        self.workspace.show_page(None)
        if glance:
            self.workspace.setCurrentIndex(self.workspace.addWidget(glance))
            self.opener.task.ended.connect(glance.deleteLater)

    def _follow(self) -> None:
        page = self.workspace.review
        self.setWindowTitle(f"{page.session.collection.folder.name} – Iris GUI" if page else "Iris GUI")
        self.welcome.show_recent(self.opener.recent())
        self.status.follow(page)

    def event(self, event: QEvent) -> bool:
        # Enter ends typing in a field; it must not accept the frame.
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.key() in _ENDS_TYPING
        ):
            if isinstance(self.focusWidget(), QLineEdit | QAbstractSpinBox):
                event.accept()
                return True
        elif event.type() == QEvent.Type.WindowDeactivate and hasattr(self, "workspace"):
            for key in _HELD:
                self._hold(key, held=False)  # its release will go to another window
        elif event.type() == QEvent.Type.PaletteChange and hasattr(self, "menus"):
            self.menus.paint_icons()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Only keys that no shortcut and no field has taken come here."""
        key = latin_key(event)
        if event.key() in _ENDS_TYPING:
            self.workspace.end_typing()
        elif key in _HELD:
            self._hold(key, held=True)
        else:
            self.menus.run_key(key, is_repeat=event.isAutoRepeat())

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        key = latin_key(event).rpartition("+")[2]  # whatever modifier has gone down meanwhile
        if key in _HELD and not event.isAutoRepeat():
            self._hold(key, held=False)

    def _hold(self, key: str, *, held: bool) -> None:
        if page := self.workspace.review:
            setattr(page.editor, _HELD[key], held)
            page.editor.changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in _SIDE_BUTTONS:
            self.menus.run(_SIDE_BUTTONS[event.button()])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        if self.opener.is_share(path):
            self.opener.open_share(str(path))
        else:
            self.opener.open(str(path if path.is_dir() else path.parent))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.opener.task.cancel()
        QSettings().setValue("layout/window", self.saveGeometry())
        # A close that is asked for within a close is ignored, so this acts only after "Discard them".
        self.workspace.release(then=self.close)
        event.setAccepted(self.workspace.review is None)
