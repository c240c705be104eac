"""Which file goes with which image, and what the masks' values seem to mean."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from iris_core.dataset.content import split_picture_id
from iris_core.errors import UserError
from iris_core.formats import masks
from iris_core.formats.incoming import Incoming, Marks
from iris_core.formats.own_export import export_around, offer_of_export
from iris_core.formats.pairing import folders_conflict, look_alike, pair_names, stem_of
from iris_core.formats.shapes import meaning_of, plain_name
from iris_core.formats.sources import offer_of
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection

_SAMPLED_MASKS = 24
_PICTURE_ID = re.compile(r"[0-9a-f-]+(#[0-9]{1,9})?")


@dataclass
class ImportPlan:
    paired: dict[str, list[Incoming]] = field(default_factory=dict)  # by image
    skipped: list[tuple[str, str]] = field(default_factory=list)  # source, and why
    ambiguous: list[tuple[str, str]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    values: tuple[str, ...] = ()  # those of the mask files that were sampled
    meanings: masks.Meanings = field(default_factory=dict)  # of the values on which those files agree
    unknown_labels: list[str] = field(default_factory=list)
    is_unclear: bool = False  # there are mask files, and none shows what its values mean

    @property
    def polarity(self) -> str | None:
        """What white means, if the masks are black and white and agree on it."""
        return masks.polarity_of(self.meanings) if len(self.meanings) == len(self.values) else None

    def protected(self, collection: Collection) -> list[str]:
        """The paired images that hold a person's work. An earlier import that nobody has looked at is none."""
        states = {image: collection.state(collection.frames[image]) for image in self.paired}
        return [
            image
            for image, state in states.items()
            if not (state.is_untouched or (state.unseen and state.review == "proposed"))
        ]


def plan_import(collection: Collection, source: Path, progress: Progress = silently) -> ImportPlan:
    """`source` is a file or a folder. Nothing is changed."""
    if not source.exists():
        raise UserError(f"{source} does not exist.")
    export = export_around(source)
    if export:
        offer, source_folder = offer_of_export(export, source, progress), ""
    else:
        pictures = {collection.folder / frame.file for frame in collection.frames.values()}
        offer = offer_of(source, pictures, progress)
        source_folder = (source if source.is_dir() else source.parent).resolve().name
    plan = ImportPlan(skipped=offer.skipped, notices=offer.passed_over.notices())
    if not offer.entries and not offer.skipped:
        raise UserError(" ".join([f"{source} holds no masks, circles, labelme or COCO files.", *plan.notices]))

    by_kind: dict[str, list[Incoming]] = defaultdict(list)
    for entry in _following_renames(offer.entries, collection, progress):
        by_kind[entry.kind].append(entry)
    for entries in by_kind.values():
        _pair(plan, entries, collection, source_folder)
    plan.paired = {image: plan.paired[image] for image in collection.frames if image in plan.paired}
    known = set(map(plain_name, project_classes(collection)))
    labels = {label for entries in plan.paired.values() for entry in entries for label in entry.labels}
    plan.unknown_labels = sorted(own for own in labels if not meaning_of(own, {}) and plain_name(own) not in known)
    _sample_masks(plan, collection, progress)
    return plan


def project_classes(collection: Collection) -> dict[str, bool]:
    """The project's own classes by name, and whether each hides the iris."""
    return {own["name"]: own.get("hides_iris", True) for own in collection.recall("classes", [])}


def _following_renames(entries: list[Incoming], collection: Collection, progress: Progress) -> list[Incoming]:
    """Our own files say which picture they mark, so they find it under any name."""
    pictures = {entry.name: entry.picture for entry in entries if _PICTURE_ID.fullmatch(entry.picture)}
    lost = {
        name: picture
        for name, picture in reporting(pictures.items(), "Pairing", progress)
        if name not in collection.frames or collection.picture_id(collection.frames[name]) != picture
    }
    if not lost:
        return entries
    collection.contents.digests_among({split_picture_id(picture)[0] for picture in lost.values()}, progress)
    taken = pictures.keys() - lost.keys()
    new_names = {}
    for name, picture in lost.items():
        free = [frame.image for frame in collection.contents.frames_showing(picture) if frame.image not in taken]
        if free:
            new_names[name] = next((image for image in free if stem_of(image) == stem_of(name)), free[0])
            taken.add(new_names[name])
    displaced = taken & lost.keys() - new_names.keys()  # their picture is gone, and another's marks take the name
    return [replace(own, name=new_names.get(own.name, own.name)) for own in entries if own.name not in displaced]


def _pair(plan: ImportPlan, entries: list[Incoming], collection: Collection, source_folder: str) -> None:
    stems = {stem_of(image) for image in collection.frames} if any(entry.own_name for entry in entries) else set()
    sound = []
    for entry in entries:
        if _contradicts_itself(entry, stems):
            plan.skipped.append(
                (entry.source, f"it is named for {entry.own_name}, but says that it marks {entry.name}")
            )
        else:
            sound.append(entry)
    counts = Counter(entry.name for entry in sound)
    pairing = pair_names(counts, collection.frames, names_in=source_folder, images_in=collection.folder.resolve().name)
    for entry in sound:
        if entry.name in pairing.unmatched:
            plan.skipped.append((entry.source, pairing.unmatched[entry.name]))
        elif entry.name in pairing.ambiguous or counts[entry.name] > 1:
            plan.ambiguous.append((entry.source, pairing.ambiguous.get(entry.name, f"{entry.name} is given twice")))
        else:
            plan.paired.setdefault(pairing.images[entry.name], []).append(entry)


def _contradicts_itself(entry: Incoming, stems: set[str]) -> bool:
    """The file is called as one image, and names another inside."""
    if not entry.own_name:
        return False
    own, inner = stem_of(entry.own_name), stem_of(entry.name)
    return folders_conflict(entry.own_name, entry.name) if own == inner else own in stems or look_alike(own, inner)


def _sample_masks(plan: ImportPlan, collection: Collection, progress: Progress) -> None:
    files = [(image, entry) for image, entries in plan.paired.items() for entry in entries if entry.kind == "mask"]
    values: dict[str, None] = {}
    readings = []
    for image, entry in reporting(files[:: len(files) // _SAMPLED_MASKS + 1], "Looking at the masks", progress):
        proposal, marks = collection.proposal(collection.frames[image]).annotation, Marks()
        try:
            entry.read(proposal.size, marks)
        except UserError:
            continue  # the import itself reports it
        for found in marks.value_maps:
            if len(found.values) > 1:
                values |= dict.fromkeys(found.values)
            readings.append(masks.infer(found, proposal))
    plan.values = tuple(sorted(values, key=masks.darkest_first))
    plan.meanings = masks.agreed(filter(None, readings))
    plan.is_unclear = bool(values) and not any(readings)
