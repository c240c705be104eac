"""What the window shows when no folder is open."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QListWidget, QWidget

from iris_gui.widgets.basic import button, column, label, panel, row


class WelcomePage(QWidget):
    def __init__(
        self, browse: Callable[[], object], open_demo: Callable[[], object], open_folder: Callable[[str], object]
    ) -> None:
        super().__init__()
        logo, title = label(), label("Iris GUI", bold=True)
        logo.setPixmap(QApplication.windowIcon().pixmap(96, 96))
        title.setStyleSheet("font-size: 24pt")
        lines = [logo, title, label("Inspect eye images, choose the best template, and make ground truth.")]
        drop = label("You can also drop a folder here. Your images are never changed.", muted=True)
        for line in (*lines, drop):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.recent, self._heading = QListWidget(), label("Recent folders", bold=True)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.recent.setMaximumHeight(170)
        self.recent.itemClicked.connect(lambda item: open_folder(item.text()))
        buttons = row(None, button("Open a folder…", browse), button("Try the demo", open_demo), None)
        layout = column(*lines, buttons, drop, self._heading, self.recent)
        layout.setSpacing(14)
        self.setLayout(column(None, row(None, panel(layout), None), None))

    def show_recent(self, folders: list[str]) -> None:
        self.recent.clear()
        self.recent.addItems(folders)
        for part in (self._heading, self.recent):
            part.setVisible(bool(folders))
