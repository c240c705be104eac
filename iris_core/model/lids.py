"""An eyelid as a curve through a few handles."""

import numpy as np

from iris_core.arrays import Floats, Point
from iris_core.errors import UserError

LidCurve = tuple[Point, ...]  # handles from left to right; empty where there is no curve


def lid_height(curve: LidCurve, x: Floats) -> Floats:
    """The polynomial through the handles. Past the outer ones it runs on as their best parabola does."""
    across, down = np.array(curve).T
    within = np.clip(x, across[0], across[-1])
    exact, parabola = (np.polynomial.Polynomial.fit(across, down, degree) for degree in (len(curve) - 1, 2))
    return np.asarray(exact(within) + parabola(x) - parabola(within))


def fit_lid(points: Floats, *, parabola_only: bool = False) -> LidCurve:
    """Three handles, or five where a parabola cannot follow the stroke."""
    x, y = points.T
    if len(np.unique(np.rint(x / 2))) < 3 or np.ptp(x) < 8:
        raise UserError("Draw the lid from one side of the eye to the other.")
    if len(points) == 3:
        return tuple(sorted((float(across), float(down)) for across, down in points))
    parabola = np.polynomial.Polynomial.fit(x, y, 2)
    bends = not parabola_only and len(np.unique(np.rint(x))) > 12 and np.std(parabola(x) - y) > 0.008 * np.ptp(x)
    fit = np.polynomial.Polynomial.fit(x, y, 4) if bends else parabola
    return tuple((float(across), float(fit(across))) for across in np.linspace(x.min(), x.max(), fit.degree() + 1))
