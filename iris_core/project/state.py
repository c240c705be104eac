"""What people have decided about a frame, and a change to that."""

from typing import Any, Literal, NamedTuple

Review = Literal["proposed", "accepted", "rejected", "disputed"]
Action = Literal[
    "edit", "accept", "reject", "reopen", "reset", "note", "tag", "pin", "move",
    "copy", "import", "restore", "undo", "settle", "rename", "migrate",
]  # fmt: skip


class FrameState(NamedTuple):
    annotation: str = ""  # the id of its frozen annotation; empty while the proposal stands
    shape: str = ""  # that annotation's `shape_id`
    review: Review = "proposed"
    edited: bool = False
    unseen: bool = False  # the review came with an import, so nobody here has looked at the frame
    blind: bool = False  # it was marked with the proposal hidden
    author: str = ""  # who last marked or reviewed it
    changed_at: str = ""
    rivals: tuple[str, ...] = ()  # while it is disputed: the revisions that hold the versions
    pinned: bool = False
    note: str = ""
    eye: str = ""  # set when the frame was moved to another sequence
    tags: tuple[str, ...] = ()

    @property
    def is_untouched(self) -> bool:
        """Nobody has marked or judged the frame, so a machine may propose for it."""
        return self.review == "proposed" and not self.edited

    @property
    def awaits_a_look(self) -> bool:
        return self.review in ("proposed", "disputed") or (self.review == "accepted" and self.unseen)


UNTOUCHED = FrameState()

# The parts of a state that change, and merge, independently.
ASPECTS = {
    "marks": ("annotation", "shape", "review", "edited", "unseen", "blind", "author", "changed_at", "rivals"),
    "pin": ("pinned",),
    "note": ("note",),
    "eye": ("eye",),
    "tags": ("tags",),
}


def aspect_of(state: FrameState, aspect: str) -> dict[str, Any]:
    return {field: getattr(state, field) for field in ASPECTS[aspect]}


def changed_aspects(before: FrameState, after: FrameState) -> tuple[str, ...]:
    return tuple(aspect for aspect in ASPECTS if aspect_of(before, aspect) != aspect_of(after, aspect))


class Change(NamedTuple):
    """A new state for one file's picture. It stays with that picture whatever becomes of the file's name."""

    thread: str
    picture: str
    state: FrameState
    action: Action


Changes = dict[str, Change]  # by the image's name when the change was made
