"""The sequence as a witness: its reference iris, and its hints."""

from iris_gui.commands.table import command
from iris_gui.views.review import ReviewPage


@command("edit.take-hints", "Take all hints", "Shift+A", "auto-fix")
def take_hints(page: ReviewPage) -> None:
    """Mask every place where this frame differs from the sequence's other frames."""
    page.reference.take_all()


def _shows_reference(page: ReviewPage) -> bool:
    return page.reference.is_wanted


@command("view.reference", "Show the reference iris", checked=_shows_reference)
def show_reference(page: ReviewPage) -> None:
    """The iris as the sequence's other frames show it, under the unwrap."""
    page.reference.set_wanted(not page.reference.is_wanted)
