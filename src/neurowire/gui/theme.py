"""Colours, fonts and the style sheet."""

import functools
from importlib.resources import files
from pathlib import Path

import numpy as np
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from neurowire.data.dataset import Array
from neurowire.exchange import colours
from neurowire.network.layer import Layer

PAPER, CANVAS, LINE, IDLE = colours.PAPER, colours.CANVAS, colours.LINE, colours.IDLE
INK, MUTED, WIRE = colours.INK, colours.MUTED, colours.WIRE
ACCENT, INPUT, OUTPUT = colours.ACCENT, colours.INPUT, colours.OUTPUT
AGAINST, FOR, SERIES = colours.AGAINST, colours.FOR, colours.SERIES
ACCENT_DARK, ACCENT_PALE, ACCENT_SOFT = "#4338ca", "#ecebfd", "#b9b5f6"
BAD, BAD_PALE, NOTE, NOTE_PALE = "#c81e1e", "#fdeeee", "#8a5a00", "#fff6e0"
AGAINST_TEXT = "#b45309"
MAP_SCALE = "#f5bd91", PAPER, "#a3bdf7"  # pale, to lie under points and curves
WEIGHT_SCALE = AGAINST, "#f8f8fb", FOR

_ICONS = Path(str(files("neurowire_resources") / "icons"))


def block_colour(kind: type[Layer]) -> str:
    return INPUT if not kind.takes_wires else OUTPUT if not kind.gives_wires else ACCENT


@functools.cache
def ramp(*colours: str) -> Array:
    """A look-up table of 255 RGBA rows that blends through the colours. An odd count has an exact middle."""
    stops = np.array([QColor(colour).getRgb() for colour in colours], float)
    places = np.linspace(0, len(colours) - 1, 255)
    return np.column_stack([np.interp(places, np.arange(len(colours)), c) for c in stops.T]).round().astype(np.uint8)


def coloured(values: Array, limit: float, *colours: str) -> Array:
    """RGBA pixels for values from −limit to +limit; NaN is clear."""
    table = np.vstack([ramp(*colours), np.zeros(4, np.uint8)]).view(np.uint32)[:, 0]
    places = np.nan_to_num(np.clip(values * (127 / limit) + 127.5, 0, 254), nan=255).astype(np.uint8)
    return np.asarray(table[places][..., None].view(np.uint8))


@functools.cache
def font(pixels: int = 13, bold: bool = False) -> QFont:
    made = QFont(QApplication.font())
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


def app_icon() -> QIcon:
    return QIcon(str(_ICONS / "neurowire.svg"))


def apply(app: QApplication) -> None:
    app.setStyle("Fusion")
    base = app.font()
    base.setFamilies(["Inter", base.family()])
    base.setPixelSize(13)
    app.setFont(base)
    palette = QPalette(QColor(PAPER), QColor(PAPER))
    for role in (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText):
        palette.setColor(role, QColor(INK))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(WIRE))
    palette.setColor(QPalette.ColorRole.Highlight, QColor(ACCENT))
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor(PAPER))
    palette.setColor(QPalette.ColorRole.PlaceholderText, QColor(MUTED))
    app.setPalette(palette)
    app.setWindowIcon(app_icon())
    app.setStyleSheet(_STYLE)


_STYLE = f"""
QLabel[role=muted] {{ color: {MUTED}; font-size: 12px; }}
QLabel[role=heading] {{ font-weight: 600; }}
QLabel[role=title] {{ font-weight: 600; font-size: 15px; }}
QLabel[role=hero] {{ font-weight: 600; font-size: 30px; }}
QLabel[role=problem], QFrame#banner {{ background: {BAD_PALE}; }}
QLabel[role=note] {{ background: {NOTE_PALE}; }}
QLabel[role=handled] {{ background: {CANVAS}; }}
QLabel[role=problem], QLabel[role=note], QLabel[role=handled] {{ border-radius: 6px; padding: 6px; font-size: 12px; }}
QFrame[role=rule], QSplitter::handle {{ background: {LINE}; border: none; }}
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
QPushButton[role=small] {{ padding: 4px 9px; font-size: 12px; }}
QLabel[role=done] {{ color: {INPUT}; font-weight: 600; }}
QPushButton[role=search] {{ background: {CANVAS}; color: {MUTED}; font-size: 12px; }}
QPushButton[role=card] {{ border-radius: 10px; padding: 0; }}
QPushButton#own {{ background: {ACCENT_PALE}; border: 1px dashed {ACCENT}; }}
QPushButton[role=card]:hover {{ border-color: {ACCENT}; background: {PAPER}; }}
QLineEdit, QAbstractSpinBox, QComboBox {{ background: {PAPER}; border: 1px solid {LINE}; border-radius: 5px;
    padding: 3px 6px; min-height: 18px; font-size: 12px; }}
QLineEdit[role=search] {{ background: {CANVAS}; padding: 5px 8px; }}
QLineEdit[role=title] {{ border-color: transparent; font-weight: 600; font-size: 15px; padding: 2px 0; }}
QLineEdit[role=title]:hover {{ border-color: {LINE}; }}
QLineEdit:focus, QLineEdit[role=title]:focus, QAbstractSpinBox:focus, QComboBox:focus {{ border-color: {ACCENT}; }}
QComboBox::drop-down, QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: none; width: 18px; }}
QComboBox::down-arrow, QAbstractSpinBox::down-arrow {{ image: url("{(_ICONS / "down.svg").as_posix()}"); width: 10px; }}
QAbstractSpinBox::up-arrow {{ image: url("{(_ICONS / "up.svg").as_posix()}"); width: 10px; }}
QComboBox {{ combobox-popup: 0; }}
QHeaderView::section {{ background: {PAPER}; color: {MUTED}; border: none; font-size: 11px; padding: 1px 4px; }}
QListWidget, QTableView, QScrollArea, QGraphicsView, QTabWidget::pane {{ border: none; outline: none; }}
QAbstractScrollArea::corner {{ border: none; background: {PAPER}; }}
QTableView {{ selection-background-color: {ACCENT_PALE}; selection-color: {INK}; }}
QListWidget::item {{ padding: 4px 4px; border-radius: 6px; color: {INK}; }}
QListWidget::item:disabled {{ color: {MUTED}; }}
QListWidget::item:hover:enabled, QListWidget::item:selected {{ background: {ACCENT_PALE}; }}
QFrame#chooser {{ background: {PAPER}; border: 1px solid {WIRE}; }}
QTabWidget::pane {{ border-top: 1px solid {LINE}; }}
QTabBar::tab {{ background: none; color: {MUTED}; padding: 8px 2px; margin: 0 12px;
    border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {INK}; border-color: {ACCENT}; }}
QProgressBar {{ background: {LINE}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
QMenuBar {{ background: {PAPER}; padding: 2px 6px; }}
QMenuBar::item {{ padding: 4px 10px; border-radius: 4px; }}
QMenuBar::item:selected {{ background: {ACCENT_PALE}; }}
QScrollBar:vertical {{ background: {PAPER}; width: 10px; margin: 0; }}
QScrollBar:horizontal {{ background: {PAPER}; height: 10px; margin: 0; }}
QScrollBar::handle {{ background: #c5cad8; border-radius: 3px; min-height: 24px; margin: 2px; }}
QScrollBar::handle:horizontal {{ min-height: 0; min-width: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line, QScrollBar::add-page, QScrollBar::sub-page {{ background: none;
    height: 0; width: 0; }}
QToolTip {{ background: {INK}; color: {PAPER}; border: none; padding: 5px; }}
QWidget#start {{ background: {CANVAS}; }}
"""
