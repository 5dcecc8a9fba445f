"""Wheels, touchpads and touch screens: a wheel or a pinch zooms, and two fingers pan."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QLineF, QObject, QPointF, Qt
from PySide6.QtGui import QInputDevice, QNativeGestureEvent, QTouchEvent, QWheelEvent

from neurowire.gui.canvas.scene_view import SceneView

_NOTCH = 120  # the angle of one click of a wheel, in eighths of a degree
_ZOOM_A_NOTCH = 1.15
_PIXELS_A_NOTCH = 60
_ONE_SWIPE = 250  # milliseconds between events, at most


class Fingers(QObject):
    def __init__(self, canvas: SceneView, cancel_drag: Callable[[], None]) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._cancel_drag = cancel_drag
        self._swiped_at: int | None = None
        self._span: QLineF | None = None  # from one finger to the other, on the screen
        canvas.viewport().setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
        canvas.viewport().installEventFilter(self)

    def scroll(self, event: QWheelEvent) -> None:
        """Windows sends a touchpad's pinch as a scroll with Ctrl held."""
        keys = event.modifiers()
        angle = event.angleDelta()
        if not keys & Qt.KeyboardModifier.ControlModifier and self._is_a_swipe(event):
            self._swiped_at = event.timestamp()
            # Without a phase, as on X11, the distance in pixels depends on the driver and cannot be trusted.
            is_exact = event.phase() != Qt.ScrollPhase.NoScrollPhase and not event.pixelDelta().isNull()
            self._canvas.pan(-QPointF(event.pixelDelta()) if is_exact else -QPointF(angle) * _PIXELS_A_NOTCH / _NOTCH)
        elif angle.y():
            self._canvas.zoom_by(_ZOOM_A_NOTCH ** (angle.y() / _NOTCH), event.position().toPoint())

    def _is_a_swipe(self, event: QWheelEvent) -> bool:
        """Not every system says that it is a touchpad. But a wheel turns only up and down, and by whole notches."""
        goes_on = self._swiped_at is not None and 0 < event.timestamp() - self._swiped_at < _ONE_SWIPE
        return (
            goes_on
            or event.phase() != Qt.ScrollPhase.NoScrollPhase
            or event.deviceType() == QInputDevice.DeviceType.TouchPad
            or event.angleDelta().x() != 0
            or event.angleDelta().y() % _NOTCH != 0
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            return watched.isWidgetType() and self._follow_touchpad(event)
        if not isinstance(event, QTouchEvent) or event.deviceType() != QInputDevice.DeviceType.TouchScreen:
            return False
        if watched.isWidgetType():  # the canvas, and not its window
            # A touch must be refused for one finger to act as the mouse, and then only the window hears the rest.
            event.ignore()
            self._canvas.window().windowHandle().installEventFilter(self)
            return True
        if event.type() in (QEvent.Type.TouchEnd, QEvent.Type.TouchCancel):
            self._span = None
            watched.removeEventFilter(self)
        else:
            self._follow_screen([point.globalPosition() for point in event.points()])
        return False

    def _follow_touchpad(self, event: QNativeGestureEvent) -> bool:
        match event.gestureType():
            case Qt.NativeGestureType.ZoomNativeGesture:
                self._zoom(1 + event.value(), event.globalPosition())
            case Qt.NativeGestureType.PanNativeGesture:
                self._canvas.pan(-event.delta())
            case Qt.NativeGestureType.SmartZoomNativeGesture:
                self._canvas.fit_or_survey()
            case _:
                return False
        return True

    def _follow_screen(self, fingers: list[QPointF]) -> None:
        before = self._span
        self._span = QLineF(*fingers) if len(fingers) == 2 else None
        if self._span is None:
            return
        self._cancel_drag()  # which the first finger began
        if before is not None and before.length() and self._span.length():
            self._canvas.pan(before.center() - self._span.center())
            self._zoom(self._span.length() / before.length(), self._span.center())

    def _zoom(self, factor: float, on_screen: QPointF) -> None:
        self._canvas.zoom_by(factor, self._canvas.viewport().mapFromGlobal(on_screen.toPoint()))
