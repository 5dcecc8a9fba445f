"""Drawings of a text and of the chances of its next token, for the canvas's cards and for Try it."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from neurowire.arrays import Array
from neurowire.data.kinds import RunningText
from neurowire.data.preparation import Preparation
from neurowire.data.targets import NextToken
from neurowire.gui import drawing, theme
from neurowire.gui.canvas import faces, lettering

BAR_HEIGHT = 20
_MOST_CHARACTERS = 200  # on a card
_ON_A_CARD = 8  # tokens


def text_face(values: Array, preparation: RunningText) -> faces.Face:
    """As much of the end of the text as fits."""
    text = preparation.text_of(values)[-_MOST_CHARACTERS:].replace("\n", "↵ ")

    def draw(painter: QPainter, box: QRectF) -> None:
        size = max(12, lettering.smallest_for(painter))
        metrics = QFontMetricsF(theme.font(size))
        align = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter

        def fits(words: str) -> bool:
            needed = metrics.boundingRect(box, int(align) | int(Qt.TextFlag.TextWordWrap), words)
            return needed.height() <= box.height() and needed.width() <= box.width()

        endings = (text, *(f"…{text[start:]}" for start in range(2, len(text), 2)))
        drawing.paragraph(painter, box, next(filter(fits, endings), ""), theme.INK, size, align)

    return draw


def likeliest(chances: Array, count: int) -> list[int]:
    """Their ids, the likeliest first."""
    top = np.argpartition(-chances, min(count, len(chances)) - 1)[:count]
    return list(top[np.argsort(-chances[top], kind="stable")].tolist())


def next_token_face(target: NextToken, answer: Array, preparation: Preparation) -> faces.Face:
    top = likeliest(np.nan_to_num(answer), _ON_A_CARD)
    names = [target.tokens.name(token) for token in top]

    def draw(painter: QPainter, box: QRectF) -> None:
        size = max(11, lettering.smallest_for(painter))
        drawing.probability_bars(painter, box, names, answer[top], size, max(1, int(box.height() // (size + 2))))

    return draw


def bars_face(names: list[str], chances: list[float], own_chances: list[float]) -> faces.Face:
    """A bar for each chance, with a tick where the network's own is, if those are given."""

    def draw(painter: QPainter, box: QRectF) -> None:
        metrics = QFontMetricsF(theme.font(13, True))
        left = min(box.width() * 0.4, max(map(metrics.horizontalAdvance, names)) + 4) + 8
        right = metrics.horizontalAdvance("100.0%") + 10
        shown = zip(range(int(box.height() // BAR_HEIGHT)), names, chances, strict=False)
        for place, name, chance in shown:
            line = QRectF(box.left(), box.top() + place * BAR_HEIGHT, box.width(), BAR_HEIGHT)
            drawing.text(painter, line.adjusted(0, 0, left - 4 - line.width(), 0), name, theme.INK, 13, True)
            track = line.adjusted(left, 5, -right, -5)
            drawing.rounded(painter, track, 2, theme.IDLE)
            drawing.rounded(painter, track.adjusted(0, 0, (chance - 1) * track.width(), 0), 2, theme.OUTPUT)
            if own_chances:
                own = track.left() + own_chances[place] * track.width()
                drawing.rounded(painter, QRectF(own - 1, track.top() - 2, 2, track.height() + 4), 0, theme.INK)
            drawing.text(painter, line, f"{chance:.1%}", theme.MUTED, 12, align=drawing.RIGHT)

    return draw
