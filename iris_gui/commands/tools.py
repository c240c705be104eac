"""The Tools menu."""

from iris_core.display.overlay import LABEL_COLOURS
from iris_core.model.labels import OCCLUDERS, Label, label_name
from iris_core.model.vocabulary import OwnClass
from iris_gui.commands.table import Command, add, command
from iris_gui.state.editor import Editor, Tool
from iris_gui.tools import BRUSH, TOOLS

_SENSITIVITY_STEP = 0.1


def _tool_command(tool: Tool) -> Command:
    def pick(editor: Editor) -> None:
        editor.pick(tool=tool)

    def is_picked(editor: Editor) -> bool:
        return editor.tool is tool

    return Command(f"tools.{tool.id}", tool.name, pick, tool.hint, tool.key, tool.icon, checked=is_picked)


def class_command(name: str, label: Label | OwnClass, title: str, key: str, colour: str) -> Command:
    def pick(editor: Editor) -> None:
        editor.pick(label=label, tool=editor.tool if editor.tool.marks in ("picked", "found") else BRUSH)

    def is_picked(editor: Editor) -> bool:
        return editor.marked_class == label

    tip = "Mark iris that lies outside the boundaries." if label == Label.EXTRA_IRIS else "Mark with this class."
    return Command(name, title, pick, tip, key, "circle", colour, is_picked, starts_group=label == Label.LID)


for _tool in TOOLS:
    add(_tool_command(_tool))
for _number, _label in enumerate((*OCCLUDERS, Label.EXTRA_IRIS), 1):
    _name, _colour = label_name(_label), "#" + bytes(LABEL_COLOURS[_label]).hex()
    add(class_command(f"tools.class-{_name.replace(' ', '-')}", _label, _name.capitalize(), str(_number), _colour))


@command("tools.smaller", "Smaller brush", "[", starts_group=True, repeats=True)
def smaller(editor: Editor) -> None:
    """Down to one pixel."""
    editor.pick(size=int(editor.size * 0.8))


@command("tools.larger", "Larger brush", "]", repeats=True)
def larger(editor: Editor) -> None:
    """By a quarter."""
    editor.pick(size=int(editor.size * 1.25 + 1))


@command("tools.less-sensitive", "Less sensitive", ",", repeats=True)
def less_sensitive(editor: Editor) -> None:
    """Take only plainer things. The last stroke follows."""
    editor.set_sensitivity(editor.sensitivity - _SENSITIVITY_STEP)


@command("tools.more-sensitive", "More sensitive", ".", repeats=True)
def more_sensitive(editor: Editor) -> None:
    """Take fainter things too. The last stroke follows."""
    editor.set_sensitivity(editor.sensitivity + _SENSITIVITY_STEP)


def _snaps(editor: Editor) -> bool:
    return editor.snaps


@command("tools.snapping", "Snap new circles", "Shift+S", checked=_snaps)
def toggle_snapping(editor: Editor) -> None:
    """Fit each newly drawn circle to the nearest edge."""
    editor.pick(snaps=not editor.snaps)
