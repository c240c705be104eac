"""Plants faults in real sequences, and counts how often each is named and how often it wins."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import cv2
import numpy as np

from benchmarks.real import chosen_sets
from iris_core.arrays import Bytes
from iris_core.choice.selection import DEFAULT_STRATEGY
from iris_core.choice.verdicts import Candidate, Verdict, judge
from iris_core.methods.analysis import Analysis, analyse
from iris_core.methods.matching.distance import distance_matrix
from iris_core.methods.matching.matchers import DEFAULT_MATCHER, MATCHERS
from iris_core.methods.segmentation.tuning.examples import Example, stack_planes
from iris_core.model.labels import Label
from iris_core.model.problems import Problem
from training.examples import with_lowered_lid

GOOD_FRAMES = 6
NO_IRIS = (Problem.NO_IRIS, Problem.ALL_MASKED)
COPIES = (Problem.DUPLICATE, Problem.NEAR_DUPLICATE)


def noisy(grey: Bytes, rng: np.random.Generator) -> Bytes:
    return np.clip(grey + rng.normal(0, 1.5, grey.shape), 0, 255).astype(np.uint8)


def faults(
    grey: Bytes, found: Analysis, strangers: list[Bytes], rng: np.random.Generator
) -> Iterator[tuple[str, list[Bytes], tuple[Problem, ...]]]:
    """Each fault's name, its frames, and the problems that name it rightly."""
    ring = found.annotation.ring
    blurred = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.03, 0.07) * ring.limbus.r)
    yield "blur", [noisy(blurred, rng)], (Problem.BLURRED, *NO_IRIS)
    yield "three near-identical blurred frames", [noisy(blurred, rng) for _ in range(3)], (Problem.BLURRED, *NO_IRIS)
    opening = (found.annotation.flags() & int(Label.LID) == 0) & (
        found.annotation.ring_mask() | (ring.pupil.reach(*np.indices(grey.shape)[::-1]) < 1.1)
    )
    example = Example(grey, ring, stack_planes(*[opening] * 4))
    for name, closure in (("half-closed lid", rng.uniform(0.45, 0.6)), ("closed eye", 1.03)):
        if lowered := with_lowered_lid(example, closure):
            yield name, [lowered.pixels], (Problem.BLINK, *NO_IRIS)
    yield "no eye", [cv2.resize(grey[: len(grey) // 8, : len(grey) // 6], grey.shape[::-1])], NO_IRIS
    yield "duplicate", [grey], COPIES
    yield "saved again", [cv2.imdecode(cv2.imencode(".jpg", grey)[1], cv2.IMREAD_GRAYSCALE)], COPIES
    yield "another eye", strangers[:1], (Problem.ANOTHER_EYE,)
    yield "two eyes", strangers[:3], (Problem.ANOTHER_EYE, Problem.TWO_EYES)


def verdicts_on(analyses: list[Analysis], strategy: str) -> list[Verdict]:
    candidates = [Candidate(str(number), found, found.quality) for number, found in enumerate(analyses)]
    return judge(
        candidates,
        distance_matrix([found.template for found in analyses]),
        MATCHERS[DEFAULT_MATCHER].thresholds,
        strategy,
        0,
    )


def main() -> None:
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for members in chosen_sets(__doc__).values():
        by_eye = defaultdict(list)
        for photo in members:
            by_eye[photo.eye].append(photo)
        eyes = [own[:GOOD_FRAMES] for own in by_eye.values() if len(own) >= 5][:40]
        for number, own in enumerate(eyes):
            greys = [photo.grey() for photo in own]
            good = [analyse(grey) for grey in greys]
            source = next((index for index in rng.permutation(len(own)) if good[index].template), None)
            if source is None:
                continue
            strangers = [photo.grey() for photo in eyes[number - 3]]
            for name, frames, right in faults(greys[source], good[source], strangers, rng):
                analyses = good + [analyse(frame) for frame in frames]
                planted, bare = (
                    verdicts_on(analyses, rule)[len(good) :] for rule in (DEFAULT_STRATEGY, "min-distance")
                )
                tallies[name].update(
                    sequences=1,
                    frames=len(frames),
                    named=sum(any(own.problem in right for own in verdict.findings) for verdict in planted),
                    flagged=sum(bool(verdict.problem) for verdict in planted),
                    wins=any(verdict.chosen for verdict in planted),
                    bare_wins=any(verdict.chosen for verdict in bare),
                )
    tallies["all"] = sum(tallies.values(), Counter())
    for name, own in tallies.items():
        print(
            f"{name}: {own['frames']} frames, {own['named'] / own['frames']:.1%} named rightly, "
            f"{own['flagged'] / own['frames']:.1%} flagged; wins {own['wins']:d} of {own['sequences']} sequences, "
            f"and {own['bare_wins']:d} under the paper's rule"
        )


if __name__ == "__main__":
    main()
