"""Where the things that a lesson names are on the screen."""

import functools
import re
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QMargins, QRect, QRectF
from PySide6.QtWidgets import QAbstractButton, QListWidget, QListWidgetItem, QWidget

from neurowire.errors import NetworkError
from neurowire.gui import theme
from neurowire.gui.canvas.node_item import NodeItem
from neurowire.gui.canvas.round_item import RoundItem
from neurowire.gui.plots.panel import Panel
from neurowire.gui.tabs.results.tab import TITLES, ResultsTab
from neurowire.gui.tabs.step_tab import StepTab
from neurowire.gui.workspace import Workspace
from neurowire.lessons.screen import STAGES, TABS, Pointer, wire_ends

_BARE_WIRE = QRectF(-16, -10, 32, 20)  # round the middle of a wire that has no label


class Spot(NamedTuple):
    widget: QWidget
    box: QRect

    @classmethod
    def of(cls, widget: QWidget) -> "Spot":
        return cls(widget, widget.rect())

    def within(self, outer: QWidget) -> QRect:
        """The part of it that is in sight, which may be empty."""
        if not self.widget.isVisible():
            return QRect()
        widget = self.widget
        box = self.box
        while widget is not outer and (parent := widget.parentWidget()):
            box = (box & widget.rect()).translated(widget.pos())
            widget = parent
        return box


@functools.lru_cache(1000)
def _plain(words: str) -> str:
    """Without any count in brackets at its end, since that changes."""
    uncounted = re.sub(r"\([\d,]+\)$", "", words)
    return " ".join(uncounted.replace("&&", "&").replace("…", "").split()).casefold()


def is_called(widget: QWidget, *names: str) -> bool:
    """By any of them. A plot's title often ends in something that changes, so its start is enough."""
    name = widget.accessibleName()
    if isinstance(widget, Panel):
        return _plain(name).startswith(tuple(map(_plain, names)))
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return any(words and _plain(words) in map(_plain, names) for words in (name, text))


def widgets_called(work: Workspace, *names: str) -> list[QWidget]:
    """Those that are in sight come first."""
    everything = (one for part in (work.pages, work.banner, work.top_bar) for one in part.findChildren(QWidget))
    return sorted((one for one in everything if is_called(one, *names)), key=lambda one: not one.isVisible())


def made_tab(work: Workspace, name: str) -> QWidget | None:
    """Unless it has yet to be opened."""
    tab: QWidget | None = work.tab_pages[TABS.index(name)].content
    return tab


def _on_the_canvas(work: Workspace, box: QRectF) -> Spot:
    return Spot(work.canvas.viewport(), work.canvas.mapFromScene(box).boundingRect())


def _item(work: Workspace, name: str) -> NodeItem:
    network = work.document.network
    node = network[name].id
    work.canvas.board.fill()
    return work.canvas.board.nodes[network.hosts.get(node, node)]


def _block(work: Workspace, name: str) -> Spot:
    item = _item(work, name)
    spot = _on_the_canvas(work, item.box.translated(item.pos()))
    if isinstance(item, RoundItem):  # whose name is close above it, so the ring lies on its rim
        return Spot(spot.widget, spot.box - QMargins(1, 1, 1, 1) * theme.px(3))
    return spot


def _part_of_a_neuron(work: Workspace, name: str, part: Callable[[RoundItem], QRectF]) -> Spot:
    """Or the whole block, while that part is not drawn."""
    item = _item(work, name)
    box = part(item) if isinstance(item, RoundItem) else QRectF()
    return _block(work, name) if box.isEmpty() else _on_the_canvas(work, box.translated(item.pos()))


def _wire(work: Workspace, ends: str) -> Spot | None:
    """A wire that is still to be made starts at its source's dot."""
    try:
        item = work.canvas.board.wires.get(work.document.network.wire(*wire_ends(ends)).id)
    except NetworkError:
        port = _item(work, wire_ends(ends)[0]).port(True)
        return None if port is None else _on_the_canvas(work, QRectF(-6, -6, 12, 12).translated(port))
    if not item:
        return None
    box = item.pill.box
    return _on_the_canvas(work, _BARE_WIRE.translated(item.path.pointAtPercent(0.5)) if box.isEmpty() else box)


def _field(work: Workspace, name: str) -> Spot | None:
    training = work.training
    parts = work.inspector.parts(name)
    if name == "pace":
        parts = [training.pace]
    elif name in training.form.fields and not parts:
        parts = [training.form.fields[name]]
    parts = [part for part in parts if part.isVisible()]
    if not parts or not (holder := parts[0].parentWidget()):
        return None
    box = QRect()
    for part in parts:
        box |= part.geometry()
    return Spot(holder, box)


def _tab(work: Workspace, name: str) -> Spot:
    bar = work.tabs.tabBar()
    if bar.isHidden() and work.tab_name == name:
        return Spot.of(work.tabs)
    return Spot(bar, bar.tabRect(TABS.index(name)))


def _in_a_list(holder: QListWidget, item: QListWidgetItem | None) -> Spot | None:
    return Spot(holder.viewport(), holder.visualItemRect(item)) if item else None


def _view(work: Workspace, title: str) -> Spot | None:
    tab = made_tab(work, "Results")
    if not isinstance(tab, ResultsTab) or not tab.isVisible():
        return _tab(work, "Results")
    if tab.list.isVisible():
        return _in_a_list(tab.list, tab.list.item(TITLES.index(title)))
    return Spot.of(tab.summary.views if tab.summary.views.isVisible() else tab.view(title))


def _stage(work: Workspace, name: str) -> Spot:
    tab = made_tab(work, "Step through")
    if not isinstance(tab, StepTab) or not tab.isVisible():
        return _tab(work, "Step through")
    return Spot.of(list(tab.stages.buttons.values())[STAGES.index(name)])


def _button(work: Workspace, words: str) -> Spot | None:
    """One that is drawn on a block counts too."""
    if found := [one for one in widgets_called(work, words) if one.isVisible()]:
        return Spot.of(found[0])
    drawn = {"next example": "›", "previous example": "‹"}.get(_plain(words), words)
    for item in work.canvas.board.nodes.values():
        if drawn in item.buttons:
            return _on_the_canvas(work, item.buttons[drawn].translated(item.pos()))
    return None


def _panel(work: Workspace, name: str) -> Spot | None:
    if name == "figure":
        figure = work.figure.content
        return Spot(figure, figure.dendrites.toRect()) if figure else None
    panels = {
        "canvas": work.canvas,
        "palette": work.blocks,
        "tabs": work.tabs,
        "inspector": work.inspector,
        "training": work.training,
    }
    return Spot.of(panels[name])


_FINDERS: dict[str, Callable[[Workspace, str], Spot | None]] = {
    "block": _block,
    "value": _block,
    "bias": lambda work, name: _part_of_a_neuron(work, name, lambda item: item.bias_pill),
    "blame": lambda work, name: _part_of_a_neuron(work, name, lambda item: item.blame_box),
    "wire": _wire,
    "weight": _wire,
    "control": lambda work, name: Spot.of(work.top_bar.controls[name]),
    "field": _field,
    "tab": _tab,
    "view": _view,
    "stage": _stage,
    "panel": _panel,
    "palette": lambda work, kind: _in_a_list(work.blocks.list, work.blocks.list.item_of(kind)),
    "button": _button,
}


def find(work: Workspace, pointer: Pointer) -> Spot | None:
    try:
        return _FINDERS[pointer.kind](work, pointer.about)
    except NetworkError:  # the student has deleted it, or has yet to add it
        return None
