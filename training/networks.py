"""The three small U-Nets."""

from itertools import pairwise

import torch
from torch import Tensor, nn


def _layer(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    # An even kernel keeps a halved map centred on the one above it.
    kernel = 3 if stride == 1 else 4
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


class UNet(nn.Module):
    """Each width is one level, half the size of the last. The decoder climbs back to level `top`."""

    def __init__(self, inputs: int, widths: tuple[int, ...], outputs: int, stem_stride: int, top: int = 0) -> None:
        super().__init__()
        self.stem = _layer(inputs, widths[0], stem_stride)
        self.down = nn.ModuleList(nn.Sequential(_layer(a, b, 2), _layer(b, b)) for a, b in pairwise(widths))
        rising = list(pairwise(widths[top:][::-1]))
        self.narrow = nn.ModuleList(nn.Conv2d(a, b, 1) for a, b in rising)
        self.up = nn.ModuleList(_layer(b, b) for _, b in rising)
        self.head = nn.Conv2d(widths[top], outputs, 1)

    def forward(self, image: Tensor) -> Tensor:
        levels = [self.stem(image)]
        for down in self.down:
            levels.append(down(levels[-1]))
        merged = levels.pop()
        for narrow, up in zip(self.narrow, self.up, strict=True):
            merged = up(torch.nn.functional.interpolate(narrow(merged), scale_factor=2.0) + levels.pop())
        return self.head(merged)


def build(name: str) -> UNet:
    return {
        "locator": lambda: UNet(2, (8, 16, 32, 48, 48), 2, stem_stride=2, top=1),
        "shape": lambda: UNet(2, (16, 24, 40, 56, 64), 5, stem_stride=2),
        "detail": lambda: UNet(3, (8, 16, 16), 2, stem_stride=1),
    }[name]()
