"""Setting, dragging and snapping the pupil and the limbus."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from iris_core.arrays import Bytes, Floats, Point
from iris_core.errors import UserError
from iris_core.methods.segmentation.circles import radial_edges
from iris_core.methods.segmentation.proposal import Method, propose_occlusion
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Boundary, Ring, fit_boundary_robustly

Part = Literal["pupil", "limbus"]

_FAILED_FIT = 0.2  # in limbus radii: a limbus that is moved further was not on the iris
_ALL_ROUND = np.linspace(0, 2 * np.pi, 128, endpoint=False)
_SIDES = _ALL_ROUND[(np.sin(_ALL_ROUND) < 0.45) & (np.sin(_ALL_ROUND) > -0.8)]  # where lids seldom hide the limbus


@dataclass(frozen=True)
class Grip:
    """Where a drag took hold of the ring."""

    ring: Ring
    part: Part
    start: Point
    resizes: bool

    @staticmethod
    def at(ring: Ring, point: Point, tolerance: float) -> "Grip | None":
        """On a rim it resizes; inside, it moves the innermost circle there, and the other if they would cross."""
        reaches: dict[Part, float] = {
            "pupil": float(ring.pupil.reach(*point)),
            "limbus": float(ring.limbus.reach(*point)),
        }
        gaps = {part: abs(reach - 1) * boundary_of(ring, part).r for part, reach in reaches.items()}
        nearest = min(gaps, key=lambda part: gaps[part])
        if gaps[nearest] <= min(tolerance, boundary_of(ring, nearest).r / 2):
            return Grip(ring, nearest, point, resizes=True)
        return next((Grip(ring, part, point, resizes=False) for part, reach in reaches.items() if reach < 1), None)

    def dragged(self, to: Point, *, both: bool = False) -> Ring:
        boundary = boundary_of(self.ring, self.part)
        if self.resizes:
            return replaced(
                self.ring, self.part, boundary.moved(0, 0, boundary.through(to).r - boundary.through(self.start).r)
            )
        dx, dy = to[0] - self.start[0], to[1] - self.start[1]
        alone = replaced(self.ring, self.part, boundary.moved(dx, dy))
        return alone if alone.is_valid and not both else self.ring.scaled(1, dx, dy)


def boundary_of(ring: Ring, part: Part) -> Boundary:
    return ring.pupil if part == "pupil" else ring.limbus


def replaced(ring: Ring, part: Part, boundary: Boundary) -> Ring:
    return Ring(boundary, ring.limbus) if part == "pupil" else Ring(ring.pupil, boundary)


def from_centre(centre: Point, rim: Point) -> Boundary:
    return Boundary(*centre, max(1.0, math.dist(centre, rim)))


def placed(grey: Bytes, ring: Ring | None, circle: Boundary, *, snap: bool) -> tuple[Ring, Part]:
    """Put a newly drawn circle in place of the one nearest in size. Where there is no other yet, look for it."""
    if ring is not None:
        part: Part = "pupil" if circle.r**2 < ring.pupil.r * ring.limbus.r else "limbus"
        result = replaced(ring, part, snapped(grey, circle, part) if snap else circle)
        if result.is_valid:
            return result, part
    core, rim = (
        np.median(_profiles(grey, circle, _SIDES, np.linspace(*span, 6))) for span in ((0.05, 0.25), (0.7, 0.85))
    )
    part = "limbus" if core < 0.65 * rim else "pupil"
    circle = snapped(grey, circle, part) if snap else circle
    scales = np.geomspace(1.3, 5.5, 90) if part == "pupil" else np.geomspace(0.12, 0.8, 90)
    profile = np.log(np.median(_profiles(grey, circle, _SIDES, scales), axis=0) + 30)
    other = replace(circle, r=circle.r * float(scales[2 + (profile[4:] - profile[:-4]).argmax()]))
    guess = Ring(circle, other) if part == "pupil" else Ring(other, circle)
    other_part: Part = "limbus" if part == "pupil" else "pupil"
    refined = replaced(guess, other_part, snapped(grey, other, other_part))
    return refined if refined.is_valid else guess, part


def snapped(grey: Bytes, boundary: Boundary, part: Part) -> Boundary:
    """The nearby boundary that best follows the picture's dark-to-light edge."""
    angles, stiffness = (_ALL_ROUND, 0.01) if part == "pupil" else (_SIDES, 0.1)
    fit = boundary
    for reach in (0.2, 0.12, 0.1):
        x, y, strength = radial_edges(grey, fit, max(3.0, reach * fit.r), angles)
        if np.median(strength) < 1e-3:
            return boundary
        fit = fit_boundary_robustly(x, y, np.minimum(strength, np.median(strength)) ** 2, 0.02 * fit.r, stiffness)
    return fit if fit.separation(boundary) < 0.4 * boundary.r else boundary


def _profiles(grey: Bytes, circle: Boundary, angles: Floats, scales: Floats) -> Floats:
    x, y = circle.points(angles)
    x, y = (
        (centre + (rim - centre)[:, None] * scales).astype(np.float32) for centre, rim in ((circle.x, x), (circle.y, y))
    )
    return cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(float)


def with_ring(annotation: Annotation, ring: Ring) -> Annotation:
    """With boundaries that a person has set."""
    if not ring.is_valid:
        raise UserError("The pupil must lie inside the limbus.")
    return annotation if ring == annotation.ring else replace(annotation, ring=ring, ring_origin="hand")


def needs_new_occlusion(annotation: Annotation, ring: Ring) -> bool:
    """Whether the occlusion is a model's, and was proposed for a fit that `ring` shows to have failed."""
    if annotation.origin == "blank" or annotation.mask_origin != "model":
        return False
    return annotation.ring is None or annotation.ring.limbus.separation(ring.limbus) > _FAILED_FIT * ring.limbus.r


def with_new_occlusion(annotation: Annotation, pixels: Bytes, method: Method) -> Annotation:
    """With occlusion proposed afresh for the annotation's own boundaries. This runs the network."""
    assert annotation.ring
    proposal = propose_occlusion(pixels, annotation.ring, method)
    return replace(annotation, painted=proposal.painted, model=proposal.model, mask_origin="model")
