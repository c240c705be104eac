"""Reads a mask file of any encoding as a few values, without saying what they mean."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from iris_core.arrays import Bools, Bytes, Floats, Ints
from iris_core.dataset.pictures import read_image
from iris_core.errors import UserError

OPAQUE, TRANSPARENT = "opaque", "transparent"

_MOST_CLASSES = 16  # a file with more values has soft edges or compression noise
_LEAST_FLAT_SHARE = 2e-4  # of the image: what a value must cover evenly to be a class among noise
_SAME_CLASS = 0.15  # of the file's range: noise stays within this
_MOST_STRAY_SHARE = 0.2  # of the pixels may lie near no class. More, and it is a photograph.
_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class ValueMap:
    places: Bytes  # (height, width): each pixel's place in `values`
    values: tuple[str, ...]  # darkest first: "2" for a grey level or palette index, "#00ff00" for a colour
    meanings: dict[str, str] | None = None  # by value, where the format itself says

    def areas(self, within: Bools | None = None) -> Ints:
        """How many pixels have each of `values`."""
        places = self.places if within is None else self.places[within]
        return np.array([np.count_nonzero(places == place) for place in range(len(self.values))])

    def region(self, chosen: Bools) -> Bools:
        """Where the pixels have one of the `values` that are `chosen`."""
        return _looked_up(chosen, self.places).view(bool)


def read_value_map(path: Path) -> ValueMap:
    """Raises `UserError` for a file that is damaged, or is a photograph."""
    try:
        pixels = read_image(path)
    except OSError as error:
        raise UserError(error.strerror or "damaged file") from error
    indices, alpha = _palette_and_alpha(path, pixels.shape[:2])
    if indices is not None and np.count_nonzero(np.bincount(indices.ravel())) <= _MOST_CLASSES:
        brightness = np.bincount(indices.ravel(), np.atleast_3d(pixels).sum(2).ravel())
        found = value_map(indices)
        if len(found.values) == 2 and brightness[int(found.values[0])] > brightness[int(found.values[1])] == 0:
            return value_map(pixels)  # a black and white file whose palette lists white first
        return found
    if alpha is None or alpha.min() == alpha.max():
        return value_map(pixels)
    opaque = alpha > (float(alpha.min()) + float(alpha.max())) / 2
    codes = _codes(pixels)
    if not 1 < len(np.unique(codes[alpha == alpha.max()])) <= _MOST_CLASSES:
        return ValueMap(opaque.view(np.uint8), (TRANSPARENT, OPAQUE))
    colours = value_map(pixels)
    return ValueMap((colours.places + 1) * opaque, (TRANSPARENT, *colours.values))


def value_map(pixels: Bytes) -> ValueMap:
    """Of grey or blue-green-red pixels. Soft edges and compression noise go to the nearest class."""
    if pixels.ndim == 3 and np.ptp(pixels, axis=2).max() == 0:
        pixels = pixels[..., 0]
    if pixels.ndim == 3 and pixels.dtype != np.uint8:
        pixels = cv2.convertScaleAbs(pixels.astype(np.float32), alpha=255 / (float(pixels.max()) or 1))
    codes, places = _distinct(_codes(pixels))
    colours = codes[:, None].astype(float) if pixels.ndim == 2 else (codes[:, None] >> [16, 8, 0] & 255).astype(float)
    is_noisy = len(codes) > _MOST_CLASSES or (len(codes) > 2 and _has_twins_at_the_top(colours))
    classes = _classes_in_noise(colours, places) if is_noisy else _clean_classes(colours, places)
    classes.sort(key=lambda place: colours[place].sum())
    nearest = np.argmin([np.abs(colours - colours[place]).sum(1) for place in classes], axis=0)
    named = _without_drift(colours[classes]) if is_noisy and pixels.dtype == np.uint8 else colours[classes]
    return ValueMap(_looked_up(nearest, places), tuple(map(_name, named)))


def _palette_and_alpha(path: Path, size: tuple[int, ...]) -> tuple[Bytes | None, Bytes | None]:
    """What OpenCV's decoders leave out."""
    try:
        with Image.open(path, formats=("PNG", "TIFF", "WEBP", "BMP", "JPEG2000")) as image:
            if image.mode != "P" and not image.has_transparency_data:
                return None, None
            upright = ImageOps.exif_transpose(image)
            if upright.size != size[::-1]:
                return None, None
            indices = np.asarray(upright) if image.mode == "P" else None
            return indices, np.asarray(upright.convert("RGBA"))[..., 3]
    except (OSError, ValueError, SyntaxError):  # a kind of file that has neither
        return None, None


