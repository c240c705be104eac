"""Writes a checkpoint into the package. Then check the learnt matcher's thresholds.

python -m training.code.export CHECKPOINT.pt
"""

import sys

import torch

from iris_core.methods.matching.learnt import WEIGHTS
from iris_core.methods.matching.texture import COLUMNS, OVERLAP, ROWS
from training.code.network import Code, CodeNetwork


def main(checkpoint: str) -> None:
    network = CodeNetwork().eval()
    network.load_state_dict(torch.load(checkpoint))
    example = torch.zeros(1, 2, ROWS, COLUMNS + 2 * OVERLAP), torch.full((1,), 0.4)
    torch.onnx.export(
        Code(network).eval(), example, WEIGHTS, dynamo=False, input_names=["planes", "dilation"], opset_version=17
    )


if __name__ == "__main__":
    main(sys.argv[1])
