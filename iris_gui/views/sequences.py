"""The list of sequences, with their progress."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from iris_core.dataset.frames import Sequence
from iris_core.dataset.layouts import BY_IRIS
from iris_core.errors import UserError
from iris_core.wording import counted
from iris_core.workflows.overview import FILTERS, ORDERS
from iris_core.workflows.search import Query, Search, narrowed
from iris_gui.state.editor import Editor
from iris_gui.state.navigation import Navigator
from iris_gui.state.session import Session
from iris_gui.state.workers import Worker
from iris_gui.widgets import theme
from iris_gui.widgets.basic import NO_PARENT, Index, Table, column, label

_REVIEWS = ("accepted", "rejected", "disputed")
_PATIENCE = 0.03  # seconds
_FEW_FRAMES = 10_000  # a search through more takes longer than that
_COLUMNS = (
    ("Sequence", "The frames of one eye"),
    ("Done", "Frames accepted or rejected"),
    ("Doubt", "How likely its most doubtful unreviewed proposal is to need correcting"),
    ("Q", "The chosen frame's quality"),
    ("!", "Frames with a problem"),
)


class SequenceList(QWidget):
    """Rows keep their places while work goes on. They are filtered and sorted again when asked, or analysis ends."""

    def __init__(self, editor: Editor, navigator: Navigator) -> None:
        super().__init__()
        session = editor.session
        self._session, self._navigator, self._terms = session, navigator, editor.terms
        self._search, self._searcher = Search(session.collection), Worker(session)
        self._queries: dict[str, Query] = {}  # the filters that pick frames, by title
        self._searcher.failed.connect(session.notice)
        self.search = QLineEdit(placeholderText="Search names, notes, authors, tags", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.filter, self.table, self._count = _Filters(self._offer_all_filters), Table(), label(muted=True)
        self._model = _Sequences(session, self)
        self.table.setModel(self._model)
        self.table.setItemDelegate(_Cell(session, self))
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        header = self.table.horizontalHeader()
        header.setMinimumSectionSize(24)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for section, widest in enumerate(("000/000", "Doubt", "100", "000"), 1):
            header.resizeSection(section, self.fontMetrics().horizontalAdvance(widest) + (22 if section == 2 else 8))
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        self.setLayout(column(self.search, self.filter, self.table, self._count))
        for signal in (self.search.textChanged, self.filter.activated, header.sortIndicatorChanged):
            signal.connect(self._relist)
        session.reanalysing.connect(self._start_over)
        session.analysis.ended.connect(self._relist)
        session.moved.connect(self._follow)
        session.worked.connect(self.table.viewport().update)
        self.table.clicked.connect(self._go)
        self._count.setText(counted(len(session.listing), "sequence"))
        self._terms.changed.connect(self._offer_filters)
        self._offer_filters()

    @property
    def is_settled(self) -> bool:
        return not self._searcher.is_busy

    def _offer_all_filters(self) -> None:
        """An import may have brought tags that no list has."""
        self._offer_filters(self._search.tags_in_use())

    def _offer_filters(self, more_tags: Iterable[str] = ()) -> None:
        vocabulary, current = self._terms.vocabulary, self.filter.currentText()
        tags = sorted({*more_tags, *(tag.name for tag in vocabulary.tags)})
        kept = {current: self._queries[current]} if current in self._queries else {}
        self._queries = {f"{review.capitalize()} frames": Query(review) for review in _REVIEWS}
        self._queries |= {f"Tag: {name}": Query(tag=name) for name in tags}
        self._queries |= {f"Class: {own.name}": Query(own_class=own.name) for own in vocabulary.classes} | kept
        self.filter.clear()
        self.filter.addItems([*FILTERS, *self._queries])
        self.filter.setCurrentText(current)

    def _relist(self) -> None:
        overview, search, header = self._session.overview, self._search, self.table.horizontalHeader()
        text, title = self.search.text().strip(), self.filter.currentText()
        query, filter_name = self._queries.get(title), title if title in FILTERS else next(iter(FILTERS))
        order = list(ORDERS)[header.sortIndicatorSection()]
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder

        is_small = len(overview.sequence_of) <= _FEW_FRAMES

        def find() -> tuple[list[Sequence], set[str] | None]:
            listing = overview.listing(filter_name, order, descending=descending)
            mentioning = search.mentioning(text) if text else set()
            return narrowed(listing, text, mentioning, search.matching(query) if query else None)

        self._searcher.request(find, lambda found: self._list(*found), patience=_PATIENCE if is_small else 0)

    def _start_over(self) -> None:
        """The sequences that are listed may be no more, so all show until the search has been made again."""
        self._list(self._session.overview.sequences, None)
        self._relist()

    def _list(self, listing: list[Sequence], matches: set[str] | None) -> None:
        session = self._session
        self._navigator.set_matches(matches)
        count = counted(len(session.overview.sequences), "sequence")
        if len(listing) < len(session.overview.sequences):
            count = f"{len(listing):,} of {count}"
        if matches is not None:
            count = f"{counted(len(matches), 'frame')} in {count}"
        self._count.setText(count if listing else "Nothing matches.")
        if listing == session.listing:
            return
        self._model.beginResetModel()
        session.listing = listing
        self._model.endResetModel()
        self._follow()

    def _follow(self) -> None:
        if self._session.sequence in self._session.listing:
            self.table.setCurrentIndex(self._model.index(self._session.listing.index(self._session.sequence), 0))
        else:
            self.table.clearSelection()

    def _go(self, index: QModelIndex) -> None:
        sequence = self._session.listing[index.row()]
        try:
            self._navigator.enter(sequence)
        except UserError:  # it has no choice yet, and going there brings one
            self._session.go(sequence.frames[0].image)


class _Filters(QComboBox):
    def __init__(self, refill: Callable[[], None]) -> None:
        super().__init__(maxVisibleItems=24)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._refill = refill

    def showPopup(self) -> None:
        self._refill()
        super().showPopup()


class _Sequences(QAbstractTableModel):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return len(self._session.listing)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return len(_COLUMNS)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.ToolTipRole and index.column() == 0:
            return f"<qt>{html.escape(self._session.listing[index.row()].name)}</qt>"
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        sequence = self._session.listing[index.row()]
        summary = self._session.overview.summary(sequence)
        return (
            sequence.name,
            f"{summary.reviewed}/{summary.frames}",
            "" if summary.doubt is None else f"{summary.doubt:.0%}",
            "" if summary.quality is None else f"{summary.quality:.0f}",
            str(summary.problems or ""),
        )[index.column()]

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        part = {Qt.ItemDataRole.DisplayRole.value: 0, Qt.ItemDataRole.ToolTipRole.value: 1}.get(role)
        return None if part is None or orientation == Qt.Orientation.Vertical else _COLUMNS[section][part]


class _Cell(QStyledItemDelegate):
    """Asks the model once a cell, where the default delegate asks seven times."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        box, palette, section = option.rect, option.palette, index.column()
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected:
            painter.fillRect(box, palette.highlight())
        if section == 1:
            summary = self._session.overview.summary(self._session.listing[index.row()])
            painter.fillRect(
                box.x(), box.bottom() - 3, box.width() * summary.reviewed // summary.frames, 3, QColor(theme.GREEN)
            )
        painter.setPen((palette.highlightedText() if selected else palette.text()).color())
        if section:
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, index.data())
        else:
            name = index.data().removesuffix(BY_IRIS)  # only a name's end fits, and this tells none apart
            name = option.fontMetrics.elidedText(name, Qt.TextElideMode.ElideLeft, box.width() - 6)
            painter.drawText(box.adjusted(4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
