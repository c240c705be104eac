"""The current frame in words and numbers, and its note."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QLineEdit, QScrollArea

from iris_core.errors import UserError
from iris_core.methods.quality import SCALES
from iris_core.workflows import review
from iris_gui.state.session import Session
from iris_gui.widgets import theme
from iris_gui.widgets.basic import column, label, panel


class Details(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._session = session
        self.state, self.choice, self.problem = label(bold=True, wrap=True), label(wrap=True), label(wrap=True)
        _warn(self.problem, warns=True)
        self.note = QLineEdit(placeholderText="Note on this frame", readOnly=session.collection.read_only)
        self.note.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._values = {name: label() for name in SCALES}
        grid = QGridLayout()
        grid.setVerticalSpacing(1)
        grid.setHorizontalSpacing(14)
        grid.setColumnStretch(0, 1)
        for line, (name, scale) in enumerate(SCALES.items()):
            advice = label(scale.recommended, muted=True)
            advice.setToolTip("The range that ISO/IEC 29794-6 recommends")
            self._values[name].setAlignment(Qt.AlignmentFlag.AlignRight)
            for place, cell in enumerate((label(scale.title, muted=True), self._values[name], advice)):
                grid.addWidget(cell, line, place)
        self.setWidget(panel(column(self.state, self.problem, self.choice, self.note, grid, None)))
        for signal in (session.moved, session.worked):
            signal.connect(self._refresh)
        self.note.textEdited.connect(self._store_note)

    def _refresh(self) -> None:
        session = self._session
        work, verdict = session.collection.state(session.frame), session.verdict
        state = session.collection.review(session.frame)
        parts = ["Edited" if work.edited and state == "proposed" else state.capitalize()]
        if verdict:
            numbers = (
                ("quality", verdict.quality, ".0f"),
                ("score", verdict.score, ".3f"),
                ("doubt", verdict.doubt, ".0%"),
            )
            parts += [f"{name} {value:{style}}" for name, value, style in numbers if value is not None]
        self.state.setText(" · ".join(parts))
        problem = verdict.problem if verdict else ""
        self.problem.setText(f"{problem[:1].upper()}{problem[1:]}.")
        self.problem.setVisible(bool(problem))
        self.choice.setText(self._choice_text())
        if self.note.text() != work.note:
            self.note.setText(work.note)
        measures = session.comparison.analyses[session.index].measures if session.comparison else None
        for name, cell in self._values.items():
            value = getattr(measures, name, None)
            poor = value is not None and not SCALES[name].admits(value)
            cell.setText("–" if value is None else f"{'▲ ' * poor}{value:.1f}")
            _warn(cell, warns=poor)

    def _choice_text(self) -> str:
        session = self._session
        own, verdicts = session.verdict, session.overview.verdicts.get(session.sequence, [])
        if own is None or own.chosen:
            return own.reason if own else ""
        rivals = [
            f"Frame {number} is chosen: {other.grounds}."
            for number, other in enumerate(verdicts, 1)
            if other.chosen and other.group == own.group
        ]
        return " ".join([own.reason, *rivals]).strip()

    def _store_note(self, text: str) -> None:
        session = self._session
        try:
            session.do("Note", review.set_note(session.collection, session.require_loaded(), text), merges=True)
        except UserError as error:
            session.notice.emit(str(error))
            self._refresh()


def _warn(cell: QLabel, *, warns: bool) -> None:
    palette = QPalette()
    if warns:
        palette.setColor(QPalette.ColorRole.WindowText, theme.WARNING)
    cell.setPalette(palette)
