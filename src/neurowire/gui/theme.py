"""Colours, fonts and the style sheet."""

import functools
import re
from importlib.resources import files
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from neurowire.arrays import Array
from neurowire.charts import colours
from neurowire.network.layer import Layer

PAPER = colours.PAPER
CANVAS = colours.CANVAS
LINE = colours.LINE
IDLE = colours.IDLE
INK = colours.INK
MUTED = colours.MUTED
WIRE = colours.WIRE
ACCENT = colours.ACCENT
INPUT = colours.INPUT
OUTPUT = colours.OUTPUT
AGAINST = colours.AGAINST
FOR = colours.FOR
SERIES = colours.SERIES
ACCENT_DARK = "#4338ca"
ACCENT_PALE = "#ecebfd"
ACCENT_SOFT = "#b9b5f6"
FAINT = "#d9d7fa"
BAD = "#c81e1e"
BAD_PALE = "#fdeeee"
BAD_SOFT = "#f2a0a0"
NOTE = "#8a5a00"
NOTE_PALE = "#fff6e0"
AGAINST_TEXT = "#b45309"
HANDLE = "#c5cad8"
RING = "#f0a500"  # that a lesson points with
MAP_SCALE = "#f5bd91", PAPER, "#a3bdf7"  # pale, to lie under points and curves
WEIGHT_SCALE = AGAINST, "#f8f8fb", FOR
_LIGHT = {name: value for name, value in globals().items() if name.isupper() and not name.startswith("_")}

# What each of those becomes in the dark.
# fmt: off
_IN_THE_DARK = {
    PAPER: "#1b1e28", CANVAS: "#14161e", LINE: "#343949", IDLE: "#2b2f3d", INK: "#e9ebf2", MUTED: "#a3abbf",
    WIRE: "#6f7a92", ACCENT: "#9a94ff", INPUT: "#35c2b4", OUTPUT: "#f873b8", AGAINST: "#f59440", FOR: "#6ea2ff",
    ACCENT_DARK: "#b9b5ff", ACCENT_PALE: "#2b2a4f", ACCENT_SOFT: "#4f4aa0", FAINT: "#38366a", BAD: "#ff8585",
    BAD_PALE: "#45232a", BAD_SOFT: "#8c3a42", NOTE: "#f0c05a", NOTE_PALE: "#3b3219", AGAINST_TEXT: "#f5a55e",
    HANDLE: "#4a5164", MAP_SCALE[0]: "#7a4a22", MAP_SCALE[2]: "#2d4c8c", WEIGHT_SCALE[1]: "#22252f", RING: "#ffc933",
    **dict(zip(SERIES[4:], ("#b38cff", "#d9a441", "#a8b4c8", "#9ad13f", "#ff7a7a", "#4cc3f7"), strict=True)),
}
# fmt: on
is_dark = False
scale: float = 1  # how large text is drawn, and all that must fit round it
_ICONS = Path(str(files("neurowire_resources") / "icons"))
_ICON_PIXELS = 48
_ramps: dict[tuple[str, ...], Array] = {}


def block_colour(kind: type[Layer]) -> str:
    return INPUT if not kind.takes_wires else OUTPUT if not kind.gives_wires else ACCENT


def ramp(*colours: str) -> Array:
    """A look-up table of 255 RGBA rows that blends through the colours. An odd count has an exact middle."""
    if colours not in _ramps:
        stops = np.array([QColor(colour).getRgb() for colour in colours], float)
        places = np.linspace(0, len(colours) - 1, 255)
        channels = [np.interp(places, np.arange(len(colours)), channel) for channel in stops.T]
        _ramps[colours] = np.column_stack(channels).round().astype(np.uint8)
    return _ramps[colours]


