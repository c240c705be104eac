"""Finds frames by what people have written on them or marked in them."""

from dataclasses import dataclass

from iris_core.dataset.frames import Sequence
from iris_core.model.vocabulary import Vocabulary
from iris_core.project.collection import Collection
from iris_core.project.state import FrameState


@dataclass(frozen=True)
class Query:
    """A frame must meet every part that is given."""

    review: str = ""
    tag: str = ""
    own_class: str = ""


def vocabulary_of(collection: Collection) -> Vocabulary:
    return Vocabulary.from_stored(collection.recall("classes"), collection.recall("tags"))


def narrowed(
    sequences: list[Sequence], text: str, mentioning: set[str], wanted: set[str] | None
) -> tuple[list[Sequence], set[str] | None]:
    """The sequences that hold a frame which is found, and those frames' images; None where that is all of them.

    A frame is found if `text` is in its sequence's name or it is among `mentioning`, and it is among any `wanted`.
    """
    if not text and wanted is None:
        return sequences, None
    named = {sequence for sequence in sequences if text.casefold() in sequence.name.casefold()}
    if wanted is None and not mentioning:
        return [sequence for sequence in sequences if sequence in named], None
    found = {
        frame.image: sequence
        for sequence in sequences
        for frame in sequence.frames
        if (sequence in named or frame.image in mentioning) and (wanted is None or frame.image in wanted)
    }
    return list(dict.fromkeys(found.values())), set(found)


class Search:
    """Only frames that someone has worked on are looked at, so a large collection costs no more than a small one."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._classes: dict[str, set[str]] = {}  # by annotation

    def mentioning(self, text: str) -> set[str]:
        """The images with `text` in their note, their author or a tag, whatever the capitals."""
        text = text.strip().casefold()
        states = self._states().items()
        return {image for image, own in states if text in "\n".join([own.note, own.author, *own.tags]).casefold()}

    def matching(self, query: Query) -> set[str]:
        """Images. Asking for a class reads the project's file."""
        return {
            image
            for image, state in self._states().items()
            if query.review in ("", state.review)
            and query.tag in ("", *state.tags)
            and (not query.own_class or query.own_class in self._classes_in(state.annotation))
        }

    def tags_in_use(self) -> set[str]:
        return {tag for state in self._states().values() if state.tags for tag in state.tags}

    def _states(self) -> dict[str, FrameState]:
        return self._collection.binding.states.copy()  # another thread may be changing them

    def _classes_in(self, name: str) -> set[str]:
        if name not in self._classes:
            annotation = self._collection.store.annotation(name) if name else None
            self._classes[name] = {layer.name for layer in annotation.layers} if annotation else set()
        return self._classes[name]
