"""Dialogs that say which frames show one eye."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QListView, QWidget

from iris_core.dataset.frames import Frame
from iris_core.dataset.layouts import check_pattern, group_frames
from iris_core.formats.manifest import read_manifest
from iris_core.wording import counted
from iris_core.workflows import review
from iris_gui.dialogs.form import Form
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets.basic import Table, label, path_row

_PREVIEWED = 1000


class _Grouping(NamedTuple):
    pattern: str
    manifest: dict[str, str]
    by_iris: bool


class GroupingDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Group into sequences", "Apply")
        self._session, self._worker, self._checker = session, Worker(self), Worker(self)
        self.resize(700, 500)
        settings = session.collection.settings
        self.pattern = QLineEdit(
            settings.pattern, placeholderText="{subject}_{side}_*   (empty: by folder and known layouts)"
        )
        self.manifest = QLineEdit(placeholderText="A CSV with image and eye, or image, subject and side")
        self._keeps = QCheckBox(f"Keep the present manifest, of {counted(len(settings.manifest), 'image')}")
        self._keeps.setChecked(True)
        self.by_iris = QCheckBox("Group by iris where names say nothing, or the irises contradict them")
        self.by_iris.setChecked(settings.by_iris)
        self.table, self.summary = Table(), label(wrap=True)
        self.fields.addRow("File-name pattern", self.pattern)
        self.fields.addRow("", label("Fields: {subject}, {side}, {eye}, {index}; * is any text.", muted=True))
        self.fields.addRow("Manifest", path_row(self.manifest, "Manifest", "Tables (*.csv *.tsv *.txt)"))
        if settings.manifest:
            self.fields.addRow("", self._keeps)
        self.fields.addRow("", self.by_iris)
        self.fields.addRow(self.summary)
        self.fields.addRow(self.table)
        self._worker.failed.connect(self.summary.setText)
        self._checker.failed.connect(self.complain)
        for signal in (self.pattern.textChanged, self.manifest.textChanged, self._keeps.toggled, self.by_iris.toggled):
            signal.connect(self._preview)
        self._preview()

    def _reader(self) -> Callable[[], _Grouping]:
        """Checks what is entered now, on any thread."""
        collection, pattern, by_iris = self._session.collection, self.pattern.text().strip(), self.by_iris.isChecked()
        manifest, kept = self.manifest.text().strip(), collection.settings.manifest if self._keeps.isChecked() else {}

        def read() -> _Grouping:
            check_pattern(list(collection.frames.values()), pattern)
            return _Grouping(pattern, read_manifest(Path(manifest), collection.frames) if manifest else kept, by_iris)

        return read

    def _preview(self) -> None:
        collection, read = self._session.collection, self._reader()

        def rows() -> list[tuple[str, int, str]]:
            pattern, eyes, by_iris = read()
            frames, suggested = list(collection.frames.values()), collection.eyes_by_iris if by_iris else {}
            sequences = group_frames(frames, eyes | collection.moves(), pattern, suggested)
            return [(own.name, len(own.frames), own.frames[0].image) for own in sequences]

        self._worker.request(rows, self._show)

    def _show(self, rows: list[tuple[str, int, str]]) -> None:
        self.summary.setText(counted(len(rows), "sequence"))
        self.table.fill(("Sequence", "Frames", "First image"), rows[:_PREVIEWED])

    def accept(self) -> None:
        self._worker.forget()
        self._checker.request(self._reader(), self._apply)

    def _apply(self, grouping: _Grouping) -> None:
        self._session.require_idle()
        self._session.collection.keeps_groups = False
        self._session.configure_in_background("Grouping", **grouping._asdict())
        super().accept()


class MoveDialog(Form):
    def __init__(
        self, parent: QWidget, session: Session, title: str, frames: list[Frame], suggestion: str = ""
    ) -> None:
        super().__init__(parent, title, "Move", partial(self._move, session, title, frames))
        self.eye = QComboBox(editable=True)
        # Or Qt would measure each of what may be 70,000 names.
        self.eye.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.eye.setView(QListView(uniformItemSizes=True))
        self.eye.setModel(QStringListModel(list({sequence.eye: None for sequence in session.overview.sequences}), self))
        self.eye.setEditText(suggestion)
        self.fields.addRow(label(f"Move {counted(len(frames), 'frame')} to this sequence. A new name makes a new one."))
        self.fields.addRow(self.eye)

    def _move(self, session: Session, title: str, frames: list[Frame]) -> None:
        eye = review.sequence_name(self.eye.currentText())
        session.change(title, partial(review.move, session.collection, frames, eye))