def light_colours() -> dict[bytes, bytes]:
    """What each dark colour is in the light, as red, green and blue. It covers every ramp that has been drawn."""
    light = {dark: colour for colour, dark in _IN_THE_DARK.items()}
    found: dict[bytes, bytes] = {}
    for stops in [stops for stops in _ramps if set(stops) <= light.keys()]:
        lit = ramp(*(light[stop] for stop in stops))
        found |= zip(map(bytes, ramp(*stops)[:, :3]), map(bytes, lit[:, :3]), strict=True)
    return found | {bytes.fromhex(dark[1:]): bytes.fromhex(colour[1:]) for dark, colour in light.items()}


def coloured(values: Array, limit: float, *colours: str) -> Array:
    """RGBA pixels for values from −limit to +limit; NaN is clear."""
    table = np.vstack([ramp(*colours), np.zeros(4, np.uint8)]).view(np.uint32)[:, 0]
    places = np.nan_to_num(np.clip(values * (127 / limit) + 127.5, 0, 254), nan=255).astype(np.uint8)
    return np.asarray(table[places][..., None].view(np.uint8))


def px(pixels: float) -> int:
    """A length that was chosen for text of the normal size, at the present size."""
    return round(pixels * scale)


@functools.cache
def font(pixels: int = 13, bold: bool = False) -> QFont:
    """For a painter that has been scaled already. Anything else asks for `font(px(…))`."""
    made = QFont(QApplication.font())
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


def app_icon() -> QIcon:
    return QIcon(str(_ICONS / "neurowire.svg"))


def icon(name: str) -> QIcon:
    """A small drawing from the folder of icons, in the colour of muted text."""
    return _icon(name, is_dark)


@functools.cache
def _icon(name: str, is_dark: bool) -> QIcon:
    drawn = QPixmap(_ICON_PIXELS, _ICON_PIXELS)
    drawn.fill(Qt.GlobalColor.transparent)
    with QPainter(drawn) as painter:
        QSvgRenderer(recoloured((_ICONS / f"{name}.svg").read_text("utf-8")).encode()).render(painter)
    return QIcon(drawn)


def recoloured(text: str) -> str:
    """Text with the light colours in it, such as a chart's SVG, in the present ones."""
    return (
        re.sub(r'(?<=")#[0-9a-f]{6}(?=")', lambda found: _IN_THE_DARK.get(found[0], found[0]), text)
        if is_dark
        else text
    )


def apply(app: QApplication, dark: bool = False, size: float = 1) -> None:
    """Widgets that exist already keep some of the old colours and sizes, and must be made again."""
    shade = _IN_THE_DARK.__getitem__ if dark else str
    globals().update(
        {name: shade(one) if isinstance(one, str) else tuple(map(shade, one)) for name, one in _LIGHT.items()},
        is_dark=dark,
        scale=size,
    )
    if app.style().name() != "fusion":  # setting it again would restyle every widget
        app.setStyle("Fusion")
    base = app.font()
    base.setFamilies(["Inter", base.family()])
    base.setPixelSize(px(13))
    app.setFont(base)
    palette = QPalette(QColor(PAPER), QColor(PAPER))
    for role in (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText):
        palette.setColor(role, QColor(INK))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(WIRE))
    palette.setColor(QPalette.ColorRole.Base, QColor(PAPER))
    palette.setColor(QPalette.ColorRole.Link, QColor(ACCENT))
    palette.setColor(QPalette.ColorRole.Highlight, QColor(ACCENT))
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor(PAPER))
    palette.setColor(QPalette.ColorRole.PlaceholderText, QColor(MUTED))
    app.setPalette(palette)
    app.setWindowIcon(app_icon())


def style() -> str:
    """For the window. Set on the application, it would restyle each widget at every level that it is nested in."""
    return re.sub(r"\b(?!1px)(\d+)px", lambda length: f"{px(int(length[1]))}px", _style_at_normal_size())


