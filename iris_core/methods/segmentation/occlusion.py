"""Turns the networks' outputs into lid, lash, glint and other flags."""

from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Bools, Box, Bytes, Floats
from iris_core.methods.segmentation.crop import FOREIGN, OPENING, THICKET, Crop
from iris_core.methods.segmentation.inputs import DETAIL_RADII, detail_channels, grey_of
from iris_core.methods.segmentation.networks import Networks, load_networks
from iris_core.model.annotation import LID_REACH
from iris_core.model.geometry import Boundary, Ring, pixel_grid, size_of, unwrap
from iris_core.model.labels import Label

_ABSENT = -10.0
_FURROW_DOUBT = 1.5  # log odds. Furrows run around the outer iris, so a line there and far from a lid needs more proof.
_RIM = 1.03  # lashes and glints are marked out to this many limbus radii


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
            | ((self.thicket > 0) & (self.lid <= 0) & (self.reach <= _RIM) | (self.lash > 0)) * np.uint8(Label.LASH)
            | (self.glint > 0) * np.uint8(Label.GLINT)
            | (self.other > 0) * np.uint8(Label.OTHER)
        )
        return np.asarray(flags * (self.reach <= LID_REACH))


@dataclass(frozen=True)
class DetailView:
    """A part of the picture as the detail network sees it."""

    grey: Bytes
    # Four planes: the iris's usual grey at that depth, the shape network's opening and thicket, and the depth.
    guide: Bytes

    @staticmethod
    def of(grey: Bytes, box: Box, ring: Ring, crop: Crop, usual_greys: Floats) -> "DetailView":
        rows, columns = box
        height, width = grey[box].shape
        scale = np.clip(ring.limbus.r, *DETAIL_RADII) / ring.limbus.r
        size = max(4, round(width * scale)), max(4, round(height * scale))
        view = cv2.resize(grey[box], size, interpolation=cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR)
        # The guide is smooth, so it is worked out on a coarser grid.
        x, y = np.meshgrid(_centres(columns, size[0] // 2), _centres(rows, size[1] // 2))
        from_pupil = (ring.pupil.reach(x, y) - 1) * ring.pupil.r
        to_limbus = (1 - ring.limbus.reach(x, y)) * ring.limbus.r
        depth = from_pupil / np.maximum(from_pupil + to_limbus, 1)
        usual = np.interp(depth, (np.arange(len(usual_greys)) + 0.5) / len(usual_greys), usual_greys)
        planes = [usual, *(128 + 20 * crop.at(output, x, y) for output in (OPENING, THICKET)), 48 + 160 * depth]
        guide = cv2.merge([np.clip(plane, 0, 255).astype(np.uint8) for plane in planes])
        return DetailView(view, cv2.resize(guide, size))


def _centres(span: slice, count: int) -> Floats:
    """Of `count` equal cells."""
    return np.linspace(span.start - 0.5, span.stop - 0.5, 2 * count + 1, dtype=np.float32)[1::2]


def usual_greys(grey: Bytes, ring: Ring, crop: Crop) -> Floats:
    """The median grey of the open iris in eight bands, from the pupil outwards."""
    x, y = ring.strip_maps((8, 64))
    samples = unwrap(grey, ring, (8, 64))
    is_open = crop.at(OPENING, x, y) > 0
    counts = is_open.sum(1)
    medians = np.sort(np.where(is_open, samples, 255), 1)[np.arange(len(counts)), counts // 2]
    return np.asarray(np.where(counts >= 4, medians, np.median(samples[is_open] if is_open.any() else samples)))


def gather_evidence(pixels: Bytes, ring: Ring, networks: Networks | None = None, crop: Crop | None = None) -> Evidence:
    """`pixels` are grey or RGB, and the ring must be valid and reach into them. `crop` saves running it again."""
    networks = networks or load_networks()
    crop = crop or Crop.around(pixels, ring.limbus, networks)
    grey = grey_of(pixels)
    box = ring.limbus.box(size_of(grey), LID_REACH)
    reach = ring.limbus.reach(*pixel_grid(box))
    lid, thicket = _lid(crop, ring.limbus, box, reach), crop.over(THICKET, box)
    usual = usual_greys(grey, ring, crop)

    lash, glint = np.full((2, *lid.shape), _ABSENT, np.float32)
    # The detail network is the costly one, so it sees only the iris between the lids.
    beyond_rim = reach > _RIM
    x, y, width, height = cv2.boundingRect(((lid < 1) & ~beyond_rim).view(np.uint8))
    if min(width, height) >= 8:
        opening = slice(y, y + height), slice(x, x + width)
        top, left = box[0].start + y, box[1].start + x
        in_picture = slice(top, top + height), slice(left, left + width)
        view = DetailView.of(grey, in_picture, ring, crop, usual)
        logits = networks.run("detail", detail_channels(view.grey, view.guide))
        lash[opening], glint[opening], thicket[opening] = (cv2.resize(plane, (width, height)) for plane in logits)
        lash[beyond_rim] = glint[beyond_rim | (lid > 1)] = _ABSENT  # bright skin is no glint
        lash[(reach > 0.7) & (np.maximum(lid, thicket) < -3)] -= _FURROW_DOUBT
        roots = (lid[opening] > -1) | (reach[opening] > 1)
        pupil = ring.pupil.reach(*pixel_grid(in_picture)) < 1.05
        stray = _rootless(np.maximum(lash[opening], thicket[opening]) > 0, roots, pupil, ring.limbus.r)
        lash[opening][stray] = thicket[opening][stray] = _ABSENT
    return Evidence(box, reach, float(np.median(usual)), lid, thicket, crop.over(FOREIGN, box), lash, glint)


def _lid(crop: Crop, limbus: Boundary, box: Box, reach: Floats) -> Floats:
    """Real truth ends at the limbus, so beside it the network takes sclera for lid. There a lid must reach the rim."""
    x, y = pixel_grid(box)
    beyond = np.maximum(reach, 1)
    at_rim = -crop.at(OPENING, limbus.x + (x - limbus.x) / beyond, limbus.y + (y - limbus.y) / beyond)
    lid = -crop.over(OPENING, box)
    return np.where((reach > 1) & (np.abs(y - limbus.y) < 0.85 * limbus.r), np.minimum(lid, at_rim), lid)


def _rootless(lashes: Bools, roots: Bools, pupil: Bools, radius: float) -> Bools:
    """A lash grows from a lid, or comes in over the limbus. A dark line that does neither is a furrow or a crypt."""
    gap = 1 + 2 * max(1, round(radius / 30))  # a faint lash is found in pieces
    # A lash cannot be seen over the pupil, and may come out on its other side.
    count, labels = cv2.connectedComponents(cv2.dilate((lashes | pupil).view(np.uint8), np.ones((gap, gap), np.uint8)))
    parts = np.asarray(labels, np.int32)
    rootless = np.ones(count, bool)
    rootless[parts[roots]] = False
    return np.asarray(rootless.take(parts) & lashes)
