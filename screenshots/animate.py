"""Makes the README's animation from the demo's rendered eyes: `python -m screenshots.animate`."""

import tempfile
import time
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from PySide6.QtWidgets import QApplication

from iris_core.synthetic.demo import ordinary_shot, write_demo
from iris_core.synthetic.eye import Eye
from iris_gui.widgets import theme
from tests.user import User

WIDTH, CAPTION_HEIGHT = 1000, 40


class Film:
    def __init__(self, user: User) -> None:
        self.user = user
        self.frames: list[Image.Image] = []
        self.milliseconds: list[int] = []

    def shoot(self, caption: str, seconds: float) -> None:
        drawn = time.monotonic() + 0.5
        self.user.wait(lambda: time.monotonic() > drawn)
        picture = Image.fromqpixmap(self.user.window.grab()).convert("RGB")
        if dialog := QApplication.activeModalWidget():
            middle = self.user.window.rect().center() - dialog.rect().center()
            picture.paste(Image.fromqpixmap(dialog.grab()), (middle.x(), middle.y()))
        picture.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
        frame = Image.new("RGB", (picture.width, picture.height + CAPTION_HEIGHT), "#101214")
        frame.paste(picture, (0, CAPTION_HEIGHT))
        ImageDraw.Draw(frame).text((WIDTH / 2, CAPTION_HEIGHT / 2), caption, "white", ImageFont.load_default(20), "mm")
        self.frames.append(frame)
        self.milliseconds.append(round(1000 * seconds))

    def save(self, path: Path) -> None:
        first, *rest = self.frames
        first.save(path, save_all=True, append_images=rest, duration=self.milliseconds, loop=0, quality=75, method=6)


def act(user: User, film: Film, folder: Path) -> None:
    user.window.resize(1366, 730)
    if not theme.is_dark():
        user.press("Ctrl+T")
    user.open(folder).finish_analysis()
    user.window.status.clearMessage()
    user.press("Z")
    film.shoot("Open a folder: every eye gets its circles and its mask", 2.2)
    for _ in range(3):
        user.press("Return")
        film.shoot("Enter accepts a frame as ground truth", 0.7)
    film.shoot("Blurred, closed and foreign frames are named", 1.8)
    user.press("X", "H")
    film.shoot("The distance matrix chooses each eye's best frame", 2.2)
    user.press("L")
    user.drag(Eye(0).render(ordinary_shot(0, user.session.index)).upper_lid)
    film.shoot("Redraw a lid with one stroke, and the matrix and the choice follow", 2.2)
    user.press("Ctrl+E")
    user.dialog().folder.setText("~/ground-truth")
    film.shoot("Export masks and chosen frames", 2.2)
    QApplication.activeModalWidget().reject()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, User(scratch) as driver:
        driver.window.opener.author = "demo"
        movie = Film(driver)
        act(driver, movie, write_demo(Path(scratch, "demo")))
        movie.save(Path(__file__).with_name("job.webp"))
