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
from iris_core.methods.segmentation.networks import FOLDER, PACKAGED, TUNABLE, Weights, read_weights, weights_bytes
from iris_core.methods.segmentation.tuning.unet import UNet, build
from training.detail_samples import detail_sampler
from training.storage import DETAIL_WEIGHTS

_CALIBRATION_SAMPLES = 200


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


def empty_graph(name: str) -> bytes:
    """The network as ONNX, with its arrays left out."""
    network = build(name)
    for array in network.parameters():
        torch.nn.init.normal_(array)  # the exporter would merge arrays that are equal
    model = graph_of(network)
    for array in model.graph.initializer:
        onnx.external_data_helper.set_external_data(array, PACKAGED.name)
        array.ClearField("raw_data")
    return model.SerializeToString()


def quantised_detail(weights: Weights, inputs: Iterable[Floats]) -> bytes:
    """The detail network in 8-bit integers, with the ranges that it needs for `inputs`."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

    feeds = ({"image": channels[None]} for channels in inputs)

    class Feeds(CalibrationDataReader):
        def get_next(self) -> dict[str, Floats] | None:
            return next(feeds, None)

    with tempfile.TemporaryDirectory() as scratch:
        exact, quantised = Path(scratch, "exact.onnx"), Path(scratch, "quantised.onnx")
        onnx.save(graph_of(build("detail", weights)), exact)
        # With more than 7 bits to a weight, sums overflow on processors that have AVX2 and no VNNI.
        options = {"per_channel": True, "reduce_range": True, "activation_type": QuantType.QUInt8}
        quantize_static(exact, quantised, Feeds(), **options)
        return quantised.read_bytes()


def main(work: Path) -> None:
    weights = dict(read_weights()) if PACKAGED.exists() else {}
    for name in TUNABLE:
        (FOLDER / f"{name}.onnx").write_bytes(empty_graph(name))
        if (work / f"{name}.npz").exists():
            weights |= np.load(work / f"{name}.npz")
    PACKAGED.write_bytes(weights_bytes(weights))
    if (work / "detail.npz").exists():
        detail, draw = dict(np.load(work / "detail.npz")), detail_sampler(work, np.random.default_rng(0))
        DETAIL_WEIGHTS.write_bytes(weights_bytes(detail))
        (FOLDER / "detail.onnx").write_bytes(quantised_detail(detail, (draw()[0] for _ in range(_CALIBRATION_SAMPLES))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
