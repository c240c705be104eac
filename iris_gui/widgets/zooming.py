"""A widget that zooms and pans by mouse, touchpad and touch screen."""

import math
from typing import Literal

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QInputDevice,
    QMouseEvent,
    QNativeGestureEvent,
    QPointerEvent,
    QTouchEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

PointerKind = Literal["press", "double", "move", "release"]

_ZOOM_RANGE = (0.2, 400)
_NOTCH = 120  # Qt's units of a wheel's turn
_ZOOM_PER_NOTCH = 1.25
_PIXELS_PER_NOTCH = 60
_POINTING = (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton)


class Zooming(QWidget):
    """Subclasses are told of the pointing that is left over, which is never a finger of a pinch."""

    def __init__(self) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.ClickFocus, mouseTracking=True)
        self.setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
        self.user_zoom = QTransform()
        self._panning_from: QPointF | None = None
        self._fingers: QLineF | None = None
        self._is_pinching = False  # until the last finger has left

    def point(self, kind: PointerKind, place: QPointF, event: QPointerEvent) -> None:
        raise NotImplementedError

    def cancel_pointing(self) -> None:
        raise NotImplementedError

    def drags_pan(self) -> bool:
        raise NotImplementedError

    def reframe(self) -> None:
        self.user_zoom = QTransform()
        self.update()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = QRectF(self.rect()).center() if about is None else about
        if _ZOOM_RANGE[0] < self.user_zoom.m11() * factor < _ZOOM_RANGE[1]:
            x, y = about.x(), about.y()
            self.user_zoom *= QTransform().translate(x, y).scale(factor, factor).translate(-x, -y)
            self.update()

    def pan(self, shift: QPointF) -> None:
        self.user_zoom *= QTransform.fromTranslate(shift.x(), shift.y())
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom(1 + event.value(), event.position())
            elif event.gestureType() == Qt.NativeGestureType.PanNativeGesture:
                self.pan(event.delta())
            return True
        if isinstance(event, QTouchEvent) and event.deviceType() == QInputDevice.DeviceType.TouchScreen:
            self._touch(event)
            event.accept()  # or Qt would make a mouse of the first finger
            return True
        return super().event(event)

    def _touch(self, event: QTouchEvent) -> None:
        places = [finger.position() for finger in event.points()]
        if event.type() == QEvent.Type.TouchBegin:
            self._is_pinching, self._fingers = False, None
        if (len(places) > 1 or event.type() == QEvent.Type.TouchCancel) and not self._is_pinching:
            self._is_pinching = True
            self.cancel_pointing()
        if self._is_pinching:
            before, self._fingers = self._fingers, QLineF(places[0], places[1]) if len(places) == 2 else None
            if before is not None and self._fingers is not None and before.length():
                self.pan(self._fingers.center() - before.center())
                self.zoom(self._fingers.length() / before.length(), self._fingers.center())
        elif places:
            kinds: dict[QEvent.Type, PointerKind] = {QEvent.Type.TouchBegin: "press", QEvent.Type.TouchEnd: "release"}
            self.point(kinds.get(event.type(), "move"), places[0], event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms and two fingers pan. Windows sends a touchpad's pinch as a wheel with Ctrl."""
        turn = event.angleDelta()
        is_touchpad = event.deviceType() == QInputDevice.DeviceType.TouchPad
        by_fingers = is_touchpad or event.phase() != Qt.ScrollPhase.NoScrollPhase or turn.x() != 0 or turn.isNull()
        if by_fingers and Qt.KeyboardModifier.ControlModifier not in event.modifiers():
            pixels = event.pixelDelta()
            self.pan(QPointF(turn) * (_PIXELS_PER_NOTCH / _NOTCH) if pixels.isNull() else QPointF(pixels))
        else:
            self.zoom(math.pow(_ZOOM_PER_NOTCH, turn.y() / _NOTCH), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press("press", event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._press("double", event)

    def _press(self, kind: PointerKind, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.MiddleButton or (event.button() in _POINTING and self.drags_pan()):
            self._panning_from = event.position()
        elif event.button() in _POINTING:
            self.point(kind, event.position(), event)
        else:
            event.ignore()  # the side buttons are the window's

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setCursor(Qt.CursorShape.OpenHandCursor if self.drags_pan() else Qt.CursorShape.CrossCursor)
        if self._panning_from is None:
            self.point("move", event.position(), event)
        else:
            self.pan(event.position() - self._panning_from)
            self._panning_from = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._panning_from is None and event.button() in _POINTING:
            self.point("release", event.position(), event)
        self._panning_from = None
