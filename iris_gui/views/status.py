"""The status bar: progress of the review and of long work, the pixel under the cursor, and whether all is saved."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from iris_gui.state.workers import Task
from iris_gui.views.review import ReviewPage
from iris_gui.widgets import theme
from iris_gui.widgets.basic import button, label


class StatusBar(QStatusBar):
    def __init__(self, opening: Task) -> None:
        super().__init__(sizeGripEnabled=False)
        self._opening = opening
        self._page: ReviewPage | None = None
        self.reviewed, self.saved, self._stage, self._pixel = label(), label(), label(), label(muted=True)
        self.author = label(muted=True)
        self.author.setToolTip("Who is working")
        self._bar, self.cancel = QProgressBar(textVisible=False), button("Cancel", self._cancel)
        self._bar.setFixedSize(140, 10)
        self.setMinimumHeight(self.cancel.sizeHint().height() + 6)
        for widget in (self._pixel, self._stage, self._bar, self.cancel, self.reviewed, self.author, self.saved):
            widget.setContentsMargins(6, 0, 6, 0)
            self.addPermanentWidget(widget)
        clock = QTimer(self, interval=100)
        clock.timeout.connect(self.refresh)
        clock.start()
        self.refresh()

    def follow(self, page: ReviewPage | None) -> None:
        is_new, self._page = page is not self._page, page
        if page and is_new:
            page.session.worked.connect(self.refresh)  # "Saved" must never outlast a new edit
        self.refresh()

    def _running(self) -> Task | None:
        tasks = [self._opening, *([self._page.session.task, self._page.session.analysis] if self._page else [])]
        return next((task for task in tasks if task.is_busy), None)

    def _cancel(self) -> None:
        if task := self._running():
            task.cancel()

    def refresh(self) -> None:
        task, page = self._running(), self._page
        self._stage.setText(task.meter.text if task else "")
        self._bar.setVisible(task is not None)
        self.cancel.setVisible(task is not None and task.can_cancel)
        if task:
            self._bar.setValue(100 * task.meter.done // max(task.meter.total, 1))
        for part in (self.reviewed, self.author, self.saved, self._pixel):
            part.setVisible(page is not None)
        if page is None:
            return
        collection = page.session.collection
        self.reviewed.setText(f"{page.session.overview.reviewed:,} of {len(collection.frames):,} reviewed")
        self.author.setText(collection.author)
        failure = collection.saving_failure
        state = f"Not saved: {failure}. Retrying…" if failure else "Saved" if collection.is_saved else "Saving…"
        self.saved.setText("Read-only" if collection.read_only else state)
        style = f"color: white; background: {theme.WARNING}; font-weight: bold" if failure else ""
        if style != self.saved.styleSheet():
            self.saved.setStyleSheet(style)
        self._pixel.setText(self._pixel_text(page))

    def _pixel_text(self, page: ReviewPage) -> str:
        if not (page.editor.cursor and page.session.shown):
            return ""
        (x, y), grey = map(round, page.editor.cursor), page.session.shown.picture.grey
        return f"x {x}  y {y}  grey {grey[y, x]}" if 0 <= y < grey.shape[0] and 0 <= x < grey.shape[1] else ""
