"""The Review menu: learning from accepted frames."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from iris_core.workflows.learning import LearningResult, learn_from_accepted
from iris_core.workflows.learnt import Learnt, adopt, load_learnt, save_learnt, undo_learning
from iris_gui.commands.table import command
from iris_gui.state.session import Session
from iris_gui.widgets.basic import ask, pick_path

_FILES = "What Iris GUI has learnt (*.npz)"


def _adopt(session: Session, learnt: Learnt) -> None:
    adopt(session.collection, learnt)
    session.start_over()


@command("review.learn", "Learn from my corrections", "Ctrl+L", "school-outline", starts_group=True)
def learn(parent: QWidget, session: Session) -> None:
    """Fit the proposals to the accepted frames, and keep the result only if it is better."""
    session.require_editable()

    def finish(result: LearningResult) -> None:
        if result.learnt:
            _adopt(session, result.learnt)
        ask(parent, result.summary)

    session.run("Learning", partial(learn_from_accepted, session.collection), finish)


@command("review.undo-learning", "Undo the last learning")
def undo(session: Session) -> None:
    """Propose as before it. Edited and accepted frames stay as they are."""
    session.require_editable()
    undo_learning(session.collection)
    session.start_over()


@command("review.forget", "Propose by the network alone")
def forget(session: Session) -> None:
    """Drop what was learnt, and the clustering method. Edited and accepted frames stay as they are."""
    session.require_idle()
    _adopt(session, Learnt())


@command("review.save-learnt", "Save what was learnt…")
def save(parent: QWidget, session: Session) -> None:
    """For another project. The file holds numbers, and no code or picture."""

    def write(path: str) -> None:
        session.run(
            "Saving", lambda _: save_learnt(session.collection, path), lambda _: session.notice.emit(f"Saved {path}.")
        )

    dialog = QFileDialog(parent, "Save what was learnt", filter=_FILES)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("npz")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda path: session.attempt(write, path))
    dialog.open()


@command("review.load-learnt", "Use what another project learnt…")
def load(parent: QWidget, session: Session) -> None:
    """Propose by a file that was saved there."""
    session.require_editable()

    def read(path: str) -> None:
        session.run("Loading", lambda _: load_learnt(session.collection, path), partial(_adopt, session))

    pick_path(parent, "Use what another project learnt", lambda path: session.attempt(read, path), _FILES)
