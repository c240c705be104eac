"""The page on which frames are reviewed: all the panels of one open collection."""

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from iris_gui.dialogs.pair import show_pair
from iris_gui.state.editor import Editor
from iris_gui.state.navigation import Navigator
from iris_gui.state.session import Session
from iris_gui.tools.gestures import CIRCLES
from iris_gui.views.clusters import ClusterPanel
from iris_gui.views.details import Details
from iris_gui.views.eye import EyeView, UnwrapView
from iris_gui.views.filmstrip import Filmstrip
from iris_gui.views.matrix import MatrixPanel
from iris_gui.views.past import PastPanel
from iris_gui.views.reference import ReferencePanel
from iris_gui.views.sequences import SequenceList
from iris_gui.widgets.basic import column, label, panel, row

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class ReviewPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.editor, self.navigator = session, Editor(session, CIRCLES), Navigator(session)
        self.eye, self.unwrap, self.clusters = EyeView(self.editor), UnwrapView(self.editor), ClusterPanel(session)
        self.sequences, self.filmstrip = SequenceList(session, self.navigator), Filmstrip(session)
        self.matrix, self.details = MatrixPanel(session), Details(session)
        self.reference = ReferencePanel(session)
        self.past, self.tabs = PastPanel(session), QTabWidget(documentMode=True)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.addTab(self.details, "Frame")
        self.tabs.addTab(self.past, "History")
        self.title, self._place, self._hint = label(bold=True), label(muted=True), label(muted=True)
        for text in (self.title, self._hint):
            text.setMinimumWidth(1)  # a long text must not widen the window
        self.clusters.setVisible(session.collection.method.clustering is not None)
        self._splitters: dict[str, QSplitter] = {}

        pictures = self._split("pictures", _DOWN, {self.eye: 380, self.unwrap: 95, self.reference: 105})
        centre = panel(column(row(self.title, None, self._place), pictures, self.clusters, self._hint, self.filmstrip))
        side = self._split("side", _DOWN, {self.matrix: 390, self.tabs: 270})
        self.setLayout(column(self._split("page", _ACROSS, {self.sequences: 270, centre: 710, side: 360})))
        self.setContentsMargins(6, 6, 6, 2)
        self.setFocusProxy(self.eye)
        session.moved.connect(self._name_frame)
        self.editor.picked.connect(lambda: self._hint.setText(self.editor.tool.hint))
        self.matrix.pair_opened.connect(lambda first, second: show_pair(self, session, first, second))

    def _split(self, name: str, orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
        splitter = self._splitters[name] = QSplitter(orientation, childrenCollapsible=False, handleWidth=6)
        splitter.setSizePolicy(splitter.sizePolicy().Policy.Expanding, splitter.sizePolicy().Policy.Expanding)
        for widget in sizes:
            splitter.addWidget(widget)
        splitter.setSizes([10 * size for size in sizes.values()])  # too large for any screen, so they are shares
        if state := QSettings().value(f"layout/{name}"):
            splitter.restoreState(state)
        return splitter

    def show_tab(self, tab: QWidget) -> None:
        self.tabs.setCurrentWidget(tab)

    def remember_layout(self) -> None:
        for name, splitter in self._splitters.items():
            QSettings().setValue(f"layout/{name}", splitter.saveState())

    def _name_frame(self) -> None:
        self.title.setText(self.session.frame.image)
        self._place.setText(f"frame {self.session.index + 1} of {len(self.session.sequence.frames)}")
