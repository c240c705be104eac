"""One click: the whole lash, reflection or shadow at a point, or the whole mark that is there.

Lengths are in cells of the cues. The thresholds were set on the same frames as those of `picking`.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Bools, Floats, Point
from iris_core.editing.cues import Cues
from iris_core.editing.painting import Ink, Patch
from iris_core.editing.picking import grown, piece_at, scaled_by, with_halo
from iris_core.model.annotation import Annotation
from iris_core.model.labels import ANY_OCCLUDER, Label
from iris_core.model.vocabulary import OwnClass

_Cell = tuple[int, int]  # x, y

_AIM = 3  # a click may miss a thin thing by this much
_FAINTEST_GLINT, _FAINTEST_LASH, _FAINTEST_SHADOW = 0.2, 0.03, 0.07  # contrasts that iris texture seldom reaches
_FAINTEST_LID = -5.0  # a logit
_EDGE = 0.55  # a thing ends where its contrast has fallen to this share
_LASH_FADES = 0.3  # and a lash, which tapers, where it has fallen to this one
_LASH_STEP, _LASH_SIGHT, _LASH_BEND = 3, 10, 0.14  # a lash is followed in steps that look ahead and turn so far
_LONGEST_LASH = 50  # steps each way
_BROAD = 4.0  # a line with this many times less contrast than the darkness around it is part of that
_THICK = 4  # a mark that holds a disc of this radius is no single lash
_ALIKE = 0.18  # the difference in darkness at which a false mark ends
_EDGE_BAND = 8
_SHARPEST_LIGHT = 0.35  # of its contrast: uneven lighting changes less from one such band to the next
_LARGEST = 0.3  # of the ring: a click never takes more


@dataclass(frozen=True, eq=False)
class Find:
    patch: Patch
    ink: Ink


class Wand:
    """Answers for one state of one frame, quickly enough to follow the pointer."""

    def __init__(self, annotation: Annotation, cues: Cues) -> None:
        self.annotation, self.cues = annotation, cues
        flags = annotation.with_lid_curves(annotation.painted.expanded(annotation.size)[cues.box], cues.box)
        is_lid = flags & int(Label.LID) > 0
        masks = annotation.layer_masks()
        # In the order in which they are drawn over each other.
        self._marks: dict[Label | OwnClass, Bools] = {
            OwnClass(own.name): masks[own.name][cues.box] for own in annotation.layers if own.hides_iris
        }
        self._marks[Label.GLINT] = flags & int(Label.GLINT) > 0
        self._marks[Label.LID] = is_lid
        self._marks |= {label: (flags & int(label) > 0) & ~is_lid for label in (Label.LASH, Label.OTHER)}
        self._masked = np.logical_or.reduce(list(self._marks.values()))
        self._open = cues.inside & ~cues.in_cells(self._masked)
        self._darkness = cv2.GaussianBlur(cues.darkness, (0, 0), 2.5)
        self._cover = None if cues.lid is None or cues.thicket is None else np.maximum(cues.lid, cues.thicket)

    def find(self, point: Point, sensitivity: float, *, only_erases: bool = False) -> Find | None:
        """What a click at `point` would do: take what is missed there, or else remove what is marked there."""
        x, y = map(round, self.cues.cell(point))
        height, width = self.cues.inside.shape
        if not (0 <= x < width and 0 <= y < height and self.cues.inside[y, x]):
            return None
        pixel = self._marked_pixel(point, _AIM / self.cues.scale if only_erases else 0)
        if pixel:
            return self._false_mark(pixel, (x, y), scaled_by(sensitivity))
        if only_erases:
            return None
        for look_for in (self._glint, self._lash, self._patch, self._lid):
            if found := look_for((x, y), scaled_by(sensitivity)):
                region, label = found
                covered = self.cues.in_picture(region & self.cues.inside)
                if (covered & ~self._masked).any():
                    return Find(Patch(self.cues.box, covered), Ink(label))
        return None

    def _glint(self, cell: _Cell, ease: float) -> tuple[Bools, Label] | None:
        shine = self.cues.shine
        x, y = _peak(shine, cell)
        if shine[y, x] < _FAINTEST_GLINT / ease or self.cues.darkness[cell[::-1]] > 0:
            return None
        top = shine[piece_at(shine >= shine[y, x], (x, y))].max()
        core = piece_at(shine >= min(_EDGE * top, shine[y, x]), (x, y))
        return with_halo(core, shine > _FAINTEST_GLINT * _EDGE / ease), Label.GLINT

    def _lash(self, cell: _Cell, ease: float) -> tuple[Bools, Label] | None:
        line = self.cues.line
        x, y = _peak(line * self._open, cell)
        is_within_a_shadow = self._darkness[y, x] > _BROAD * line[y, x]
        if line[y, x] < _FAINTEST_LASH / ease or is_within_a_shadow:
            return None
        faded = _LASH_FADES * line[y, x] / ease
        start = np.array([x, y], np.float32)
        headings = np.linspace(0, np.pi, 24, endpoint=False)
        heading = headings[(_ahead(line, start, headings) + _ahead(line, start, headings + np.pi)).argmax()]
        path = [*_followed(line, start, heading, faded)[::-1], start, *_followed(line, start, heading + np.pi, faded)]
        if len(path) * _LASH_STEP <= _LASH_SIGHT:
            return None
        middle = cv2.polylines(np.zeros(line.shape, np.uint8), [np.rint(path).astype(np.int32)], False, (1,)) > 0
        return grown(middle, 1) | (grown(middle, _AIM) & (line > faded)), Label.LASH

    def _patch(self, cell: _Cell, ease: float) -> tuple[Bools, Label] | None:
        """A shadow, a thicket, skin or a broad reflection."""
        darkness = float(self._darkness[cell[::-1]])
        if abs(darkness) < _FAINTEST_SHADOW / ease:
            return None
        for edge in np.linspace(min(_EDGE / ease, 0.95), 1, 4):
            region = piece_at((self._darkness / darkness >= edge) & self._open, cell)
            if self._is_modest(region) and self._edge_step(region) / darkness >= _SHARPEST_LIGHT / ease:
                break
        else:
            return None
        label = Label.OTHER if darkness > 0 else Label.GLINT
        for own, logits in ((Label.LASH, self.cues.thicket), (Label.LID, self.cues.lid)):
            if logits is not None and region.any() and np.median(logits[region]) > _FAINTEST_LID / 2:
                label = own
        return grown(region, 1), label

    def _edge_step(self, region: Bools) -> float:
        """By how much the darkness falls across the region's border with the open iris."""
        outer = grown(region, _EDGE_BAND) & ~region & self._open
        inner = grown(outer, _EDGE_BAND) & region
        return float(self._darkness[inner].mean() - self._darkness[outer].mean()) if inner.any() else 0.0

    def _lid(self, cell: _Cell, ease: float) -> tuple[Bools, Label] | None:
        """The lid brought as far as the click, along the line that the network finds as likely."""
        if self._cover is None or self._cover[cell[::-1]] < _FAINTEST_LID * ease:
            return None
        region = piece_at((self._cover >= self._cover[cell[::-1]]) & self._open, cell)
        return (grown(region, 1), Label.LID) if self._is_modest(region) else None

    def _false_mark(self, pixel: _Cell, cell: _Cell, ease: float) -> Find:
        cues = self.cues
        label, marked = next((label, marked) for label, marked in self._marks.items() if marked[pixel[::-1]])
        if label not in (Label.LID, Label.LASH):
            with_specks = piece_at(cues.in_picture(grown(cues.in_cells(marked), _AIM)) | marked, pixel) & marked
            return Find(Patch(cues.box, with_specks), Ink(label, erase=True))
        whole = piece_at(marked, pixel)
        region = cues.in_cells(whole)
        region[cell[::-1]] = True
        thick = grown(~grown(~region, _THICK), _THICK + 1)
        if not thick[cell[::-1]] and label == Label.LASH:
            region = piece_at(region & ~thick, cell)
        elif (region & ~cues.inside).any() or not self._is_modest(region):
            region = self._fringe(region & cues.inside, cell, ease)
        covered = cues.in_picture(grown(region, 2)) & whole
        covered[pixel[::-1]] = True
        return Find(Patch(cues.box, covered), Ink(ANY_OCCLUDER, erase=True))

    def _fringe(self, region: Bools, cell: _Cell, ease: float) -> Bools:
        """Of a lid or a thicket that reaches too far, what looks like the clicked place and is no surer."""
        region = region & (np.abs(self._darkness - self._darkness[cell[::-1]]) <= _ALIKE * ease)
        if self._cover is not None:
            region &= self._cover <= self._cover[cell[::-1]] + ease / 2
        return piece_at(region, cell)

    def _marked_pixel(self, point: Point, reach: float) -> _Cell | None:
        """The nearest masked pixel of the box, within `reach` of `point`."""
        rows, columns = self.cues.box
        return nearest_pixel(self._masked, (point[0] - columns.start, point[1] - rows.start), reach)

    def _is_modest(self, region: Bools) -> bool:
        return bool(np.count_nonzero(region) <= _LARGEST * np.count_nonzero(self.cues.inside))


