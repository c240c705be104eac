"""Dialogs that say which frames show one eye."""

from functools import partial
from pathlib import Path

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


class GroupingDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Group into sequences", "Apply", self._apply)
        self._session, self._worker = session, Worker(self)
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
        for signal in (self.pattern.textChanged, self.manifest.textChanged, self._keeps.toggled, self.by_iris.toggled):
            signal.connect(self._preview)
        self._preview()

    def _eyes(self, manifest: str, keeps: bool) -> dict[str, str]:
        collection = self._session.collection
        if manifest:
            return read_manifest(Path(manifest), collection.frames)
        return collection.settings.manifest if keeps else {}

    def _preview(self) -> None:
        collection, pattern = self._session.collection, self.pattern.text().strip()
        eyes = partial(self._eyes, self.manifest.text().strip(), self._keeps.isChecked())
        by_iris = collection.eyes_by_iris if self.by_iris.isChecked() else {}

        def rows() -> list[tuple[str, int, str]]:
            frames = list(collection.frames.values())
            check_pattern(frames, pattern)
            sequences = group_frames(frames, eyes() | collection.moves(), pattern, by_iris)
            return [(own.name, len(own.frames), own.frames[0].image) for own in sequences]

        self._worker.request(rows, self._show)

    def _show(self, rows: list[tuple[str, int, str]]) -> None:
        self.summary.setText(counted(len(rows), "sequence"))
        self.table.fill(("Sequence", "Frames", "First image"), rows[:_PREVIEWED])

    def _apply(self) -> None:
        session, pattern, by_iris = self._session, self.pattern.text().strip(), self.by_iris.isChecked()
        eyes = self._eyes(self.manifest.text().strip(), self._keeps.isChecked())
        session.collection.keeps_groups = False
        session.configure(pattern=pattern, manifest=eyes, by_iris=by_iris)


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
