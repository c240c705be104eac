"""The Go menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from iris_core.errors import UserError
from iris_gui.commands.table import command

if TYPE_CHECKING:
    from iris_gui.window import Window


@command("Go", "Next frame", "D Right", "chevron-right", repeats=True)
def next_frame(window: Window) -> None:
    """On into the next sequence after the last."""
    window.page.navigator.step(1)


@command("Go", "Previous frame", "A Left", "chevron-left", repeats=True)
def previous_frame(window: Window) -> None:
    """Back into the previous sequence before the first."""
    window.page.navigator.step(-1)


@command("Go", "Next sequence", "Down", repeats=True)
def next_sequence(window: Window) -> None:
    """In the order of the list."""
    window.page.navigator.step_sequence(1)


@command("Go", "Previous sequence", "Up", repeats=True)
def previous_sequence(window: Window) -> None:
    """In the order of the list."""
    window.page.navigator.step_sequence(-1)


@command("Go", "Most doubtful frame", "N", "help-rhombus-outline", starts_group=True)
def doubtful(window: Window) -> None:
    """The unreviewed frame that most likely needs correcting."""
    window.page.navigator.to_doubtful()


@command("Go", "Chosen frame", "H", "star")
def chosen(window: Window) -> None:
    """This sequence's choice."""
    session = window.session
    if not (winners := session.overview.chosen(session.sequence)):
        raise UserError("This sequence has no choice.")
    session.go(session.sequence.frames[min(winners, key=lambda index: abs(index - session.index))].image)


@command(
    "Go",
    "Selections only",
    "Ctrl+H",
    "star-box-multiple-outline",
    checked=lambda window: window.page.navigator.selections_only,
)
def selections_only(window: Window) -> None:
    """Step from each chosen frame to the next."""
    navigator = window.page.navigator
    navigator.selections_only = not navigator.selections_only
    if navigator.selections_only:
        navigator.enter(window.session.sequence)


@command("Go", "Find a sequence", "Ctrl+F", "magnify")
def find(window: Window) -> None:
    """Filter the list by name."""
    window.page.sequences.search.setFocus()