def nearest_pixel(region: Bools, point: Point, reach: float) -> _Cell | None:
    """The x and y of `region`'s pixel nearest to `point`, in a square that reaches so many pixels from it."""
    x, y, half = round(point[0]), round(point[1]), round(reach)
    left, top = max(x - half, 0), max(y - half, 0)
    rows, columns = np.nonzero(region[top : max(y + half + 1, 0), left : max(x + half + 1, 0)])
    if not len(rows):
        return None
    nearest = np.hypot(columns + left - x, rows + top - y).argmin()
    return int(columns[nearest] + left), int(rows[nearest] + top)


def _peak(plane: Floats, cell: _Cell) -> _Cell:
    left, top = max(cell[0] - _AIM, 0), max(cell[1] - _AIM, 0)
    x, y = cv2.minMaxLoc(plane[top : cell[1] + _AIM + 1, left : cell[0] + _AIM + 1])[3]
    return left + x, top + y


def _ahead(line: Floats, start: Floats, headings: Floats) -> Floats:
    """The mean contrast along a short ray in each heading."""
    steps = np.arange(1, _LASH_SIGHT + 1)
    x, y = start[0] + np.outer(np.cos(headings), steps), start[1] + np.outer(np.sin(headings), steps)
    return np.asarray(cv2.remap(line, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR).mean(1))


def _followed(line: Floats, start: Floats, heading: float, faded: float) -> list[Floats]:
    path = [start]
    for _ in range(_LONGEST_LASH):
        headings = heading + np.linspace(-_LASH_BEND, _LASH_BEND, 5)
        contrasts = _ahead(line, path[-1], headings)
        if contrasts.max() < faded:
            break
        heading = headings[contrasts.argmax()]
        path.append(path[-1] + _LASH_STEP * np.array([np.cos(heading), np.sin(heading)]))
    return path[1:]
