"""An open collection as the window sees it: the current frame, its sequence's results, and the undo history."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ParamSpec, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoStack

from iris_core.choice.verdicts import Verdict
from iris_core.dataset.content import FileChangedError
from iris_core.dataset.frames import Frame, Sequence
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.model.problems import Finding, Problem, describe
from iris_core.progress import Progress
from iris_core.project.results import Comparison
from iris_core.project.state import Changes, FrameState
from iris_core.workflows import review
from iris_core.workflows.applying import Applied, apply_changes, is_quick
from iris_core.workflows.grouping import grouping_notice
from iris_core.workflows.overview import Overview
from iris_gui.state.judging import Judging
from iris_gui.state.reading import ReadAhead, Shown, read
from iris_gui.state.steps import Step
from iris_gui.state.workers import Task, Worker

T = TypeVar("T")
P = ParamSpec("P")

_PATIENCE, _TASK_PATIENCE = 0.04, 0.02  # seconds: for a frame, and for work that may well be long
_LOOK_AGAIN_MS = 2000  # between looks at whether the files on screen have changed


class Session(QObject):
    moved = Signal()  # to another frame
    loaded = Signal()  # `shown` changed
    compared = Signal()  # `comparison` changed
    worked = Signal()  # a person's work, or a summary, changed
    applied = Signal()  # a step was done, undone or redone
    reanalysing = Signal()  # the sequences or the settings changed
    notice = Signal(str)
    failed = Signal(str)

    def __init__(self, overview: Overview, parent: QObject) -> None:
        super().__init__(parent)
        self.overview, self.collection = overview, overview.collection
        self.listing = overview.sequences  # as filtered and sorted
        self._surveyed: Overview | None = None  # made ready by long work that changed the sequences
        self.history = QUndoStack(self)
        self._chose_blind = bool(self.collection.recall("blind"))
        self.shown: Shown | None = None  # None while loading, and for an unreadable file
        self.unreadable = ""
        self._grouping_told = (False, False)
        self._table_stamps = self.collection.table_stamps()
        self._settings = self.collection.settings  # those that the verdicts are for
        self._place_at(self.collection.recall("place", ""))
        self.judging = Judging(overview, self.sequence, self)
        self.analysis, self.task = self.judging.analysis, Task(self)
        self._loader, self._watcher = Worker(self), Worker(self)
        self.ahead = ReadAhead(self.collection, self._is_blind, self)
        self._resting = QTimer(self, interval=700, singleShot=True)
        self._resting.timeout.connect(self._remember_place)
        self._watch = QTimer(self, interval=_LOOK_AGAIN_MS)
        self._watch.timeout.connect(self.look_again)
        self.judging.compared.connect(self.compared)
        self.judging.updated.connect(self.worked)
        self.judging.failed.connect(self.notice)
        self._loader.failed.connect(self.notice)
        self.task.failed.connect(self.failed)
        self.task.ended.connect(self._resume)
        self.analysis.ended.connect(self._follow_groups)

    def _place_at(self, image: str) -> None:
        """At the first frame if there is no such image."""
        self.sequence = self.overview.sequence_of.get(image, self.overview.sequences[0])
        self.index = _index_in(self.sequence, image)
        self.frame = self.sequence.frames[self.index]

    def start(self) -> None:
        self._load(patience=0)  # building the panels has taken long enough
        self.moved.emit()
        self._watch.start()
        # After the first paint, which workers starting up would delay.
        QTimer.singleShot(50, self, self._resume)
        QTimer.singleShot(50, self, self.judging.compare)

    def end(self, *, discard_unsaved: bool = False) -> None:
        """Raises `UserError`, and goes on, if work cannot be saved. Else the collection is left to be closed."""
        if not self.task.can_cancel:
            self.task.hurry(None)
        self._remember_place()
        if not discard_unsaved:
            self.collection.store.require_saved()
        self.ahead.stop()
        for timer in (self._watch, self._resting):
            timer.stop()
        self.judging.stop()
        self.task.cancel()
        for worker in self.findChildren(Worker):
            worker.forget()

    @property
    def is_settled(self) -> bool:
        """Nothing that the panels show is still on its way."""
        return self.judging.is_settled and not (self._loader.is_busy or self.task.is_busy)

    @property
    def comparison(self) -> Comparison | None:
        return self.judging.comparison

    @property
    def verdict(self) -> Verdict | None:
        verdicts = self.overview.verdicts.get(self.sequence)
        return verdicts[self.index] if verdicts else None

    def go(self, image: str) -> None:
        if image == self.frame.image or image not in self.overview.sequence_of:
            return
        left = self.sequence
        self._place_at(image)
        self.collection.end_visit()
        if self.sequence is not left:
            self.judging.comparison = None
        self._load()
        if self.sequence is not left:
            self.judging.enter(self.sequence)
        self.moved.emit()
        self._resting.start()

    @property
    def blind(self) -> bool:
        return self._is_blind(self.frame)

    def _is_blind(self, frame: Frame) -> bool:
        return self._chose_blind or self.collection.must_be_blind(frame)

    def set_blind(self, blind: bool) -> None:
        if self.collection.must_be_blind(self.frame):
            raise UserError("This sequence was shared out to be marked blind.")
        self._chose_blind = blind
        self.collection.remember("blind", blind)
        self._load()

    def configure(self, **changes: Any) -> None:
        self.require_idle()
        self.collection.configure(**changes)
        self.start_over()

    def configure_in_background(self, title: str, **changes: Any) -> None:
        """For settings that regroup the frames, or that name someone's code or scores."""
        self.run(title, lambda progress: self.collection.configure(**changes))

    def require_loaded(self) -> Frame:
        """Loading reads the file, so a change to this frame then waits for no disk."""
        if self.shown is None and not self.unreadable:
            raise UserError("The frame is still loading.")
        return self.frame

    def require_shown(self) -> Shown:
        """Nobody can judge or mark a picture that they have not seen."""
        self.require_loaded()
        if self.shown is None:
            raise UserError(f"This file is {self.unreadable}.")
        return self.shown

    def require_idle(self) -> None:
        if self.task.is_busy:
            raise UserError(f"{self.task.meter.stage}: wait for it to finish, or cancel it. You can browse meanwhile.")

    def require_editable(self) -> None:
        self.require_idle()
        if self.collection.read_only:
            raise UserError("Another window is editing this project, so here it is read-only.")

    def attempt(self, action: Callable[P, object], *arguments: P.args, **options: P.kwargs) -> None:
        """Make a refusal a notice."""
        try:
            action(*arguments, **options)
        except UserError as error:
            self.notice.emit(str(error))

    def run(self, title: str, work: Callable[[Progress], T], done: Callable[[T], object] = id) -> None:
        """Long work. Edits wait until it ends, so that it sees one state of the project."""

        def work_and_survey(progress: Progress) -> T:
            result = work(progress)
            if self.collection.sequences is not self.overview.sequences:
                self._surveyed = Overview(self.collection)
            return result

        self.require_idle()
        self.analysis.cancel()
        self.task.start(title, work_and_survey, done, patience=_TASK_PATIENCE)

    def change(self, title: str, changes: Callable[[Progress], Changes]) -> None:
        """One step of the undo history, for changes that take reading or computing."""
        self.require_editable()
        self.run(title, changes, partial(self.do, title))

    def edit(self, title: str, annotation: Annotation) -> None:
        shown = self.require_shown()
        if annotation != shown.annotation:
            self.require_editable()
            changes = review.edit(self.collection, shown.frame, annotation)
            self.do(title, changes, shown=replace(shown, annotation=annotation))

    def edit_in_background(self, title: str, edited: Callable[[], Annotation]) -> None:
        """For an edit that runs a network. The frame counts as loading meanwhile, and leaving it drops the edit."""
        shown = self.require_shown()
        self.require_editable()

        def finish(annotation: Annotation) -> None:
            self._show(shown)
            self.edit(title, annotation)

        self.shown = None
        self._loader.request(edited, finish, patience=_PATIENCE)

    def do(
        self,
        title: str,
        changes: Changes,
        *,
        merges: bool = False,
        shown: Shown | None = None,
        place: str = "",
        then: Callable[[], object] = bool,
    ) -> None:
        """One step of the undo history. `shown` spares loading what is in hand. Undo goes to the image `place`.

        Large changes are made in the background, so whatever depends on them belongs in `then`.
        """
        self.require_editable()
        if self.collection.sequences is not self.overview.sequences:  # the work that made the changes regrouped too
            self.start_over()
        if not changes:
            then()
            return
        self.collection.keeps_groups = True
        image = place or (self.frame.image if self.frame.image in changes else next(iter(changes)))

        def record(inverse: Changes) -> None:
            self.history.push(Step(title, inverse, image, self._turn, merges=merges))
            then()

        self._apply(changes, shown, record)

    def _turn(self, changes: Changes, image: str, keep: Callable[[Changes], None]) -> None:
        self.go((self.collection.image_now(changes[image]) or self.frame.image) if image in changes else image)
        self._apply(changes, None, keep)

    def _apply(self, changes: Changes, shown: Shown | None, keep: Callable[[Changes], None]) -> None:
        """`keep` gets the changes that undo these."""
        before = self.collection.state(self.frame)

        def finish(applied: Applied) -> None:
            self._take(applied, before, shown)
            keep(applied.inverse)
            self.applied.emit()

        if is_quick(self.collection, changes):
            finish(apply_changes(self.overview, changes))
        else:
            self.analysis.cancel()
            self.task.see_through("Changing", partial(apply_changes, self.overview, changes), finish)

    def _take(self, applied: Applied, before: FrameState, shown: Shown | None) -> None:
        if applied.overview:
            self._take_overview(applied.overview)
            return
        has_other_marks = self.collection.state(self.frame).annotation != before.annotation
        if shown:
            self.shown = shown
            self.loaded.emit()
        elif has_other_marks or self.blind or not applied.affected.issubset(applied.inverse):
            self._load()
        self.judging.outdate({self.overview.sequence_of[image] for image in applied.affected})
        self.worked.emit()

    def start_over(self) -> None:
        """After the collection's files, sequences or settings have changed."""
        overview, self._surveyed = self._surveyed or self.overview, None
        if overview.sequences is not self.collection.sequences:
            overview = Overview(self.collection)
        overview.forget_verdicts()
        self._settings = self.collection.settings
        self._take_overview(overview)

    def _take_overview(self, overview: Overview) -> None:
        self.overview = overview
        self._place_at(self.frame.image)
        self._table_stamps = self.collection.table_stamps()
        self.judging.start_over(self.overview, self.sequence)
        self.reanalysing.emit()
        self._load()
        self._resume()
        self.judging.compare()
        self.moved.emit()

    def _resume(self) -> None:
        """Long work may have changed the settings or found that files changed, even if it was then cancelled."""
        if self.task.is_busy:
            return
        if self.collection.sequences is not self.overview.sequences or self.collection.settings != self._settings:
            self.start_over()
        else:
            self.judging.analyse()

    def _follow_groups(self) -> None:
        """Analysis may have grouped the frames by iris, or found that it could. Each is said once."""
        if self.collection.sequences is not self.overview.sequences and not self.task.is_busy:
            self.start_over()
        if self.collection.has_groups_waiting:
            notice = "The irises suggest other sequences. Review → Group by iris takes them, as does the next opening."
        else:
            notice = grouping_notice(self.collection) if self.collection.eyes_by_iris else ""
        if notice and self._grouping_told != (self.collection.has_groups_waiting, bool(self.collection.eyes_by_iris)):
            self._grouping_told = self.collection.has_groups_waiting, bool(self.collection.eyes_by_iris)
            self.notice.emit(notice)

    def look_again(self) -> None:
        """Notice if this sequence's files, or the researcher's own tables, have changed on disk."""
        collection, frames = self.collection, self.sequence.frames

        def react(found: tuple[bool, list[str]]) -> None:
            files_changed, table_stamps = found
            if files_changed:
                self._rescan()
            elif table_stamps != self._table_stamps and not self.task.is_busy:
                self.start_over()

        if not (self.task.is_busy or self._watcher.is_busy):
            self._watcher.request(lambda: (collection.have_files_changed(frames), collection.table_stamps()), react)

    def _rescan(self) -> None:
        if not self.task.is_busy:
            self.notice.emit("Files have changed on disk, so the folder is listed again.")
            self.run("Listing", self.collection.rescan)

    def _load(self, patience: float = _PATIENCE) -> None:
        self.shown, self.unreadable = None, ""
        if shown := self.ahead.take(self.frame):
            self._loader.forget()
            self._show(shown)
            return
        self._loader.request(partial(read, self.collection, self.frame, self.blind), self._show, patience=patience)
        if self._loader.is_busy:
            self.loaded.emit()

    def _show(self, result: Shown | UserError) -> None:
        if isinstance(result, Shown):
            self.shown, self.unreadable = result, ""
        else:
            self.shown, self.unreadable = None, describe([Finding(Problem.UNREADABLE, str(result))])
        self.loaded.emit()
        if isinstance(result, FileChangedError):
            QTimer.singleShot(0, self, self.look_again)
        if self.index + 1 < len(self.sequence.frames):
            self.ahead.expect(self.sequence.frames[self.index + 1])

    def _remember_place(self) -> None:
        if not self.collection.saving_failure:  # or it would count as unsaved work
            self.collection.remember("place", self.frame.image)


def _index_in(sequence: Sequence, image: str) -> int:
    return next((index for index, frame in enumerate(sequence.frames) if frame.image == image), 0)
