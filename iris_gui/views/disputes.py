"""The page on which disputes are settled, worst first."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QDoubleSpinBox, QPushButton, QWidget

from iris_core.arrays import Bytes, Point
from iris_core.display.differences import Differences, differences, version_colour
from iris_core.editing.surfaces import Surface
from iris_core.errors import UserError
from iris_core.model.annotation import Annotation
from iris_core.project.collection import Collection
from iris_core.project.state import Changes
from iris_core.wording import counted
from iris_core.workflows.teamwork import disputes
from iris_core.workflows.teamwork.combining import dissent, with_region_at
from iris_core.workflows.teamwork.disputes import Dispute, Queued
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets.basic import Table, button, column, label, panel, row
from iris_gui.widgets.fitted import FittedPicture
from iris_gui.widgets.strip import StripPicture

_MOST_VERSIONS = 9  # one for each digit's key
_CLICK_REACH = 0.05  # of the picture's side
_PATIENCE = 0.05  # seconds
_HINT = "A colour marks where that version differs from the result. Click it, here or on the unwrap, to take it there."


class _Stage(NamedTuple):
    """A dispute, with the result so far."""

    dispute: Dispute
    pixels: Bytes
    working: Annotation | None  # None for a rejection
    pictures: Differences | None


def _staged(dispute: Dispute, pixels: Bytes, working: Annotation | None) -> _Stage:
    shown = working or next(filter(None, dispute.annotations), None)
    pictures = differences(pixels, shown, dissent(shown, dispute.annotations)) if shown else None
    return _Stage(dispute, pixels, working, pictures)


def _opened(collection: Collection, image: str) -> _Stage:
    frame = collection.frames[image]
    dispute = disputes.dispute_on(collection, frame)
    return _staged(dispute, collection.picture(frame).pixels, dispute.annotations[0])


class DisputesPage(QWidget):
    left = Signal()  # for the frames

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._worker = session, Worker(self)
        self._known: list[Queued] = []  # as they were when the page opened
        self.queue: list[Queued] = []  # those that are still disputed
        self.stage: _Stage | None = None
        self.table, self.count, self.title = Table(), label(bold=True), label(bold=True)
        self.result, self.eye, self.strip = FittedPicture(), FittedPicture(), StripPicture()
        self.threshold = QDoubleSpinBox(minimum=0.01, maximum=1, singleStep=0.01, value=0.95, prefix="IoU ≥ ")
        self.threshold.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.versions = [self._action("", str(n + 1), partial(self._take_whole, n)) for n in range(_MOST_VERSIONS)]
        verdicts = row(
            self._action("Majority (0)", "0", self._take_majority),
            None,
            self._action("Edit (F2)", "F2", partial(self._settle, accept=False)),
            self._action("Reject (Delete)", "Del", self._reject),
            self._action("Accept (Enter)", "Return Enter", self._settle),
        )
        self._key("Ctrl+Z", self._undo)
        self._key("Up", partial(self._step, -1))
        self._key("Down", partial(self._step, 1))
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        settle_all = row(self.threshold, self._action("Settle all these", "", self._settle_all))
        listing = column(self.count, self.table, settle_all, self._action("Back to the frames", "Esc", self.left.emit))
        pictures = row(
            column(label("Result", muted=True), self.result), column(label("Differences", muted=True), self.eye)
        )
        hint = label(_HINT, wrap=True, muted=True)
        self._details = panel(column(self.title, row(*self.versions, None), pictures, self.strip, hint, verdicts), 10)
        layout = row()
        layout.addWidget(panel(listing, 10), 3)
        layout.addWidget(self._details, 7)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.table.clicked.connect(lambda index: self._select(index.row()))
        self.eye.clicked.connect(self._click_eye)
        self.result.clicked.connect(self._click_eye)
        self.strip.clicked.connect(self._click_strip)
        self._worker.failed.connect(self.title.setText)

    @property
    def is_settled(self) -> bool:
        return not self._worker.is_busy

    def _key(self, keys: str, action: Callable[[], object]) -> None:
        for key in keys.split():
            shortcut = QShortcut(QKeySequence(key), self, autoRepeat=False)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)  # not while a number is being typed
            shortcut.activated.connect(lambda: self._session.attempt(action))

    def _action(self, title: str, keys: str, action: Callable[[], object]) -> QPushButton:
        self._key(keys, action)
        result = button(title, partial(self._session.attempt, action))
        result.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return result

    def show_queue(self, queue: list[Queued]) -> None:
        self._known = queue
        self._relist(0)

    def _relist(self, place: int, image: str = "") -> None:
        collection = self._session.collection
        present = (own for own in self._known if own.image in collection.frames)
        self.queue = [own for own in present if collection.review(collection.frames[own.image]) == "disputed"]
        self.count.setText(counted(len(self.queue), "dispute") if self.queue else "Nothing is disputed.")
        self.table.fill(("IoU", "Image", "Versions by"), [(f"{own.agreement:.3f}", *own[1:]) for own in self.queue])
        self._select(next((line for line, own in enumerate(self.queue) if own.image == image), place))

    def _step(self, by: int) -> None:
        self._select(self.table.currentIndex().row() + by)

    def _select(self, place: int) -> None:
        self.stage = None
        self._worker.forget()
        self._details.setVisible(bool(self.queue))
        self.setFocus()
        if self.queue:
            place = min(max(place, 0), len(self.queue) - 1)
            self.table.selectRow(place)
            self._draw(None)
            self._request(partial(_opened, self._session.collection, self.queue[place].image))

    def _request(self, staged: Callable[[], _Stage]) -> None:
        self._worker.request(staged, self._show, patience=_PATIENCE)

    def _show(self, stage: _Stage) -> None:
        self.stage = stage
        self.title.setText(stage.dispute.frame.image + ("" if stage.working else " · to be rejected"))
        versions = stage.dispute.versions
        for index, choice in enumerate(self.versions):
            choice.setVisible(index < len(versions))
            if index < len(versions):
                swatch = QPixmap(12, 12)
                swatch.fill(QColor(*version_colour(index)))
                choice.setIcon(QIcon(swatch))
                tick = "  ✓" if versions[index].annotation == stage.working else ""
                choice.setText(f"{index + 1}  {versions[index].caption.replace('&', '&&')}{tick}")
        self._draw(stage.pictures)

    def _draw(self, pictures: Differences | None) -> None:
        self.result.pixels, self.eye.pixels, self.strip.pixels = pictures[1:] if pictures else (None, None, None)
        for view in (self.result, self.eye, self.strip):
            view.update()

    def _require_stage(self) -> _Stage:
        if self.stage is None or self._worker.is_busy:
            raise UserError("The frame is still loading." if self.queue else "Nothing is disputed.")
        return self.stage

    def _change_result(self, result: Callable[[_Stage], Annotation | None]) -> None:
        stage = self._require_stage()
        self._request(lambda: _staged(stage.dispute, stage.pixels, result(stage)))

    def _take_whole(self, index: int) -> None:
        if index < len(self._require_stage().dispute.versions):
            self._change_result(lambda stage: stage.dispute.annotations[index])

    def _take_majority(self) -> None:
        self._change_result(lambda stage: stage.dispute.majority())

    def _click_eye(self, at: QPointF) -> None:
        if self.stage and self.stage.pictures:
            rows, columns = self.stage.pictures.box
            self._take_region((at.x() + columns.start, at.y() + rows.start))

    def _click_strip(self, at: QPointF) -> None:
        if self.stage and self.stage.working and self.stage.working.ring:
            self._take_region(Surface(self.stage.working.ring).point((at.x(), at.y())))

    def _take_region(self, point: Point) -> None:
        def taken(stage: _Stage) -> Annotation | None:
            if not (stage.working and stage.pictures):
                return stage.working
            reach = _CLICK_REACH * len(stage.pictures.eye)
            return with_region_at(stage.working, stage.dispute.annotations, point, reach)

        self._session.attempt(self._change_result, taken)

    def _reject(self) -> None:
        self.stage = self._require_stage()._replace(working=None)
        self._settle()

    def _settle(self, *, accept: bool = True) -> None:
        session, stage = self._session, self._require_stage()
        session.require_editable()
        session.do("Settle a dispute", disputes.settle(session.collection, stage.dispute, stage.working, accept=accept))
        self._relist(self.table.currentIndex().row())
        if not accept:
            session.go(stage.dispute.frame.image)
            self.left.emit()

    def _settle_all(self) -> None:
        session = self._session
        session.require_editable()

        def finish(changes: Changes) -> None:
            session.do("Settle disputes", changes, then=partial(self._relist, 0))
            session.notice.emit(f"Settled {counted(len(changes), 'dispute')} by the majority.")

        session.run("Settling", partial(disputes.settle_above, session.collection, self.threshold.value()), finish)

    def _undo(self) -> None:
        session = self._session
        session.require_editable()
        if not session.history.undoText().startswith("Settle"):
            raise UserError("There is no settlement to undo.")
        session.applied.connect(lambda: self._relist(0, session.frame.image), Qt.ConnectionType.SingleShotConnection)
        session.history.undo()
