"""Exports a collection."""

import json
from collections.abc import Collection as Container
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from iris_core.choice.verdicts import Verdict
from iris_core.dataset.frames import Frame, Sequence
from iris_core.errors import UserError
from iris_core.formats import coco, osiris
from iris_core.formats.tables import table_bytes
from iris_core.model.labels import ANY_OCCLUDER, Label, label_names
from iris_core.pool import in_batches, in_parallel, worker_count
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.wording import counted
from iris_core.workflows.batch import analyse_all
from iris_core.workflows.exporting.destination import Receipts, refuse_sources, replacing, write_file
from iris_core.workflows.exporting.frames_table import COLUMNS, frame_cells, provenance_of
from iris_core.workflows.exporting.inputs import inputs_of
from iris_core.workflows.exporting.products import DEFAULT_PRODUCTS, PRODUCTS, FrameExport, npz_bytes

SCOPES = {"all": "Everything", "accepted": "Accepted frames only", "chosen": "Chosen frames only"}


class _Entry(NamedTuple):
    sequence: Sequence
    frame: Frame
    verdict: Verdict


class _Listing(NamedTuple):
    """What the frames will bring, known before anything is written."""

    files: list[str]
    rows: dict[str, tuple[object, ...]]  # of frames.csv, by image
    stems: dict[str, str]  # of the images that OSIRIS gets
    own_classes: dict[str, bool]  # by name: whether it hides the iris


@dataclass(frozen=True)
class Exported:
    frames: int
    accepted: int
    chosen: int
    problems: int

    def __str__(self) -> str:
        return (
            f"{counted(self.frames, 'frame')}: {self.accepted:,} accepted as ground truth, "
            f"{self.chosen:,} chosen, {self.problems:,} with a problem"
        )


