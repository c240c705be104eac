"""Finds the pupil and the limbus: a coarse search of the whole picture, then crops that close in."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Box, Bytes, Floats
from iris_core.methods.segmentation.inputs import CROP_RADIUS, CROP_SIDE, resample, shape_channels
from iris_core.methods.segmentation.networks import probability, run_network
from iris_core.model.geometry import Boundary, Ring, fit_boundary, fit_boundary_robustly

PUPIL, LIMBUS, OPENING, THICKET, FOREIGN = range(5)  # the shape network's outputs

_MAP_SIDE = CROP_SIDE // 2
_RAYS = np.linspace(0, 2 * np.pi, 64, endpoint=False, dtype=np.float32)
_MIN_RADIUS = 10.0
_SURE, _HOPELESS = 0.07, 0.22  # vagueness, in limbus radii


@dataclass(frozen=True)
class Crop:
    """The shape network's logits around a guess at the limbus."""

    guess: Boundary
    logits: Floats

    @staticmethod
    def around(grey: Bytes, guess: Boundary) -> "Crop":
        view = resample(grey, guess.x, guess.y, CROP_RADIUS / guess.r, CROP_SIDE)
        return Crop(guess, run_network("shape", shape_channels(view)))

    @property
    def cell(self) -> float:
        """Picture pixels to one of the logits'."""
        return 2 * self.guess.r / CROP_RADIUS

    @property
    def origin(self) -> tuple[float, float]:
        half = self.cell * (_MAP_SIDE - 1) / 2
        return self.guess.x - half, self.guess.y - half

    def over(self, output: int, box: Box) -> Floats:
        """One output at the picture's own resolution."""
        rows, columns = box
        left, top = self.origin
        matrix = np.array([[self.cell, 0, left - columns.start], [0, self.cell, top - rows.start]])
        size = (columns.stop - columns.start, rows.stop - rows.start)
        return cv2.warpAffine(self.logits[output], matrix, size, borderMode=cv2.BORDER_REPLICATE)

    def at(self, output: int, x: Floats, y: Floats) -> Floats:
        left, top = self.origin
        return _sampled(self.logits[output], (x - left) / self.cell, (y - top) / self.cell)


@dataclass(frozen=True)
class Sighting:
    ring: Ring
    crop: Crop
    vagueness: float  # how soft and how misshapen the network's two discs are, in limbus radii

    @property
    def expected_error(self) -> float:
        """The share of the visible iris that the network's own odds expect to be wrong, plus the vagueness."""
        x, y = self.ring.strip_maps((12, 96))
        clear = probability(self.crop.at(OPENING, x, y)) * probability(-self.crop.at(THICKET, x, y))
        return float(np.minimum(clear, 1 - clear).sum() / (clear.sum() + 1)) + self.vagueness


def find_iris(grey: Bytes) -> Sighting | None:
    best: Sighting | None = None
    for guess in _guesses(grey):
        sighting = _settle(grey, guess)
        if sighting and (best is None or sighting.vagueness < best.vagueness):
            best = sighting
        if best and best.vagueness < _SURE:
            break
    if best is None or best.vagueness > _HOPELESS:
        return None
    ring = Ring(_sharpened_pupil(grey, best), best.ring.limbus)
    return Sighting(ring if ring.is_valid else best.ring, best.crop, best.vagueness)


def _guesses(grey: Bytes) -> Iterator[Boundary]:
    """Likely irises, best first. The finer search is for an eye that is small in its picture."""
    for side in (160, 352):
        scale = side / max(grey.shape)
        if min(grey.shape) * scale < 8:
            return
        small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        pupil, limbus = probability(run_network("locator", shape_channels(small)))
        count, parts = cv2.connectedComponents((limbus > max(0.1, 0.5 * limbus.max())).view(np.uint8))
        strengths = np.bincount(parts.ravel(), (pupil * limbus).ravel(), count)[1:]
        for rank, part in enumerate(np.argsort(-strengths)[:2] + 1):
            rows, columns = np.nonzero(parts == part)
            # A disc cut by the frame keeps its longer side.
            radius = max(math.sqrt(len(rows) / math.pi), 0.45 * max(np.ptp(rows), np.ptp(columns)))
            # The locator is surer of the place than of the size.
            for growth in (1, 1.35) if rank == 0 else (1,):
                found = Boundary(float(columns.mean()) + 0.5, float(rows.mean()) + 0.5, float(radius * growth))
                yield found.scaled(4 / scale, -0.5, -0.5)


