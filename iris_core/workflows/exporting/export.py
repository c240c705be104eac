"""Exports a collection."""

import json
from collections import Counter
from collections.abc import Collection as Container
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from iris_core.choice.verdicts import Verdict
from iris_core.dataset.frames import Frame, Sequence
from iris_core.errors import UserError
from iris_core.formats import coco
from iris_core.formats.tables import table_bytes
from iris_core.model.labels import ANY_OCCLUDER, Label, label_names
from iris_core.pool import in_batches, in_parallel, worker_count
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.workflows.batch import analyse_all
from iris_core.workflows.exporting.destination import Receipts, refuse_sources, replacing, write_file
from iris_core.workflows.exporting.frames_table import COLUMNS, frame_row
from iris_core.workflows.exporting.products import DEFAULT_PRODUCTS, PRODUCTS, FrameExport, npz_bytes

SCOPES = {"all": "Everything", "accepted": "Accepted frames only", "chosen": "Chosen frames only"}


@dataclass(frozen=True)
class Exported:
    frames: int
    accepted: int
    chosen: int
    problems: int

    def __str__(self) -> str:
        return (
            f"{self.frames:,} frames: {self.accepted:,} accepted as ground truth, "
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
    workers: int | None = None,
    progress: Progress = silently,
) -> Exported:
    """Write `products` and frames.csv for the frames in `scope`, of all sequences or of the named ones."""
    if unknown := [name for name in products if name not in PRODUCTS] + [scope] * (scope not in SCOPES):
        raise UserError(f"Unknown {unknown[0]!r}. Products: {', '.join(PRODUCTS)}. Scopes: {', '.join(SCOPES)}.")
    out = Path(out).absolute()
    refuse_sources(out, collection)
    collection.verify(progress)
    analyse_all(collection, workers=workers, progress=progress)
    entries = [
        (sequence, frame, verdict)
        for sequence in reporting(collection.sequences, "Choosing", progress)
        if sequences is None or sequence.name in sequences
        for frame, verdict in zip(sequence.frames, collection.verdicts(sequence), strict=True)
        if scope == "all" or (verdict.chosen if scope == "chosen" else collection.review(frame) == "accepted")
    ]
    if not entries:
        raise UserError(f"There is nothing to export: no frame is {scope if scope != 'all' else 'in the filter'}.")
    stems = Counter(_stem(frame).casefold() for frame in collection.frames.values())

    def exports(stage: str) -> Iterator[tuple[Sequence, Verdict, FrameExport]]:
        """Drawn from the cache as needed, so that memory does not grow with the collection."""
        for sequence, frame, verdict in reporting(entries, stage, progress):
            short = _stem(frame) if stems[_stem(frame).casefold()] == 1 else frame.image
            found = collection.analysis(frame)
            yield sequence, verdict, FrameExport(collection.folder, out, frame, found, occluders, verdict.chosen, short)

    names, rows = ["frames.csv", "export.json", *["coco.json"] * ("coco" in products)], {}
    for sequence, verdict, item in exports("Listing"):
        files = list(item.files(products))
        names += files
        rows[item.frame.image] = frame_row(collection, sequence, item.frame, item.analysis, verdict, files)
    matrices = (
        _matrix_files(list(dict.fromkeys(sequence for sequence, _, _ in entries))) if "matrices" in products else {}
    )
    result = Exported(
        len(entries),
        sum(collection.review(frame) == "accepted" for _, frame, _ in entries),
        sum(verdict.chosen for _, _, verdict in entries),
        sum(bool(verdict.problem) for _, _, verdict in entries),
    )

    with replacing(out, [*names, *matrices], collection, "export") as receipts:
        objects: dict[str, Any] = {}
        batches = in_batches((item for _, _, item in exports("Writing")), 16)
        for written, found in in_parallel(partial(_write, products), batches, worker_count(workers, len(entries) // 5)):
            receipts |= written
            objects |= found
        for name, sequence in reporting(matrices.items(), "Writing matrices", progress):
            receipts |= write_file(out, name, _matrix_bytes(collection, sequence, rows))
        ordered = [image for image in collection.frames if image in rows]
        if "coco" in products:
            document = coco.document([objects[image] for image in ordered if image in objects])
            receipts |= write_file(out, "coco.json", json.dumps(document).encode())
        if collection.have_files_changed(frame for _, frame, _ in entries):
            raise UserError("An image changed while it was being exported. The export is incomplete: run it again.")
        receipts |= write_file(out, "export.json", _provenance(collection, scope, occluders, result))
        receipts |= write_file(out, "frames.csv", table_bytes(COLUMNS, (rows[image] for image in ordered)))
    return result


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
            objects[image] = coco.image_entry(image, item.analysis.annotation, item.occluders)
    return receipts, objects


def _stem(frame: Frame) -> str:
    return frame.image if frame.page is not None else frame.image.rpartition(".")[0] or frame.image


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


def _provenance(collection: Collection, scope: str, occluders: Label, result: Exported) -> bytes:
    settings = {
        "iris_gui": version("iris-gui"),
        "model": collection.method.name,
        "strategy": collection.settings.strategy,
        "group_size": collection.settings.group_size,
        "occluders": label_names(occluders),
        "scope": scope,
    }
    return json.dumps(settings | vars(result), indent=2).encode()
