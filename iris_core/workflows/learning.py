"""Fits the proposals to a lab's camera and labelling, from its accepted frames."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iris_core.dataset.frames import Frame
from iris_core.errors import UserError
from iris_core.methods.segmentation.classifier import fit_classifier, labelled_pixels
from iris_core.methods.segmentation.networks import PACKAGED, read_weights, weights_bytes
from iris_core.methods.segmentation.proposal import Method, propose
from iris_core.methods.segmentation.segmenters import OwnMethod
from iris_core.methods.segmentation.tuning.examples import Example
from iris_core.methods.segmentation.tuning.tune import can_tune, tuned_weights
from iris_core.model.mask_scores import score_mask
from iris_core.progress import Progress, reporting, silently
from iris_core.project.collection import Collection
from iris_core.project.tuned import keep_networks
from iris_core.wording import counted
from iris_core.workflows.learnt import Learnt, adopt

MIN_FRAMES = 4
GROSS_IOU = 0.7  # under this, a proposal is quicker to redo than to correct
INSTALL_HINT = 'To move the circles too, install the extra `learn`. In a clone: uv tool install --force ".[learn]"'
_MAX_FRAMES = 120
_PIXELS = 120_000  # that the classifier learns from, in all
_LEFT_OUT = 4  # one eye in this many


class Score(NamedTuple):
    """Of whole proposals against accepted masks."""

    mean_iou: float
    gross_failures: int

    def beats(self, other: "Score") -> bool:
        return self.mean_iou > other.mean_iou and self.gross_failures <= other.gross_failures


@dataclass(frozen=True)
class LearningResult:
    learnt: Learnt | None  # None: nothing did better than the present method
    fitted: int
    tested: int
    tested_other_eyes: bool  # with a single eye, only other frames of it can be left out
    before: Score
    after: Score

    @property
    def summary(self) -> str:
        """For a person, once `learnt` has been adopted."""
        others = "of eyes that were left out" if self.tested_other_eyes else "that were left out"
        figures = (
            f"Fitted to {counted(self.fitted, 'accepted frame')}. On {self.tested} {others}, the mean IoU was "
            f"{self.before.mean_iou:.3f} before and {self.after.mean_iou:.3f} after, with {self.before.gross_failures} "
            f"and {self.after.gross_failures} under {GROSS_IOU}."
        )
        if self.learnt is None:
            outcome = "That is no better, so nothing has changed."
        elif self.learnt.networks:
            outcome = "Proposals now follow your labelling, circles included."
        else:
            outcome = "Proposals now follow your labelling."
        return "\n\n".join([figures, outcome] if can_tune() else [figures, outcome, INSTALL_HINT])


def learn(collection: Collection, *, progress: Progress = silently) -> LearningResult:
    """Fit the proposals to the accepted frames, and propose by the result from now on if it is better."""
    result = learn_from_accepted(collection, progress)
    if result.learnt:
        adopt(collection, result.learnt)
    return result


def learn_from_accepted(collection: Collection, progress: Progress = silently) -> LearningResult:
    """Fit on three quarters of the accepted eyes, and test on the rest. Pass the result's `learnt` to `adopt`."""
    collection.store.require_writable()
    if isinstance(collection.method, OwnMethod):
        raise UserError("Learning fits the built-in networks, and your own segmenter is proposing. Switch back first.")
    accepted = _accepted(collection, progress)
    eyes = list(dict.fromkeys(accepted.values()))
    units = [eyes.index(eye) for eye in accepted.values()] if len(eyes) > 1 else range(len(accepted))
    tested = [frame for frame, unit in zip(accepted, units, strict=True) if unit % _LEFT_OUT == 1]
    fitted = [frame for frame in accepted if frame not in tested]
    if len(tested) > len(fitted):
        fitted, tested = tested, fitted

    before = _score(collection, tested, collection.method, progress)
    with tempfile.TemporaryDirectory() as scratch:
        scores = {
            method: _score(collection, tested, method, progress)
            for method in _candidates(collection, fitted, Path(scratch), progress)
        }
        best = max(scores, key=lambda method: (scores[method].beats(before), scores[method].mean_iou))
        learnt = None
        if scores[best].beats(before):
            networks = keep_networks(collection.project, best.networks.read_bytes()) if best.networks else ""
            learnt = Learnt(best.classifier.to_json() if best.classifier else "", networks)
    return LearningResult(learnt, len(fitted), len(tested), len(eyes) > 1, before, scores[best])


def _accepted(collection: Collection, progress: Progress) -> dict[Frame, str]:
    """The frames to learn from, each picture once, and their eyes."""
    marked = [
        (frame, sequence.eye)
        for sequence in collection.sequences
        for frame in sequence.frames
        if collection.review(frame) == "accepted"
    ]
    # A spread over the whole collection comes first, and the rest is read only where that falls short.
    stride = len(marked) // _MAX_FRAMES + 1
    spread = [pair for start in range(stride) for pair in marked[start::stride]]
    usable: dict[str, tuple[Frame, str]] = {}
    for frame, eye in reporting(spread, "Reading accepted frames", progress):
        found = collection.analysis(frame)
        # An import of circles alone is accepted with a mask that the networks made and nobody saw.
        is_unseen = collection.state(frame).unseen and found.annotation.mask_origin == "model"
        if found.template and not is_unseen:
            usable.setdefault(found.pixel_hash, (frame, eye))
        if len(usable) == _MAX_FRAMES:
            break
    if len(usable) < MIN_FRAMES:
        advice = " Masks that the networks made for imported circles do not count." if marked else ""
        raise UserError(f"Accept at least {MIN_FRAMES} frames first; about 25, of several eyes, work well.{advice}")
    return dict(usable.values())


def _candidates(collection: Collection, frames: list[Frame], scratch: Path, progress: Progress) -> Iterator[Method]:
    present = Method(networks=collection.method.networks)
    yield _with_classifier(collection, frames, present, progress)
    if can_tune():
        examples = [
            Example.of(collection.picture(frame).pixels, collection.annotation(frame))
            for frame in reporting(frames, "Reading accepted frames", progress)
        ]
        tuned = Method(networks=scratch / "tuned.npz")
        weights = tuned_weights(read_weights(present.networks or PACKAGED), examples, progress)
        (scratch / "tuned.npz").write_bytes(weights_bytes(weights))
        yield tuned
        yield _with_classifier(collection, frames, tuned, progress)


def _with_classifier(collection: Collection, frames: list[Frame], method: Method, progress: Progress) -> Method:
    rng, networks = np.random.default_rng(0), method.load_networks()
    samples = [
        labelled_pixels(
            collection.picture(frame).pixels, collection.annotation(frame), networks, _PIXELS // len(frames), rng
        )
        for frame in reporting(frames, "Reading accepted frames", progress)
    ]
    rows, classes = (np.concatenate(part) for part in zip(*samples, strict=True))
    return replace(method, classifier=fit_classifier(rows, classes, progress))


def _score(collection: Collection, frames: list[Frame], method: Method, progress: Progress) -> Score:
    ious = []
    for frame in reporting(frames, "Testing", progress):
        truth, found = collection.annotation(frame), propose(collection.picture(frame).pixels, method).annotation
        ious.append(score_mask(found.iris_mask(), truth.iris_mask(), truth.ring_mask()).iou)
    return Score(float(np.mean(ious)), sum(iou < GROSS_IOU for iou in ious))
