"""The speed of the window, worked with mouse and key events. It needs a display, such as Xvfb's."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks import inputs
from benchmarks.peers import run_peer
from benchmarks.timing import run_rows, seconds, spread, timed_lines
from tests.user import LEFT, PLAIN, User


@contextmanager
def new_project(work: Path) -> Iterator[tuple[User, Path]]:
    with tempfile.TemporaryDirectory(dir=work) as new, User(new) as user:
        yield user, Path(new)


def pause(user: User, length: float) -> None:
    end = time.perf_counter() + length
    user.wait(lambda: time.perf_counter() > end, length + 60)


def until_drawn(user: User, gesture: Callable[[], object]) -> float:
    started = time.perf_counter()
    gesture()
    user.settle()
    QApplication.processEvents()
    return time.perf_counter() - started


def launch(source: Path, work: Path) -> None:
    for count in (20, 20_000, 70_000):
        folder = inputs.pictures(source, work, count)
        print(f"{count:,} new files")
        for _ in range(3):
            with tempfile.TemporaryDirectory(dir=work) as new:
                timed_lines(sys.executable, "-m", "benchmarks.launch", folder, new)
        if count == 20_000:
            for _ in range(2):
                run_peer("labelme", work, folder)


def browsing(source: Path, work: Path) -> None:
    def next_frames(user: User) -> Iterator[float]:
        for _ in range(100):
            pause(user, 0.15)
            yield until_drawn(user, lambda: user.press("D", settle=False))

    for count in (200, 20_000, 70_000):
        with new_project(work) as (user, new):
            user.open(inputs.pictures(source, work, count), new)
            if count > 200:
                print(f"next frame, {count:,} files, during the analysis:", spread(next_frames(user)))
            user.session.analysis.cancel() if count > 200 else user.finish_analysis()
            pause(user, 1)
            print(f"next frame, {count:,} files:", spread(next_frames(user)))


def stroke(user: User, angle: float) -> tuple[list[float], float]:
    """The time of each move, and from the release to the new matrix and choice."""
    view, before = user.page.eye, user.session.comparison
    places = [user.place(user.annotation.ring.to_image(angle + n / 50, 0.5), view) for n in range(12)]
    QTest.mousePress(view, LEFT, PLAIN, places[0])

    def move(place: object) -> None:
        QTest.mouseMove(view, place)
        QApplication.processEvents()

    moves = [seconds(move, place) for place in places[1:]]
    end = until_drawn(user, lambda: QTest.mouseRelease(view, LEFT, PLAIN, places[-1]))
    assert user.session.comparison is not before
    return moves, end


def painting(source: Path, work: Path) -> None:
    for size in ((640, 480), (2592, 1944)):
        folder = inputs.pictures(source, work, 20, size)
        with new_project(work) as (user, new):
            user.open(folder, new).finish_analysis()
            user.press("4")
            moves, ends = zip(*(stroke(user, angle) for angle in np.linspace(0, 6, 60)), strict=True)
        print(f"{size[0]}×{size[1]}, brush move: {spread(np.ravel(moves))}; stroke to matrix: {spread(ends)}")
        run_peer("napari", work, next(folder.rglob("*.jpg")))


def longest_stall(work: Callable[[], object]) -> float:
    beats = [time.perf_counter()]
    heart = QTimer(interval=2)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    work()
    heart.stop()
    return max(later - earlier for earlier, later in pairwise([*beats, time.perf_counter()]))


def stalls(source: Path, work: Path) -> None:
    def export() -> None:
        user.push("Export")
        user.wait(lambda: not user.session.task.is_busy, 3600)

    with new_project(work) as (user, new):
        user.open(inputs.pictures(source, work, 70_000), new)
        print(f"longest stall, first 30 s of 70,000 files: {1000 * longest_stall(lambda: pause(user, 30)):.0f} ms")
    with new_project(work) as (user, new):
        user.open(inputs.pictures(source, work, 7000), new)
        print(f"longest stall, analysis of 7,000 files: {1000 * longest_stall(user.finish_analysis):.0f} ms")
        user.press("Ctrl+E")
        user.dialog().folder.setText(str(new / "out"))
        print(f"longest stall, their export: {1000 * longest_stall(export):.0f} ms")
        assert (new / "out/frames.csv").exists()


def video(source: Path, work: Path) -> None:
    folder = inputs.video(source, work, 1000)
    with new_project(work) as (user, new):
        started = time.perf_counter()
        stall = longest_stall(lambda: user.open(folder, new))
        assert user.session.overview.chosen(user.session.sequence)
        print(f"1,000-frame video to chosen frame: {time.perf_counter() - started:.1f} s; stall {1000 * stall:.0f} ms")


if __name__ == "__main__":
    run_rows(__doc__, launch, browsing, painting, stalls, video)
