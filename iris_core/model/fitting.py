"""Fits boundaries to points."""

import math
from dataclasses import replace

import cv2
import numpy as np

from iris_core.arrays import Floats, Point
from iris_core.model.checking import FAR
from iris_core.model.geometry import ALL_ROUND, OUTLINE_RANGE, Boundary, Outline

_MOST_STEPS = 8
_CONVERGED = 0.05  # pixels; the next step would be a small share of this one
_MOST_FLATTENING = 0.45  # of `stretch` and of `skew`


def fit_boundary(
    x: Floats,
    y: Floats,
    weights: Floats | None = None,
    stiffness: float = 1e-3,
    *,
    like: Boundary | None = None,
    start: Boundary | None = None,
) -> Boundary:
    """Least-squares boundary through points. `stiffness` pulls it towards the shape of `like`, or else a circle.

    A `start` near the result saves time.
    """
    points = np.asarray(x, float) + 1j * np.asarray(y, float)
    shares = np.full(len(points), 1 / len(points)) if weights is None else weights / weights.sum()
    fit = start or _circle_near(points, shares)
    stretch, skew = (like.stretch, like.skew) if like else (0.0, 0.0)
    prior = np.diag([1e-9, 1e-9, 1e-9, stiffness, stiffness])
    for _ in range(_MOST_STEPS):
        misses, slopes = _misses_and_slopes(fit, points)
        weighted = slopes * shares
        pull = stiffness * fit.r * np.array([0, 0, 0, stretch - fit.stretch, skew - fit.skew])
        step = np.linalg.solve(weighted @ slopes.T + prior, weighted @ misses + pull).tolist()
        fit = Boundary(
            fit.x + step[0],
            fit.y + step[1],
            max(fit.r + step[2], 1.0),
            min(max(fit.stretch + step[3] / fit.r, -_MOST_FLATTENING), _MOST_FLATTENING),
            min(max(fit.skew + step[4] / fit.r, -_MOST_FLATTENING), _MOST_FLATTENING),
        )
        if max(map(abs, step)) < _CONVERGED:
            break
    return fit


def _circle_near(points: Floats, shares: Floats) -> Boundary:
    """Kåsa's algebraic fit. Points are x + iy."""
    root = np.sqrt(shares)
    design = np.array([2 * points.real * root, 2 * points.imag * root, root]).T
    x, y, offset = np.linalg.lstsq(design, np.abs(points) ** 2 * root)[0].tolist()
    return Boundary(x, y, math.sqrt(max(offset + x * x + y * y, 1.0)))


def _misses_and_slopes(fit: Boundary, points: Floats) -> tuple[Floats, Floats]:
    """How many pixels outside each point, x + iy, lies, and how fast each of the five fields moves the rim there."""
    shape = complex(fit.stretch, fit.skew)

    def rounded(offsets: Floats) -> Floats:
        return np.asarray((offsets - shape * offsets.conj()) / (1 - abs(shape) ** 2))

    offsets = rounded(points - complex(fit.x, fit.y))
    lengths = np.abs(offsets) + 1e-12
    directions = offsets / lengths
    normals = rounded(directions)
    turned = normals * directions
    return lengths - fit.r, np.array([normals.real, normals.imag, np.ones(len(points)), turned.real, turned.imag])


def fit_boundary_robustly(
    x: Floats,
    y: Floats,
    weights: Floats,
    tolerance: float,
    stiffness: float,
    *,
    like: Boundary | None = None,
    start: Boundary | None = None,
) -> Boundary:
    """As `fit_boundary`, discounting points that miss by much more than `tolerance` pixels."""
    fit = fit_boundary(x, y, weights, stiffness, like=like, start=start)
    for slack in (2, 1):
        misses = (fit.reach(x, y) - 1) * fit.r / (slack * tolerance)
        fit = fit_boundary(x, y, weights / (1 + misses**2) ** 2, stiffness, like=like, start=fit)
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
