"""Turns examples into network inputs and targets, as other cameras might have seen them."""

import cv2
import numpy as np
from numpy.random import Generator

from iris_core.arrays import Bytes, Floats
from iris_core.methods.segmentation.inputs import CROP_RADIUS, CROP_SIDE, detail_channels, shape_channels
from iris_core.model.geometry import pixel_grid, whole_box
from iris_core.model.labels import Label
from iris_core.synthetic.textures import hair_cover, smooth_noise
from training.examples import Example, grown

LOCATOR_SIDE = 128
DETAIL_SIDE = 64

Sample = tuple[Floats, Floats, Floats]  # input channels, targets, weights


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _pose(rng: Generator) -> Floats:
    def turn(angle: float) -> Floats:
        return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])

    squash = np.exp(rng.normal(0, 0.13 if rng.random() < 0.2 else 0.02))
    axis = turn(rng.uniform(0, np.pi))
    roll = turn(rng.uniform(-np.pi, np.pi) if rng.random() < 0.04 else rng.normal(0, 0.16))
    return roll @ axis @ np.diag([squash, 1 / squash]) @ axis.T @ np.diag([rng.choice([-1, 1]), 1])


def _view(source: Bytes, linear: Floats, centre: Floats, side: int, border: int) -> Bytes:
    """`linear` maps offsets from the view's middle to offsets from `centre` in the source."""
    matrix = np.c_[linear, centre - linear @ np.full(2, (side - 1) / 2)]
    return cv2.warpAffine(
        source, matrix, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=border
    )


def _shrunk(image: Bytes, times: int) -> Floats:
    return cv2.resize(image, None, fx=1 / times, fy=1 / times, interpolation=cv2.INTER_AREA).astype(np.float32)


def _strands(rng: Generator, side: int, count: int, widths: tuple[float, float], reach: float = 1.0) -> Floats:
    roots = rng.uniform((0, -0.3), (1, 0.5), (count, 2)) * side
    headings = np.pi / 2 + rng.normal(0, 0.45) + rng.normal(0, 0.3, count)
    lengths = rng.uniform(0.4, 1.2, count) * side * reach
    return hair_cover((side, side), roots, headings, lengths, rng.normal(0, 0.5, count), rng.uniform(*widths, count))


