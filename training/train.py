"""Trains one network on one core: `python -m training.train NETWORK WORK --steps N`.

A checkpoint in WORK lets an interrupted run go on. The weights land in the package.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training import augment, examples
from training.networks import build

WEIGHTS = Path(__file__).parents[1] / "iris_core/methods/segmentation/weights"
SAMPLERS = {"locator": augment.locator_sample, "shape": augment.shape_sample, "detail": augment.detail_sample}
SHARES = {"interval": 0.3, "iitd": 0.26, "mmu1": 0.22, "lamp": 0.17, "rendered": 0.13, "empty": 0.03}
BATCH = 12


def loss_of(name: str, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
    if name == "shape":
        # The fourth target is "between the lids and clear of lashes"; the fourth output is lashes alone.
        clear = torch.sigmoid(logits[:, 2]) * torch.sigmoid(-logits[:, 3])
        logits = torch.cat([logits[:, :3], torch.logit(clear[:, None], 1e-6), logits[:, 4:]], 1)
    weights = {"shape": [2, 2, 1.5, 1.5, 0.5], "locator": [1, 1], "detail": [1, 1]}[name]
    known = known * torch.tensor(weights)[:, None, None]
    entropy = functional.binary_cross_entropy_with_logits(logits, targets, known)
    if name != "locator":
        return entropy
    # Dice makes a small iris count as much as a large one.
    found = torch.sigmoid(logits)
    overlap = (2 * (found * targets).sum((2, 3)) + 1) / ((found**2 + targets**2).sum((2, 3)) + 1)
    return entropy + 0.15 * (1 - overlap).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=SAMPLERS)
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--rate", type=float, default=6e-3)
    parser.add_argument("--round", type=int, default=1, help="later rounds start from the round before")
    parser.add_argument("--plain", type=float, default=0, help="shape only: the share of samples that are not degraded")
    options = parser.parse_args()
    name = options.network
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    torch.manual_seed(0)

    pools = {s: examples.load(options.work, s) for s in SHARES if (options.work / f"{s}.examples").exists()}
    if name == "detail":
        pools = {s: [e for e in pool if e.ring] for s, pool in pools.items() if s != "empty"}
        # Only large rendered eyes show, with exact truth, how a furrow differs from a lash.
        pools["rendered"] = [e for e in pools["rendered"] if e.ring.limbus.r > 60]
    shares = np.array([0.45 if (name, s) == ("detail", "rendered") else SHARES[s] for s in pools])
    network = build(name).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), options.rate, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, options.rate, options.steps, pct_start=0.06)
    parts = {"network": network, "optimiser": optimiser, "schedule": schedule}
    checkpoint = options.work / f"{name}-{options.round}.pt"
    if checkpoint.exists():
        for part, state in torch.load(checkpoint).items():
            parts[part].load_state_dict(state)
    elif options.round > 1:
        network.load_state_dict(torch.load(options.work / f"{name}-{options.round - 1}.pt")["network"])

    sample = partial(augment.shape_sample, plain_share=options.plain) if name == "shape" else SAMPLERS[name]
    started, losses = time.monotonic(), []
    for step in range(schedule.last_epoch, options.steps):
        rng = np.random.default_rng([options.round, step])
        chosen = [pools[s] for s in rng.choice(list(pools), BATCH, p=shares / shares.sum())]
        samples = [sample(rng, pool[rng.integers(len(pool))]) for pool in chosen]
        images, targets, known = (torch.from_numpy(np.stack(part)).float() for part in zip(*samples, strict=True))
        loss = loss_of(name, network(images.contiguous(memory_format=torch.channels_last)), targets, known)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if (step + 1) % 250 == 0 or step + 1 == options.steps:
            print(f"step {step + 1}: loss {np.mean(losses[-250:]):.4f}, {time.monotonic() - started:.0f} s", flush=True)
            torch.save({part: holder.state_dict() for part, holder in parts.items()}, checkpoint)
    export(network, name, images.shape[1])


def export(network: torch.nn.Module, name: str, channels: int) -> None:
    torch.onnx.export(
        network.eval(),
        (torch.zeros(1, channels, 64, 64),),
        WEIGHTS / f"{name}.onnx",
        dynamo=False,
        input_names=["image"],
        dynamic_axes={"image": {2: "height", 3: "width"}},
    )


if __name__ == "__main__":
    main()
