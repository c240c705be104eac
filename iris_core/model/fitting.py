"""Fits boundaries to points."""

import math
from dataclasses import replace

import cv2
import numpy as np

from iris_core.arrays import Floats, Point
from iris_core.model.checking import FAR
from iris_core.model.geometry import ALL_ROUND, OUTLINE_RANGE, Boundary, Outline


def fit_boundary(x: Floats, y: Floats, weights: Floats | None = None, stiffness: float = 1e-3) -> Boundary:
    """Least-squares boundary through points. `stiffness` pulls it towards a circle."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    weights = np.ones_like(x) if weights is None else weights
    root = np.sqrt(weights / weights.sum())
    design = np.stack([2 * x, 2 * y, np.ones_like(x)], 1) * root[:, None]
    cx, cy, offset = np.linalg.lstsq(design, (x * x + y * y) * root)[0].tolist()
    fit = Boundary(cx, cy, math.sqrt(max(offset + cx * cx + cy * cy, 1.0)))
    for _ in range(2):
        angles = np.arctan2(y - fit.y, x - fit.x)
        slopes = np.stack([np.cos(angles), np.sin(angles), np.ones_like(x), np.cos(2 * angles), np.sin(2 * angles)])
        slopes *= root
        prior = np.array([1e-9, 1e-9, 1e-9, stiffness, stiffness])
        pull = prior * fit.r * np.array([0, 0, 0, fit.stretch, fit.skew])
        misses = (fit.reach(x, y) - 1) * fit.r * root
        dx, dy, dr, stretch, skew = np.linalg.solve(slopes @ slopes.T + np.diag(prior), slopes @ misses - pull).tolist()
        fit = replace(
            fit.moved(dx, dy, dr),
            stretch=min(max(fit.stretch + stretch / fit.r, -0.45), 0.45),
            skew=min(max(fit.skew + skew / fit.r, -0.45), 0.45),
        )
    return fit


def fit_boundary_robustly(x: Floats, y: Floats, weights: Floats, tolerance: float, stiffness: float) -> Boundary:
    """As `fit_boundary`, discounting points that miss by much more than `tolerance` pixels."""
    fit = fit_boundary(x, y, weights, stiffness)
    for slack in (2, 1):
        misses = (fit.reach(x, y) - 1) * fit.r / (slack * tolerance)
        fit = fit_boundary(x, y, weights / (1 + misses**2) ** 2, stiffness)
    return fit


def circle_through(points: list[Point]) -> Boundary | None:
    """The circle through three or more points, or None if they lie on a line."""
    xy = np.array(points, float)
    spread = np.linalg.svd(xy - xy.mean(0), compute_uv=False)
    if len(points) < 3 or spread[1] <= 0.02 * spread[0]:
        return None
    return replace(fit_boundary(xy[:, 0], xy[:, 1], stiffness=1e6), stretch=0.0, skew=0.0)


def ellipse_through(points: Floats) -> Boundary | None:
    """The ellipse that best fits five or more points, (n, 2), or None if they lie on none."""
    points = np.unique(np.asarray(points, np.float32), axis=0)
    if len(points) < 5 or circle_through(points.tolist()) is None:
        return None
    (x, y), (along, across), degrees = cv2.fitEllipseDirect(points)
    if not 2 <= min(along, across) <= max(along, across) < FAR:
        return None
    return Boundary.from_axes(x, y, along / 2, across / 2, -math.radians(degrees))


def with_swell(ellipse: Boundary, swell: Floats, harmonics: int = 12) -> Outline:
    """The smooth outline that lies `swell` times as far out as `ellipse`, at angles evenly spaced from 0."""
    margin = 0.15  # smoothing overshoots a little
    spectrum = np.fft.rfft(np.clip(swell, OUTLINE_RANGE[0] + margin, 1 / (OUTLINE_RANGE[0] + margin)), norm="forward")
    mean = float(spectrum[0].real)
    waves = 2 * spectrum[1 : harmonics + 1] / mean
    while True:
        pairs = tuple((round(wave.real, 5), round(-wave.imag, 5)) for wave in waves.tolist())
        outline = Outline(ellipse.x, ellipse.y, ellipse.r * mean, ellipse.stretch, ellipse.skew, pairs)
        if outline.is_sound:
            return outline
        waves *= 0.9


def boundary_through(points: Floats, tolerance: float = 0.75) -> Boundary | None:
    """The ellipse through a closed rim, (n, 2), or a free outline if that misses by over `tolerance` pixels."""
    ellipse = ellipse_through(points)
    if ellipse is None:
        return None
    x, y = np.asarray(points, float).T
    reach = ellipse.reach(x, y)
    if np.abs(reach - 1).max() * ellipse.r <= tolerance:
        return ellipse
    return with_swell(ellipse, np.interp(ALL_ROUND, ellipse.angle_of(x, y), reach, period=2 * np.pi))
