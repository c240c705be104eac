"""Builds training examples: `python -m training.examples DATA WORK`."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from scipy.optimize import least_squares

from iris_core.arrays import Bools, Bytes, Floats
from iris_core.editing.picking import grown
from iris_core.methods.segmentation.tuning.examples import Example, stack_planes
from iris_core.model.fitting import fit_boundary, fit_boundary_robustly
from iris_core.model.geometry import Boundary, Ring, pixel_grid, whole_box
from iris_core.model.labels import Label
from iris_core.synthetic.eye import Eye, RenderedEye, Shot
from iris_core.synthetic.textures import smooth_noise
from training.real_sets import IRIS, PUPIL, SCLERA, photos
from training.storage import save

FIRST_TRAINING_SEED = 1_000_000  # tests and benchmarks render eyes with lower seeds


def _outline(mask: Bools) -> Floats:
    """Points midway between set and unset pixels."""
    rows, columns = np.nonzero(mask[:, 1:] != mask[:, :-1])
    lower_rows, lower_columns = np.nonzero(mask[1:] != mask[:-1])
    return np.stack([np.r_[columns + 0.5, lower_columns], np.r_[rows, lower_rows + 0.5]])


def _hull(mask: Bools) -> Bools:
    filled = np.zeros(mask.shape, np.uint8)
    return cv2.fillConvexPoly(filled, cv2.convexHull(cv2.findNonZero(mask.view(np.uint8))), 1) > 0


def ring_of_mask(truth: Bools, grey: Bytes) -> Ring | None:
    """Complete the pupil and the limbus behind the lids."""
    hull = _hull(truth)
    hole = cv2.morphologyEx((hull & ~truth).view(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    depth = cv2.distanceTransform(hole, cv2.DIST_L2, 5) * (1.3 - cv2.blur(grey, (15, 15)) / 255)
    y, x = np.unravel_index(depth.argmax(), depth.shape)
    pupil = Boundary(float(x), float(y), float(cv2.distanceTransform(hole, cv2.DIST_L2, 5)[y, x]) + 1)
    x, y = _outline(truth)
    for slack in (0.35, 0.2, 0.1):
        near = np.abs(pupil.reach(x, y) - 1) < slack
        if near.sum() < 30:
            return None
        pupil = fit_boundary_robustly(x[near], y[near], np.ones(near.sum()), 0.8, 3e-3)
    outer = (pupil.reach(x, y) > 1.15) & grown(~hull, 2)[y.astype(int), x.astype(int)]
    x, y = x[outer], y[outer]
    slope = (y - pupil.y) / np.abs(x - pupil.x).clip(1)
    sides = (slope > -0.15) & (slope < 0.6)
    if min((sides & (x < pupil.x)).sum(), (sides & (x > pupil.x)).sum()) < 8:
        return None
    limbus = fit_boundary(x[sides], y[sides], stiffness=10)
    limbus = replace(limbus, y=(limbus.y + pupil.y) / 2)
    for tolerance, stiffness in ((4, 0.1), (3, 0.03), (2, 0.01), (1.5, 4e-3), (1, 2e-3), (1, 2e-3), (1, 2e-3)):
        # Lids only ever cut into the disc, so points outside it always count.
        misses = (limbus.reach(x, y) - 1) * limbus.r / (tolerance * limbus.r / 100)
        limbus = fit_boundary(x, y, np.where(misses > 0, 1, np.exp(-(misses**2))) + 0.1 * sides, stiffness)
    ring = Ring(pupil, limbus)
    return ring if ring.is_valid and np.hypot(limbus.stretch, limbus.skew) < 0.1 else None


def snapped(ring: Ring, truth: Bools) -> Ring:
    """Moved onto the mask's own edge where that runs close by; behind the lids it keeps its shape."""
    x, y = _outline(truth)

    def snap(boundary: Boundary) -> Boundary:
        misses = (boundary.reach(x, y) - 1) * boundary.r
        near = np.abs(misses) < 0.05 * ring.limbus.r
        if near.sum() < 30:
            return boundary
        rim_x, rim_y = boundary.moved(0, 0, float(np.median(misses[near]))).rim(int(near.sum())).T
        weights = np.r_[np.ones(near.sum()), np.full(len(rim_x), 0.15)]
        return fit_boundary_robustly(np.r_[x[near], rim_x], np.r_[y[near], rim_y], weights, 0.015 * ring.limbus.r, 0)

    return Ring(snap(ring.pupil), snap(ring.limbus))


