"""Builds the detail network's examples: `python -m training.detail_examples DATA WORK`.

Lashes and reflections are model-labelled: they are what differs from the eye's other frames. People's masks say what
is clear, where a set has them.
"""

import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats
from iris_core.choice.reference import DIFFERS, Reference, Unwrapped, build_reference, differing
from iris_core.editing.picking import grown
from iris_core.methods.segmentation.crop import OPENING, THICKET, Crop
from iris_core.methods.segmentation.inputs import grey_of
from iris_core.methods.segmentation.networks import load_networks, probability
from iris_core.methods.segmentation.occlusion import DetailView, usual_greys
from iris_core.methods.segmentation.proposal import propose
from iris_core.methods.segmentation.tuning.examples import Example, stack_planes
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import STRIP_SIZE, Ring, pixel_grid, size_of
from iris_core.model.labels import Label
from training.detail_samples import DetailExample
from training.examples import FIRST_TRAINING_SEED, from_classes, random_eye, snapped
from training.real_sets import Photo, photos
from training.self_training import labelled
from training.storage import save

LASH, GLINT, CLEAR = range(3)
FRAMES = {"lamp": 1400, "interval": 600, "iitd": 350, "mmu1": 300}
_WITNESSES = 8
_AGREES = 1.8  # robust deviations
_FILM_SHADE, _SHADED, _BLACK = 0.7, 0.6, 0.45  # of the iris's usual grey
_FILM_REACH, _LID_REACH = 0.05, 0.15  # limbus radii
_WEAK = 0.15  # the weight of a label that is only the networks' own earlier opinion
_SPECK = 45  # grey levels above its surroundings
_SHINE = 60  # grey levels above the iris's usual, at which something masked is a glint


