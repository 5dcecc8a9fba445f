"""How the kinds of block are listed, in the palette and in searches."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap

from neurowire.gui import theme
from neurowire.network.layer import LAYERS, Layer


def kinds() -> list[type[Layer]]:
    return sorted((kind for kind in LAYERS.values() if kind.group), key=lambda kind: kind.rank)


def keywords(kind: type[Layer]) -> str:
    return f"{kind.__name__} {kind.group}"


def icon(kind: type[Layer]) -> QIcon:
    colour = QColor(theme.block_colour(kind))
    pixmap = QPixmap(44, 44)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawEllipse(QPointF(22, 22), 8, 8)
        painter.setOpacity(0.14)
        painter.drawRoundedRect(QRectF(0, 0, 44, 44), 12, 12)
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)
    return made
