"""A collection's sequences, kept up to date as people move frames."""

from collections.abc import Mapping
from functools import cached_property

from iris_core.dataset.frames import Frame
from iris_core.dataset.layouts import group_frames, present_name


class Groups:
    def __init__(
        self,
        frames: Mapping[str, Frame],
        *,
        listed: Mapping[str, str],
        pattern: str,
        by_iris: Mapping[str, str],
        moved: Mapping[str, str],
    ) -> None:
        """`listed`, `by_iris` and `moved` give eyes by image. `moved` outranks all else."""
        self._frames, self._by_iris = frames, by_iris
        self._unmoved = self.sequences = group_frames(list(frames.values()), listed, pattern, by_iris)
        self._moved: dict[str, str] = {}
        self.move(moved)

    @cached_property
    def _own_eyes(self) -> dict[str, str]:
        return {frame.image: sequence.eye for sequence in self._unmoved for frame in sequence.frames}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self._frames, range(len(self._frames)), strict=True))

    def _eye_of(self, image: str) -> str:
        return self._moved.get(image) or self._own_eyes[image]

    def move(self, eyes: Mapping[str, str]) -> None:
        """An empty eye takes a move back. The sequences that nothing leaves or joins stay the same objects."""
        eyes = {image: present_name(eye, self._by_iris) for image, eye in eyes.items() if image in self._frames}
        if not eyes:
            return
        affected = set(map(self._eye_of, eyes))
        self._moved |= eyes
        affected |= set(map(self._eye_of, eyes))
        frames = [frame for own in self.sequences if own.eye in affected for frame in own.frames]
        frames.sort(key=lambda frame: self._numbers[frame.image])
        sequences = [own for own in self.sequences if own.eye not in affected]
        sequences += group_frames(frames, {frame.image: self._eye_of(frame.image) for frame in frames})
        firsts: dict[str, int] = {}  # an eye's parts stay together
        for own in sequences:
            firsts.setdefault(own.eye, self._numbers[own.frames[0].image])
        self.sequences = sorted(sequences, key=lambda own: firsts[own.eye])
