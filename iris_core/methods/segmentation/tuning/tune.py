"""Tunes the locator and the shape network on a few marked pictures."""

from collections.abc import Mapping, Sequence
from functools import partial
from importlib.util import find_spec

import numpy as np

from iris_core.methods.segmentation.networks import Weights
from iris_core.methods.segmentation.tuning.examples import Example
from iris_core.methods.segmentation.tuning.samples import Sample, locator_sample, shape_sample
from iris_core.pool import in_a_worker
from iris_core.progress import Progress, silently

# Steps, and the seconds after which a slow machine makes do with fewer.
EFFORT = {"locator": (600, 25.0), "shape": (800, 55.0)}
_SAMPLERS = {"locator": locator_sample, "shape": shape_sample}
_RATE = 5e-4
_BATCH = 8
_WILD_SHARE = 0.5  # so that a few frames do not become all that the networks know


def can_tune() -> bool:
    """Whether PyTorch is installed."""
    return find_spec("torch") is not None


def tuned_weights(weights: Weights, examples: Sequence[Example], progress: Progress = silently) -> Weights:
    """A copy of `weights` after about a minute's training on one core."""
    # In this process, loading PyTorch would stall the window, and it would keep its memory.
    return in_a_worker(partial(_tuned, weights, examples, EFFORT), progress)


def _tuned(
    weights: Weights, examples: Sequence[Example], effort: Mapping[str, tuple[int, float]], progress: Progress
) -> Weights:
    import torch  # optional, and slow to load

    from iris_core.methods.segmentation.tuning.fitting import fit
    from iris_core.methods.segmentation.tuning.unet import arrays_of, build

    rng = np.random.default_rng(0)

    def draw(name: str) -> Sample:
        return _SAMPLERS[name](rng, examples[int(rng.integers(len(examples)))], _WILD_SHARE)

    tuned = dict(weights)
    torch.set_num_threads(1)  # its threads spin while they wait, which is slower than one if any core is busy
    try:
        for name, (steps, seconds) in effort.items():
            network = build(name, weights)
            run = fit(name, network, partial(draw, name), steps=steps, seconds=seconds, rate=_RATE, batch=_BATCH)
            for done, _ in run:
                progress(f"Tuning the {name} network", round(100 * done), 100)
            tuned |= arrays_of(name, network)
    finally:
        torch.set_flush_denormal(False)  # the worker may go on to analyse pictures
    return tuned