def _settle(grey: Bytes, guess: Boundary) -> Sighting | None:
    for _ in range(4):
        if not _MIN_RADIUS <= guess.r <= max(grey.shape):
            return None
        crop = Crop.around(grey, guess)
        pupil, limbus = _disc(crop, PUPIL), _disc(crop, LIMBUS)
        if limbus is None:
            return None
        guess = limbus[0]
        if guess.separation(crop.guess) < 0.13 * guess.r:
            break
    if pupil is None or limbus is None or not (ring := Ring(pupil[0], limbus[0])).is_valid:
        return None
    return Sighting(ring, crop, (pupil[1] + limbus[1]) / ring.limbus.r)


def _disc(crop: Crop, output: int) -> tuple[Boundary, float] | None:
    """The boundary of one of the network's discs, and its uncertainty in pixels."""
    count, _, stats, centres = cv2.connectedComponentsWithStats((crop.logits[output] > 0).view(np.uint8))
    if count < 2:
        return None
    largest = 1 + int(stats[1:, cv2.CC_STAT_AREA].argmax())
    (x, y), area = centres[largest], stats[largest, cv2.CC_STAT_AREA]
    if area < 12:
        return None
    step = 0.5
    along = np.arange(step / 2, 1.7 * math.sqrt(area / math.pi) + 3, step, dtype=np.float32)
    across, down = np.cos(_RAYS), np.sin(_RAYS)
    inside = probability(_sampled(crop.logits[output], x + across[:, None] * along, y + down[:, None] * along, -20))
    radii, softness = inside.sum(1) * step, (inside * (1 - inside)).sum(1) * step
    x, y = x + across * radii, y + down * radii
    fit = fit_boundary(x, y, 1 / (softness + 0.1) ** 2)
    uncertainty = float(softness.mean() + np.abs(fit.reach(x, y) - 1).mean() * fit.r)
    return fit.scaled(crop.cell, *crop.origin), uncertainty * crop.cell


def _sampled(image: Floats, x: Floats, y: Floats, outside: float = 0) -> Floats:
    return cv2.remap(image, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR, borderValue=(outside,))


def radial_edges(grey: Bytes, near: Boundary, reach: float, angles: Floats) -> tuple[Floats, Floats, Floats]:
    """Along each ray, the strongest dark-to-light edge within `reach` pixels of the boundary: x, y, strength."""
    offsets = np.linspace(-reach, reach, 25)
    rim_x, rim_y = near.points(angles)
    scales = 1 + offsets / near.r
    x, y = (centre + (rim - centre)[:, None] * scales for centre, rim in ((near.x, rim_x), (near.y, rim_y)))
    profiles = cv2.remap(grey, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    slopes = np.gradient(cv2.GaussianBlur(np.log(profiles + np.float32(30)), (7, 3), 1.5, sigmaY=0.8), axis=1)
    slopes = np.maximum(slopes, 0) * np.exp(-((offsets / reach) ** 2))
    peaked = slopes**4 + 1e-20
    scale = 1 + (peaked @ offsets) / peaked.sum(1) / near.r
    # A glint's rim is the strongest edge of all, and no boundary.
    strength = slopes.max(1) * (profiles.max(1) < min(250, np.median(profiles.max(1)) * 1.5 + 20))
    return near.x + (rim_x - near.x) * scale, near.y + (rim_y - near.y) * scale, strength


def _sharpened_pupil(grey: Bytes, sighting: Sighting) -> Boundary:
    """Refit the pupil at full resolution; the network's outline stands in where the edge is hidden."""
    pupil, crop = sighting.ring.pupil, sighting.crop
    angles = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    x, y, strength = radial_edges(grey, pupil, 0.055 * sighting.ring.limbus.r, angles)
    clear = probability(np.minimum(crop.at(OPENING, x[None], y[None]), -crop.at(THICKET, x[None], y[None])))[0]
    weights = np.minimum(strength / max(float(np.median(strength)), 0.02), 1) ** 2 * clear
    rim_x, rim_y = pupil.points(angles)
    fit = fit_boundary_robustly(
        np.r_[x, rim_x], np.r_[y, rim_y], np.r_[weights, np.full(len(angles), 0.1)], 0.012 * crop.guess.r, 1e-3
    )
    # People draw the pupil a little outside its steepest edge, where the iris's texture begins.
    return fit.moved(0, 0, 0.002 * sighting.ring.limbus.r)
