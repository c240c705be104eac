"""Writes a checkpoint into the package. Then check the learnt matcher's thresholds.

python -m training.code.export STRIPS.npz CHECKPOINT.pt
"""

import io
import sys
from collections.abc import Iterator

import numpy as np
import onnx
import torch

from iris_core.methods.matching.learnt import WEIGHTS
from iris_core.methods.matching.texture import COLUMNS, OVERLAP, ROWS, narrowed, network_input
from training.code.network import Code, CodeNetwork
from training.code.strips import MARGIN
from training.integers import CALIBRATION_SAMPLES, Feed, in_integers

# Where the time goes. Rounding the head too would cost 1% of d′.
_ROUNDED = ("/fine", "/coarse", "/narrow", "/Resize", "/Add", "/merge")


def calibration_feeds(strips: str) -> Iterator[Feed]:
    data = dict(np.load(strips))
    trained_on = np.flatnonzero(data["subjects"] % 4 != 0)
    for index in np.random.default_rng(0).choice(trained_on, CALIBRATION_SAMPLES):
        planes = network_input(*narrowed(data["strips"][index, MARGIN:-MARGIN], data["clear"][index]))
        yield {"planes": planes[None], "dilation": data["dilations"][index, None].astype(np.float32)}


def main(strips: str, checkpoint: str) -> None:
    network = CodeNetwork().eval()
    network.load_state_dict(torch.load(checkpoint))
    example = torch.zeros(1, 2, ROWS, COLUMNS + 2 * OVERLAP), torch.full((1,), 0.4)
    exported = io.BytesIO()
    torch.onnx.export(
        Code(network).eval(), example, exported, dynamo=False, input_names=["planes", "dilation"], opset_version=17
    )
    model = onnx.load_from_string(exported.getvalue())
    WEIGHTS.write_bytes(in_integers(model, calibration_feeds(strips), lambda node: node.startswith(_ROUNDED)))


if __name__ == "__main__":
    main(*sys.argv[1:])
