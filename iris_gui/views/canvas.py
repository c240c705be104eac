"""A picture that zooms and pans, and passes the mouse to the editor."""

from typing import Literal

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QTransform, QWheelEvent
from PySide6.QtWidgets import QWidget

from iris_core.arrays import Bytes, Floats, Point
from iris_core.display.preview import Preview
from iris_core.editing import lids
from iris_core.editing.surfaces import Surface
from iris_core.model.geometry import Boundary
from iris_gui.state.editor import Editor, Pointer
from iris_gui.widgets.basic import as_image

_BACKDROP = QColor("#121316")
_GRAB = 7  # screen pixels


class Canvas(QWidget):
    """Subclasses say what the surface is, which part of it to frame, and what is drawn on it."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.ClickFocus, mouseTracking=True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.editor = editor
        self._zoom = QTransform()  # the user's, after the framing
        self._panning_from: QPointF | None = None
        editor.changed.connect(self.update)

    def surface(self) -> Surface | None:
        """None where there is nothing to point at."""
        raise NotImplementedError

    def framing(self) -> QTransform:
        raise NotImplementedError

    def draw(self, painter: QPainter, preview: Preview) -> None:
        raise NotImplementedError

    def message(self) -> str:
        return ""

    def reframe(self) -> None:
        self._zoom = QTransform()
        self.update()

    def to_screen(self) -> QTransform:
        return self.framing() * self._zoom

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = about or QRectF(self.rect()).center()
        if 0.2 < self._zoom.m11() * factor < 400:
            self._zoom *= (
                QTransform().translate(about.x(), about.y()).scale(factor, factor).translate(-about.x(), -about.y())
            )
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), _BACKDROP)
            if self.editor.preview and self.surface():
                self.draw(painter, self.editor.preview)
            if self.editor.session.shown is None:
                painter.fillRect(self.rect(), QColor(18, 19, 22, 200))
            if text := self.message():
                self._draw_message(painter, text)

    def _draw_message(self, painter: QPainter, text: str) -> None:
        flags = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap
        box = painter.boundingRect(self.rect().adjusted(20, 16, -20, 0), flags, text)
        painter.fillRect(box.adjusted(-10, -6, 10, 6), QColor(18, 19, 22, 210))
        painter.setPen("#e3e6ea")
        painter.drawText(box, flags, text)

    def draw_pixels(self, painter: QPainter, pixels: Bytes, overlay: Bytes | None, left: int = 0) -> None:
        to_screen = self.to_screen()
        painter.save()
        painter.setTransform(to_screen)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, to_screen.m11() < 2)  # crisp when zoomed in
        corner = QPointF(left - 0.5, -0.5)  # integers are pixel centres
        painter.drawImage(corner, as_image(pixels))
        if overlay is not None and not (self.editor.hides_overlay or self.editor.shows_disagreement):
            painter.drawImage(corner, as_image(overlay))
        painter.restore()

    def draw_line(self, painter: QPainter, points: Floats, colour: QColor, width: float = 1.0, left: int = 0) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, width))
        painter.drawPolyline(self.to_screen().map(QPolygonF([QPointF(x + left, y) for x, y in points.tolist()])))

    def draw_guides(self, painter: QPainter, preview: Preview, surface: Surface, lefts: tuple[int, ...] = (0,)) -> None:
        """Lid curves, the gesture so far, and the cursor. `lefts` repeats them across a seam."""
        editor, annotation = self.editor, preview.draft.annotation
        lines = [] if editor.hides_overlay else lids.outlines(annotation)
        lines += [] if editor.guide is None else [editor.guide]
        dots: list[Point] = [*editor.marks, *([] if editor.hides_overlay else lids.handles(annotation))]
        if editor.cursor and editor.tool.tip:
            lines.append(Boundary(*editor.cursor, editor.size / 2).rim(32))
        if editor.cursor and not self.underMouse():
            dots.append(editor.cursor)
        for line in map(surface.shown, lines):
            for left in lefts:
                self.draw_line(painter, line + 0.7 / self.to_screen().m11(), QColor(0, 0, 0, 170), left=left)
                self.draw_line(painter, line, QColor("white"), left=left)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen("black")
        painter.setBrush(QColor("white"))
        for x, y in surface.shown(Surface().path(dots)).tolist() if dots else ():
            for left in lefts:
                painter.drawEllipse(self.to_screen().map(QPointF(x + left, y)), 3.5, 3.5)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.25 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press("press", event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._press("double", event)

    def _press(self, kind: Literal["press", "double"], event: QMouseEvent) -> None:
        if self.editor.pans or event.button() == Qt.MouseButton.MiddleButton:
            self._panning_from = event.position()
        else:
            self._point(kind, event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setCursor(Qt.CursorShape.OpenHandCursor if self.editor.pans else Qt.CursorShape.CrossCursor)
        if self._panning_from is None:
            self._point("move", event)
        else:
            shift, self._panning_from = event.position() - self._panning_from, event.position()
            self._zoom *= QTransform.fromTranslate(shift.x(), shift.y())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._panning_from is None:
            self._point("release", event)
        self._panning_from = None

    def leaveEvent(self, event: QEvent) -> None:
        self.editor.leave()

    def _point(self, kind: Literal["press", "double", "move", "release"], event: QMouseEvent) -> None:
        if not (surface := self.surface()):
            return
        to_surface, screen = self.to_screen().inverted()[0], event.position()
        at = to_surface.map(screen)
        self.editor.point(
            Pointer(
                kind,
                (at.x(), at.y()),
                surface,
                (screen.x(), screen.y()),
                _GRAB * to_surface.m22() * surface.row_height,
                erases=event.button() == Qt.MouseButton.RightButton,
                shift=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier),
                control=bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier),
            )
        )
