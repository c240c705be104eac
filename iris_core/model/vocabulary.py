"""A project's own classes and tags."""

import re
from dataclasses import asdict, dataclass, replace
from itertools import cycle, islice
from typing import Any

from iris_core.errors import UserError
from iris_core.model.labels import MAX_NAME_LENGTH, MAX_OWN_CLASSES, Label, label_name

_COLOURS = ("#f0e442", "#00d5e0", "#ff5fa2", "#9acd32", "#b5835a", "#8f9dff")  # none is a built-in class's
_TAKEN = {"iris", "pupil", "limbus", "occlusion", "ignore", *map(label_name, Label)}  # exports use these names


@dataclass(frozen=True)
class OwnClass:
    name: str
    colour: str = _COLOURS[0]
    key: str = ""
    hides_iris: bool = True  # as a shadow does, and a clear contact lens does not


@dataclass(frozen=True)
class Tag:
    name: str
    key: str = ""


@dataclass(frozen=True)
class Vocabulary:
    classes: tuple[OwnClass, ...] = ()
    tags: tuple[Tag, ...] = ()

    @staticmethod
    def from_stored(classes: Any, tags: Any) -> "Vocabulary":
        """From lists of objects with a name. A merge may have brought them, so any other field can be amiss."""
        own = [
            OwnClass(fields["name"], _colour(fields, place), _key(fields), fields.get("hides_iris") is not False)
            for place, fields in enumerate(_named(classes))
        ]
        return Vocabulary(tuple(own), tuple(Tag(fields["name"], _key(fields)) for fields in _named(tags)))

    def to_stored(self) -> dict[str, list[dict[str, Any]]]:
        return {"classes": list(map(asdict, self.classes)), "tags": list(map(asdict, self.tags))}

    @property
    def next_colour(self) -> str:
        used = {own.colour for own in self.classes}
        return next((colour for colour in _COLOURS if colour not in used), _COLOURS[len(self.classes) % len(_COLOURS)])

    def with_entry(self, entry: OwnClass | Tag) -> "Vocabulary":
        """With a new class or tag, or with one of that name changed. Raises `UserError` for a name that cannot be."""
        if not 0 < len(entry.name) <= MAX_NAME_LENGTH or ";" in entry.name or not entry.name.isprintable():
            raise UserError(f"A name needs 1 to {MAX_NAME_LENGTH} letters, and no semicolon.")
        kin = self.classes if isinstance(entry, OwnClass) else self.tags
        if any(own.name != entry.name and own.name.casefold() == entry.name.casefold() for own in kin):
            raise UserError(f"{entry.name} is there already, with other capitals.")
        if isinstance(entry, Tag):
            return replace(self, tags=tuple({own.name: own for own in (*self.tags, entry)}.values()))
        if entry.name.casefold() in _TAKEN:
            raise UserError(f"{entry.name} is the name of a built-in class.")
        if any(own.name == entry.name and own.hides_iris != entry.hides_iris for own in self.classes):
            raise UserError(f"{entry.name} keeps its kind, since frames may be marked with it. Add another class.")
        classes = tuple({own.name: own for own in (*self.classes, entry)}.values())
        if len(classes) > MAX_OWN_CLASSES:
            raise UserError(f"A project can have {MAX_OWN_CLASSES} classes of its own.")
        return replace(self, classes=classes)

    def without(self, entry: OwnClass | Tag) -> "Vocabulary":
        classes, tags = (own for own in self.classes if own != entry), (own for own in self.tags if own != entry)
        return Vocabulary(tuple(classes), tuple(tags))


def colour_at(place: int) -> str:
    """For a class that has been given none."""
    return next(islice(cycle(_COLOURS), place, None))


def _named(stored: Any) -> list[dict[str, Any]]:
    entries = stored if isinstance(stored, list) else []
    named = {own["name"]: own for own in entries if isinstance(own, dict) and isinstance(own.get("name"), str)}
    return [fields for name, fields in named.items() if 0 < len(name) <= MAX_NAME_LENGTH]


def _colour(fields: dict[str, Any], place: int) -> str:
    colour = str(fields.get("colour"))
    return colour if re.fullmatch("#[0-9a-fA-F]{6}", colour) else colour_at(place)


def _key(fields: dict[str, Any]) -> str:
    return str(fields.get("key") or "")
