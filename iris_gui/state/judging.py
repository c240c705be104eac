"""Keeps every sequence's verdicts true to its frames: those on screen first, and the rest in the background."""

import time
from collections import deque
from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from iris_core.choice.verdicts import Verdict
from iris_core.dataset.frames import Sequence
from iris_core.progress import Progress
from iris_core.project.results import Comparison
from iris_core.workflows.batch import analyse_all
from iris_core.workflows.overview import Overview
from iris_gui.state.workers import Task, Worker

_SHORT = 32  # a sequence of up to this many frames is compared without waiting for the background analysis
_SLICE_SECONDS = 0.02  # of each tick of the clock, for taking in verdicts


class Judging(QObject):
    compared = Signal()  # `comparison` changed
    updated = Signal()  # a sequence's verdicts changed
    failed = Signal(str)

    def __init__(self, overview: Overview, current: Sequence, parent: QObject) -> None:
        super().__init__(parent)
        self._overview, self._collection, self._current = overview, overview.collection, current
        self.comparison: Comparison | None = None
        self.analysis = Task(self)
        self._comparer, self._catching_up = Worker(self), Worker(self)
        self._outdated: dict[Sequence, None] = {}  # changed since they were last judged, oldest first
        self._changed: set[Sequence] = set()  # since the background analysis began, whose word on them may be stale
        self._judged: deque[tuple[Sequence, list[Verdict]]] = deque()
        self._clock = QTimer(self, interval=100)
        self._clock.timeout.connect(self._take_verdicts)
        self._clock.start()
        for worker in (self._comparer, self._catching_up, self.analysis):
            worker.failed.connect(self.failed)

    @property
    def is_settled(self) -> bool:
        return self.comparison is not None and not (self._comparer.is_busy or self._catching_up.is_busy)

    def stop(self) -> None:
        self._clock.stop()
        self.analysis.cancel()

    def start_over(self, overview: Overview, current: Sequence) -> None:
        """After the sequences or the settings have changed."""
        self._overview, self._current, self.comparison = overview, current, None
        for sequence in self._outdated.keys() & overview.numbers.keys():
            overview.update(sequence, None)
        self._outdated.clear()
        self._judged = deque()
        for worker in (self._comparer, self._catching_up):
            worker.forget()

    def enter(self, sequence: Sequence) -> None:
        left, self._current, self.comparison = self._current, sequence, None
        self._comparer.forget()
        if left in self._outdated:
            self._overview.update(left, None)
        self.compare()
        self._catch_up()

    def outdate(self, sequences: Iterable[Sequence]) -> None:
        """The sequence on screen keeps its verdicts until the new ones come, which spares a flicker."""
        for sequence in sequences:
            is_current = sequence is self._current
            self._overview.update(sequence, self._overview.verdicts.get(sequence) if is_current else None)
            self._outdated[sequence] = None
            self._changed.add(sequence)
        self.compare()
        self._catch_up()

    def compare(self) -> None:
        sequence = self._current
        if self.comparison is None:
            self.compared.emit()
        is_analysed = sequence in self._overview.verdicts
        if len(sequence.frames) <= _SHORT or is_analysed:
            self._comparer.request(partial(self._collection.compare, sequence), self._take_comparison)

    def _take_comparison(self, comparison: Comparison) -> None:
        self._outdated.pop(comparison.sequence, None)
        self._overview.update(comparison.sequence, comparison.verdicts)
        self.comparison = comparison
        self.compared.emit()
        self.updated.emit()

    def _catch_up(self) -> None:
        """Each call replaces the last request, so what arrives was computed after the latest change."""
        self._catching_up.forget()
        waiting = (own for own in self._outdated if own is not self._current or not self._comparer.is_busy)
        if sequence := next(waiting, None):
            self._catching_up.request(partial(self._collection.verdicts, sequence), partial(self._caught_up, sequence))

    def _caught_up(self, sequence: Sequence, verdicts: list[Verdict]) -> None:
        self._outdated.pop(sequence, None)
        self._overview.update(sequence, verdicts)
        if sequence is self._current:
            self.compare()
        self._catch_up()
        self.updated.emit()

    def analyse(self) -> None:
        """Start the background analysis, or start it again."""
        if not self._clock.isActive():
            return
        judged = self._judged = deque()  # a run that is still stopping keeps the old one
        self._changed = set()

        def analyse(progress: Progress) -> None:
            analyse_all(
                self._collection,
                progress=progress,
                focus=lambda: self._overview.numbers.get(self._current, 0),
                judged=lambda sequence, verdicts: judged.append((sequence, verdicts)),
            )

        self.analysis.start("Analysing", analyse)

    def _take_verdicts(self) -> None:
        if not self._judged:
            return
        deadline = time.monotonic() + _SLICE_SECONDS
        while self._judged and time.monotonic() < deadline:
            sequence, verdicts = self._judged.popleft()
            if sequence not in self._changed and sequence in self._overview.numbers:
                self._overview.update(sequence, verdicts)
        if self.comparison is None and not self._comparer.is_busy:
            self.compare()
        self.updated.emit()