def _midway(fitted: Boundary, marked: Boundary) -> Boundary:
    return fitted.moved((marked.x - fitted.x) / 2, (marked.y - fitted.y) / 2, (marked.r - fitted.r) / 2)


def from_truth(grey: Bytes, truth: Bools, marked: Ring | None, *, excludes_lashes: bool) -> Example | None:
    ring = ring_of_mask(truth, grey)
    if ring is None:
        return None
    if excludes_lashes:
        ring = snapped(ring, truth)
    x, y = pixel_grid(whole_box(grey.shape))
    hull = _hull(truth)
    disc = ring.limbus.reach(x, y) < 1 - 2.5 / ring.limbus.r
    pupil = ring.pupil.reach(x, y) < 1 + 2.5 / ring.pupil.r
    if excludes_lashes:
        clear = truth | (pupil & hull)
        lid_known = clear | (disc & ~grown(hull, 7)) | (disc & (y > ring.limbus.y))
        return Example(grey, ring, stack_planes(clear, lid_known, clear, (disc & ~pupil) | truth))
    if marked:
        # Two groups marked Interval independently, and their mean is less noisy than either.
        ring = Ring(_midway(ring.pupil, marked.pupil), _midway(ring.limbus, marked.limbus))
    known = disc | hull
    return Example(grey, ring, stack_planes(hull, known, hull, known & (y > ring.pupil.y)))


def from_contours(grey: Bytes, truth: Bools, ring: Ring) -> Example:
    """For a mask that leaves out lashes and glints, and boundaries that people drew."""
    ring = snapped(ring, truth)
    x, y = pixel_grid(whole_box(grey.shape))
    hull = _hull(truth)
    disc = ring.limbus.reach(x, y) < 1 - 2.5 / ring.limbus.r
    pupil = ring.pupil.reach(x, y) < 1 + 2.5 / ring.pupil.r
    glints = grown(grey > np.median(grey[truth]) + 60, 6) & hull & ~truth
    clear = truth | (pupil & hull) | glints
    lid_known = truth | (disc & ~grown(hull, 10)) | (disc & (y > ring.limbus.y) & ~pupil) | (pupil & hull)
    return Example(grey, ring, stack_planes(clear, lid_known, clear, (disc & ~pupil & ~glints) | truth))


def _disc_behind_lids(part: Bools, surround: Bools, centre: Boundary | None = None) -> Boundary:
    """The ellipse whose edge runs where `part` meets `surround`, and which holds the rest of `part`."""
    x, y = _outline(part)
    on_edge = grown(surround, 2)[y.astype(int), x.astype(int)]
    start = Boundary(x.mean(), y.mean(), max(np.ptp(x), np.ptp(y)) / 2)

    def misses(fields: Floats) -> Floats:
        fit = Boundary(*fields)
        outside = (fit.reach(x, y) - 1) * fit.r / start.r
        points = np.where(on_edge | (outside > 0), outside, 0.06 * outside) / np.sqrt(len(x))
        centring = 0.08 * np.array([fit.x - centre.x, fit.y - centre.y]) / start.r if centre else []
        return np.r_[points, 0.12 * fit.stretch, 0.12 * fit.skew, centring]

    return Boundary(*least_squares(misses, [start.x, start.y, start.r, 0, 0], x_scale="jac").x.tolist())


