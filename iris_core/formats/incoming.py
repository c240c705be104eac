"""What any importer makes of a file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from iris_core.arrays import Bools, Size
from iris_core.errors import UserError
from iris_core.model.geometry import Boundary, Ring
from iris_core.model.labels import Label
from iris_core.model.lids import LidCurve

_NAMES = {
    Label.LID: ("lid", "eyelid", "upper lid", "lower lid", "upper eyelid", "lower eyelid"),
    Label.LASH: ("lash", "eyelash", "lashes", "eyelashes"),
    Label.GLINT: ("glint", "reflection", "specular", "highlight"),
    Label.OTHER: ("other", "occlusion", "shadow"),
}


@dataclass
class Marks:
    pupil: Boundary | None = None
    limbus: Boundary | None = None
    iris: Bools | None = None  # exactly the visible iris
    iris_holds_pupil: bool = False  # `iris` was an outline, and nothing marked the pupil's hole
    white: Bools | None = None  # a mask whose polarity is still to be applied
    occluders: dict[Label, Bools] = field(default_factory=dict)
    upper_lid: LidCurve = ()
    lower_lid: LidCurve = ()

    def ring(self, fallback: Ring | None) -> Ring | None:
        pupil = self.pupil or (fallback.pupil if fallback else None)
        limbus = self.limbus or (fallback.limbus if fallback else None)
        if not (pupil and limbus):
            return None
        ring = Ring(pupil, limbus)
        if not ring.is_valid or max(abs(limbus.x), abs(limbus.y), limbus.r) > 1e5:
            raise UserError("its pupil does not lie inside its limbus")
        return ring

    def add_regions(self, regions: list[tuple[str, Bools]], *, iris_is_exact: bool) -> None:
        """Regions with names that mean nothing here are passed over."""
        for name, region in regions:
            if plain_name(name) == "iris":
                self.iris = region if self.iris is None else self.iris | region
            elif label := next((label for label, names in _NAMES.items() if plain_name(name) in names), None):
                self.occluders[label] = self.occluders.get(label, False) | region
        if self.iris is not None and not iris_is_exact:
            pupils = [region for name, region in regions if plain_name(name) == "pupil"]
            self.iris_holds_pupil = not pupils
            for region in (*self.occluders.values(), *pupils):
                self.iris = self.iris & ~region


@dataclass(frozen=True)
class Incoming:
    name: str  # of the image, as the other tool has it
    kind: str
    source: str  # the file, for the preview
    read: Callable[[Size, Marks], None]  # adds to the marks for an image of that size


def plain_name(name: str) -> str:
    return name.strip().lower().replace("_", " ").replace("-", " ")


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Turns the ways in which Python trips over malformed content into one message."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise UserError(f"it is not valid {what} ({type(error).__name__}: {str(error)[:80]})") from error
