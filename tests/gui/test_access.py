import pytest
from dialogs import dialog, drop
from pictures import write_folder
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QColor
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QDialog,
    QHeaderView,
    QScrollArea,
    QScrollBar,
    QWidget,
)
from tables import MESSY

from neurowire.gui import theme
from neurowire.gui.commands import COMMANDS
from neurowire.gui.tabs.results.tab import TITLES


def faults(parent):
    """Controls in sight that have no name, cannot be reached by Tab, or are too narrow for their words."""
    for widget in parent.findChildren(QWidget):
        is_a_control = isinstance(widget, QAbstractButton | QAbstractSlider | QAbstractSpinBox | QComboBox)
        takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        is_a_part = isinstance(widget, QScrollBar | QScrollArea | QHeaderView) or widget.focusProxy()
        if widget.isVisible() and not is_a_part and (is_a_control or takes_tab):
            name = QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name) or widget.accessibleName()
            is_cut = isinstance(widget, QAbstractButton) and widget.width() < widget.fontMetrics().horizontalAdvance(
                widget.text()
            )
            if not name.strip() or not takes_tab or is_cut:
                yield type(widget.parent()).__name__, type(widget).__name__, name


@pytest.mark.parametrize("name", ["sweater", "mnist-lenet", "breast-cancer", "sunspots"])
def test_every_control_has_a_name_and_is_reached_by_the_keyboard(user, name):
    found = set(faults(user.window))
    user.start(name)
    for number in range(1, user.work.tabs.count() + 1):
        user.press(f"Ctrl+{number}")
        user.settle()
        found |= set(faults(user.window))
    user.press("Ctrl+6")
    for row, title in enumerate(TITLES):
        if not user.work.results_tab.list.isRowHidden(row):
            user.open_view(title)
            found |= set(faults(user.window))
    assert found == set()


def test_so_it_is_in_dialogs(user, tmp_path):
    found = set()
    for given in (MESSY / "clean.csv", write_folder(tmp_path / "set"), "manual", "glossary", "about", "sweep"):
        if given == "sweep":
            user.start("moons")
        user.window.commands[given].trigger() if isinstance(given, str) else drop(user, given)
        user.wait(
            lambda: any(
                one.isVisible() and one.windowTitle() != "Neurowire" for one in user.window.findChildren(QDialog)
            )
        )
        found |= set(faults(shown := dialog(user, QDialog)))
        shown.close()
    assert found == set()


def test_no_two_commands_share_a_key_or_a_name(user):
    keys = [key.toString() for action in user.window.commands.values() for key in action.shortcuts()]
    assert len(set(keys)) == len(keys)
    assert len({command.text.replace("&", "") for command in COMMANDS}) == len(COMMANDS)


def luminance(colour):
    """As WCAG 2 defines it."""
    parts = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in QColor(colour).getRgbF())
    return sum(part * weight for part, weight in zip(parts, (0.2126, 0.7152, 0.0722), strict=False))


@pytest.mark.parametrize("dark", [False, True])
def test_text_has_a_contrast_of_four_and_a_half(qapp, themed, dark):
    inks = "INK", "MUTED", "ACCENT", "ACCENT_DARK", "BAD", "NOTE", "INPUT", "OUTPUT", "FOR", "AGAINST_TEXT"
    pairs = [(ink, ground) for ink in inks for ground in ("PAPER", "CANVAS")]
    pairs += [(ink, ground) for ink in inks[:2] for ground in ("ACCENT_PALE", "BAD_PALE", "NOTE_PALE")]
    theme.apply(qapp, dark)
    shades = {pair: sorted(luminance(getattr(theme, name)) + 0.05 for name in pair) for pair in pairs}
    theme.apply(qapp)
    assert {pair: round(high / low, 2) for pair, (low, high) in shades.items() if high / low < 4.5} == {}
