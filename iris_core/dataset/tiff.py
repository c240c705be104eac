"""Counts and measures a TIFF's pages without decoding them.

Pillow does this too, but ten times more slowly, and it refuses some float formats that OpenCV reads.
"""

import struct
from pathlib import Path
from typing import BinaryIO

from iris_core.arrays import Size
from iris_core.errors import UserError

_WIDTH, _HEIGHT = 256, 257
_INTEGER_TYPES = {3: "H", 4: "I", 16: "Q"}


def page_sizes(path: Path) -> list[Size]:
    with path.open("rb") as file:
        try:
            return _page_sizes(file)
        except (struct.error, KeyError, ValueError, OverflowError, OSError) as error:
            raise UserError("damaged TIFF header") from error


def _page_sizes(file: BinaryIO) -> list[Size]:
    order = {b"II": "<", b"MM": ">"}[file.read(2)]

    def take(layout: str) -> tuple[int, ...]:
        return struct.unpack(order + layout, file.read(struct.calcsize(order + layout)))

    count, offset, entry, first = {42: ("H", "I", "HHI4s", 4), 43: ("Q", "Q", "HHQ8s", 8)}[take("H")[0]]
    file.seek(first)
    sizes: dict[int, Size] = {}
    while (position := take(offset)[0]) and position not in sizes:
        file.seek(position)
        table = file.read(min(take(count)[0], 4096) * struct.calcsize(order + entry))
        fields = {
            tag: struct.unpack_from(order + _INTEGER_TYPES[kind], value)[0]
            for tag, kind, _, value in struct.iter_unpack(order + entry, table)
            if tag in (_WIDTH, _HEIGHT)
        }
        sizes[position] = fields[_HEIGHT], fields[_WIDTH]
    if not sizes:
        raise ValueError("no pages")
    return list(sizes.values())
