"""A small classifier on top of the network's output, which holds one lab's way of labelling."""

import json
import warnings
from dataclasses import dataclass, fields

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats, Ints
from iris_core.errors import UserError
from iris_core.methods.segmentation.inputs import grey_of
from iris_core.methods.segmentation.networks import Networks, Weights
from iris_core.methods.segmentation.occlusion import Evidence, gather_evidence
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Ring, pixel_grid
from iris_core.model.labels import OCCLUDERS
from iris_core.pool import one_blas_thread
from iris_core.progress import Progress, reporting

_FLAG_OF_CLASS = np.array([0, *OCCLUDERS], np.uint8)
_FEATURES, _HIDDEN = 12, 24
_EPOCHS = 25
_WRONG_KIND = "the learnt classifier is not of the kind that this version runs"


@dataclass(frozen=True, eq=False)
class PixelClassifier:
    """A one-layer perceptron's numbers. They are stored as JSON, since a pickle in a shared project could run code."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats  # one column for iris, then one for each occluder
    output_bias: Floats

    def __post_init__(self) -> None:
        shapes = [(_FEATURES, _HIDDEN), (_HIDDEN,), (_HIDDEN, len(_FLAG_OF_CLASS)), _FLAG_OF_CLASS.shape]
        arrays = vars(self).values()
        if [array.shape for array in arrays] != shapes or not all(np.isfinite(array).all() for array in arrays):
            raise ValueError(_WRONG_KIND)

    def to_json(self) -> str:
        return json.dumps([weights.tolist() for weights in vars(self).values()])

    @staticmethod
    def from_json(text: str) -> "PixelClassifier":
        """Raises `ValueError` for anything that `to_json` could not have written."""
        try:
            return PixelClassifier(*(np.array(weights, np.float32) for weights in json.loads(text)))
        except TypeError as error:
            raise ValueError(_WRONG_KIND) from error

    def to_arrays(self) -> Weights:
        return {f"classifier.{name}": array for name, array in vars(self).items()}

    @staticmethod
    def from_arrays(arrays: Weights) -> "PixelClassifier | None":
        """None if `arrays` hold no classifier."""
        keys = [f"classifier.{field.name}" for field in fields(PixelClassifier)]
        if not any(key in arrays for key in keys):
            return None
        try:
            return PixelClassifier(*(arrays[key] for key in keys))
        except (KeyError, ValueError) as error:
            raise UserError(f"Cannot use the file: {_WRONG_KIND}.") from error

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


def labelled_pixels(
    pixels: Bytes, truth: Annotation, networks: Networks, count: int, rng: np.random.Generator
) -> tuple[Floats, Ints]:
    """About `count` rows of features from the ring of `truth`, and their classes."""
    ring = truth.ring
    assert ring
    evidence = gather_evidence(pixels, ring, networks)
    inside = ring.covers(evidence.box)
    chosen = inside & (rng.random(inside.shape) < count / max(int(inside.sum()), 1))
    flags = truth.flags()[evidence.box][chosen]
    classes = np.select([flags & int(label) > 0 for label in OCCLUDERS], range(1, len(OCCLUDERS) + 1))
    return pixel_features(grey_of(pixels), ring, evidence, chosen), classes


def fit_classifier(rows: Floats, classes: Ints, progress: Progress) -> PixelClassifier:
    from sklearn.neural_network import MLPClassifier  # slow to load

    batch = min(512, len(rows))
    network = MLPClassifier((_HIDDEN,), batch_size=batch, learning_rate_init=4e-3, alpha=0.01, random_state=0)
    for _ in reporting(range(_EPOCHS), "Learning", progress):
        with warnings.catch_warnings(action="ignore"), one_blas_thread():
            network.partial_fit(rows, classes, classes=range(len(_FLAG_OF_CLASS)))
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    return PixelClassifier(*(np.asarray(part, np.float32) for part in (hidden, hidden_bias, output, output_bias)))
