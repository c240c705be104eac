"""Opens folders in the background, and deals with projects that are busy or damaged."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings

from iris_core.progress import Progress
from iris_core.project import database
from iris_core.project.collection import Collection
from iris_core.project.location import user_data_folder
from iris_core.project.store import ProjectBusyError
from iris_core.synthetic.demo import write_demo
from iris_core.workflows.overview import Overview
from iris_gui.widgets import ask
from iris_gui.workers import Task

if TYPE_CHECKING:
    from iris_gui.window import Window


def recent_folders() -> dict[str, str | None]:
    """Each with the project that was named for it, latest first."""
    return dict(json.loads(str(QSettings().value("recent", "{}"))))


class Opener:
    def __init__(self, window: "Window") -> None:
        self._window, self.task = window, Task(window)
        self.task.failed.connect(partial(ask, window))

    def open(self, folder: str, project: str | None = None) -> None:
        folder = str(Path(folder).absolute())
        self._start(lambda progress: Path(folder), project or recent_folders().get(folder))

    def open_demo(self, project: str | None = None) -> None:
        self._start(partial(write_demo, user_data_folder() / "demo"), project)

    def reopen(self) -> None:
        self.open(str(self._window.session.collection.folder))

    def _start(self, prepare: Callable[[Progress], Path], project: str | None) -> None:
        def load(progress: Progress) -> Overview | database.DamagedProjectError:
            folder = prepare(progress)
            try:
                return Overview(Collection(folder, project))
            except ProjectBusyError:
                return Overview(Collection(folder, project, read_only=True))
            except database.DamagedProjectError as damage:
                return damage

        def finish(result: Overview | database.DamagedProjectError) -> None:
            if isinstance(result, Overview):
                self._adopt(result, project)
            else:
                self._offer_backup(result, partial(self._start, prepare, project))

        self._window.release(then=lambda: self.task.start("Opening", load, finish))

    def _adopt(self, overview: Overview, project: str | None) -> None:
        collection = overview.collection
        latest = {str(collection.folder): project and str(collection.project)}
        QSettings().setValue("recent", json.dumps(dict(list((latest | recent_folders() | latest).items())[:10])))
        self._window.adopt(overview)
        if collection.store.read_only:
            ask(self._window, "Another window is editing this project, so here it is read-only.")

    def _offer_backup(self, damage: database.DamagedProjectError, retry: Callable[[], None]) -> None:
        def restore() -> None:
            database.restore(damage)
            retry()

        offer = f"The latest backup is {damage.backup.name}." if damage.backup else "There is no backup."
        text = f"The project file {damage.path} is damaged. It will be kept, under another name. {offer}"
        ask(self._window, text, {"Restore the backup" if damage.backup else "Start a new project": restore})
