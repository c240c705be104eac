"""The settings of the choice."""

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from iris_core.choice.selection import STRATEGIES
from iris_core.methods import plugins
from iris_core.methods.matching.matchers import MATCHERS
from iris_gui.dialogs.form import Form
from iris_gui.state.session import Session
from iris_gui.widgets.basic import choice, path_row, spin


class ChoiceDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "How the frame is chosen", "Apply", self._apply)
        self._session, settings = session, session.collection.settings
        self.strategy = choice({name: f"{name}: {meaning}" for name, meaning in STRATEGIES.items()})
        self.strategy.setCurrentIndex(self.strategy.findData(settings.strategy))
        self.matcher = QComboBox(editable=True)
        self.matcher.addItems([*MATCHERS, *plugins.installed("matcher")])
        self.matcher.setCurrentText(settings.matcher)
        self.matcher.setToolTip(
            "learnt: the learnt code. gabor: the classic log-Gabor code. Or type your own, as module:object."
        )
        self.group_size = spin(0, 2000, settings.group_size)
        self.group_size.setSpecialValueText("The whole sequence")
        self.distances = QLineEdit(settings.distances_file, placeholderText="Iris GUI's own")
        self.quality = QLineEdit(settings.quality_file, placeholderText="Iris GUI's own")
        self.fields.addRow("Matcher", self.matcher)
        self.fields.addRow("Strategy", self.strategy)
        self.fields.addRow("One choice from each", self.group_size)
        self.fields.addRow(
            "Distances", path_row(self.distances, "Your matcher's distances", "Scores (*.npz *.csv *.tsv *.txt)")
        )
        self.fields.addRow("Quality", path_row(self.quality, "Your quality scores", "Tables (*.csv *.tsv *.txt)"))

    def _apply(self) -> None:
        session = self._session
        changes = {
            "matcher": self.matcher.currentText().strip(),
            "strategy": self.strategy.currentData(),
            "group_size": self.group_size.value(),
            "distances_file": self.distances.text().strip(),
            "quality_file": self.quality.text().strip(),
        }
        if changes["matcher"] in MATCHERS and not (changes["distances_file"] or changes["quality_file"]):
            session.configure(**changes)
        else:
            session.configure_in_background("Reading", **changes)
