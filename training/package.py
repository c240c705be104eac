"""Puts WORK's weights in the package: `python -m training.package WORK`."""

import io
import os
import sys
import tempfile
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
from training.doubling import with_quick_doubling
from training.storage import DETAIL_WEIGHTS
from training.train import sampler

_CALIBRATION_SAMPLES = 200
_WILD_SHARE = 0.5
_IN_FLOATS = ["/head/Conv", "/DepthToSpace"]  # rounded logits would shift the boundaries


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
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

    feeds = ({"image": channels[None]} for channels in inputs)

    class Feeds(CalibrationDataReader):
        def get_next(self) -> dict[str, Floats] | None:
            return next(feeds, None)

    with tempfile.TemporaryDirectory() as scratch:
        exact, rounded = Path(scratch, "exact.onnx"), Path(scratch, "rounded.onnx")
        onnx.save(graph_of(build(name, weights)), exact)
        # With more than 7 bits to a weight, sums overflow on processors that have AVX2 and no VNNI.
        options = {"per_channel": True, "reduce_range": True, "activation_type": QuantType.QUInt8}
        quantize_static(exact, rounded, Feeds(), nodes_to_exclude=_IN_FLOATS, **options)
        return with_quick_doubling(onnx.load(rounded)).SerializeToString()


def main(work: Path) -> None:
    weights = {**read_arrays(PACKAGED), **read_arrays(DETAIL_WEIGHTS)}
    for name in (*TUNABLE, "detail"):
        if (work / f"{name}.npz").exists():
            weights |= read_arrays(work / f"{name}.npz")
            draw = sampler(name, work, _WILD_SHARE, np.random.default_rng(0))
            inputs = (draw()[0] for _ in range(_CALIBRATION_SAMPLES))
            integer_graph(name).write_bytes(quantised(name, weights, inputs))
    for name in TUNABLE:
        empty_graph(name).write_bytes(without_arrays(name))
    detail = {key: array for key, array in weights.items() if key.startswith("detail")}
    DETAIL_WEIGHTS.write_bytes(weights_bytes(detail))
    PACKAGED.write_bytes(weights_bytes({key: array for key, array in weights.items() if key not in detail}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
