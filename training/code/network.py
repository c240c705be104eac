"""The network that turns an unwrap into the planes of a code."""

import math

import torch
from torch import Tensor, nn

from iris_core.methods.matching.texture import COLUMNS, OVERLAP, ROWS

PLANES = 8
_SHEET_ROWS = 32
_USUAL_DILATION = 0.4
# These three were chosen on the validation subjects.
_WAVELENGTHS = (6, 12)  # in the sheet's columns
_WEAKEST_RESPONSE = 0.04
_MIN_CLEAR = 0.7


def _layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Sheet(nn.Module):
    """Resamples the rubber sheet's rows, by a learnt curve that depends on the dilation."""

    def __init__(self) -> None:
        super().__init__()
        self.bends = nn.Parameter(torch.zeros(2, 4))  # for the dilation and its square: a cubic in depth

    def forward(self, planes: Tensor, dilation: Tensor) -> Tensor:
        depths = (torch.arange(_SHEET_ROWS) + 0.5) / _SHEET_ROWS
        rest = 1 - depths
        cubic = torch.stack([rest**3, 3 * depths * rest**2, 3 * depths**2 * rest, depths**3])
        excess = dilation.clamp(0.15, 0.7)[:, None] - _USUAL_DILATION
        centres = 0.94 * depths + torch.cat([excess, 3 * excess * excess], 1) @ self.bends @ cubic
        offsets = (torch.arange(ROWS) + 0.5 - centres[..., None] * ROWS) / 0.9
        weights = torch.exp(-0.5 * (offsets * offsets).clamp(max=40)) / 2.256  # rows beyond the sheet count as masked
        return weights[:, None] @ planes


class CodeNetwork(nn.Module):
    """Responses, (batch, PLANES, 16, 128). The sign is the bit, and a response under 1 in size is not trusted."""

    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet()
        self.stem = _layer(2, 32, kernel=6, stride=2)
        self.fine = _layer(32, 32)
        self.coarse = nn.Sequential(_layer(32, 48, kernel=2, stride=2), _layer(48, 48), _layer(48, 48))
        self.narrow = nn.Conv2d(48, 32, 1)
        self.merge = _layer(32, 32)
        self.head = nn.Conv2d(32, PLANES, 3, padding=1)

    def forward(self, planes: Tensor, dilation: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            sheet = self.sheet(planes, dilation)
        return self.responses(sheet)

    def responses(self, sheet: Tensor) -> Tensor:
        seen = nn.functional.avg_pool2d(sheet[:, 1:].detach(), 2)
        fine = self.fine(self.stem(sheet.contiguous(memory_format=torch.channels_last)))
        context = nn.functional.interpolate(self.narrow(self.coarse(fine)), scale_factor=2.0)
        responses = 4 * self.head(self.merge(fine + context)).float() * (seen > 0.5)
        return responses[..., OVERLAP // 2 : -OVERLAP // 2]


class Code(nn.Module):
    """What ships: the network's planes, and four of fine log-Gabor filters on its sheet, whose errors are others."""

    def __init__(self, network: CodeNetwork) -> None:
        super().__init__()
        self.network = network
        frequencies = torch.fft.fftfreq(COLUMNS)
        octaves = torch.log(frequencies.clamp(min=1e-9) * torch.tensor(_WAVELENGTHS)[:, None])
        waves = torch.fft.ifft(torch.exp(-0.5 * (octaves / math.log(0.5)) ** 2) * (frequencies > 0))
        taps = torch.cat([waves.real, waves.imag])[:, torch.arange(OVERLAP, -OVERLAP - 1, -1)]
        rows = torch.tensor([[1.0], [3.0], [3.0], [1.0]]) / 8
        self.register_buffer("filters", (taps - taps.mean(1, keepdim=True))[:, None, None] / _WEAKEST_RESPONSE)
        self.register_buffer("rows", rows.repeat(2, 1, 1, 1))

    def forward(self, planes: Tensor, dilation: Tensor) -> Tensor:
        sheet = self.network.sheet(planes, dilation)
        pooled = nn.functional.conv2d(sheet, self.rows, stride=(2, 1), padding=(1, 0), groups=2)
        is_clear = pooled[:, 1:, :, OVERLAP:-OVERLAP:2] > _MIN_CLEAR
        filtered = nn.functional.conv2d(pooled[:, :1], self.filters, stride=(1, 2)) * is_clear
        return torch.cat([self.network.responses(sheet), filtered], 1)
