"""Masks, and the boundaries and annotations that they imply."""

import math
from dataclasses import replace

import cv2
import numpy as np

from iris_core.arrays import Bools, Size
from iris_core.model.annotation import Annotation
from iris_core.model.fitting import fit_boundary_robustly
from iris_core.model.geometry import USUAL_DILATION, Boundary, Ring, pixel_grid, size_of
from iris_core.model.labels import ANY_OCCLUDER, Label
from iris_core.model.raster import Raster

FLATTEST = 0.6  # (long - short) / (long + short)
_ROUND = 0.96  # the IoU with its own ellipse above which a region is one, and was not cut by a lid


def disc(boundary: Boundary, size: Size) -> Bools:
    inside = np.zeros(size, bool)
    box = boundary.box(size)
    inside[box] = boundary.reach(*pixel_grid(box)) <= 1
    return inside


def overlap(first: Bools, second: Bools) -> float:
    """Intersection over union; 0 if both are empty."""
    return int(np.count_nonzero(first & second)) / (int(np.count_nonzero(first | second)) or 1)


def hull_of(region: Bools) -> Bools:
    """The convex hull of a region, less any specks that lie apart from it."""
    outlines, _ = cv2.findContours(region.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    filled = np.zeros(region.shape, np.uint8)
    if outlines:
        areas = [cv2.contourArea(outline) for outline in outlines]
        kept = [outline for outline, area in zip(outlines, areas, strict=True) if area >= 0.05 * max(areas)]
        cv2.fillConvexPoly(filled, cv2.convexHull(np.concatenate(kept)), (1,))
    return filled > 0


def whole_ellipse(region: Bools) -> Boundary | None:
    """The ellipse that a region, holes aside, is; None if it has another shape."""
    outlines, _ = cv2.findContours(region.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    filled = cv2.drawContours(np.zeros(region.shape, np.uint8), outlines, -1, (1,), cv2.FILLED) > 0
    moments = cv2.moments(filled.view(np.uint8), binaryImage=True)
    if moments["m00"] < 12:
        return None
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / moments["m00"]
    variances, axes = np.linalg.eigh(spread)
    short, long = (2 * np.sqrt(variances.clip(0))).tolist()
    if not long - short < FLATTEST * (long + short):
        return None
    x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    fit = Boundary.from_axes(x, y, long, short, -math.atan2(axes[1, 1], axes[0, 1]))
    # A pixel's raggedness weighs more in a small ellipse.
    return fit if overlap(disc(fit, size_of(region)), filled) > max(_ROUND - 0.1, _ROUND + 0.03 - 1 / fit.r) else None


def boundary_by_sides(region: Bools) -> Boundary | None:
    """A nearly round boundary along the region's left and right edges, which lids seldom hide."""
    filled = hull_of(region)
    rows = np.flatnonzero(filled.any(1))
    if len(rows) < 5:
        return None
    left, right = filled[rows].argmax(1) - 0.5, filled.shape[1] - filled[rows, ::-1].argmax(1) - 0.5
    steepness = np.concatenate([1 / (1 + np.gradient(edge) ** 2) for edge in (left, right)])
    tolerance = max(0.02 * (right - left).max() / 2, 0.5)
    fit = fit_boundary_robustly(np.r_[left, right], np.r_[rows, rows], steepness**2, tolerance, stiffness=0.05)
    return fit if fit.r < (right - left).max() else None


def ring_around(mask: Bools) -> Ring | None:
    """The boundaries that a mask of the visible iris implies by itself."""
    limbus = whole_ellipse(mask) or boundary_by_sides(mask)
    if limbus is None:
        return None
    middle = disc(Boundary(limbus.x, limbus.y, 0.8 * limbus.r), size_of(mask))
    gaps = (middle & hull_of(mask) & ~mask).view(np.uint8)
    thickness = max(3, round(0.12 * limbus.r))  # thinner gaps are lashes and glints
    count, parts = cv2.connectedComponents(cv2.morphologyEx(gaps, cv2.MORPH_OPEN, np.ones((thickness, thickness))))
    centre = disc(Boundary(limbus.x, limbus.y, USUAL_DILATION * limbus.r), size_of(mask))
    near_centre = np.bincount(parts[centre & (parts > 0)], minlength=count)
    hole = parts == near_centre.argmax()
    pupil = (whole_ellipse(hole) or boundary_by_sides(hole)) if near_centre.any() else None
    if pupil and Ring(pupil, limbus).is_valid:
        return Ring(pupil, limbus)
    return Ring(Boundary(limbus.x, limbus.y, USUAL_DILATION * limbus.r), limbus)


def with_exact_mask(annotation: Annotation, iris: Bools) -> Annotation:
    """Flags under which `iris_mask()` is exactly `iris`. Occlusion keeps the annotation's class where it has one."""
    ring = annotation.ring_mask()
    flags = annotation.painted.expanded(annotation.size) & int(ANY_OCCLUDER)
    flags[iris] = 0
    flags[iris & ~ring] = Label.EXTRA_IRIS
    flags[ring & ~iris & (annotation.flags() & int(ANY_OCCLUDER) == 0)] = Label.OTHER
    return replace(annotation, painted=Raster.of(flags))
