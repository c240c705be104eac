"""An open collection as the window sees it: the current frame, its sequence's results, and the undo history."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from iris_core.choice.verdicts import Verdict
from iris_core.dataset.frames import Frame, Sequence
from iris_core.dataset.pictures import Picture
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.progress import Progress
from iris_core.project.collection import Collection, Comparison
from iris_core.project.work import Changes
from iris_core.workflows import review
from iris_core.workflows.batch import analyse_all
from iris_core.workflows.overview import Overview
from iris_gui.workers import Task, Worker

T = TypeVar("T")

_PATIENCE = 0.06  # seconds
_SHORT = 32  # a sequence of up to this many frames is compared without waiting for the background analysis


@dataclass(frozen=True)
class Shown:
    frame: Frame
    picture: Picture
    annotation: Annotation


class Session(QObject):
    moved = Signal()  # to another frame
    loaded = Signal()  # `shown` changed
    compared = Signal()  # `comparison` changed
    worked = Signal()  # a person's work, or a summary, changed
    reanalysing = Signal()  # the sequences or the settings changed
    notice = Signal(str)
    failed = Signal(str)

    def __init__(self, overview: Overview, parent: QObject) -> None:
        super().__init__(parent)
        self.overview, self.collection = overview, overview.collection
        self.listing = overview.sequences  # as filtered and sorted
        self.history = QUndoStack(self)
        self.blind = bool(self.collection.store.settings.get("blind"))
        self.shown: Shown | None = None  # None while loading, and for an unreadable file
        self.unreadable = ""
        self.comparison: Comparison | None = None
        self.analysis, self.task = Task(self), Task(self)
        self._loader, self._prefetcher, self._comparer = Worker(self), Worker(self), Worker(self)
        self._judged: deque[tuple[Sequence, list[Verdict]]] = deque()
        self._clock = QTimer(self, interval=100)
        self._clock.timeout.connect(self._take_verdicts)
        self._resting = QTimer(self, interval=700, singleShot=True)
        self._resting.timeout.connect(self._remember_place)
        for worker in (self._loader, self._comparer, self.analysis):
            worker.failed.connect(self.notice)
        self.task.failed.connect(self.failed)
        self.task.ended.connect(self._analyse)
        first = overview.sequences[0].frames[0]
        self.frame = self.collection.frames.get(self.collection.store.settings.get("place", ""), first)
        self.sequence = overview.sequence_of[self.frame.image]
        self.index = self.sequence.frames.index(self.frame)

    def start(self) -> None:
        self._load(patience=0.3)
        self.moved.emit()
        self._clock.start()
        # After the first paint, which workers starting up would delay.
        QTimer.singleShot(50, self, self._analyse)
        QTimer.singleShot(50, self, self._compare)

    def close(self, *, discard_unsaved: bool = False) -> None:
        self._remember_place()
        self.collection.close(discard_unsaved=discard_unsaved)
        for timer in (self._clock, self._resting):
            timer.stop()
        for task in (self.analysis, self.task):
            task.cancel()
        for worker in self.findChildren(Worker):
            worker.forget()

    @property
    def is_settled(self) -> bool:
        """Nothing that the panels show is still on its way."""
        return self.comparison is not None and not (self._loader.is_busy or self._comparer.is_busy or self.task.is_busy)

    @property
    def verdict(self) -> Verdict | None:
        verdicts = self.overview.verdicts.get(self.sequence)
        return verdicts[self.index] if verdicts else None

    def go(self, image: str) -> None:
        sequence, frame = self.overview.sequence_of[image], self.collection.frames[image]
        if (sequence, frame) == (self.sequence, self.frame):
            return
        entered = sequence is not self.sequence
        self.frame, self.sequence, self.index = frame, sequence, sequence.frames.index(frame)
        if entered:
            self.comparison = None
        self._load()
        if entered:
            self._compare()
        self.moved.emit()
        self._resting.start()

    def set_blind(self, blind: bool) -> None:
        self.blind = blind
        self.collection.store.set("blind", blind)
        self._load()

    def configure(self, **changes: Any) -> None:
        self.require_idle()
        self.collection.configure(**changes)
        self._start_over()

    def require_shown(self) -> Shown:
        """Nobody can judge or mark a picture that they have not seen."""
        if self.shown is None:
            raise UserError(f"This file is {self.unreadable}." if self.unreadable else "The frame is still loading.")
        return self.shown

    def require_idle(self) -> None:
        if self.task.is_busy:
            raise UserError(f"{self.task.meter.stage}: wait for it to finish, or cancel it. You can browse meanwhile.")

    def require_editable(self) -> None:
        self.require_idle()
        if self.collection.store.read_only:
            raise UserError("Another window is editing this project, so here it is read-only.")

    def run(self, title: str, work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        """Long work. Edits wait until it ends, so that it sees one state of the project."""
        self.require_idle()
        self.analysis.cancel()
        self.task.start(title, work, done, patience=_PATIENCE)

    def edit(self, title: str, annotation: Annotation) -> None:
        shown = self.require_shown()
        if annotation != shown.annotation:
            self.require_editable()
            changes = review.edit(self.collection, shown.frame, annotation)
            self.history.push(_Step(self, title, changes, replace(shown, annotation=annotation)))

    def do(self, title: str, changes: Changes, *, merges: bool = False) -> None:
        """One step of the undo history. Steps that `merge` join the last one, as typing does."""
        self.require_editable()
        if changes:
            self.history.push(_Step(self, title, changes, merges=merges))

    def apply(self, changes: Changes, shown: Shown | None) -> Changes:
        """For the history's steps. `shown` spares loading again what is already in hand."""
        before = self.collection.work(self.frame)
        inverse = self.collection.apply(changes)
        if self.collection.sequences is not self.overview.sequences:
            self._start_over()
            return inverse
        touched = {self.overview.sequence_of[image] for image in changes}
        for sequence in touched:
            self.overview.update(sequence, self.overview.verdicts.get(sequence) if sequence is self.sequence else None)
        after = self.collection.work(self.frame)
        if shown:
            self.shown = shown
            self.loaded.emit()
        elif before.annotation != after.annotation or self.blind:
            self._load()
        self._compare()
        if touched - {self.sequence}:
            self._analyse()
        self.worked.emit()
        return inverse

    def _start_over(self) -> None:
        if self.collection.sequences is self.overview.sequences:
            for sequence in list(self.overview.verdicts):
                self.overview.update(sequence, None)
        else:
            self.overview = Overview(self.collection)
            self.sequence = self.overview.sequence_of[self.frame.image]
            self.index = self.sequence.frames.index(self.frame)
        self.comparison = None
        self.reanalysing.emit()
        self._analyse()
        self._load()
        self._compare()
        self.moved.emit()

    def _load(self, patience: float = _PATIENCE) -> None:
        self.shown, self.unreadable = None, ""
        self._loader.request(partial(_read, self.collection, self.frame, self.blind), self._show, patience=patience)
        if self._loader.is_busy:
            self.loaded.emit()

    def _show(self, result: Shown | str) -> None:
        self.shown, self.unreadable = (None, result) if isinstance(result, str) else (result, "")
        self.loaded.emit()
        for upcoming in self.sequence.frames[self.index + 1 : self.index + 2]:
            self._prefetcher.request(partial(_read, self.collection, upcoming, self.blind))

    def _compare(self) -> None:
        sequence = self.sequence
        if self.comparison is None:
            self.compared.emit()
        if len(sequence.frames) <= _SHORT or sequence in self.overview.verdicts:
            self._comparer.request(partial(self.collection.compare, sequence), self._take_comparison)

    def _take_comparison(self, comparison: Comparison) -> None:
        if comparison.sequence in self.overview.numbers:
            self.overview.update(comparison.sequence, comparison.verdicts)
        if comparison.sequence is self.sequence:
            self.comparison = comparison
            self.compared.emit()
            self.worked.emit()

    def _analyse(self) -> None:
        if self.task.is_busy or not self._clock.isActive():
            return
        judged = self._judged = deque()  # a run that is still stopping keeps the old one

        def analyse(progress: Progress) -> None:
            analyse_all(
                self.collection,
                progress=progress,
                focus=lambda: self.overview.numbers.get(self.sequence, 0),
                judged=lambda sequence, verdicts: judged.append((sequence, verdicts)),
            )

        self.analysis.start("Analysing", analyse)

    def _take_verdicts(self) -> None:
        if not self._judged:
            return
        deadline = time.monotonic() + 0.02
        while self._judged and time.monotonic() < deadline:
            sequence, verdicts = self._judged.popleft()
            if sequence not in self.overview.verdicts:  # what is there already may be newer
                self.overview.update(sequence, verdicts)
        if self.comparison is None and not self._comparer.is_busy:
            self._compare()
        self.worked.emit()

    def _remember_place(self) -> None:
        if not self.collection.store.failure:
            self.collection.store.set("place", self.frame.image)


def _read(collection: Collection, frame: Frame, blind: bool) -> Shown | str:
    """Or why the file cannot be read."""
    try:
        picture = collection.picture(frame)
    except UserError as error:
        return f"unreadable: {error}"
    return Shown(frame, picture, review.starting_point(collection, frame, blind=blind))


class _Step(QUndoCommand):
    def __init__(
        self, session: Session, title: str, changes: Changes, shown: Shown | None = None, *, merges: bool = False
    ) -> None:
        super().__init__(title)
        self._session, self._shown, self._merges = session, shown, merges
        self._changes, self._inverse = changes, changes
        self._image = session.frame.image if session.frame.image in changes else next(iter(changes))
        self._is_new = True

    def redo(self) -> None:
        if not self._is_new:
            self._session.go(self._image)
        self._inverse = self._session.apply(self._changes, self._shown)
        self._shown, self._is_new = None, False

    def undo(self) -> None:
        self._session.go(self._image)
        self._session.apply(self._inverse, None)

    def id(self) -> int:
        return 1 if self._merges else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Step) or (other._image, other.text()) != (self._image, self.text()):
            return False
        self._changes = other._changes
        return True
