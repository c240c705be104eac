"""Export."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from iris_core.model.labels import OCCLUDERS, Label, label_name
from iris_core.wording import counted
from iris_core.workflows.exporting.destination import refuse_sources
from iris_core.workflows.exporting.export import SCOPES, export
from iris_core.workflows.exporting.products import DEFAULT_PRODUCTS, PRODUCTS
from iris_gui.dialogs.form import Form, full_path
from iris_gui.state.session import Session
from iris_gui.widgets.basic import ask, choice, column, label, path_row, row


class Occluders(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._boxes = {occluder: QCheckBox(label_name(occluder).capitalize()) for occluder in OCCLUDERS}
        for box in self._boxes.values():
            box.setChecked(True)
        self.setLayout(row(*self._boxes.values(), None))

    def value(self) -> Label:
        return Label(sum(occluder for occluder, box in self._boxes.items() if box.isChecked()))


class ExportDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Export", "Export", partial(self._export, parent))
        self._session, source = session, session.collection.folder
        self.folder = QLineEdit(f"{source.resolve()}-export")
        self.scope, self._occluders, self.counts = choice(SCOPES), Occluders(), label(wrap=True, bold=True)
        self.filtered = QCheckBox(f"Only the {counted(len(session.listing), 'sequence')} in the current filter")
        self.filtered.setEnabled(len(session.listing) < len(session.overview.sequences))
        self.with_rejected = QCheckBox("Write the masks of rejected and disputed frames too")
        self.products = {name: QCheckBox(title) for name, title in PRODUCTS.items()}
        for name in DEFAULT_PRODUCTS:
            self.products[name].setChecked(True)
        self.fields.addRow("To", path_row(self.folder, "Export to"))
        self.fields.addRow("Frames", column(self.scope, self.filtered, self.with_rejected, self.counts))
        self.fields.addRow("Cut out", self._occluders)
        self.fields.addRow("Write", column(*self.products.values()))
        for signal in (self.scope.currentIndexChanged, self.filtered.toggled, session.worked):
            signal.connect(self._count)
        self._count()

    def _count(self) -> None:
        overview = self._session.overview
        counts = overview.count(
            self.scope.currentData(), self._session.listing if self.filtered.isChecked() else overview.sequences
        )
        if counts is None:
            self.counts.setText("The choices are counted once the analysis ends.")
        else:
            self.counts.setText(
                f"{counted(counts[0], 'frame')}: {counts[1]:,} accepted, {counts[0] - counts[1]:,} not ground truth"
            )

    def _export(self, parent: QWidget) -> None:
        session, out = self._session, full_path(self.folder)
        refuse_sources(out, session.collection)
        work = partial(
            export,
            session.collection,
            out,
            products=tuple(name for name, box in self.products.items() if box.isChecked()),
            occluders=self._occluders.value(),
            scope=self.scope.currentData(),
            with_rejected=self.with_rejected.isChecked(),
            sequences={sequence.name for sequence in session.listing} if self.filtered.isChecked() else None,
        )
        session.run(
            "Exporting",
            lambda progress: work(progress=progress),
            lambda done: ask(parent, f"Exported {done}.\n\n{out}"),
        )
