"""Colours for flags, for the window and for exported figures alike."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Ring, unwrap
from iris_core.model.labels import Label
from iris_core.model.vocabulary import OwnClass, colour_at

Colour = tuple[int, int, int]

# Okabe and Ito's palette, which stays distinct under colour blindness. Earlier labels are drawn over later ones.
LABEL_COLOURS: dict[Label, Colour] = {
    Label.GLINT: (140, 50, 230),  # the palette has nothing that shows on white and differs from the rest
    Label.LID: (0, 114, 178),
    Label.LASH: (213, 94, 0),
    Label.OTHER: (204, 121, 167),
    Label.EXTRA_IRIS: (0, 158, 115),
}
PUPIL_COLOUR: Colour = (230, 159, 0)
LIMBUS_COLOUR: Colour = (86, 180, 233)
TAKEN_COLOUR: Colour = (255, 225, 0)  # what a click would mask, unless it is a glint
FREED_COLOUR: Colour = (90, 255, 200)  # and what it would unmask
MISSED_COLOUR, EXTRA_COLOUR = LABEL_COLOURS[Label.LASH], LIMBUS_COLOUR
CLUSTER_COLOURS: list[Colour] = [(70, 70, 70), *LABEL_COLOURS.values(), PUPIL_COLOUR, LIMBUS_COLOUR]
SERIES_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888")

# A shade is a pixel's `Label` bits, or `OWN_CLASS` plus the place of one of a project's classes, and maybe `OUTSIDE`.
OWN_CLASS = 64
OUTSIDE = 128  # the pixel lies outside the ring
_LIFTED_GREY, _DARKEST_IRIS = 115, 20
_HIGHLIGHT = 0.7
_FAINT = 0.3  # of the opacity, for marks outside the ring
_PIXELS_TO_A_LINE = 120  # of the limbus's radius, for each pixel of a line's width in a figure


@dataclass(frozen=True)
class Appearance:
    """How a picture and its marks are shown. It changes no result."""

    opacity: float = 0.5
    outline_only: bool = False
    brightness: float = 0.0  # -1 to 1
    contrast: float = 0.0
    lifts_iris: bool = False
    classes: tuple[OwnClass, ...] = ()  # for their colours


@lru_cache(16)
def palette(opacity: float, own_colours: tuple[str, ...] = ()) -> Bytes:
    """Premultiplied RGBA for each shade, (256, 4). `own_colours` are such as "#rrggbb"."""
    table = np.zeros((2 * OUTSIDE, 4))
    for shade in range(OWN_CLASS):
        if label := next((label for label in LABEL_COLOURS if shade & label), None):
            table[shade] = *LABEL_COLOURS[label], 255
            table[shade + OUTSIDE] = table[shade] * (1 if label == Label.EXTRA_IRIS else _FAINT)
    for shade, colour in enumerate(own_colours, OWN_CLASS):
        table[shade] = table[shade + OUTSIDE] = *bytes.fromhex(colour[1:]), 255
    return np.rint(table * opacity).astype(np.uint8)


def coloured(shaded: Bytes, appearance: Appearance, own_classes: tuple[str, ...] = ()) -> Bytes:
    """Premultiplied RGBA. `own_classes` are the names that the shades count."""
    known = {own.name: own.colour for own in appearance.classes}
    own_colours = tuple(known.get(name) or colour_at(place) for place, name in enumerate(own_classes))
    table = palette(1.0 if appearance.outline_only else appearance.opacity, own_colours)
    words: Bytes = table.view(np.uint32).ravel().take(shaded)
    if appearance.outline_only and words.size:
        around = np.pad(words, 1, "edge")
        same = (words == around[:-2, 1:-1]) & (words == around[2:, 1:-1]) & (words == around[1:-1, :-2])
        words[same & (words == around[1:-1, 2:])] = 0
    return words.view(np.uint8).reshape((*shaded.shape, 4))


def highlighted(region: Bools, colour: Colour) -> Bytes:
    """Premultiplied RGBA that tints `region` strongly, and nothing else."""
    tint = np.rint(np.array([[0, 0, 0, 0], [*colour, 255]]) * _HIGHLIGHT).astype(np.uint8)
    words: Bytes = tint.view(np.uint32).ravel().take(region.view(np.uint8))
    return words.view(np.uint8).reshape((*region.shape, 4))


def lifted(pixels: Bytes, ring: Ring | None) -> Bytes:
    """Brightened until the iris's median is `_LIFTED_GREY`. A brighter one is left alone."""
    iris = unwrap(pixels, ring, (16, 64))[:, 32:] if ring and ring.is_valid else pixels[::16, ::16]
    median = float(np.median(np.atleast_3d(iris).max(2)))  # of the brightest channel
    if median >= _LIFTED_GREY:
        return pixels
    black = min(float(np.percentile(pixels[::4, ::4], 0.5)), median / 2)
    middle = max(median - black, _DARKEST_IRIS) / (255 - black)
    # A gain that eases off towards white: unlike a gamma, it raises the contrast within the iris too.
    gain = _LIFTED_GREY / (255 - _LIFTED_GREY) * (1 - middle) / middle
    levels = (np.arange(256) - black).clip(0) / (255 - black)
    return cv2.LUT(pixels, np.rint(255 * gain * levels / (1 + (gain - 1) * levels)).astype(np.uint8))


def toned(pixels: Bytes, appearance: Appearance) -> Bytes:
    """Brightness as a gamma, which clips nothing, then contrast about mid-grey."""
    if not (appearance.brightness or appearance.contrast):
        return pixels
    levels = np.linspace(0, 1, 256) ** (3**-appearance.brightness)
    return cv2.LUT(pixels, np.rint(255 * np.clip(0.5 + (levels - 0.5) * 4**appearance.contrast, 0, 1)).astype(np.uint8))


def figure(pixels: Bytes, annotation: Annotation) -> Bytes:
    """A grey or RGB picture with its mask and circles, as RGB."""
    layer = palette(Appearance().opacity)[annotation.flags() * annotation.ring_mask()]
    picture: Bytes = (np.atleast_3d(pixels) * (1 - layer[..., 3:] / np.float32(255)) + layer[..., :3]).astype(np.uint8)
    if ring := annotation.ring:
        for boundary, colour in ((ring.pupil, PUPIL_COLOUR), (ring.limbus, LIMBUS_COLOUR)):
            outline = np.rint(16 * boundary.rim()).astype(np.int32)
            cv2.polylines(
                picture, [outline], True, colour, max(1, round(ring.limbus.r / _PIXELS_TO_A_LINE)), cv2.LINE_AA, 4
            )
    return picture


def disagreement(grey: Bytes, found: Bools, truth: Bools) -> Bytes:
    """RGB: vermilion where occlusion was missed, blue where true iris was masked."""
    picture = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    picture[found & ~truth], picture[truth & ~found] = MISSED_COLOUR, EXTRA_COLOUR
    return picture


def stretched(values: Floats) -> Bytes:
    low, high = np.percentile(values, (1, 99))
    return np.asarray(np.clip((values - low) / max(high - low, 1e-9), 0, 1) * 255, np.uint8)


def thumbnail(pixels: Bytes, annotation: Annotation | None, side: int) -> Bytes:
    """The iris and its surroundings where it is known, at most `side` pixels each way."""
    if annotation and annotation.ring and (near := pixels[annotation.ring.limbus.box(annotation.size, 1.5)]).size:
        pixels = near
    height, width = (max(1, round(length * side / max(pixels.shape[:2]))) for length in pixels.shape[:2])
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