def _codes(pixels: Bytes) -> Ints:
    """One number for each pixel."""
    if pixels.ndim == 2:
        return np.nan_to_num(pixels, posinf=0, neginf=0) if pixels.dtype.kind == "f" else pixels
    return np.asarray(pixels[..., :3].astype(np.int32) @ np.array([1, 1 << 8, 1 << 16], np.int32))


def _distinct(codes: Ints) -> tuple[Ints, Ints]:
    """The codes that occur, in order, and each pixel's place among them."""
    if codes.dtype == np.uint8:  # several times faster than sorting
        occurs = cv2.calcHist([codes], [0], None, [256], [0, 256]).ravel() > 0
        return np.flatnonzero(occurs), _looked_up(np.cumsum(occurs) - 1, codes)
    distinct = np.unique(codes)
    return distinct, np.searchsorted(distinct, codes)


def _looked_up(table: Ints, places: Ints) -> Bytes:
    """`table[places]` as bytes, which OpenCV does ten times as fast as NumPy."""
    if places.dtype != np.uint8:
        return table.astype(np.uint8)[places]
    return cv2.LUT(places, np.resize(table, 256).astype(np.uint8))


def _has_twins_at_the_top(colours: Floats) -> bool:
    """As 254 beside 255, which light compression leaves and nobody chooses."""
    second, brightest = np.sort(colours.sum(1))[-2:]
    return bool(colours.shape[1] == 1 and 0 < brightest - second < 0.03 * brightest)


def _areas(places: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """For each place: its pixels, those amid their like, and those between a lower and a higher neighbour."""
    ranks = places.astype(np.float32)
    lowest, highest = cv2.erode(ranks, _SQUARE), cv2.dilate(ranks, _SQUARE)
    chosen = (places.ravel(), places[lowest == highest], places[(lowest < ranks) & (ranks < highest)])
    area, flat_area, blended_area = (np.bincount(own, minlength=count) for own in chosen)
    return area, flat_area, blended_area


def _clean_classes(colours: Floats, places: Ints) -> list[int]:
    """The places of the colours that are no blend of two others along an edge."""
    are_indices = colours.max() < _MOST_CLASSES and (colours % 1 == 0).all()
    if len(colours) <= 2 or are_indices:
        return list(range(len(colours)))
    area, flat_area, blended_area = _areas(places, len(colours))
    return np.flatnonzero((flat_area > 0) | (blended_area < area / 2)).tolist()


def _classes_in_noise(colours: Floats, places: Ints) -> list[int]:
    """The places of the colours that cover an area evenly."""
    area, flat_area, _ = _areas(places, len(colours))
    tolerance = _SAME_CLASS * np.ptp(colours, axis=0).max()
    flat = np.argsort(-flat_area)[: np.count_nonzero(flat_area >= _LEAST_FLAT_SHARE * places.size)]
    classes: list[int] = []
    distances = np.full(len(colours), np.inf)
    for place in flat.tolist():
        if distances[place] > tolerance:
            classes.append(place)
            distances = np.minimum(distances, np.abs(colours - colours[place]).max(1))
    while len(classes) < 2:  # a noisy map of probabilities is nowhere flat
        classes.append(int(distances.argmax()))
        distances = np.minimum(distances, np.abs(colours - colours[classes[-1]]).max(1))
    is_mostly_flat = flat_area.sum() > places.size / 2
    stray = area[distances > tolerance / 2].sum()
    if stray > _MOST_STRAY_SHARE * places.size or not (is_mostly_flat or len(classes) == 2):
        raise UserError("it is a picture, not a mask")
    return classes


def _without_drift(colours: Floats) -> Floats:
    """Compression turns 0 into 1 in one file and not in the next, and a class needs one name in both."""
    for usual in (0, 128, 255):
        colours = np.where(np.abs(colours - usual) <= 6, usual, colours)
    return colours


def _name(colour: Floats) -> str:
    if np.ptp(colour) == 0:
        return f"{colour[0]:g}"
    return "#" + bytes(colour.astype(np.uint8)).hex()