def export(
    collection: Collection,
    out: str | PathLike[str],
    *,
    products: tuple[str, ...] = DEFAULT_PRODUCTS,
    occluders: Label = ANY_OCCLUDER,
    scope: str = "all",
    sequences: Container[str] | None = None,
    with_rejected: bool = False,
    workers: int | None = None,
    progress: Progress = silently,
) -> Exported:
    """Write `products` and frames.csv for the frames in `scope`, of all sequences or of the named ones.

    A rejected or disputed frame gets its row, but files only `with_rejected`.
    """
    unknown = [name for name in products if name not in PRODUCTS]
    if unknown or scope not in SCOPES:
        wrong = unknown[0] if unknown else scope
        raise UserError(f"Unknown {wrong!r}. Products: {', '.join(PRODUCTS)}. Scopes: {', '.join(SCOPES)}.")
    out = Path(out).absolute()
    refuse_sources(out, collection)
    collection.verify(progress)
    analyse_all(collection, workers=workers, progress=progress)
    entries = _in_scope(collection, scope, sequences, progress)
    stems = osiris.stems(collection.frames) if "osiris" in products else {}

    def exports(stage: str) -> Iterator[tuple[_Entry, FrameExport]]:
        """Drawn from the cache as needed, so that memory does not grow with the collection."""
        for entry in reporting(entries, stage, progress):
            frame, found = entry.frame, collection.analysis(entry.frame)
            provenance = provenance_of(collection, frame, found.annotation)
            is_wanted = with_rejected or provenance.review not in ("rejected", "disputed")
            about = (entry.verdict.chosen, provenance, is_wanted, stems.get(frame.image, ""))
            yield entry, FrameExport(collection.folder, out, frame, found, occluders, *about)

    listing = _listing(collection, exports("Listing"), products)
    names, rows = ["frames.csv", "export.json", *listing.files], listing.rows
    indexes = {f"osiris/{name}": data for name, data in osiris.index_files(listing.stems).items() if listing.stems}
    in_scope = list(dict.fromkeys(entry.sequence for entry in entries))
    matrices = _matrix_files(in_scope) if "matrices" in products else {}
    if "coco" in products:
        names.append("coco.json")
    result = Exported(
        len(entries),
        sum(collection.review(entry.frame) == "accepted" for entry in entries),
        sum(entry.verdict.chosen for entry in entries),
        sum(bool(entry.verdict.problem) for entry in entries),
    )
    asked = {
        "products": list(products),
        "occluders": label_names(occluders),
        "scope": scope,
        "sequences": None if sequences is None else sorted(sequences),
        "with_rejected": with_rejected,
        "own_classes": listing.own_classes,
    }
    record = json.dumps(inputs_of(collection) | asked | vars(result), indent=2).encode()

    with replacing(out, [*names, *indexes, *matrices], collection, "export") as receipts:
        objects: dict[str, Any] = {}
        batches = in_batches((item for _, item in exports("Writing")), 16)
        for written, found in in_parallel(partial(_write, products), batches, worker_count(workers, len(entries) // 5)):
            receipts |= written
            objects |= found
        for name, data in indexes.items():
            receipts |= write_file(out, name, data)
        for name, sequence in reporting(matrices.items(), "Writing matrices", progress):
            receipts |= write_file(out, name, _matrix_bytes(collection, sequence, rows))
        ordered = [image for image in collection.frames if image in rows]
        if "coco" in products:
            document = coco.document([objects[image] for image in ordered if image in objects])
            receipts |= write_file(out, "coco.json", json.dumps(document).encode())
        if collection.have_pictures_changed(entry.frame for entry in entries):
            raise UserError("An image changed while it was being exported. The export is incomplete: run it again.")
        receipts |= write_file(out, "export.json", record)
        receipts |= write_file(out, "frames.csv", table_bytes(COLUMNS, (rows[image] for image in ordered)))
    return result


def _listing(
    collection: Collection, exports: Iterable[tuple[_Entry, FrameExport]], products: tuple[str, ...]
) -> _Listing:
    listing = _Listing([], {}, {}, {})
    for (sequence, frame, verdict), item in exports:
        files = list(item.files(products))
        listing.files.extend(files)
        cells = frame_cells(collection, sequence, frame, item.analysis, verdict, files)
        listing.rows[frame.image] = tuple(map(cells.get, COLUMNS))
        listing.own_classes.update({layer.name: layer.hides_iris for layer in item.analysis.annotation.layers})
        if any(name.startswith("osiris/") for name in files):
            listing.stems[frame.image] = item.osiris_stem
    return listing


def _in_scope(collection: Collection, scope: str, sequences: Container[str] | None, progress: Progress) -> list[_Entry]:
    entries = [
        _Entry(sequence, frame, verdict)
        for sequence in reporting(collection.sequences, "Choosing", progress)
        if sequences is None or sequence.name in sequences
        for frame, verdict in zip(sequence.frames, collection.verdicts(sequence), strict=True)
        if scope == "all" or (verdict.chosen if scope == "chosen" else collection.review(frame) == "accepted")
    ]
    if not entries:
        raise UserError(f"There is nothing to export: no frame is {scope if scope != 'all' else 'in the filter'}.")
    return entries


def _write(products: tuple[str, ...], items: list[FrameExport]) -> tuple[Receipts, dict[str, Any]]:
    receipts: Receipts = {}
    objects = {}
    for item in items:
        image = item.frame.image
        for name, make in item.files(products).items():
            try:
                receipts |= write_file(item.out, name, make())
            except UserError as error:
                raise UserError(f"Cannot read {image} any more: {error}. The export is incomplete.") from error
        if "coco" in products and item.analysis.is_readable:
            annotation, provenance = item.analysis.annotation, item.provenance
            objects[image] = coco.image_entry(image, annotation, item.occluders, provenance, with_masks=item.is_wanted)
    return receipts, objects


def _matrix_files(sequences: list[Sequence]) -> dict[str, Sequence]:
    """A sequence's name may be anyone's text, so the file's is a number and the safe part of it."""
    return {
        f"matrices/{number:05d}_{''.join(c if c.isalnum() else '_' for c in sequence.name)[-60:]}.npz": sequence
        for number, sequence in enumerate(sequences, 1)
    }


def _matrix_bytes(collection: Collection, sequence: Sequence, in_scope: Container[str]) -> bytes:
    kept = [index for index, frame in enumerate(sequence.frames) if frame.image in in_scope]
    images = np.array([sequence.frames[index].image for index in kept])
    return npz_bytes(images=images, distances=collection.compare(sequence).distances[np.ix_(kept, kept)])