def from_classes(pixels: Bytes, classes: Bytes) -> Example | None:
    """For a map of sclera, iris and pupil, in which the pupil may be left unmarked."""
    disc = (classes == IRIS) | (classes == PUPIL)
    if disc.sum() < 200:
        return None
    pupil_known = bool((classes == PUPIL).sum() > 30)
    pupil = _disc_behind_lids(classes == PUPIL, classes == IRIS) if pupil_known else None
    limbus = _disc_behind_lids(disc, classes == SCLERA, pupil)
    opening, known = disc | (classes == SCLERA), np.ones(disc.shape, bool)
    ring = Ring(pupil or replace(limbus, r=0.4 * limbus.r), limbus)
    return Example(pixels, ring, stack_planes(opening, known, opening, known), pupil_known, hidden_weight=0.4)


def _lid_curve(example: Example, side: int) -> Floats | None:
    """The height of the upper (-1) or lower (+1) lid in each column, if enough of it crosses the iris."""
    limbus = example.ring.limbus
    x, y = _outline(_hull(example.planes[..., 0] > 127))
    on_lid = (limbus.reach(x, y) < 0.95) & (side * (y - limbus.y) > 0)
    if on_lid.sum() < 0.7 * limbus.r:
        return None
    curve = np.polyfit(x[on_lid], y[on_lid], 2)
    return np.polyval(curve, np.arange(example.pixels.shape[1])) if side * curve[0] < 0 else None


