"""Reads ISO/IEC 19794-6 iris image records, 2005 and 2011."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from iris_core.arrays import Size
from iris_core.dataset.orientation import Orientation
from iris_core.errors import UserError

_MAGIC = b"IIR\0"
_MAX_BYTES = 256 << 20
_SIDES = {1: "R", 2: "L"}
_RAW_CHANNELS = {2: 1, 4: 3}  # by image format: raw grey and raw RGB
_FLIPPED = 2  # in each of the two lowest pairs of bits of the image properties


@dataclass(frozen=True)
class Embedded:
    side: str
    data: bytes
    size: Size
    raw_channels: int  # 0 when `data` is an image file and not bare pixels
    orientation: Orientation


def is_record(path: str) -> bool:
    try:
        with Path(path).open("rb") as file:
            return file.read(4) == _MAGIC
    except OSError:
        return False


def read_record(path: Path) -> list[Embedded]:
    if path.stat().st_size > _MAX_BYTES:
        raise UserError(f"ISO record larger than the limit of {_MAX_BYTES >> 20} MB")
    return parse_record(path.read_bytes())


def parse_record(record: bytes) -> list[Embedded]:
    parse = {_MAGIC + b"010\0": _parse_2005, _MAGIC + b"020\0": _parse_2011}.get(record[:8])
    if parse is None:
        raise UserError("not an ISO/IEC 19794-6 record of 2005 or 2011")
    try:
        pictures = list(parse(record))
    except struct.error as error:
        raise UserError("ISO record is cut short") from error
    if not pictures:
        raise UserError("ISO record holds no image")
    return pictures


def _parse_2005(record: bytes) -> Iterator[Embedded]:
    eyes, position, properties, image_format, width, height, polar = struct.unpack_from(">BHH2xHHHxB", record, 14)
    if polar:
        raise UserError("ISO record holds a polar image, not a picture of an eye")
    for _ in range(eyes):
        side, images = struct.unpack_from(">BH", record, position)
        position += 3
        for _ in range(images):
            (length,) = struct.unpack_from(">I", record, position + 7)
            (data,) = struct.unpack_from(f"{length}s", record, position + 11)
            yield _embedded(side, data, (height, width), image_format, properties)
            position += 11 + length


def _parse_2011(record: bytes) -> Iterator[Embedded]:
    (representations,) = struct.unpack_from(">H", record, 12)
    position = 16
    for _ in range(representations):
        (quality_blocks,) = struct.unpack_from(">B", record, position + 18)
        header = position + 19 + 5 * quality_blocks
        side, image_format, properties, width, height, length = struct.unpack_from(">2xBxBBHH19xI", record, header)
        (data,) = struct.unpack_from(f"{length}s", record, header + 33)
        yield _embedded(side, data, (height, width), image_format, properties)
        position = header + 33 + length


def _embedded(side: int, data: bytes, size: Size, image_format: int, properties: int) -> Embedded:
    orientation = Orientation(flip_x=properties & 3 == _FLIPPED, flip_y=properties >> 2 & 3 == _FLIPPED)
    return Embedded(_SIDES.get(side, ""), data, size, _RAW_CHANNELS.get(image_format, 0), orientation)
