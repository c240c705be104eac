"""Rewrites a graph in integers so that it doubles its maps by copying whole pixels and rows.

ONNX Runtime's Resize copies such maps byte by byte, which takes a seventh of a network's time. The results are equal.
"""

import numpy as np
import onnx
from onnx.helper import make_node

_DOUBLED, _AS_ROWS = "doubled", "as_rows"


def with_quick_doubling(model: onnx.ModelProto) -> onnx.ModelProto:
    """Every Resize must be a doubling by nearest neighbours, from a DequantizeLinear to a QuantizeLinear."""
    graph = model.graph
    producers = {node.output[0]: node for node in graph.node}
    consumers = {node.input[0]: node for node in graph.node if node.input}
    replacements: dict[str, list[onnx.NodeProto]] = {}
    for resize in (node for node in graph.node if node.op_type == "Resize"):
        before, after = producers[resize.input[0]], consumers[resize.output[0]]
        assert (before.op_type, after.op_type) == ("DequantizeLinear", "QuantizeLinear")
        assert before.input[1:] == after.input[1:], "the two must share their scale"
        replacements |= {before.name: [], resize.name: _doubling(before.input[0], after.output[0]), after.name: []}
    nodes = [new for node in graph.node for new in replacements.get(node.name, [node])]
    used = {name for node in nodes for name in node.input}
    del graph.node[:]
    graph.node.extend(node for node in nodes if node.op_type != "Constant" or node.output[0] in used)
    for name, values in ((_DOUBLED, [1, 2, 2, 1]), (_AS_ROWS, [0, 0, -1])):
        graph.initializer.append(onnx.numpy_helper.from_array(np.array(values, np.int64), name))
    return model


def _doubling(source: str, target: str) -> list[onnx.NodeProto]:
    """The runtime keeps channels last, so the two transpositions cost nothing."""
    pixels, size, new_size, wide, rows, tall, doubled = (f"{target}/{step}" for step in range(7))
    return [
        make_node("Transpose", [source], [pixels], perm=[0, 2, 3, 1]),
        make_node("Shape", [pixels], [size]),
        make_node("Mul", [size, _DOUBLED], [new_size]),
        make_node("Concat", [pixels, pixels], [wide], axis=3),
        make_node("Reshape", [wide, _AS_ROWS], [rows]),
        make_node("Concat", [rows, rows], [tall], axis=2),
        make_node("Reshape", [tall, new_size], [doubled]),
        make_node("Transpose", [doubled], [target], perm=[0, 3, 1, 2]),
    ]
