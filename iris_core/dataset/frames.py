"""A frame is one picture: a file, or one page of a video, TIFF or ISO record."""

import os
import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["image", "tiff", "video", "record"]

_DIGITS = re.compile(r"(\d{1,30})")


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


def stamp_of(status: os.stat_result) -> str:
    """Archives give many files one size and time, so it also holds what a rename or a replacement changes."""
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ino}-{status.st_ctime_ns}"
