"""Shares a collection out among people. Each gets one file, which is a project that holds no picture."""

import json
import random
import re
import sqlite3
from collections.abc import Iterable
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Literal

from iris_core.dataset.content import file_name, split_picture_id
from iris_core.dataset.frames import Sequence
from iris_core.errors import UserError
from iris_core.progress import Progress, reporting, silently
from iris_core.project import assignment, database, tuned
from iris_core.project.assignment import AssignedFrame, Assignment
from iris_core.project.collection import Collection
from iris_core.project.location import BESIDE, SHARE_SUFFIX

Blindness = Literal["none", "doubled", "all"]
BLINDNESS: dict[Blindness, str] = {
    "none": "Nothing: everyone starts from the proposals",
    "doubled": "The sequences that two people get",
    "all": "Everything",
}
ASSIGNED = "assigned"  # the setting that lists each person's pictures
# Not the paths of a researcher's own files.
_TRAVELLING = ("strategy", "group_size", "matcher", "clustering", "habits", "classes", "tags")


def deal(sequences: Iterable[Sequence], people: list[str], doubled: float) -> dict[Sequence, list[str]]:
    """Who gets each sequence, so that all have about as many frames. `doubled` is the share that goes to two."""
    if not people or not all(people) or len({_file_stem(person).casefold() for person in people}) < len(people):
        raise UserError("Name each person once, with names that differ in more than case and punctuation.")
    if not 0 <= doubled <= 1 or (doubled and len(people) < 2):
        raise UserError("The share that is marked twice must be from 0 to 100%, and needs two or more people.")
    order = list(sequences)
    random.Random(0).shuffle(order)
    left_to_double = doubled * sum(len(sequence.frames) for sequence in order)
    copies: dict[Sequence, int] = {}
    for sequence in order:
        is_first = left_to_double > 0 and not copies
        copies[sequence] = 2 if is_first or left_to_double >= len(sequence.frames) / 2 else 1
        left_to_double -= len(sequence.frames) * (copies[sequence] - 1)
    loads = dict.fromkeys(people, 0)
    owners = {}
    for sequence in sorted(order, key=lambda own: (-copies[own], -len(own.frames))):
        owners[sequence] = sorted(people, key=loads.__getitem__)[: copies[sequence]]
        for person in owners[sequence]:
            loads[person] += len(sequence.frames)
    if idle := [person for person, load in loads.items() if not load]:
        raise UserError(f"There are too few sequences to give {idle[0]} one.")
    return owners


def share_out(
    collection: Collection,
    out: str | PathLike[str],
    people: Iterable[str],
    *,
    doubled: float = 0.0,
    blind: Blindness = "none",
    sequences: Iterable[Sequence] | None = None,
    progress: Progress = silently,
) -> dict[Path, Assignment]:
    """Write one file for each person into the folder `out`. `doubled`, from 0 to 1, is the share that two get."""
    collection.store.require_writable()
    people = [person.strip() for person in people]
    wanted = None if sequences is None else {sequence.name for sequence in sequences}
    collection.verify(progress)
    dealt = [sequence for sequence in collection.sequences if wanted is None or sequence.name in wanted]
    owners = deal(dealt, people, doubled)
    paths = {person: Path(out).absolute() / f"{_file_stem(person)}{SHARE_SUFFIX}" for person in people}
    for path in paths.values():
        if path.exists():
            raise UserError(f"{path} exists, and may hold someone's work. Choose another folder.")

    frames: dict[str, dict[str, AssignedFrame]] = {person: {} for person in people}
    for sequence in reporting(dealt, "Reading", progress):
        is_blind = blind == "all" or (blind == "doubled" and len(owners[sequence]) > 1)
        for frame in sequence.frames:
            if picture := collection.picture_id(frame):
                for person in owners[sequence]:
                    frames[person][frame.image] = AssignedFrame(file_name(frame), picture, sequence.eye, is_blind)
    try:
        Path(out).mkdir(parents=True, exist_ok=True)
        with ExitStack() as files:  # none takes its name unless all are written
            for person in reporting(people, "Writing", progress):
                _fill(files.enter_context(database.creating(paths[person])), collection, person, frames[person])
    except (OSError, sqlite3.Error) as error:
        raise UserError(f"Cannot write to {out}: {error}.") from error
    shares = {paths[person]: Assignment(person, tuple(frames[person].values())) for person in people}
    collection.store.set(ASSIGNED, with_assignments(collection.recall(ASSIGNED, {}), shares.values()))
    return shares


def with_assignments(assigned: dict[str, list[str]], more: Iterable[Assignment]) -> dict[str, list[str]]:
    return assigned | {
        own.person: sorted({*assigned.get(own.person, ()), *(frame.picture for frame in own.frames)}) for own in more
    }


def _fill(
    connection: sqlite3.Connection, collection: Collection, person: str, frames: dict[str, AssignedFrame]
) -> None:
    """A blind frame goes without its history, so that nobody's marks can be seen, and its own stand beside them."""
    settings = {name: collection.recall(name) for name in _TRAVELLING if collection.recall(name) is not None}
    settings |= tuned.packed(collection.method.networks)
    if collection.method.classifier is None:  # it may have been fitted to networks that are missing
        settings.pop("habits", None)
    settings[assignment.SETTING] = Assignment(person, tuple(frames.values())).to_stored()
    database.put(connection, "settings", [("", name, json.dumps(value)) for name, value in settings.items()])
    annotations = set()
    for image, frame in frames.items():
        database.put(connection, "files", [(BESIDE, frame.file, "", split_picture_id(frame.picture)[0])])
        revisions = [] if frame.blind else collection.binding.revisions(image)
        database.put(connection, "revisions", map(database.revision_row, revisions))
        database.put(connection, "places", [(BESIDE, revision.thread, frame.file) for revision in revisions])
        annotations |= {revision.state.annotation for revision in revisions}
    rows = collection.store.annotation_rows(sorted(annotations - {""}))
    database.put(connection, "annotations", [(name, *row) for name, row in rows.items()])


def _file_stem(person: str) -> str:
    return re.sub(r"\W+", "-", person).strip("-")[:60] or "share"
