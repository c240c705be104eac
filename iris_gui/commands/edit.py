"""The Edit and Tools menus."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from iris_core.display.overlay import LABEL_COLOURS
from iris_core.editing import circles
from iris_core.errors import UserError
from iris_core.model.geometry import Ring
from iris_core.model.labels import OCCLUDERS, Label, label_name
from iris_core.workflows import review
from iris_gui.commands.table import COMMANDS, Command, command
from iris_gui.dialogs.settings import CirclesDialog
from iris_gui.tools import BRUSH, TOOLS, Tool

if TYPE_CHECKING:
    from iris_gui.window import Window


@command("Edit", "Undo", "Ctrl+Z", "undo", repeats=True)
def undo(window: Window) -> None:
    """Go to the last change and take it back."""
    window.session.require_editable()
    history = window.session.history
    window.notify(f"Undone: {history.undoText()}." if history.canUndo() else "There is nothing to undo.")
    history.undo()


@command("Edit", "Redo", "Ctrl+Shift+Z Ctrl+Y", "redo", repeats=True)
def redo(window: Window) -> None:
    """Make an undone change again."""
    window.session.require_editable()
    window.session.history.redo()


@command("Edit", "Cancel the gesture", "Esc")
def cancel(window: Window) -> None:
    """Drop the stroke or the points under way."""
    window.editor.reset()
    window.page.setFocus()


@command("Edit", "Reset to the proposal", "R", "backup-restore")
def reset(window: Window) -> None:
    """Drop this frame's edits and its verdict. It can be undone."""
    session = window.session
    session.do("Reset", review.reset(session.collection, session.frame))


def _ring(window: Window) -> Ring:
    if not (ring := window.editor.annotation.ring):
        raise UserError("This frame has no circles yet.")
    return ring


@command("Edit", "Type the circles…", "T", starts_group=True)
def type_circles(window: Window) -> None:
    """Give both centres and radii as numbers."""
    CirclesDialog(window, window.editor).open()


@command("Edit", "Keys move the pupil", "Q", checked=lambda window: window.editor.part == "pupil")
def switch_circle(window: Window) -> None:
    """Switch the commands below between the limbus and the pupil."""
    window.editor.pick(part="limbus" if window.editor.part == "pupil" else "pupil")
    window.notify(f"Keys now move the {window.editor.part}.")


@command("Edit", "Snap the circle to its edge", "S", "magnet")
def snap(window: Window) -> None:
    """Fit the last moved circle to the nearest edge in the picture."""
    ring, part, grey = _ring(window), window.editor.part, window.session.require_shown().picture.grey
    window.editor.set_ring(
        f"Snap the {part}", circles.replaced(ring, part, circles.snapped(grey, circles.boundary_of(ring, part), part))
    )


def _nudge(change: tuple[float, float, float], window: Window) -> None:
    ring, part = _ring(window), window.editor.part
    window.editor.set_ring(
        f"Nudge the {part}", circles.replaced(ring, part, circles.boundary_of(ring, part).moved(*change))
    )


for _title, _keys, _change in (
    ("Circle left", "Shift+Left", (-1, 0, 0)),
    ("Circle right", "Shift+Right", (1, 0, 0)),
    ("Circle up", "Shift+Up", (0, -1, 0)),
    ("Circle down", "Shift+Down", (0, 1, 0)),
    ("Circle larger", "+ =", (0, 0, 1)),
    ("Circle smaller", "-", (0, 0, -1)),
):
    COMMANDS.append(Command("Edit", _title, _keys, "By one pixel.", partial(_nudge, _change), repeats=True))


def _tool_command(tool: Tool) -> Command:
    def pick(window: Window) -> None:
        window.editor.pick(tool=tool)

    return Command(
        "Tools", tool.name, tool.key, tool.hint, pick, tool.icon, checked=lambda window: window.editor.tool is tool
    )


def _class_command(number: int, label: Label) -> Command:
    def pick(window: Window) -> None:
        editor = window.editor
        editor.pick(label=label, tool=editor.tool if editor.tool.uses_class else BRUSH)

    tip = f"Mark as {label_name(label)}." if label in OCCLUDERS else "Mark iris that lies outside the circles."
    colour = "#" + bytes(LABEL_COLOURS[label]).hex()
    title = label_name(label).capitalize()
    return Command(
        "Tools",
        title,
        str(number),
        tip,
        pick,
        "circle",
        colour,
        lambda window: window.editor.label == label,
        starts_group=number == 1,
    )


COMMANDS.extend(map(_tool_command, TOOLS))
COMMANDS.extend(_class_command(*entry) for entry in enumerate((*OCCLUDERS, Label.EXTRA_IRIS), 1))


@command("Tools", "Smaller brush", "[", starts_group=True, repeats=True)
def smaller(window: Window) -> None:
    """Down to one pixel."""
    window.editor.pick(size=int(window.editor.size * 0.8))


@command("Tools", "Larger brush", "]", repeats=True)
def larger(window: Window) -> None:
    """By a quarter."""
    window.editor.pick(size=int(window.editor.size * 1.25 + 1))


@command("Tools", "Snap new circles", "Shift+S", checked=lambda window: window.editor.snaps)
def toggle_snapping(window: Window) -> None:
    """Fit each newly drawn circle to the nearest edge."""
    window.editor.pick(snaps=not window.editor.snaps)
