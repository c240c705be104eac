"""Converts a project of format 1. The same project always gives the same revisions."""

import hashlib
import json
import re
import sqlite3
from contextlib import suppress
from pathlib import Path

from iris_core.dataset.content import file_digest, picture_id
from iris_core.dataset.frames import stamp_of
from iris_core.model.annotation import Annotation, Origin
from iris_core.model.geometry import Boundary, Ring
from iris_core.model.raster import Raster
from iris_core.project import database
from iris_core.project.backups import annotation_in_backups
from iris_core.project.history import Revision
from iris_core.project.mirroring import mirrored, missed_flips
from iris_core.project.settings import OF_THE_FOLDER
from iris_core.project.state import UNTOUCHED, FrameState, changed_aspects

UNKNOWN_FOLDER = "?"  # format 1 did not record which folder its names belong to

_FRAME_COLUMNS = "image, id, file_hash, file_stamp, review, edited, pinned, note, eye, annotation, author, changed_at"
_PAGE = re.compile(r"#(\d{6,})$")
_DISPLACED = re.compile(r"^(/[0-9a-f]+/)+")  # the work's own file had gone, and another took its name


def migrate(source: Path, target: Path, folder: Path) -> None:
    """`folder` holds the images. `target` may be `source`, which then changes all at once or not at all."""
    with database.creating(target) as new, database.connect(source) as old:
        files = dict.fromkeys(_analysed_files(source), ("", ""))
        for row in old.execute(f"SELECT {_FRAME_COLUMNS} FROM frames ORDER BY rowid"):
            image, thread, digest, stamp, review, edited, pinned, note, eye, stored, author, time = row
            image = _DISPLACED.sub("", image)
            page = _PAGE.search(image)
            name = _PAGE.sub("", image)
            annotation = _annotation(old, source, stored, edited=bool(edited)) if stored else None
            if annotation:
                annotation = mirrored(annotation, missed_flips(folder / name, int(page[1]) if page else 0))
                database.put(new, "annotations", [(annotation.id, annotation.to_json(), annotation.blob)])
            state = FrameState(
                annotation=annotation.id if annotation else stored,
                shape=annotation.shape_id if annotation else stored,
                review=review,
                edited=bool(edited),
                blind=annotation is not None and annotation.origin == "blank",
                author=author,
                changed_at=time,
                pinned=bool(pinned),
                note=note,
                eye=eye,
            )
            digest = digest or _digest_by_stamp(folder / name, stamp)
            picture = picture_id(digest, int(page[1]) if page else None)
            revision_id = hashlib.sha256(json.dumps([thread, picture, state]).encode()).hexdigest()[:32]
            aspects = changed_aspects(UNTOUCHED, state)
            revision = Revision(revision_id, thread, picture, image, (), author, time, "migrate", aspects, state)
            database.put(new, "revisions", [database.revision_row(revision)])
            files[name] = "", digest
            database.put(new, "places", [(UNKNOWN_FOLDER, thread, name)])
        for name, value in old.execute("SELECT name, value FROM settings"):
            if name != "searched":
                database.put(new, "settings", [(UNKNOWN_FOLDER if name in OF_THE_FOLDER else "", name, value)])
            if name == "manifest":
                files = {_PAGE.sub("", image): ("", "") for image in json.loads(value)} | files
        database.put(new, "files", [(UNKNOWN_FOLDER, name, *file) for name, file in files.items()])


def _digest_by_stamp(path: Path, stamp: str) -> str:
    """For work that was saved while its file could not be read, and so has only the file's size and time."""
    with suppress(OSError):
        if stamp_of(path.stat()).startswith(f"{stamp}-"):
            return file_digest(path)
    return stamp


def _analysed_files(source: Path) -> list[str]:
    """The old cache is the only record of which files there were, and that tells a renamed file from a copy."""
    with suppress(sqlite3.Error), database.connect(source.with_name("cache.sqlite")) as cache:
        return [_PAGE.sub("", image) for (image,) in cache.execute("SELECT image FROM analyses")]
    return []


def _annotation(old: sqlite3.Connection, source: Path, stored: str, *, edited: bool) -> Annotation | None:
    """None if it is damaged in the project and in every backup."""
    row = database.intact_annotation(old, stored) or annotation_in_backups(source, stored)
    if row is None:
        return None
    description, painted = row
    fields = json.loads(description)
    # Format 1 did not record which of the two a person had changed.
    origins: dict[str, Origin] = {"import": "import", "blank": "hand", "copy": "hand" if edited else "copy"}
    origin = origins.get(fields["origin"], "hand" if edited else "model")
    return Annotation(
        size=tuple(fields["size"]),
        ring=Ring(*(Boundary(*numbers) for numbers in fields["ring"])) if fields["ring"] else None,
        painted=Raster(tuple(fields["painted_box"]), painted),
        upper_lid=tuple(map(tuple, fields["upper_lid"])),
        lower_lid=tuple(map(tuple, fields["lower_lid"])),
        origin=fields["origin"],
        model=fields["model"],
        ring_origin="model" if origin == "copy" else origin,
        mask_origin=origin,
    )
