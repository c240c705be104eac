"""Thumbnails of the sequence's frames, with their state."""

from functools import partial

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPixmapCache
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from iris_core.arrays import Bytes
from iris_core.dataset.frames import Frame
from iris_core.workflows.inspection import frame_thumbnail
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets import theme
from iris_gui.widgets.basic import NO_PARENT, Index, as_pixmap

_SIDE, _BADGE = 72, 16


class Filmstrip(QListView):
    def __init__(self, session: Session) -> None:
        super().__init__(flow=QListView.Flow.LeftToRight, uniformItemSizes=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(_SIDE + 12 + self.horizontalScrollBar().sizeHint().height())
        self.session, self._model = session, _Frames(self)
        self._reader = Worker(session)
        self._wanted: list[Frame] = []
        self.setModel(self._model)
        self.setItemDelegate(_Thumbnail(self))
        self.clicked.connect(self._go)
        session.moved.connect(self._follow)
        session.worked.connect(self.viewport().update)

    def selected_frames(self) -> list[Frame]:
        return [self._model.frames[row] for row in sorted(index.row() for index in self.selectedIndexes())] or [
            self.session.frame
        ]

    def _go(self, index: QModelIndex) -> None:
        if len(self.selectedIndexes()) == 1:
            self.session.go(self._model.frames[index.row()].image)

    def _follow(self) -> None:
        if self._model.frames is not self.session.sequence.frames:
            self._model.beginResetModel()
            self._model.frames = self.session.sequence.frames
            self._model.endResetModel()
            self._wanted.clear()
        index = self._model.index(self.session.index)
        self.selectionModel().setCurrentIndex(index, self.selectionModel().SelectionFlag.ClearAndSelect)
        self.scrollTo(index)

    def thumbnail(self, frame: Frame) -> QPixmap | None:
        pixmap = QPixmap()
        if QPixmapCache.find(self._key(frame), pixmap):
            return pixmap
        if frame not in self._wanted:
            self._wanted = [*self._wanted[-40:], frame]  # those scrolled past are dropped
        if not self._reader.is_busy:
            self._read_next()
        return None

    def _key(self, frame: Frame) -> str:
        return f"{self.session.collection.folder}/{frame.image} {frame.stamp}"

    def _read_next(self) -> None:
        if self._wanted:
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
        if pixmap := self._strip.thumbnail(frame):
            fitted = QRect(box.topLeft(), pixmap.size().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio))
            fitted.moveCenter(box.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setOpacity(0.35 if review == "rejected" else 1)
            painter.drawPixmap(fitted, pixmap)
            painter.setOpacity(1)
        band = box.adjusted(0, _SIDE - _BADGE, 0, 0)
        painter.fillRect(band, QColor(0, 0, 0, 165))
        painter.setPen("white")
        painter.drawText(band.adjusted(3, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, str(index.row() + 1))
        badges = (
            (review == "accepted", "check-bold", theme.GREEN),
            (review == "rejected", "close-thick", theme.WARNING),
            (verdict and verdict.chosen, "pin" if work.pinned else "star", theme.GOLD),
            (work.edited, "pencil", "white"),
            (verdict and verdict.problem, "alert", theme.WARNING),
        )
        for place, (_, name, colour) in enumerate((badge for badge in badges if badge[0]), 1):
            theme.icon(name, colour).paint(painter, QRect(band.right() - place * _BADGE, band.top(), _BADGE, _BADGE))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QColor(theme.ACCENT), 3))
            painter.drawRect(box.adjusted(-2, -2, 1, 1))
        painter.restore()
