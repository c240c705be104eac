"""The speed of a large project: reopening it, merging others into it, and the window's stalls. It needs a display."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

from benchmarks import inputs
from benchmarks.timing import run_rows, seconds
from benchmarks.window import longest_stall, new_project, pause
from iris_core import Collection, merge, publish, share_out, team_report
from iris_core.workflows import review, several
from iris_core.workflows.overview import Overview
from iris_core.workflows.teamwork.disputes import dispute_queue
from tests.user import User


def accept_many(folder: Path, project: Path, author: str, places: slice) -> None:
    """Each frame gets marks of its own, of a real proposal's size, without waiting for its analysis."""
    with Collection(folder, project, author=author) as collection:
        frames = list(collection.frames.values())
        marks, changes = collection.annotation(frames[0]), {}
        for number, frame in enumerate(frames[places]):
            ring = marks.ring.scaled(1, len(author) + number / 1e5, 0)
            changes |= review.accept(collection, frame, replace(marks, ring=ring))
        collection.apply(changes)


def reopening(source: Path, work: Path) -> None:
    folder = inputs.pictures(source, work, 70_000)
    with tempfile.TemporaryDirectory(dir=work) as project:
        accept_many(folder, Path(project), "first", slice(69_000))
        for _ in range(3):
            opened = []
            took = seconds(lambda own=opened: own.append(Overview(Collection(folder, project))))
            print(f"reopen 70,000, of which {opened[0].reviewed:,} accepted: {took:.2f} s")
            opened.pop().collection.close()


def merging(source: Path, work: Path) -> None:
    for count in (500, 5000):
        folder = inputs.pictures(source, work, 20_000)
        with tempfile.TemporaryDirectory(dir=work) as scratch:
            top = Path(scratch)
            for number, author in enumerate(("first", "second", "the third")):
                start = number * count * 9 // 10
                accept_many(folder, top / author, author, slice(start, start + count))
            with Collection(folder, top / "all") as collection:
                took = sum(seconds(merge, collection, top / author) for author in ("first", "second", "the third"))
                print(f"merge three projects of {count:,} frames: {took + seconds(collection.store.flush):.1f} s")
                print(
                    f"  their {len(dispute_queue(collection)):,} disputes: {seconds(dispute_queue, collection):.1f} s"
                )
                print(f"  their agreement: {seconds(team_report, collection):.1f} s")
                print(f"  share out all 20,000: {seconds(share_out, collection, top / 'shares', 'xyz'):.1f} s")
                if count == 500:
                    print(f"  publish, analysis included: {seconds(publish, collection, top / 'set'):.1f} s")


def stalls(source: Path, work: Path) -> None:
    for title, make in (("in folders", inputs.pictures), ("in one folder", inputs.flat)):
        folder = make(source, work, 70_000)
        with new_project(work) as (user, new):
            accept_many(folder, new, "first", slice(100, 69_000))
            accept_many(folder, new / "other", "second", slice(5000))
            print(f"longest stall at 70,000 files, {title}")
            for action, act in actions(user, folder, new).items():
                stall = longest_stall(lambda: (act(), user.settle(), pause(user, 1)))  # noqa: B023
                print(f"  {action}: {1000 * stall:.0f} ms", flush=True)


def actions(user: User, folder: Path, project: Path) -> dict[str, Callable[[], object]]:
    def move() -> None:
        user.press("Ctrl+Shift+M")
        user.dialog().eye.setEditText("another")
        user.push("Move")

    def search() -> None:
        user.press("Ctrl+F")
        for key in ("f", "i", "Backspace", "Backspace", "Return"):
            user.press(key)

    def sort() -> None:
        user.page.sequences.table.horizontalHeader().setSortIndicator(1, Qt.SortOrder.AscendingOrder)

    def merge_other() -> None:
        user.choose("Merge a project…")
        user.pick_path(project / "other")
        user.dialog()
        user.push("Merge")

    def regroup() -> None:
        user.choose("Group into sequences…")
        user.dialog().pattern.setText("{subject}0")
        user.push("Apply")
        user.wait(lambda: user.session.collection.settings.pattern)

    def reopen() -> None:
        user.press("F5", settle=False)
        user.wait(lambda: user.page)

    def tag_many() -> None:
        session = user.session
        frames = list(session.collection.frames.values())[:20_000]
        session.change(
            "Tag", partial(several.for_each, partial(several.tag, "x", wanted=True), session.collection, frames)
        )

    return {
        "opening": lambda: (user.open(folder, project), pause(user, 4)),
        "15 times Enter": lambda: user.press(*["Return"] * 15),
        "history": lambda: user.press("Shift+H", "A", "A"),
        "moving a frame": move,
        "undoing the move": lambda: user.press("Ctrl+Z"),
        "searching": search,
        "sorting": sort,
        "the most doubtful frame, and the next problem": lambda: user.press("N", "Shift+N"),
        "merging 5,000 frames": merge_other,
        "undoing the merge": lambda: user.press("Ctrl+Z"),
        "changing 20,000 frames, as an import does": tag_many,
        "undoing that": lambda: user.press("Ctrl+Z"),
        "grouping by a pattern": regroup,
        "closing, and opening again": reopen,
    }


if __name__ == "__main__":
    run_rows(__doc__, reopening, merging, stalls)