def with_lowered_lid(example: Example, closure: float) -> Example | None:
    """Slide a real upper lid down by a share of the opening; 1 shuts the eye."""
    upper, lower = _lid_curve(example, -1), _lid_curve(example, 1)
    if upper is None or (lower is None and closure >= 1):
        return None
    limbus = example.ring.limbus
    x, y = pixel_grid(whole_box(example.pixels.shape))
    if lower is None:
        lower = limbus.y + limbus.r - 0.2 * (x[0] - limbus.x) ** 2 / limbus.r
    drop = closure * np.maximum(lower - upper, 0)
    below = (y - upper - drop).astype(np.float32)
    source = (y - drop * np.exp(np.minimum(below, 0) / (2.5 * limbus.r))).astype(np.float32)
    lid = cv2.remap(example.pixels, x + 0 * y, source, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    lashes = (lid + 1.0) / (cv2.morphologyEx(lid, cv2.MORPH_CLOSE, np.ones((1, 11), np.uint8)) + 1.0)
    shade = 1 - (1 - 0.75 * lashes) * np.exp(-((below.clip(0) / (0.25 * limbus.r)) ** 2))
    uncovered = np.clip(below / 5 + 0.2, 0, 1)
    grey = (lid * (1 - uncovered) + example.pixels * shade * uncovered).astype(np.uint8)
    if closure >= 1:
        return Example(grey)
    planes = example.planes.copy()
    planes[below < 0] = (0, 255, 0, 255)
    planes[..., 3][(below >= 0) & (below < 0.35 * limbus.r)] = 0
    pupil = example.ring.pupil.reach(x, y) < 1
    return Example(grey, example.ring, planes) if (below > 0)[pupil].mean() > 0.25 else None


def random_eye(seed: int) -> RenderedEye:
    rng = np.random.default_rng(seed)
    glints = tuple((*rng.normal(0, 0.35, 2), rng.uniform(0.02, 0.09)) for _ in range(rng.integers(5)))
    radius = rng.uniform(38, 56) if seed % 3 else rng.uniform(60, 120)
    size = (round(min(radius * 6, 330)), round(min(radius * 8, 420)))
    shot = Shot(
        size=size,
        centre=(size[1] / 2, size[0] / 2),
        radius=radius,
        dilation=rng.uniform(0.17, 0.72),
        gaze=tuple(rng.normal(0, (0.4, 0.13)).clip(-0.9, 0.9)),
        openness=rng.choice([0, rng.uniform(0.35, 0.8), rng.uniform(0.8, 1.3), 2.2], p=[0.1, 0.28, 0.57, 0.05]),
        blur=rng.uniform(0.3, 0.9),
        exposure=rng.uniform(0.7, 1.3),
        vignette=rng.uniform(0, 0.5),
        glints=glints,
        lash_density=rng.choice([0, rng.uniform(0.2, 2)], p=[0.12, 0.88]),
        colour=rng.random() < 0.3,
        noise_seed=seed,
    )
    return Eye(seed).render(shot)


def rendered(eye: RenderedEye) -> Example | None:
    size, radius = eye.flags.shape, eye.ring.limbus.r
    between_lids = eye.flags & int(Label.LID) == 0
    if not eye.visible_iris.any():
        return Example(eye.pixels)
    if between_lids[eye.ring.pupil.reach(*pixel_grid(whole_box(size))) < 1].mean() < 0.2:
        return None
    thicket = cv2.GaussianBlur((eye.flags & int(Label.LASH) > 0).astype(np.float32), (0, 0), radius / 40) > 0.45
    known = np.ones(size, bool)
    return Example(eye.pixels, eye.ring, stack_planes(between_lids, known, between_lids & ~thicket, known))


def no_eye(rng: Generator) -> Example:
    size = (240, 320)
    cells = tuple(int(n) for n in np.exp(rng.uniform(0, 5.3) + rng.normal(0, 0.3, 2)) + 1)
    picture = np.clip(rng.uniform(30, 220) + rng.uniform(0, 70) * smooth_noise(rng, cells, size), 0, 255)
    picture = picture.astype(np.uint8)
    for _ in range(rng.choice([0, 1, 4, 25])):
        start, end, ink = rng.integers(0, 300, 2).tolist(), rng.integers(0, 300, 2).tolist(), int(rng.integers(256))
        match rng.integers(4):
            case 0:
                cv2.rectangle(picture, start, end, ink, int(rng.choice([-1, 3])))
            case 1:
                cv2.circle(picture, start, int(rng.integers(4, 70)), ink, int(rng.choice([-1, 3])))
            case 2:
                cv2.line(picture, start, end, ink, int(rng.integers(1, 9)))
            case _:
                cv2.putText(picture, "Go 80 eye", start, cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.5, 3), ink, 3)
    return Example(picture)


def with_blinks(examples: list[Example], rng: Generator) -> list[Example]:
    lowered = (
        with_lowered_lid(example, 1.03 if rng.random() < 0.35 else rng.uniform(0.1, 0.5))
        for example in examples
        if rng.random() < 0.55
    )
    return examples + [example for example in lowered if example]


def save_shrunk(examples: Iterable[Example | None], work: Path, name: str) -> None:
    save([example.shrunk() for example in examples if example], work, name)


def main(data: Path, work: Path) -> None:
    rng = np.random.default_rng(0)
    africa = photos(data / "africa", held_out=False)
    save_shrunk((from_contours(photo.grey(), photo.truth(), photo.contours()) for photo in africa), work, "africa")
    for name in ("webcam", "unity"):
        members = photos(data / name, held_out=False)
        save_shrunk((from_classes(photo.pixels(), photo.classes()) for photo in members), work, name)
    for name in ("interval", "iitd", "mmu1"):
        marked = (
            from_truth(photo.grey(), photo.truth(), photo.marked_ring, excludes_lashes=name == "mmu1")
            for photo in photos(data / name, held_out=False)
        )
        save_shrunk(with_blinks([example for example in marked if example], rng), work, name)
    save_shrunk((rendered(random_eye(FIRST_TRAINING_SEED + seed)) for seed in range(1800)), work, "rendered")
    save_shrunk((no_eye(rng) for _ in range(800)), work, "empty")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
