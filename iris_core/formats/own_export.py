"""Imports an export of ours, or a part of one, with what its frames.csv says of each frame."""

import json
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from iris_core.arrays import Size
from iris_core.dataset.scan import EXPORT_MARKER, walk
from iris_core.errors import UserError
from iris_core.formats import circles, coco, labelme, osiris
from iris_core.formats.checksums import CHECKSUMS, read_checksums, require_intact
from iris_core.formats.incoming import Incoming, Marks, parsing, require_size
from iris_core.formats.masks import OUR_CLASSES, regions
from iris_core.formats.shapes import IGNORED, UNCLASSED, Shape
from iris_core.formats.sources import Offer, mask_reader
from iris_core.formats.tables import read_text
from iris_core.formats.value_maps import read_value_map
from iris_core.progress import Progress, reporting

UNFINISHED = "EXPORT-INCOMPLETE.txt"
OWN_CLASSES = "own-classes"

_PRODUCTS = ("coco.json", "labelme", "classes", "masks", "osiris", "occlusion")  # the fullest first
_VIEWS = ("chosen", "unwrapped", "overlays", "templates", "matrices")
_WHITE_IS_IRIS = {"0": IGNORED, "255": "iris"}
_MEANINGS = {"classes": OUR_CLASSES, "masks": _WHITE_IS_IRIS, "occlusion": {"0": IGNORED, "255": UNCLASSED}}


def export_around(source: Path) -> Path | None:
    """The top folder of our export, if `source` is that or lies in one of its products."""
    source = source.resolve()
    for folder in (source, *source.parents):
        if (folder / UNFINISHED).is_file() and (folder / EXPORT_MARKER).is_file():
            raise UserError(f"The export in {folder} is incomplete. Run it again before you import it.")
        if (folder / "export.json").is_file() and (folder / "frames.csv").is_file():
            return (
                folder
                if source == folder or source.relative_to(folder).parts[0] in (*_PRODUCTS, *_VIEWS, OWN_CLASSES)
                else None
            )
    return None


def offer_of_export(top: Path, source: Path, progress: Progress) -> Offer:
    """For each frame, its row and one file of marks: one that was changed since the export, or else the fullest."""
    part = source.resolve().relative_to(top)
    if part.parts and part.parts[0] not in _PRODUCTS:
        raise UserError(f"{part.parts[0]} does not hold whole masks. Import the export's top folder, {top}.")
    is_published = (top / CHECKSUMS).exists()
    if is_published:
        require_intact(top, progress)
    offer = Offer()
    checksums = {} if is_published else _checksums(top)
    renamed = osiris.images_by_stem(top / "osiris")
    files = [(part / name).as_posix() for name, _ in walk(source, skip_exports=False)] if source.is_dir() else []
    unchanged: dict[str, list[Incoming]] = defaultdict(list)
    changed: dict[str, list[Incoming]] = defaultdict(list)
    if is_published:
        listed = read_checksums(top / CHECKSUMS)
        files = [name for name in files if name in listed]
    layers = _layers(top, [name for name in files if name.startswith(f"{OWN_CLASSES}/")])
    marked = [name for name in files or [part.as_posix()] if name.partition("/")[0] in _PRODUCTS]
    marked.sort(key=lambda name: _PRODUCTS.index(name.partition("/")[0]))
    for name in reporting(marked, "Reading", progress):
        try:
            entries = _entries(top / name, name, renamed)
            is_changed = bool(entries and checksums) and zlib.crc32((top / name).read_bytes()) != checksums.get(name)
        except (UserError, OSError) as error:
            offer.skipped.append((name, str(error)))
            continue
        for entry in entries:
            (changed if is_changed else unchanged)[entry.name].append(entry)

    folder = "/".join((*part.parts[1:], ""))
    rows = {row.name.removeprefix("./"): row for row in circles.table_entries(top / "frames.csv")}
    for image, row in rows.items():
        stem = image.rpartition(".")[0]  # an earlier version's OSIRIS files bear this name
        # Two changed files for one image both go on, so that they are reported as ambiguous.
        edited = changed.pop(image, []) + changed.pop(stem, [])
        entries = edited or (unchanged[image] + unchanged[stem])[:1]
        if entries or image.startswith(folder):
            offer.entries.append(replace(row, name=image, read=partial(_read_row, row, bool(edited))))
            offer.entries += [replace(entry, name=image, kind="export") for entry in entries]
            if entries and entries[0].kind == "mask":
                offer.entries += layers.get(image, [])
    offer.skipped += [(entry.source, "frames.csv has no row for it") for own in changed.values() for entry in own]
    return offer


def _read_row(row: Incoming, has_other_marks: bool, size: Size, marks: Marks) -> None:
    row.read(size, marks)
    if has_other_marks and marks.provenance:
        marks.provenance = marks.provenance.for_other_marks()


def _entries(path: Path, name: str, renamed: dict[str, str]) -> list[Incoming]:
    product, _, rest = name.partition("/")
    if product == "coco.json":
        with parsing("JSON"):
            return coco.entries(json.loads(read_text(path)), name)
    if product == "labelme" and rest.endswith(".json"):
        with parsing("labelme JSON"):
            entry = labelme.entry(json.loads(read_text(path)), name, path)
        return [replace(entry, name=rest.removesuffix(".json"), own_name="")]
    if product == "osiris" and rest.endswith("_mask.bmp"):
        stem = rest.removesuffix("_mask.bmp")
        return [Incoming(renamed.get(stem, stem), "mask", name, mask_reader(path, _WHITE_IS_IRIS))]
    if product in _MEANINGS and rest.endswith(".png"):
        return [Incoming(rest.removesuffix(".png"), "mask", name, mask_reader(path, _MEANINGS[product]))]
    return []


def class_folder(name: str) -> str:
    """The folder for one of a project's own classes, whose name may be any text."""
    return f"{OWN_CLASSES}/{quote(name, safe='').replace('.', '%2E')}"


def _layers(top: Path, files: list[str]) -> dict[str, list[Incoming]]:
    """By image."""

    def read(path: Path, name: str, hides_iris: bool, size: Size, marks: Marks) -> None:
        found = read_value_map(path)
        require_size(found.places.shape, size)
        marks.own_classes[name] = hides_iris
        marks.shapes.append(Shape(name, regions(found, _WHITE_IS_IRIS)["iris"]))

    with parsing("JSON"):
        classes = json.loads(read_text(top / "export.json")).get("own_classes", {})
        by_folder = {class_folder(name): (name, bool(hides_iris)) for name, hides_iris in classes.items()}
    layers: dict[str, list[Incoming]] = defaultdict(list)
    for file in files:
        folder = "/".join(file.split("/")[:2])
        if folder in by_folder:
            image = file.removeprefix(f"{folder}/").removesuffix(".png")
            layers[image].append(Incoming(image, folder, file, partial(read, top / file, *by_folder[folder])))
    return layers


def _checksums(top: Path) -> dict[str, int]:
    """Empty where the hidden ledger was left behind in copying."""
    try:
        return dict(json.loads((top / EXPORT_MARKER).read_bytes())["export"])
    except (OSError, ValueError, LookupError, TypeError):
        return {}
