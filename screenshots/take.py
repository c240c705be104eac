"""Makes the screenshots from the demo's rendered eyes: `python -m screenshots.take`."""

import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from iris_core.synthetic.demo import ordinary_shot, write_demo
from iris_core.synthetic.eye import Eye
from iris_gui.widgets import theme
from tests.user import User


def save(user: User, name: str, widget: QWidget | None = None) -> None:
    drawn = time.monotonic() + 0.7
    user.wait(lambda: time.monotonic() > drawn)
    (widget or user.window).grab().save(str(Path(__file__).with_name(f"{name}.png")))


def take(user: User, folder: Path) -> None:
    user.window.resize(1366, 768)
    if not theme.is_dark():
        user.press("Ctrl+T")
    user.open(folder).finish_analysis()
    user.window.status.clearMessage()
    user.press("Ctrl+Return", "Down", "Return", "Return", "Down", "H", "Z")
    save(user, "review")

    user.click_cell(0, 1, twice=True)
    save(user, "pair", user.dialog())
    QApplication.activeModalWidget().reject()

    user.press("Ctrl+K")
    user.wait(lambda: user.page.clusters.maps)
    save(user, "clustering")

    user.press("Ctrl+K", "Ctrl+T", "L")
    user.drag(Eye(2).render(ordinary_shot(2, user.session.index)).upper_lid)
    save(user, "editing")

    user.press("Ctrl+R")
    user.push("Run")
    user.wait(lambda: user.window.workspace.evaluation.report)
    user.window.workspace.evaluation.tabs.setCurrentIndex(3)
    save(user, "evaluate")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, User(scratch) as driver:
        driver.window.opener.author = "demo"
        take(driver, write_demo(Path(scratch, "demo")))