def _style_at_normal_size() -> str:
    return f"""
QLabel[role=muted] {{ color: {MUTED}; font-size: 12px; }}
QLabel[role=heading] {{ font-weight: 600; }}
QLabel[role=title] {{ font-weight: 600; font-size: 15px; }}
QLabel[role=hero] {{ font-weight: 600; font-size: 26px; }}
QLabel[role=topic] {{ color: {MUTED}; font-weight: 600; font-size: 12px; padding-top: 2px; }}
QLabel[role=problem], QFrame#banner {{ background: {BAD_PALE}; }}
QLabel[role=note] {{ background: {NOTE_PALE}; }}
QLabel[role=handled] {{ background: {CANVAS}; }}
QLabel[role=problem], QLabel[role=note], QLabel[role=handled] {{ border-radius: 6px; padding: 6px; font-size: 12px; }}
QFrame[role=rule], QSplitter::handle {{ background: {LINE}; border: none; }}
QSplitter::handle:hover, QSplitter::handle:pressed {{ background: {ACCENT}; }}
QPushButton {{ background: {PAPER}; border: 1px solid {LINE}; border-radius: 6px; padding: 6px 14px; outline: none; }}
QPushButton:hover {{ background: {CANVAS}; }}
QPushButton:focus {{ border-color: {ACCENT}; }}
QPushButton[role=primary] {{ background: {ACCENT}; border-color: {ACCENT}; color: {PAPER}; font-weight: 600; }}
QPushButton[role=primary]:hover, QPushButton[role=primary]:focus {{ background: {ACCENT_DARK}; border-color: {INK}; }}
QPushButton[role=primary]:disabled {{ background: {ACCENT_SOFT}; border-color: {ACCENT_SOFT}; }}
QPushButton[role=link] {{ border: 1px solid transparent; background: none; padding: 2px 6px; color: {MUTED};
    font-size: 12px; text-align: left; }}
QPushButton[role=link]:hover {{ color: {ACCENT}; }}
QPushButton[role=link]:focus {{ border-color: {ACCENT}; }}
QPushButton[role=link]:checked {{ color: {ACCENT_DARK}; background: {ACCENT_PALE}; }}
QPushButton[role=link]:disabled {{ color: {LINE}; }}
QPushButton[role=icon] {{ border-color: transparent; background: none; padding: 3px 4px; color: {MUTED};
    font-size: 12px; border-radius: 4px; }}
QPushButton[role=strip] {{ border-color: transparent; border-radius: 0; padding: 0; }}
QPushButton[role=icon]:hover, QPushButton[role=strip]:hover {{ background: {ACCENT_PALE}; }}
QPushButton[role=icon]:focus, QPushButton[role=strip]:focus {{ border-color: {ACCENT}; }}
QPushButton:disabled {{ color: {WIRE}; }}
QCheckBox::indicator {{ border: 1px solid {WIRE}; border-radius: 2px; width: 12px; height: 12px; }}
QCheckBox::indicator:checked {{ background: {colours.ACCENT}; image: url("{(_ICONS / "tick.svg").as_posix()}"); }}
QPushButton[role=small] {{ padding: 4px 9px; font-size: 12px; }}
QLabel[role=done] {{ color: {INPUT}; font-weight: 600; }}
QPushButton[role=search] {{ background: {CANVAS}; color: {MUTED}; font-size: 12px; }}
QPushButton[role=card] {{ border-radius: 10px; padding: 0; }}
QPushButton#own {{ background: {ACCENT_PALE}; border-color: {ACCENT_SOFT}; }}
QPushButton#own:hover, QPushButton#own:focus, QPushButton[role=card]:hover {{ border-color: {ACCENT}; }}
QLineEdit, TextInput, QAbstractSpinBox, QComboBox {{ background: {PAPER}; border: 1px solid {LINE}; border-radius: 5px;
    padding: 3px 6px; min-height: 18px; font-size: 12px; }}
QLineEdit[role=search] {{ background: {CANVAS}; padding: 5px 8px; }}
QLineEdit[role=title] {{ border-color: transparent; font-weight: 600; font-size: 15px; padding: 2px 0; }}
QLineEdit[role=title]:hover {{ border-color: {LINE}; }}
TextInput:focus,
QLineEdit:focus, QLineEdit[role=title]:focus, QAbstractSpinBox:focus, QComboBox:focus {{ border-color: {ACCENT}; }}
QComboBox::drop-down, QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: none; width: 18px; }}
QComboBox::down-arrow, QAbstractSpinBox::down-arrow {{ image: url("{(_ICONS / "down.svg").as_posix()}"); width: 10px; }}
QAbstractSpinBox::up-arrow {{ image: url("{(_ICONS / "up.svg").as_posix()}"); width: 10px; }}
QComboBox {{ combobox-popup: 0; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QHeaderView::section {{ background: {PAPER}; color: {MUTED}; border: none; font-size: 11px; padding: 1px 4px; }}
QListWidget, QTableView, QScrollArea, QGraphicsView, QTabWidget::pane {{ border: none; outline: none; }}
QAbstractScrollArea::corner {{ border: none; background: {PAPER}; }}
QTableView {{ selection-background-color: {ACCENT_PALE}; selection-color: {INK}; }}
QListWidget::item {{ padding: 4px 4px; border-radius: 6px; color: {INK}; }}
QListWidget::item:disabled {{ color: {MUTED}; }}
QListWidget::item:hover:enabled, QListWidget::item:selected {{ background: {ACCENT_PALE}; }}
QFrame#chooser {{ background: {PAPER}; border: 1px solid {WIRE}; }}
QTabWidget::pane {{ border-top: 1px solid {LINE}; }}
QTabBar::tab {{ background: none; color: {MUTED}; padding: 6px 2px; margin: 0 11px;
    border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {INK}; border-color: {ACCENT}; }}
QProgressBar {{ background: {LINE}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
QSlider:horizontal {{ min-height: 18px; }}
QSlider::groove:horizontal {{ background: {HANDLE}; height: 4px; border-radius: 2px; }}
QSlider::sub-page:horizontal:enabled {{ background: {ACCENT}; border-radius: 2px; }}
QSlider::handle:horizontal {{ background: {ACCENT}; border: 1px solid {PAPER}; width: 12px; margin: -5px 0;
    border-radius: 6px; }}
QSlider::handle:horizontal:hover, QSlider::handle:horizontal:focus {{ background: {ACCENT_DARK}; border-color: {INK}; }}
QSlider::handle:horizontal:disabled {{ background: {WIRE}; }}
QMenuBar {{ background: {PAPER}; padding: 1px 6px; }}
QMenuBar::item {{ padding: 3px 10px; border-radius: 4px; }}
QMenuBar::item:selected {{ background: {ACCENT_PALE}; }}
QScrollBar:vertical {{ background: {PAPER}; width: 10px; margin: 0; }}
QScrollBar:horizontal {{ background: {PAPER}; height: 10px; margin: 0; }}
QScrollBar::handle {{ background: {HANDLE}; border-radius: 3px; min-height: 24px; margin: 2px; }}
QScrollBar::handle:horizontal {{ min-height: 0; min-width: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line, QScrollBar::add-page, QScrollBar::sub-page {{ background: none;
    height: 0; width: 0; }}
QToolTip {{ background: {INK}; color: {PAPER}; border: none; padding: 5px; }}
QFrame#task {{ background: {ACCENT_PALE}; border-radius: 10px; }}
QPushButton[role=choice] {{ padding: 0; }}
QPushButton[role=choice]:hover {{ background: {PAPER}; border-color: {ACCENT}; }}
QPushButton[role=choice][verdict=right] {{ border: 2px solid {INPUT}; }}
QPushButton[role=choice][verdict=wrong] {{ border-color: {AGAINST}; }}
QPushButton[role=line] {{ border-color: transparent; background: none; padding: 0; }}
QPushButton[role=line]:hover {{ background: {ACCENT_PALE}; }}
QPushButton[role=line]:focus {{ border-color: {ACCENT}; }}
QPushButton#way {{ color: {ACCENT}; }}
QWidget#start, QWidget#foot {{ background: {CANVAS}; }}
"""
