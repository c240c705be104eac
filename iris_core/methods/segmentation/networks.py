"""Runs the networks.

The packaged ones run in 8-bit integers, which is twice as fast, from graphs that hold their numbers. A tuned locator
and shape network run in floats, from the package's empty graphs and a file of arrays.
"""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from iris_core.arrays import Bytes, Floats
from iris_core.errors import UserError
from iris_core.methods.runtime import open_session

Weights = Mapping[str, Floats]  # by "<network>.<layer>.weight" or ".bias"

FOLDER = Path(__file__).with_name("weights")
PACKAGED = FOLDER / "networks.npz"  # in floats, for tuning to start from
MAX_FILE_BYTES = 20_000_000  # several times what the networks hold
TUNABLE = ("locator", "shape")
_STRIDES = {"locator": 32, "shape": 32, "detail": 16}  # an input's sides must divide by the deepest stride


def weights_bytes(weights: Weights, *, exact: Weights | None = None) -> bytes:
    """The content of a weights file: NumPy arrays, in half precision but for those in `exact`."""
    halved = {key: array.astype(np.float16) for key, array in sorted(weights.items())}
    arrays: dict[str, Any] = {**halved, **(exact or {})}
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def read_arrays(path: Path) -> Weights:
    """A file's arrays of finite numbers. Nothing in it is run."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise ValueError("it is too large")
        with np.load(path, allow_pickle=False) as stored:
            arrays = {key: np.ascontiguousarray(stored[key], np.float32) for key in stored}
    except (OSError, ValueError, TypeError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(f"Cannot read networks from {path}: {error}.") from error
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise UserError(f"The networks in {path} are damaged.")
    return arrays


def checked_networks(arrays: Weights, path: Path) -> Weights:
    """Of the arrays that were read from `path`, the networks': none, or all in the packaged shapes."""
    weights = {key: array for key, array in arrays.items() if key.partition(".")[0] in TUNABLE}
    if weights and path != PACKAGED and _shapes(weights) != _shapes(read_weights()):
        raise UserError(f"{path} does not hold networks of the kind that this version runs.")
    return weights


def read_weights(path: Path = PACKAGED) -> Weights:
    weights = checked_networks(read_arrays(path), path)
    if not weights:
        raise UserError(f"{path} holds no networks.")
    return weights


def _shapes(weights: Weights) -> dict[str, tuple[int, ...]]:
    return {key: array.shape for key, array in weights.items()}


def integer_graph(name: str) -> Path:
    return FOLDER / f"{name}-int8.onnx"


def empty_graph(name: str) -> Path:
    return FOLDER / f"{name}.onnx"


@cache
def content_name(tuned: Path | None) -> str:
    """Eight hex digits for all that runs. A weights file never changes under its name."""
    files = [tuned, integer_graph("detail")] if tuned else map(integer_graph, _STRIDES)
    try:
        return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]
    except OSError as error:
        raise UserError(f"Cannot read networks from {error.filename}: {error.strerror}.") from error


def padded(image: Bytes, name: str) -> Bytes:
    """Extended below and to the right, to a size that the network takes."""
    below, beside = (-side % _STRIDES[name] for side in image.shape[:2])
    return cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REPLICATE)


class Networks:
    """The three networks. Any thread may run them."""

    def __init__(self, tuned: Weights | None) -> None:
        self._sessions = {name: _session(name, tuned) for name in _STRIDES}

    def run(self, name: str, channels: Floats) -> Floats:
        """Logits, (outputs, rows, columns), for the channels, (inputs, height, width), of a `padded` picture."""
        return np.asarray(self._sessions[name].run(None, {"image": channels[None]})[0][0])


def _session(name: str, tuned: Weights | None) -> Any:
    if tuned is None or name not in TUNABLE:
        return open_session(integer_graph(name).read_bytes())
    arrays = {key.removeprefix(f"{name}."): array for key, array in tuned.items() if key.startswith(name)}
    return open_session(empty_graph(name).read_bytes(), arrays)


def load_networks(tuned: Path | None = None) -> Networks:
    return _loaded(tuned)


@lru_cache(maxsize=3)
def _loaded(tuned: Path | None) -> Networks:
    return Networks(read_weights(tuned) if tuned else None)


def probability(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))
