"""Puts WORK's weights in the package: `python -m training.package WORK`."""

import io
import sys
from pathlib import Path

import numpy as np
import onnx
import torch

from iris_core.methods.segmentation.networks import FOLDER, PACKAGED, read_weights, weights_bytes
from iris_core.methods.segmentation.tuning.unet import build


def graph_of(name: str) -> bytes:
    """The network as ONNX, with its arrays left out."""
    network, exported = build(name), io.BytesIO()
    for array in network.parameters():
        torch.nn.init.normal_(array)  # the exporter would merge arrays that are equal
    torch.onnx.export(
        network.eval(),
        (torch.zeros(1, network.stem.in_channels, 64, 64),),
        exported,
        dynamo=False,
        input_names=["image"],
        dynamic_axes={"image": {2: "height", 3: "width"}},
    )
    model = onnx.load_from_string(exported.getvalue())
    for array in model.graph.initializer:
        onnx.external_data_helper.set_external_data(array, PACKAGED.name)
        array.ClearField("raw_data")
    return model.SerializeToString()


def main(work: Path) -> None:
    weights = dict(read_weights()) if PACKAGED.exists() else {}
    for name in ("locator", "shape", "detail"):
        (FOLDER / f"{name}.onnx").write_bytes(graph_of(name))
        if (work / f"{name}.npz").exists():
            weights |= np.load(work / f"{name}.npz")
    PACKAGED.write_bytes(weights_bytes(weights))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
