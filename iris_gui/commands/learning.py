"""The Review menu: learning from accepted frames."""

from functools import partial

from PySide6.QtWidgets import QWidget

from iris_core.workflows.learning import Lesson, learn_from_accepted
from iris_gui.commands.table import command
from iris_gui.state.session import Session
from iris_gui.widgets.basic import ask


@command("review.learn", "Learn from my corrections", "Ctrl+L", "school-outline")
def learn(parent: QWidget, session: Session) -> None:
    """Fit the proposals to the accepted frames, and keep the result only if it is better."""
    session.require_editable()

    def finish(lesson: Lesson) -> None:
        if lesson.is_better:
            session.configure(habits=lesson.habits.to_json(), clustering=None)
        result = (
            "Proposals now follow your labelling." if lesson.is_better else "That is no better, so nothing has changed."
        )
        ask(
            parent,
            f"Fitted to {lesson.fitted} accepted frames. On {lesson.tested} others, {lesson.error_before:.2%} of the "
            f"ring was wrong before, and {lesson.error_after:.2%} after.\n\n{result}",
        )

    session.run("Learning", partial(learn_from_accepted, session.collection), finish)


@command("review.forget", "Propose by the network alone")
def forget(session: Session) -> None:
    """Drop what was learnt, and the clustering method. Edited and accepted frames stay as they are."""
    session.configure(habits="", networks="", clustering=None)
