"""A small classifier on top of the network's output, which holds one lab's labelling habits."""

import json
from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats
from iris_core.methods.segmentation.occlusion import Evidence
from iris_core.model.geometry import Ring, pixel_grid
from iris_core.model.labels import OCCLUDERS
from iris_core.pool import one_blas_thread

_FLAG_OF_CLASS = np.array([0, *OCCLUDERS], np.uint8)


@dataclass(frozen=True, eq=False)
class Habits:
    """A one-layer perceptron's numbers. They are stored as JSON, since a pickle in a shared project could run code."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats  # one column for iris, then one for each occluder
    output_bias: Floats

    def to_json(self) -> str:
        return json.dumps([weights.tolist() for weights in vars(self).values()])

    @staticmethod
    def from_json(text: str) -> "Habits":
        return Habits(*(np.array(weights, np.float32) for weights in json.loads(text)))

    def flags(self, grey: Bytes, ring: Ring, evidence: Evidence) -> Bytes:
        """The network's flags, with the ring's pixels classed anew."""
        flags, inside = evidence.flags(), ring.covers(evidence.box)
        with one_blas_thread():
            activations = np.maximum(pixel_features(grey, ring, evidence, inside) @ self.hidden + self.hidden_bias, 0)
            logits = activations @ self.output + self.output_bias
        odds = np.exp(np.minimum(logits[:, 1:] - logits[:, :1], 30))
        flags[inside] = _FLAG_OF_CLASS[(1 + odds.argmax(1)) * (odds.sum(1) > 1)]
        return flags


def pixel_features(grey: Bytes, ring: Ring, evidence: Evidence, chosen: Bools) -> Floats:
    """One row for each chosen pixel of the evidence's box, each column near unit range."""
    x, y = pixel_grid(evidence.box)
    limbus = ring.limbus
    brightness = np.log((grey[evidence.box] + np.float32(8)) / np.float32(evidence.iris_grey + 8))
    window = (1 + 2 * round(limbus.r / 25),) * 2
    logits = (evidence.lid, evidence.thicket, evidence.other, evidence.lash, evidence.glint)
    planes = [
        *(np.clip(plane, -8, 8) / 4 for plane in logits),
        cv2.blur((evidence.lash > 0).astype(np.float32), window) * 3,
        2 * brightness,
        2 * cv2.blur(brightness, window),
        np.exp(np.minimum(evidence.reach - 1, 0) * 15),
        np.exp(np.minimum(1 - ring.pupil.reach(x, y), 0) * 10),
        np.broadcast_to((y - limbus.y) / limbus.r, chosen.shape),
        np.broadcast_to(np.abs(x - limbus.x) / limbus.r, chosen.shape),
    ]
    return np.stack([plane[chosen] for plane in planes], 1).astype(np.float32)
