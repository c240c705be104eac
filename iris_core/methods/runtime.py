"""The one place where ONNX Runtime is loaded."""

import os
from collections.abc import Mapping
from typing import Any

from iris_core.arrays import Floats


def open_session(graph: bytes, arrays: Mapping[str, Floats] | None = None) -> Any:
    """An ONNX Runtime session that runs on the caller's thread. `arrays` are the graph's external initialisers."""
    # Its official builds report to Microsoft unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # slow to load

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    values = {key: onnxruntime.OrtValue.ortvalue_from_numpy(array) for key, array in (arrays or {}).items()}
    if values:
        options.add_external_initializers(list(values), list(values.values()))
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
