"""Revisions, and the present state that follows from a set of them, whatever their order."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from iris_core.project.state import UNTOUCHED, Action, FrameState, aspect_of


class Revision(NamedTuple):
    id: str
    thread: str  # the revisions that began on one file; two equal files have a thread each
    picture: str
    image: str  # the frame's name at the time
    parents: tuple[str, ...]
    author: str
    time: str  # UTC
    action: Action
    aspects: tuple[str, ...]  # those of `state.ASPECTS` that this revision set
    state: FrameState


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def in_order(revisions: Iterable[Revision]) -> list[Revision]:
    """Oldest first."""
    return sorted(revisions, key=lambda revision: (revision.time, revision.id))


def heads(revisions: Sequence[Revision]) -> list[Revision]:
    """The revisions that no other continues."""
    return in_order(_heads(revisions))


def _heads(revisions: Sequence[Revision]) -> list[Revision]:
    continued = {parent for revision in revisions for parent in revision.parents}
    return [revision for revision in revisions if revision.id not in continued]


def present(revisions: Sequence[Revision]) -> FrameState:
    """One frame's state. Where people worked side by side, what each of them set is combined."""
    if len(revisions) == 1:
        return revisions[0].state
    latest = _heads(revisions)
    if len(latest) < 2:
        return latest[0].state if latest else UNTOUCHED
    pins, notes, eyes, tags = (standing(revisions, aspect) for aspect in ("pin", "note", "eye", "tags"))
    return _combined_marks(versions(revisions))._replace(
        pinned=any(revision.state.pinned for revision in pins),
        note=" | ".join(dict.fromkeys(revision.state.note for revision in notes if revision.state.note)),
        eye=next((revision.state.eye for revision in reversed(eyes) if revision.state.eye), ""),
        tags=tuple(sorted({tag for revision in tags for tag in revision.state.tags})),
    )


def standing(revisions: Sequence[Revision], aspect: str) -> list[Revision]:
    """The revisions that set `aspect`, less those that a later one of their own line overrode."""
    return _not_continued([revision for revision in revisions if aspect in revision.aspects], revisions)


def versions(revisions: Sequence[Revision]) -> list[Revision]:
    """People's standing marks and verdicts on one frame, oldest first."""
    by_id = {revision.id: revision for revision in revisions}
    found = {
        name: by_id[name]
        for revision in standing(revisions, "marks")
        for name in revision.state.rivals or (revision.id,)
        if name in by_id
    }
    remaining = _not_continued(list(found.values()), revisions)
    # A proposal that was only frozen, copied to or imported holds off nobody's work.
    return [revision for revision in remaining if not revision.state.is_untouched] or remaining[-1:]


def ancestors(of: Iterable[Revision], revisions: Sequence[Revision]) -> set[str]:
    parents = {revision.id: revision.parents for revision in revisions}
    found: set[str] = set()
    waiting = [parent for revision in of for parent in revision.parents]
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            waiting += parents.get(name, ())
    return found


def _not_continued(candidates: list[Revision], revisions: Sequence[Revision]) -> list[Revision]:
    continued = ancestors(candidates, revisions)
    # Format 1 kept no parents, but one person's later row for a frame continues their earlier one.
    migrated = in_order(revision for revision in revisions if revision.action == "migrate")
    last_time = {(revision.thread, revision.author): revision.time for revision in migrated}
    continued |= {revision.id for revision in migrated if revision.time < last_time[revision.thread, revision.author]}
    return in_order(revision for revision in candidates if revision.id not in continued)


def _combined_marks(rivals: list[Revision]) -> FrameState:
    if not rivals:
        return UNTOUCHED
    states = [revision.state for revision in rivals]
    accepted = [state for state in states if state.review == "accepted"]
    marks = aspect_of((accepted or states)[-1], "marks")
    state = UNTOUCHED._replace(**marks)
    rejections = sum(state.review == "rejected" for state in states)
    agree = rejections == len(states) if rejections else len({state.shape for state in states}) == 1
    if agree:
        return state
    return state._replace(review="disputed", rivals=tuple(revision.id for revision in rivals))
