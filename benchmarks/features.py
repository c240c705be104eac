"""Each long feature through the API, the command and the window, at two sizes. It needs a display.

The images are analysed beforehand, so these are the features' own times.
"""

import shutil
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QApplication, QMessageBox

import iris_core
from benchmarks import inputs
from benchmarks.batch import COMMAND
from benchmarks.project import accept_many
from benchmarks.timing import Row, run_rows, seconds, watched
from benchmarks.window import longest_stall, new_project, pause
from iris_core import Collection
from iris_core.workflows.review import accept_sequence
from tests.user import User

SIZES = (200, 2000)


class Feature(NamedTuple):
    """Each way gets a scratch folder, which holds `masks` to import and `other`, a second person's project."""

    api: Callable[[Collection, Path], object]
    arguments: Callable[[Path], list[object]]  # of the command of that name, after the images
    window: Callable[[User, Path], object]
    needs_truth: bool = True


def _fill_in(user: User, title: str, verb: str, **fields: object) -> None:
    user.choose(title)
    for name, text in fields.items():
        getattr(user.dialog(), name).setText(str(text))
    user.push(verb)


def _from_folder(user: User, title: str, verb: str, folder: Path) -> None:
    user.choose(title)
    user.pick_path(folder)
    user.dialog()
    user.push(verb)


def _evaluate(user: User, scratch: Path) -> None:
    user.choose("Evaluate")
    user.push("Run")
    user.wait(lambda: not user.session.task.is_busy, 3600)
    user.window.workspace.evaluation.save(str(scratch / "out"))


FEATURES = {
    "export": Feature(
        lambda collection, scratch: iris_core.export(collection, scratch / "out"),
        lambda scratch: [scratch / "out"],
        lambda user, scratch: _fill_in(user, "Export…", "Export", folder=scratch / "out"),
    ),
    "import": Feature(
        lambda collection, scratch: iris_core.import_marks(collection, scratch / "masks"),
        lambda scratch: [scratch / "masks"],
        lambda user, scratch: _from_folder(user, "Import a folder…", "Import", scratch / "masks"),
        needs_truth=False,
    ),
    "evaluate": Feature(
        lambda collection, scratch: iris_core.write_report(iris_core.evaluate(collection), collection, scratch / "out"),
        lambda scratch: [scratch / "out"],
        _evaluate,
    ),
    "audit": Feature(
        lambda collection, scratch: iris_core.audit(collection),
        lambda scratch: [scratch / "out.csv"],
        lambda user, scratch: user.choose("Audit"),
    ),
    "share": Feature(
        lambda collection, scratch: iris_core.share_out(collection, scratch / "out", ["x", "y"], doubled=0.1),
        lambda scratch: [scratch / "out", "x", "y", "--double", 10],
        lambda user, scratch: _fill_in(user, "Share out…", "Write the files", people="x, y", folder=scratch / "out"),
    ),
    "merge": Feature(
        lambda collection, scratch: iris_core.merge(collection, scratch / "other"),
        lambda scratch: [scratch / "other"],
        lambda user, scratch: _from_folder(user, "Merge a project…", "Merge", scratch / "other"),
    ),
    "publish": Feature(
        lambda collection, scratch: iris_core.publish(collection, scratch / "out"),
        lambda scratch: [scratch / "out"],
        lambda user, scratch: _fill_in(user, "Publish…", "Publish", folder=scratch / "out"),
    ),
    "learn": Feature(
        lambda collection, scratch: iris_core.learn(collection),
        lambda scratch: [],
        lambda user, scratch: user.choose("Learn from my corrections"),
    ),
}


@cache
def prepared(folder: Path, work: Path) -> Path:
    """An analysed project, the same with every frame accepted, and what there is to import and to merge."""
    top = work / f"features-{folder.name}"
    with Collection(folder, top / "analysed") as collection:
        iris_core.analyse_all(collection)
        if not (top / "masks").exists():
            iris_core.export(collection, top / "export")
            shutil.copytree(top / "export/masks", top / "masks")
            accept_many(folder, top / "other", "second", slice(None))
    shutil.rmtree(top / "accepted", ignore_errors=True)
    with Collection(folder, shutil.copytree(top / "analysed", top / "accepted")) as collection:
        for sequence in collection.sequences:
            collection.apply(accept_sequence(collection, sequence))
        iris_core.analyse_all(collection)
    return top


def measure(name: str, folder: Path, top: Path) -> str:
    feature = FEATURES[name]

    def set_out(scratch: Path) -> Path:
        for shared in ("masks", "other"):
            (scratch / shared).symlink_to(top / shared)
        return shutil.copytree(top / ("accepted" if feature.needs_truth else "analysed"), scratch / "project")

    def in_window() -> None:
        feature.window(user, scratch)
        user.wait(lambda: not user.session.task.is_busy, 3600)

    with tempfile.TemporaryDirectory(dir=top) as new, Collection(folder, set_out(Path(new))) as collection:
        by_api = seconds(feature.api, collection, Path(new))
    with tempfile.TemporaryDirectory(dir=top) as new:
        by_command, _ = watched(COMMAND, name, folder, *feature.arguments(Path(new)), "--project", set_out(Path(new)))
    with new_project(top) as (user, scratch):
        user.open(folder, set_out(scratch)).finish_analysis()
        pause(user, 0.5)
        started = time.perf_counter()
        stall = longest_stall(in_window)
        by_window = time.perf_counter() - started
        if isinstance(message := QApplication.activeModalWidget(), QMessageBox):
            message.close()
    return f"API {by_api:.1f} s, command {by_command:.1f} s, window {by_window:.1f} s, stall {1000 * stall:.0f} ms"


def row(name: str) -> Row:
    def time_it(source: Path, work: Path) -> None:
        for count in SIZES:
            folder = inputs.pictures(source, work, count)
            print(f"{name}, {count:,} images: {measure(name, folder, prepared(folder, work))}", flush=True)

    time_it.__name__ = name
    return time_it


if __name__ == "__main__":
    run_rows(__doc__, *map(row, FEATURES))
