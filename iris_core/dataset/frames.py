"""A frame is one picture: a file, or one page of a video, TIFF or ISO record."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

Kind = Literal["image", "tiff", "video", "record"]

_DIGITS = re.compile(r"(\d{1,30})")
_HASHED_BYTES = 64 << 20


class Frame(NamedTuple):
    image: str  # its name everywhere: the relative path, then #000123 for a page
    file: str  # relative to the collection's folder, with /
    stamp: str  # changes when the file does
    kind: Kind = "image"
    page: int | None = None
    side: str = ""  # L or R, where an ISO record says


@dataclass(frozen=True, eq=False)
class Sequence:
    """Frames of one eye, in natural order. An eye has several only if it has too many frames for one."""

    name: str
    eye: str
    frames: tuple[Frame, ...]


def natural_key(name: str) -> list[str | int]:
    """Sorts 2 before 10, ignores case, and keeps a folder's contents together."""
    parts: list[str | int] = list(_DIGITS.split(name.casefold().replace("/", "\1")))
    parts[1::2] = map(int, parts[1::2])
    return parts


def file_hash(path: Path) -> str:
    """Identifies a file's content by its length and, to stay quick on video, its first 64 MB."""
    with path.open("rb") as file:
        return f"{path.stat().st_size}-{hashlib.sha256(file.read(_HASHED_BYTES)).hexdigest()[:32]}"
