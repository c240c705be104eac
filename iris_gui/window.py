"""The main window: it holds one page at a time, and the collection that is open."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec

from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QMainWindow, QStackedWidget

from iris_core.errors import UserError
from iris_core.workflows.overview import Overview
from iris_gui.commands import file
from iris_gui.dialogs.pair import show_pair
from iris_gui.editor import Editor
from iris_gui.menus import Menus
from iris_gui.opening import Opener, recent_folders
from iris_gui.session import Session
from iris_gui.views.evaluation import EvaluationPage
from iris_gui.views.review import ReviewPage
from iris_gui.views.status import StatusBar
from iris_gui.views.welcome import WelcomePage
from iris_gui.widgets import ask

P = ParamSpec("P")

_HELD = {Qt.Key.Key_V.value: "hides_overlay", Qt.Key.Key_Space.value: "pans"}
_ENDS_TYPING = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.resize(1366, 730)
        if geometry := QSettings().value("layout/window"):
            self.restoreGeometry(geometry)
        self._page: ReviewPage | None = None
        self.evaluation: EvaluationPage | None = None
        self.opener = Opener(self)
        self.welcome = WelcomePage(lambda: file.browse(self), self.opener.open_demo, self.opener.open)
        self._pages, self.status = QStackedWidget(), StatusBar(self.opener.task)
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        self.menus = Menus(self)
        self._show_page()

    @property
    def is_open(self) -> bool:
        return self._page is not None

    @property
    def is_evaluating(self) -> bool:
        return self._pages.currentWidget() is self.evaluation

    @property
    def page(self) -> ReviewPage:
        assert self._page
        return self._page

    @property
    def session(self) -> Session:
        return self.page.session

    @property
    def editor(self) -> Editor:
        return self.page.editor

    def notify(self, text: str) -> None:
        self.status.showMessage(text, 8000)

    def attempt(self, action: Callable[P, object], *arguments: P.args, **options: P.kwargs) -> None:
        try:
            action(*arguments, **options)
        except UserError as error:
            self.notify(str(error))

    def adopt(self, overview: Overview) -> None:
        session = Session(overview, self)
        self._page = ReviewPage(session)
        session.setParent(self._page)
        session.notice.connect(self.notify)
        session.failed.connect(lambda text: ask(self, text))
        self.editor.picked.connect(self.menus.refresh)
        self._pages.addWidget(self._page)
        self._show_page()
        self.editor.pick()
        session.start()
        gc.freeze()  # or each full collection would walk every frame's record, and stall the window

    def release(self, then: Callable[[], object], *, discard: bool = False) -> None:
        """Close the open collection and go on, unless that would lose work."""
        if page := self._page:
            try:
                page.session.close(discard_unsaved=discard)
            except UserError as error:
                advice = "Free some space or reconnect the drive, and they will be saved."
                ask(self, f"{error} {advice}", {"Discard them": lambda: self.release(then, discard=True)})
                return
            page.remember_layout()
            for old in filter(None, (page, self.evaluation)):
                self._pages.removeWidget(old)
                old.deleteLater()
            self._page = self.evaluation = None
            gc.unfreeze()
            self._show_page()
        then()

    def _show_page(self) -> None:
        page = self._page
        self.setWindowTitle(f"{page.session.collection.folder.name} – Iris GUI" if page else "Iris GUI")
        self.welcome.show_recent(list(recent_folders()))
        self._pages.setCurrentWidget(page or self.welcome)
        self._end_typing()
        self.status.follow(page)
        self.menus.refresh()

    def show_evaluation(self, shown: bool) -> None:
        if self.evaluation is None:
            self.evaluation = EvaluationPage(self.session, lambda: self.show_evaluation(False))
            self.evaluation.opened.connect(self._open_images)
            self._pages.addWidget(self.evaluation)
        self._pages.setCurrentWidget(self.evaluation if shown else self.page)
        self._end_typing()
        self.menus.refresh()

    def _end_typing(self) -> None:
        if page := self._pages.currentWidget():
            page.setFocus()

    def _open_images(self, images: list[str]) -> None:
        self.session.go(images[0])
        self.show_evaluation(False)
        if len(images) == 2:
            show_pair(self, self.session, *images)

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
        elif event.type() == QEvent.Type.WindowDeactivate and self._page:
            self.editor.pans = False  # the key's release will go to another window
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ENDS_TYPING:
            self._end_typing()
        self._hold(event, held=True)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._hold(event, held=False)

    def _hold(self, event: QKeyEvent, *, held: bool) -> None:
        if self._page and event.key() in _HELD and not event.isAutoRepeat() and not event.modifiers():
            setattr(self.editor, _HELD[event.key()], held)
            self.editor.changed.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        self.opener.open(str(path if path.is_dir() else path.parent))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.opener.task.cancel()
        QSettings().setValue("layout/window", self.saveGeometry())
        # A close that is asked for within a close is ignored, so this acts only after "Discard them".
        self.release(then=self.close)
        event.setAccepted(not self.is_open)
