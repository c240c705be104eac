"""Colours for flags, for the window and for exported figures alike."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from iris_core.arrays import Bools, Box, Bytes, Floats
from iris_core.model.annotation import Annotation
from iris_core.model.labels import Label

Colour = tuple[int, int, int]

# Okabe and Ito's palette, which stays distinct under colour blindness. Earlier labels are drawn over later ones.
LABEL_COLOURS: dict[Label, Colour] = {
    Label.GLINT: (240, 228, 66),
    Label.LID: (0, 114, 178),
    Label.LASH: (213, 94, 0),
    Label.OTHER: (204, 121, 167),
    Label.EXTRA_IRIS: (0, 158, 115),
}
PUPIL_COLOUR: Colour = (230, 159, 0)
LIMBUS_COLOUR: Colour = (86, 180, 233)
MISSED_COLOUR, EXTRA_COLOUR = LABEL_COLOURS[Label.LASH], LIMBUS_COLOUR
CLUSTER_COLOURS: list[Colour] = [(70, 70, 70), *LABEL_COLOURS.values(), PUPIL_COLOUR, LIMBUS_COLOUR]
SERIES_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888")

_OUTSIDE = 128  # in a shade: the pixel lies outside the ring


@dataclass(frozen=True)
class Look:
    opacity: float = 0.5
    outline_only: bool = False
    brightness: float = 0.0  # -1 to 1
    contrast: float = 0.0


def shades(annotation: Annotation, painted: Bytes, box: Box) -> Bytes:
    """Indices into `palette` for one box. `painted` is image-sized."""
    flags = annotation.with_lid_curves(painted[box], box)
    if annotation.ring is None or not flags.any():
        return flags
    return np.asarray(flags | ~annotation.ring.covers(box) * np.uint8(_OUTSIDE))


@cache
def palette(opacity: float) -> Bytes:
    """Premultiplied RGBA for each shade. Marks outside the ring change no mask, so they are faint."""
    table = np.zeros((256, 4), np.uint8)
    for shade in range(256):
        if label := next((label for label in LABEL_COLOURS if shade & label), None):
            alpha = opacity * (0.3 if shade & _OUTSIDE and label != Label.EXTRA_IRIS else 1)
            table[shade] = np.rint(np.array([*LABEL_COLOURS[label], 255]) * alpha)
    return table


def coloured(shaded: Bytes, look: Look) -> Bytes:
    """Premultiplied RGBA."""
    words: Bytes = palette(1.0 if look.outline_only else look.opacity).view(np.uint32).ravel().take(shaded)
    if look.outline_only and words.size:
        around = np.pad(words, 1, "edge")
        same = (words == around[:-2, 1:-1]) & (words == around[2:, 1:-1]) & (words == around[1:-1, :-2])
        words[same & (words == around[1:-1, 2:])] = 0
    return words.view(np.uint8).reshape((*shaded.shape, 4))


def toned(pixels: Bytes, look: Look) -> Bytes:
    """Brightness as a gamma, which clips nothing, then contrast about mid-grey."""
    if not (look.brightness or look.contrast):
        return pixels
    levels = np.linspace(0, 1, 256) ** (3**-look.brightness)
    return cv2.LUT(pixels, np.rint(255 * np.clip(0.5 + (levels - 0.5) * 4**look.contrast, 0, 1)).astype(np.uint8))


def figure(pixels: Bytes, annotation: Annotation) -> Bytes:
    """A grey or RGB picture with its mask and circles, as RGB."""
    layer = palette(Look().opacity)[annotation.flags() * annotation.ring_mask()]
    picture: Bytes = (np.atleast_3d(pixels) * (1 - layer[..., 3:] / np.float32(255)) + layer[..., :3]).astype(np.uint8)
    if ring := annotation.ring:
        for boundary, colour in ((ring.pupil, PUPIL_COLOUR), (ring.limbus, LIMBUS_COLOUR)):
            outline = np.rint(16 * boundary.rim()).astype(np.int32)
            cv2.polylines(picture, [outline], True, colour, max(1, round(ring.limbus.r / 120)), cv2.LINE_AA, 4)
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
