"""A picture with its marks, which passes the pointer to the editor."""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPointerEvent,
    QPointingDevice,
    QPolygonF,
    QTransform,
)

from iris_core.arrays import Box, Bytes, Floats, Point
from iris_core.display.preview import Preview
from iris_core.editing import lids
from iris_core.editing.surfaces import Surface
from iris_core.model.geometry import Boundary, size_of, whole_box
from iris_core.model.labels import Label
from iris_gui.state.editor import Editor, Pointer
from iris_gui.widgets.basic import as_image
from iris_gui.widgets.zooming import PointerKind, Zooming

_BACKDROP = QColor("#121316")
_GRAB = 7  # screen pixels
_DOT = 3.5
_MOST_CONVERTED = 1_000_000  # pixels. Qt scales its own format twice as fast, which repays converting so many.
_CRISP_FROM = 2  # screen pixels to one of the picture's


class Canvas(Zooming):
    """Subclasses say what the surface is, which part of it to frame, and what is drawn on it."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.editor = editor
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

    def to_screen(self) -> QTransform:
        return self.framing() * self.user_zoom

    def _row_height(self) -> float:
        """On the screen, however the view is turned."""
        to_screen = self.to_screen()
        return math.hypot(to_screen.m21(), to_screen.m22())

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

    def draw_pixels(self, painter: QPainter, pixels: Bytes, corner: Point = (0, 0), part: Box | None = None) -> None:
        """`corner` is where `pixels` begin. Only `part` of them is drawn."""
        image = as_image(pixels)
        if not image.hasAlphaChannel() and image.width() * image.height() < _MOST_CONVERTED:
            image = image.convertToFormat(QImage.Format.Format_RGB32)
        rows, columns = part or whole_box(size_of(pixels))
        source = QRectF(QPointF(columns.start, rows.start), QPointF(columns.stop, rows.stop))
        painter.save()
        painter.setTransform(self.to_screen())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._row_height() < _CRISP_FROM)
        painter.drawImage(source.translated(corner[0] - 0.5, corner[1] - 0.5), image, source)  # integers are centres
        painter.restore()

    def draw_overlay(
        self, painter: QPainter, overlay: Bytes | None, corner: Point = (0, 0), part: Box | None = None
    ) -> None:
        if overlay is not None and self.editor.shows_marks and not self.editor.shows_disagreement:
            self.draw_pixels(painter, overlay, corner, part)

    def draw_line(self, painter: QPainter, points: Floats, colour: QColor, width: float = 1.0, left: int = 0) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, width))
        painter.drawPolyline(self.to_screen().map(QPolygonF([QPointF(x + left, y) for x, y in points.tolist()])))

    def draw_guides(self, painter: QPainter, preview: Preview, surface: Surface, lefts: tuple[int, ...] = (0,)) -> None:
        """Lid curves, the tool's handles, the gesture so far, and the cursor. `lefts` repeats them across a seam."""
        editor, annotation = self.editor, preview.draft.annotation
        if editor.session.shown is None:
            return  # the picture is the last frame's
        lines = lids.outlines(annotation) if editor.shows_marks else []
        dots = list(editor.marks)
        # The unwrap's rims are straight whatever the boundaries are, so only a lid's handles mean anything there.
        if editor.tool.handles and editor.shows_marks and (surface.ring is None or editor.tool.marks == Label.LID):
            dots += filter(surface.holds, editor.tool.handles(annotation))
        if editor.guide is not None:
            lines.append(editor.guide)
        if editor.cursor and (self.underMouse() or surface.holds(editor.cursor)):
            if editor.tool.tip:
                lines.append(Boundary(*editor.cursor, editor.size / 2).rim(32))
            if not self.underMouse():
                dots.append(editor.cursor)
        for line in map(surface.shown, lines):
            for left in lefts:
                self.draw_line(painter, line + 0.7 / self._row_height(), QColor(0, 0, 0, 170), left=left)
                self.draw_line(painter, line, QColor("white"), left=left)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen("black")
        painter.setBrush(QColor("white"))
        to_screen = self.to_screen()
        for x, y in surface.shown_apart(dots):
            for left in lefts:
                painter.drawEllipse(to_screen.map(QPointF(x + left, y)), _DOT, _DOT)

    def leaveEvent(self, event: QEvent) -> None:
        self.editor.leave()

    def drags_pan(self) -> bool:
        return self.editor.pans

    def cancel_pointing(self) -> None:
        self.editor.reset()

    def point(self, kind: PointerKind, place: QPointF, event: QPointerEvent) -> None:
        if not (surface := self.surface()):
            return
        at = self.to_screen().inverted()[0].map(place)
        is_right = isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.RightButton
        self.editor.point(
            Pointer(
                kind,
                (at.x(), at.y()),
                surface,
                (place.x(), place.y()),
                _GRAB / self._row_height() * surface.row_height,
                erases=is_right or event.pointerType() == QPointingDevice.PointerType.Eraser,
                shift=Qt.KeyboardModifier.ShiftModifier in event.modifiers(),
                control=Qt.KeyboardModifier.ControlModifier in event.modifiers(),
            )
        )
