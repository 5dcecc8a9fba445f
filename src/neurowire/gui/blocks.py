"""How the kinds of block are listed, in the palette and in searches, and the icon of each."""

import functools
import tomllib
from importlib.resources import files

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from neurowire.gui import theme
from neurowire.network.layer import LAYERS, Layer

_FRAME = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="-2 -2 28 28">
<rect x="-2" y="-2" width="28" height="28" rx="7" fill="currentColor" fill-opacity="0.14"/>
<g fill="none" stroke="currentColor" stroke-width="1.6" stroke-linecap="round" stroke-linejoin="round">{}</g></svg>"""
_SHARPNESS = 2  # pixels for each point
_ICON_SIZE = 22
_ALSO_CALLED = {
    "Add": "skip connection shortcut sum plus",
    "Concatenate": "skip connection merge",
    "Residual": "skip connection shortcut resnet",
    "Dense": "fully connected linear hidden",
    "Neuron": "perceptron node",
}


def kinds() -> list[type[Layer]]:
    return sorted((kind for kind in LAYERS.values() if kind.group), key=lambda kind: kind.rank)


def keywords(kind: type[Layer]) -> str:
    return f"{kind.__name__} {kind.group} {_ALSO_CALLED.get(kind.__name__, '')}"


@functools.cache
def _drawings() -> dict[str, str]:
    return tomllib.loads((files("neurowire_resources") / "icons" / "blocks.toml").read_text("utf-8"))


def drawing_of(kind: type[Layer]) -> str:
    """Its own or, failing that, the one of the nearest class that it extends."""
    return next(_drawings()[one.__name__] for one in kind.__mro__ if one.__name__ in _drawings())


@functools.cache
def _renderer(kind: type[Layer], colour: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(_FRAME.format(drawing_of(kind)).replace("currentColor", colour).encode()))


def paint_icon(painter: QPainter, box: QRectF, kind: type[Layer]) -> None:
    _renderer(kind, theme.block_colour(kind)).render(painter, box)


def icon(kind: type[Layer]) -> QIcon:
    side = _SHARPNESS * theme.px(_ICON_SIZE)
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_icon(painter, QRectF(pixmap.rect()), kind)
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)
    return made
