"""Turns examples into network inputs and targets: moved, turned, and as other cameras might have seen them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from iris_core.arrays import Bytes, Floats
from iris_core.methods.segmentation.inputs import CROP_RADIUS, CROP_SIDE, shape_channels
from iris_core.methods.segmentation.tuning.examples import Example
from iris_core.model.geometry import pixel_grid, whole_box

LOCATOR_SIDE = 128
# Deviations of the roll, in radians: a head in a rest; a free head, a camera on a headset, and one mounted anyhow.
_USUAL_ROLL = 0.12
_WILD_ROLLS = (0.22, 0.6, 3.0)
_WILD_ROLL_SHARES = (0.7, 0.25, 0.05)

Sample = tuple[Floats, Floats, Floats]  # input channels, targets, weights


@dataclass
class Scene:
    """A view before the camera has had its effect. Clutter changes it in place."""

    light: Floats  # (side, side, 1 or 3), in grey levels
    targets: Floats  # the shape network's five, at the output's resolution
    known: Floats
    radius: float  # the limbus's, in pixels of `light`


Clutter = Callable[[Generator, Scene], None]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def random_pose(rng: Generator, *, wild: bool) -> Floats:
    """A 2×2 map that rolls and mirrors. A `wild` one may also squash, as a camera to one side does."""

    def turn(angle: float) -> Floats:
        return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])

    squash = math.exp(rng.normal(0, 0.15 if wild and rng.random() < 0.3 else 0.03))
    axis = turn(rng.uniform(0, np.pi))
    roll = rng.normal(0, rng.choice(_WILD_ROLLS, p=_WILD_ROLL_SHARES) if wild else _USUAL_ROLL)
    mirror = np.diag([1 if rng.random() < 0.5 else -1, 1])
    return np.asarray(turn(roll) @ axis @ np.diag([squash, 1 / squash]) @ axis.T @ mirror)


def view(source: Bytes, linear: Floats, centre: Floats, side: int, border: int = cv2.BORDER_CONSTANT) -> Bytes:
    """`linear` maps offsets from the view's middle to offsets from `centre` in the source."""
    matrix = np.column_stack([linear, centre - linear.sum(1) * (side - 1) / 2])
    return cv2.warpAffine(
        source, matrix, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=border
    )


