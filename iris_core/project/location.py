"""Where a collection's project lives."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs

from iris_core.errors import UserError
from iris_core.project.database import STORE_FILE

PROJECT_FOLDER = ".iris-gui"


def user_data_folder() -> Path:
    return platformdirs.user_data_path("iris-gui", appauthor=False)


def project_folder(folder: Path, requested: Path | None = None) -> Path:
    """`requested`, else beside the images, else (for a read-only collection) in the user's data folder."""
    if requested:
        if not _is_writable(requested) and not (requested / STORE_FILE).exists():
            raise UserError(f"Cannot write the project to {requested}. Choose another folder.")
        return requested
    beside = folder / PROJECT_FOLDER
    elsewhere = user_data_folder() / "projects" / hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    if (elsewhere / STORE_FILE).exists():
        return elsewhere
    if _is_writable(beside):
        return beside
    if not _is_writable(elsewhere):
        raise UserError(f"Neither {folder} nor {elsewhere} can be written. Name a folder with --project.")
    return elsewhere


def adopt_existing_work(folder: Path, project: Path) -> None:
    """Start a read-only collection's own project from the one that came with it."""
    original = folder / PROJECT_FOLDER / STORE_FILE
    if project.is_relative_to(user_data_folder()) and original.exists() and not (project / STORE_FILE).exists():
        shutil.copyfile(original, project / "adopted.tmp")
        (project / "adopted.tmp").replace(project / STORE_FILE)


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
