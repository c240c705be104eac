"""Which segmenter makes the proposals."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QWidget

from iris_core.methods import plugins
from iris_core.methods.segmentation.segmenters import BUILT_IN
from iris_gui.dialogs.form import Form
from iris_gui.state.session import Session
from iris_gui.widgets.basic import label

_HINT = "Type your own as module:function. That runs its code, and holds until the folder is closed."


class SegmenterDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Segmenter", "Apply", partial(self._apply, session))
        self.name = QComboBox(editable=True)
        self.name.addItems([BUILT_IN, *plugins.installed("segmenter")])
        self.name.setCurrentText(session.collection.settings.segmenter)
        self.fields.addRow("Proposals by", self.name)
        self.fields.addRow(label(_HINT, wrap=True, muted=True))

    def _apply(self, session: Session) -> None:
        name = self.name.currentText().strip()
        session.configure_in_background("Loading", segmenter=name)
