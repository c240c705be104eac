"""Writes the accepted masks with a data sheet and checksums, and nothing of the pictures. Checks such a set."""

import hashlib
import json
from collections import Counter, defaultdict
from dataclasses import replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from iris_core.choice.verdicts import Verdict
from iris_core.dataset.content import file_name, split_picture_id
from iris_core.dataset.pictures import encode_image
from iris_core.errors import UserError
from iris_core.formats import checksums
from iris_core.formats.own_export import UNFINISHED
from iris_core.formats.tables import IMAGE_COLUMN, read_table, table_bytes
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.wording import counted
from iris_core.workflows.exporting.destination import replacing, write_file
from iris_core.workflows.exporting.frames_table import frame_cells
from iris_core.workflows.exporting.products import class_labels
from iris_core.workflows.teamwork.agreement import TeamReport, team_report
from iris_core.workflows.teamwork.datasheet import Tally, datasheet

# Notes are private, and quality and doubt are measured on the pictures.
_COLUMNS = (
    *("image", "width", "height", "eye", "review", "edited", "mask"),
    *(f"{part}_{name}" for part in ("pupil", "iris") for name in ("x", "y", "r", "stretch", "skew")),
    *("origin", "ring_origin", "mask_origin", "model", "author", "changed_at", "tags", "picture"),
    *("pupil_exact", "iris_exact"),
)
_IMAGES = "images.sha256"
_TABLES = ("frames.csv", "export.json", "DATASHEET.md", _IMAGES, checksums.CHECKSUMS)
_NO_VERDICT = Verdict(None, 0.0, ())


def publish(
    collection: Collection, out: str | PathLike[str], *, anonymous: bool = False, progress: Progress = silently
) -> int:
    """Returns how many masks were written."""
    out = Path(out).absolute()
    if out.is_dir() and any(out.iterdir()) and not any((out / name).exists() for name in (_IMAGES, UNFINISHED)):
        raise UserError(f"{out} holds other files, which would be passed on too. Publish to a folder of its own.")
    collection.verify(progress)
    accepted = [
        (sequence, frame)
        for sequence in collection.sequences
        for frame in sequence.frames
        if collection.review(frame) == "accepted"
    ]
    if not accepted:
        raise UserError("There is nothing to publish: no frame is accepted.")
    team = team_report(collection, progress)
    people = {own.person for own in team.progress} | {collection.state(frame).author for _, frame in accepted}
    names = _pseudonyms(people, team) if anonymous else {person: person for person in people}
    planned = [f"{folder}/{frame.image}.png" for _, frame in accepted for folder in ("masks", "classes")]
    tally, rows, sums = Tally(reviews=Counter(map(collection.review, collection.frames.values()))), [], {}

    with replacing(out, [*planned, *_TABLES], collection, "export") as receipts:

        def write(name: str, data: bytes) -> None:
            receipts.update(write_file(out, name, data))
            sums[name] = hashlib.sha256(data).hexdigest()

        for sequence, frame in reporting(accepted, "Writing", progress):
            found = collection.analysis(frame)
            if not found.is_readable or collection.review(frame) != "accepted":
                raise UserError(f"{frame.image} or its marks cannot be read, so the publication is incomplete.")
            mask = f"masks/{frame.image}.png"
            write(mask, encode_image(found.annotation.iris_mask()))
            write(f"classes/{frame.image}.png", encode_image(class_labels(found.annotation)))
            cells = frame_cells(collection, sequence, frame, found, _NO_VERDICT, [mask])
            state = collection.state(frame)
            cells["author"] = names[state.author]
            if anonymous:
                cells["changed_at"] = ""  # working hours tell who it was
            rows.append([cells.get(column) for column in _COLUMNS])
            tally.add(sequence.eye, state._replace(author=names[state.author]), found.annotation)
        files = {file_name(frame): collection.folder / frame.file for _, frame in accepted}
        images = {name: checksums.sha256_of(path) for name, path in reporting(files.items(), "Checksums", progress)}
        write(_IMAGES, checksums.checksums_bytes(images))
        write("frames.csv", table_bytes(_COLUMNS, rows))
        record = {"iris_gui": version("iris-gui"), "scope": "accepted", "occluders": ["lid", "lash", "glint", "other"]}
        write("export.json", json.dumps(record | {"frames": len(rows)}, indent=2).encode())
        write("DATASHEET.md", datasheet(tally, _renamed(team, names)).encode())
        receipts.update(write_file(out, checksums.CHECKSUMS, checksums.checksums_bytes(sums)))
    return len(rows)


def _pseudonyms(people: set[str], team: TeamReport) -> dict[str, str]:
    """Numbered by how much they accepted, since the alphabet would give them away."""
    accepted = defaultdict(int, {own.person: own.accepted for own in team.progress})
    order = sorted(people, key=lambda person: (-accepted[person], hashlib.sha256(person.encode()).digest()))
    return {person: f"Author {number}" for number, person in enumerate(order, 1)}


def _renamed(team: TeamReport, names: dict[str, str]) -> TeamReport:
    pairs = [(sorted((names[own.first], names[own.second])), own) for own in team.agreement]
    agreement = [own._replace(first=first, second=second) for (first, second), own in pairs]
    progress = sorted(own._replace(person=names[own.person]) for own in team.progress)
    return replace(team, progress=progress, agreement=sorted(agreement, key=lambda own: own[:3]))


class Checked(NamedTuple):
    files: int  # of the publication, all intact
    found: list[str]  # its images that are in the collection, under whatever name
    missing: list[str]

    def summary(self) -> str:
        here = f"{len(self.found):,} of its {counted(len(self.found) + len(self.missing), 'image')} are here."
        missing = f" Missing or different: {', '.join(self.missing[:5])}." if self.missing else ""
        return f"The publication's {counted(self.files, 'file')} are intact. {here}{missing}"


def check_publication(collection: Collection, folder: str | PathLike[str], *, progress: Progress = silently) -> Checked:
    """Raises `UserError` if one of its files has changed."""
    files = checksums.require_intact(Path(folder), progress)
    rows = read_table(Path(folder, "frames.csv"), {"image": IMAGE_COLUMN, "picture": ("picture",)})
    wanted = {row.cells["image"]: row.cells["picture"] for row in rows}
    held = collection.contents.digests_among({split_picture_id(own)[0] for own in wanted.values()}, progress)
    found = [image for image, picture in wanted.items() if split_picture_id(picture)[0] in held]
    return Checked(files, found, sorted(wanted.keys() - set(found)))
