"""Carries corrections from one picture of an eye to another, wherever that shows the same thing.

The two are compared in their unwraps. Contrasts are differences of log grey, after each iris's median is taken off.
"""

from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats, Ints, Size
from iris_core.editing.painting import Draft, Ink, Patch
from iris_core.editing.picking import grown
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Ring, rewrap, unwrap, unwrap_flags, whole_box
from iris_core.model.labels import ANY_OCCLUDER, OCCLUDERS
from iris_core.model.vocabulary import OwnClass

_STRIP: Size = (96, 768)
_BLACK = 12  # grey levels added before the logarithm
_MARGIN = 6  # cells around a correction, which hold its edge
_SMALLEST = 6  # cells
_LARGELY = 0.3
_SHIFTS = tuple(product(range(-6, 7, 2), range(-12, 13, 3)))  # rows, columns: a glint does not turn with the eye
# Checked by eye on reflections in CASIA-Iris-Lamp.
_ALIKE = 0.12  # cells that differ by less show the same
_LEAST_ALIKE = 0.8  # of a correction's cells
_CONTRAST_KEPT = 0.35  # the share by which its contrast with its margin may change
_CONTRAST_NOISE = 0.025


@dataclass(frozen=True, eq=False)
class _Piece:
    """One connected correction, as rows and columns of the unwrap."""

    ink: Ink
    cells: tuple[Ints, Ints]
    margin: tuple[Ints, Ints]


class Corrections:
    """What a person changed in one frame's proposal, within its ring."""

    def __init__(self, grey: Bytes, corrected: Annotation, proposal: Annotation) -> None:
        ring = corrected.ring
        assert ring
        self._levels = _levels(grey, ring)
        own_flags = replace(corrected, layers=()).flags()
        after, before = (unwrap_flags(flags, ring, size=_STRIP) for flags in (own_flags, proposal.flags()))
        regions = [(Ink(ANY_OCCLUDER, erase=True), (before & int(ANY_OCCLUDER) > 0) & (after & int(ANY_OCCLUDER) == 0))]
        regions += [(Ink(label), _added(after & int(label) > 0, before & int(label) > 0)) for label in OCCLUDERS]
        for layer in corrected.layers:
            marked = unwrap_flags(layer.raster.expanded(corrected.size), ring, size=_STRIP) > 0
            regions.append((Ink(OwnClass(layer.name, hides_iris=layer.hides_iris)), marked))
        self._pieces = [piece for ink, region in regions for piece in _pieces(ink, region)]

    def __bool__(self) -> bool:
        return bool(self._pieces)

    def applied(self, grey: Bytes, annotation: Annotation, turn: float) -> Annotation | None:
        """For a picture whose iris is turned by `turn` radians, anticlockwise. None if nothing would change."""
        assert annotation.ring
        columns = round(turn / (2 * np.pi) * _STRIP[1])
        levels = np.roll(_levels(grey, annotation.ring), -columns, 1)
        strips: dict[Ink, Bytes] = {}
        for piece in self._pieces:
            if cells := self._found(piece, levels):
                strips.setdefault(piece.ink, np.zeros(_STRIP, np.uint8))[cells] = 1
        draft = Draft(annotation, grey)
        for ink, strip in strips.items():
            covered = rewrap(np.roll(strip, columns, 1), annotation.ring, annotation.size) > 0
            draft.mark(Patch(whole_box(annotation.size), covered), ink)
        copy = draft.finished()
        return None if copy == annotation else replace(copy, origin="copy", mask_origin="copy")

    def _found(self, piece: _Piece, levels: Floats) -> tuple[Ints, Ints] | None:
        """The piece's cells in the other picture, if that shows the same there."""
        inner, outer = self._levels[piece.cells], self._levels[piece.margin]
        sample = tuple(
            np.concatenate(own)[:: len(inner) // 500 + 1] for own in zip(piece.cells, piece.margin, strict=True)
        )
        wanted = self._levels[sample]
        shift = min(_SHIFTS, key=lambda shift: np.abs(levels[_shifted(sample, shift)] - wanted).mean())
        cells = _shifted(piece.cells, shift)
        contrast = inner.mean() - outer.mean()
        found = levels[cells].mean() - levels[_shifted(piece.margin, shift)].mean()
        keeps_contrast = abs(found - contrast) <= max(_CONTRAST_KEPT * abs(contrast), _CONTRAST_NOISE)
        is_alike = np.abs(levels[cells] - inner) <= _ALIKE + _CONTRAST_KEPT * np.abs(inner - outer.mean())
        return cells if keeps_contrast and is_alike.mean() >= _LEAST_ALIKE else None


def _levels(grey: Bytes, ring: Ring) -> Floats:
    levels = cv2.GaussianBlur(np.log(unwrap(grey, ring, _STRIP) + np.float32(_BLACK)), (0, 0), 1.5)
    return np.asarray(levels - np.median(levels[:, _STRIP[1] // 2 :]))  # lids hide less of the lower half


def _added(after: Bools, before: Bools) -> Bools:
    """With all of each mark that is largely new, or a half-proposed reflection would be copied with holes."""
    parts = np.asarray(cv2.connectedComponents(after.view(np.uint8))[1], np.int32)
    new = after & ~before
    sizes = np.bincount(parts.ravel())
    is_largely_new = np.bincount(parts[new], minlength=len(sizes)) >= _LARGELY * sizes
    return np.asarray(new | (after & is_largely_new.take(parts)))


def _pieces(ink: Ink, region: Bools) -> list[_Piece]:
    count, parts = cv2.connectedComponents(region.view(np.uint8))
    pieces = []
    for part in (parts == number for number in range(1, count)):
        margin = grown(part, _MARGIN) & ~part
        if np.count_nonzero(part) >= _SMALLEST:
            pieces.append(_Piece(ink, _cells(part), _cells(margin if margin.any() else part)))
    return pieces


def _cells(region: Bools) -> tuple[Ints, Ints]:
    rows, columns = np.nonzero(region)
    return rows, columns


def _shifted(cells: tuple[Ints, ...], shift: tuple[int, int]) -> tuple[Ints, Ints]:
    return (cells[0] + shift[0]).clip(0, _STRIP[0] - 1), (cells[1] + shift[1]) % _STRIP[1]
