"""Decodes frames to upright 8-bit pictures."""

import io
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from iris_core.arrays import Bytes
from iris_core.dataset import iso_records, tiff, video
from iris_core.dataset.frames import Frame
from iris_core.dataset.limits import check_size, too_large
from iris_core.errors import UserError

VERSION = 1  # raise it when a file would decode to other pixels

_AS_STORED = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR  # unlike IMREAD_UNCHANGED, this applies EXIF rotation
_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "JPEG2000", "WEBP", "TIFF")


@dataclass(frozen=True)
class Picture:
    grey: Bytes  # of a colour picture, the red channel, which is nearest to infrared
    rgb: Bytes | None = None

    @property
    def pixels(self) -> Bytes:
        """(height, width, 3) RGB where there is colour, else (height, width) grey."""
        return self.grey if self.rgb is None else self.rgb


def read_grey(path: str | PathLike[str]) -> Bytes:
    """An image file as the upright 8-bit grey picture that is analysed."""
    return read_picture(Path(), Frame(str(path), str(path), "")).grey


def read_picture(folder: Path, frame: Frame) -> Picture:
    pixels = to_8_bits(read_pixels(folder, frame))
    if pixels.ndim == 2:
        return Picture(pixels)
    blue, green, red = cv2.split(pixels)[:3]
    is_grey = np.array_equal(red, green) and np.array_equal(red, blue)
    return Picture(red, None if is_grey else cv2.merge([red, green, blue]))


def read_pixels(folder: Path, frame: Frame) -> Bytes:
    """The frame at its stored depth, grey or blue-green-red. Raises `UserError` with the cause."""
    path, page = folder / frame.file, frame.page or 0
    try:
        if frame.kind == "video":
            return video.read_frame(path, page)
        if frame.kind == "record":
            return _decode_embedded(iso_records.read_record(path)[page])
        return read_image(path, page)
    except OSError as error:
        raise UserError(error.strerror or "damaged file") from error
    except IndexError as error:
        raise UserError("the file no longer has this page") from error


def read_image(path: Path, page: int = 0) -> Bytes:
    if not path.stat().st_size:
        raise UserError("empty file")
    if path.suffix.lower() in (".tif", ".tiff"):
        check_size(tiff.page_sizes(path)[page])
    else:
        _check_header(path)
    return _decode(np.memmap(path, np.uint8, "r"), page)


def decode_image(data: bytes) -> Bytes:
    _check_header(io.BytesIO(data))
    return _decode(np.frombuffer(data, np.uint8))


def _check_header(source: Path | io.BytesIO) -> None:
    try:
        with Image.open(source, formats=_FORMATS) as header:
            check_size((header.height, header.width))
    except Image.DecompressionBombError as error:
        raise too_large() from error
    except (UnidentifiedImageError, ValueError) as error:
        raise UserError("not an image, or its header is damaged") from error


def _decode(data: Bytes, page: int = 0) -> Bytes:
    try:
        pages = (
            cv2.imdecodemulti(data, _AS_STORED, None, (page, page + 1))[1] if page else [cv2.imdecode(data, _AS_STORED)]
        )
    except cv2.error as error:
        raise UserError("damaged image") from error
    if not pages or pages[0] is None:
        raise UserError("damaged or incomplete image")
    return pages[0]


def _decode_embedded(embedded: iso_records.Embedded) -> Bytes:
    if embedded.raw_size is None:
        return decode_image(embedded.data)
    check_size(embedded.raw_size)
    element = np.dtype(">u2" if embedded.bit_depth > 8 else "u1")
    if not 0 < len(embedded.data) == embedded.raw_size[0] * embedded.raw_size[1] * element.itemsize:
        raise UserError("ISO record's pixels do not match its stated size")
    return np.frombuffer(embedded.data, element).reshape(embedded.raw_size).astype(element.newbyteorder("="))


def to_8_bits(pixels: Bytes) -> Bytes:
    """Cameras store 10 or 12 bits in 16, so the depth is the smallest even one that holds every value."""
    if pixels.dtype == np.uint8:
        return np.ascontiguousarray(pixels)
    if pixels.dtype.kind == "f":
        pixels = np.nan_to_num(pixels, posinf=0, neginf=0)
        pixels = np.rint(pixels * 255 if pixels.max() <= 2 else pixels).clip(0, 255 if pixels.max() <= 2 else 2**31)
        pixels = pixels.astype(np.uint32)
    bits = max(int(pixels.max()), 255).bit_length()
    return (np.maximum(pixels, 0) >> (bits + bits % 2 - 8)).astype(np.uint8)


def encode_image(pixels: Bytes, suffix: str = ".png") -> bytes:
    """A boolean mask becomes 0 and 255."""
    return cv2.imencode(suffix, pixels * np.uint8(255) if pixels.dtype == bool else pixels)[1].tobytes()
