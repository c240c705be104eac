"""The three U-Nets, in PyTorch. They have no normalisation layers, so their arrays are the ones that inference runs."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from iris_core.methods.segmentation.networks import Weights

_FIRST_RESIDUAL_LEVEL = 2  # from here down the maps are small, and depth costs little


def _convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Conv2d:
    # An even kernel keeps a halved map centred on the one above it.
    layer = nn.Conv2d(inputs, outputs, 3 if stride == 1 else 4, stride, 1)
    nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    return layer


class _Level(nn.Module):
    def __init__(self, inputs: int, width: int, *, residual: bool) -> None:
        super().__init__()
        self.halve = _convolution(inputs, width, 2)
        self.mix = _convolution(width, width)
        self.residual = None
        if residual:
            last = _convolution(width, width)
            nn.init.zeros_(last.weight)
            self.residual = nn.Sequential(_convolution(width, width), nn.ReLU(inplace=True), last)

    def forward(self, features: Tensor) -> Tensor:
        features = self.mix(self.halve(features).relu_()).relu_()
        return features if self.residual is None else features + self.residual(features)


class UNet(nn.Module):
    """Each width is one level, half the size of the last; the first is half the size of the input.

    The decoder climbs back to level `top`, and each of its cells gives `subcells` outputs a side.
    With `context`, the deepest level also sees its own mean over the whole picture.
    """

    def __init__(
        self, inputs: int, widths: tuple[int, ...], outputs: int, *, top: int = 0, subcells: int = 1, context: bool
    ) -> None:
        super().__init__()
        self.stem = _convolution(inputs, widths[0], 2)
        self.down = nn.ModuleList(
            _Level(above, width, residual=level >= _FIRST_RESIDUAL_LEVEL)
            for level, (above, width) in enumerate(pairwise(widths), 1)
        )
        self.context = nn.Conv2d(widths[-1], widths[-1], 1) if context else None
        rising = list(pairwise(widths[top:][::-1]))
        self.narrow = nn.ModuleList(nn.Conv2d(below, width, 1) for below, width in rising)
        self.up = nn.ModuleList(_convolution(width, width) for _, width in rising)
        self.head = nn.Conv2d(widths[top], outputs * subcells**2, 1)
        self.subcells = subcells

    def forward(self, image: Tensor) -> Tensor:
        levels = [self.stem(image).relu_()]
        for down in self.down:
            levels.append(down(levels[-1]))
        merged = levels.pop()
        if self.context is not None:
            merged = (merged + self.context(merged.mean((2, 3), keepdim=True))).relu_()
        for narrow, up in zip(self.narrow, self.up, strict=True):
            merged = up(functional.interpolate(narrow(merged), scale_factor=2.0) + levels.pop()).relu_()
        logits: Tensor = self.head(merged)
        return functional.pixel_shuffle(logits, self.subcells) if self.subcells > 1 else logits


def build(name: str, weights: Weights | None = None) -> UNet:
    """The locator, shape or detail network, with its arrays from `weights`, or else random."""
    match name:
        case "locator":
            network = UNet(4, (16, 16, 32, 64, 96), 2, top=1, context=True)
        case "shape":
            network = UNet(4, (16, 32, 48, 64, 96), 5, context=True)
        case _:
            network = UNet(8, (32, 32, 48, 48), 3, subcells=2, context=False)
    if weights is not None:
        network.load_state_dict({key: torch.tensor(weights[f"{name}.{key}"]) for key in network.state_dict()})
    return network


def arrays_of(name: str, network: UNet) -> Weights:
    return {f"{name}.{key}": value.contiguous().numpy().copy() for key, value in network.state_dict().items()}
