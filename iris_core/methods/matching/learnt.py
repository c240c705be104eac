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


# From the training subjects, by `training.code.thresholds`, with a margin for other cameras.
_THRESHOLDS = Thresholds(same_picture=0.12, good_match=0.05, one_in_a_million=0.335, same_eye=0.37, unrelated=0.457)
_VERSION = f"1-{zlib.crc32(WEIGHTS.read_bytes()):08x}"

LEARNT = BinaryMatcher("learnt", _VERSION, _THRESHOLDS, _bits_of, min_bits=1600, usual_bits=10_000, search_step=2)
