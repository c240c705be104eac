"""The Go menu."""

from PySide6.QtWidgets import QWidget

from iris_core.display.numbering import frame_numbers
from iris_core.errors import UserError
from iris_gui.commands.table import command
from iris_gui.dialogs.form import Form
from iris_gui.state.navigation import Navigator
from iris_gui.state.session import Session
from iris_gui.views.review import ReviewPage
from iris_gui.widgets.basic import spin


@command("go.next-frame", "Next frame", "D Right", "chevron-right", repeats=True)
def next_frame(navigator: Navigator) -> None:
    """On into the next sequence after the last."""
    navigator.step(1)


@command("go.previous-frame", "Previous frame", "A Left", "chevron-left", repeats=True)
def previous_frame(navigator: Navigator) -> None:
    """Back into the previous sequence before the first."""
    navigator.step(-1)


@command("go.next-sequence", "Next sequence", "Down", repeats=True)
def next_sequence(navigator: Navigator) -> None:
    """In the order of the list."""
    navigator.step_sequence(1)


@command("go.previous-sequence", "Previous sequence", "Up", repeats=True)
def previous_sequence(navigator: Navigator) -> None:
    """In the order of the list."""
    navigator.step_sequence(-1)


@command("go.frame", "Go to frame…", "Ctrl+G")
def to_frame(parent: QWidget, session: Session, navigator: Navigator) -> None:
    """By its number in this sequence."""
    numbers = frame_numbers(session.sequence)
    number = spin(min(numbers), max(numbers), numbers[session.index])

    def go() -> None:
        number.interpretText()
        navigator.to_number(number.value())

    dialog = Form(parent, "Go to frame", "Go", go)
    dialog.fields.addRow("Frame", number)
    dialog.open()
    number.setFocus()
    number.selectAll()


def _is_playing(navigator: Navigator) -> bool:
    return navigator.is_playing


@command("go.play", "Play", "Shift+Space", "play", checked=_is_playing)
def play(navigator: Navigator) -> None:
    """Run through the sequence, or the selected frames, or stop."""
    if navigator.is_playing:
        navigator.stop()
    else:
        navigator.play()


@command("go.problem", "Next problem", "Shift+N", "alert", starts_group=True, repeats=True)
def problem(navigator: Navigator) -> None:
    """The next frame that has a problem and is not rejected, or that is disputed."""
    navigator.to_problem()


@command("go.doubtful", "Most doubtful frame", "N", "help-rhombus-outline")
def doubtful(navigator: Navigator) -> None:
    """The unreviewed frame that most likely needs correcting."""
    navigator.to_doubtful()


@command("go.chosen", "Chosen frame", "H", "star")
def chosen(session: Session) -> None:
    """This sequence's choice."""
    if not (winners := session.overview.chosen(session.sequence)):
        raise UserError("This sequence has no choice.")
    session.go(session.sequence.frames[min(winners, key=lambda index: abs(index - session.index))].image)


def _steps_by_choice(navigator: Navigator) -> bool:
    return navigator.selections_only


@command(
    "go.selections-only",
    "Selections only",
    "Ctrl+Shift+H",
    "star-box-multiple-outline",
    checked=_steps_by_choice,
)
def selections_only(session: Session, navigator: Navigator) -> None:
    """Step from each chosen frame to the next."""
    navigator.selections_only = not navigator.selections_only
    if navigator.selections_only:
        navigator.enter(session.sequence)


@command("go.find", "Search", "Ctrl+F", "magnify")
def find(page: ReviewPage) -> None:
    """In the sequences' names, and the frames' notes, authors and tags."""
    page.enlarge(wanted=False)
    page.sequences.search.setFocus()
