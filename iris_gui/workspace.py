"""The window's pages, of which one shows at a time, and the collection that is open."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from iris_core.errors import UserError
from iris_core.project import bulk
from iris_core.workflows.overview import Overview
from iris_gui.dialogs.pair import show_pair
from iris_gui.state.session import Session
from iris_gui.views.evaluation import EvaluationPage
from iris_gui.views.review import ReviewPage
from iris_gui.widgets.basic import ask
from iris_gui.widgets.glance import remember_picture


class Workspace(QStackedWidget):
    changed = Signal()  # another page shows, or a collection was opened or closed
    picked = Signal()  # a tool or one of its options
    notice = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.review: ReviewPage | None = None
        self.evaluation: EvaluationPage | None = None
        self._others: list[QWidget] = []  # the collection's pages beside `review`
        self._closer = ThreadPoolExecutor(1)  # closing makes a backup, which takes a while in a large project
        self._closing: Future[None] | None = None

    @property
    def is_reviewing(self) -> bool:
        return self.review is not None and self.currentWidget() is self.review

    @property
    def is_evaluating(self) -> bool:
        return self.evaluation is not None and self.currentWidget() is self.evaluation

    def adopt(self, overview: Overview) -> None:
        session = Session(overview, self)
        page = self.review = ReviewPage(session)
        session.setParent(page)
        session.notice.connect(self.notice)
        session.failed.connect(lambda text: ask(self, text))
        page.editor.picked.connect(self.picked)
        if overview.collection.assignment:  # some of its sequences may be blind
            session.moved.connect(self.picked)
        self.addWidget(page)
        self.show_page(None)
        page.editor.pick()
        session.start()
        bulk.freeze()

    def release(self, then: Callable[[], object], *, discard: bool = False) -> None:
        """Close the open collection and go on, unless that would lose work."""
        if page := self.review:
            try:
                page.session.end(discard_unsaved=discard)
            except UserError as error:
                advice = "Free some space or reconnect the drive, and they will be saved."
                ask(self, f"{error} {advice}", {"Discard them": lambda: self.release(then, discard=True)})
                return
            self._closing = self._closer.submit(page.session.collection.close, discard_unsaved=True)
            page.remember_layout()
            remember_picture(page.session.collection.folder / page.session.frame.file)
            for old in (page, *self._others):
                self.removeWidget(old)
                old.deleteLater()
            self.review, self.evaluation, self._others = None, None, []
            bulk.thaw()
            self.show_page(None)
        then()

    def wait_until_closed(self) -> None:
        """Until then, the collection that was released still holds its project."""
        if self._closing:
            wait([self._closing])

    def show_page(self, page: QWidget | None) -> None:
        """A page of the open collection, which goes when that closes. None is the review, or else the welcome."""
        if page and page not in self._others:
            self._others.append(page)
            self.addWidget(page)
        if shown := page or self.review or self.widget(0):
            self.setCurrentWidget(shown)
        self.end_typing()
        self.changed.emit()

    def show_evaluation(self, shown: bool) -> None:
        assert self.review
        if self.evaluation is None:
            self.evaluation = EvaluationPage(self.review.session, lambda: self.show_page(None))
            self.evaluation.opened.connect(self.open_images)
        self.show_page(self.evaluation if shown else None)

    def end_typing(self) -> None:
        if page := self.currentWidget():
            page.setFocus()

    def open_images(self, images: list[str]) -> None:
        """Go to the first, and compare it with the second if there is one."""
        assert self.review
        self.review.session.go(images[0])
        self.show_page(None)
        if len(images) == 2:
            show_pair(self, self.review.session, *images)
