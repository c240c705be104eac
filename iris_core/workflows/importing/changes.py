"""Turns a plan into changes to the project."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from iris_core.errors import UserError
from iris_core.formats import masks
from iris_core.formats.shapes import meaning_of
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.project.state import Changes, FrameState
from iris_core.wording import counted
from iris_core.workflows.batch import analyse_all
from iris_core.workflows.importing.plan import ImportPlan, plan_import
from iris_core.workflows.importing.reading import ReadFrame, ReadingOptions, read_frame
from iris_core.workflows.review import freeze, judged

_BY_THE_PIXELS = ReadingOptions()


class Imported(NamedTuple):
    changes: Changes  # by image
    skipped: list[tuple[str, str]]  # each file that was not used, and why
    doubtful: list[tuple[str, str]]  # each file that was imported but not accepted, and why
    kept: list[str]  # the images on which a person's work stays
    notices: list[str]

    def summary(self) -> str:
        accepted = sum(change.state.review == "accepted" for change in self.changes.values())
        sentences = [f"Imported {counted(len(self.changes), 'frame')}."]
        if accepted:
            sentences.append(f"Accepted as ground truth: {accepted:,}.")
        if self.doubtful:
            sentences.append(f"In doubt, and left to review: {len(self.doubtful):,}.")
        if self.skipped:
            sentences.append(f"Skipped: {len(self.skipped):,}.")
        return " ".join(sentences)

    def details(self) -> list[str]:
        return [
            *self.notices,
            *(f"Not accepted: {source}: {why}." for source, why in self.doubtful),
            *(f"Skipped {source}: {why}." for source, why in self.skipped),
        ]


def import_marks(
    collection: Collection,
    source: str | PathLike[str],
    *,
    polarity: str | None = None,
    mapping: Mapping[str, str] | Mapping[int, str] | None = None,
    add_lashes: bool = False,
    accept: bool = False,
    accept_doubtful: bool = False,
    replace: bool = False,
    progress: Progress = silently,
) -> Imported:
    """Import a file or folder of masks, circles, labelme or COCO files, or an export, and store the result.

    `polarity` says what white means, and `mapping` what values or labels do, such as `{"2": "iris"}`; by default the
    pixels decide. `accept` makes ground truth of the frames that are not in doubt, and `accept_doubtful` of all.
    `replace` overrides people's work. Raises `UserError` if a name is ambiguous or nothing can be imported.
    """
    collection.store.require_writable()
    options = ReadingOptions(polarity, masks.checked_mapping(mapping or {}), add_lashes)
    plan = plan_import(collection, Path(source), progress)
    for file, why in plan.ambiguous:
        raise UserError(f"Nothing was imported, because {file} is ambiguous: {why}.")
    imported = import_changes(
        collection, plan, options, accept=accept, accept_doubtful=accept_doubtful, replace=replace, progress=progress
    )
    if not imported.changes and not imported.kept:
        raise UserError("\n".join(["Nothing was imported.", *imported.details()[:20]]))
    collection.apply(imported.changes)
    return imported


def import_changes(
    collection: Collection,
    plan: ImportPlan,
    options: ReadingOptions = _BY_THE_PIXELS,
    *,
    accept: bool = False,
    accept_doubtful: bool = False,
    replace: bool = False,
    progress: Progress = silently,
) -> Imported:
    """As `import_marks`, for a plan that a person has seen. The changes are left for `Collection.apply`."""
    options.require_clear(plan)
    kept = [] if replace else plan.protected(collection)
    protected = set(kept)
    images = [image for image in plan.paired if image not in protected]
    if len(images) > len(collection.frames) / 2:
        analyse_all(collection, progress=progress)  # the proposals, on all cores
    imported = Imported({}, plan.ambiguous + plan.skipped, [], kept, _notices(plan, options))
    for image in reporting(images, "Importing", progress):
        frame, sources = collection.frames[image], ", ".join(entry.source for entry in plan.paired[image])
        state = collection.state(frame)
        try:
            read = read_frame(collection, plan, image, options)
            if read.provenance and read.provenance.review == "disputed" and not read.has_mask:
                raise UserError("it was disputed, and was exported without a mask")
            if read.provenance and read.provenance.is_proposal and not state.is_untouched:
                kept.append(image)  # a model's output replaces nobody's work, even on request
                continue
            is_trusted = accept_doubtful or not read.doubt
            fields = _fields(read, state, accept=accept or accept_doubtful, is_trusted=is_trusted)
            if read.annotation:
                imported.changes.update(freeze(collection, frame, read.annotation, "import", **fields))
            else:
                imported.changes.update(judged(collection, frame, "import", **fields))
        except UserError as error:
            imported.skipped.append((sources, str(error)))
            continue
        if not is_trusted and fields["review"] == "proposed":
            imported.doubtful.append((sources, read.doubt))
    return imported


def _fields(read: ReadFrame, state: FrameState, *, accept: bool, is_trusted: bool) -> dict[str, Any]:
    """The frame's new state. What an export says of it holds, and `accept` settles only what nobody had judged."""
    accepts = accept and is_trusted and read.annotation is not None
    carried = read.provenance
    tags = tuple(sorted({*state.tags, *read.tags}))
    if carried is None:
        return {"edited": True, "unseen": True, "review": "accepted" if accepts else "proposed", "tags": tags}
    fields: dict[str, Any] = {
        "edited": carried.edited and read.annotation is not None,
        "pinned": carried.pinned or state.pinned,
        "note": state.note if carried.note in state.note else " | ".join(filter(None, (state.note, carried.note))),
        "tags": tags,
    }
    review = carried.review
    # An acceptance was of a mask, and does not pass to the one that the network supplies here.
    if review == "disputed" or (review == "accepted" and not (is_trusted and read.has_mask)):
        review = "proposed"
    if accepts and review == "proposed" and carried.review != "disputed":
        return fields | {"review": "accepted", "unseen": True}
    if carried.author or carried.is_proposal:
        fields |= {"author": carried.author, "changed_at": carried.changed_at}
    return fields | {"review": review, "pinned": fields["pinned"] and review != "rejected"}


def _notices(plan: ImportPlan, options: ReadingOptions) -> list[str]:
    notices = list(plan.notices)
    if plan.meanings and not options.polarity:
        given = {value: options.mapping[value] for value in plan.values if value in options.mapping}
        notices.append(f"The masks' values were read as: {masks.describe(masks.overridden(plan.meanings, given))}.")
    unknown = [label for label in plan.unknown_labels if meaning_of(label, options.mapping) is None]
    if unknown:
        notices.append(f"Unknown labels were left out: {', '.join(unknown)}. Map them, as in {unknown[0]}=other.")
    return notices
