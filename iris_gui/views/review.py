"""The page on which frames are reviewed: all the panels of one open collection."""

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QBoxLayout, QSplitter, QTabWidget, QToolBar, QWidget

from iris_core.display.numbering import frame_numbers
from iris_gui.dialogs.pair import show_pair
from iris_gui.state.editor import Editor
from iris_gui.state.navigation import Navigator
from iris_gui.state.session import Session
from iris_gui.tools import CIRCLES
from iris_gui.views.clusters import ClusterPanel
from iris_gui.views.details import Details
from iris_gui.views.eye import EyeView, UnwrapView
from iris_gui.views.filmstrip import Filmstrip
from iris_gui.views.matrix import MatrixPanel
from iris_gui.views.options import AppearanceBar, ToolOptions
from iris_gui.views.past import PastPanel
from iris_gui.views.reference import ReferencePanel
from iris_gui.views.sequences import SequenceList
from iris_gui.views.timeline import Timeline
from iris_gui.widgets.basic import column, label, panel, row

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_FRAMES_FOR_A_REFERENCE = 3
_TIGHT = 4  # pixels between the rows under the picture, which needs the height more


class ReviewPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.editor, self.navigator = session, Editor(session, CIRCLES), Navigator(session)
        self.eye, self.unwrap, self.clusters = EyeView(self.editor), UnwrapView(self.editor), ClusterPanel(session)
        self.sequences, self.filmstrip = SequenceList(self.editor, self.navigator), Filmstrip(session, self.navigator)
        self.matrix, self.details = MatrixPanel(session), Details(session, self.navigator)
        self.reference = ReferencePanel(session)
        self.past, self.tabs = PastPanel(session), QTabWidget(documentMode=True)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.addTab(self.details, "Frame")
        self.tabs.addTab(self.past, "History")
        self.title, self.place = label(bold=True), label(muted=True)
        self.title.setMinimumWidth(1)  # a long text must not widen the window
        self.tools = QToolBar(orientation=_DOWN)  # the menus fill it
        self.options, self.appearance = ToolOptions(self.editor), AppearanceBar(self.editor)
        self.timeline = Timeline(session, self.navigator)
        self.clusters.setVisible(session.collection.method.clustering is not None)
        self._splitters: dict[str, QSplitter] = {}

        pictures = self._split("pictures", _DOWN, {self.eye: 430, self.unwrap: 85, self.reference: 85})
        rows = column(row(self.title, None, self.place), row(self.tools, pictures), self.clusters, self.appearance)
        rows.setStretch(1, 1)
        centre = panel(column(rows, self.options, self.filmstrip, self.timeline))
        for layout in centre.findChildren(QBoxLayout):
            layout.setSpacing(_TIGHT)
        side = self._split("side", _DOWN, {self.matrix: 390, self.tabs: 270})
        self.setLayout(column(self._split("page", _ACROSS, {self.sequences: 275, centre: 725, side: 340})))
        self.setContentsMargins(6, 6, 6, 2)
        self.setFocusProxy(self.eye)
        self.is_enlarged = False
        self._side = side
        self.navigator.selected.connect(self._name_frame)
        session.moved.connect(self._share_out_room)
        self.editor.began.connect(self.navigator.stop)
        self.filmstrip.orient(self.eye.orientation)
        self.eye.oriented.connect(lambda: self.filmstrip.orient(self.eye.orientation))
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

    def enlarge(self, *, wanted: bool) -> None:
        """Give the picture the room of the lists and plots."""
        self.is_enlarged = wanted
        for part in (self.sequences, self._side, self.filmstrip):
            part.setVisible(not wanted)
        self._share_out_room()

    def _share_out_room(self) -> None:
        can_have_reference = len(self.session.sequence.frames) >= _FRAMES_FOR_A_REFERENCE
        self.reference.setVisible(self.reference.is_wanted and can_have_reference and not self.is_enlarged)

    def show_tab(self, tab: QWidget) -> None:
        self.enlarge(wanted=False)
        self.tabs.setCurrentWidget(tab)

    def remember_layout(self) -> None:
        self.enlarge(wanted=False)
        for name, splitter in self._splitters.items():
            QSettings().setValue(f"layout/{name}", splitter.saveState())

    def _name_frame(self) -> None:
        self.title.setText(self.session.frame.image)
        numbers, selected = frame_numbers(self.session.sequence), len(self.navigator.selection)
        span = f"{numbers[-1]}" if numbers[0] == 1 else f"{numbers[0]}–{numbers[-1]}"
        place = f"frame {numbers[self.session.index]} of {span}"
        self.place.setText(f"{selected:,} selected · {place}" if selected > 1 else place)
