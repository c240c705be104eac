"""Learns a lab's labelling habits from its accepted frames."""

import warnings
from dataclasses import dataclass

import numpy as np

from iris_core.arrays import Bytes, Floats, Ints
from iris_core.dataset.frames import Frame
from iris_core.errors import UserError
from iris_core.methods.segmentation.circles import Crop
from iris_core.methods.segmentation.habits import Habits, pixel_features
from iris_core.methods.segmentation.occlusion import gather_evidence
from iris_core.methods.segmentation.proposal import Method, propose_occlusion
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Boundary
from iris_core.model.labels import OCCLUDERS
from iris_core.model.mask_scores import score_mask
from iris_core.pool import one_blas_thread
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection

MIN_FRAMES = 4
_MAX_FRAMES = 120
_PIXELS = 120_000
_EPOCHS = 25


@dataclass(frozen=True)
class Lesson:
    habits: Habits
    fitted: int
    tested: int
    error_before: float  # the share of ring pixels classed wrongly, on the frames that were not fitted
    error_after: float

    @property
    def is_better(self) -> bool:
        return self.error_after < self.error_before


def learn_from_accepted(collection: Collection, progress: Progress = silently) -> Lesson:
    """Fit on three quarters of the accepted frames and test on the rest, from other eyes where there are enough."""
    accepted = [
        (sequence.eye, frame)
        for sequence in collection.sequences
        for frame in sequence.frames
        if collection.review(frame) == "accepted"
    ]
    accepted = [pair for pair in accepted[:: len(accepted) // _MAX_FRAMES + 1] if collection.analysis(pair[1]).template]
    if len(accepted) < MIN_FRAMES:
        raise UserError(f"Accept at least {MIN_FRAMES} frames first; about 20, of several eyes, work well.")
    eyes = list(dict.fromkeys(eye for eye, _ in accepted))
    units = [eyes.index(eye) for eye, _ in accepted] if len(eyes) >= 4 else range(len(accepted))
    fitted, tested = (
        [frame for unit, (_, frame) in zip(units, accepted, strict=True) if (unit % 4 == 1) == held_out]
        for held_out in (False, True)
    )

    rng = np.random.default_rng(0)
    samples = [
        _pixels(collection.picture(frame).grey, collection.annotation(frame), _PIXELS // len(fitted), rng)
        for frame in reporting(fitted, "Reading accepted frames", progress)
    ]
    habits = _fit(
        np.concatenate([rows for rows, _ in samples]), np.concatenate([classes for _, classes in samples]), progress
    )
    errors = [
        [_ring_error(collection, frame, method) for method in (collection.method, Method(habits=habits))]
        for frame in reporting(tested, "Testing", progress)
    ]
    before, after = np.mean(errors, axis=0).tolist()
    return Lesson(habits, len(fitted), len(tested), before, after)


def _pixels(grey: Bytes, truth: Annotation, count: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
    ring = truth.ring
    assert ring
    evidence = gather_evidence(grey, ring, Crop.around(grey, Boundary(ring.limbus.x, ring.limbus.y, ring.limbus.r)))
    inside = ring.covers(evidence.box)
    chosen = inside & (rng.random(inside.shape) < count / max(int(inside.sum()), 1))
    flags = truth.flags()[evidence.box][chosen]
    classes = np.select([flags & int(label) > 0 for label in OCCLUDERS], range(1, len(OCCLUDERS) + 1))
    return pixel_features(grey, ring, evidence, chosen), classes


def _fit(rows: Floats, classes: Ints, progress: Progress) -> Habits:
    from sklearn.neural_network import MLPClassifier  # slow to load

    network = MLPClassifier((24,), batch_size=min(512, len(rows)), learning_rate_init=4e-3, alpha=0.01, random_state=0)
    for _ in reporting(range(_EPOCHS), "Learning", progress):
        with warnings.catch_warnings(action="ignore"), one_blas_thread():
            network.partial_fit(rows, classes, classes=range(len(OCCLUDERS) + 1))
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    return Habits(*(np.asarray(part, np.float32) for part in (hidden, hidden_bias, output, output_bias)))


def _ring_error(collection: Collection, frame: Frame, method: Method) -> float:
    truth = collection.annotation(frame)
    assert truth.ring
    proposal = propose_occlusion(collection.picture(frame).grey, truth.ring, method)
    return 1 - score_mask(proposal.iris_mask(), truth.iris_mask(), truth.ring_mask()).q
