"""Finds the pupil and the limbus: a coarse search of the whole picture, then crops that close in."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from iris_core.arrays import Bytes, Floats
from iris_core.methods.segmentation.crop import LIMBUS, OPENING, PUPIL, THICKET, Crop, sampled
from iris_core.methods.segmentation.edges import pupil_shows, sharpened_pupil
from iris_core.methods.segmentation.inputs import grey_of, shape_channels
from iris_core.methods.segmentation.networks import Networks, padded, probability
from iris_core.model.fitting import fit_boundary
from iris_core.model.geometry import USUAL_DILATION, Boundary, Ring

_RAYS = np.linspace(0, 2 * np.pi, 64, endpoint=False, dtype=np.float32)
_SEARCH_SIDES = (160, 352)  # the finer search is for an eye that is small in its picture
_LOCATOR_CELL = 4  # pixels of its input to one of its output
_MIN_RADIUS = 10.0
_LEAST_DISC_AREA = 6  # cells, within the centres of its outermost ones
# Vagueness, in limbus radii. These and the shares below were read off the training sets.
_PLAIN, _SURE, _HOPELESS = 0.04, 0.07, 0.26
_SETTLED = 0.13  # a crop that is off by less than this share of the radius is as good as a centred one
_MIN_OPEN_SHARE = 0.04  # of the ring; with less the eye is closed
_LIKELY = 0.5  # the locator's odds from which a further guess is looked at
_UNDERSIZE = 1.35  # how many times too small its guess may be
_EYE_SIZES, _EYE_VAGUENESS = 0.6, 1.5  # ratios within which two irises may be one face's
_EYES_APART = 2.0  # limbus radii; a face has about ten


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
            if is_sure and odds < _LIKELY:
                continue
            # The locator is surer of the place than of the size.
            for growth in (1, _UNDERSIZE) if rank == 0 else (1,):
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
    has_second_eye = any(_is_other_eye(found, best) for found in sightings)
    if best.vagueness > _PLAIN:
        best = _looked_at_again(pixels, best, networks)
    best = replace(best, has_second_eye=has_second_eye)
    if best.pupil_guessed or not pupil_shows(pixels, best.ring, best.crop):
        return replace(best, pupil_guessed=True)
    ring = Ring(sharpened_pupil(grey_of(pixels), best.ring, best.crop), best.ring.limbus)
    return replace(best, ring=ring) if ring.is_valid else best


def _is_other_eye(other: Sighting, best: Sighting) -> bool:
    first, second = best.ring.limbus, other.ring.limbus
    is_apart = math.hypot(first.x - second.x, first.y - second.y) > _EYES_APART * min(first.r, second.r)
    is_as_large = _EYE_SIZES < second.r / first.r < 1 / _EYE_SIZES
    return is_apart and is_as_large and other.vagueness < max(_SURE, _EYE_VAGUENESS * best.vagueness)


def searches(pixels: Bytes, networks: Networks) -> Iterator[list[tuple[Boundary, float]]]:
    """For ever finer searches, the two likeliest irises and their odds, best first."""
    height, width = pixels.shape[:2]
    for side in _SEARCH_SIDES:
        scale = side / max(height, width)
        if min(height, width) * scale < 8:
            return
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        rows, columns = (-(-length // _LOCATOR_CELL) for length in small.shape[:2])
        logits = networks.run("locator", shape_channels(padded(small, "locator")))
        limbus = probability(logits[LIMBUS, :rows, :columns])
        count, parts = cv2.connectedComponents((limbus > max(0.1, 0.5 * limbus.max())).view(np.uint8))
        strengths = np.bincount(parts.ravel(), np.square(np.square(limbus)).ravel(), count)[1:]
        guesses = []
        for part in np.argsort(-strengths)[:2] + 1:
            y, x = np.nonzero(parts == part)
            # A disc cut by the frame keeps its longer side.
            radius = max(math.sqrt(len(y) / math.pi), 0.45 * max(np.ptp(y), np.ptp(x)))
            found = Boundary(float(x.mean()) + 0.5, float(y.mean()) + 0.5, float(radius))
            guesses.append((found.scaled(_LOCATOR_CELL / scale, -0.5, -0.5), float(limbus[y, x].max())))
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
    return _sighting_in(crop, guess, vagueness)


def _looked_at_again(pixels: Bytes, first: Sighting, networks: Networks) -> Sighting:
    """Where the network is unsure, its errors differ from view to view, and their mean is nearer the truth."""
    crop = Crop.around(pixels, first.ring.limbus, networks, mirrored=True).averaged_with(first.crop)
    outer = _disc(crop, LIMBUS)
    second = outer and _sighting_in(crop, outer[0], outer[1] / outer[0].r)
    return replace(second, vagueness=first.vagueness) if second else first


def _sighting_in(crop: Crop, limbus: Boundary, vagueness: float) -> Sighting | None:
    inner = _disc(crop, PUPIL)
    if inner and Ring(inner[0], limbus).is_valid:
        # A pupil that cannot be seen must not make a plain limbus hopeless.
        sighting = Sighting(Ring(inner[0], limbus), crop, vagueness + min(inner[1] / limbus.r, vagueness))
    else:
        ring = Ring(replace(limbus, r=USUAL_DILATION * limbus.r), limbus)
        sighting = Sighting(ring, crop, 2 * vagueness, pupil_guessed=True)
    return sighting if sighting.clear.mean() >= _MIN_OPEN_SHARE else None


def _disc(crop: Crop, output: int) -> tuple[Boundary, float] | None:
    """The boundary of one of the network's discs, and its uncertainty in pixels."""
    outlines, _ = cv2.findContours((crop.logits[output] > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    moments = cv2.moments(max(outlines, key=cv2.contourArea)) if outlines else {"m00": 0.0}
    area = moments["m00"]
    if area < _LEAST_DISC_AREA:
        return None
    x, y = moments["m10"] / area, moments["m01"] / area
    step = 0.5
    along = np.arange(step / 2, 1.7 * math.sqrt(area / math.pi) + 4, step, dtype=np.float32)
    across, down = np.cos(_RAYS), np.sin(_RAYS)
    inside = probability(sampled(crop.logits[output], x + across[:, None] * along, y + down[:, None] * along, -20))
    radii, softness = inside.sum(1) * step, (inside * (1 - inside)).sum(1) * step
    rim_x, rim_y = x + across * radii, y + down * radii
    fit = fit_boundary(rim_x, rim_y, 1 / (softness + 0.1) ** 2, start=Boundary(x, y, float(radii.mean())))
    uncertainty = float(softness.mean() + np.abs(fit.reach(rim_x, rim_y) - 1).mean() * fit.r)
    return fit.scaled(crop.cell, *crop.origin), uncertainty * crop.cell
