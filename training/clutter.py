"""What other eyes and other rooms add to a picture: pigment, colour, make-up, hair, glasses and glare."""

import cv2
import numpy as np
from numpy.random import Generator

from iris_core.arrays import Floats
from iris_core.methods.segmentation.tuning.samples import Scene, blotches, log_uniform
from iris_core.synthetic.textures import hair_cover

_IRIS_TINTS = np.float32([(1, 0.6, 0.4), (1, 0.75, 0.6), (1, 0.9, 0.9), (0.8, 1, 1.2), (0.95, 1, 0.7)])


def strands(rng: Generator, side: int, count: int, widths: tuple[float, float], reach: float = 1.0) -> Floats:
    roots = rng.uniform((0, -0.3), (1, 0.5), (count, 2)) * side
    headings = np.pi / 2 + rng.normal(0, 0.45) + rng.normal(0, 0.3, count)
    lengths = rng.uniform(0.4, 1.2, count) * side * reach
    return hair_cover((side, side), roots, headings, lengths, rng.normal(0, 0.5, count), rng.uniform(*widths, count))


def spots(rng: Generator, side: int, count: int, widths: tuple[float, float], softness: float) -> Floats:
    """Lamps and windows, from 0 to 1. `softness` is the blur of their edges, in pixels."""
    cover = np.zeros((side, side), np.uint8)
    for _ in range(count):
        width = log_uniform(rng, *widths)
        box = (tuple(rng.normal(side / 2, side / 5, 2)), (width, width * rng.uniform(0.35, 1)), rng.uniform(0, 180))
        if rng.random() < 0.75:
            cv2.ellipse(cover, box, 255, -1, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(cover, cv2.boxPoints(box).astype(np.int32), 255, cv2.LINE_AA)
    return cv2.GaussianBlur(cover, (0, 0), softness).astype(np.float32) / 255


def add_clutter(rng: Generator, scene: Scene) -> None:
    side, radius = len(scene.light), scene.radius
    if scene.light.shape[2] == 3 and rng.random() < 0.25:
        scene.light = scene.light @ np.float32(rng.dirichlet((2, 1, 0.5)))[:, None]
    if scene.targets[1].any():
        _change_eye(rng, scene)
    elif scene.light.shape[2] == 1 and rng.random() < 0.3:
        scene.light = scene.light * _skin_tint(rng, side)
    light = scene.light
    if light.shape[2] == 3:
        grey = light[..., 1:2].copy()
        light = np.maximum(grey + (light - grey) * log_uniform(rng, 0.4, 1.6), 0)
    if rng.random() < 0.15:
        hair = strands(rng, side, int(rng.integers(1, 25)), (0.3, 1.5), rng.uniform(0.3, 1))
        light *= 1 - rng.uniform(0.4, 0.9) * hair[..., None]
        scene.known[3] *= _on_targets(scene, cv2.blur(hair, (5, 5))) < 0.1
    if rng.random() < 0.08:  # the rim of a pair of glasses, or a lock of hair
        bar = np.zeros((side, side), np.uint8)
        ends = [(-side, int(rng.uniform(-0.3, 1.3) * side)), (2 * side, int(rng.uniform(-0.3, 1.3) * side))]
        cv2.line(bar, *ends, 255, max(2, int(radius * rng.uniform(0.08, 0.3))), cv2.LINE_AA)
        rim = cv2.GaussianBlur(np.rot90(bar, int(rng.random() < 0.3)) / np.float32(255), (0, 0), rng.uniform(0.5, 2))
        light += (rng.uniform(5, 60) - light) * rim[..., None]
        scene.targets[4] = _on_targets(scene, rim)
    if rng.random() < 0.45:
        glints = spots(rng, side, int(rng.integers(1, 9)), (2, max(3, 0.6 * radius)), rng.uniform(0.4, 1.3))
        light += glints[..., None] * rng.uniform(60, 400)
    if rng.random() < 0.15:  # veiling glare from a lens
        light += spots(rng, side, 3, (2, side), rng.uniform(1, 4))[..., None] * rng.uniform(15, 90)
    scene.light = light


def _on_targets(scene: Scene, plane: Floats) -> Floats:
    return cv2.resize(plane, scene.targets.shape[1:], interpolation=cv2.INTER_AREA)


def _skin_tint(rng: Generator, side: int) -> Floats:
    redness = rng.uniform(0, 0.3) + 0.1 * blotches(rng, 5, side)
    return np.exp(redness * np.float32([0, -1, -rng.uniform(0.6, 1.6)]))


def _change_eye(rng: Generator, scene: Scene) -> None:
    light, targets, side = scene.light, scene.targets, len(scene.light)

    def enlarged(plane: Floats) -> Floats:
        return cv2.resize(plane, (side, side))[..., None]

    pupil, disc = enlarged(targets[0] * targets[2]), enlarged(targets[1] * targets[2])
    iris = np.maximum(disc - pupil, 0)
    kind = rng.random()
    if light.shape[2] == 1 and kind < 0.25:  # the same eye in visible light
        skin = _skin_tint(rng, side)
        pigment = _IRIS_TINTS[rng.integers(len(_IRIS_TINTS))] * log_uniform(rng, 0.15, 0.9)
        light = light * (skin + (pigment - skin) * disc)
        if rng.random() < 0.5:  # so dark that the pupil is lost
            iris_colour = (light * iris).sum((0, 1)) / (iris.sum() + 1)
            light += (iris_colour - light) * pupil * rng.uniform(0.4, 1)
    elif kind < 0.55:
        light = light * (1 + (log_uniform(rng, 0.45, 1.6) - 1) * iris)
    if rng.random() < 0.2:  # a pupil that is lit from behind, or hazy
        light += pupil * rng.uniform(0, 0.6) * float((light[..., :1] * iris).sum() / (iris.sum() + 1))
    if rng.random() < (0.5 if light.shape[2] == 3 else 0.1):  # the room, mirrored in the cornea
        room = spots(rng, side, int(rng.integers(1, 6)), (3, max(4, 1.4 * scene.radius)), rng.uniform(0.5, 3))
        tint = np.float32([0.85, 1, 1.15])[-light.shape[2] :]
        light += disc * room[..., None] * tint * log_uniform(rng, 15, 140)
    if rng.random() < 0.3:  # make-up, and the shadow of the upper lid
        cell_radius = scene.radius * len(targets[0]) / side
        lid = np.roll(scene.known[2] * (1 - targets[2]), round(0.06 * cell_radius), 0)
        light *= 1 - rng.uniform(0.2, 0.75) * enlarged(
            cv2.GaussianBlur(lid, (0, 0), cell_radius * rng.uniform(0.05, 0.15))
        )
    scene.light = light
