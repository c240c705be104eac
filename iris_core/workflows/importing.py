"""Brings other tools' masks and circles into a project: first a plan to look at, then the changes."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from iris_core.arrays import Bytes, Size
from iris_core.dataset.frames import Frame
from iris_core.dataset.scan import IMAGE_SUFFIXES, walk
from iris_core.display.overlay import figure, thumbnail
from iris_core.errors import UserError
from iris_core.formats import circles, coco, labelme, masks
from iris_core.formats.incoming import Incoming, Marks, parsing
from iris_core.formats.pairing import pair_names
from iris_core.formats.tables import read_text
from iris_core.methods.segmentation.proposal import propose_occlusion
from iris_core.model.annotation import Annotation, Raster
from iris_core.model.geometry import pixel_grid, whole_box
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.project.state import Changes
from iris_core.workflows.review import freeze

_POLARITY_SAMPLES = 12


@dataclass
class ImportPlan:
    paired: dict[str, list[Incoming]] = field(default_factory=dict)  # by image
    skipped: list[tuple[str, str]] = field(default_factory=list)  # source, and why
    ambiguous: list[tuple[str, str]] = field(default_factory=list)
    polarity: str | None = "iris"  # None: the masks leave it open, so a person must say

    def protected(self, collection: Collection) -> list[str]:
        """The paired images that already hold a person's work."""
        return [image for image in self.paired if not collection.state(collection.frames[image]).is_untouched]


def plan_import(collection: Collection, source: Path, progress: Progress = silently) -> ImportPlan:
    """`source` is a file or a folder. What each file is follows from its name."""
    if not source.exists():
        raise UserError(f"{source} does not exist.")
    plan = ImportPlan()
    by_kind: dict[str, list[Incoming]] = defaultdict(list)
    images = {(collection.folder / frame.file).absolute() for frame in collection.frames.values()}
    files = [(name, Path(entry.path)) for name, entry in walk(source, skip_exports=False)] if source.is_dir() else []
    for name, path in reporting(files or [(source.name, source)], "Reading", progress):
        try:
            for entry in _entries(name, path, is_source_image=path.absolute() in images):
                by_kind[entry.kind].append(entry)
        except UserError as error:
            if not files:
                raise UserError(f"Cannot import {name}: {error}") from error
            plan.skipped.append((name, str(error)))
    if not by_kind and not plan.skipped:
        raise UserError(f"{source} holds no masks, circles, labelme or COCO files.")

    for entries in by_kind.values():
        pairing = pair_names((entry.name for entry in entries), collection.frames)
        counts: dict[str, int] = defaultdict(int)
        for entry in entries:
            counts[entry.name] += 1
        for entry in entries:
            if entry.name in pairing.ambiguous or counts[entry.name] > 1:
                plan.ambiguous.append((entry.source, pairing.ambiguous.get(entry.name, f"{entry.name} is given twice")))
            elif entry.name in pairing.images:
                plan.paired.setdefault(pairing.images[entry.name], []).append(entry)
            else:
                plan.skipped.append((entry.source, f"no image is named like {entry.name}"))
    plan.paired = {image: plan.paired[image] for image in collection.frames if image in plan.paired}
    plan.polarity = _polarity(collection, plan, progress)
    return plan


def _entries(name: str, path: Path, *, is_source_image: bool) -> list[Incoming]:
    stem, _, suffix = name.rpartition(".")
    suffix = suffix.lower()
    if suffix in IMAGE_SUFFIXES and not re.search(r"_(imno|mano|segm|code)$", stem):
        bare = re.sub(r"[_.-](mask|gt|truth)$", "", stem, flags=re.IGNORECASE)
        if is_source_image and bare == stem:
            return []
        return [Incoming(f"{bare}.{suffix}", "mask", name, partial(_read_mask, path))]
    if suffix in ("csv", "tsv"):
        return circles.table_entries(path)
    if suffix == "ini":
        return [Incoming(stem, "IrisParseNet", name, partial(circles.read_irisparsenet, path))]
    if suffix == "txt" and stem.lower().endswith("_para"):
        return [Incoming(stem[:-5], "OSIRIS", name, partial(circles.read_osiris, path))]
    if suffix == "txt" and (part := stem.rpartition(".")[2].lower()) in ("inner", "outer", "upper", "lower"):
        return [Incoming(stem[:-6], f"IRISSEG {part}", name, partial(circles.read_irisseg, part, path))]
    if suffix == "json":
        with parsing("JSON"):
            content = json.loads(read_text(path))
            if "shapes" in content:
                folder = name.rpartition("/")[0]
                image = str(content.get("imagePath") or "").replace("\\", "/")
                # A bare imagePath is the JSON's neighbour; for a page of a video there is only the JSON's own name.
                image = stem if "#" in stem or not image else image if "/" in image else f"{folder}/{image}"
                return [Incoming(image, "labelme", name, partial(labelme.read, path))]
            return coco.entries(content, name) if "annotations" in content else []
    return []


