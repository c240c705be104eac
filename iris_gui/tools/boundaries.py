"""The tools that set the pupil, the limbus and the lids."""

from dataclasses import replace

import numpy as np

from iris_core.arrays import Floats, Point
from iris_core.display.preview import Preview
from iris_core.editing import circles, lids, outlines
from iris_core.editing.grips import Grip, axis_handles, outline_handles
from iris_core.editing.surfaces import Trace
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.model.fitting import circle_through
from iris_core.model.geometry import Boundary
from iris_core.model.labels import Label
from iris_gui.state.editor import Editor, Gesture, Pointer, Tool
from iris_gui.tools.steps import clicks, drag_start, follow, trace


def _drag_grip(editor: Editor, preview: Preview, grip: Grip, drag: Pointer) -> Gesture:
    annotation, editor.part = editor.annotation, grip.handle.part
    end = yield from follow(
        drag, lambda to: preview.show(replace(annotation, ring=grip.dragged(to.point, both=to.shift)))
    )
    editor.set_ring(f"Move the {editor.part}", grip.dragged(end.point, both=end.shift))


def _place(editor: Editor, preview: Preview, boundary: Boundary, *, snap: bool) -> None:
    ring, editor.part = circles.placed(preview.grey, editor.annotation.ring, boundary, snap=snap)
    editor.set_ring(f"Set the {editor.part}", ring)


def _rim(boundary: Boundary | None) -> Floats | None:
    return boundary.rim() if boundary else None


def _circles(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    ring = editor.annotation.ring
    grip = Grip.at(ring, press.point, press.tolerance) if ring and not press.control else None
    drag = yield from drag_start(press)
    if drag and grip:
        yield from _drag_grip(editor, preview, grip, drag)
        return
    if drag:
        end = yield from follow(
            drag, lambda to: setattr(editor, "guide", circles.from_centre(press.point, to.point).rim())
        )
        circle: Boundary | None = circles.from_centre(press.point, end.point)
    else:
        yield from clicks(editor, press, 3, lambda points: _rim(circle_through(points)))
        circle = circle_through(editor.marks)
    if circle is None:
        raise UserError("Those three points lie on a line. Spread them around the rim.")
    _place(editor, preview, circle, snap=editor.snaps)


def _ellipse(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    ring = editor.annotation.ring
    drag = yield from drag_start(press)
    if drag:
        points = yield from trace(editor, press, drag)
    else:
        points = yield from clicks(editor, press, 5, lambda points: _rim(circles.ellipse_along(np.array(points), ring)))
    ellipse = circles.ellipse_along(points, ring)
    if ellipse is None:
        raise UserError("Those points lie on no ellipse. Spread them along the rim.")
    _place(editor, preview, ellipse, snap=False)


def _free_outline(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    ring = editor.annotation.ring
    grip = Grip.on_handle(ring, outline_handles(ring), press.point, press.tolerance) if ring else None
    drag = yield from drag_start(press)
    if ring and press.erases:
        editor.part = circles.nearest_part(ring, np.array([press.point]))
        ellipse = circles.boundary_of(ring, editor.part).ellipse
        editor.set_ring(f"Smooth the {editor.part}", circles.replaced(ring, editor.part, ellipse))
    elif drag is None:
        raise UserError("Draw along the rim, or drag a handle.")
    elif ring is None:
        stroke = yield from trace(editor, press, drag)
        _place(editor, preview, outlines.drawn_around(stroke), snap=False)
    else:
        yield from _reshape(editor, preview, press, drag, grip)


def _reshape(editor: Editor, preview: Preview, press: Pointer, drag: Pointer, grip: Grip | None) -> Gesture:
    """A drag from a handle pulls it, until it has run so far along the rim that it must be a stroke."""
    annotation, ring = editor.annotation, editor.annotation.ring
    assert ring
    line, pointer = Trace(press.surface, press.at), drag
    while True:
        line.extend(pointer.at)
        if grip and not grip.is_beside(pointer.point):
            grip = None
            preview.show(annotation)
        if grip:
            preview.show(replace(annotation, ring=grip.dragged(pointer.point)))
        else:
            editor.guide = line.sketch
        if pointer.kind == "release":
            break
        pointer = yield
    if grip:
        editor.part, reshaped = grip.handle.part, grip.dragged(pointer.point)
    else:
        editor.part = circles.nearest_part(ring, line.points())
        boundary = outlines.redrawn(circles.boundary_of(ring, editor.part), line.points())
        reshaped = circles.replaced(ring, editor.part, boundary)
    editor.set_ring(f"Reshape the {editor.part}", reshaped)


def _lid(editor: Editor, preview: Preview, press: Pointer) -> Gesture:
    annotation = editor.annotation
    handle = lids.handle_at(annotation, press.point, 1.5 * press.tolerance)
    drag = yield from drag_start(press)
    if drag and handle is not None:
        end = yield from follow(drag, lambda to: preview.show(lids.with_handle_moved(annotation, handle, to.point)))
        editor.session.edit("Move the lid", lids.with_handle_moved(annotation, handle, end.point))
        return
    points = yield from trace(editor, press, drag) if drag else clicks(editor, press, 3)
    editor.session.edit("Draw a lid", lids.with_lid(annotation, points))


def _axis_ends(annotation: Annotation) -> list[Point]:
    return [handle.point for handle in axis_handles(annotation.ring)] if annotation.ring else []


def _outline_points(annotation: Annotation) -> list[Point]:
    return [handle.point for handle in outline_handles(annotation.ring)] if annotation.ring else []


CIRCLES = Tool(
    "circles",
    "Boundaries",
    "C",
    "circle-double",
    "Drag a handle to stretch or turn, a rim to resize, or inside to move. Three clicks make a new circle.",
    _circles,
    handles=_axis_ends,
)
ELLIPSE = Tool(
    "ellipse",
    "Ellipse",
    "Shift+C",
    "ellipse-outline",
    "Click five points on the visible rim of the pupil or the limbus, or draw along it.",
    _ellipse,
)
FREE_OUTLINE = Tool(
    "free-outline",
    "Free outline",
    "Shift+O",
    "vector-circle",
    "Draw along any part of a rim, or drag a handle. A right click makes it an ellipse again.",
    _free_outline,
    handles=_outline_points,
)
LID = Tool(
    "lid",
    "Eyelid",
    "L",
    "vector-curve",
    "Draw along a lid's edge, or click three points on it. Drag a handle to adjust.",
    _lid,
    marks=Label.LID,
    handles=lids.handles,
)
