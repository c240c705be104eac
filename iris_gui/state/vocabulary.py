"""The project's own classes and tags, as the window knows them."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from iris_core.model.vocabulary import OwnClass, Tag, Vocabulary
from iris_core.workflows.search import vocabulary_of
from iris_gui.state.session import Session


class OwnTerms(QObject):
    """Those in the project's lists, and any others that have turned up on its frames, as after an import."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._listed = self.vocabulary = vocabulary_of(session.collection)
        session.loaded.connect(self._look)
        session.worked.connect(self._look)

    def set(self, vocabulary: Vocabulary) -> None:
        self._session.require_editable()
        for name, entries in vocabulary.to_stored().items():
            self._session.collection.remember(name, entries)
        self._look()

    def _look(self) -> None:
        session, listed = self._session, vocabulary_of(self._session.collection)
        known = self.vocabulary if listed == self._listed else listed
        self._listed = listed
        for layer in session.shown.annotation.layers if session.shown else ():
            if all(own.name != layer.name for own in known.classes):
                found = OwnClass(layer.name, known.next_colour, hides_iris=layer.hides_iris)
                known = replace(known, classes=(*known.classes, found))
        for name in session.collection.state(session.frame).tags:
            if all(own.name != name for own in known.tags):
                known = replace(known, tags=(*known.tags, Tag(name)))
        if known != self.vocabulary:
            self.vocabulary = known
            self.changed.emit()
