"""Choose the data: the built-in sets, with a preview, and a size and noise for those that are generated."""

import itertools
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QListWidget, QListWidgetItem, QSlider, QStackedWidget, QWidget

from neurowire.data.builtin.recipes import DRAWN, FEWEST_ROWS, MOST_NOISE, MOST_ROWS, Recipe
from neurowire.gui import theme
from neurowire.gui.data_chooser.glimpse_plot import DrawingPlane, GlimpsePlot
from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import Switch, boxed, button, column, label, row, rule, tip
from neurowire.gui.widgets.number_box import NumberBox
from neurowire.project.switching import catalogue
from neurowire.project.switching.catalogue import CATALOGUE, Entry
from neurowire.project.switching.preview import SwitchPreview, preview
from neurowire.wording import counted

_RUB_OUT = "Rub out"
_SLIDER_ROWS = 2_000  # more can be typed
_NOTCHES = 100
_SOME_POINTS = Recipe(name=DRAWN, points=((-1, -1, "A"), (1, 1, "B")))


class _Amount(QWidget):
    """A number that can be dragged through its usual range, or typed."""

    changed = Signal()

    def __init__(self, title: str, lowest: float, highest: float, step: float | None) -> None:
        super().__init__()
        self._lowest = lowest
        self._highest = highest
        self._usual_highest = highest
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_NOTCHES)
        self.box = NumberBox(lowest, highest, step)
        self.box.setFixedWidth(theme.px(72))
        for field in (self.slider, self.box):
            field.setAccessibleName(title)
        self.setLayout(row(label(title), (self.slider, 1), self.box))
        self.slider.valueChanged.connect(lambda notch: self._choose(self._usual_highest * notch / _NOTCHES))
        self.box.valueChanged.connect(self._choose)

    def show_value(self, value: float, usual_highest: float) -> None:
        self._usual_highest = usual_highest
        self.box.show_value(value)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(min(1, value / usual_highest) * _NOTCHES))

    def _choose(self, value: float) -> None:
        self.show_value(min(self._highest, max(self._lowest, value)), self._usual_highest)
        self.changed.emit()


