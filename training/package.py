"""Puts WORK's weights in the package: `python -m training.package WORK`."""

import io
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import torch

from iris_core.arrays import Floats
from iris_core.methods.segmentation.networks import (
    PACKAGED,
    TUNABLE,
    Weights,
    empty_graph,
    integer_graph,
    read_arrays,
    weights_bytes,
)
from iris_core.methods.segmentation.tuning.unet import UNet, build
from training.integers import CALIBRATION_SAMPLES, in_integers
from training.storage import DETAIL_WEIGHTS
from training.train import sampler

_WILD_SHARE = 0.5


def graph_of(network: UNet) -> onnx.ModelProto:
    exported = io.BytesIO()
    torch.onnx.export(
        network.eval(),
        (torch.zeros(1, network.stem.in_channels, 64, 64),),
        exported,
        dynamo=False,
        input_names=["image"],
        dynamic_axes={"image": {2: "height", 3: "width"}},
    )
    return onnx.load_from_string(exported.getvalue())


def without_arrays(name: str) -> bytes:
    """The network as ONNX, with its arrays left out."""
    network = build(name)
    for array in network.parameters():
        torch.nn.init.normal_(array)  # the exporter would merge arrays that are equal
    model = graph_of(network)
    for array in model.graph.initializer:
        onnx.external_data_helper.set_external_data(array, PACKAGED.name)
        array.ClearField("raw_data")
    return model.SerializeToString()


def quantised(name: str, weights: Weights, inputs: Iterable[Floats]) -> bytes:
    """The network in 8-bit integers, with the ranges that it needs for `inputs`."""
    network = build(name, weights)
    network.subcells = 1  # `DetailView` spreads them, and is quicker at it than the runtime
    feeds = ({"image": channels[None]} for channels in inputs)
    # Rounded logits would shift the boundaries.
    return in_integers(graph_of(network), feeds, lambda node: node != "/head/Conv")


def main(work: Path) -> None:
    weights = {**read_arrays(PACKAGED), **read_arrays(DETAIL_WEIGHTS)}
    for name in (*TUNABLE, "detail"):
        if (work / f"{name}.npz").exists():
            weights |= read_arrays(work / f"{name}.npz")
            draw = sampler(name, work, _WILD_SHARE, np.random.default_rng(0))
            inputs = (draw()[0] for _ in range(CALIBRATION_SAMPLES))
            integer_graph(name).write_bytes(quantised(name, weights, inputs))
    for name in TUNABLE:
        empty_graph(name).write_bytes(without_arrays(name))
    detail = {key: array for key, array in weights.items() if key.startswith("detail")}
    DETAIL_WEIGHTS.write_bytes(weights_bytes(detail))
    PACKAGED.write_bytes(weights_bytes({key: array for key, array in weights.items() if key not in detail}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
