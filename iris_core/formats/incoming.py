"""What any importer makes of a file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from iris_core.arrays import Size
from iris_core.errors import UserError
from iris_core.formats.provenance import Provenance
from iris_core.formats.shapes import Shape
from iris_core.formats.value_maps import ValueMap
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Boundary
from iris_core.model.lids import LidCurve


@dataclass
class Marks:
    """What the files say of one image, before their labels and values are given a meaning."""

    pupil: Boundary | None = None
    limbus: Boundary | None = None
    upper_lid: LidCurve = ()
    lower_lid: LidCurve = ()
    shapes: list[Shape] = field(default_factory=list)
    value_maps: list[ValueMap] = field(default_factory=list)
    own_classes: dict[str, bool] = field(default_factory=dict)  # by name: whether it hides the iris
    tags: tuple[str, ...] = ()
    whole: Annotation | None = None  # from a file of ours, in which nothing has changed since
    provenance: Provenance | None = None


@dataclass(frozen=True)
class Incoming:
    name: str  # of the image, as the other tool has it
    kind: str  # an image takes one entry of each kind
    source: str  # the file, for the preview
    read: Callable[[Size, Marks], None]  # adds to the marks for an image of that size
    own_name: str = ""  # what the file is called, where it also names its image inside
    labels: frozenset[str] = frozenset()  # of its shapes
    picture: str = ""  # names the content of the image, in a file of ours


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Turns the ways in which Python trips over malformed content into one message."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise UserError(f"it is not valid {what} ({type(error).__name__}: {str(error)[:80]})") from error


def require_size(found: tuple[float, ...], size: Size) -> None:
    if found != size:
        raise UserError(f"it is {found[1]}×{found[0]} pixels, but the image is {size[1]}×{size[0]}")
