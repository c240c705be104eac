"""Trains one network further, on one core: `python -m training.train NETWORK WORK --minutes N`.

It starts from WORK's weights, or else from the package's, and saves to WORK every minute.
`python -m training.package WORK` then puts the result in the package.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch

from iris_core.methods.segmentation.networks import PACKAGED, read_arrays
from iris_core.methods.segmentation.tuning.fitting import fit
from iris_core.methods.segmentation.tuning.samples import Sample, locator_sample, shape_sample
from iris_core.methods.segmentation.tuning.unet import arrays_of, build
from training.clutter import add_clutter
from training.detail_samples import detail_sampler
from training.storage import DETAIL_WEIGHTS, load

SHARES = {
    "africa": 0.27,
    "webcam": 0.14,
    "unity": 0.07,
    "utiris": 0.02,
    "interval": 0.1,
    "iitd": 0.16,
    "mmu1": 0.13,
    "lamp": 0.05,
    "rendered": 0.04,
    "empty": 0.01,
    "decoys": 0.05,
}
BATCH = 16
_SAVE_SECONDS = 60


def sampler(name: str, work: Path, wild_share: float, rng: np.random.Generator) -> Callable[[], Sample]:
    if name == "detail":
        return detail_sampler(work, rng)
    pools = {source: load(work, source) for source in SHARES if (work / f"{source}.examples").exists()}
    lists, limits = list(pools.values()), np.cumsum([SHARES[source] for source in pools])
    sample = locator_sample if name == "locator" else shape_sample

    def draw() -> Sample:
        pool = lists[np.searchsorted(limits, rng.uniform(0, limits[-1]))]
        return sample(rng, pool[rng.integers(len(pool))], wild_share, add_clutter)

    return draw


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=("locator", "shape", "detail"))
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, required=True)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--wild", type=float, default=0.65, help="the share of samples that imitate another camera")
    parser.add_argument("--afresh", action="store_true", help="start from random weights")
    options = parser.parse_args()
    name = options.network
    torch.set_num_threads(1)
    cv2.setNumThreads(1)

    saved = options.work / f"{name}.npz"
    shipped = DETAIL_WEIGHTS if name == "detail" else PACKAGED
    network = build(name, None if options.afresh else read_arrays(saved if saved.exists() else shipped))
    draw = sampler(name, options.work, options.wild, np.random.default_rng())
    run = fit(name, network, draw, steps=sys.maxsize, seconds=60 * options.minutes, rate=options.rate, batch=BATCH)
    last_saved, losses = time.monotonic(), []
    for step, (done, loss) in enumerate(run, 1):
        losses.append(loss)
        if done == 1 or time.monotonic() - last_saved > _SAVE_SECONDS:
            print(f"{name}: step {step}, {done:.0%}, loss {np.mean(losses):.4f}", flush=True)
            np.savez(saved, **arrays_of(name, network))
            last_saved, losses = time.monotonic(), []


if __name__ == "__main__":
    main()
