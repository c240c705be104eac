"""The training loop."""

import time
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from iris_core.methods.segmentation.tuning.samples import Sample
from iris_core.methods.segmentation.tuning.unet import UNet

_WARM_UP = 0.04  # the share of a run over which the rate rises; it then falls to nothing
_OUTPUT_WEIGHTS = {"locator": (0.5, 1.5), "shape": (2, 2.5, 1.5, 1.5, 0.5), "detail": (1, 1, 1)}
_DICE_WEIGHT = 0.15


def fit(
    name: str, network: UNet, draw: Callable[[], Sample], *, steps: int, seconds: float, rate: float, batch: int
) -> Iterator[tuple[float, float]]:
    """Train in place until `steps` or `seconds` are spent. Each step yields the share done, and the loss."""
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload, unused-ignore]
    torch.set_flush_denormal(True)
    kernels = [own for key, own in network.named_parameters() if own.ndim == 4 and not key.startswith(("stem", "head"))]
    others = [own for own in network.parameters() if not any(own is kernel for kernel in kernels)]
    # Muon learns more from a sample than Adam does, but takes only matrices. These share the kernels' memory.
    matrices = [_as_matrix(kernel.detach()) for kernel in kernels]
    optimisers = (
        torch.optim.Muon(matrices, rate, weight_decay=0.03, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, weight_decay=0, fused=True),
    )
    has_fast_bfloat = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    started, step, done = time.monotonic(), 0, 0.0
    while done < 1:
        images, targets, known = (
            torch.from_numpy(np.stack(part)) for part in zip(*(draw() for _ in range(batch)), strict=True)
        )
        with torch.autocast("cpu", enabled=has_fast_bfloat):
            logits = network(images.contiguous(memory_format=torch.channels_last))
        loss = _loss(name, logits.float().contiguous(), targets, known)
        network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call, unused-ignore]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for matrix, kernel in zip(matrices, kernels, strict=True):
            assert kernel.grad is not None
            matrix.grad = _as_matrix(kernel.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(done / _WARM_UP, 1 - done)
            optimiser.step()
        step += 1
        done = max(step / steps, (time.monotonic() - started) / seconds)
        yield min(done, 1), loss.item()


def _as_matrix(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def _loss(name: str, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
    # People's masks say what is clear, not what covers the rest, so "clear" is a product of outputs.
    if name == "shape":
        clear = torch.sigmoid(logits[:, 2]) * torch.sigmoid(-logits[:, 3])
        logits = torch.cat([logits[:, :3], torch.logit(clear[:, None], 1e-6), logits[:, 4:]], 1)
    elif name == "detail":
        clear = torch.sigmoid(-logits).prod(1, keepdim=True)
        logits = torch.cat([logits[:, :2], torch.logit(clear, 1e-6)], 1)
    weights = known * torch.tensor(_OUTPUT_WEIGHTS[name])[:, None, None]
    entropy = functional.binary_cross_entropy_with_logits(logits, targets, weights)
    if name != "locator":
        return entropy
    # Dice makes a small iris count as much as a large one.
    found, targets = torch.sigmoid(logits) * known, targets * known
    overlap = (2 * (found * targets).sum((2, 3)) + 1) / ((found**2 + targets**2).sum((2, 3)) + 1)
    return entropy + _DICE_WEIGHT * (1 - overlap).mean()
