"""The learnt iris code: the signs of a small network's responses, where they are strong enough to trust."""

import zlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from iris_core.arrays import Bools
from iris_core.methods.matching.binary import BinaryMatcher
from iris_core.methods.matching.matcher import Iris, Thresholds
from iris_core.methods.matching.texture import narrowed, network_input
from iris_core.methods.runtime import open_session

WEIGHTS = Path(__file__).with_name("code.onnx")


@cache
def _session() -> Any:
    return open_session(WEIGHTS.read_bytes())


def _bits_of(iris: Iris) -> tuple[Bools, Bools]:
    inputs = {
        "planes": network_input(*narrowed(iris.strip, iris.clear))[None],
        "dilation": np.array([iris.ring.pupil.r / iris.ring.limbus.r], np.float32),
    }
    responses = _session().run(None, inputs)[0][0]
    return responses > 0, np.abs(responses) > 1


# The thresholds are read off the training subjects' distances by `training.code.thresholds`.
LEARNT = BinaryMatcher(
    "learnt",
    f"1-{zlib.crc32(WEIGHTS.read_bytes()):08x}",
    Thresholds(0.08, 0.02, 0.30, 0.34, 0.445),
    _bits_of,
    min_bits=1000,
    usual_bits=6000,
    search_step=2,
)
