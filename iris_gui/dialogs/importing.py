"""Import, with a preview of the pairing and of what values and labels are taken to mean."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QWidget

from iris_core.arrays import Bytes
from iris_core.errors import UserError
from iris_core.formats.masks import POLARITIES, checked_mapping
from iris_core.formats.shapes import MEANINGS
from iris_core.wording import counted
from iris_core.workflows.importing import (
    Imported,
    ImportPlan,
    ReadingOptions,
    import_changes,
    import_preview,
    plan_import,
)
from iris_gui.dialogs.form import Form
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets import theme
from iris_gui.widgets.basic import Table, as_pixmap, ask, choice, column, label, row

_TITLES = {meaning: meaning.capitalize() for meaning in MEANINGS} | {"occlusion": "Any occlusion", "ignore": "Nothing"}
_MOST_BOXES, _BOXES_IN_A_ROW = 24, 4
_MOST_DETAILS = 10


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
        self.resize(900, 560)
        self._table, self.picture, self.doubt = Table(), label(wrap=True), label(wrap=True)
        self.picture.setFixedSize(280, 280)
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.doubt.setFixedWidth(280)
        self.doubt.setStyleSheet(f"color: {theme.WARNING}")
        paired = [(", ".join(entry.source for entry in entries), image) for image, entries in plan.paired.items()]
        unused = [(source, f"Not imported: {why}") for source, why in plan.ambiguous + plan.skipped]
        self._table.fill(("File", "Image"), paired + unused)
        counts = f"Paired: {counted(len(paired), 'image')}. Ambiguous: {len(plan.ambiguous):,}."
        self.fields.addRow(label(f"{counts} Not usable: {len(plan.skipped):,}.", bold=True))
        if plan.notices:
            self.fields.addRow(label(" ".join(plan.notices[:3]), wrap=True, muted=True))
        self.fields.addRow(row(self._table, column(self.picture, self.doubt, None)))

        self.polarity = choice(POLARITIES)
        self.meanings: dict[str, QComboBox] = {}
        self._add_meanings()
        self.adds_lashes = QCheckBox("Add the network's lashes and glints, for masks that have only lids")
        self.accepts = QCheckBox("Accept the imported frames as ground truth, except those in doubt")
        protected = len(plan.protected(session.collection))
        self.replaces = QCheckBox(f"Replace a person's work on {counted(protected, 'frame')}")
        self.replaces.setEnabled(protected > 0)
        for box in (self.adds_lashes, self.accepts, self.replaces):
            self.fields.addRow(box)
        self._worker.failed.connect(self._show_failure)
        self._table.selectionModel().currentRowChanged.connect(self._preview)
        self.adds_lashes.toggled.connect(self._preview)
        self._preview()

    def _add_meanings(self) -> None:
        """Black and white masks have a polarity; other values, and unknown labels, have a meaning each."""
        plan = self._plan
        has_polarity = len(plan.values) == 2 and (plan.polarity or not plan.meanings)
        self.polarity.setPlaceholderText("Please choose." if plan.is_unclear else "As each mask shows")
        self.polarity.setCurrentIndex(self.polarity.findData(plan.polarity))
        self.polarity.currentIndexChanged.connect(self._preview)
        if has_polarity:
            self.fields.addRow("Masks", self.polarity)
        for title, names in (("Values", () if has_polarity else plan.values), ("Labels", plan.unknown_labels)):
            grid = QGridLayout()
            for place, name in enumerate(names[:_MOST_BOXES]):
                box = self.meanings[name] = choice(_TITLES)
                box.setPlaceholderText("Unknown")
                box.setCurrentIndex(box.findData(plan.meanings.get(name)))
                box.currentIndexChanged.connect(self._preview)
                grid.addLayout(row(label(f"{name} ="), box, None), *divmod(place, _BOXES_IN_A_ROW))
            if names:
                self.fields.addRow(title, grid)

    def _options(self) -> ReadingOptions:
        """Only what the person has changed counts as said, so that each file is still judged by its own pixels."""
        plan, polarity = self._plan, self.polarity.currentData()
        changed = {
            name: box.currentData()
            for name, box in self.meanings.items()
            if box.currentData() not in (None, plan.meanings.get(name))
        }
        if changed.keys() & set(plan.values):
            changed = {name: box.currentData() for name, box in self.meanings.items() if box.currentData()}
        given = None if polarity == plan.polarity else polarity
        return ReadingOptions(given, checked_mapping(changed), self.adds_lashes.isChecked())

    def _preview(self) -> None:
        line = max(self._table.currentIndex().row(), 0)
        self.doubt.clear()
        if line >= len(self._plan.paired):
            self.picture.clear()
            return
        image = list(self._plan.paired)[line]
        self._worker.request(
            partial(import_preview, self._session.collection, self._plan, image, self._options()), self._show
        )

    def _show(self, preview: tuple[Bytes, str]) -> None:
        pixels, doubt = preview
        self.picture.setPixmap(as_pixmap(pixels))
        self.doubt.setText(doubt and f"In doubt: {doubt}.")

    def _show_failure(self, why: str) -> None:
        self.picture.setText(f"This cannot be imported: {why}.")

    def _import(self, parent: QWidget) -> None:
        session, options = self._session, self._options()
        if self._plan.is_unclear and not (options.polarity or options.mapping):
            raise UserError("The masks do not show what their values mean. Choose, and check it in the preview.")

        def finish(imported: Imported) -> None:
            details = imported.details()
            more = [f"And {len(details) - _MOST_DETAILS:,} more."] if len(details) > _MOST_DETAILS else []
            summary = "\n".join([imported.summary(), *details[:_MOST_DETAILS], *more])
            session.do("Import", imported.changes, then=partial(ask, parent, summary))

        accept, replace = self.accepts.isChecked(), self.replaces.isChecked()
        work = partial(import_changes, session.collection, self._plan, options, accept=accept, replace=replace)
        session.run("Importing", lambda progress: work(progress=progress), finish)
