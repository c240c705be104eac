"""The Tools menu."""

from iris_core.display.overlay import LABEL_COLOURS
from iris_core.model.labels import OCCLUDERS, Label, label_name
from iris_gui.commands.table import Command, add, command
from iris_gui.state.editor import Editor, Tool
from iris_gui.tools.gestures import BRUSH, TOOLS


def _tool_command(tool: Tool) -> Command:
    def pick(editor: Editor) -> None:
        editor.pick(tool=tool)

    def is_picked(editor: Editor) -> bool:
        return editor.tool is tool

    return Command(f"tools.{tool.id}", tool.name, pick, tool.hint, tool.key, tool.icon, checked=is_picked)


def _class_command(number: int, label: Label) -> Command:
    def pick(editor: Editor) -> None:
        editor.pick(label=label, tool=editor.tool if editor.tool.uses_class else BRUSH)

    def is_picked(editor: Editor) -> bool:
        return editor.label == label

    name = label_name(label)
    return Command(
        f"tools.class-{name.replace(' ', '-')}",
        name.capitalize(),
        pick,
        tip=f"Mark as {name}." if label in OCCLUDERS else "Mark iris that lies outside the circles.",
        keys=str(number),
        icon="circle",
        colour="#" + bytes(LABEL_COLOURS[label]).hex(),
        checked=is_picked,
        starts_group=number == 1,
    )


for _tool in TOOLS:
    add(_tool_command(_tool))
for _number, _label in enumerate((*OCCLUDERS, Label.EXTRA_IRIS), 1):
    add(_class_command(_number, _label))


@command("tools.smaller", "Smaller brush", "[", starts_group=True, repeats=True)
def smaller(editor: Editor) -> None:
    """Down to one pixel."""
    editor.pick(size=int(editor.size * 0.8))


@command("tools.larger", "Larger brush", "]", repeats=True)
def larger(editor: Editor) -> None:
    """By a quarter."""
    editor.pick(size=int(editor.size * 1.25 + 1))


def _snaps(editor: Editor) -> bool:
    return editor.snaps


@command("tools.snapping", "Snap new circles", "Shift+S", checked=_snaps)
def toggle_snapping(editor: Editor) -> None:
    """Fit each newly drawn circle to the nearest edge."""
    editor.pick(snaps=not editor.snaps)
