"""How a table was read and what the data check found, with every guess open to correction."""

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QMenu, QStackedWidget, QWidget

from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, Fix, for_column, setting
from neurowire.gui import theme
from neurowire.gui.panels.form import Menu
from neurowire.gui.plots.table import Cell, Table
from neurowire.gui.widgets import Caption, Slot, Switch, boxed, button, column, label, row, rule, scrolling, tip

if TYPE_CHECKING:
    from neurowire.data.tables.review import Review
    from neurowire.project.drafts import Draft

MOST_FINDINGS = 40
_ROLES = {"target": "Predict", "input": "Input", "group": "Subject", "ignored": "Left out"}
_KIND, _ROLE = 1, 2


class TableDialog(QDialog):
    built = Signal()

    def __init__(
        self,
        parent: QWidget,
        draft: "Draft",
        asked: Choices,
        review: "Review",
        again: Callable[[Choices], "Review | None"],
        verb: str,
    ) -> None:
        """`again` reviews the table with other choices, or gives None if it could not."""
        super().__init__(parent, modal=True)
        self.setWindowTitle("Columns and data check")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.asked, self.review, self._again = asked.changed(targets=review.choices.targets), review, again
        self.how, self.plan = Caption(role="muted"), label(role="muted", wrap=True)
        self.columns, self.rows, self.skipped, self.findings = Table(), Table(), Table(), Slot()
        self.switch, pages = Switch(["Columns", "Rows", "Skipped lines"]), QStackedWidget()
        for table, name in zip((self.columns, self.rows, self.skipped), self.switch.buttons, strict=True):
            pages.addWidget(table)
            table.widest = 240
            table.setAccessibleName(name)
        self.switch.chosen.connect(lambda name: pages.setCurrentIndex(list(self.switch.buttons).index(name)))
        self.columns.verticalHeader().setDefaultSectionSize(26)
        self.columns.setSelectionBehavior(Table.SelectionBehavior.SelectItems)
        self.columns.clicked.connect(self._offer)
        self.columns.entered_by_key.connect(self._offer)
        self.menus = {
            name: Menu()
            for name in ("Sheet", "Encoding", "Separator", "Names", "Dates", "Decimals", "Predict", "Split")
        }
        self._fixes: dict[str, list[Fix]] = {}
        for name, menu in self.menus.items():
            menu.setAccessibleName(name)
            menu.setMaxVisibleItems(18)
            menu.activated.connect(functools.partial(self._choose, name))
        self._labels = {name: label(name, "muted") for name in self.menus}
        reading = boxed(
            row(
                *(part for name in list(self.menus)[:6] for part in (self._labels[name], (self.menus[name], 1), 4)),
                spacing=6,
            )
        )
        reading.hide()
        self.more = button("Read it another way", lambda: reading.setVisible(reading.isHidden()), "link")
        self.more.setVisible(draft.can_be_read_again)
        self.include = QCheckBox("Include the data in the project file")
        self.include.setToolTip(
            tip("Anyone with the project could then read every column. Otherwise it only refers to your file.")
        )
        self.build = button(verb, self.built.emit, "primary")
        self.build.setDefault(True)

        checks = boxed(
            column(label("Data check", "heading"), (scrolling(boxed(column(self.findings, None))), 1), spacing=6)
        )
        checks.setFixedWidth(330)
        tables = column(
            row(self.switch, None, label("Click a kind or a role to change it.", "muted")), (pages, 1), spacing=2
        )
        choices = QGridLayout()
        for line, name in enumerate(("Predict", "Split")):
            self.menus[name].setFixedWidth(250)
            choices.addWidget(self._labels[name], line, 0)
            choices.addWidget(self.menus[name], line, 1)
        finish = column(self.include, row(button("Cancel", self.reject), self.build))
        title = label(self.fontMetrics().elidedText(draft.name, Qt.TextElideMode.ElideMiddle, 300), "title")
        self.setLayout(
            column(
                row(title, 6, (self.how, 1), self.more),
                reading,
                rule(),
                (row((tables, 1), rule(True), checks, spacing=12), 1),
                rule(),
                row(choices, 6, (self.plan, 1), finish),
                margins=(16, 12, 16, 12),
            )
        )
        self.resize(
            (parent.size() * 0.93).boundedTo(parent.size().scaled(1280, 800, Qt.AspectRatioMode.IgnoreAspectRatio))
        )
        self._show()
        self.build.setFocus()

    def change(self, fix: Fix) -> None:
        if review := self._again(asked := fix(self.asked)):
            self.asked, self.review = asked.changed(targets=review.choices.targets), review
        self._show()

    def _choose(self, menu: str, place: int) -> None:
        self.change(self._fixes[menu][place])

    def _fill(self, name: str, options: Mapping[str, Fix], current: str | None) -> None:
        menu, self._fixes[name] = self.menus[name], list(options.values())
        with QSignalBlocker(menu):
            menu.clear()
            menu.addItems(list(options))
            menu.setCurrentIndex(menu.findText(current or ""))
        for widget in (menu, self._labels[name]):
            widget.setHidden(not options)

    def _show(self) -> None:
        review = self.review
        self.how.setText(review.how_it_was_read())
        blocker = review.blocker
        self.plan.setText(
            "Settle what is marked in red first."
            if blocker
            else f"It predicts {' and '.join(review.what_it_predicts())}.\n{review.how_it_is_split()}"
        )
        self.build.setEnabled(not blocker)
        self._show_menus()
        self._show_tables()
        cards = [self._card(finding) for finding in review.findings[:MOST_FINDINGS]]
        rest = len(review.findings) - len(cards)
        foot = "It found nothing to worry about." if not cards else f"And {rest:,} more." * (rest > 0)
        self.findings.hold(boxed(column(*cards, label(foot, "muted"), spacing=10, margins=(0, 0, 4, 0))))

    def _card(self, finding: Finding) -> QWidget:
        words = label(
            finding.message, "problem" if finding.blocks else "handled" if finding.is_handled else "note", wrap=True
        )
        words.setMinimumWidth(1)  # or a long name would widen the list
        fixes = [button(name, functools.partial(self.change, fix), "small") for name, fix in finding.fixes.items()]
        lines = [fixes] if sum(map(len, finding.fixes)) < 42 else [[one] for one in fixes]
        return boxed(column(words, *(row(*line, None, spacing=4) for line in lines), spacing=3))

    def _show_menus(self) -> None:
        from neurowire.data.tables.text import ENCODINGS, SEPARATORS

        table, choices = self.review.table, self.review.choices

        def afresh(**changes: Any) -> Fix:
            """The columns may then be other ones."""
            return lambda asked: Choices(encoding=asked.encoding, separator=asked.separator, sheet=asked.sheet).changed(
                **changes
            )

        def everywhere(name: str, value: object) -> Fix:
            return lambda asked: asked.changed(
                columns=asked.columns
                | {
                    column: asked.column(column).model_copy(update={name: value})
                    for column, way in choices.columns.items()
                    if getattr(way, name) is not None
                },
                **{name: value},
            )

        is_text, first = bool(choices.separator), int(table.cells.lines[0])
        self._fill("Sheet", {name: afresh(sheet=name) for name in table.cells.sheets}, choices.sheet)
        encodings = dict.fromkeys([*ENCODINGS[1:], choices.encoding or ""]) if is_text else {}
        self._fill("Encoding", {name: afresh(encoding=name) for name in encodings}, choices.encoding)
        marks = {name: afresh(separator=mark) for mark, name in SEPARATORS.items() if is_text}
        self._fill("Separator", marks, SEPARATORS.get(choices.separator or ""))
        lines = {f"on line {line}": afresh(header=(line,)) for line in range(1, min(first + 10, table.cells.lines[-1]))}
        self._fill(
            "Names", {"none": afresh(header=())} | lines, f"on line {choices.header[-1]}" if choices.header else "none"
        )
        for menu, name, words in (
            ("Dates", "day_first", {True: "day first", False: "month first"}),
            ("Decimals", "decimal", {".": "point: 1.5", ",": "comma: 1,5"}),
        ):
            used = [value for way in choices.columns.values() if (value := getattr(way, name)) is not None]
            options = {text: everywhere(name, value) for value, text in words.items() if used}
            self._fill(menu, options, words[used[0]] if used else None)

        self._fill("Predict", {name: _predicting(name, alone=True) for name in table.columns}, choices.targets[0])
        splits = {"At random": setting(group="", time="")}
        splits |= {
            f"By subject: {name}": setting(group=name, time="")
            for name, one in table.columns.items()
            if one.labels is not None or one.is_whole
        }
        splits |= {
            f"By time: {name}": setting(time=name, group="")
            for name, one in table.columns.items()
            if one.labels is None
        }
        splits = {words: fix for words, fix in splits.items() if words.partition(": ")[2] not in choices.targets}
        self._fill(
            "Split",
            splits,
            f"By time: {choices.time}"
            if choices.time
            else f"By subject: {choices.group}"
            if choices.group
            else "At random",
        )

    def _show_tables(self) -> None:
        review, table = self.review, self.review.table
        columns, skipped = list(table.columns.values()), table.cells.skipped

        @functools.cache
        def about(place: int) -> list[Cell]:
            one, role = columns[place], review.role(columns[place].name)
            ink = theme.OUTPUT if role == "target" else theme.INK if role == "input" else theme.MUTED
            return [
                Cell(one.name, ink, role == "target"),
                Cell(f"{one.kind.capitalize()}  ▾", theme.ACCENT_DARK),
                Cell(f"{_ROLES[role]}  ▾", theme.OUTPUT if role == "target" else theme.ACCENT_DARK, role == "target"),
                Cell(spread=tuple(one.histogram().tolist())),
                Cell(f"{one.missing:,}", theme.NOTE if one.missing else theme.MUTED),
                Cell(one.describe(), theme.MUTED),
            ]

        def cell(line: int, place: int) -> Cell:
            if not place:
                return Cell(f"{table.cells.lines[line]:,}", theme.MUTED)
            one = columns[place - 1]
            is_missing = one.values[line] != one.values[line]
            return Cell(one.text(line) or "missing", theme.NOTE if is_missing else theme.INK)

        self.columns.show_cells(
            ["Column", "Kind", "Role", "Spread", "Missing", "Values"],
            len(columns),
            lambda line, place: about(line)[place],
        )
        self.rows.show_cells(["Line", *table.columns], len(table), cell)
        self.skipped.show_cells(
            ["Line", "Why it was skipped"],
            len(skipped),
            lambda line, place: Cell(skipped[line].why if place else f"{skipped[line].line:,}"),
        )
        self.switch.buttons["Skipped lines"].setText(f"Skipped lines ({len(skipped):,})")

    def _offer(self, index: QModelIndex) -> None:
        name = list(self.review.table.columns)[index.row()]
        if index.column() == _KIND:
            fixes = {kind.capitalize(): for_column(name, kind=kind) for kind in ("number", "category", "date")}
        elif index.column() == _ROLE:
            fixes = {"Predict this": _predicting(name, alone=True), "Predict this too": _predicting(name, alone=False)}
            if (name,) != self.review.choices.targets:
                fixes |= {"Input": _using(name, True), "Leave out": _using(name, False)}
        else:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for words, fix in fixes.items():
            later = functools.partial(QTimer.singleShot, 0, self, functools.partial(self.change, fix))
            menu.addAction(words).triggered.connect(lambda _=False, later=later: later())  # once the menu has gone
        menu.popup(self.columns.viewport().mapToGlobal(self.columns.visualRect(index).bottomLeft()))


def _predicting(name: str, alone: bool) -> Fix:
    """Whether each column gives the answer away is then judged afresh."""

    def fix(asked: Choices) -> Choices:
        for other in asked.columns:
            if other in asked.targets or other == name or asked.column(other).is_input:
                asked = asked.with_column(other, is_input=None)
        return asked.changed(targets=(name,) if alone else (*asked.targets, name))

    return fix


def _using(name: str, is_input: bool) -> Fix:
    return lambda asked: asked.with_column(name, is_input=is_input).changed(
        targets=tuple(one for one in asked.targets if one != name)
    )
