"""Brings another person's revisions into the project: first a plan to look at, then one transaction."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from iris_core.dataset.content import split_picture_id
from iris_core.errors import UserError
from iris_core.progress import Progress, silently
from iris_core.project import assignment, history, regrouping
from iris_core.project.archive import MALFORMED, Archive
from iris_core.project.assignment import Assignment
from iris_core.project.bulk import without_collecting
from iris_core.project.collection import Collection
from iris_core.project.following import renames
from iris_core.project.history import Revision
from iris_core.project.places import picture_of, place_foreign
from iris_core.project.saver import to_put
from iris_core.project.state import UNTOUCHED, FrameState
from iris_core.turns import in_turns
from iris_core.wording import counted
from iris_core.workflows.teamwork import foreign
from iris_core.workflows.teamwork.sharing import ASSIGNED, with_assignments

_MERGES = "merges"  # the setting from which merges are undone
_UNDOABLE = 10


@dataclass
class Merge:
    source: Path
    revisions: list[Revision] = field(default_factory=list)  # those that the project lacks
    annotations: dict[str, tuple[str, bytes]] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)  # of the threads that are new
    settings: dict[str, Any] = field(default_factory=dict)
    frames: dict[str, tuple[FrameState, FrameState]] = field(default_factory=dict)  # before and after, by image
    remarks: list[str] = field(default_factory=list)  # on whatever cannot simply be taken over

    @property
    def is_empty(self) -> bool:
        return not (self.revisions or self.settings)

    @property
    def disputed(self) -> list[str]:
        return [image for image, (_, after) in self.frames.items() if after.review == "disputed"]

    def summary(self) -> str:
        if self.is_empty:
            return f"{self.source.name} holds nothing that this project lacks."
        authors = ", ".join(sorted({revision.author for revision in self.revisions} - {""})) or "nobody named"
        reviews = Counter(after.review for _, after in self.frames.values())
        outcomes = "".join(f" {review.capitalize()}: {count:,}." for review, count in sorted(reviews.items()))
        revisions, frames = counted(len(self.revisions), "revision"), counted(len(self.frames), "frame")
        return f"{revisions} by {authors}, on {frames}.{outcomes}"


def merge(collection: Collection, other: str | PathLike[str], *, progress: Progress = silently) -> Merge:
    """Merge a project's folder or a share's file, which is only read."""
    plan = plan_merge(collection, Path(other), progress)
    apply_merge(collection, plan)
    return plan


@without_collecting()
def plan_merge(collection: Collection, other: Path, progress: Progress = silently) -> Merge:
    store = collection.store
    store.require_writable()
    archive = foreign.open_other(other.absolute(), collection.folder)
    plan = Merge(other)
    threads: dict[str, dict[str, Revision]] = defaultdict(dict)
    held = {name: revision for revisions in in_turns(store.threads.values()) for name, revision in revisions.items()}
    for revision in in_turns(archive.revisions):
        threads[revision.thread][revision.id] = revision
        known = held.get(revision.id)
        if known and (known.thread, known.picture) != (revision.thread, revision.picture):
            raise foreign.damaged(archive.path)
        # A visit's revision grows until the visit ends.
        if known is None or revision.time > known.time:
            plan.revisions.append(revision)
    for thread, revisions in in_turns(threads.items()):
        picture = picture_of(revisions | store.threads.get(thread, {}))
        if not all(picture.startswith(split_picture_id(own.picture)[0]) for own in revisions.values()):
            raise foreign.damaged(archive.path)
    plan.annotations = foreign.checked_annotations(archive, plan.revisions)
    new = {thread: revisions for thread, revisions in threads.items() if thread not in store.threads}
    plan.places = place_foreign(new, archive.folders.values(), collection.contents, progress)
    foresee_frames(plan, collection)
    try:
        _unite_settings(plan, collection, archive, progress)
    except MALFORMED as error:
        raise foreign.damaged(archive.path) from error
    return plan


def foresee_frames(plan: Merge, collection: Collection) -> None:
    """Fill in what the plan's revisions would do to each frame."""
    arriving: dict[str, dict[str, Revision]] = defaultdict(dict)
    absent = set()
    for revision in in_turns(plan.revisions):
        frame = collection.contents.frame_in(
            plan.places.get(revision.thread, ""), split_picture_id(revision.picture)[1]
        )
        image = frame.image if frame else collection.binding.image_of(revision.thread)
        if image:
            arriving[image][revision.id] = revision
        else:
            absent.add(revision.image)
    for image, revisions in in_turns(arriving.items()):
        together = list(({own.id: own for own in collection.binding.revisions(image)} | revisions).values())
        after = history.present(together)
        plan.frames[image] = collection.binding.states.get(image, UNTOUCHED), after
        eyes = {revision.state.eye for revision in history.standing(together, "eye")} - {""} if after.eye else set()
        if len(eyes) > 1:
            plan.remarks.append(f"{image} was moved to {' and to '.join(sorted(eyes))}. The later, {after.eye}, holds.")
    if absent:
        plan.remarks.append(
            f"The work on {counted(len(absent), 'picture')} that this folder lacks, such as {min(absent)}, "
            "is kept until they turn up."
        )
    newly_pinned = {image for image, (before, after) in plan.frames.items() if after.pinned and not before.pinned}
    for sequence in collection.sequences if newly_pinned and not collection.settings.group_size else ():
        states = {own.image: plan.frames.get(own.image, [collection.state(own)])[-1] for own in sequence.frames}
        pins = [image for image, state in states.items() if state.pinned]
        if len(pins) > 1 and newly_pinned.intersection(pins):
            plan.remarks.append(f"{' and '.join(pins)} are all pinned. The first is the choice until one is unpinned.")