def _spots(rng: Generator, side: int, count: int, largest: float) -> Floats:
    cover = np.zeros((side, side), np.uint8)
    for _ in range(count):
        width = _log_uniform(rng, 2, largest)
        box = (tuple(rng.normal(side / 2, side / 5, 2)), (width, width * rng.uniform(0.4, 1)), rng.uniform(0, 180))
        if rng.random() < 0.75:
            cv2.ellipse(cover, box, 255, -1, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(cover, cv2.boxPoints(box).astype(np.int32), 255, cv2.LINE_AA)
    return cv2.GaussianBlur(cover.astype(np.float32) / 255, (0, 0), rng.uniform(0.4, 1.3))


def _develop(rng: Generator, light: Floats, radius: float) -> Bytes:
    """Uneven light, lens, sensor and tone curve."""
    side = len(light)
    if rng.random() < 0.6:
        light = light * np.exp(rng.uniform(0, 0.4) * smooth_noise(rng, (1, 3), (side, 3 * side // 2))[:, :side])
    if rng.random() < 0.35:
        x, y = pixel_grid(whole_box(light.shape))
        distance = np.hypot(x / side - rng.uniform(0.2, 0.8), y / side - rng.uniform(0.2, 0.8))
        light = light * np.exp(-rng.uniform(0.5, 5) * distance**2)
    match rng.choice(4, p=[0.68, 0.22, 0.05, 0.05]):
        case 1:
            light = cv2.GaussianBlur(light, (0, 0), max(0.3, _log_uniform(rng, 0.008, 0.06) * radius))
        case 2:
            light = cv2.blur(light, tuple(rng.permutation([1, 1 + 2 * round(rng.uniform(0, 0.08) * radius)]).tolist()))
        case 3:
            light[::2], light[1::2] = np.roll(light[::2], 1, 1), np.roll(light[1::2], -1, 1)
    light = np.clip(light * (rng.uniform(0.85, 1.3) / 255), 0, 1) ** np.float32(np.exp(rng.normal(0.1, 0.35)))
    light = light * (255 * min(1.0, _log_uniform(rng, 0.2, 2.5))) + rng.uniform(0, 25) * (rng.random() < 0.5)
    grain = rng.standard_normal(light.shape, np.float32) * _log_uniform(rng, 0.3, 5)
    return np.clip(light + grain, 0, 255).astype(np.uint8)


def _scene(
    rng: Generator, example: Example, side: int, radius: float, offset: Floats, stride: int, *, plain: bool = False
) -> Sample:
    """A view with the iris `radius` pixels large and `offset` from the middle, and the five shape targets.

    A `plain` view is only moved and turned.
    """
    height, width = example.grey.shape
    ring = example.ring
    source_radius = ring.limbus.r if ring else width * _log_uniform(rng, 0.1, 0.35)
    linear = _pose(rng) * source_radius / radius
    centre = (np.array([ring.limbus.x, ring.limbus.y]) if ring else np.array([width, height]) / 2) - linear @ offset
    grey, planes, origin = example.grey, example.planes, np.zeros(2)
    if ring and not plain and rng.random() < 0.1:  # the iris runs out of the frame
        origin[0] = max(0, int(ring.limbus.x - rng.uniform(0.3, 1) * source_radius))
        bottom = int(ring.limbus.y + rng.uniform(0.5, 2) * source_radius)
        grey, planes = (np.ascontiguousarray(a[:bottom, int(origin[0]) :]) for a in (grey, planes))
    if source_radius > 1.3 * radius:
        grey = cv2.GaussianBlur(grey, (0, 0), min(3, 0.33 * source_radius / radius))
    light = _view(grey, linear, centre - origin, side, cv2.BORDER_REPLICATE).astype(np.float32)
    if stride > 2 and rng.random() < 0.7:  # skin, not streaks, around a close-up
        inside = _view(np.full(grey.shape, 255, np.uint8), linear, centre - origin, side, cv2.BORDER_CONSTANT)
        inside = np.clip(cv2.blur(inside.astype(np.float32), (7, 7)) / 127 - 1, 0, 1)
        skin = np.percentile(grey[::8, ::8], 70) * (1 + 0.12 * smooth_noise(rng, (5, 5), light.shape))
        light = light * inside + skin.astype(np.float32) * (1 - inside)

    maps = np.zeros((5, side, side), np.float32)
    known = np.ones_like(maps)
    known[2:4] = 0
    if ring:
        x, y = (axis - (side - 1) / 2 for axis in pixel_grid(whole_box((side, side))))
        x, y = (float(row[0]) * x + float(row[1]) * y + float(at) for row, at in zip(linear, centre, strict=True))
        for plane, boundary in zip(maps, (ring.pupil, ring.limbus), strict=False):
            inside = (1 - boundary.reach(x, y)) * (boundary.r * radius / source_radius)
            plane[:] = 0.5 + 0.5 * np.tanh(inside * (2 / stride))
        warped = _view(planes, linear, centre - origin, side, cv2.BORDER_CONSTANT).astype(np.float32) / 255
        maps[2], known[2], maps[3], known[3] = warped.transpose(2, 0, 1)
    grey = light.astype(np.uint8) if plain else _develop(rng, _cluttered(rng, light, maps, known, radius), radius)
    shrunk = [np.stack([_shrunk(plane, stride) for plane in stack]) for stack in (maps, known)]
    return shape_channels(grey), shrunk[0], shrunk[1]


def _cluttered(rng: Generator, light: Floats, maps: Floats, known: Floats, radius: float) -> Floats:
    """Pigment, make-up, hair, glasses and glare. The targets are changed in place to suit."""
    side = len(light)
    if maps[1].any():
        pupil, iris = maps[0] * maps[2], maps[1] * maps[2]
        if rng.random() < 0.35:  # pigment, and visible light
            light *= 1 + (_log_uniform(rng, 0.35, 1.3) - 1) * cv2.blur(iris, (3, 3))
        if rng.random() < 0.25:
            light += pupil * rng.uniform(0, 0.6) * float((light * iris).sum() / (iris.sum() + 1))
        if rng.random() < 0.3:  # make-up, and the shadow of the upper lid
            lid = np.roll(known[2] * (1 - maps[2]), round(0.06 * radius), 0)
            light *= 1 - rng.uniform(0.2, 0.75) * cv2.GaussianBlur(lid, (0, 0), radius * rng.uniform(0.05, 0.15))
    if rng.random() < 0.2:
        hair = _strands(rng, side, int(rng.integers(1, 25)), (0.3, 1.5), rng.uniform(0.3, 1))
        light *= 1 - rng.uniform(0.4, 0.9) * hair
        known[3] *= cv2.blur(hair, (5, 5)) < 0.1
    if rng.random() < 0.1:  # the rim of a pair of glasses, or a lock of hair
        bar = np.zeros((side, side), np.uint8)
        ends = [(-side, int(rng.uniform(-0.3, 1.3) * side)), (2 * side, int(rng.uniform(-0.3, 1.3) * side))]
        cv2.line(bar, *ends, 255, max(2, int(radius * rng.uniform(0.08, 0.3))), cv2.LINE_AA)
        maps[4] = cv2.GaussianBlur(
            np.rot90(bar, int(rng.random() < 0.3)) / np.float32(255), (0, 0), rng.uniform(0.5, 2)
        )
        light += (rng.uniform(5, 60) - light) * maps[4]
    if rng.random() < 0.45:
        light += _spots(rng, side, int(rng.integers(1, 7)), max(3, 0.6 * radius)) * rng.uniform(60, 400)
    if rng.random() < 0.15:  # veiling glare from a lens
        light += cv2.GaussianBlur(_spots(rng, side, 3, side), (0, 0), rng.uniform(1, 5)) * rng.uniform(15, 90)
    return light


def locator_sample(rng: Generator, example: Example) -> Sample:
    offset = rng.uniform(-0.4, 0.4, 2) * LOCATOR_SIDE * rng.choice([0.4, 1.05])
    channels, maps, known = _scene(
        rng, example, LOCATOR_SIDE, max(_log_uniform(rng, 5.5, 72), _log_uniform(rng, 5.5, 24)), offset, 4
    )
    return channels, maps[:2], known[:2]


def shape_sample(rng: Generator, example: Example, plain_share: float = 0) -> Sample:
    spread = 2.5 if rng.random() < 0.15 else 1.0
    radius = CROP_RADIUS * np.exp(rng.normal(0, 0.06 * spread))
    offset = rng.normal(0, 3.5 * spread, 2)
    if example.ring and example.grey.shape[1] > 5 * example.ring.limbus.r and rng.random() < 0.05:
        # Brows, corners and folds are what the locator mistakes for an iris.
        radius, turn = CROP_RADIUS * rng.uniform(1.3, 3), rng.uniform(0, 2 * np.pi)
        offset = (radius + 0.7 * CROP_SIDE) * np.array([np.cos(turn), np.sin(turn)])
        channels, maps, known = _scene(rng, example, CROP_SIDE, radius, offset, 2)
        maps[:2] = 0
        return channels, maps, known
    return _scene(rng, example, CROP_SIDE, radius, offset, 2, plain=plain_share > 0 and rng.random() < plain_share)


def detail_sample(rng: Generator, example: Example) -> Sample:
    """Rendered lashes and glints over iris that has none of its own."""
    ring, side = example.ring, DETAIL_SIDE
    angle = rng.uniform(0, 2 * np.pi) if example.flags is not None else rng.uniform(0.9, 2.1) * np.pi
    centre = np.array(ring.to_image(angle, rng.uniform(0, 0.9)))
    linear = _pose(rng) * _log_uniform(rng, 0.75, 1.4) @ np.diag([1, rng.choice([-1, 1])])
    light = _view(example.grey, linear, centre, side, cv2.BORDER_REPLICATE).astype(np.float32)
    planes = _view(example.planes, linear, centre, side, cv2.BORDER_CONSTANT)
    probes = np.rint(ring.to_image(np.linspace(np.pi, 2 * np.pi, 40), 0.5)).astype(int)
    iris_grey = float(
        np.median(example.grey[probes[1].clip(0, len(example.grey) - 1), probes[0].clip(0, example.grey.shape[1] - 1)])
    )
    targets = np.zeros((2, side, side), np.float32)
    if example.flags is not None:
        for target, label in zip(targets, (Label.LASH, Label.GLINT), strict=True):
            target[:] = _view(
                (example.flags & int(label) > 0) * np.float32(1), linear, centre, side, cv2.BORDER_CONSTANT
            )
        known = np.stack([planes[..., 0] > 127] * 2)
    else:
        clean = ~grown((planes[..., 2] < 128) | (planes[..., 3] < 128), 3)
        shiny = light > min(245, iris_grey + 70)
        targets[1] = light > 250 if iris_grey < 200 else 0
        known = np.stack([clean, clean & (~grown(shiny, 2) | (targets[1] > 0))])
    if rng.random() < 0.7:
        contrast = _log_uniform(rng, 0.4, 1.3)
        light = np.where(
            targets[1] > 0.5, light, iris_grey + (light - iris_grey) * (contrast if rng.random() < 0.3 else 1)
        )
        gain = _log_uniform(rng, 0.3, 1.15)
        light, iris_grey = np.where(targets[1] > 0.5, light, light * gain), iris_grey * gain
    if rng.random() < 0.3:
        light = light * np.exp(0.15 * smooth_noise(rng, (1, 2), light.shape))
    if rng.random() < 0.45:
        spots = _spots(rng, side, int(rng.integers(1, 4)), 45)
        light = light + spots * rng.uniform(0.45, 1.6) * (300 - iris_grey)
        targets[1] = np.maximum(targets[1], spots > 0.3)
        known[1] |= spots > 0.3
    if rng.random() < 0.7:
        hair = _strands(rng, side, int(_log_uniform(rng, 1, 22)), (0.9, rng.uniform(1.3, 5)), rng.uniform(0.7, 1.8))
        soft = cv2.GaussianBlur(hair, (0, 0), _log_uniform(rng, 0.25, 1.6))
        shadow = soft * rng.uniform(0.35, 0.92)
        visible = light > 0.45 * iris_grey  # a lash over the pupil cannot be seen
        light = light * (1 - shadow)
        lash = (np.maximum(hair, soft) > 0.33) & (shadow > 0.09)
        targets[0] = np.maximum(targets[0], lash)
        targets[1] *= shadow < 0.5
        known[0] = (known[0] | lash) & (visible | ~lash)
    light = cv2.GaussianBlur(light.astype(np.float32), (0, 0), _log_uniform(rng, 0.2, 0.8))
    grey = np.clip(light + rng.normal(0, _log_uniform(rng, 0.4, 3.5), light.shape), 0, 255).astype(np.uint8)
    return detail_channels(grey, min(iris_grey, 255)), targets, known.astype(np.float32)
