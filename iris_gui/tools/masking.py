"""The tools that mask and unmask pixels."""

import math
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial

from iris_core.arrays import Box, Floats, Point
from iris_core.display.preview import Highlight, Preview
from iris_core.editing.painting import EVERYTHING, Draft, Ink
from iris_core.editing.sweeps import Sweep
from iris_core.editing.wand import Find, Wand
from iris_core.model.labels import Label
from iris_gui.state.editor import Editor, Gesture, Pointer, Tool
from iris_gui.tools.steps import SLIP, drag_start, follow, trace


def _stroke(preview: Preview, press: Pointer, paint: Callable[[Floats], Box]) -> Gesture:
    """Paints each new stretch of the line, and only that."""
    last = pointer = press
    while True:
        preview.refresh(paint(press.surface.path([last.at, pointer.at])))
        if pointer.kind == "release":
            return
        last = pointer
        pointer = yield


def _paint(editor: Editor, preview: Preview, press: Pointer, ink: Ink) -> Gesture:
    yield from _stroke(preview, press, lambda path: preview.draft.stroke(path, editor.size, ink))
    editor.keep_draft("Erase" if ink.erase else "Paint", preview)


def _brush(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    return _paint(editor, preview, press, Ink(editor.label, press.erases))


def _class_eraser(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    return _paint(editor, preview, press, Ink(editor.label, erase=True))


def _sweep(label: Label, editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    if press.erases:
        yield from _paint(editor, preview, press, Ink(label, erase=True))
        return
    sweep = Sweep(editor.annotation, editor.supply.require(), label, editor.sensitivity)
    yield from _stroke(preview, press, lambda path: sweep.extend(preview.draft, path, editor.size))
    editor.keep_draft("Paint", preview, sweep.repeat)


def _lasso(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    drag = yield from drag_start(press)
    corners = yield from trace(editor, press, drag) if drag else _polygon(editor, press)
    preview.refresh(preview.draft.polygon(corners, Ink(editor.label, press.erases)))
    editor.keep_draft("Outline", preview)


def _polygon(editor: Editor, press: Pointer) -> Generator[None, Pointer, Floats]:
    corners, editor.marks = [press.at], [press.point]
    while True:
        pointer = yield
        is_at_start = pointer.kind == "press" and math.dist(pointer.screen, press.screen) < 2 * SLIP
        if (pointer.kind == "double" or is_at_start) and len(corners) > 2:
            return press.surface.path([*corners, press.at])
        if pointer.kind in ("press", "double"):
            corners.append(pointer.at)
            editor.marks.append(pointer.point)
        editor.guide = press.surface.path([*corners, pointer.at])


def _at_a_click(
    title: str, editor: Editor, preview: Preview, press: Pointer, mark: Callable[[Draft, float], Box | None]
) -> Gesture:
    if box := mark(preview.draft, editor.sensitivity):
        preview.refresh(box)
    else:
        editor.session.notice.emit("Nothing stands out there. Raise the sensitivity, or use a brush.")
    yield from follow(press, lambda pointer: None)
    editor.keep_draft(title, preview, mark)


def _fill(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    ink = Ink(editor.label, press.erases)
    return _at_a_click("Fill", editor, preview, press, lambda draft, level: draft.fill(press.point, ink, level))


def _find(editor: Editor, wand: Wand, point: Point, sensitivity: float, *, erases: bool = False) -> Find | None:
    found, label = wand.find(point, sensitivity, only_erases=erases), editor.marked_class
    return replace(found, ink=Ink(label)) if found and label and not found.ink.erase else found


def _one_click(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    editor.supply.require()
    wand = editor.wand()

    def mark(draft: Draft, sensitivity: float) -> Box | None:
        found = wand and _find(editor, wand, press.point, sensitivity, erases=press.erases)
        return draft.mark(found.patch, found.ink) if found else None

    if press.kind == "press":  # the second half of a double click would remove what the first has taken
        yield from _at_a_click("One click", editor, preview, press, mark)


def _one_click_outcome(editor: Editor, point: Point) -> Highlight | None:
    wand = editor.wand()
    found = wand and _find(editor, wand, point, editor.sensitivity)
    return Highlight.of(found.patch, found.ink, editor.annotation) if found else None


ONE_CLICK = Tool(
    "one-click",
    "One click",
    "J",
    "cursor-default-click-outline",
    "Click a missed lash, reflection or shadow to mask all of it, or a false one to remove it.",
    _one_click,
    marks="found",
    has_sensitivity=True,
    uses_cues=True,
    hover=_one_click_outcome,
)
BRUSH = Tool(
    "brush", "Brush", "B", "brush", "Paint the picked class. The right button erases it.", _brush, "fine", "picked"
)
ERASER = Tool(
    "eraser", "Eraser", "E", "eraser", "Rub out every class.", partial(_paint, ink=Ink(EVERYTHING, erase=True)), "fine"
)
CLASS_ERASER = Tool(
    "class-eraser",
    "Class eraser",
    "Shift+E",
    "eraser-variant",
    "Rub out the picked class only.",
    _class_eraser,
    tip="fine",
    marks="picked",
)
LASH_BRUSH = Tool(
    "lash-brush",
    "Lash brush",
    "K",
    "grass",
    "Sweep over lashes, then adjust the sensitivity.",
    partial(_sweep, Label.LASH),
    tip="wide",
    marks=Label.LASH,
    has_sensitivity=True,
    uses_cues=True,
)
GLINT_BRUSH = Tool(
    "glint-brush",
    "Glint brush",
    "G",
    "flare",
    "Sweep over reflections, then adjust the sensitivity.",
    partial(_sweep, Label.GLINT),
    tip="wide",
    marks=Label.GLINT,
    has_sensitivity=True,
    uses_cues=True,
)
LASSO = Tool(
    "lasso",
    "Polygon or lasso",
    "O",
    "lasso",
    "Drag around a region, or click its corners and double-click the last. The right button erases.",
    _lasso,
    marks="picked",
)
FILL = Tool(
    "fill",
    "Fill",
    "F",
    "format-color-fill",
    "Click a region of similar grey. The right button erases.",
    _fill,
    marks="picked",
    has_sensitivity=True,
)
