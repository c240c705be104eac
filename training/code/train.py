"""Trains the learnt code on one core, on subjects whose number is not divisible by 4.

python -m training.code.train STRIPS.npz CHECKPOINT.pt [--steps N]
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from iris_core.methods.matching.texture import narrowed
from training.code.augment import varied
from training.code.network import CodeNetwork

EYES_PER_BATCH = {"lamp": 6, "interval": 3, "iitd": 2, "mmu1": 1}
FRAMES_PER_EYE = 3
MAX_SHIFT = 12
USUAL_BITS = 6000
SHARPNESS = 40  # of the soft margin, per unit of similarity
MARGIN = 0.1


class Batches:
    """Several frames each of several eyes. A mirrored eye counts as another eye."""

    def __init__(self, path: Path, seed: int) -> None:
        data = np.load(path)
        self.strips, self.clear = zip(*map(narrowed, data["strips"], data["clear"]), strict=True)
        self.dilations = data["dilations"].astype(np.float32)
        self.rng = np.random.default_rng(seed)
        eyes: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, (name, eye, subject) in enumerate(zip(data["sets"], data["eyes"], data["subjects"], strict=True)):
            if is_for_training(subject) and self.clear[index].mean() > 0.15:
                eyes[name][eye].append(index)
        self.eyes = {
            name: [own for own in found.values() if len(own) >= FRAMES_PER_EYE] for name, found in eyes.items()
        }

    def draw(self) -> tuple[Tensor, Tensor]:
        planes, dilations = [], []
        for name, count in EYES_PER_BATCH.items():
            for eye in self.rng.choice(len(self.eyes[name]), count, replace=False):
                mirrored = self.rng.random() < 0.5
                for index in self._frames(self.eyes[name][eye]):
                    planes.append(varied(self.strips[index], self.clear[index], self.rng, mirrored=mirrored))
                    dilations.append(self.dilations[index])
        return torch.from_numpy(np.stack(planes)), torch.tensor(dilations)

    def _frames(self, own: list[int]) -> list[int]:
        """Frames of unusual dilation are drawn more often, since they cause most errors."""
        odds = 0.02 + np.abs(self.dilations[own] - np.median(self.dilations[own])).astype(float)
        return list(self.rng.choice(own, FRAMES_PER_EYE, replace=False, p=odds / odds.sum()))


def is_for_training(subject: int) -> bool:
    """Multiples of 4 are held out, and an eighth of all subjects is for validation."""
    return subject % 4 != 0 and subject % 8 != 1


def similarities(responses: Tensor, hardness: float) -> Tensor:
    """A smooth form of the product's comparison, for all pairs, at each pair's best rotation."""
    above, below = torch.sigmoid(hardness * (responses - 1)), torch.sigmoid(hardness * (-responses - 1))

    def correlated(planes: Tensor) -> Tensor:
        spectra = torch.fft.rfft(planes.flatten(1, 2)).permute(2, 0, 1).contiguous()
        turns = torch.fft.irfft(spectra @ spectra.mH, dim=0)
        return torch.cat([turns[-MAX_SHIFT:], turns[: MAX_SHIFT + 1]])

    bits = above - below
    return (correlated(bits) / torch.sqrt((correlated(bits.abs()).clamp(min=0) + 100) * USUAL_BITS)).amax(0)


def loss_of(similarity: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Every genuine pair must beat the batch's closest impostors, as it must beat one threshold in use."""
    eyes = torch.arange(len(similarity)) // FRAMES_PER_EYE
    same, upper = eyes[:, None] == eyes, torch.ones_like(similarity, dtype=torch.bool).triu(1)
    genuine, impostor = similarity[same & upper], similarity[~same & upper]
    closest = torch.logsumexp(SHARPNESS * impostor, 0) / SHARPNESS
    return torch.nn.functional.softplus(SHARPNESS / 2 * (closest + MARGIN - genuine)).mean(), genuine, impostor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strips", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=1500, help="many more learn the training eyes by heart")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    batches = Batches(options.strips, options.steps)
    network = CodeNetwork().to(memory_format=torch.channels_last)
    weights = [value for name, value in network.named_parameters() if not name.startswith("sheet")]
    groups = [{"params": weights}, {"params": network.sheet.parameters(), "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [4e-3, 6e-3], options.steps, pct_start=0.05)
    recent = []
    for step in range(1, options.steps + 1):
        with torch.autocast("cpu", torch.bfloat16):
            responses = network(*batches.draw())
        loss, genuine, impostor = loss_of(similarities(responses, 2 + 3 * step / options.steps))
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        recent.append(
            [value.item() for value in (loss, genuine.mean(), impostor.max(), (responses.abs() > 1).float().mean())]
        )
        if step % 100 == 0:
            print(step, f"{time.process_time():.0f} s", np.mean(recent, 0).round(3), flush=True)
            recent = []
            torch.save(network.state_dict(), options.checkpoint)


if __name__ == "__main__":
    main()
