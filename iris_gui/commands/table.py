"""The one table from which menus, keys, tooltips and the shortcut sheet are made.

A command's function names what it needs by its parameters' types, such as `Session` or `Editor`, and gets only that.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeVar

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])

MENUS = ("File", "Edit", "Tools", "Review", "Team", "Go", "View", "Help")
Needs = Literal["nothing", "collection", "frames"]  # "frames": the review page is showing
Services = Mapping[type, object]


@dataclass(frozen=True)
class Command:
    id: str  # its menu, a dot, and a name that outlasts any change of title
    title: str
    run: Callable[..., object]
    tip: str
    keys: str = ""  # separated by spaces
    icon: str = ""
    colour: str = ""
    checked: Callable[..., bool] | None = None
    needs: Needs = "frames"
    starts_group: bool = False
    repeats: bool = False  # while its key is held

    @property
    def menu(self) -> str:
        return self.id.partition(".")[0].capitalize()


COMMANDS: dict[str, Command] = {}


def add(command: Command) -> None:
    assert command.id not in COMMANDS
    COMMANDS[command.id] = command


def command(name: str, title: str, keys: str = "", icon: str = "", **options: Any) -> Callable[[F], F]:
    """`options` are those of `Command`. The function's docstring is the tooltip."""

    def register(run: F) -> F:
        add(Command(name, title, run, run.__doc__ or title, keys, icon, **options))
        return run

    return register


def call(function: Callable[..., T], services: Services) -> T:
    return function(*(services[kind] for kind in _parameter_types(function)))


@cache
def _parameter_types(function: Callable[..., object]) -> list[type]:
    return [parameter.annotation for parameter in inspect.signature(function).parameters.values()]
