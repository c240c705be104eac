"""Proposals for rendered eyes under hard conditions, against their exact truth."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from benchmarks.accuracy import GROSS_IOU
from iris_core.arrays import Bytes
from iris_core.methods.analysis import analyse
from iris_core.model.labels import Label
from iris_core.model.mask_scores import score_mask
from iris_core.synthetic.demo import ordinary_shot
from iris_core.synthetic.eye import Eye, RenderedEye

EYES = range(500, 520)


def shot(seed: int, scale: float = 1, **changes: object) -> RenderedEye:
    return Eye(seed).render(replace(ordinary_shot(seed, 0, scale), **changes))


def interlaced(eye: RenderedEye) -> RenderedEye:
    eye.pixels[::2], eye.pixels[1::2] = np.roll(eye.pixels[::2], 2, 1), np.roll(eye.pixels[1::2], -2, 1)
    return eye


def covered(eye: RenderedEye, cover: Bytes, grey: int, label: Label) -> RenderedEye:
    share = cv2.GaussianBlur(cover, (0, 0), 1.2) / 255
    pixels = (eye.pixels + (grey - eye.pixels.astype(float)) * share).astype(np.uint8)
    return replace(eye, pixels=pixels, flags=eye.flags | (cover > 0) * np.uint8(label))


def behind_glasses(eye: RenderedEye) -> RenderedEye:
    x, y = round(eye.ring.limbus.x), round(eye.ring.limbus.y)
    rim = cv2.ellipse(np.zeros_like(eye.flags), (x, y + 110), (330, 180), 5, 0, 360, 255, 16)
    reflection = cv2.ellipse(np.zeros_like(eye.flags), (x - 70, y + 30), (34, 22), 20, 0, 360, 255, -1)
    return covered(covered(eye, rim, 30, Label.OTHER), reflection, 255, Label.GLINT)


def made_up(eye: RenderedEye) -> RenderedEye:
    liner = cv2.polylines(np.zeros_like(eye.flags), [np.int32(eye.upper_lid), np.int32(eye.lower_lid)], False, 255, 26)
    return covered(eye, liner * (eye.flags & int(Label.LID) > 0), 25, Label.LID)


CONDITIONS: dict[str, Callable[[int], RenderedEye]] = {
    "ordinary": shot,
    "vignetted": lambda seed: shot(seed, vignette=2.0, centre=(230, 200)),
    "dark": lambda seed: shot(seed, exposure=0.25),
    "glasses": lambda seed: behind_glasses(shot(seed)),
    "make-up": lambda seed: made_up(shot(seed, lash_density=1.6)),
    "blurred": lambda seed: shot(seed, blur=4),
    "interlaced": lambda seed: interlaced(shot(seed)),
    "half-closed": lambda seed: shot(seed, openness=0.55),
    "off-axis": lambda seed: shot(seed, gaze=(0.8, 0.1)),
    "partly out of frame": lambda seed: shot(seed, centre=(65, 240)),
    "radius 30 px": lambda seed: shot(seed, radius=30),
    "radius 400 px": lambda seed: shot(seed, 3, radius=400, blur=1.5),
    "colour": lambda seed: shot(seed, colour=True),
}


def main() -> None:
    for name, render in CONDITIONS.items():
        ious = []
        for eye in map(render, EYES):
            found = analyse(eye.pixels).annotation
            ious.append(score_mask(found.iris_mask(), eye.visible_iris, found.ring_mask()).iou)
        gross = sum(iou < GROSS_IOU for iou in ious)
        print(f"{name}: mean IoU {np.mean(ious):.3f}; {gross} of {len(ious)} under {GROSS_IOU}")
    invented = sum(analyse(shot(seed, openness=0).pixels).annotation.ring is not None for seed in EYES)
    print(f"closed: {invented} of {len(EYES)} get circles")


if __name__ == "__main__":
    main()
