"""Decodes frames to upright 8-bit pictures."""

import io
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from iris_core.arrays import Bytes
from iris_core.dataset import iso_records, tiff, video
from iris_core.dataset.depth import Scale, sampled_frames, scale_of, to_8_bits
from iris_core.dataset.frames import Frame
from iris_core.dataset.limits import check_size, too_large
from iris_core.errors import UserError

VERSION = 2  # raise it when a file would decode to other pixels

_AS_STORED = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR  # unlike IMREAD_UNCHANGED, this applies EXIF rotation
_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "JPEG2000", "WEBP", "TIFF")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")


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
    """The frame in 8 bits. Raises `UserError` with the cause."""
    pixels = read_pixels(folder, frame)
    shares_scale = pixels.dtype != np.uint8 and frame.page is not None and frame.kind != "record"
    scale = _shared_scale(folder, frame._replace(image="", page=None), pixels.dtype) if shares_scale else None
    pixels = to_8_bits(pixels, scale)
    if pixels.ndim == 2:
        return Picture(pixels)
    blue, green, red = cv2.split(pixels)[:3]
    is_grey = np.array_equal(red, green) and np.array_equal(red, blue)
    return Picture(red, None if is_grey else cv2.merge([red, green, blue]))


@lru_cache(maxsize=64)
def _shared_scale(folder: Path, file: Frame, depth: np.dtype[np.generic]) -> Scale | None:
    """One scale for all of a video's or stack's frames of this depth, so that a blink does not change it."""
    samples = []
    with suppress(UserError, OSError):
        path = folder / file.file
        pages = video.frame_numbers(path) if file.kind == "video" else tiff.picture_pages(path)
        for place in sampled_frames(len(pages)):
            with suppress(UserError):
                samples.append(read_pixels(folder, file._replace(page=pages[place])))
    alike = [sample for sample in samples if sample.dtype == depth]
    return scale_of(alike) if alike else None


def read_pixels(folder: Path, frame: Frame) -> Bytes:
    """The frame upright at its stored depth, grey or blue-green-red. Raises `UserError` with the cause."""
    path = folder / frame.file
    try:
        if frame.kind == "video":
            return video.read_frame(path, frame.page)
        if frame.kind == "record":
            embedded = iso_records.read_record(path)[frame.page or 0]
            return embedded.orientation.upright(_decode_embedded(embedded))
        return read_image(path, frame.page)
    except OSError as error:
        raise UserError(error.strerror or "damaged file") from error
    except IndexError as error:
        raise UserError("the file no longer has this page") from error


def read_image(path: Path, page: int | None = None) -> Bytes:
    """As `read_pixels`, for an image file. Its first bytes decide what it is, whatever its suffix."""
    with path.open("rb") as file:
        start = file.read(12)
        if not start:
            raise UserError("empty file")
        if start.startswith(tiff.SIGNATURES):
            return tiff.read_page(path, page)
        if start[4:8] == b"ftyp" and start[8:] in _HEIF_BRANDS:
            return _read_heif(path)
        return _decode(file)


def _read_heif(path: Path) -> Bytes:
    import pi_heif

    try:
        image = pi_heif.open_heif(path, convert_hdr_to_8bit=False)  # it applies the file's turns and mirrors
        check_size(image.size[::-1])
        pixels = np.array(image)
    except (ValueError, RuntimeError, SyntaxError, EOFError) as error:
        raise UserError("damaged or incomplete HEIC image") from error
    return pixels if pixels.ndim == 2 else pixels[..., 2::-1]


def decode_image(data: bytes) -> Bytes:
    """As `read_image`, from a file's bytes."""
    return _decode(io.BytesIO(data))


def _check_header(file: BinaryIO) -> None:
    try:
        with Image.open(file, formats=_FORMATS) as header:
            check_size((header.height, header.width))
    except Image.DecompressionBombError as error:
        raise too_large() from error
    except (UnidentifiedImageError, ValueError) as error:
        raise UserError("not an image, or its header is damaged") from error


def _decode(file: BinaryIO) -> Bytes:
    _check_header(file)
    file.seek(0)
    try:
        pixels = cv2.imdecode(np.frombuffer(file.read(), np.uint8), _AS_STORED)
    except cv2.error as error:
        raise UserError("damaged image") from error
    if pixels is None:
        raise UserError("damaged or incomplete image")
    return pixels


def _decode_embedded(embedded: iso_records.Embedded) -> Bytes:
    if not embedded.raw_channels:
        return decode_image(embedded.data)
    check_size(embedded.size)
    # Writers state the depth of a colour or of a whole pixel, so the length says more.
    samples = embedded.size[0] * embedded.size[1] * embedded.raw_channels
    element = {samples: "u1", 2 * samples: "u2"}.get(len(embedded.data))
    if element is None or not samples:
        raise UserError("ISO record's pixels do not match its stated size")
    pixels: Bytes = np.frombuffer(embedded.data, f">{element}").reshape(*embedded.size, -1).astype(element)
    return pixels[..., 0] if embedded.raw_channels == 1 else pixels[..., ::-1]


def encode_image(pixels: Bytes, suffix: str = ".png") -> bytes:
    """A boolean mask becomes 0 and 255."""
    if pixels.dtype != bool:
        return cv2.imencode(suffix, pixels)[1].tobytes()
    unfiltered = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE] if suffix == ".png" else []  # smaller and faster
    return cv2.imencode(suffix, pixels.view(np.uint8) * np.uint8(255), unfiltered)[1].tobytes()
