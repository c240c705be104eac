"""The one table from which menus, keys, tooltips and the shortcut sheet are made."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from iris_gui.window import Window

MENUS = ("File", "Edit", "Tools", "Review", "Go", "View", "Help")
Needs = Literal["nothing", "collection", "frames"]  # "frames": the review page is showing
Run = Callable[["Window"], object]


@dataclass(frozen=True)
class Command:
    menu: str
    title: str
    keys: str  # separated by spaces
    tip: str
    run: Run
    icon: str = ""
    colour: str = ""
    checked: Callable[["Window"], bool] | None = None
    needs: Needs = "frames"
    starts_group: bool = False
    repeats: bool = False  # while its key is held


COMMANDS: list[Command] = []


def command(
    menu: str,
    title: str,
    keys: str = "",
    icon: str = "",
    *,
    checked: Callable[["Window"], bool] | None = None,
    needs: Needs = "frames",
    starts_group: bool = False,
    repeats: bool = False,
) -> Callable[[Run], Run]:
    """The function's docstring is the tooltip."""

    def register(run: Run) -> Run:
        COMMANDS.append(
            Command(menu, title, keys, run.__doc__ or title, run, icon, "", checked, needs, starts_group, repeats)
        )
        return run

    return register
