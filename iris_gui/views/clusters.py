"""The paper's clustering of the current unwrap: its options, its maps, and a click that switches a cluster."""

from dataclasses import asdict
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QMenu, QPushButton, QWidget, QWidgetAction

from iris_core.display.cluster_maps import ClusterMaps
from iris_core.editing.painting import Draft
from iris_core.methods.clustering.features import FEATURES
from iris_core.methods.clustering.method import DISTANCES, MAX_CLUSTERS, Clustering
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets.basic import choice, column, panel, row, spin
from iris_gui.widgets.strip import StripPicture


class ClusterPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._worker = session, Worker(session)
        self.maps: ClusterMaps | None = None
        self._source: object = None
        start = session.collection.method.clustering or Clustering()
        self.picture, self.map = StripPicture(), choice(["Clusters"])
        self.picture.setToolTip("Click a cluster to switch it between iris and occlusion.")
        self.picture.setCursor(Qt.CursorShape.PointingHandCursor)
        self.algorithm, self.distance = choice(list(DISTANCES)), choice(DISTANCES["k-medoids"])
        self.algorithm.setCurrentText(start.algorithm)
        self.distance.setCurrentText(start.distance)
        self.k, self._seed = spin(2, MAX_CLUSTERS, start.k, "k = "), spin(0, 9999, start.seed)
        self._weights = [QDoubleSpinBox(maximum=10, singleStep=0.25, value=weight) for weight in start.weights]
        self.proposes = QCheckBox("Use for proposals")
        self.proposes.setToolTip("Make every proposal by this clustering, in place of the network")
        self.proposes.setChecked(session.collection.method.clustering is not None)
        self.setLayout(
            column(
                self.picture,
                row(self.map, self.algorithm, self.distance, self.k, self._features(), None, self.proposes),
            )
        )
        for signal in (self.algorithm.activated, self.distance.activated, self.proposes.clicked):
            signal.connect(self._apply)
        for number in (self.k, self._seed):
            number.valueChanged.connect(self._apply)
        for weight in self._weights:
            weight.setKeyboardTracking(False)
            weight.valueChanged.connect(self._apply)
        self.map.activated.connect(self._draw)
        self.picture.clicked.connect(self._switch)
        session.loaded.connect(self._compute)
        session.reanalysing.connect(lambda: self.proposes.setChecked(session.collection.method.clustering is not None))

    def _features(self) -> QPushButton:
        form = QFormLayout()
        for name, weight in zip(FEATURES, self._weights, strict=True):
            form.addRow(name.capitalize(), weight)
        form.addRow("Seed", self._seed)
        holder, menu = QWidgetAction(self), QMenu(self)
        holder.setDefaultWidget(panel(form, 8))
        menu.addAction(holder)
        opener = QPushButton("Weights")
        opener.setToolTip("Each feature's weight; 0 leaves it out")
        opener.setMenu(menu)
        return opener

    def options(self) -> Clustering:
        algorithm = self.algorithm.currentText()
        if self.distance.currentText() not in DISTANCES[algorithm]:
            self.distance.setCurrentText(DISTANCES[algorithm][0])
            self._session.notice.emit(f"{algorithm} works with these distances: {', '.join(DISTANCES[algorithm])}.")
        weights = tuple(weight.value() for weight in self._weights)
        return Clustering(algorithm, self.distance.currentText(), self.k.value(), weights, self._seed.value())

    def _apply(self) -> None:
        self._session.attempt(self._configure)
        self._compute()

    def _configure(self) -> None:
        wanted = self.options() if self.proposes.isChecked() else None
        if wanted != self._session.collection.method.clustering:
            self._session.configure(clustering=wanted and asdict(wanted))

    def showEvent(self, event: QShowEvent) -> None:
        self._compute()

    def _compute(self) -> None:
        shown = self._session.shown
        if not self.isVisible() or not any(weight.value() for weight in self._weights):
            return
        source = shown and (shown.frame, shown.annotation.ring, self.options())
        if source != self._source:
            self._source = source
            self._worker.forget()
            self._take(None)
            if shown and (ring := shown.annotation.ring):
                self._worker.request(partial(ClusterMaps.of, shown.picture.grey, ring, self.options()), self._take)

    def _take(self, maps: ClusterMaps | None) -> None:
        self.maps = maps
        if maps:
            title = self.map.currentText()
            self.map.clear()
            self.map.addItems(list(maps.pictures))
            self.map.setCurrentText(title)
        self._draw()

    def _draw(self) -> None:
        self.picture.pixels = self.maps.pictures[self.map.currentText()] if self.maps else None
        self.picture.update()

    def _switch(self, at: QPointF) -> None:
        if self.maps and (shown := self._session.shown):
            draft = Draft(shown.annotation, shown.picture.grey)
            draft.toggle_region(self.maps.cluster_at((at.x(), at.y())))
            self._session.attempt(self._session.edit, "Switch a cluster", draft.finished())
