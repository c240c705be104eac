"""The settings of the choice."""

from PySide6.QtWidgets import QLineEdit, QWidget

from iris_core.choice.selection import STRATEGIES
from iris_core.methods.matching.matchers import MATCHER_TITLES
from iris_gui.dialogs.form import Form
from iris_gui.state.session import Session
from iris_gui.widgets.basic import choice, path_row, spin


class ChoiceDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "How the frame is chosen", "Apply", self._apply)
        self._session, settings = session, session.collection.settings
        self.strategy = choice({name: f"{name}: {meaning}" for name, meaning in STRATEGIES.items()})
        self.strategy.setCurrentIndex(self.strategy.findData(settings.strategy))
        self.matcher = choice(MATCHER_TITLES)
        self.matcher.setCurrentIndex(self.matcher.findData(settings.matcher))
        self.group_size = spin(0, 2000, settings.group_size)
        self.group_size.setSpecialValueText("The whole sequence")
        self.distances = QLineEdit(settings.distances_file, placeholderText="Iris GUI's own")
        self.quality = QLineEdit(settings.quality_file, placeholderText="Iris GUI's own")
        self.fields.addRow("Matcher", self.matcher)
        self.fields.addRow("Strategy", self.strategy)
        self.fields.addRow("One choice from each", self.group_size)
        self.fields.addRow("Distances", path_row(self.distances, "Your matcher's distances", "NumPy archives (*.npz)"))
        self.fields.addRow("Quality", path_row(self.quality, "Your quality scores", "Tables (*.csv *.tsv *.txt)"))

    def _apply(self) -> None:
        self._session.configure(
            strategy=self.strategy.currentData(),
            matcher=self.matcher.currentData(),
            group_size=self.group_size.value(),
            distances_file=self.distances.text().strip(),
            quality_file=self.quality.text().strip(),
        )