def blotches(rng: Generator, cells: int, side: int) -> Floats:
    """Smooth noise of about unit variance, (side, side, 1)."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)[..., None]


@cache
def _grain() -> Floats:
    return np.random.default_rng(0).standard_normal(1 << 20, np.float32)


def grain(rng: Generator, shape: tuple[int, ...]) -> Floats:
    """White noise of unit variance, cut from a stock because drawing it would cost more than the rest of a sample."""
    start = rng.integers(len(_grain()) - math.prod(shape))
    return _grain()[start : start + math.prod(shape)].reshape(shape)


def _photographed(rng: Generator, light: Floats, radius: float) -> Bytes:
    """Uneven light, lens, white balance, tone curve and sensor."""
    side, _, colours = light.shape
    if rng.random() < 0.6:
        light = light * np.exp(rng.uniform(0, 0.4) * blotches(rng, int(rng.integers(2, 5)), side))
    if rng.random() < 0.3:
        x, y = pixel_grid(whole_box((side, side)))
        squared = (x / side - rng.uniform(0.2, 0.8)) ** 2 + (y / side - rng.uniform(0.2, 0.8)) ** 2
        light = light * np.exp(-rng.uniform(0.5, 5) * squared)[..., None]
    lens = rng.random()
    if lens < 0.25:
        light = cv2.GaussianBlur(light, (0, 0), max(0.3, log_uniform(rng, 0.008, 0.06) * radius))
    elif lens < 0.3:
        smear = 1 + 2 * round(rng.uniform(0, 0.08) * radius)
        light = cv2.blur(light, (smear, 1) if rng.random() < 0.5 else (1, smear))
    elif lens < 0.33:  # interlacing
        light[::2], light[1::2] = np.roll(light[::2], 1, 1), np.roll(light[1::2], -1, 1)
    gain = rng.uniform(0.85, 1.4)
    if rng.random() < 0.15:  # exposed for the pupil, as by an eye tracker, so that the skin burns out
        gain = rng.uniform(130, 230) / (float(light.mean()) + 10)
    exposed = cv2.convertScaleAbs(light, alpha=gain)
    levels = np.linspace(0, 1, 256)[:, None] * np.exp(rng.normal(0, 0.12, colours) * (colours > 1))
    curve = np.minimum(levels, 1) ** math.exp(rng.normal(0.05, 0.35)) * 255 * min(1.0, log_uniform(rng, 0.25, 2.5))
    if rng.random() < 0.5:
        curve += rng.uniform(0, 25) * rng.uniform(0.6, 1, colours)
    toned = cv2.LUT(exposed, curve.astype(np.float32)[:, None])
    noise = grain(rng, toned.shape)
    pixels = cv2.addWeighted(toned, 1, noise, log_uniform(rng, 0.3, 4), 0, dtype=cv2.CV_8U)
    if rng.random() < 0.1:
        encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 85))])[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED))
    return pixels


def _scene(
    rng: Generator, example: Example, side: int, radius: float, offset: Floats, stride: int, *, wild: bool
) -> Scene:
    """A view with the iris `radius` pixels large and `offset` from the middle."""
    pixels, ring, planes = example.pixels, example.ring, example.planes
    height, width = pixels.shape[:2]
    source_radius = ring.limbus.r if ring else width * log_uniform(rng, 0.1, 0.35)
    linear = random_pose(rng, wild=wild) * source_radius / radius
    centre = np.array([ring.limbus.x, ring.limbus.y] if ring else [width / 2, height / 2]) - linear @ offset
    corner = np.zeros(2)
    if ring and planes is not None and wild and rng.random() < 0.15:  # the iris runs out of the frame
        left, top, bottom = (rng.uniform(0.25, 1) if cut else np.inf for cut in rng.permutation([True, False, False]))
        corner = np.floor(np.maximum([ring.limbus.x - left * source_radius, ring.limbus.y - top * source_radius], 0))
        kept = np.s_[int(corner[1]) : int(min(height, ring.limbus.y + 1.5 * bottom * source_radius)), int(corner[0]) :]
        if pixels[kept].size:
            pixels, planes = pixels[kept], planes[kept]
        else:
            corner = np.zeros(2)
    halvings = 1
    while source_radius > 1.7 * radius * halvings:
        pixels, halvings = cv2.pyrDown(pixels), 2 * halvings
    placing = linear / halvings, (centre - corner) / halvings, side
    light: Floats = view(pixels, *placing, cv2.BORDER_REPLICATE).astype(np.float32).reshape(side, side, -1)
    if stride > 2 and rng.random() < 0.7:  # skin, not streaks, around a close-up
        inside = view(np.full(pixels.shape[:2], 255, np.uint8), *placing)
        inside = np.clip(cv2.blur(inside, (7, 7)).astype(np.float32) / 127 - 1, 0, 1)[..., None]
        skin = np.array(cv2.mean(pixels)[: light.shape[2]], np.float32) * (1.15 + 0.12 * blotches(rng, 6, side))
        light = skin + (light - skin) * inside

    cells = side // stride
    targets = np.zeros((5, cells, cells), np.float32)
    known = np.ones_like(targets)
    known[2:4] = 0
    if ring and planes is not None:
        warped = view(planes, linear * stride, centre - corner, cells).astype(np.float32) / 255
        targets[2], known[2], targets[3], known[3] = warped.transpose(2, 0, 1)
        across, down = ((axis - (cells - 1) / 2) * stride for axis in pixel_grid(whole_box((cells, cells))))
        x, y = (a * across + b * down + at for (a, b), at in zip(linear.tolist(), centre.tolist(), strict=True))
        for plane, boundary in zip(targets, (ring.pupil, ring.limbus), strict=False):
            depth = (1 - boundary.reach(x, y)) * (boundary.r * radius / source_radius)
            plane[:] = 0.5 + 0.5 * np.tanh(depth * (1.8 / stride))
        if stride == 2:
            known[:2] = example.hidden_weight + (1 - example.hidden_weight) * targets[2]
        if not example.pupil_known:
            known[0] *= 1 - 0.97 * targets[1]
    return Scene(light, targets, known, radius)


def _sample(rng: Generator, scene: Scene, clutter: Clutter | None, *, wild: bool) -> Sample:
    if wild and clutter:
        clutter(rng, scene)
    pixels = _photographed(rng, scene.light, scene.radius) if wild else cv2.convertScaleAbs(scene.light)
    return shape_channels(pixels), scene.targets, scene.known


def locator_sample(rng: Generator, example: Example, wild_share: float, clutter: Clutter | None = None) -> Sample:
    """`wild_share` of the samples look as if from another camera. The rest are only moved, turned and scaled."""
    wild = rng.random() < wild_share
    offset = rng.uniform(-0.4, 0.4, 2) * LOCATOR_SIDE * (0.4 if rng.random() < 0.5 else 1.1)
    radius = max(log_uniform(rng, 5, 72), log_uniform(rng, 5, 24))
    scene = _scene(rng, example, LOCATOR_SIDE, radius, offset, 4, wild=wild)
    channels, targets, known = _sample(rng, scene, clutter, wild=wild)
    return channels, targets[:2], known[:2]


def shape_sample(rng: Generator, example: Example, wild_share: float, clutter: Clutter | None = None) -> Sample:
    """As `locator_sample`, for a crop around a guess at the limbus."""
    wild = rng.random() < wild_share
    if example.ring and example.pixels.shape[1] > 5 * example.ring.limbus.r and rng.random() < 0.04:
        # Brows, corners and folds are what the locator mistakes for an iris.
        radius, turn = CROP_RADIUS * rng.uniform(1.3, 3), rng.uniform(0, 2 * np.pi)
        offset = (radius + 0.7 * CROP_SIDE) * np.array([np.cos(turn), np.sin(turn)])
        scene = _scene(rng, example, CROP_SIDE, radius, offset, 2, wild=wild)
        scene.targets[:2] = 0
    else:
        spread = 3.0 if rng.random() < 0.15 else 1.0
        radius = CROP_RADIUS * math.exp(rng.normal(0, 0.06 * spread))
        scene = _scene(rng, example, CROP_SIDE, radius, rng.normal(0, 3.5 * spread, 2), 2, wild=wild)
    return _sample(rng, scene, clutter, wild=wild)
