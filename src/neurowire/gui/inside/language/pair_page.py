"""Choosing a head and a pair of steps in an Attention block, and silencing that head."""

import functools
from collections.abc import Callable
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent

from neurowire.arrays import Array
from neurowire.explain.inside.attention import AttentionNumbers
from neurowire.explain.inside.block import BlockNumbers
from neurowire.gui import hand_edits
from neurowire.gui.inside.page import ARROWS, BlockPage, Hotspot
from neurowire.gui.inside.shades import largest
from neurowire.network import edits
from neurowire.network.layers import MultiHeadAttention


class PairPage(BlockPage):
    """What the pages of an Attention block share. They look at a pair of steps: a query, and a key."""

    numbers: AttentionNumbers
    noun = "head"

    def set_up(self) -> None:
        self.silence = self.add_button("", self._silence_or_hear)
        self.moved.connect(self._label_the_button)
        self._label_the_button()

    def show_numbers(self, numbers: BlockNumbers) -> None:
        super().show_numbers(numbers)
        self._label_the_button()

    def is_silenced(self, head: int) -> bool:
        return head + 1 in self.numbers.layer.silenced_heads

    def _label_the_button(self) -> None:
        self.silence.setText("Hear this head again" if self.is_silenced(self.head) else "Silence this head")

    def _silence_or_hear(self) -> None:
        """It goes by the network being edited, which the numbers may not have caught up with."""
        if hand_edits.is_refused_in_the_past(self.document):
            return
        node = self.numbers.node.id
        number = self.head + 1
        heads = set(cast(MultiHeadAttention, self.document.network[node].layer).silenced_heads) ^ {number}
        self.silence.setText("One moment…")  # a large network takes a second or two
        self.document.edit(
            f"Silence head {number}" if number in heads else f"Hear head {number}",
            functools.partial(edits.configure, node=node, silenced_heads=tuple(sorted(heads))),
        )

    @property
    def head(self) -> int:
        return self.sight.channel

    @property
    def query(self) -> int:
        return self.sight.place[0]

    @property
    def key(self) -> int:
        """Until the user chooses another, the one with the largest share."""
        pair = self.sight.pair
        if pair and pair[0] == self.query and pair[1] < self.numbers.seen_by(self.query):
            return pair[1]
        return int(self.shares.argmax())

    @property
    def shares(self) -> Array:
        return np.asarray(self.numbers.shares[self.head, self.query])

    def token_tints(self) -> Array | None:
        return self.shares / largest(self.shares) if self.numbers.output.tokens else None

    def choose_key(self, key: int) -> None:
        self.sight.pair = self.query, int(np.clip(key, 0, self.numbers.seen_by(self.query) - 1))
        self.sight.is_chosen = True
        self.update()

    def let_choose_keys(self, box: QRectF, find: Callable[[QPointF], int]) -> None:
        """Pointing in the box chooses a key, and a click opens that pair's arithmetic."""

        def click(at: QPointF) -> None:
            self.choose_key(find(at))
            self.map_clicked.emit()

        self.hotspots.append(Hotspot(box, lambda at: self.choose_key(find(at)), click))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows move the query, and with Shift, the key."""
        if (arrow := ARROWS.get(Qt.Key(event.key()))) is None:
            super().keyPressEvent(event)
            return
        grid = self.numbers.grid
        by = arrow[0] * (grid.shape[1] if grid else 1) + arrow[1]
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.choose_key(self.key + by)
        else:
            self.choose_step(int(np.clip(self.query + by, 0, self.numbers.steps - 1)))
