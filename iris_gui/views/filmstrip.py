"""Thumbnails of the sequence's frames, with their state."""

from functools import partial

from PySide6.QtCore import QAbstractListModel, QItemSelection, QItemSelectionModel, QRect, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPixmap, QPixmapCache, QResizeEvent, QTransform
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from iris_core.arrays import Bytes
from iris_core.dataset.frames import Frame
from iris_core.display.numbering import frame_numbers, runs_of
from iris_core.workflows.copying import COPIED
from iris_core.workflows.inspection import frame_thumbnail
from iris_gui.state.navigation import Navigator
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets import theme
from iris_gui.widgets.basic import NO_PARENT, Index, as_pixmap
from iris_gui.widgets.orientation import Orientation

_SIDE, _BADGE = 72, 16
_READ_AHEAD = 2  # thumbnails


class Filmstrip(QListView):
    """Shows the navigator's selection, and changes it. The timeline below serves as its scroll bar."""

    def __init__(self, session: Session, navigator: Navigator) -> None:
        super().__init__(flow=QListView.Flow.LeftToRight, uniformItemSizes=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(_SIDE + 12)
        self.session, self.navigator, self._model = session, navigator, _Frames(self)
        self.turn = QTransform()
        self._reader = Worker(session)
        self._wanted: list[Frame] = []
        self._is_following = self._is_leading = False
        self.setModel(self._model)
        self.setItemDelegate(_Thumbnail(self))
        self.selectionModel().selectionChanged.connect(self._lead)
        navigator.selected.connect(self._follow)
        session.ahead.arrived.connect(self._read_ahead)
        for signal in (session.worked, navigator.filtered, navigator.played):
            signal.connect(self.viewport().update)

    def orient(self, orientation: Orientation) -> None:
        self.turn = orientation.transform()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scrollTo(self.currentIndex())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton):
            super().mousePressEvent(event)
        else:
            event.ignore()  # the side buttons are the window's

    def _lead(self) -> None:
        if not self._is_following:
            self._is_leading = True
            self.navigator.select(index.row() for index in self.selectedIndexes())
            self._is_leading = False

    def _follow(self) -> None:
        self._is_following = True
        model, selected = self._model, self.navigator.selection
        if model.frames is not self.session.sequence.frames:
            model.beginResetModel()
            model.frames = self.session.sequence.frames
            model.endResetModel()
            self._wanted.clear()
        selection = QItemSelection()
        for first, last in runs_of(selected):
            selection.select(model.index(first), model.index(last))
        if not (self._is_leading and self.selectedIndexes()):
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            self.selectionModel().setCurrentIndex(
                model.index(self.session.index), QItemSelectionModel.SelectionFlag.NoUpdate
            )
            self.scrollTo(model.index(self.session.index))
        else:
            self.viewport().update()  # the selection model did not see the current frame change
        self._is_following = False

    def _read_ahead(self) -> None:
        """The next steps scroll these into view."""
        for frame in self._model.frames[self.session.index + 1 :][:_READ_AHEAD]:
            self.thumbnail(frame)

    def thumbnail(self, frame: Frame) -> QPixmap | None:
        pixmap = QPixmap()
        if QPixmapCache.find(self._key(frame), pixmap):
            return pixmap
        if frame not in self._wanted:
            self._wanted = [*self._wanted[-40:], frame]  # those scrolled past are dropped
        if not (self._reader.is_busy or self.navigator.is_playing):  # a video read in two places plays slowly
            self._read_next()
        return None

    def _key(self, frame: Frame) -> str:
        return f"{self.session.collection.folder}/{frame.image} {frame.stamp}"

    def _read_next(self) -> None:
        if self._wanted and not self.navigator.is_playing:
            frame = self._wanted[0]
            self._reader.request(
                partial(frame_thumbnail, self.session.collection, frame, 2 * _SIDE), partial(self._keep, frame)
            )

    def _keep(self, frame: Frame, pixels: Bytes) -> None:
        QPixmapCache.insert(self._key(frame), as_pixmap(pixels))
        self._wanted = [other for other in self._wanted if other != frame]
        if frame in self._model.frames:
            self.update(self._model.index(self._model.frames.index(frame)))
        self._read_next()


class _Frames(QAbstractListModel):
    frames: tuple[Frame, ...] = ()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.frames)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> None:
        """The delegate reads the session itself."""


class _Thumbnail(QStyledItemDelegate):
    def __init__(self, strip: Filmstrip) -> None:
        super().__init__(strip)
        self._strip = strip

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(_SIDE + 8, _SIDE + 8)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        session = self._strip.session
        frame, verdicts = session.sequence.frames[index.row()], session.overview.verdicts.get(session.sequence)
        verdict, review = verdicts[index.row()] if verdicts else None, session.collection.review(frame)
        work = session.collection.state(frame)
        box = QRect(option.rect.x() + 4, option.rect.y() + 4, _SIDE, _SIDE)
        painter.save()
        painter.fillRect(box, "#121316")
        matches = self._strip.navigator.matches
        is_passed_over = matches is not None and frame.image not in matches
        if pixmap := self._strip.thumbnail(frame):
            pixmap = pixmap if self._strip.turn.isIdentity() else pixmap.transformed(self._strip.turn)
            fitted = QRect(box.topLeft(), pixmap.size().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio))
            fitted.moveCenter(box.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setOpacity(0.35 if review == "rejected" or is_passed_over else 1)
            painter.drawPixmap(fitted, pixmap)
            painter.setOpacity(1)
        band = box.adjusted(0, _SIDE - _BADGE, 0, 0)
        painter.fillRect(band, QColor(0, 0, 0, 165))
        painter.setPen("white")
        number = frame_numbers(session.sequence)[index.row()]
        painter.drawText(band.adjusted(3, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, str(number))
        badges = (
            (review == "accepted", "check-bold", theme.GREEN),
            (review == "rejected", "close-thick", theme.WARNING),
            (verdict and verdict.chosen, "pin" if work.pinned else "star", theme.GOLD),
            (review == "disputed", "scale-unbalanced", theme.VIOLET),
        )
        remarks = (
            (verdict and verdict.problem, "alert", theme.WARNING),
            (work.edited, "pencil", "white"),
            (COPIED in work.tags, "content-duplicate", "white"),
            (work.note or set(work.tags) - {COPIED}, "tag", "white"),
        )
        for top, icons in ((band.top(), badges), (box.top(), remarks)):
            for place, (_, name, colour) in enumerate((icon for icon in icons if icon[0]), 1):
                corner = QRect(box.right() + 1 - place * _BADGE, top, _BADGE, _BADGE)
                painter.fillRect(corner, QColor(0, 0, 0, 165))
                theme.icon(name, colour).paint(painter, corner)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QColor(theme.ACCENT), 3))
            painter.drawRect(box.adjusted(-2, -2, 1, 1))
        if index.row() == session.index and len(self._strip.navigator.selection) > 1:
            painter.setPen("white")
            painter.drawRect(box.adjusted(0, 0, -1, -1))
        painter.restore()
