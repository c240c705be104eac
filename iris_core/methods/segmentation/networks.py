"""Runs the packaged networks."""

import hashlib
import threading
from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from iris_core.arrays import Floats

# A network's input sides must divide by its deepest stride.
_STRIDES = {"locator": 32, "shape": 32, "detail": 4}
_loaded = threading.local()  # a cv2.dnn.Net serves one thread at a time


def _weights(name: str) -> bytes:
    return (files("iris_core.methods.segmentation") / "weights" / f"{name}.onnx").read_bytes()


@cache
def model_name() -> str:
    return "network-" + hashlib.sha256(b"".join(map(_weights, _STRIDES))).hexdigest()[:8]


def run_network(name: str, channels: Floats) -> Floats:
    """Logits, (outputs, rows, columns), for input channels of any size."""
    if not hasattr(_loaded, name):
        setattr(_loaded, name, cv2.dnn.readNetFromONNX(np.frombuffer(_weights(name), np.uint8)))
    network = getattr(_loaded, name)
    _, height, width = channels.shape
    padded = np.pad(channels, ((0, 0), (0, -height % _STRIDES[name]), (0, -width % _STRIDES[name])), "edge")
    network.setInput(padded[None])
    logits = network.forward()[0]
    stride = padded.shape[1] // logits.shape[1]
    return np.asarray(logits[:, : -(-height // stride), : -(-width // stride)])


def probability(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))
