"""Lists and decodes a TIFF's pages.

The list is read here, since tifffile and Pillow take ten times as long, and some public sets have 65,000 TIFFs.
"""

import struct
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import cv2
import numpy as np

from iris_core.arrays import Bytes, Size
from iris_core.dataset.limits import check_size
from iris_core.dataset.orientation import exif_orientation
from iris_core.errors import UserError
from iris_core.model.annotation import MAX_PIXELS

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")

_NEW_SUBFILE_TYPE, _SUBFILE_TYPE, _WIDTH, _HEIGHT, _ORIENTATION = 254, 255, 256, 257, 274
_REDUCED_OR_MASK, _REDUCED = 0b101, 2  # values of those first two tags
_INTEGER_TYPES = {3: "H", 4: "I", 16: "Q"}
_MIN_IS_WHITE, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 2, 3, 5, 6
_JPEG = (6, 7)
_THUMBNAIL_SIDE = 160  # pixels, as in EXIF. Some writers do not flag their thumbnails.
_MAX_SAMPLES = 8  # to a pixel


class Page(NamedTuple):
    offset: int  # of its tags in the file
    size: Size
    is_reduced: bool


def picture_pages(path: Path) -> list[int]:
    """The numbers of the pages that are no thumbnails. Every stored page counts, from 0."""
    return _picture_pages(_list_pages(path))


def read_page(path: Path, number: int | None = None) -> Bytes:
    """Upright, at its stored depth, grey or blue-green-red. Without a number, the first page that is no thumbnail."""
    import tifffile

    status = path.stat()
    pages = _remembered_pages(path, status.st_size, status.st_mtime_ns)
    page = pages[_picture_pages(pages)[0] if number is None else number]
    check_size(page.size)
    try:
        with path.open("rb") as stream, tifffile.TiffFile(stream) as file:
            file.filehandle.seek(page.offset)  # asking for it by number would walk all the pages before it
            return _decode(tifffile.TiffPage(file, 0))
    except Exception as error:  # each of its codecs has errors of its own
        raise UserError("damaged or incomplete TIFF") from error


def _decode(page: Any) -> Bytes:
    if (
        page.samplesperpixel > _MAX_SAMPLES
        or page.imagedepth > 1
        or np.prod(page.chunks, dtype=float) > _MAX_SAMPLES * MAX_PIXELS
    ):
        raise ValueError("not a picture")
    if max(np.add(page.dataoffsets, page.databytecounts)) > page.parent.filehandle.size:
        raise ValueError("cut short")
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]  # separate samples, rows, columns, interleaved samples
    samples = np.moveaxis(planes, 0, -1).reshape(*planes.shape[1:3], -1)
    if samples.dtype.kind not in "buif" or not samples.size:
        raise ValueError("not a picture")
    return exif_orientation(page.tags.valueof(_ORIENTATION, 1)).upright(_colours(page, samples))


def _colours(page: Any, samples: Bytes) -> Bytes:
    if page.photometric == _PALETTE:
        palette = page.colormap[::-1].T
        return np.asarray((palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)[samples[..., 0] * 1])
    if page.bitspersample < 8:
        samples = samples.astype(np.uint8) * np.uint8(255 // (2**page.bitspersample - 1))
    if page.photometric == _CMYK:
        white = np.iinfo(samples.dtype).max
        return np.asarray(~samples[..., 2::-1] * (~samples[..., 3:4] / white), samples.dtype)
    if page.photometric == _YCBCR and page.compression not in _JPEG:  # JPEG gives RGB itself
        return cv2.cvtColor(samples[..., [0, 2, 1]], cv2.COLOR_YCrCb2BGR)
    if page.photometric in (_RGB, _YCBCR):
        return samples[..., [2, 1, 0]]
    grey = samples[..., 0]
    if page.photometric == _MIN_IS_WHITE and "PhotometricInterpretation" in page.tags:
        return -grey if grey.dtype.kind == "f" else ~grey
    return grey


def _picture_pages(pages: list[Page]) -> list[int]:
    if len(pages) == 1:
        return [0]
    largest = max(max(page.size) for page in pages)
    thumbnail_side = min(_THUMBNAIL_SIDE, largest // 2)
    return [n for n, page in enumerate(pages) if not page.is_reduced and max(page.size) > thumbnail_side] or [0]


@lru_cache(maxsize=8)
def _remembered_pages(path: Path, length: int, modified: int) -> list[Page]:
    return _list_pages(path)


def _list_pages(path: Path) -> list[Page]:
    with path.open("rb") as file:
        try:
            return _walk_pages(file)
        except (struct.error, KeyError, ValueError, OverflowError, OSError) as error:
            raise UserError("damaged TIFF header") from error


def _walk_pages(file: BinaryIO) -> list[Page]:
    order = {b"II": "<", b"MM": ">"}[file.read(2)]

    def take(layout: str) -> int:
        return int(struct.unpack(order + layout, file.read(struct.calcsize(order + layout)))[0])

    count, offset, entry, first = {42: ("H", "I", "HHI4s", 4), 43: ("Q", "Q", "HHQ8s", 8)}[take("H")]
    file.seek(first)
    pages: dict[int, Page] = {}
    position = take(offset)
    while position and position not in pages:
        file.seek(position)
        table = file.read(min(take(count), 4096) * struct.calcsize(order + entry))
        fields = {
            tag: struct.unpack_from(order + _INTEGER_TYPES[kind], value)[0]
            for tag, kind, _, value in struct.iter_unpack(order + entry, table)
            if _NEW_SUBFILE_TYPE <= tag <= _HEIGHT
        }
        is_reduced = fields.get(_NEW_SUBFILE_TYPE, 0) & _REDUCED_OR_MASK or fields.get(_SUBFILE_TYPE) == _REDUCED
        pages[position] = Page(position, (fields[_HEIGHT], fields[_WIDTH]), bool(is_reduced))
        position = take(offset)
    if not pages:
        raise ValueError("no pages")
    return list(pages.values())
