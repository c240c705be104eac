"""Seeded textures: smooth noise, the iris's stroma, and hair."""

import cv2
import numpy as np
from numpy.random import Generator

from iris_core.arrays import Floats, Size

_SUPERSAMPLING = 4


def smooth_noise(rng: Generator, cells: Size, size: Size) -> Floats:
    """Noise of about unit variance with `cells` features down and across; it wraps sideways."""
    rows, columns = cells
    coarse = rng.standard_normal((rows + 3, columns), np.float32)
    x, y = np.meshgrid(
        np.linspace(0, columns, size[1], endpoint=False, dtype=np.float32),
        np.linspace(1, rows + 1, size[0], dtype=np.float32),
    )
    return cv2.remap(coarse, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)


def iris_texture(rng: Generator) -> Floats:
    """Reflectance around 1, by depth and angle: fibres, crypts, the collarette and furrows."""
    size = (96, 768)
    depth = np.linspace(0, 1, size[0], dtype=np.float32)[:, None]

    def noise(rows: int, columns: int) -> Floats:
        return smooth_noise(rng, (rows, columns), size)

    def bump(centre: Floats | float, width: float) -> Floats:
        return np.asarray(np.exp(-(((depth - centre) / width) ** 2)))

    x, y = np.meshgrid(np.arange(size[1], dtype=np.float32), np.arange(size[0], dtype=np.float32))
    fibres: Floats = 0.6 * noise(4, 260) + 0.6 * noise(6, 120)
    fibres = cv2.remap(fibres, x + 1.6 * noise(7, 40), y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    collarette = rng.uniform(0.25, 0.4) + 0.045 * noise(1, 34)
    crypts = np.clip((noise(8, 70) + 0.35 * noise(20, 150) - rng.uniform(0.9, 1.5)) * 2.2, 0, 1)
    furrows = sum(
        bump(rng.uniform(0.66, 0.9) + 0.015 * noise(1, 12), 0.014) * np.clip(noise(1, 9), 0, 1) for _ in range(3)
    )
    relief = (
        rng.uniform(0.05, 0.09) * fibres * (1.2 - 0.7 * depth)
        + 0.05 * (noise(9, 56) + 0.7 * noise(18, 110) + 0.6 * noise(4, 18))
        + 0.13 * bump(collarette, 0.06)
        - rng.uniform(0.18, 0.36) * crypts * bump(collarette + 0.1, 0.33)
        - 0.14 * furrows
        - 0.35 * bump(0.012 * noise(1, 110), 0.03)
        - rng.uniform(0.02, 0.25) * bump(1.0, 0.17)
        + rng.uniform(-0.15, 0.1) * bump(0.1, 0.2)
    )
    return np.asarray(1 + relief, np.float32)


def hair_cover(
    size: Size, roots: Floats, headings: Floats, lengths: Floats, curls: Floats, widths: Floats | float
) -> Floats:
    """The share of each pixel that tapering, curved hairs cover. Headings are radians from +x towards +y."""
    along = np.linspace(0, 1, 8)
    directions = np.exp(1j * (headings[:, None] + curls[:, None] * along))
    spines = (roots[:, 0] + 1j * roots[:, 1])[:, None] + (directions.cumsum(1) - directions) * lengths[:, None] / 7
    # Filling a polygon also inks its outline, one canvas pixel wide.
    half_widths = np.maximum(np.reshape(widths, (-1, 1)) * (1 - 0.75 * along**2) - 1 / _SUPERSAMPLING, 0) / 2
    sides = 1j * directions * half_widths
    outlines = np.hstack([spines + sides, (spines - sides)[:, ::-1]])
    corners = (np.stack([outlines.real, outlines.imag], -1) + 0.5) * _SUPERSAMPLING - 0.5
    canvas = np.zeros((size[0] * _SUPERSAMPLING, size[1] * _SUPERSAMPLING), np.uint8)
    for outline in np.rint(corners).astype(np.int32):
        cv2.fillPoly(canvas, [outline], (255,))
    return cv2.resize(canvas, size[::-1], interpolation=cv2.INTER_AREA).astype(np.float32) / 255
