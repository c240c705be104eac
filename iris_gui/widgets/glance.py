"""The picture that a folder will open at, shown bare while the rest of the program loads."""

import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QRect, QSettings, Qt
from PySide6.QtGui import QImageReader, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from iris_core.dataset.first import first_still

_LAST_PICTURE = "last_picture"
_SHARE_OF_WINDOW = 0.6
_LONGEST_WAIT = 0.15  # seconds, for the desktop to put the window up
_LARGEST_FILE = 4 << 20  # bytes; a larger one would take longer to decode than the program takes to load


def remember_picture(path: Path) -> None:
    QSettings().setValue(_LAST_PICTURE, str(path))


class Glance(QWidget):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        last = Path(str(QSettings().value(_LAST_PICTURE, "")))
        self.path = last if last.is_relative_to(folder.absolute()) and last.is_file() else first_still(folder)
        reader = QImageReader(str(self.path) if self.path and self.path.stat().st_size < _LARGEST_FILE else "")
        reader.setAutoTransform(True)
        self.image = reader.read()
        self._is_painted = False

    def wait_until_painted(self) -> None:
        deadline = time.monotonic() + _LONGEST_WAIT
        while not self._is_painted and time.monotonic() < deadline:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRect()
        box.setSize(self.image.size().scaled(self.size() * _SHARE_OF_WINDOW, Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            painter.drawImage(box, self.image)
            below = QRect(0, box.bottom(), self.width(), 4 * self.fontMetrics().height())
            painter.drawText(below, Qt.AlignmentFlag.AlignCenter, "Opening…")
        self._is_painted = True
