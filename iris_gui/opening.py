"""Opens folders in the background, and deals with projects that are busy, damaged or elsewhere."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings

from iris_core.errors import ProjectBusyError
from iris_core.progress import Progress
from iris_core.project import backups
from iris_core.project.backups import DamagedProjectError
from iris_core.project.collection import Collection
from iris_core.project.location import SHARE_SUFFIX, user_data_folder
from iris_core.synthetic.demo import write_demo
from iris_core.workflows.overview import Overview
from iris_gui.state.workers import Task
from iris_gui.widgets.basic import ask, pick_path
from iris_gui.workspace import Workspace

_RECENT = 10
_NOTICES_SHOWN = 8


def _recent_folders() -> dict[str, str | None]:
    """Each with the project that was named for it, latest first."""
    return dict(json.loads(str(QSettings().value("recent", "{}"))))


class Opener:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.task = workspace, Task(workspace)
        self.author: str | None = None  # None: the login name
        self.methods: dict[str, str] = {}  # the segmenter and the matcher that the command line named
        self._unclaimed: list[Collection] = []  # opened, and holding its lock, but not yet the window's
        self.task.failed.connect(partial(ask, workspace))
        self.task.ended.connect(self._close_unclaimed)

    def recent(self) -> list[str]:
        return list(_recent_folders())

    def is_share(self, path: Path) -> bool:
        return path.suffix.lower() == SHARE_SUFFIX

    def browse(self) -> None:
        pick_path(self._workspace, "Open a folder", self.open)

    def open(self, folder: str, project: str | None = None) -> None:
        folder = str(Path(folder).absolute())
        self._start(lambda progress: Path(folder), project or _recent_folders().get(folder))

    def open_share(self, share: str) -> None:
        pick_path(self._workspace, f"The folder of images for {Path(share).name}", partial(self.open, project=share))

    def open_demo(self, project: str | None = None) -> None:
        self._start(partial(write_demo, user_data_folder() / "demo"), project)

    def _start(self, prepare: Callable[[Progress], Path], project: str | None) -> None:
        def load(progress: Progress) -> Overview | DamagedProjectError:
            self._close_unclaimed()
            self._workspace.wait_until_closed()
            opened = partial(Collection, prepare(progress), project, author=self.author, progress=progress)
            try:
                try:
                    collection = opened()
                except ProjectBusyError:
                    collection = opened(read_only=True)
            except DamagedProjectError as damage:
                return damage
            self._unclaimed.append(collection)
            if self.methods:
                collection.configure(**self.methods)
            return Overview(collection)

        def finish(result: Overview | DamagedProjectError) -> None:
            if isinstance(result, Overview):
                self._unclaimed.clear()
                self._adopt(result, project)
            else:
                self._offer_backup(result, partial(self._start, prepare, project))

        self._workspace.release(then=lambda: self.task.start("Opening", load, finish))

    def _close_unclaimed(self) -> None:
        while self._unclaimed:
            self._unclaimed.pop().close(discard_unsaved=True)

    def _adopt(self, overview: Overview, project: str | None) -> None:
        collection = overview.collection
        latest = {str(collection.folder): project and str(Path(project).absolute())}
        QSettings().setValue("recent", json.dumps(dict(list((latest | _recent_folders() | latest).items())[:_RECENT])))
        self._workspace.adopt(overview)
        if collection.read_only:
            ask(self._workspace, "Another window is editing this project, so here it is read-only.")
        elif collection.work_nearby and not collection.has_work:
            folder, its_project = next(iter(collection.work_nearby.items()))
            offer = {f"Open the work on {folder.name}": partial(self.open, str(folder), str(its_project))}
            ask(self._workspace, "\n\n".join(collection.notices[:_NOTICES_SHOWN]), offer, dismissal="Stay here")
        elif collection.notices:
            self._workspace.notice.emit(" ".join(collection.notices[:_NOTICES_SHOWN]))

    def _offer_backup(self, damage: DamagedProjectError, retry: Callable[[], None]) -> None:
        def remedy(repair: Callable[[DamagedProjectError], object]) -> None:
            repair(damage)
            retry()

        state = "is missing." if damage.is_missing else "is damaged. It will be kept, under another name."
        offer = f"The latest backup is {damage.backup.name}." if damage.backup else "There is no backup."
        answers = {"Restore the backup": partial(remedy, backups.restore)} if damage.backup else {}
        answers["Start a new project"] = partial(remedy, backups.start_anew)
        ask(self._workspace, f"The project file {damage.path} {state} {offer}", answers)
