"""The Audit view: each finding beside its two eyes, to correct or dismiss with one key."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QUndoCommand
from PySide6.QtWidgets import QWidget

from iris_core.errors import UserError
from iris_core.project.state import Changes
from iris_core.workflows import auditing, remedies
from iris_core.workflows.auditing import AuditFinding
from iris_core.workflows.inspection import compare_pair
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets.basic import Table, button, column, label, panel, row
from iris_gui.widgets.pair import PairPanel

_HEADER = ("State", "Kind", "Image", "Other", "Distance")
_INVITATION = "Run compares every image with every other, to find misfiled frames, mixed-up sequences and copies."


class _Dismissal(QUndoCommand):
    def __init__(self, session: Session, finding: AuditFinding) -> None:
        super().__init__("Dismiss a finding")
        self._set = partial(auditing.set_dismissed, session.collection, finding)

    def redo(self) -> None:
        self._set(dismissed=True)

    def undo(self) -> None:
        self._set(dismissed=False)


class AuditPage(QWidget):
    opened = Signal(list)  # the name of one image

    def __init__(self, session: Session, go_back: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._comparer = session, Worker(self)
        self.findings: list[AuditFinding] | None = None
        self.states: list[str] = []  # empty for a finding that is still open
        self.summary, self.meaning = label(_INVITATION, wrap=True), label(wrap=True)
        self.table, self.pair = Table(), PairPanel()
        self._correct = button("Correct", partial(session.attempt, self.correct))
        self._dismiss = button("Dismiss (D)", partial(session.attempt, self.dismiss))
        run, back = button("Run", partial(session.attempt, self.run)), button("Back to the frames", go_back)
        for widget in (self.table, self._correct, self._dismiss, run, back):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the page takes every key
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._details = panel(column(self.meaning, row(self._correct, self._dismiss, None), self.pair, None), 10)
        self._details.hide()
        layout = row()
        layout.addWidget(
            panel(column(label("Audit", bold=True), self.summary, self.table, row(run, None, back)), 10), 1
        )
        layout.addWidget(self._details, 1)
        self.setLayout(layout)
        self.pair.opened.connect(lambda image: self.opened.emit([image]))
        self._comparer.failed.connect(self.pair.summary.setText)
        for signal in (session.history.indexChanged, session.applied):
            signal.connect(self._follow_history)

    @property
    def current(self) -> int:
        return self.table.currentIndex().row()

    def run(self) -> None:
        collection = self._session.collection
        self._session.run("Auditing", lambda progress: auditing.audit(collection, progress=progress), self._take)

    def correct(self) -> None:
        session, place, finding = self._session, self.current, self._open_finding()
        session.require_editable()

        def apply(changes: Changes) -> None:
            session.do(remedies.REMEDIES[finding.kind], changes, then=partial(self._go_past, place))

        session.run("Correcting", partial(remedies.remedy, session.collection, finding), apply)

    def dismiss(self) -> None:
        place, finding = self.current, self._open_finding()
        self._session.require_editable()
        self._session.history.push(_Dismissal(self._session, finding))
        self._go_past(place)

    def _open_finding(self) -> AuditFinding:
        if not self.findings or self.states[self.current]:
            raise UserError("No open finding is selected.")
        return self.findings[self.current]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, history = event.key(), self._session.history
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.table.selectRow(self.current + (1 if key == Qt.Key.Key_Down else -1))
        elif event.matches(QKeySequence.StandardKey.Undo):
            self._session.attempt(self._turn, history.undo)
        elif event.matches(QKeySequence.StandardKey.Redo):
            self._session.attempt(self._turn, history.redo)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not event.isAutoRepeat():
            self._session.attempt(self.correct)
        elif key == Qt.Key.Key_D and not event.isAutoRepeat():
            self._session.attempt(self.dismiss)
        else:
            super().keyPressEvent(event)

    def _turn(self, step: Callable[[], None]) -> None:
        self._session.require_editable()
        step()

    def _take(self, findings: list[AuditFinding]) -> None:
        self.findings, self.states = findings, [""] * len(findings)
        self._fill(0)

    def _follow_history(self) -> None:
        """An undone step selects the finding that it opens again."""
        if self.findings:
            before, self.states = self.states, remedies.states_of(self._session.overview, self.findings)
            changed = [place for place, state in enumerate(self.states) if state != before[place]]
            if changed:
                self._fill(changed[0])

    def _go_past(self, place: int) -> None:
        following = (*range(place, len(self.states)), *range(place))
        self.table.selectRow(next((own for own in following if not self.states[own]), place))

    def _fill(self, place: int) -> None:
        findings = self.findings or []
        rows = [
            (state or "open", own.kind, own.image, own.other, own.distance)
            for own, state in zip(findings, self.states, strict=True)
        ]
        self.table.fill(_HEADER, rows)
        self.table.selectionModel().currentRowChanged.connect(self._show_current)
        self.table.selectRow(place)
        self._details.setVisible(bool(findings))
        found = f"{auditing.tally(findings)}; {self.states.count(''):,} still open."
        self.summary.setText(found if findings else "Nothing found: the irises agree with the sequences.")

    def _show_current(self) -> None:
        assert self.findings
        finding, collection = self.findings[self.current], self._session.collection
        self.meaning.setText(remedies.explanation(finding))
        self._correct.setText(f"{remedies.REMEDIES[finding.kind]} (Enter)")
        for action in (self._correct, self._dismiss):
            action.setEnabled(not self.states[self.current])
        frames = [
            collection.frames[image] for image in (finding.image, finding.counterpart) if image in collection.frames
        ]
        self.pair.setVisible(len(frames) == 2)
        if len(frames) == 2:
            self._comparer.request(partial(compare_pair, collection, *frames), self.pair.show_pair, patience=0.06)
