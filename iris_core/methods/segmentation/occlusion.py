"""Turns the networks' outputs into lid, lash, glint and other flags."""

from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Bools, Box, Bytes, Floats, median
from iris_core.methods.segmentation.crop import FOREIGN, OPENING, THICKET, Crop
from iris_core.methods.segmentation.inputs import DETAIL_RADII, detail_channels, grey_of
from iris_core.methods.segmentation.networks import Networks, load_networks, padded
from iris_core.model.annotation import LID_REACH
from iris_core.model.geometry import Boundary, Ring, pixel_grid, size_of, unwrap
from iris_core.model.labels import OCCLUDERS

_ABSENT = -10.0
_LASH_DOUBT = 0.7  # log odds. Model-labelled lashes are wider than real ones, and take in some crypts.
_FURROW_DOUBT = 1.5  # log odds. Furrows run around the outer iris, so a line there and far from a lid needs more proof.
_SURELY_LASH = 1.5  # log odds. A speck that stands alone with less is as often a crypt.
_SURELY_LID, _FAR_FROM_A_LID = 1.0, -3.0  # log odds
# In radii of the boundary:
_RIM = 1.03  # lashes and glints are marked out to here
_PUPIL_RIM = 1.05
_FURROWS_FROM = 0.7
_BESIDE = 0.85  # above and below the centre, within which a place lies beside the iris
_LEAST_OPENING = 8  # pixels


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
        is_lid = self.lid > 0
        in_thicket = _under_lashes(self.lash, self.thicket) & ~is_lid & (self.reach <= _RIM)
        regions = is_lid, in_thicket | (self.lash > 0), self.glint > 0, self.other > 0
        flags = np.zeros(is_lid.shape, np.uint8)
        for label, region in zip(OCCLUDERS, regions, strict=True):
            flags |= region.view(np.uint8) * np.uint8(label)
        return np.asarray(flags * (self.reach <= LID_REACH).view(np.uint8))


