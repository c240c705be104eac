"""Turns a graph in floats into one in 8-bit integers, which ONNX Runtime runs twice as fast."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx.helper import make_node

from iris_core.arrays import Floats

CALIBRATION_SAMPLES = 200

Feed = Mapping[str, Floats]


def in_integers(model: onnx.ModelProto, feeds: Iterable[Feed], is_rounded: Callable[[str], bool]) -> bytes:
    """With the ranges that `feeds` need. `is_rounded` picks nodes by name, and the others stay in floats."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

    remaining = iter(feeds)

    class Feeds(CalibrationDataReader):
        def get_next(self) -> Feed | None:
            return next(remaining, None)

    with tempfile.TemporaryDirectory() as scratch:
        exact, rounded = Path(scratch, "exact.onnx"), Path(scratch, "rounded.onnx")
        onnx.save(model, exact)
        in_floats = [node.name for node in model.graph.node if not is_rounded(node.name)]
        # With more than 7 bits to a weight, sums overflow on processors that have AVX2 and no VNNI.
        options = {"per_channel": True, "reduce_range": True, "activation_type": QuantType.QUInt8}
        quantize_static(exact, rounded, Feeds(), nodes_to_exclude=in_floats, **options)
        return _with_quick_doubling(onnx.load(rounded)).SerializeToString()


def _with_quick_doubling(model: onnx.ModelProto) -> onnx.ModelProto:
    """The runtime's Resize copies byte by byte, which takes a seventh of a network's time.

    Each must double a map by nearest neighbours. The results are equal.
    """
    graph = model.graph
    producers = {node.output[0]: node for node in graph.node}
    consumers = {node.input[0]: node for node in graph.node if node.input}
    replacements: dict[str, list[onnx.NodeProto]] = {}
    for node in graph.node:
        if node.op_type == "Resize":
            before, after = producers[node.input[0]], consumers[node.output[0]]
            assert (before.op_type, after.op_type) == ("DequantizeLinear", "QuantizeLinear")
            assert before.input[1:] == after.input[1:], "the two must share their scale"
            replacements |= {before.name: [], node.name: _doubling(before.input[0], after.output[0]), after.name: []}
    nodes = [new for node in graph.node for new in replacements.get(node.name, [node])]
    used = {name for node in nodes for name in node.input}
    del graph.node[:]
    graph.node.extend(node for node in nodes if node.op_type != "Constant" or node.output[0] in used)
    return model


def _numbers(name: str, *values: int) -> onnx.NodeProto:
    return make_node("Constant", [], [name], value=onnx.numpy_helper.from_array(np.array(values, np.int64)))


def _doubling(source: str, target: str) -> list[onnx.NodeProto]:
    """By whole pixels and rows. The runtime keeps channels last, so the two transpositions cost nothing."""
    pixels, size, growth, new_size, wide, as_rows, rows, tall, doubled = (f"{target}/{step}" for step in range(9))
    return [
        make_node("Transpose", [source], [pixels], perm=[0, 2, 3, 1]),
        make_node("Shape", [pixels], [size]),
        _numbers(growth, 1, 2, 2, 1),
        make_node("Mul", [size, growth], [new_size]),
        make_node("Concat", [pixels, pixels], [wide], axis=3),
        _numbers(as_rows, 0, 0, -1),
        make_node("Reshape", [wide, as_rows], [rows]),
        make_node("Concat", [rows, rows], [tall], axis=2),
        make_node("Reshape", [tall, new_size], [doubled]),
        make_node("Transpose", [doubled], [target], perm=[0, 3, 1, 2]),
    ]
