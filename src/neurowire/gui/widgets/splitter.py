"""Widgets with dividers between them that can be dragged, and that stay where they were put."""

from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError
from PySide6.QtCore import QEvent, QSettings, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from neurowire.gui import theme

LAYOUT = "layout"  # the group of settings that holds the window's layout
_LARGEST_SHARE = 0.6  # for a part that does not stretch
_DRAGGED = TypeAdapter(dict[int, Annotated[float, Field(gt=0, lt=1e6)]])


class Splitter(QSplitter):
    """Each part comes with its stretch. One with no stretch keeps its length, and the others share what is left.

    Where the user drags the dividers is remembered under `name`.
    """

    def __init__(self, name: str, orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> None:
        self._key = f"{LAYOUT}/dividers/{name}"
        self._parts = [widget for widget, _ in parts]
        self._stretches = [stretch for _, stretch in parts]
        self._dragged = self._recall()  # by a part's place: its new stretch or else its length, at normal text size
        self._is_borrowed = False
        super().__init__(orientation, handleWidth=1, childrenCollapsible=False)
        for widget in self._parts:
            self.addWidget(widget)
        self.splitterMoved.connect(self._remember)

    def set_stretch(self, place: int, stretch: int) -> None:
        """It counts until the user drags a divider."""
        if stretch != self._stretches[place]:
            self._stretches[place] = stretch
            self._share_out()

    def borrow(self, is_borrowed: bool) -> None:
        """While it is borrowed, as by a lesson, the user's own dividers are neither used nor changed."""
        if is_borrowed != self._is_borrowed:
            self._is_borrowed = is_borrowed
            self._dragged = {} if is_borrowed else self._recall()
            self._share_out()

    def take_last_part_of(self, other: "Splitter") -> None:
        part = other._parts.pop()
        self._parts.append(part)
        self._stretches.append(other._stretches.pop())
        self.addWidget(part)
        other._share_out()
        self._share_out()

    def reset(self) -> None:
        if not self._is_borrowed:
            QSettings().remove(self._key)
        self._dragged = {}
        self._share_out()

    def _recall(self) -> dict[int, float]:
        try:
            return _DRAGGED.validate_json(str(QSettings().value(self._key, "{}")))
        except ValidationError:
            return {}

    def _remember(self) -> None:
        sizes = self.sizes()
        stretching = self._stretching()
        stretch = sum(self._stretch(place) for place in stretching)
        room = sum(sizes[place] for place in stretching)
        for place in self._shown():
            if place in stretching:
                self._dragged[place] = stretch * max(1, sizes[place]) / max(1, room)
            elif not self._is_fixed(place) and sizes[place] != self._kept_length(place):
                self._dragged[place] = max(1, sizes[place]) / theme.scale
        if not self._is_borrowed:
            QSettings().setValue(self._key, _DRAGGED.dump_json(self._dragged).decode())

    def _length(self, size: QSize) -> int:
        return size.width() if self.orientation() == Qt.Orientation.Horizontal else size.height()

    def _shown(self) -> list[int]:
        return [place for place, part in enumerate(self._parts) if part.isVisibleTo(self)]

    def _is_fixed(self, place: int) -> bool:
        part = self._parts[place]
        return self._length(part.minimumSize()) == self._length(part.maximumSize())

    def _stretching(self) -> list[int]:
        return [place for place in self._shown() if self._stretches[place] and not self._is_fixed(place)]

    def _stretch(self, place: int) -> float:
        return self._dragged.get(place, self._stretches[place])

    def _kept_length(self, place: int) -> int:
        part = self._parts[place]
        if self._is_fixed(place):
            return self._length(part.minimumSize())
        wanted = theme.px(self._dragged[place]) if place in self._dragged else self._length(part.sizeHint())
        return min(wanted, round(_LARGEST_SHARE * self._length(self.size())))

    def _share_out(self) -> None:
        shown = self._shown()
        stretching = self._stretching()
        for place in range(self.count()):  # Qt does this only later, and then resizes every part a second time
            self.handle(place).setHidden(place not in shown[1:])
        sizes = [1] * len(self._parts)
        room = self._length(self.size()) - self.handleWidth() * (len(shown) - 1)
        for place in shown:
            if place not in stretching:
                sizes[place] = self._kept_length(place)
                room -= sizes[place]
        stretch = sum(self._stretch(place) for place in stretching)
        for place in stretching:
            sizes[place] = max(1, round(room * self._stretch(place) / stretch))
        self.setSizes(sizes)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_out()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):  # as when a part is shown or hidden
            self._share_out()
        return super().event(event)


def side_by_side(name: str, *parts: tuple[QWidget, int]) -> Splitter:
    return Splitter(name, Qt.Orientation.Horizontal, *parts)


def stacked(name: str, *parts: tuple[QWidget, int]) -> Splitter:
    return Splitter(name, Qt.Orientation.Vertical, *parts)