class Labels:
    """Targets and weights over the box around one iris. They begin as the shape network's opinion."""

    def __init__(self, pixels: Bytes, ring: Ring) -> None:
        self.ring, self.whole = ring, grey_of(pixels)
        self.box = ring.limbus.box(size_of(pixels), 1.1)
        self.crop = Crop.around(pixels, ring.limbus, load_networks())
        self.usual = usual_greys(self.whole, ring, self.crop)
        self.grey = self.whole[self.box]
        self.x, self.y = pixel_grid(self.box)
        self.opening = self.crop.over(OPENING, self.box)
        margin = 0.02 * ring.limbus.r
        self.inside = Ring(ring.pupil.moved(0, 0, margin), ring.limbus.moved(0, 0, -margin)).covers(self.box)
        self.shiny = self.grey > min(245, np.median(self.usual) + _SHINE)
        self.targets, self.known = np.zeros((2, 3, *self.grey.shape), np.float32)
        self.targets[CLEAR] = probability(self.opening) * probability(-self.crop.over(THICKET, self.box))
        self.known[:] = _WEAK * ~grown(self.shiny, 3)
        self.known[LASH] *= ~self.inside | (self.opening < -3)
        self.known[GLINT] = np.maximum(self.known[GLINT], _WEAK * (self.opening < -3))

    def mark(self, where: Bools, kind: int, weight: float = 1.0) -> None:
        if kind == CLEAR:
            self.targets[:, where] = np.array([[0], [0], [1]])
            self.known[:, where] = weight
        else:
            self.targets[kind, where], self.targets[CLEAR, where] = 1, 0
            self.known[kind, where] = self.known[CLEAR, where] = weight

    def mark_saturated(self) -> None:
        if np.median(self.usual) < 190:
            self.mark((self.grey > 245) & (self.opening > 0) & (self.ring.limbus.reach(self.x, self.y) < 0.97), GLINT)

    def mark_tear_line(self) -> None:
        """Specks that shine along a lid's margin. They lie where the other frames have lid, or the same specks."""
        radius = self.ring.limbus.r
        around = cv2.medianBlur(self.grey, 1 + 2 * round(radius / 14))
        specks = self.grey > np.maximum(around, np.median(self.usual)) + np.float32(_SPECK)
        by_a_lid = grown(self.opening < 0, round(0.12 * radius)) & (self.opening > -2)
        specks &= by_a_lid & (self.ring.limbus.reach(self.x, self.y) < 1.03)
        self.known[:, grown(specks, 3)] = 0
        self.mark(grown(specks, 1), GLINT)

    def mark_truth(self, truth: Bools) -> None:
        """People leave faint lashes and soft reflections in, so their masks say little about those."""
        clear = truth[self.box]
        self.targets[CLEAR, self.inside], self.known[CLEAR, self.inside] = clear[self.inside], 1
        self.known[:CLEAR, clear] *= np.where(self.targets[:CLEAR, clear] > 0, 0.3, 1)
        self.known[:CLEAR, clear] = np.maximum(self.known[:CLEAR, clear], _WEAK)
        self.mark(grown(self.shiny, 1) & self.inside & ~clear & (self.opening > 1), GLINT)

    def mark_witnessed(self, reference: Reference, earlier: Bytes) -> None:
        """`earlier` are the flags that were proposed, which stand where the other frames show nothing."""
        earlier = earlier[self.box]
        self.mark((earlier & int(Label.LASH) > 0) & (self.targets[CLEAR] > 0.5) & self.inside, LASH, 2 * _WEAK)
        self.mark((earlier & int(Label.GLINT) > 0) & self.shiny, GLINT)
        columns, rows = self.ring.to_strip(*np.broadcast_arrays(self.x, self.y))

        def rewrapped(strip: Floats) -> Floats:
            return cv2.remap(strip.astype(np.float32), columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

        flags = differing(reference)
        lash, glint = (rewrapped(flags == label) > 0.5 for label in (Label.LASH, Label.GLINT))
        deviations, is_judged = rewrapped(reference.deviations), rewrapped(reference.deviations != 0) > 0.5
        agrees = (np.abs(deviations) < _AGREES) & (rewrapped(reference.known) > 0.99)
        is_open = self.inside & (self.opening > 0)
        self.known[:, is_open & is_judged] *= 0.3
        # The rim of the unwrap is not judged, so there only what was not flagged counts as clear.
        agrees &= is_judged | (earlier == 0)
        # What is dark beside a lid in this frame may be so in the others too, and agreeing with them proves nothing.
        by_a_lid = grown(self.targets[CLEAR] < 0.5, round(_LID_REACH * self.ring.limbus.r))
        shade = self.grey / np.interp(rows, np.linspace(0, STRIP_SIZE[0], len(self.usual)), self.usual)
        agrees &= ~(by_a_lid & (shade < _SHADED))
        self.mark(agrees & is_open & (self.opening > 1) & ~grown(lash | glint, 1), CLEAR)
        near_upper_lid = (self.y < self.ring.pupil.y) | (earlier & int(Label.LASH) > 0)
        self.mark(lash & is_open & near_upper_lid, LASH)
        self.mark(glint & is_open & (self.opening > 1), GLINT)
        # Lashes too dense or too blurred to tell apart.
        black = (shade < _BLACK) & is_open & by_a_lid
        # The film of tears along the lower lid bends the light away, and shows as a dark line.
        on_lower_lid = grown(self.opening < 0, round(_FILM_REACH * self.ring.limbus.r)) & ~near_upper_lid & is_open
        film = on_lower_lid & (lash | (deviations < -DIFFERS) | (shade < _FILM_SHADE))
        self.targets[CLEAR, black | film], self.known[CLEAR, black | film] = 0, 1

    def example(self) -> DetailExample:
        view = DetailView.of(self.whole, self.box, self.ring, self.crop, self.usual)
        targets, known = (
            cv2.resize(stack_planes(*planes), view.grey.shape[::-1]) for planes in (self.targets, self.known)
        )
        return DetailExample(view.grey, view.guide, targets, known)


def proposed(photo: Photo) -> Annotation:
    return propose(photo.pixels()).annotation


def witnessed(members: list[Photo], *, with_truth: bool) -> Iterator[DetailExample]:
    for _, eye in groupby(members, lambda photo: photo.eye):
        frames = [(photo, photo.grey(), proposed(photo)) for photo in eye]
        frames = [(photo, grey, found) for photo, grey, found in frames if found.ring]
        strips = [Unwrapped.of(grey, found) for _, grey, found in frames]
        dilations = np.array([found.ring.pupil.r / found.ring.limbus.r for *_, found in frames])
        for index, (photo, grey, found) in enumerate(frames):
            nearest = [other for other in np.argsort(np.abs(dilations - dilations[index])) if other != index]
            reference = build_reference(strips[index], [strips[other] for other in nearest[:_WITNESSES]])
            if reference is None or reference.witnesses < 3:
                continue
            labels = Labels(grey, found.ring)
            labels.mark_witnessed(reference, found.flags())
            if with_truth:
                labels.mark_truth(photo.truth())
            labels.mark_saturated()
            labels.mark_tear_line()
            yield labels.example()


def from_mask(photo: Photo) -> DetailExample:
    labels = Labels(photo.grey(), snapped(photo.contours(), photo.truth()))
    labels.mark_truth(photo.truth())
    return labels.example()


def in_colour(example: Example) -> DetailExample:
    """Nothing on these irises is marked, but their noise is no lash, and their pigment no reflection."""
    labels = Labels(example.pixels, example.ring)
    # Pigment brightens the red channel, and a reflection brightens all three.
    whiteness = example.pixels[labels.box].min(2)
    is_open = (labels.opening > 0) & labels.inside
    is_plain = ~grown(whiteness > 1.2 * np.median(whiteness[is_open] if is_open.any() else whiteness) + 20, 3)
    labels.known[1:] *= is_plain
    labels.mark(is_plain & (labels.opening > 2), CLEAR, 0.5)
    labels.mark_saturated()
    return labels.example()


def rendered(count: int) -> Iterator[DetailExample]:
    for eye in map(random_eye, range(FIRST_TRAINING_SEED, FIRST_TRAINING_SEED + 3 * count, 3)):
        if eye.visible_iris.any():
            labels = Labels(eye.pixels, eye.ring)
            flags = eye.flags[labels.box]
            labels.mark(flags == 0, CLEAR)
            between_lids = flags & int(Label.LID) == 0
            labels.mark(between_lids & (flags & int(Label.LASH) > 0) & labels.inside, LASH)
            labels.mark(between_lids & (flags & int(Label.GLINT) > 0), GLINT)
            yield labels.example()


def main(data: Path, work: Path) -> None:
    for name, count in FRAMES.items():
        members = sorted(photos(data / name, held_out=False), key=lambda photo: photo.eye)[:count]
        save(list(witnessed(members, with_truth=name == "mmu1")), work, f"detail-{name}")
    save([from_mask(photo) for photo in photos(data / "africa", held_out=False)], work, "detail-africa")
    members = photos(data / "webcam", held_out=False) + photos(data / "unity", held_out=False)[::3]
    examples = (from_classes(photo.pixels(), photo.classes()) for photo in members)
    photographs = map(Photo.pixels, photos(data / "utiris", held_out=False))
    close_ups = [in_colour(labelled(pixels, propose(pixels).annotation.ring).shrunk()) for pixels in photographs]
    save([in_colour(example) for example in examples if example] + 6 * close_ups, work, "detail-colour")
    save(list(rendered(300)), work, "detail-rendered")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
