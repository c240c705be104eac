"""What the eye and its unwrap share: the picked tool, the gesture under way, and the pictures to draw."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal

from iris_core.arrays import Floats, Point
from iris_core.display.overlay import Look
from iris_core.display.preview import Preview
from iris_core.editing.circles import Part, needs_new_occlusion, with_new_occlusion, with_ring
from iris_core.editing.surfaces import Surface
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Ring
from iris_core.model.labels import Label
from iris_gui.state.session import Session

MAX_BRUSH = 400


@dataclass(frozen=True)
class Pointer:
    kind: Literal["press", "double", "move", "release"]
    at: Point  # on the surface
    surface: Surface
    screen: Point
    tolerance: float  # a few screen pixels, in the image's
    erases: bool = False  # the right button
    shift: bool = False
    control: bool = False

    @property
    def point(self) -> Point:
        return self.surface.point(self.at)


Gesture = Generator[None, Pointer, None]


@dataclass(frozen=True)
class Tool:
    id: str
    name: str
    key: str
    icon: str
    hint: str
    gesture: Callable[["Editor", Preview, Pointer], Gesture]
    tip: Literal["fine", "wide"] | None = None  # tools with the same tip share a size
    uses_class: bool = False


class Editor(QObject):
    changed = Signal()  # something is to be drawn again
    picked = Signal()  # the tool or one of its options changed

    def __init__(self, session: Session, tool: Tool) -> None:
        super().__init__(session)
        self.session, self.tool = session, tool
        self.label, self.snaps = Label.LID, True
        self._sizes = {"fine": 12, "wide": 40}
        self.part: Part = "limbus"  # the circle that keys move
        self.look = Look()
        self.hides_overlay = self.pans = self.shows_disagreement = False
        self.preview: Preview | None = None
        self.cursor: Point | None = None
        self.guide: Floats | None = None  # a line that the gesture has drawn so far
        self.marks: list[Point] = []  # and the points that it has set
        self._gesture: Gesture | None = None
        self._origin = Surface()
        self._drawn: Annotation | None = None  # an edit that the preview shows already
        session.loaded.connect(self.reset)

    @property
    def annotation(self) -> Annotation:
        return self.session.require_shown().annotation

    @property
    def size(self) -> int:
        return self._sizes[self.tool.tip or "fine"]

    @size.setter
    def size(self, size: int) -> None:
        self._sizes[self.tool.tip or "fine"] = min(max(size, 1), MAX_BRUSH)

    def pick(self, **options: Any) -> None:
        self._abandon()
        for name, value in options.items():
            setattr(self, name, value)
        self.picked.emit()
        self.changed.emit()

    def set_look(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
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
            compares = self.shows_disagreement and not session.blind
            against = shown.proposal if compares else None
            self.preview = Preview(shown.picture, shown.annotation, self.look, against)
        elif session.unreadable:
            self.preview = None
        self.changed.emit()

    def point(self, pointer: Pointer) -> None:
        if self._gesture and (pointer.surface.ring is None) != (self._origin.ring is None):
            if pointer.kind != "press":
                return
            self.reset()
        if self._gesture:  # the unwrap must hold still under a hand that moves its circles
            pointer = replace(pointer, surface=self._origin)
        self.cursor = pointer.point
        try:
            if self._gesture:
                self._gesture.send(pointer)
            elif pointer.kind in ("press", "double"):
                self.session.require_shown()
                self.session.require_editable()
                assert self.preview
                self._origin, self._gesture = pointer.surface, self.tool.gesture(self, self.preview, pointer)
                next(self._gesture)
        except StopIteration:
            self._abandon()
        except UserError as error:
            self._abandon()
            self.session.notice.emit(str(error))
        self.changed.emit()

    def leave(self) -> None:
        self.cursor = None
        self.changed.emit()

    def keep_draft(self, title: str, preview: Preview) -> None:
        """Store what was painted on a preview that has been refreshed throughout."""
        self._drawn = preview.draft.finished()
        self.session.edit(title, self._drawn)

    def set_ring(self, title: str, ring: Ring) -> None:
        shown, collection = self.session.require_shown(), self.session.collection
        annotation = with_ring(shown.annotation, ring)
        if needs_new_occlusion(shown.annotation, ring):
            proposed = partial(with_new_occlusion, annotation, shown.picture.pixels, collection.method)
            self.session.edit_in_background(title, proposed)
        else:
            self.session.edit(title, annotation)

    def _abandon(self) -> None:
        if self._gesture:
            self.reset()
