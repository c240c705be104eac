"""The current frame in words and numbers, and its note."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QLineEdit, QScrollArea

from iris_core.dataset.frames import Frame
from iris_core.display.numbering import frame_numbers
from iris_core.errors import UserError
from iris_core.methods.quality import SCALES, Scale
from iris_core.workflows import review, several
from iris_gui.state.navigation import Navigator
from iris_gui.state.session import Session
from iris_gui.widgets import theme
from iris_gui.widgets.basic import column, label, panel


class Details(QScrollArea):
    def __init__(self, session: Session, navigator: Navigator) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._session, self._navigator = session, navigator
        self.tags = label(wrap=True, muted=True)
        self._noted: list[Frame] = []  # several frames, for which a note is being typed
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
        self.setWidget(panel(column(self.state, self.problem, self.choice, self.tags, self.note, grid, None)))
        for signal in (navigator.selected, session.worked):
            signal.connect(self._refresh)
        self.note.textEdited.connect(self._store_note)
        self.note.editingFinished.connect(lambda: session.attempt(self._store_shared_note))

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
        credits = [f"Tags: {', '.join(work.tags)}" if work.tags else "", f"By {work.author}" if work.author else ""]
        self.tags.setText(" · ".join(filter(None, credits)))
        self.tags.setVisible(any(credits))
        selected = len(self._navigator.selection)
        self.note.setPlaceholderText(f"Note on {selected:,} frames" if selected > 1 else "Note on this frame")
        if self._noted and self._noted != self._navigator.selected_frames:
            session.attempt(self._store_shared_note)
        if self.note.text() != work.note and not self._noted:
            self.note.setText(work.note)
        measures = session.comparison.analyses[session.index].measures if session.comparison else None
        for name, cell in self._values.items():
            value = getattr(measures, name, None)
            poor = value is not None and not SCALES[name].admits(value)
            cell.setText("–" if value is None else measure_text(value, SCALES[name]))
            _warn(cell, warns=poor)

    def _choice_text(self) -> str:
        session = self._session
        own, verdicts = session.verdict, session.overview.verdicts.get(session.sequence, [])
        if own is None or own.chosen:
            return own.reason if own else ""
        rivals = [
            f"Frame {number} is chosen: {other.grounds}."
            for number, other in zip(frame_numbers(session.sequence), verdicts, strict=True)
            if other.chosen and other.group == own.group
        ]
        return " ".join([own.reason, *rivals]).strip()

    def _store_note(self, text: str) -> None:
        session = self._session
        self._navigator.stop()
        if len(self._navigator.selection) > 1:
            self._noted = self._navigator.selected_frames
            return
        try:
            session.do("Note", review.set_note(session.collection, session.require_loaded(), text), merges=True)
        except UserError as error:
            session.notice.emit(str(error))
            self._refresh()

    def _store_shared_note(self) -> None:
        """Once it is whole, since it may take reading every file."""
        frames, self._noted = self._noted, []
        if frames:
            write = partial(review.set_note, note=self.note.text())
            self._session.change("Note", partial(several.for_each, write, self._session.collection, frames))


def measure_text(value: float, scale: Scale) -> str:
    """With as many decimals as it takes to see on which side of its limit a value lies."""
    texts = (f"{value:.{decimals}f}" for decimals in range(1, 17))
    text = next(text for text in texts if scale.admits(float(text)) == scale.admits(value))
    return text if scale.admits(value) else f"▲ {text}"


def _warn(cell: QLabel, *, warns: bool) -> None:
    if cell.property("warns") != warns:
        palette = QPalette()
        if warns:
            palette.setColor(QPalette.ColorRole.WindowText, theme.WARNING)
        cell.setPalette(palette)
        cell.setProperty("warns", warns)
