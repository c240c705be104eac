"""A scripted annotator, who sees the true mask as a person sees the eye, and has only the window's tools.

At each turn it tries the moves that a person would think of, and makes the one that should gain most for its
gestures, with a hand that shakes. Every click, drag and key counts, those that pick a tool too. It never undoes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.editing import circles, lids, outlines
from iris_core.editing.cues import gather_cues
from iris_core.editing.painting import Draft, Ink
from iris_core.editing.picking import USUAL_SENSITIVITY
from iris_core.editing.surfaces import Surface, Trace
from iris_core.editing.wand import Wand
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.model.fitting import ellipse_through
from tests.eyes import iou
from tests.user import LEFT, RIGHT

SHAKE = 1.0  # screen pixels: the standard deviation of each point of a stroke
STRIDE = 12  # screen pixels between the points of a stroke, so it cannot follow a finer edge


@dataclass(frozen=True)
class Move:
    key: str  # of its tool
    points: np.ndarray
    expected: Callable[[np.ndarray], Annotation]  # what it should give, from the line that is drawn
    erases: bool = False


class Annotator:
    def __init__(self, user, truth, seed=0, *, lassoes=True):
        self.user, self.truth, self.random = user, truth, np.random.default_rng(seed)
        self.tool = user.page.editor.tool.key
        self.lassoes, self.made = lassoes, []

    def score(self, annotation=None):
        return iou((annotation or self.user.annotation).iris_mask(), self.truth)

    def correct(self, goal, most):
        """Returns the number of gestures, which is more than `most` if the goal was not reached."""
        start = self.user.gestures
        while self.score() < goal:
            move = self._best_move() if self.user.gestures - start < most else None
            if move is None:
                return most + 1
            if move.key != self.tool:
                self.user.press(move.key)
                self.tool = move.key
            self.user.drag(
                move.points + self.random.normal(0, SHAKE * self._pixel, move.points.shape),
                button=RIGHT if move.erases else LEFT,
            )
            self.made.append(move.key)
        return self.user.gestures - start

    @property
    def _pixel(self):
        """One of the screen's, in the picture's."""
        return 1 / self.user.page.eye.to_screen().m11()

    def _best_move(self):
        now, best, best_gain = self.score(), None, 0.0005
        for move in [
            *self._rim_moves(),
            *self._lid_moves(),
            *(self._lasso_moves() if self.lassoes else ()),
            *self._click_moves(),
        ]:
            line = Trace(Surface(), tuple(move.points[0]))
            for point in move.points[1:]:
                line.extend(tuple(point))
            try:
                gain = (self.score(move.expected(line.points())) - now) / (1 if move.key == self.tool else 2)
            except UserError:
                continue
            if gain > best_gain:
                best, best_gain = move, gain
        return best

    def _stroke(self, points):
        """The same line, with no more points than a hand gives it."""
        along = np.r_[0, np.hypot(*np.diff(points, axis=0).T).cumsum()]
        places = np.linspace(0, along[-1], max(round(along[-1] / (STRIDE * self._pixel)), 3) + 1)
        return np.stack([np.interp(places, along, own) for own in points.T], 1)

    def _true_rims(self):
        """The outer edge of the true mask and its edge around the pupil, each as points in order."""
        edges = np.concatenate(cv2.findContours(self.truth.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0])
        hull = cv2.convexHull(edges)
        filled = cv2.fillConvexPoly(np.zeros(self.truth.shape, np.uint8), hull, 1)
        holes = cv2.morphologyEx(filled & ~self.truth, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
        contours = cv2.findContours(holes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
        ring = self.user.annotation.ring
        around = [
            own
            for own in contours
            if ring and cv2.pointPolygonTest(own, (ring.pupil.x, ring.pupil.y), True) > -ring.pupil.r / 2
        ]
        outer = cv2.findContours(filled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0][:, 0].astype(float)
        inner = max(around or contours, key=cv2.contourArea)[:, 0].astype(float) if contours else None
        return outer, inner

    def _rim_moves(self):
        annotation, grey = self.user.annotation, self.user.session.shown.picture.grey
        ring = annotation.ring
        outer, inner = self._true_rims()

        def as_ellipse(points):
            ellipse = circles.ellipse_along(points, ring)
            return (
                circles.with_ring(annotation, circles.placed(grey, ring, ellipse, snap=False)[0])
                if ellipse
                else annotation
            )

        def as_outline(points):
            part = circles.nearest_part(ring, points)
            return circles.with_ring(
                annotation, circles.replaced(ring, part, outlines.redrawn(circles.boundary_of(ring, part), points))
            )

        for rim in (outer, inner):
            ellipse = None if rim is None else ellipse_through(rim)
            if ellipse is None:
                continue
            # From the top, where a lid most likely hides it: all of it, and with ever more of the top left out.
            from_top = (ellipse.angle_of(*rim.T) - np.pi / 2) % (2 * np.pi)
            in_order, from_top = rim[from_top.argsort()], np.sort(from_top)
            for hidden in (0, 0.6, 1.0, 1.4):
                arc = in_order[(from_top >= hidden) & (from_top <= 2 * np.pi - hidden)]
                if len(arc) > 8:
                    yield Move("Shift+C", self._stroke(arc), as_ellipse)
                    if ring:
                        yield Move("Shift+O", self._stroke(arc), as_outline)

    def _lid_moves(self):
        annotation = self.user.annotation
        columns = np.flatnonzero(self.truth.any(0))
        tops = self.truth[:, columns].argmax(0) - 0.5
        bottoms = len(self.truth) - self.truth[::-1, columns].argmax(0) - 0.5
        for rows in (tops, bottoms) if annotation.ring else ():
            for rim in (0.9, 0.97):
                on_lid = annotation.ring.limbus.reach(columns, rows) < rim
                on_lid &= annotation.ring.pupil.reach(columns, rows) > 1.15
                if on_lid.sum() > 12:
                    stroke = self._stroke(np.c_[columns, rows][on_lid])
                    if lids.handle_at(annotation, tuple(stroke[0]), 14 * self._pixel) is None:
                        yield Move("L", stroke, lambda points: lids.with_lid(annotation, points))

    def _lasso_moves(self):
        """Around the largest wrong regions, with the right button for those that are wrongly masked."""
        annotation, editor = self.user.annotation, self.user.page.editor
        grey, mask = self.user.session.shown.picture.grey, annotation.iris_mask()

        def lassoed(points, ink):
            draft = Draft(annotation, grey)
            draft.polygon(points, ink)
            return draft.finished()

        for wrong, room, ink in (
            (mask & ~self.truth, ~self.truth, Ink(editor.label)),
            (self.truth & ~mask & annotation.ring_mask(), self.truth, Ink(editor.label, erase=True)),
        ):
            for reach in (5, 15):
                disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(reach * self._pixel) + 1,) * 2)
                loose = cv2.dilate(wrong.astype(np.uint8), disc) & room
                contours = cv2.findContours(loose, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
                for contour in sorted(contours, key=cv2.contourArea)[-3:]:
                    if len(contour) > 8:
                        stroke = self._stroke(np.r_[contour[:, 0], contour[:1, 0]].astype(float))
                        yield Move("O", stroke, lambda points, ink=ink: lassoed(points, ink), ink.erase)

    def _click_moves(self):
        """At the deepest point of the largest wrong regions, if the preview there looks right."""
        annotation, grey = self.user.annotation, self.user.session.shown.picture.grey
        if annotation.ring is None:
            return
        wand = Wand(
            annotation,
            gather_cues(self.user.session.shown.picture, annotation.ring, self.user.session.collection.method),
        )

        def clicked(points):
            draft = Draft(annotation, grey)
            if found := wand.find(tuple(points[0]), USUAL_SENSITIVITY):
                draft.mark(found.patch, found.ink)
            return draft.finished()

        wrong = ((annotation.iris_mask() != self.truth) & annotation.ring_mask()).astype(np.uint8)
        depth = cv2.distanceTransform(wrong, cv2.DIST_L2, 3)
        for _ in range(6):
            place = cv2.minMaxLoc(depth)[3]
            cv2.circle(depth, place, round(annotation.ring.limbus.r / 6), 0, -1)
            yield Move("J", np.array([place], float), clicked)
