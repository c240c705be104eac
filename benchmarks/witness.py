"""Plants soft reflections on real irises, and counts the pixels that differ from their sequence's reference."""

from itertools import groupby

import cv2
import numpy as np

from benchmarks.faults import verdicts_on
from benchmarks.real import chosen_sets
from iris_core.arrays import Bools, Bytes
from iris_core.choice.reference import DIFFERS, Unwrapped, build_reference
from iris_core.choice.selection import DEFAULT_STRATEGY
from iris_core.methods.analysis import Analysis, analyse
from iris_core.model.geometry import Ring, pixel_grid, whole_box

FRAMES = 3  # of each sequence
MASKED = 0.8  # the share of its core from which a reflection counts as masked


def planted(grey: Bytes, ring: Ring, rng: np.random.Generator) -> tuple[Bytes, Bools]:
    """A mound or a soft disc of 30 to 60 grey levels on the lower iris, and where it has half of that or more."""
    x, y = pixel_grid(whole_box(grey.shape))
    centre_x, centre_y = ring.to_image(rng.uniform(0.95, 2.05) * np.pi, rng.uniform(0.35, 0.6))
    radius = rng.uniform(0.1, 0.22) * ring.limbus.r
    reach = np.hypot(x - centre_x, y - centre_y) / radius
    is_mound = rng.random() < 0.5
    patch = 0.5 ** (reach**2) if is_mound else cv2.GaussianBlur((reach < 1).astype(np.float32), (0, 0), radius / 4)
    return np.clip(grey + rng.uniform(30, 60) * patch, 0, 255).astype(np.uint8), reach < 1


def reflections(greys: list[Bytes], analyses: list[Analysis], rng: np.random.Generator) -> list[tuple[float, bool]]:
    """For each planted reflection, the share that is masked, and whether its frame is one of the two most doubted."""
    results = []
    for index in rng.permutation(len(greys))[:FRAMES].tolist():
        grey, core = planted(greys[index], analyses[index].annotation.ring, rng)
        core &= analyses[index].annotation.iris_mask()
        if core.sum() < 20:
            continue
        spoilt = [*analyses[:index], analyse(grey), *analyses[index + 1 :]]
        doubts = np.array([verdict.doubt for verdict in verdicts_on(spoilt, DEFAULT_STRATEGY)])
        results.append((1 - spoilt[index].annotation.iris_mask()[core].mean(), (doubts >= doubts[index]).sum() <= 2))
    return results


def disagreement(strips: list[Unwrapped]) -> list[tuple[float, float]]:
    """For some frames, the share of the clear unwrap that differs from the reference, and the share that is masked."""
    results = []
    for own in strips[:: -(-len(strips) // FRAMES)]:
        if reference := build_reference(own, [other for other in strips if other is not own]):
            results.append(((np.abs(reference.deviations[own.clear]) > DIFFERS).mean(), 1 - own.clear.mean()))
    return results


def main() -> None:
    rng = np.random.default_rng(0)
    for name, members in chosen_sets(__doc__).items():
        plants, shares = [], []
        for _, eye in groupby(sorted(members, key=lambda photo: photo.eye), lambda photo: photo.eye):
            frames = [(grey, analyse(grey)) for grey in (photo.grey() for photo in eye)]
            frames = [(grey, found) for grey, found in frames if found.template]
            if len(frames) >= 4:
                plants += reflections([grey for grey, _ in frames], [found for _, found in frames], rng)
                shares += disagreement([Unwrapped.of(grey, found.annotation) for grey, found in frames])
        masked, doubted = np.array(plants).T
        print(f"{name}: {len(plants)} reflections, {masked.mean():.2f} of their area masked")
        print(f"  masked, or in one of the two most doubted frames: {np.mean((masked >= MASKED) | (doubted > 0)):.1%}")
        differs, covered = np.mean(shares, 0)
        print(f"  {len(shares)} frames: {differs:.3%} of the iris differs from the reference; {covered:.2%} is masked")


if __name__ == "__main__":
    main()
