"""Typing weights by hand: a neuron's, a wire's, or a small kernel's."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy, QWidget

from neurowire.gui import drawing, hand_edits, theme
from neurowire.gui.canvas import faces
from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import Caption, column, row, tip
from neurowire.gui.widgets.form import add_row, grid
from neurowire.gui.widgets.number_box import NumberBox
from neurowire.gui.widgets.painted import Painted
from neurowire.network.parameters import Owner, Parameter

MOST_ROWS = 16
LARGEST_KERNEL = 5


class _Editor(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.boxes: dict[tuple[Owner, int], NumberBox] = {}
        self.locks: dict[Owner, QCheckBox] = {}
        self._rows: dict[str, list[QWidget]] = {"weights": [], "bias": []}

    def parts(self, name: str) -> list[QWidget]:
        """Those for "weights", "bias" or "lock"."""
        return list(self.locks.values()) if name == "lock" else self._rows[name]

    def _box(self, owner: Owner, number: int) -> NumberBox:
        box = self.boxes[owner, number] = NumberBox(step=0.1, digits=3)
        box.valueChanged.connect(lambda value: self._set(owner, number, value))
        return box

    def _set(self, owner: Owner, number: int, value: float) -> None:
        if not hand_edits.set_weight(self._document, self, owner, self._place(number), value):
            self.boxes[owner, number].lineEdit().setModified(False)  # or what was typed would stay
            self.refresh()

    def _place(self, number: int) -> int:
        return number

    def _lock(self, owner: Owner) -> QCheckBox:
        tick = self.locks[owner] = QCheckBox("Lock")
        tick.setFont(theme.font(theme.px(11)))
        tick.setToolTip(tip("Training and Start over leave a locked weight as it is."))
        tick.clicked.connect(lambda: hand_edits.lock(self._document, [owner], tick.isChecked()))
        return tick

    def refresh(self) -> None:
        for (owner, number), box in self.boxes.items():
            if (weight := self._document.weight(owner, self._place(number))) is not None:
                box.show_value(weight)
        for owner, tick in self.locks.items():
            tick.setChecked(self._document.lowered.owned[owner].locked)


class WeightRows(_Editor):
    """A row for each single weight."""

    def __init__(self, document: Document, parameters: list[Parameter]) -> None:
        super().__init__(document)
        rows = grid()
        network = document.network
        for line, parameter in enumerate([*parameters[:-1][:MOST_ROWS], parameters[-1]]):
            wire = network.wire_by_id.get(parameter.wire or 0)
            name = Caption(network[wire.source].name if wire else "Bias", "muted")
            box = self._box(parameter.owner, 0)
            box.setAccessibleName(name.text())
            self._rows["weights" if wire else "bias"] += [name, box]
            for place, widget in enumerate((name, box, self._lock(parameter.owner))):
                rows.addWidget(widget, line, place)
        self.setLayout(rows)


class KernelEditor(_Editor):
    """One kernel as a square of numbers, with what it finds laid over the picture."""

    def __init__(self, document: Document, block: Parameter) -> None:
        super().__init__(document)
        self._block = block
        side, _, channels, filters = block.shape
        self._filter = NumberBox(1, filters, 1)
        self._channel = NumberBox(1, channels, 1)
        picks = grid()
        square = QGridLayout()
        for title, box, count in (("Filter", self._filter, filters), ("Channel", self._channel, channels)):
            box.show_value(1)
            box.valueChanged.connect(self.refresh)
            if count > 1:
                self._rows["weights"] += [add_row(picks, title, box, "Which kernel to edit."), box]
        square.setSpacing(2)
        for number in range(side * side):
            box = self._box(block.owner, number)
            box.setButtonSymbols(NumberBox.ButtonSymbols.NoButtons)
            box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            box.setStyleSheet(f"padding: 2px 0; font-size: {theme.px(11 if side <= 4 else 10)}px")
            box.setAlignment(drawing.CENTRE)
            box.setAccessibleName("Kernel row {}, column {}".format(*np.add(divmod(number, side), 1)))
            square.addWidget(box, *divmod(number, side))
            self._rows["weights"].append(box)
        self._found = Painted()
        self._found.setFixedSize(theme.px(88), theme.px(88))
        self._found.setToolTip(
            tip("What this filter finds, over the picture: dark where it responds, teal below zero.")
        )
        beside = side <= 3
        top = row((square, 1), self._found) if beside else column(square, self._found)
        self.setLayout(column(picks, top, self._lock(block.owner), spacing=4))

    def _chosen(self) -> tuple[int, int]:
        _, _, channels, filters = self._block.shape
        return (int(self._channel.value()) - 1) % channels, (int(self._filter.value()) - 1) % filters

    def _place(self, number: int) -> int:
        return int(np.ravel_multi_index((*divmod(number, self._block.shape[1]), *self._chosen()), self._block.shape))

    def refresh(self) -> None:
        super().refresh()
        snapshot = self._document.snapshot
        node = self._block.owner[0]
        if snapshot and snapshot.example is not None and node in snapshot.insides:
            under = faces.example_face(snapshot.example)
            over = faces.values_face(snapshot.insides[node][..., [self._chosen()[1]]])

            def draw(painter: QPainter, box: QRectF) -> None:
                under(painter, box)
                painter.setOpacity(0.8)
                over(painter, box)

            self._found.show_face(draw)


def editable(document: Document) -> list[Parameter]:
    """The selected wire's or block's weights that can be typed: single ones, or else one small kernel."""
    owned = [p for p in document.lowered.owned.values() if p.owner[0] in document.lowered.neurons]
    mine = [
        parameter
        for parameter in owned
        if len(document.selection.ids) == 1 and document.selection.ids & {*parameter.owner}
    ]
    if mine and mine[0].sliding:
        return (
            mine[:1]
            if len(mine[0].shape) == 4
            and mine[0].shape[0] <= LARGEST_KERNEL
            and mine[0].owner[0] in document.selection.ids
            else []
        )
    return [parameter for parameter in mine if parameter.size == 1]


def editor_for(document: Document, parameters: list[Parameter]) -> KernelEditor | WeightRows | None:
    if not parameters:
        return None
    return KernelEditor(document, parameters[0]) if parameters[0].sliding else WeightRows(document, parameters)
