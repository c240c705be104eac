"""Patches for the detail network: real irises, with rendered lashes and reflections laid over their own."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from iris_core.arrays import Bytes, Floats
from iris_core.methods.segmentation.inputs import detail_channels
from iris_core.methods.segmentation.tuning.samples import Sample, blotches, grain, log_uniform, random_pose, view
from training.clutter import spots, strands
from training.storage import load

SIDE = 96
SHARES = {"lamp": 0.27, "africa": 0.2, "interval": 0.1, "iitd": 0.07, "mmu1": 0.22, "colour": 0.1, "rendered": 0.11}


@dataclass(frozen=True)
class DetailExample:
    grey: Bytes
    guide: Bytes
    targets: Bytes  # planes of 0..255: lash, glint, clear
    known: Bytes


def detail_sampler(work: Path, rng: Generator) -> Callable[[], Sample]:
    pools, limits = [load(work, f"detail-{source}") for source in SHARES], np.cumsum(list(SHARES.values()))

    def draw() -> Sample:
        pool = pools[np.searchsorted(limits, rng.uniform(0, limits[-1]))]
        return detail_sample(rng, pool[rng.integers(len(pool))])

    return draw


def _soft_reflection(rng: Generator) -> Floats:
    """From 0 to 1: a patch with a blurred edge, or a mound with none."""
    width = log_uniform(rng, 10, 70)
    patch = spots(rng, SIDE, 1, (width, width), width * log_uniform(rng, 0.03, 0.3))
    if rng.random() < 0.3:
        patch = patch * np.exp(0.2 * blotches(rng, 12, SIDE)[..., 0])
    return patch / max(float(patch.max()), 0.3)


def _side_light(rng: Generator, usual: float) -> Floats:
    """A gain for one side of an unevenly lit iris, which is brighter or darker than usual and has no reflection."""
    steps = np.linspace(-0.5, 0.5, SIDE, dtype=np.float32)
    level = min(rng.uniform(-0.3, 0.55), math.log(210 / max(usual, 1)))
    across, down = rng.normal(0, 0.1 + 0.5 * abs(level), 2).tolist()
    return np.exp(level + across * steps + down * steps[:, None])


def detail_sample(rng: Generator, example: DetailExample) -> Sample:
    height, width = example.grey.shape
    for _ in range(4):
        centre = rng.uniform(0.17, 0.83, 2) * (width, height)
        if example.guide[int(centre[1]), int(centre[0]), 1] > 128:  # between the lids
            break
    linear = random_pose(rng, wild=False) * log_uniform(rng, 0.85, 1.2)
    light = view(example.grey, linear, centre, SIDE, cv2.BORDER_REPLICATE).astype(np.float32)
    # The shape network is less exact on eyes that it has not seen.
    guide = view(example.guide, linear, centre + rng.normal(0, 0.7, 2), SIDE, cv2.BORDER_REPLICATE)
    targets, known = (
        np.ascontiguousarray(view(planes, linear, centre, SIDE).transpose(2, 0, 1)) / np.float32(255)
        for planes in (example.targets, example.known)
    )
    usual = guide[..., 0].astype(np.float32)
    on_iris = (guide[..., 1] > 128) & (guide[..., 3] > 48) & (guide[..., 3] < 208)
    if rng.random() < 0.6:
        contrast = log_uniform(rng, 0.6, 1.5) if rng.random() < 0.4 else 1.0
        gain = min(log_uniform(rng, 0.4, 1.6), 190 / max(float(usual.max()), 1))
        light = np.where(light > 245, light, np.maximum(usual + (light - usual) * contrast, 0) * gain)
        usual *= gain
    if rng.random() < 0.35:
        light *= np.exp(rng.uniform(0, 0.16) * blotches(rng, 2, SIDE)[..., 0])
    if rng.random() < 0.3:
        light *= _side_light(rng, float(usual.max()))

    def cover(kind: int, where: Floats, unsure: Floats) -> None:
        known[kind, unsure] = known[2, unsure] = 0
        targets[kind, where], targets[2, where] = 1, 0
        known[kind, where] = known[2, where] = 1

    in_eye = (guide[..., 1] > 128) & (guide[..., 3] < 208)
    if rng.random() < 0.25:
        glints = spots(rng, SIDE, int(rng.integers(1, 5)), (2, 30), rng.uniform(0.4, 1.5))
        light += glints * rng.uniform(0.35, 1.6) * (300 - usual)
        cover(1, (glints > 0.2) & in_eye, glints > 0.1)
    if rng.random() < 0.35:
        patch = _soft_reflection(rng)
        light += patch * (rng.uniform(24, 65) if rng.random() < 0.8 else rng.uniform(65, 130))
        cover(1, (patch > 0.3) & in_eye, patch > 0.15)
    if rng.random() < 0.3:
        hair = strands(rng, SIDE, int(log_uniform(rng, 1, 16)), (0.9, rng.uniform(1.3, 4.5)), rng.uniform(0.7, 1.5))
        soft = cv2.GaussianBlur(hair, (0, 0), log_uniform(rng, 0.25, 1.8))
        shadow = soft * rng.uniform(0.25, 0.9)
        light *= 1 - shadow
        cover(0, (np.maximum(hair, soft) > 0.3) & (shadow > 0.07) & on_iris, (shadow > 0.05) & on_iris)
        targets[1] *= shadow < 0.5
    if rng.random() < 0.08:  # a pale hair, or a lash that catches the light
        hair = strands(rng, SIDE, int(log_uniform(rng, 1, 4)), (0.9, rng.uniform(1.2, 2.5)), rng.uniform(0.9, 1.6))
        shine = cv2.GaussianBlur(hair, (0, 0), log_uniform(rng, 0.4, 1.3)) * usual * rng.uniform(0.2, 0.7)
        light += shine
        cover(0, (hair > 0.3) & (shine > 0.08 * usual) & on_iris, (shine > 0.04 * usual) & on_iris)
    if rng.random() < 0.25:
        light = cv2.GaussianBlur(light, (0, 0), log_uniform(rng, 0.4, 1.3))
    noise = log_uniform(rng, 0.4, 3.5) if rng.random() < 0.5 else 0.0
    grey = cv2.addWeighted(light, 1, grain(rng, light.shape), noise, 0, dtype=cv2.CV_8U)
    guide[..., 0] = np.clip(usual * rng.normal(1, 0.015), 0, 255)
    return detail_channels(grey, guide), targets, known
