"""What the eye and its unwrap share: the picked tool, the gesture under way, and the pictures to draw."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal

from iris_core.arrays import Floats, Point
from iris_core.display.overlay import Appearance
from iris_core.display.preview import Highlight, Preview
from iris_core.editing.adopting import adopted
from iris_core.editing.circles import Part, needs_new_occlusion, with_new_occlusion, with_ring
from iris_core.editing.painting import Draft
from iris_core.editing.picking import USUAL_SENSITIVITY
from iris_core.editing.surfaces import Surface
from iris_core.editing.wand import Wand
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Ring
from iris_core.model.labels import Label
from iris_core.model.vocabulary import OwnClass
from iris_core.workflows import review
from iris_gui.state.cues import CueSupply
from iris_gui.state.reading import Shown
from iris_gui.state.session import Session
from iris_gui.state.vocabulary import OwnTerms

MAX_BRUSH = 400
_USUAL_SIZES, _USUAL_RADIUS = {"fine": 12, "wide": 40}, 110  # pixels


@dataclass(frozen=True)
class Pointer:
    kind: Literal["press", "double", "move", "release"]
    at: Point  # on the surface
    surface: Surface
    screen: Point
    tolerance: float  # a few screen pixels, in the image's
    erases: bool = False  # the right button, or a pen's eraser
    shift: bool = False
    control: bool = False

    @property
    def point(self) -> Point:
        return self.surface.point(self.at)


Gesture = Generator[None, Pointer, None]
Remake = Callable[[Draft, float], object]  # makes a gesture's marks on a draft, at some sensitivity


@dataclass(frozen=True)
class Tool:
    id: str
    name: str
    key: str
    icon: str
    hint: str
    gesture: Callable[["Editor", Preview, Pointer], Gesture]
    tip: Literal["fine", "wide"] | None = None  # tools with the same tip share a size
    marks: Label | Literal["picked", "found"] | None = None  # "found": by looks, unless a class is picked after it
    has_sensitivity: bool = False
    uses_cues: bool = False
    handles: Callable[[Annotation], list[Point]] | None = None
    hover: Callable[["Editor", Point], Highlight | None] | None = None


@dataclass(frozen=True)
class _LastStroke:
    before: Annotation
    after: Annotation
    remake: Remake


class Editor(QObject):
    changed = Signal()  # something is to be drawn again
    began = Signal()  # a gesture
    picked = Signal()  # the tool or one of its options changed

    def __init__(self, session: Session, tool: Tool) -> None:
        super().__init__(session)
        self.session, self.tool = session, tool
        self.terms, self.supply = OwnTerms(session), CueSupply(session)
        self.label: Label | OwnClass = Label.LID
        self.label_is_newer = False  # than the choice of tool
        self.snaps = True
        self._sizes: dict[str, int] = {}  # those that the person has set
        self._sensitivities: dict[str, float] = {}
        self.part: Part = "limbus"  # the boundary that keys move
        self.appearance = Appearance(classes=self.terms.vocabulary.classes)
        self.hides_overlay = self.glances = self.pans = self.shows_disagreement = False
        self.preview: Preview | None = None
        self.cursor: Point | None = None
        self.highlight: Highlight | None = None  # what a click would do
        self.guide: Floats | None = None  # a line that the gesture has drawn so far
        self.marks: list[Point] = []  # and the points that it has set
        self._gesture: Gesture | None = None
        self._origin = Surface()
        self._drawn: Annotation | None = None  # an edit that the preview shows already
        self._last: _LastStroke | None = None
        self._wand: Wand | None = None
        self._prepared: tuple[Shown, Preview] | None = None
        session.loaded.connect(self.reset)
        session.ahead.arrived.connect(self._prepare)
        session.moved.connect(self._arrive)
        self.supply.arrived.connect(self._hover)
        self.terms.changed.connect(self._follow_terms)

    @property
    def annotation(self) -> Annotation:
        return self.session.require_shown().annotation

    @property
    def shows_marks(self) -> bool:
        return not (self.hides_overlay or self.glances)

    @property
    def size(self) -> int:
        """Of the tool's tip, in the picture's pixels. Until it is set, it grows with a large iris."""
        tip, shown = self.tool.tip or "fine", self.session.shown
        ring = shown and shown.annotation.ring
        growth = max(1, round(ring.limbus.r / _USUAL_RADIUS)) if ring else 1
        return self._sizes.get(tip, min(_USUAL_SIZES[tip] * growth, MAX_BRUSH))

    @size.setter
    def size(self, size: int) -> None:
        self._sizes[self.tool.tip or "fine"] = min(max(size, 1), MAX_BRUSH)

    @property
    def sensitivity(self) -> float:
        """From 0 to 1. Each tool has its own."""
        return self._sensitivities.get(self.tool.id, USUAL_SENSITIVITY)

    @property
    def marked_class(self) -> Label | OwnClass | None:
        """What the tool would mark, where that is known beforehand."""
        if self.tool.marks == "picked" or (self.tool.marks == "found" and self.label_is_newer):
            return self.label
        return self.tool.marks if isinstance(self.tool.marks, Label) else None

    def pick(self, **options: Any) -> None:
        self._abandon()
        if "tool" in options:
            self.label_is_newer, self._last = "label" in options, None
        for name, value in options.items():
            setattr(self, name, value)
        self.supply.follow(wanted=self.tool.uses_cues)
        self.picked.emit()
        self._hover()

    def set_sensitivity(self, sensitivity: float) -> None:
        """The tool's last stroke follows, if nothing has happened to the frame since."""
        if not self.tool.has_sensitivity:
            raise UserError(f"{self.tool.name} has no sensitivity.")
        self._sensitivities[self.tool.id] = min(max(round(sensitivity, 2), 0), 1)
        self.pick()
        session, last, shown = self.session, self._last, self.session.shown
        if last and shown and shown.annotation == last.after:
            session.require_editable()
            draft = Draft(last.before, shown.picture.grey)
            last.remake(draft, self.sensitivity)
            self._last = replace(last, after=draft.finished())
            if self._last.after != last.after:
                changes = review.edit(session.collection, shown.frame, self._last.after)
                session.do("Sensitivity", changes, merges=True, shown=replace(shown, annotation=self._last.after))

    def set_appearance(self, **changes: Any) -> None:
        self.appearance = replace(self.appearance, **changes)
        self.reset()

    def reset(self) -> None:
        """Drop the gesture under way, and draw the frame as it is stored."""
        session = self.session
        self._gesture, self.guide, self.marks = None, None, []
        drawn, self._drawn = self._drawn, None
        shown = session.shown
        if shown and self.preview and shown.annotation is drawn and not self.shows_disagreement:
            self.preview.draft.annotation = shown.annotation
        elif shown:
            self.preview = self._preview_of(shown)
        elif session.unreadable:
            self.preview = None
        self.supply.follow(wanted=self.tool.uses_cues)
        self.highlight = None  # until the pointer moves, or it would hide what a click has just done
        self.changed.emit()

    def point(self, pointer: Pointer) -> None:
        if self._gesture and (pointer.surface.ring is None) != (self._origin.ring is None):
            if pointer.kind != "press":
                return
            self.reset()
        if self._gesture:  # the unwrap must hold still under a hand that moves its boundaries
            pointer = replace(pointer, surface=self._origin)
        self.cursor, self.highlight = pointer.point, None
        try:
            if self._gesture:
                self._gesture.send(pointer)
            elif pointer.kind in ("press", "double"):
                self._begin(pointer)
            elif pointer.kind == "move":
                self._hover()
        except StopIteration:
            self._abandon()
        except UserError as error:
            self._abandon()
            self.session.notice.emit(str(error))
        self.changed.emit()

    def leave(self) -> None:
        self.cursor = self.highlight = None
        self.changed.emit()

    def wand(self) -> Wand | None:
        """For the frame as it is; None until its cues have come."""
        cues, shown = self.supply.cues, self.session.shown
        if not (cues and shown):
            return None
        if not (self._wand and self._wand.cues is cues and self._wand.annotation is shown.annotation):
            self._wand = Wand(shown.annotation, cues)
        return self._wand

    def keep_draft(self, title: str, preview: Preview, remake: Remake | None = None) -> None:
        """Store what was painted on a preview that has been refreshed throughout."""
        before, after = self.annotation, preview.draft.finished()
        self._drawn = after
        self.session.edit(title, after)
        self._last = _LastStroke(before, after, remake) if remake else None

    def set_ring(self, title: str, ring: Ring) -> None:
        shown, collection = self.session.require_shown(), self.session.collection
        annotation = with_ring(shown.annotation, ring)
        if needs_new_occlusion(shown.annotation, ring):
            proposed = partial(with_new_occlusion, annotation, shown.picture.pixels, collection.method)
            self.session.edit_in_background(title, proposed)
        else:
            self.session.edit(title, annotation)

    @property
    def _compares(self) -> bool:
        return self.shows_disagreement and not self.session.blind

    def _prepare(self, shown: Shown) -> None:
        if not self._gesture:
            self._prepared = shown, Preview(shown.picture, shown.annotation, self.appearance)

    def _preview_of(self, shown: Shown) -> Preview:
        if self._compares:
            return Preview(shown.picture, shown.annotation, self.appearance, against=shown.proposal)
        prepared, self._prepared = self._prepared, None
        if prepared and prepared[0] is shown and prepared[1].appearance == self.appearance:
            return prepared[1]
        return Preview(shown.picture, shown.annotation, self.appearance)

    def _begin(self, press: Pointer) -> None:
        self.began.emit()
        shown = self.session.require_shown()
        self.session.require_editable()
        assert self.preview
        if self._compares and press.kind == "double":
            return  # its first half may have adopted, and the second must not paint there
        if self._compares:
            taken = adopted(shown.annotation, shown.proposal, shown.picture.grey, press.point, press.tolerance / 2)
            if taken:
                self.session.edit("Adopt the proposal here", taken)
                return
        self._origin, self._gesture = press.surface, self.tool.gesture(self, self.preview, press)
        next(self._gesture)

    def _hover(self) -> None:
        hover, cursor = self.tool.hover, self.cursor
        self.highlight = hover(self, cursor) if hover and cursor and not (self._gesture or self._compares) else None
        self.changed.emit()

    def _arrive(self) -> None:
        """The pointer's place in the last picture means nothing in this one."""
        self._last = None
        self.leave()

    def _follow_terms(self) -> None:
        classes = self.terms.vocabulary.classes
        if isinstance(self.label, OwnClass):
            self.label = next((own for own in classes if own.name == self.label.name), Label.OTHER)
        if classes != self.appearance.classes:
            self.set_appearance(classes=classes)

    def _abandon(self) -> None:
        if self._gesture:
            self.reset()
