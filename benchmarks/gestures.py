"""Counts the clicks, drags and key presses of three jobs on rendered eyes, and scores the masks that they give."""

import tempfile
from pathlib import Path

import numpy as np

from tests import jobs
from tests.eyes import iou, render, save
from tests.user import User

EYES = range(600, 630)


def main() -> None:
    for job in (jobs.accept, jobs.correct_a_missed_lid, jobs.mark_from_nothing):
        counts, ious = [], []
        for eye in (render(seed, scale=1) for seed in EYES):
            with tempfile.TemporaryDirectory() as scratch, User(scratch) as user:
                job(user.open(save(Path(scratch, "eye/1.png"), eye.pixels).parent), eye)
                counts.append(user.gestures)
                ious.append(iou(user.annotation.iris_mask(), eye.visible_iris))
        reached = sum(own >= 0.97 for own in ious)
        print(f"{job.__name__}: {max(counts)} gestures, mean IoU {np.mean(ious):.3f}, {reached} of {len(ious)} at 0.97")


if __name__ == "__main__":
    main()
