"""The part of a collection that one person was given."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from iris_core.dataset.content import split_picture_id
from iris_core.progress import Progress
from iris_core.project.contents import Contents
from iris_core.project.following import find_again

SETTING = "assignment"


class AssignedFrame(NamedTuple):
    file: str  # its name where it was shared out
    picture: str
    eye: str
    blind: bool


@dataclass(frozen=True)
class Assignment:
    person: str
    frames: tuple[AssignedFrame, ...]

    def to_stored(self) -> dict[str, Any]:
        return {"person": self.person, "frames": [frame._asdict() for frame in self.frames]}

    @staticmethod
    def from_stored(stored: dict[str, Any]) -> "Assignment":
        frames = (
            AssignedFrame(str(own["file"]), str(own["picture"]), str(own["eye"]), bool(own["blind"]))
            for own in stored["frames"]
        )
        return Assignment(str(stored["person"]), tuple(frames))

    def among(self, contents: Contents, progress: Progress) -> dict[str, AssignedFrame]:
        """By the names that the pictures have here. Those that are not here are left out."""
        files = {frame: (frame.file, split_picture_id(frame.picture)[0]) for frame in self.frames}
        names = find_again(files.values(), {}, contents, progress)
        found = {}
        for assigned, file in files.items():
            if frame := contents.frame_in(names.get(file, ""), split_picture_id(assigned.picture)[1]):
                found[frame.image] = assigned
        return found
