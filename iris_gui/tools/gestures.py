"""Each tool, with its gesture."""

import math
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial

from iris_core.display.preview import Preview
from iris_core.editing import circles, lids
from iris_core.editing.painting import Ink
from iris_core.editing.surfaces import Surface
from iris_core.errors import UserError
from iris_core.model.geometry import circle_through
from iris_core.model.labels import ANY_OCCLUDER, Label
from iris_gui.state.editor import Editor, Gesture, Pointer, Tool

_SLIP = 4  # screen pixels that a click may move


def _ink(editor: Editor, press: Pointer) -> Ink:
    return Ink(editor.label, erase=press.erases)


def _paint(
    editor: Editor, preview: Preview, press: Pointer, ink_of: Callable[[Editor, Pointer], Ink] = _ink
) -> Gesture:
    ink, last, pointer = ink_of(editor, press), press, press
    while True:
        preview.refresh(preview.draft.stroke(press.surface.path([last.at, pointer.at]), editor.size, ink))
        if pointer.kind == "release":
            break
        last, pointer = pointer, (yield)
    editor.keep_draft("Erase" if ink.erase else "Paint", preview)


def _brush(ink_of: Callable[[Editor, Pointer], Ink]) -> Callable[[Editor, Preview, Pointer], Gesture]:
    return partial(_paint, ink_of=ink_of)


def _drag_start(press: Pointer) -> Generator[None, Pointer, Pointer | None]:
    """The first event of a drag, or None if the press was a click."""
    while True:
        pointer = yield
        if math.dist(pointer.screen, press.screen) > _SLIP:
            return pointer
        if pointer.kind == "release":
            return None


def _follow(pointer: Pointer, show: Callable[[Pointer], None]) -> Generator[None, Pointer, Pointer]:
    while True:
        show(pointer)
        if pointer.kind == "release":
            return pointer
        pointer = yield


def _trace(editor: Editor, press: Pointer, drag: Pointer) -> Generator[None, Pointer, None]:
    """Leaves the freehand line in the editor's guide."""
    corners = [press.at]

    def extend(pointer: Pointer) -> None:
        corners.append(pointer.at)
        editor.guide = press.surface.path(corners)

    yield from _follow(drag, extend)


def _three_clicks(editor: Editor, first: Pointer) -> Gesture:
    """Leaves the points in the editor's marks."""
    editor.marks = [first.point]
    while len(editor.marks) < 3:
        if (pointer := (yield)).kind == "release":
            editor.marks.append(pointer.point)


def _circles(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    annotation = editor.annotation
    grip = (
        circles.Grip.at(annotation.ring, press.point, press.tolerance)
        if annotation.ring and not press.control
        else None
    )
    drag = yield from _drag_start(press)
    if drag and grip:
        editor.part = grip.part
        end = yield from _follow(
            drag, lambda to: preview.show(replace(annotation, ring=grip.dragged(to.point, both=to.shift)))
        )
        editor.set_ring(f"Move the {grip.part}", grip.dragged(end.point, both=end.shift))
        return
    if drag:
        end = yield from _follow(
            drag, lambda to: setattr(editor, "guide", circles.from_centre(press.point, to.point).rim())
        )
        circle = circles.from_centre(press.point, end.point)
    else:
        yield from _three_clicks(editor, press)
        if not (found := circle_through(editor.marks)):
            raise UserError("Those three points lie on a line. Spread them around the rim.")
        circle = found
    ring, editor.part = circles.placed(preview.grey, annotation.ring, circle, snap=editor.snaps)
    editor.set_ring(f"Set the {editor.part}", ring)


def _lid(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    annotation = editor.annotation
    handle = lids.handle_at(annotation, press.point, 1.5 * press.tolerance)
    drag = yield from _drag_start(press)
    if drag and handle is not None:
        end = yield from _follow(drag, lambda to: preview.show(lids.with_handle_moved(annotation, handle, to.point)))
        editor.session.edit("Move the lid", lids.with_handle_moved(annotation, handle, end.point))
        return
    yield from _trace(editor, press, drag) if drag else _three_clicks(editor, press)
    editor.session.edit(
        "Draw a lid", lids.with_lid(annotation, Surface().path(editor.marks) if editor.guide is None else editor.guide)
    )


def _outline(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    corners = [press.at]
    if drag := (yield from _drag_start(press)):
        yield from _trace(editor, press, drag)
    else:
        editor.marks = [press.point]
        while True:
            pointer = yield
            closes = pointer.kind == "double" or (
                pointer.kind == "press" and math.dist(pointer.screen, press.screen) < 2 * _SLIP
            )
            if closes and len(corners) > 2:
                editor.guide = press.surface.path([*corners, press.at])
                break
            if pointer.kind in ("press", "double"):
                corners.append(pointer.at)
                editor.marks.append(pointer.point)
            editor.guide = press.surface.path([*corners, pointer.at])
    assert editor.guide is not None
    preview.refresh(preview.draft.polygon(editor.guide, _ink(editor, press)))
    editor.keep_draft("Outline", preview)


def _fill(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    preview.refresh(preview.draft.fill(press.point, _ink(editor, press)))
    yield from _follow(press, lambda pointer: None)
    editor.keep_draft("Fill", preview)


CIRCLES = Tool(
    "circles",
    "Circles",
    "C",
    "circle-double",
    "Drag a rim to resize, or inside to move (Shift: both). For a new circle, click three points on its rim.",
    _circles,
)
BRUSH = Tool(
    "brush",
    "Brush",
    "B",
    "brush",
    "Paint the picked class. The right button erases it.",
    _paint,
    tip="fine",
    uses_class=True,
)
TOOLS = (
    CIRCLES,
    Tool(
        "lid",
        "Eyelid",
        "L",
        "vector-curve",
        "Draw along a lid's edge, or click three points on it. Drag a handle to adjust.",
        _lid,
    ),
    BRUSH,
    Tool(
        "eraser",
        "Eraser",
        "E",
        "eraser",
        "Rub out every class.",
        _brush(lambda *_: Ink(ANY_OCCLUDER | Label.EXTRA_IRIS, erase=True)),
        tip="fine",
    ),
    Tool(
        "class-eraser",
        "Class eraser",
        "Shift+E",
        "eraser-variant",
        "Rub out the picked class only.",
        _brush(lambda editor, _: Ink(editor.label, erase=True)),
        tip="fine",
        uses_class=True,
    ),
    Tool(
        "lash-brush",
        "Lash brush",
        "K",
        "grass",
        "Sweep over lashes: only dark pixels are taken.",
        _brush(lambda _, press: Ink(Label.LASH, press.erases, not press.erases)),
        tip="wide",
    ),
    Tool(
        "glint-brush",
        "Glint brush",
        "G",
        "flare",
        "Sweep over glints: only bright pixels are taken.",
        _brush(lambda _, press: Ink(Label.GLINT, press.erases, not press.erases)),
        tip="wide",
    ),
    Tool(
        "lasso",
        "Polygon or lasso",
        "O",
        "lasso",
        "Drag around a region, or click its corners and double-click the last. The right button erases.",
        _outline,
        uses_class=True,
    ),
    Tool(
        "fill",
        "Fill",
        "F",
        "format-color-fill",
        "Click a region of similar grey. The right button erases.",
        _fill,
        uses_class=True,
    ),
)
