"""The steps of which gestures are made."""

import math
from collections.abc import Callable, Generator

import numpy as np

from iris_core.arrays import Floats, Point
from iris_core.editing.surfaces import Trace
from iris_gui.state.editor import Editor, Pointer

SLIP = 4  # screen pixels that a click may move


def drag_start(press: Pointer) -> Generator[None, Pointer, Pointer | None]:
    """The first event of a drag, or None if the press was a click."""
    while True:
        pointer = yield
        if math.dist(pointer.screen, press.screen) > SLIP:
            return pointer
        if pointer.kind == "release":
            return None


def follow(pointer: Pointer, show: Callable[[Pointer], object]) -> Generator[None, Pointer, Pointer]:
    """Shows each event up to the release, and returns that."""
    while True:
        show(pointer)
        if pointer.kind == "release":
            return pointer
        pointer = yield


def trace(editor: Editor, press: Pointer, drag: Pointer) -> Generator[None, Pointer, Floats]:
    """A freehand line, as points of the image, (n, 2)."""
    line = Trace(press.surface, press.at)

    def extend(pointer: Pointer) -> None:
        line.extend(pointer.at)
        editor.guide = line.sketch

    yield from follow(drag, extend)
    return line.points()


def clicks(
    editor: Editor, first: Pointer, count: int, outcome: Callable[[list[Point]], Floats | None] | None = None
) -> Generator[None, Pointer, Floats]:
    """So many clicked points, (count, 2). Before the last, `outcome` gives the line that it would make."""
    editor.marks = [first.point]
    while len(editor.marks) < count:
        pointer = yield
        if outcome and len(editor.marks) == count - 1:
            editor.guide = outcome([*editor.marks, pointer.point])
        if pointer.kind == "release":
            editor.marks.append(pointer.point)
    return np.array(editor.marks)
