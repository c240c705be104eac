"""What a person has decided about a frame, and a project's settings."""

from dataclasses import dataclass, field
from typing import Literal

from iris_core.choice.selection import DEFAULT_STRATEGY

Review = Literal["proposed", "accepted", "rejected"]


@dataclass(frozen=True, slots=True)
class Work:
    id: str = ""  # stays with the frame when its file is renamed
    file_hash: str = ""  # of the picture that was on screen
    file_stamp: str = ""
    review: Review = "proposed"
    edited: bool = False
    pinned: bool = False
    note: str = ""
    eye: str = ""  # set when the frame was moved to another sequence
    annotation: str = ""  # the id of its frozen annotation; empty while the proposal stands
    author: str = ""
    changed_at: str = ""

    @property
    def is_untouched(self) -> bool:
        """Nobody has marked or judged the frame, so a machine may propose for it."""
        return self.review == "proposed" and not self.edited


NO_WORK = Work()
Changes = dict[str, Work]  # by image name


@dataclass(frozen=True)
class Settings:
    strategy: str = DEFAULT_STRATEGY
    group_size: int = 0  # 0: one choice for each sequence
    pattern: str = ""
    manifest: dict[str, str] = field(default_factory=dict)  # image name to eye
    clustering: dict[str, object] | None = None  # the clustering method's options, when it proposes
    habits: str = ""  # the classifier learnt from corrections, as JSON
    distances_file: str = ""
    quality_file: str = ""