def _under_lashes(lash: Floats, thicket: Floats) -> Bools:
    """Where it is less likely than not that a pixel is free of both, which is how the network was trained."""
    return np.asarray((1 + cv2.exp(lash)) * (1 + cv2.exp(thicket)) > 2)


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
        x, y = _centres(columns, size[0] // 2)[None, :], _centres(rows, size[1] // 2)[:, None]
        depth = ring.rough_depth(x, y)
        usual = np.interp(depth, (np.arange(len(usual_greys)) + 0.5) / len(usual_greys), usual_greys)
        x, y = np.broadcast_arrays(x, y)
        planes = [usual, *(128 + 20 * crop.at(output, x, y) for output in (OPENING, THICKET)), 48 + 160 * depth]
        guide = cv2.merge([np.clip(plane, 0, 255).astype(np.uint8) for plane in planes])
        return DetailView(view, cv2.resize(guide, size))

    def logits(self, networks: Networks) -> Floats:
        """Lash, glint and thicket, at the view's size."""
        height, width = self.grey.shape
        channels = detail_channels(padded(self.grey, "detail"), padded(self.guide, "detail"))
        quarters = networks.run("detail", channels)  # each of its cells has 2×2 pixels, in four channels
        logits = np.empty((len(quarters) // 4, *channels.shape[1:]), np.float32)
        for quarter in range(4):
            logits[:, quarter // 2 :: 2, quarter % 2 :: 2] = quarters[quarter::4]
        return logits[:, :height, :width]


def _centres(span: slice, count: int) -> Floats:
    """Of `count` equal cells."""
    width = (span.stop - span.start) / count
    return np.asarray(span.start - 0.5 + width * np.arange(0.5, count, dtype=np.float32))


def usual_greys(grey: Bytes, ring: Ring, crop: Crop) -> Floats:
    """The median grey of the open iris in eight bands, from the pupil outwards."""
    x, y = ring.strip_maps((8, 64))
    samples = unwrap(grey, ring, (8, 64))
    is_open = crop.at(OPENING, x, y) > 0
    counts = is_open.sum(1)
    medians = np.sort(np.where(is_open, samples, 255), 1)[np.arange(len(counts)), counts // 2]
    return np.asarray(np.where(counts >= 4, medians, median(samples[is_open] if is_open.any() else samples)))


def gather_evidence(pixels: Bytes, ring: Ring, networks: Networks | None = None, crop: Crop | None = None) -> Evidence:
    """`pixels` are grey or RGB, and the ring must be valid and reach into them. `crop` saves running it again."""
    networks = networks or load_networks()
    crop = crop or Crop.around(pixels, ring.limbus, networks)
    grey = grey_of(pixels)
    box = ring.limbus.box(size_of(grey), LID_REACH)
    reach = ring.limbus.reach(*pixel_grid(box))
    lid, thicket = crop.enlarged(_lid(crop, ring.limbus), box), crop.over(THICKET, box)
    usual = usual_greys(grey, ring, crop)

    lash, glint = np.full((2, *lid.shape), _ABSENT, np.float32)
    # The detail network is the costly one, so it sees only the iris between the lids.
    x, y, width, height = cv2.boundingRect(((lid < _SURELY_LID) & (reach <= _RIM)).view(np.uint8))
    if min(width, height) >= _LEAST_OPENING:
        opening = slice(y, y + height), slice(x, x + width)
        top, left = box[0].start + y, box[1].start + x
        in_picture = slice(top, top + height), slice(left, left + width)
        logits = DetailView.of(grey, in_picture, ring, crop, usual).logits(networks)
        found = [cv2.resize(plane, (width, height)) for plane in logits]
        _drop_unlikely(found, lid[opening], reach[opening], ring, in_picture)
        lash[opening], glint[opening], thicket[opening] = found
    return Evidence(box, reach, median(usual), lid, thicket, crop.over(FOREIGN, box), lash, glint)


def _drop_unlikely(logits: list[Floats], lid: Floats, reach: Floats, ring: Ring, box: Box) -> None:
    """Lower the detail network's logits, in place, where an eye has no such thing."""
    lash, glint, thicket = logits
    beyond_rim = reach > _RIM
    np.putmask(lash, beyond_rim, _ABSENT)
    np.putmask(glint, beyond_rim | (lid > _SURELY_LID), _ABSENT)  # bright skin is no glint
    among_furrows = (reach > _FURROWS_FROM) & (np.maximum(lid, thicket) < _FAR_FROM_A_LID)
    lash -= _LASH_DOUBT + np.float32(_FURROW_DOUBT) * among_furrows
    roots = (lid > -_SURELY_LID) | (reach > 1)
    pupil = ring.pupil.reach(*pixel_grid(box)) < _PUPIL_RIM
    lashes = _under_lashes(lash, thicket)
    credible = _parts_touching(lashes, roots | (np.maximum(lash, thicket) > _SURELY_LASH))
    stray = lashes & ~_rooted(credible, roots, pupil, ring.limbus.r)
    lash[stray] = thicket[stray] = _ABSENT


def _lid(crop: Crop, limbus: Boundary) -> Floats:
    """Real truth ends at the limbus, so beside it the network takes sclera for lid. There a lid must reach the rim."""
    x, y = crop.grid()
    beyond = np.maximum(limbus.reach(x, y), 1)
    at_rim = -crop.at(OPENING, limbus.x + (x - limbus.x) / beyond, limbus.y + (y - limbus.y) / beyond)
    lid: Floats = -crop.logits[OPENING]
    return np.where(np.abs(y - limbus.y) < _BESIDE * limbus.r, np.minimum(lid, at_rim), lid)


def _rooted(lashes: Bools, roots: Bools, pupil: Bools, radius: float) -> Bools:
    """A lash grows from a lid, or comes in over the limbus. A dark line that does neither is a furrow or a crypt."""
    gap = 1 + 2 * max(1, round(radius / 30))  # a faint lash is found in pieces
    # A lash cannot be seen over the pupil, and may come out on its other side.
    bridged = cv2.dilate((lashes | pupil).view(np.uint8), np.ones((gap, gap), np.uint8)).view(bool)
    return lashes & _parts_touching(bridged, roots)


def _parts_touching(mask: Bools, seeds: Bools) -> Bools:
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    parts = np.asarray(labels, np.int32)
    touches = np.zeros(count, bool)
    touches[parts[seeds & mask]] = True
    found = np.zeros_like(mask)
    found[mask] = touches[parts[mask]]
    return found
