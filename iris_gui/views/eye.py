"""The eye with its circles, and its unwrap."""

from PySide6.QtCore import QPointF, QRectF, QSettings, Signal
from PySide6.QtGui import QColor, QPainter, QTransform

from iris_core.display.overlay import LIMBUS_COLOUR, PUPIL_COLOUR
from iris_core.display.preview import Preview
from iris_core.editing.surfaces import Surface
from iris_core.model.geometry import STRIP_SIZE
from iris_gui.state.editor import Editor
from iris_gui.views.canvas import Canvas
from iris_gui.widgets.orientation import Orientation
from iris_gui.widgets.strip import strip_framing

_ROWS, _COLUMNS = STRIP_SIZE
_AROUND_THE_IRIS = 1.2  # limbus radii
_COPIES = (-_COLUMNS, 0, _COLUMNS)


class EyeView(Canvas):
    oriented = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.setMinimumSize(320, 200)
        self.follows_iris = bool(QSettings().value("layout/follows_iris", False, bool))
        self._framed = QRectF(0, 0, 1, 1)
        self._image = ""
        self.orientation = Orientation.from_stored(editor.session.collection.recall("view"))
        editor.session.loaded.connect(self._frame_new_picture)

    def follow_iris(self, follows: bool) -> None:
        self.follows_iris, self._image = follows, ""
        QSettings().setValue("layout/follows_iris", follows)
        self._frame_new_picture()
        self.reframe()

    def orient(self, orientation: Orientation) -> None:
        """It is kept with the project, since it goes with the camera."""
        self.orientation, collection = orientation, self.editor.session.collection
        if not collection.read_only:
            collection.remember("view", orientation._asdict())
        self.reframe()
        self.oriented.emit()

    def _frame_new_picture(self) -> None:
        """Only on arriving: the view must hold still while circles are edited."""
        shown = self.editor.session.shown
        if not shown or shown.frame.image == self._image:
            return
        self._image, before = shown.frame.image, self._framed
        height, width = shown.annotation.size
        self._framed = QRectF(-0.5, -0.5, width, height)
        if self.follows_iris and (ring := shown.annotation.ring):
            half = _AROUND_THE_IRIS * ring.limbus.extent[1]
            self._framed = QRectF(ring.limbus.x - half, ring.limbus.y - half, 2 * half, 2 * half)
        if self._framed != before:
            self.reframe()

    def surface(self) -> Surface:
        return Surface()

    def framing(self) -> QTransform:
        turn = self.orientation.transform()
        framed = turn.mapRect(self._framed)
        scale, centre = min(self.width() / framed.width(), self.height() / framed.height()), framed.center()
        centring = QTransform().translate(self.width() / 2, self.height() / 2).scale(scale, scale)
        return turn * centring.translate(-centre.x(), -centre.y())

    def draw(self, painter: QPainter, preview: Preview) -> None:
        ring, highlight = preview.draft.annotation.ring, self.editor.highlight
        self.draw_pixels(painter, preview.image)
        if preview.marked_box:
            self.draw_overlay(painter, preview.overlay, part=preview.marked_box)
        if highlight:
            self.draw_overlay(painter, highlight.overlay, highlight.corner)
        if ring and self.editor.shows_marks:
            for boundary, colour in ((ring.pupil, PUPIL_COLOUR), (ring.limbus, LIMBUS_COLOUR)):
                self.draw_line(painter, boundary.rim(), QColor(*colour), 1.5)
        self.draw_guides(painter, preview, Surface())

    def message(self) -> str:
        session = self.editor.session
        if session.shown is None:
            return f"This file is {session.unreadable}." if session.unreadable else "Loading…"
        if session.shown.annotation.ring is None:
            cause = "Blind marking" if session.blind else "No iris was found"
            return f"{cause}. To set the boundaries, press C and drag from the pupil's centre to its rim."
        return (
            "Vermilion: masked, but not in the proposal. Blue: the reverse. Click one to adopt the proposal there."
            if self.editor.shows_disagreement
            else ""
        )


class UnwrapView(Canvas):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.setMinimumHeight(70)

    def surface(self) -> Surface | None:
        preview = self.editor.preview
        return Surface(preview.draft.annotation.ring) if preview and preview.strip is not None else None

    def framing(self) -> QTransform:
        return strip_framing(self.width(), self.height())

    def draw(self, painter: QPainter, preview: Preview) -> None:
        assert preview.strip is not None
        for left in _COPIES:
            self.draw_pixels(painter, preview.strip, (left, 0))
            self.draw_overlay(painter, preview.strip_overlay, (left, 0))
            if self.editor.highlight:
                self.draw_overlay(painter, self.editor.highlight.strip_overlay, (left, 0))
        to_screen = self.to_screen()
        for row, colour in ((-0.5, PUPIL_COLOUR), (_ROWS - 0.5, LIMBUS_COLOUR)):
            ends = (to_screen.map(QPointF(x - 0.5, row)) for x in (0, _COLUMNS))
            painter.fillRect(QRectF(*ends).adjusted(0, -1, 0, 1), QColor(*colour))
        self.draw_guides(painter, preview, Surface(preview.draft.annotation.ring), _COPIES)

    def message(self) -> str:
        return (
            "" if self.surface() or not self.editor.session.shown else "The unwrap appears once there are boundaries."
        )
