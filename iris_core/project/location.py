"""Where a collection's project lives, and what other work lies near it."""

import hashlib
import os
import sqlite3
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from iris_core.errors import UserError
from iris_core.project import database
from iris_core.project.database import STORE_FILE

PROJECT_FOLDER = ".iris-gui"
SHARE_SUFFIX = ".irisgui"
BESIDE = ".."  # the key of the folder that holds its own project, which stays true wherever the two are moved


class Location(NamedTuple):
    folder: Path  # of the images
    project: Path
    shared: Path | None = None  # the project file that came with a read-only collection; it is read where it is
    share: Path | None = None  # one person's file, which then takes the place of the project's own

    @property
    def file(self) -> Path:
        return self.share or self.project / STORE_FILE

    @property
    def key(self) -> str:
        """What the project calls the folder. A share is passed around, so it holds no path."""
        if self.share or self.project.resolve().parent == self.folder.resolve():
            return BESIDE
        return str(self.folder.resolve()).encode(errors="backslashreplace").decode()


def user_data_folder() -> Path:
    return platformdirs.user_data_path("iris-gui", appauthor=False)


def locate(folder: Path, requested: Path | None = None) -> Location:
    """`requested`, else beside the images, else (for a read-only collection) in the user's data folder."""
    if requested and requested.name == STORE_FILE:
        requested = requested.parent
    if requested and (requested.is_file() or requested.suffix.lower() == SHARE_SUFFIX) and not requested.is_dir():
        if not requested.exists():
            raise UserError(f"{requested} does not exist.")
        if not database.sound_version(requested) and not database.folder_of(requested).exists():
            raise UserError(f"{requested} is damaged, or is no share of Iris GUI.")
        _is_writable(database.folder_of(requested))
        return Location(folder, database.folder_of(requested), share=requested)
    if requested:
        if not _is_writable(requested) and not (requested / STORE_FILE).exists():
            raise UserError(f"Cannot write the project to {requested}. Choose another folder.")
        return Location(folder, requested)
    beside, elsewhere = folder / PROJECT_FOLDER, _private_project(folder.resolve())
    if not (elsewhere / STORE_FILE).exists() and _is_writable(beside):
        return Location(folder, beside)
    if not _is_writable(elsewhere) and not (elsewhere / STORE_FILE).exists():
        raise UserError(f"Neither {folder} nor {elsewhere} can be written. Name a folder with --project.")
    return Location(folder, elsewhere, beside / STORE_FILE if (beside / STORE_FILE).exists() else None)


def work_nearby(location: Location, files: Iterable[str]) -> dict[Path, Path]:
    """Projects with work that this opening does not use, by their folder: this one, those above and those below."""
    if location.share:
        return {}
    top = location.folder.resolve()
    below: set[str] = set()
    for name in {file.rpartition("/")[0] for file in files}:
        while name and name not in below:
            below.add(name)
            name = name.rpartition("/")[0]
    folders = [str(top), *map(str, top.parents), *(f"{top}{os.sep}{name}" for name in sorted(below))]
    has_private = (user_data_folder() / "projects").is_dir()
    used = {location.project.resolve(), location.shared and location.shared.parent.resolve()}
    found = {}
    for folder in folders:
        projects = [f"{folder}{os.sep}{PROJECT_FOLDER}"]
        if has_private:
            projects.append(str(_private_project(Path(folder))))
        for project in map(Path, filter(os.path.isdir, projects)):
            if project.resolve() not in used and _holds_work(project / STORE_FILE):
                found[Path(folder)] = project
    return found


def _private_project(folder: Path) -> Path:
    return user_data_folder() / "projects" / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]


def _holds_work(path: Path) -> bool:
    with suppress(sqlite3.Error), database.connect(path) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        return bool(connection.execute(f"SELECT 1 FROM {'frames' if version == 1 else 'revisions'}").fetchone())
    return False


def _is_writable(folder: Path) -> bool:
    # Not `TemporaryFile`, which retries for hours where a Windows ACL refuses it.
    probe = folder / f".probe-{uuid.uuid4().hex}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True
