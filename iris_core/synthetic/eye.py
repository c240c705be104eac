"""Draws one eye. Anatomy is measured in iris radii, in a frame that turns with the head."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats, Point, Size
from iris_core.model.geometry import Boundary, Ring, pixel_grid, whole_box
from iris_core.model.labels import ANY_OCCLUDER, Label
from iris_core.synthetic.textures import hair_cover, iris_texture, smooth_noise


@dataclass(frozen=True)
class Shot:
    """What changes between pictures of one eye."""

    size: Size = (480, 640)
    centre: Point = (320.0, 245.0)
    radius: float = 105.0
    dilation: float = 0.38
    rotation: float = 0.0  # radians, anticlockwise on screen
    gaze: Point = (0.0, 0.0)  # the iris's offset within the lids, in radii
    openness: float = 1.0  # 0 is a closed eye
    blur: float = 0.6  # Gaussian sigma, pixels
    exposure: float = 1.0
    vignette: float = 0.3
    glints: tuple[tuple[float, float, float], ...] = ((-0.13, 0.1, 0.04), (0.42, 0.22, 0.045))  # x, y, r in radii
    lash_density: float = 1.0
    colour: bool = False  # visible light instead of near infrared
    noise_seed: int = 0


@dataclass(frozen=True)
class RenderedEye:
    pixels: Bytes  # grey, or RGB for a colour shot
    ring: Ring
    flags: Bytes
    upper_lid: Floats  # points along the margin, (n, 2)
    lower_lid: Floats

    @property
    def visible_iris(self) -> Bools:
        return np.asarray(self.ring.mask(self.flags.shape) & (self.flags & int(ANY_OCCLUDER) == 0))


class Eye:
    """One person's eye: the seed fixes its texture, lids and lashes."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        rng = np.random.default_rng([seed, 0])
        self._stroma = iris_texture(rng)
        grains = ((0.04, (7, 7)), (0.014, (40, 24)), (0.012, (190, 120)))
        self._skin = np.sum([weight * smooth_noise(rng, cells, (384, 384)) for weight, cells in grains], axis=0)
        self._half_width = rng.uniform(1.95, 2.45)
        self._rise, self._drop = rng.uniform(0.85, 1.3), rng.uniform(0.62, 0.9)
        self._lean = rng.uniform(-0.18, 0.18)
        self._crease = rng.uniform(0.25, 0.6)
        self._pupil_offset = rng.normal(0, 0.025, 2)
        self._infrared = rng.uniform([0.04, 0.3, 0.6, 0.58], [0.1, 0.48, 0.8, 0.8])  # pupil, iris, sclera, skin
        iris = np.array([(0.3, 0.17, 0.09), (0.2, 0.11, 0.07), (0.33, 0.43, 0.52), (0.38, 0.38, 0.22)][rng.integers(4)])
        skin = np.array([0.88, 0.68, 0.57]) * rng.uniform(0.4, 1)
        self._visible = np.array([(0.04, 0.04, 0.04), iris, (0.86, 0.82, 0.8), skin])

    def render(self, shot: Shot) -> RenderedEye:
        x, y = pixel_grid(whole_box(shot.size))
        cos, sin = math.cos(shot.rotation), math.sin(shot.rotation)
        across, down = (x - shot.centre[0]) / shot.radius, (y - shot.centre[1]) / shot.radius
        eyeball_u, eyeball_v = across * cos - down * sin, across * sin + down * cos
        u, v = eyeball_u + shot.gaze[0], eyeball_v + shot.gaze[1]
        upper, lower = self._lids(u, shot)
        ring = self._ring(shot)

        tones = (self._visible if shot.colour else self._infrared[:, None]).astype(np.float32)
        light = self._eyeball(ring, shot, tones, u, v)
        light *= (1 - 0.42 * np.exp(-np.abs(v - upper) / 0.16) - 0.15 * np.exp(-np.abs(lower - v) / 0.05))[..., None]
        glint = np.zeros(shot.size, np.float32)
        for glint_x, glint_y, r in shot.glints:
            np.maximum(glint, _edge((r - np.hypot(across - glint_x, down - glint_y)) * shot.radius, 1.2), out=glint)
        light += 1.6 * (glint**2)[..., None]

        opening = (np.minimum(v - upper, lower - v) - np.maximum(np.abs(u) - self._half_width, 0)) * shot.radius
        light = _blend(self._lid_skin(u, v, upper, lower)[..., None] * tones[3], light, _edge(opening - 0.01, 1.6))
        hair = self._hair(shot)
        light = _blend(light, np.full(1, 0.07, np.float32), 0.88 * hair)

        flags = (
            (opening <= 0) * np.uint8(Label.LID)
            | (hair > 0.4) * np.uint8(Label.LASH)
            | ((glint > 0.4) & (opening > 0)) * np.uint8(Label.GLINT)
        )
        span = np.linspace(-1.4, 1.4, 29) + shot.gaze[0]
        upper_lid, lower_lid = (_to_image(span, margin, shot) for margin in self._lids(span, shot))
        return RenderedEye(_photograph(light, shot), ring, flags, upper_lid, lower_lid)

    def _ring(self, shot: Shot) -> Ring:
        # An iris that looks aside is foreshortened along the gaze.
        turn = complex(*shot.gaze) * np.exp(-1j * shot.rotation)
        shape = complex(-0.16 * turn**2)
        offset = complex(complex(*self._pupil_offset) * np.exp(-1j * shot.rotation) + 0.05 * turn) * shot.radius
        x, y = shot.centre
        return Ring(
            Boundary(x + offset.real, y + offset.imag, shot.radius * shot.dilation, shape.real, shape.imag),
            Boundary(x, y, shot.radius, shape.real, shape.imag),
        )

    def _lids(self, u: Floats, shot: Shot) -> tuple[Floats, Floats]:
        along = np.clip(u / self._half_width, -1, 1)
        arch = 1 - along**2
        corners = 0.22 + 0.3 * self._lean * along
        lower = corners + self._drop * arch * (0.55 + 0.45 * min(shot.openness, 1))
        raised = corners - self._rise * arch * (1 + self._lean * along)
        return lower + shot.openness * (raised - lower), lower

    def _eyeball(self, ring: Ring, shot: Shot, tones: Floats, u: Floats, v: Floats) -> Floats:
        mottle = _sample(self._skin, 2 * v, 2 * u)
        light = ((1 - 0.33 * np.minimum((u / self._half_width) ** 2, 1)) * (1 + 0.5 * mottle))[..., None] * tones[2]
        box = ring.limbus.box(shot.size, 1.12)
        x, y = pixel_grid(box)
        if x.size and y.size:
            angles, depths = ring.to_polar(x, y)
            rows, columns = self._stroma.shape
            turned = ((angles - shot.rotation) * (columns / (2 * np.pi))).astype(np.float32)
            stroma = cv2.remap(self._stroma, turned, depths * (rows - 1), cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
            iris = _blend(
                stroma[..., None] * tones[1], tones[0], _edge((1 - ring.pupil.reach(x, y)) * ring.pupil.r, 1.5)
            )
            light[box] = _blend(light[box], iris, _edge(1 - ring.limbus.reach(x, y), 0.11))
        return np.asarray(light, np.float32)

    def _lid_skin(self, u: Floats, v: Floats, upper: Floats, lower: Floats) -> Floats:
        above, below = upper - v, v - lower
        near_eye = np.exp(-((u / (1.05 * self._half_width)) ** 6))
        crease = v - 0.22 + self._crease + self._rise * (1 - 0.85 * (u / self._half_width) ** 2)
        shading = (
            -0.5 * np.exp(-(((above - 0.03) / 0.07) ** 2))
            - 0.2 * np.exp(-((crease / 0.05) ** 2))
            - 0.13 * np.exp(-((crease / 0.4) ** 2))
            + 0.13 * np.exp(-(((below - 0.05) / 0.05) ** 2))
            - 0.12 * np.exp(-(((below - 0.17) / 0.07) ** 2))
            - 0.1 * np.exp(-(((below - 0.75) / 0.2) ** 2))
        )
        return np.asarray((1 + shading * near_eye) * (1 + _sample(self._skin, u, v)), np.float32)

    def _hair(self, shot: Shot) -> Floats:
        rng = np.random.default_rng([self._seed, 1])
        droop = rng.uniform(0.05, 0.75)  # the share of upper lashes that hang over the eye
        sweep, length = rng.normal(0, 0.2), rng.uniform(0.28, 0.55)
        strands = []
        for lid, count, scale in ((0, 105, 1.0), (1, 34, 0.55)):
            u = rng.uniform(-0.93, 0.93, round(count * shot.lash_density)) * self._half_width
            v = self._lids(u, shot)[lid] + (0.14 if lid else -0.06) + rng.normal(0, 0.025, len(u))
            downward = (lid == 1) | (rng.random(len(u)) < max(droop, 1.2 - 1.2 * shot.openness))
            side = np.where(downward, 1, -1)
            fan = 0.3 * u + sweep + rng.normal(0, 0.18, len(u))
            lengths = scale * length * rng.uniform(0.45, 1.2, len(u))
            strands.append([u, v, side * (np.pi / 2 - fan), lengths, -side * fan * 0.8, np.full(len(u), 0.021 * scale)])
        u = rng.uniform(-3, 3, 420)
        v = -rng.uniform(2.4, 3) + 0.07 * u**2 + rng.normal(0, 0.17, len(u))
        brow_heading = -np.pi / 2 + math.copysign(1.15, self._lean) + rng.normal(0, 0.2, len(u))
        strands.append([u, v, brow_heading, rng.uniform(0.3, 0.7, len(u)), rng.normal(0, 0.3, len(u)), 0 * u + 0.013])
        u, v, headings, lengths, curls, widths = np.hstack(strands)
        roots = _to_image(u, v, shot)
        return hair_cover(
            shot.size, roots, headings - shot.rotation, lengths * shot.radius, curls, widths * shot.radius
        )


def _to_image(u: Floats, v: Floats, shot: Shot) -> Floats:
    turned = (u - shot.gaze[0] + 1j * (v - shot.gaze[1])) * np.exp(-1j * shot.rotation) * shot.radius
    return np.stack([turned.real + shot.centre[0], turned.imag + shot.centre[1]], -1)


def _sample(texture: Floats, u: Floats, v: Floats) -> Floats:
    x, y = ((190 + 55 * axis).astype(np.float32) for axis in (u, v))
    return cv2.remap(texture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _edge(inside: Floats, width: float) -> Floats:
    """A smooth step from 0 to 1, `width` wide, where `inside` crosses zero."""
    ramp = np.clip(inside / width + 0.5, 0, 1)
    return np.asarray(ramp * ramp * (3 - 2 * ramp), np.float32)


def _blend(under: Floats, over: Floats, cover: Floats) -> Floats:
    return np.asarray(under + (over - under) * cover[..., None])


def _photograph(light: Floats, shot: Shot) -> Bytes:
    x, y = pixel_grid(whole_box(shot.size))
    falloff = np.exp(-shot.vignette * ((2 * x / shot.size[1] - 1) ** 2 + (2 * y / shot.size[0] - 1) ** 2))
    focused = cv2.GaussianBlur(light * (255 * shot.exposure * falloff)[..., None], (0, 0), max(shot.blur, 0.1))
    grain = np.random.default_rng(shot.noise_seed).standard_normal(focused.shape, np.float32)
    return np.asarray(np.clip(focused + 1.6 * grain + 0.5, 0, 255), np.uint8)
