"""A boundary's edge in the picture itself, which is finer than the shape network's cells."""

import cv2
import numpy as np

from iris_core.arrays import Bytes, Floats, median
from iris_core.methods.segmentation.crop import OPENING, THICKET, Crop, sampled
from iris_core.methods.segmentation.networks import probability
from iris_core.model.fitting import fit_boundary_robustly
from iris_core.model.geometry import Boundary, Ring

EDGE_RAYS = np.linspace(0, 2 * np.pi, 96, endpoint=False)
EDGE_REACH = 0.055  # limbus radii each side of the network's pupil, within which its edge is looked for
_ACROSS = np.linspace(-1, 1, 25)  # where a ray is sampled, within its reach
_NEARNESS = np.exp(-(_ACROSS**2))
_EDGE_TOLERANCE = 0.012  # limbus radii
_FAINTEST_EDGE = 0.02  # in log grey a sample
_NETWORK_WEIGHT = 0.1  # of its outline, beside a plain edge
_HIDDEN_STIFFNESS = 0.4  # at this, half-hidden pupils of Lamp are as tall as the same eyes' open ones
_MARGIN_SHARE = 0.7
_MIN_PUPIL_STEP = 3.0  # grey levels across the pupil's edge
_STEP_REACH = 0.12  # limbus radii each side of it


def pupil_shows(pixels: Bytes, ring: Ring, crop: Crop) -> bool:
    """Whether some colour steps the same way across most of the pupil's open edge."""
    pupil, reach = ring.pupil, _STEP_REACH * ring.limbus.r
    rim_x, rim_y = pupil.points(EDGE_RAYS)
    scales = np.maximum(1 + np.array([-1, -0.75, -0.5, 0.5, 0.75, 1])[:, None] * reach / pupil.r, 0)
    x, y = pupil.x + (rim_x - pupil.x) * scales, pupil.y + (rim_y - pupil.y) * scales
    is_open = (crop.at(OPENING, x, y) > 0).all(0)
    levels = np.atleast_3d(sampled(pixels, x, y))[:, is_open].astype(np.float32)
    steps = levels[3:].mean(0) - levels[:3].mean(0)
    return bool(is_open.any() and max(abs(median(colour)) for colour in steps.T) >= _MIN_PUPIL_STEP)


def radial_edges(grey: Bytes, near: Boundary, reach: float, angles: Floats) -> tuple[Floats, Floats, Floats]:
    """Along each ray, the strongest dark-to-light edge within `reach` pixels of the boundary: x, y, strength."""
    offsets = reach * _ACROSS
    rim_x, rim_y = near.points(angles)
    scales = 1 + offsets / near.r
    x, y = (centre + (rim - centre)[:, None] * scales for centre, rim in ((near.x, rim_x), (near.y, rim_y)))
    profiles = cv2.remap(grey, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    light = cv2.GaussianBlur(np.log(profiles + np.float32(30)), (7, 3), 1.5, sigmaY=0.8)
    slopes = cv2.Sobel(light, -1, 1, 0, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE)
    slopes = np.maximum(slopes, 0) * _NEARNESS
    peaked = np.square(np.square(slopes)) + 1e-20
    scale = 1 + (peaked @ offsets) / peaked.sum(1) / near.r
    # A glint's rim is the strongest edge of all, and no boundary.
    brightest = profiles.max(1)
    strength = slopes.max(1) * (brightest < min(250, median(brightest) * 1.5 + 20))
    return near.x + (rim_x - near.x) * scale, near.y + (rim_y - near.y) * scale, strength


def sharpened_pupil(grey: Bytes, ring: Ring, crop: Crop) -> Boundary:
    """Refit the pupil at full resolution. The more of its edge is hidden, the more it takes the limbus's shape."""
    pupil, limbus = ring.pupil, ring.limbus
    x, y, strength = radial_edges(grey, pupil, EDGE_REACH * limbus.r, EDGE_RAYS)
    clear = probability(np.minimum(crop.at(OPENING, x[None], y[None]), -crop.at(THICKET, x[None], y[None])))[0]
    weights = np.minimum(strength / max(median(strength), _FAINTEST_EDGE), 1) ** 2 * clear
    # People draw the pupil a little outside its steepest edge, and the network has learnt by how much.
    margin = float(weights @ (1 - pupil.reach(x, y)) / (weights.sum() + 1e-6)) * pupil.r
    steepest = pupil.moved(0, 0, -margin)
    rim_x, rim_y = steepest.points(EDGE_RAYS)
    fit = fit_boundary_robustly(
        np.concatenate([x, rim_x]),
        np.concatenate([y, rim_y]),
        np.concatenate([weights, _NETWORK_WEIGHT * clear + 1e-4]),
        _EDGE_TOLERANCE * limbus.r,
        1e-3 + _HIDDEN_STIFFNESS * (1 - float(clear.mean())) ** 2,
        like=limbus,
        start=steepest,
    )
    return fit.moved(0, 0, _MARGIN_SHARE * margin)
