"""Import, with a preview of pairing and polarity."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from iris_core.errors import UserError
from iris_core.formats.masks import POLARITIES
from iris_core.project.state import Changes
from iris_core.workflows.importing import ImportPlan, import_changes, import_preview, plan_import
from iris_gui.dialogs.form import Form
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets.basic import Table, as_pixmap, ask, choice, label, row


def start_import(parent: QWidget, session: Session, source: str) -> None:
    session.require_editable()
    session.run(
        "Reading",
        partial(plan_import, session.collection, Path(source)),
        lambda plan: ImportDialog(parent, session, plan).open(),
    )


class ImportDialog(Form):
    def __init__(self, parent: QWidget, session: Session, plan: ImportPlan) -> None:
        super().__init__(parent, "Import", "Import", partial(self._import, parent))
        self._session, self._plan, self._worker = session, plan, Worker(self)
        self.resize(900, 520)
        self._table, self.picture = Table(), label(wrap=True)
        self.picture.setFixedSize(280, 280)
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        paired = [(", ".join(entry.source for entry in entries), image) for image, entries in plan.paired.items()]
        self._table.fill(
            ("File", "Image"),
            paired + [(source, f"Not imported: {why}") for source, why in plan.ambiguous + plan.skipped],
        )
        self.polarity = choice(POLARITIES)
        self.polarity.setPlaceholderText("The masks do not show what white means. Please choose.")
        self.polarity.setCurrentIndex(self.polarity.findData(plan.polarity))
        self.accepts = QCheckBox("Accept the imported frames as ground truth")
        protected = len(plan.protected(session.collection))
        self.replaces = QCheckBox(f"Replace a person's work on {protected:,} frames")
        self.replaces.setEnabled(protected > 0)
        summary = (
            f"{len(paired):,} images are paired. "
            f"{len(plan.ambiguous):,} files are ambiguous, and {len(plan.skipped):,} fit no image."
        )
        self.fields.addRow(label(summary, bold=True))
        self.fields.addRow(row(self._table, self.picture))
        self.fields.addRow("Masks", self.polarity)
        self.fields.addRow(self.accepts)
        self.fields.addRow(self.replaces)
        self._worker.failed.connect(self.picture.setText)
        self._table.selectionModel().currentRowChanged.connect(self._preview)
        self.polarity.currentIndexChanged.connect(self._preview)
        self._preview()

    def _preview(self) -> None:
        line = max(self._table.currentIndex().row(), 0)
        for image in list(self._plan.paired)[line : line + 1]:
            work = partial(
                import_preview, self._session.collection, self._plan, image, self.polarity.currentData() or "iris"
            )
            self._worker.request(work, lambda pixels: self.picture.setPixmap(as_pixmap(pixels)))

    def _import(self, parent: QWidget) -> None:
        session = self._session
        if self.polarity.currentData() is None:
            raise UserError("Choose what white means. The preview tints what would be occluded.")

        def finish(result: tuple[Changes, list[tuple[str, str]]]) -> None:
            changes, failures = result
            session.do("Import", changes)
            causes = [f"{source}: {why}." for source, why in failures[:10]]
            ask(parent, "\n".join([f"Imported {len(changes):,} frames; {len(failures):,} could not be used.", *causes]))

        options = {
            "polarity": self.polarity.currentData(),
            "replace_work": self.replaces.isChecked(),
            "accept": self.accepts.isChecked(),
        }
        work = partial(import_changes, session.collection, self._plan, **options)
        session.run("Importing", lambda progress: work(progress=progress), finish)