def _read_mask(path: Path, size: Size, marks: Marks) -> None:
    marks.white = masks.read_white(path)


def read_marks(entries: list[Incoming], size: Size) -> Marks:
    marks = Marks()
    for entry in entries:
        entry.read(size, marks)
    return marks


def _polarity(collection: Collection, plan: ImportPlan, progress: Progress) -> str | None:
    with_masks = [(image, entry) for image, entries in plan.paired.items() for entry in entries if entry.kind == "mask"]
    samples = []
    for image, entry in reporting(
        with_masks[:: len(with_masks) // _POLARITY_SAMPLES + 1], "Checking polarity", progress
    ):
        proposal = collection.proposal(collection.frames[image]).annotation
        try:
            white = read_marks([entry], proposal.size).white
        except UserError:
            continue  # the import itself reports it
        if white is not None and white.shape == proposal.size:
            samples.append((white, proposal))
    return masks.guess_polarity(samples) if samples else "iris"


def imported_annotation(collection: Collection, frame: Frame, entries: list[Incoming], polarity: str) -> Annotation:
    """Whatever the files leave out, circles or occlusion, comes from the network."""
    annotation = collection.proposal(frame).annotation
    marks = read_marks(entries, annotation.size)
    ring = marks.ring(annotation.ring)
    if ring and ring != annotation.ring:
        annotation = propose_occlusion(collection.picture(frame).pixels, ring, collection.method)
    if marks.occluders:
        flags = sum(region * np.uint8(label) for label, region in marks.occluders.items())
        annotation = replace(annotation, painted=Raster.of(np.asarray(flags, np.uint8)))
    if marks.upper_lid or marks.lower_lid:
        # These files mark lids and nothing else, so the network's lashes would not be theirs.
        annotation = replace(annotation, painted=Raster(), upper_lid=marks.upper_lid, lower_lid=marks.lower_lid)
    iris = marks.iris if marks.white is None else masks.iris_of(marks.white, polarity, annotation)
    if iris is not None:
        if marks.iris_holds_pupil and ring:
            iris = iris & (ring.pupil.reach(*pixel_grid(whole_box(annotation.size))) > 1)
        annotation = masks.with_exact_mask(annotation, iris)
    elif not (marks.pupil or marks.limbus or marks.occluders or marks.upper_lid or marks.lower_lid):
        raise UserError("it marks no iris, pupil, limbus, lid, lash, glint or other occlusion")
    brings_mask = iris is not None or marks.occluders or marks.upper_lid or marks.lower_lid
    return replace(
        annotation,
        origin="import",
        ring_origin="import" if marks.pupil or marks.limbus else "model",
        mask_origin="import" if brings_mask else "model",
    )


def import_preview(collection: Collection, plan: ImportPlan, image: str, polarity: str) -> Bytes:
    frame = collection.frames[image]
    annotation = imported_annotation(collection, frame, plan.paired[image], polarity)
    return thumbnail(figure(collection.picture(frame).grey, annotation), annotation, 280)


def import_changes(
    collection: Collection,
    plan: ImportPlan,
    *,
    polarity: str | None = None,
    replace_work: bool = False,
    accept: bool = False,
    progress: Progress = silently,
) -> tuple[Changes, list[tuple[str, str]]]:
    """The changes to apply, and the files that could not be used, each with its cause."""
    polarity = polarity or plan.polarity
    if polarity is None:
        raise UserError(f"The masks do not show what white means. Give --polarity: {', '.join(masks.POLARITIES)}.")
    protected = set() if replace_work else set(plan.protected(collection))
    changes: Changes = {}
    failures = []
    for image in reporting([image for image in plan.paired if image not in protected], "Importing", progress):
        frame, entries = collection.frames[image], plan.paired[image]
        try:
            annotation = imported_annotation(collection, frame, entries, polarity)
        except UserError as error:
            failures.append((", ".join(entry.source for entry in entries), str(error)))
        else:
            review = "accepted" if accept else "proposed"
            changes |= freeze(collection, frame, annotation, "import", edited=True, review=review, unseen=True)
    return changes, failures
