"""Finds the pupil and the limbus: a coarse search of the whole picture, then crops that close in."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from iris_core.arrays import Bytes, Floats
from iris_core.methods.segmentation.crop import LIMBUS, OPENING, PUPIL, THICKET, Crop, sampled
from iris_core.methods.segmentation.inputs import grey_of, shape_channels
from iris_core.methods.segmentation.networks import Networks, probability
from iris_core.model.fitting import fit_boundary, fit_boundary_robustly
from iris_core.model.geometry import Boundary, Ring

_RAYS = np.linspace(0, 2 * np.pi, 64, endpoint=False, dtype=np.float32)
_SEARCH_SIDES = (160, 352)  # the finer search is for an eye that is small in its picture
_MIN_RADIUS = 10.0
_USUAL_DILATION = 0.4
# Vagueness, in limbus radii. These and the shares below were read off the training sets.
_SURE, _HOPELESS = 0.07, 0.26
_SETTLED = 0.13  # a crop that is off by less than this share of the radius is as good as a centred one
_MIN_OPEN_SHARE = 0.04  # of the ring; with less the eye is closed
_MIN_PUPIL_STEP = 3.0  # grey levels across the pupil's edge
_EYES_APART = 4.0  # limbus radii; a face has about ten


@dataclass(frozen=True)
class Sighting:
    ring: Ring
    crop: Crop
    vagueness: float  # how soft and how misshapen the network's two discs are, in limbus radii
    pupil_guessed: bool = False
    has_second_eye: bool = False

    @property
    def clear(self) -> Floats:
        """The odds that the iris shows, over a small unwrap."""
        x, y = self.ring.strip_maps((12, 96))
        return probability(self.crop.at(OPENING, x, y)) * probability(-self.crop.at(THICKET, x, y))

    @property
    def expected_error(self) -> float:
        """The share of the visible iris that the network's own odds expect to be wrong, plus the vagueness."""
        clear = self.clear
        return float(np.minimum(clear, 1 - clear).sum() / (clear.sum() + 1)) + self.vagueness


def find_iris(pixels: Bytes, networks: Networks) -> Sighting | None:
    """The plainest iris in a grey or RGB picture."""
    sightings: list[Sighting] = []
    for guesses in searches(pixels, networks):
        for rank, (guess, odds) in enumerate(guesses):
            is_sure = any(found.vagueness < _SURE for found in sightings)
            if is_sure and odds < 0.5:
                continue
            # The locator is surer of the place than of the size.
            for growth in (1, 1.35) if rank == 0 else (1,):
                sighting = _settle(pixels, replace(guess, r=guess.r * growth), networks)
                if sighting and sighting.vagueness <= _HOPELESS:
                    sightings.append(sighting)
                    if sighting.vagueness < _SURE:
                        break
        if any(found.vagueness < _SURE for found in sightings):
            break
    if not sightings:
        return None
    best = min(sightings, key=lambda found: found.vagueness)
    best = replace(best, has_second_eye=any(_is_other_eye(found, best) for found in sightings))
    if best.pupil_guessed or not _pupil_shows(pixels, best):
        return replace(best, pupil_guessed=True)
    ring = Ring(_sharpened_pupil(grey_of(pixels), best), best.ring.limbus)
    return replace(best, ring=ring) if ring.is_valid else best


def _is_other_eye(other: Sighting, best: Sighting) -> bool:
    first, second = best.ring.limbus, other.ring.limbus
    is_apart = math.hypot(first.x - second.x, first.y - second.y) > _EYES_APART * min(first.r, second.r) / 2
    return is_apart and 0.6 < second.r / first.r < 1 / 0.6 and other.vagueness < max(_SURE, 1.5 * best.vagueness)


def searches(pixels: Bytes, networks: Networks) -> Iterator[list[tuple[Boundary, float]]]:
    """For ever finer searches, the two likeliest irises and their odds, best first."""
    height, width = pixels.shape[:2]
    for side in _SEARCH_SIDES:
        scale = side / max(height, width)
        if min(height, width) * scale < 8:
            return
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        limbus = probability(networks.run("locator", shape_channels(small))[LIMBUS])
        count, parts = cv2.connectedComponents((limbus > max(0.1, 0.5 * limbus.max())).view(np.uint8))
        strengths = np.bincount(parts.ravel(), (limbus**4).ravel(), count)[1:]
        guesses = []
        for part in np.argsort(-strengths)[:2] + 1:
            rows, columns = np.nonzero(parts == part)
            # A disc cut by the frame keeps its longer side.
            radius = max(math.sqrt(len(rows) / math.pi), 0.45 * max(np.ptp(rows), np.ptp(columns)))
            found = Boundary(float(columns.mean()) + 0.5, float(rows.mean()) + 0.5, float(radius))
            guesses.append((found.scaled(4 / scale, -0.5, -0.5), float(limbus[rows, columns].max())))
        yield guesses


def _settle(pixels: Bytes, guess: Boundary, networks: Networks) -> Sighting | None:
    for _ in range(4):
        if not _MIN_RADIUS <= guess.r <= max(pixels.shape):
            return None
        crop = Crop.around(pixels, guess, networks)
        outer = _disc(crop, LIMBUS)
        if outer is None:
            return None
        guess, vagueness = outer[0], outer[1] / outer[0].r
        if guess.separation(crop.guess) < _SETTLED * guess.r:
            break
    inner = _disc(crop, PUPIL)
    if inner and Ring(inner[0], guess).is_valid:
        # A pupil that cannot be seen must not make a plain limbus hopeless.
        sighting = Sighting(Ring(inner[0], guess), crop, vagueness + min(inner[1] / guess.r, vagueness))
    else:
        ring = Ring(replace(guess, r=_USUAL_DILATION * guess.r), guess)
        sighting = Sighting(ring, crop, 2 * vagueness, pupil_guessed=True)
    return sighting if sighting.clear.mean() >= _MIN_OPEN_SHARE else None


def _pupil_shows(pixels: Bytes, sighting: Sighting) -> bool:
    """Whether some colour steps the same way across most of the pupil's open edge."""
    pupil, reach = sighting.ring.pupil, 0.12 * sighting.ring.limbus.r
    rim_x, rim_y = pupil.points(_RAYS)
    scales = np.maximum(1 + np.array([-1, -0.75, -0.5, 0.5, 0.75, 1])[:, None] * reach / pupil.r, 0)
    x, y = pupil.x + (rim_x - pupil.x) * scales, pupil.y + (rim_y - pupil.y) * scales
    is_open = (sighting.crop.at(OPENING, x, y) > 0).all(0)
    levels = np.atleast_3d(sampled(pixels, x, y))[:, is_open].astype(np.float32)
    steps = levels[3:].mean(0) - levels[:3].mean(0)
    return bool(is_open.any() and np.abs(np.median(steps, 0)).max() >= _MIN_PUPIL_STEP)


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
    inside = probability(sampled(crop.logits[output], x + across[:, None] * along, y + down[:, None] * along, -20))
    radii, softness = inside.sum(1) * step, (inside * (1 - inside)).sum(1) * step
    x, y = x + across * radii, y + down * radii
    fit = fit_boundary(x, y, 1 / (softness + 0.1) ** 2)
    uncertainty = float(softness.mean() + np.abs(fit.reach(x, y) - 1).mean() * fit.r)
    return fit.scaled(crop.cell, *crop.origin), uncertainty * crop.cell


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
