"""Works the real window with mouse and key events, for tests, benchmarks and screenshots."""

import time

from PySide6.QtCore import QEvent, QPointF, QSettings, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QPushButton

from iris_gui.app import start

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, CONTROL = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


class User:
    def __init__(self, settings_folder):
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(settings_folder))
        self.window = start()
        self.gestures = 0  # each key press, click and drag

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.window.workspace.release(then=self.window.close, discard=True)
        self.window.workspace.wait_until_closed()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    @property
    def page(self):
        return self.window.workspace.review

    @property
    def session(self):
        return self.page.session

    @property
    def annotation(self):
        return self.session.shown.annotation

    @property
    def message(self):
        return self.window.status.currentMessage()

    def wait(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        QApplication.processEvents()
        while not condition():
            assert time.monotonic() < deadline, "the window never got there"
            time.sleep(0.001)
            QApplication.processEvents()

    def settle(self):
        self.wait(lambda: self.window.workspace.review and self.session.is_settled and self.page.matrix.shown)
        self.wait(lambda: self.page.sequences.is_settled and not self.page.editor.supply.worker.is_busy)

    def finish_analysis(self):
        self.wait(lambda: len(self.session.overview.verdicts) == len(self.session.overview.sequences), 3600)

    def open(self, folder, project=None):
        self.window.opener.open(str(folder), project and str(project))
        self.wait(lambda: not self.window.opener.task.is_busy)  # until then, the last folder is still on show
        self.settle()
        return self

    def press(self, *keys, settle=True):
        for key in keys:
            target = QApplication.activeModalWidget() or self.window
            target.activateWindow()
            self.wait(target.isActiveWindow)
            QTest.keySequence(target.focusWidget() or target, QKeySequence(key))
            self._done(settle)

    def type(self, text):
        QTest.keyClicks((QApplication.activeModalWidget() or self.window).focusWidget(), text)

    def choose(self, title):
        """A menu's command."""
        next(action for action in self.window.menus.actions.values() if action.text() == title).trigger()

    def click(self, *points, on=None, button=LEFT):
        for point in points:
            self.drag([point], on=on, button=button)

    def drag(self, points, *, on=None, button=LEFT, keys=PLAIN, settle=True):
        """Points are in the pixels of the picture, or of the unwrap."""
        view = on or self.page.eye
        places = [self.place(point, view) for point in points]
        QTest.mousePress(view, button, keys, places[0])
        for place in places[1:]:
            QTest.mouseMove(view, place)
        QTest.mouseRelease(view, button, keys, places[-1])
        self._done(settle)

    @staticmethod
    def place(point, view):
        return view.to_screen().map(QPointF(float(point[0]), float(point[1]))).toPoint()

    def hover(self, point):
        place = QPointF(self.place(point, self.page.eye))
        none = Qt.MouseButton.NoButton
        QApplication.sendEvent(self.page.eye, QMouseEvent(QEvent.Type.MouseMove, place, place, none, none, PLAIN))

    def click_row(self, view, row, button=LEFT, keys=PLAIN):
        QTest.mouseClick(view.viewport(), button, keys, pos=view.visualRect(view.model().index(row, 0)).center())

    def click_cell(self, row, column, *, twice=False):
        plot = self.page.matrix.matrix
        place = plot.view.mapFromScene(plot.axes.vb.mapViewToScene(QPointF(column + 1, row + 1)))
        QTest.mouseClick(plot.view.viewport(), LEFT, pos=place)
        if twice:
            QTest.mouseDClick(plot.view.viewport(), LEFT, pos=place)
            QTest.mouseRelease(plot.view.viewport(), LEFT, pos=place)

    def dialog(self, kind=QDialog):
        self.wait(lambda: isinstance(QApplication.activeModalWidget(), kind))
        return QApplication.activeModalWidget()

    def pick_path(self, path):
        """In the file dialog that is open."""
        picker = self.dialog(QFileDialog)
        picker.fileSelected.emit(str(path))
        picker.close()

    def push(self, title):
        within = QApplication.activeModalWidget() or self.window
        buttons = [own for own in within.findChildren(QPushButton) if own.text().replace("&", "") == title]
        QTest.mouseClick(next(own for own in buttons if own.isVisible()), LEFT)

    def _done(self, settle):
        self.gestures += 1
        if settle:
            self.window.workspace.wait_until_closed()
        if settle and self.window.workspace.review:
            self.settle()