class DataChooser(QDialog):
    chosen = Signal()

    def __init__(self, parent: QWidget, document: Document, use_own_data: Callable[[], object]) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle("Choose the data")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document = document
        self._in_use = catalogue.in_use(document.data, document.source)
        self._asked: Recipe | None = None  # whose preview is on its way
        self._is_open = True
        self.list = QListWidget()
        self.list.setAccessibleName("Data sets")
        self.list.setFixedWidth(theme.px(190))
        self.items: dict[str, QListWidgetItem] = {}
        self._fill_the_list()
        self.title = label(role="title")
        self.summary = label(role="muted", wrap=True)
        self.plot = GlimpsePlot()
        self.plane = DrawingPlane(self._in_use.points if self._in_use else ())
        self._pages = QStackedWidget()
        self._pages.addWidget(self.plot)
        self._pages.addWidget(self.plane)
        self.rows = _Amount("Size", FEWEST_ROWS, MOST_ROWS, 1)
        self.noise = _Amount("Noise", 0, MOST_NOISE, None)
        self._amounts = boxed(row((self.rows, 1), (self.noise, 1), spacing=20))
        self.pens = Switch([*self.plane.classes, _RUB_OUT])
        for name, colour in zip(self.plane.classes, theme.SERIES, strict=False):
            self.pens.buttons[name].setStyleSheet(f"color: {colour}; font-weight: 600")
        self.clear = button("Clear", self.plane.clear, "small")
        self._pens = boxed(row(label("Draw class"), self.pens, None, self.clear))
        self.note = label(role="note", wrap=True)
        self.suit = QCheckBox("Use training settings that suit this data")
        self.suit.setToolTip(tip("Replaces the epochs, learning rate and other settings. Untick it to keep yours."))
        self.use = button("Use this data", self.chosen.emit, "primary")
        self._lay_out(button("Use your own file…", use_own_data))

        self.list.currentItemChanged.connect(self._show_entry)
        self.pens.chosen.connect(lambda pen: setattr(self.plane, "pen", None if pen == _RUB_OUT else pen))
        for signal in (self.rows.changed, self.noise.changed):
            signal.connect(self._refresh)
        self.plane.drawn.connect(self._count_points)
        self.finished.connect(lambda: setattr(self, "_is_open", False))
        self.list.setCurrentItem(self.items[self._in_use.name if self._in_use else "moons"])
        self.list.setFocus()

    def _fill_the_list(self) -> None:
        for topic, entries in itertools.groupby(CATALOGUE.values(), lambda entry: entry.topic):
            heading = QListWidgetItem(topic, self.list)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(theme.font(theme.px(12), bold=True))
            for entry in entries:
                is_in_use = self._in_use and self._in_use.name == entry.name
                item = QListWidgetItem(f"   {entry.title}  ✓" if is_in_use else f"   {entry.title}", self.list)
                item.setData(Qt.ItemDataRole.UserRole, entry.name)
                self.items[entry.name] = item

    def _lay_out(self, own: QWidget) -> None:
        cancel = button("Cancel", self.reject)
        for one in (cancel, self.use, self.clear, *self.pens.buttons.values(), own):
            one.setProperty("autoDefault", False)  # Enter is for the size and the noise
        shown = column(self.title, self.summary, (self._pages, 1), self._amounts, self._pens, self.note, spacing=6)
        middle = row(self.list, rule(True), (shown, 1), spacing=12)
        foot = row(own, None, self.suit, cancel, self.use)
        self.setLayout(column((middle, 1), rule(), foot, margins=(12, 12, 16, 12)))
        self.resize(QSize(theme.px(800), theme.px(600)).boundedTo(self.screen().availableSize() * 0.92))

    @property
    def entry(self) -> Entry:
        return CATALOGUE[self.list.currentItem().data(Qt.ItemDataRole.UserRole)]

    @property
    def recipe(self) -> Recipe:
        entry = self.entry
        if entry.generator:
            return Recipe(name=entry.name, rows=round(self.rows.box.value()), noise=self.noise.box.value())
        return Recipe(name=entry.name, points=tuple(self.plane.points) if entry.name == DRAWN else ())

    @property
    def is_unchanged(self) -> bool:
        """Whether it would give the project just what that has."""
        return self.recipe == self._in_use and not self.suit.isChecked()

    def _show_entry(self) -> None:
        entry = self.entry
        is_drawn = entry.name == DRAWN
        self.title.setText(entry.title)
        self.summary.setText(entry.summary)
        self.plot.show_glimpse(None)
        self._pages.setCurrentWidget(self.plane if is_drawn else self.plot)
        self._pens.setVisible(is_drawn)
        self._amounts.setVisible(entry.generator is not None)
        if generator := entry.generator:
            start = self._in_use if self._in_use and self._in_use.name == entry.name else entry.usual
            self.rows.show_value(start.rows or generator.rows, _SLIDER_ROWS)
            self.noise.show_value(start.noise or 0, generator.noisiest)
        self.suit.setChecked(not catalogue.trains_alike(self._in_use, self.recipe))
        self._say("")
        self._refresh()

    @property
    def _previewed(self) -> Recipe:
        """Any points suit a network alike. So its note is there before the first, and does not move the plane."""
        return _SOME_POINTS if self.entry.name == DRAWN else self.recipe

    def _refresh(self) -> None:
        """One preview is asked for at a time, so that a drag cannot pile them up."""
        self._count_points()
        if not self._asked:
            recipe = self._previewed
            self._asked = recipe
            self._document.engine.later(lambda live: preview(live.project, recipe), self._receive)

    def _count_points(self) -> None:
        points = self.plane.points
        is_drawn = self.entry.name == DRAWN
        has_classes = len({name for _, _, name in points}) > 1
        self.use.setEnabled(has_classes or not is_drawn)
        if is_drawn:
            count = f"{counted(len(points), 'point')} so far." if has_classes else "Draw at least two classes."
            self.summary.setText(f"{self.entry.summary} {count}")

    def _receive(self, found: SwitchPreview) -> None:
        if not self._is_open:
            return
        asked = self._asked
        self._asked = None
        if asked and asked.name == self.entry.name:
            self._say(found.misfit and f"Your network will need a fix, and will offer one. {found.misfit}")
            if asked.name != DRAWN:
                self.plot.show_glimpse(found.glimpse)
                self.summary.setText(f"{self.entry.summary} {found.size}")
        if asked != self._previewed:
            self._refresh()

    def _say(self, words: str) -> None:
        self.note.setText(words)
        self.note.setVisible(bool(words))