def _unite_settings(plan: Merge, collection: Collection, archive: Archive, progress: Progress) -> None:
    united: dict[str, Any] = {}
    for setting in ("classes", "tags"):
        ours = {entry["name"]: entry for entry in collection.recall(setting, [])}
        keys = {entry.get("key") for entry in ours.values()}
        new = [entry for entry in foreign.named_list(archive, setting) if entry["name"] not in ours]
        if new:
            united[setting] = [*ours.values(), *(own | {"key": ""} if own.get("key") in keys else own for own in new)]
    if assignment.SETTING in archive.settings:
        given = Assignment.from_stored(archive.settings[assignment.SETTING])
        united[ASSIGNED] = with_assignments(collection.recall(ASSIGNED, {}), [given])
    manifest = dict(collection.settings.manifest)
    for record in archive.folders.values():
        if theirs := {str(image): str(eye) for image, eye in record.settings.get("manifest", {}).items()}:
            images = regrouping.renamed_images(collection.frames, renames(record.files, collection.contents, progress))
            theirs = regrouping.renamed_manifest(theirs, images)
            if differing := [image for image, eye in theirs.items() if manifest.get(image, eye) != eye]:
                count = counted(len(differing), "image")
                plan.remarks.append(f"The manifests differ on {count}, such as {differing[0]}. This project's holds.")
            manifest = {image: eye for image, eye in theirs.items() if image in collection.frames} | manifest
        pattern = str(record.settings.get("pattern", ""))
        if pattern not in ("", collection.settings.pattern):
            plan.remarks.append(f"Their names are grouped by the pattern {pattern}, which is not taken over.")
    if manifest:
        united["manifest"] = manifest
    plan.settings = {name: value for name, value in united.items() if value != collection.recall(name)}


@without_collecting()
def apply_merge(collection: Collection, plan: Merge) -> None:
    """It reaches the disk whole or not at all."""
    store = collection.store
    store.require_writable()
    if plan.is_empty:
        return
    record = {
        "source": plan.source.name,
        "revisions": [own.id for own in plan.revisions if own.id not in store.threads.get(own.thread, ())],
        "settings": {
            name: {"before": collection.recall(name), "after": value} for name, value in plan.settings.items()
        },
    }
    with store.together():
        store.write(to_put("annotations", [(name, *row) for name, row in plan.annotations.items()]))
        store.add(plan.revisions)
        store.place(plan.places)
        for name, value in plan.settings.items():
            store.set(name, value)
        store.set(_MERGES, [*collection.recall(_MERGES, []), record][-_UNDOABLE:])
    collection.rebind()


@without_collecting()
def undo_merge(collection: Collection) -> str:
    """Take back the last merge, but for frames that have been changed here since. Returns what happened, in words."""
    store = collection.store
    store.require_writable()
    if not collection.recall(_MERGES):
        raise UserError("There is no merge to undo.")
    *earlier, record = collection.recall(_MERGES)
    merged = set(record["revisions"])
    unwanted: dict[str, Revision] = {}
    kept = set()
    touched = [thread for thread, revisions in store.threads.items() if not merged.isdisjoint(revisions)]
    for thread in in_turns(touched):
        revisions = collection.binding.companions(thread)
        later = {own.id for own in revisions if own.id not in merged and merged & history.ancestors([own], revisions)}
        if later and history.present(revisions) != history.present([own for own in revisions if own.id not in later]):
            kept.add(collection.binding.image_of(thread) or thread)
        else:
            unwanted |= {own.id: own for own in revisions if own.id in merged or own.id in later}
    with store.together():
        store.remove(list(unwanted.values()))
        for name, values in record["settings"].items():
            # The frames that are kept may use the merged classes and tags.
            if collection.recall(name) == values["after"] and not (kept and name in ("classes", "tags")):
                store.set(name, values["before"] or type(values["after"])())
        store.set(_MERGES, earlier)
    collection.rebind()
    remark = f" It stays on {counted(len(kept), 'frame')} that had been changed since." if kept else ""
    return f"Undid the merge of {record['source']}.{remark}"
