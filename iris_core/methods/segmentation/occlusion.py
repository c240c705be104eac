"""Turns the networks' outputs into lid, lash, glint and other flags."""

from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Bools, Box, Bytes, Floats
from iris_core.methods.segmentation.circles import FOREIGN, OPENING, THICKET, Crop
from iris_core.methods.segmentation.inputs import MAX_DETAIL_RADIUS, detail_channels
from iris_core.methods.segmentation.networks import run_network
from iris_core.model.annotation import LID_REACH
from iris_core.model.geometry import Boundary, Ring, pixel_grid, unwrap
from iris_core.model.labels import Label

_ABSENT = -10.0


@dataclass(frozen=True)
class Evidence:
    """Logits for each kind of occlusion, over a box around the iris."""

    box: Box
    reach: Floats  # distance from the limbus's centre, in radii
    iris_grey: float
    lid: Floats
    thicket: Floats  # lashes too dense to tell apart
    other: Floats
    lash: Floats
    glint: Floats

    def flags(self) -> Bytes:
        flags = (
            (self.lid > 0) * np.uint8(Label.LID)
            | ((self.thicket > 0) & (self.lid <= 0) & (self.reach < 1.05) | (self.lash > 0)) * np.uint8(Label.LASH)
            | (self.glint > 0) * np.uint8(Label.GLINT)
            | (self.other > 0) * np.uint8(Label.OTHER)
        )
        return np.asarray(flags * (self.reach <= LID_REACH))


def gather_evidence(grey: Bytes, ring: Ring, crop: Crop) -> Evidence:
    box = ring.limbus.box(grey.shape, LID_REACH)
    reach = ring.limbus.reach(*pixel_grid(box))
    lid, thicket = _lid(crop, ring.limbus, box, reach), crop.over(THICKET, box)
    open_iris = crop.at(OPENING, *ring.strip_maps((8, 64))) > 0
    samples = unwrap(grey, ring, (8, 64))
    iris_grey = float(np.median(samples[open_iris] if open_iris.any() else samples))

    lash, glint = np.full((2, *lid.shape), _ABSENT, np.float32)
    # The full-resolution network is the costly one, so it sees only the iris between the lids.
    x, y, width, height = cv2.boundingRect(((lid < 1) & (reach < 1.03)).view(np.uint8))
    if min(width, height) >= 8:
        opening = slice(y, y + height), slice(x, x + width)
        view = grey[box][opening]
        if (scale := MAX_DETAIL_RADIUS / ring.limbus.r) < 1:
            view = cv2.resize(
                view, (max(4, round(width * scale)), max(4, round(height * scale))), None, 0, 0, cv2.INTER_AREA
            )
        logits = run_network("detail", detail_channels(view, iris_grey))
        lash[opening], glint[opening] = (cv2.resize(plane, (width, height)) for plane in logits)
        lash[reach > 1.03] = glint[(reach > 1.03) | (lid > 1)] = _ABSENT  # bright skin is no glint
        covered = np.maximum(lid, thicket)
        # Contraction furrows run around the outer iris, so away from the lids a faint line there needs more proof.
        lash[(reach > 0.7) & (covered < -3)] -= 1.5
        roots = (covered[opening] > -1) | (reach[opening] > 1)
        _drop_rootless(lash[opening], roots, ring.pupil.reach(*pixel_grid(box))[opening] < 1.05, ring.limbus.r)
    return Evidence(box, reach, iris_grey, lid, thicket, crop.over(FOREIGN, box), lash, glint)


def _lid(crop: Crop, limbus: Boundary, box: Box, reach: Floats) -> Floats:
    """Real truth ends at the limbus, so beside it the network takes sclera for lid. There a lid must reach the rim."""
    x, y = pixel_grid(box)
    beyond = np.maximum(reach, 1)
    at_rim = -crop.at(OPENING, limbus.x + (x - limbus.x) / beyond, limbus.y + (y - limbus.y) / beyond)
    lid = -crop.over(OPENING, box)
    return np.where((reach > 1) & (np.abs(y - limbus.y) < 0.85 * limbus.r), np.minimum(lid, at_rim), lid)


def _drop_rootless(lash: Floats, roots: Bools, pupil: Bools, radius: float) -> None:
    """A lash grows from a lid, or comes in over the limbus. A dark line that does neither is a furrow or a crypt."""
    gap = 1 + 2 * max(1, round(radius / 50))
    # A lash cannot be seen over the pupil, and may come out on its other side.
    count, labels = cv2.connectedComponents(
        cv2.dilate(((lash > 0) | pupil).view(np.uint8), np.ones((gap, gap), np.uint8))
    )
    parts = np.asarray(labels, np.int32)
    rootless = np.ones(count, bool)
    rootless[0] = rootless[parts[roots]] = False
    lash[rootless.take(parts)] = _ABSENT
