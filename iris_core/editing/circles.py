"""Setting and snapping the pupil and the limbus."""

import math
from dataclasses import replace
from typing import Literal

import cv2
import numpy as np

from iris_core.arrays import Bytes, Floats, Point
from iris_core.editing.outlines import widest_gap
from iris_core.editing.slivers import without_slivers
from iris_core.errors import UserError
from iris_core.methods.segmentation.edges import radial_edges
from iris_core.methods.segmentation.proposal import Method, propose_occlusion
from iris_core.model.annotation import Annotation
from iris_core.model.fitting import ellipse_through, fit_boundary_robustly
from iris_core.model.geometry import Boundary, Ring
from iris_core.model.labels import Label

Part = Literal["pupil", "limbus"]

PARTS: tuple[Part, Part] = "pupil", "limbus"

_FAILED_FIT = 0.2  # in limbus radii: a limbus that is moved further was not on the iris
_ALL_ROUND = np.linspace(0, 2 * np.pi, 128, endpoint=False)
_SIDES = _ALL_ROUND[(np.sin(_ALL_ROUND) < 0.45) & (np.sin(_ALL_ROUND) > -0.8)]  # where lids seldom hide the limbus
_DARK_CORE = 0.65  # a disc whose middle has less than this share of its rim's grey holds the pupil
_SNAP_REACHES = (0.2, 0.12, 0.1)  # in radii: how far each round looks for the edge
_SNAP_LIMIT = 0.4  # in radii: an edge that is further off belongs to something else
_CORRECTION = 0.2  # in radii: points that keep this near a boundary correct it, and others replace it
_ONE_SIDED = 1.15 * np.pi  # points that leave a wider gap do not tell where the far side is
_HAND_STIFFNESS = 0.006  # a click misses by about 1.5% of the radius, and a proposal's shape by about 8%
_STIFFNESS = {"pupil": 0.01, "limbus": 0.1}  # how firmly a snap keeps the shape; the limbus shows less of its rim


def boundary_of(ring: Ring, part: Part) -> Boundary:
    return ring.pupil if part == "pupil" else ring.limbus


def replaced(ring: Ring, part: Part, boundary: Boundary) -> Ring:
    return Ring(boundary, ring.limbus) if part == "pupil" else Ring(ring.pupil, boundary)


def gap_to(boundary: Boundary, point: Point) -> float:
    """From the rim, in pixels, roughly."""
    return abs(float(boundary.reach(*point)) - 1) * boundary.r


def nearest_part(ring: Ring, points: Floats) -> Part:
    """The boundary along which `points`, (n, 2), run."""
    return min(PARTS, key=lambda part: np.abs(np.log(boundary_of(ring, part).reach(*points.T) + 1e-3)).mean())


def with_axes(boundary: Boundary, along: float, across: float, turn: float) -> Boundary:
    """As `Boundary.from_axes`, keeping the centre and any free outline."""
    return replace(boundary, **vars(Boundary.from_axes(boundary.x, boundary.y, along, across, turn)))


def ellipse_along(points: Floats, ring: Ring | None) -> Boundary | None:
    """Along five or more points, (n, 2). What they leave open, as two short arcs do, stays as it is in `ring`."""
    exact = ellipse_through(points)
    if exact is None or ring is None:
        return exact
    present = boundary_of(ring, nearest_part(ring, points)).ellipse
    if np.abs(present.reach(*points.T) - 1).max() > _CORRECTION:
        return exact
    if widest_gap(present, points) > _ONE_SIDED:
        far_side = np.angle(-np.exp(1j * present.angle_of(*points.T)).mean()) + np.linspace(-0.6, 0.6, len(points))
        points = np.r_[points, np.stack(present.points(far_side), 1)]
    return _fitted_like(present, points[:, 0], points[:, 1], np.ones(len(points)), _HAND_STIFFNESS, _CORRECTION)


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
    part = "limbus" if core < _DARK_CORE * rim else "pupil"
    circle = snapped(grey, circle, part) if snap else circle
    scales = np.geomspace(1.3, 5.5, 90) if part == "pupil" else np.geomspace(0.12, 0.8, 90)
    profile = np.log(np.median(_profiles(grey, circle, _SIDES, scales), axis=0) + 30)
    other = replace(circle, r=circle.r * float(scales[2 + (profile[4:] - profile[:-4]).argmax()]))
    guess = Ring(circle, other) if part == "pupil" else Ring(other, circle)
    other_part: Part = "limbus" if part == "pupil" else "pupil"
    refined = replaced(guess, other_part, snapped(grey, other, other_part))
    return refined if refined.is_valid else guess, part


def snapped(grey: Bytes, boundary: Boundary, part: Part, flags: Bytes | None = None) -> Boundary:
    """The nearby ellipse that best follows the picture's dark-to-light edge. `flags` say where that is hidden."""
    angles = _ALL_ROUND if part == "pupil" else _SIDES
    if flags is not None:
        x, y = (own[None].astype(np.float32) for own in boundary.moved(0, 0, -0.05 * boundary.r).points(_ALL_ROUND))
        hidden = cv2.remap(flags, x, y, cv2.INTER_NEAREST, borderValue=(int(Label.LID),))[0] & int(
            Label.LID | Label.LASH
        )
        if 0 < np.count_nonzero(hidden) < 0.75 * len(hidden):
            angles = _ALL_ROUND[hidden == 0]
    fit = boundary.ellipse
    for reach in _SNAP_REACHES:
        x, y, strength = radial_edges(grey, fit, max(3.0, reach * fit.r), angles)
        if np.median(strength) < 1e-3:
            return boundary
        fit = _fitted_like(fit, x, y, np.minimum(strength, np.median(strength)) ** 2, _STIFFNESS[part])
    return fit if fit.separation(boundary) < _SNAP_LIMIT * boundary.r else boundary


def _fitted_like(
    shape: Boundary, x: Floats, y: Floats, weights: Floats, stiffness: float, tolerance: float = 0.02
) -> Boundary:
    """Fitted where `shape` is a circle, so that the stiffness holds an off-axis eye flat and does not round it.

    Points that miss by much more than `tolerance` radii are discounted.
    """
    stretching = np.array([[1 + shape.stretch, shape.skew], [shape.skew, 1 - shape.stretch]])
    x, y = np.linalg.solve(stretching, np.stack([x, y]))
    fit = fit_boundary_robustly(x, y, weights, tolerance * shape.r, stiffness)
    return ellipse_through(fit.rim() @ stretching) or shape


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
    return (
        annotation if ring == annotation.ring else replace(without_slivers(annotation), ring=ring, ring_origin="hand")
    )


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
