"""Finds what a file or folder offers to import. What each file is follows from its name."""

import json
import re
from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from iris_core.arrays import Size
from iris_core.dataset.scan import IMAGE_SUFFIXES, PassedOver, printable, walk
from iris_core.errors import UserError
from iris_core.formats import circles, coco, labelme, osiris
from iris_core.formats.incoming import Incoming, Marks, parsing, require_size
from iris_core.formats.pairing import stem_of
from iris_core.formats.tables import read_text
from iris_core.formats.value_maps import read_value_map
from iris_core.progress import Progress, reporting

_MASK_ENDING = re.compile(r"[_.-](mask|gt|truth|labels?|seg|classes)$", re.IGNORECASE)
_PUPIL_MASK = re.compile(r"(^|/)pupils?/", re.IGNORECASE)
_OSIRIS_BY_PRODUCT = re.compile(r"_(imno|mano|segm|code)$")
_WHITE_IS_PUPIL = {"0": "ignore", "1": "pupil", "255": "pupil"}
_IRISSEG_PARTS = ("inner", "outer", "upper", "lower")


@dataclass
class Offer:
    entries: list[Incoming] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # a file, and why
    passed_over: PassedOver = field(default_factory=PassedOver)


def offer_of(source: Path, images: Container[Path], progress: Progress) -> Offer:
    """`images` are the collection's own files, which are no masks of themselves."""
    offer = Offer()
    if not source.is_dir():
        try:
            offer.entries = entries_of(source.name, source, osiris.images_by_stem(source.parent)) or []
        except UserError as error:
            raise UserError(f"Cannot import {source.name}: {error}") from error
        return offer
    renamed = osiris.images_by_stem(source)
    files = [(printable(name), Path(entry.path)) for name, entry in walk(source, offer.passed_over, skip_exports=False)]
    for name, path in reporting(files, "Reading", progress):
        is_picture = path.absolute() in images and not _MASK_ENDING.search(path.stem)
        if is_picture or (renamed and not re.search(r"_(para\.txt|mask\.bmp)$", name)):
            continue
        try:
            entries = entries_of(name, path, renamed)
        except UserError as error:
            offer.skipped.append((name, str(error)))
            continue
        if entries is None:
            offer.passed_over.add_file(name)
        offer.entries += entries or []
    # Labelling tools export their copies of the pictures beside the shapes.
    drawn_on = {stem_of(entry.name) for entry in offer.entries if entry.kind == "shapes"}
    offer.entries = [
        entry
        for entry in offer.entries
        if not (entry.kind == "mask" and stem_of(entry.name) in drawn_on and _is_picture(source / entry.source))
    ]
    return offer


def _is_picture(path: Path) -> bool:
    if path.suffix.lower() in (".jpg", ".jpeg"):  # a dark one can pass for a mask, and no tool saves masks so
        return True
    try:
        read_value_map(path)
    except UserError:
        return True
    return False


def entries_of(name: str, path: Path, renamed: dict[str, str]) -> list[Incoming] | None:
    """None for a file of no kind that is imported. `renamed` has the images that OSIRIS knows by other stems."""
    stem, _, suffix = name.rpartition(".")
    suffix, part = suffix.lower(), stem.rpartition(".")[2].lower()
    if suffix in IMAGE_SUFFIXES:
        if _OSIRIS_BY_PRODUCT.search(stem):
            return []
        bare = _MASK_ENDING.sub("", stem)
        image = renamed.get(bare, f"{bare}.{suffix}")
        if _PUPIL_MASK.search(stem):
            return [Incoming(image, "pupil mask", name, mask_reader(path, _WHITE_IS_PUPIL))]
        return [Incoming(image, "mask", name, mask_reader(path))]
    if suffix in ("csv", "tsv"):
        return circles.table_entries(path)
    if suffix == "ini":
        return [Incoming(stem, "circles", name, partial(circles.read_irisparsenet, path))]
    if suffix == "txt" and stem.lower().endswith("_para"):
        bare = stem[: -len("_para")]
        return [Incoming(renamed.get(bare, bare), "circles", name, partial(osiris.read_parameters, path))]
    if suffix == "txt" and part in _IRISSEG_PARTS:
        return [Incoming(stem.rpartition(".")[0], f"IRISSEG {part}", name, partial(circles.read_irisseg, part, path))]
    if suffix == "json":
        with parsing("JSON"):
            content = json.loads(read_text(path))
            if "shapes" in content:
                return [labelme.entry(content, name, path)]
            return coco.entries(content, name) if "annotations" in content else None
    return None


def mask_reader(path: Path, meanings: dict[str, str] | None = None) -> Callable[[Size, Marks], None]:
    """With `meanings` where the format says what the values are."""

    def read(size: Size, marks: Marks) -> None:
        found = read_value_map(path)
        require_size(found.places.shape, size)
        marks.value_maps.append(replace(found, meanings=meanings))

    return read
