"""Checks on a project file that comes from someone else."""

from datetime import datetime
from itertools import chain
from typing import get_args

from iris_core.dataset.content import split_picture_id
from iris_core.model.checking import require
from iris_core.project.archive import Archive
from iris_core.project.database import revision_row
from iris_core.project.history import Revision
from iris_core.project.state import ASPECTS, Review


def check_every_row(archive: Archive) -> None:
    """Raises `ValueError` or another of `archive.MALFORMED`. Annotations are checked when they are read."""
    for revision in archive.revisions:
        _check(revision)
    for record in archive.folders.values():
        cells = chain(record.places, record.places.values(), record.files, *record.files.values())
        require(all(isinstance(cell, str) for cell in cells), "a field is not text")


def _check(revision: Revision) -> None:
    state = revision.state
    require(all(isinstance(cell, str | bool) for cell in revision_row(revision)), "a field is not text")
    require(state.review in get_args(Review) and set(revision.aspects) <= ASPECTS.keys(), "an unknown word")
    require(state.annotation or state.review != "accepted", "an acceptance of nothing")
    require(revision.id not in revision.parents, "a revision continues itself")
    require("".join(state.tags).encode(errors="replace").decode() == "".join(state.tags), "a tag is not text")
    require(split_picture_id(revision.picture)[1] >= 0, "an impossible page")
    if revision.time:
        require(datetime.fromisoformat(revision.time).year in range(1971, 3000), "an impossible time")
