"""How a table was read and what the data check found, with every guess open to correction."""

import functools
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from neurowire.data.choices import Choices
from neurowire.data.findings import Fix, for_column, setting
from neurowire.data.kinds import TABLE_KINDS
from neurowire.gui import theme
from neurowire.gui.dialogs.review import ReviewDialog
from neurowire.gui.kinds import data_display, ways_to_read_a_table
from neurowire.gui.plots.table import Cell, TextTable

if TYPE_CHECKING:
    from neurowire.data.tables.checks.review import TableReview

_KINDS = {
    "number": "Number",
    "category": "Category",
    "date": "Date",
    "list": "List, such as cough;fever",
    "pair": "Pair, such as 126/83",
}
_ROLES = {
    "target": "Predict",
    "input": "Input",
    "group": "Subject",
    "time": "Time",
    "duration": "Follow-up",
    "ignored": "Left out",
}
_KIND = 1
_ROLE = 2


class TableDialog(ReviewDialog):
    review: "TableReview"
    TITLE = "Data check"
    PAGES = ("Columns", "Rows", "Skipped lines")
    HINT = "Click a kind or a role to change it."
    READING = ("Sheet", "Encoding", "Separator", "Names", "Dates", "Decimals", "Rows make")
    USING = ("Predict", "Split", "Judge")

    def _pages(self) -> list[QWidget]:
        self.columns = TextTable()
        self.rows = TextTable()
        self.skipped = TextTable()
        self.columns.widest = self.rows.widest = self.skipped.widest = 240
        self.columns.folds_cells = True
        self.columns.verticalHeader().setDefaultSectionSize(theme.px(26))
        self.columns.setSelectionBehavior(TextTable.SelectionBehavior.SelectItems)
        self.columns.clicked.connect(self._offer)
        self.columns.entered_by_key.connect(self._offer)
        return [self.columns, self.rows, self.skipped]

    def _show_menus(self) -> None:
        from neurowire.data.tables.files.fixes import afresh
        from neurowire.data.tables.files.text import ENCODINGS, SEPARATORS

        table = self.review.table
        choices = self.review.choices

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

        is_text = bool(choices.separator)
        first = int(table.cells.lines[0])
        self._fill(
            "Sheet",
            {name: afresh(sheet=name, sideways=None, side_by_side=None) for name in table.cells.sheets},
            choices.sheet,
        )
        encodings = dict.fromkeys([*ENCODINGS, choices.encoding]) if choices.encoding else {}
        self._fill("Encoding", {name: afresh(encoding=name) for name in encodings}, choices.encoding)
        marks = {name: afresh(separator=mark) for mark, name in SEPARATORS.items() if is_text}
        self._fill("Separator", marks, SEPARATORS.get(choices.separator or ""))
        lines = {f"on line {line}": afresh(header=(line,)) for line in range(1, min(first + 10, table.cells.lines[-1]))}
        upright = {"on the first line": afresh(sideways=False)} if choices.sideways else lines
        headers = {"none": afresh(header=())} | upright | {"down the side": afresh(sideways=True)}
        named = f"on line {choices.header[-1]}" if choices.header else "none"
        self._fill("Names", {} if table.cells.format else headers, "down the side" if choices.sideways else named)
        for menu, name, words in (
            ("Dates", "day_first", {True: "day first", False: "month first"}),
            ("Decimals", "decimal", {".": "point: 1.5", ",": "comma: 1,5"}),
        ):
            used = [value for way in choices.columns.values() if (value := getattr(way, name)) is not None]
            options = {text: everywhere(name, value) for value, text in words.items() if used}
            self._fill(menu, options, words[used[0]] if used else None)

        self._fill("Predict", {name: _predicting(name, alone=True) for name in table.columns}, choices.targets[0])
        ways = ways_to_read_a_table()
        read_as = choices.read_as or "rows"
        self._fill("Rows make", {words: setting(read_as=name) for name, words in ways.items()}, ways.get(read_as))
        split = data_display(TABLE_KINDS[read_as]).split_menu(table, choices)
        self._labels["Split"].setText(split.title)
        self._fill("Split", split.options, split.chosen)
        horizons = data_display(TABLE_KINDS[read_as]).horizon_menu(table, choices)
        typed = {"Another time…": self._with_a_typed_horizon} if choices.event_horizon else {}
        self._labels["Judge"].setText(horizons.title)
        self.menus["Judge"].setAccessibleName(horizons.title or "Judge")
        self._fill("Judge", horizons.options | typed, horizons.chosen)

    def _with_a_typed_horizon(self, asked: Choices) -> Choices:
        now = self.review.choices.event_horizon or 1
        question = "Predict the risk by this time, in the units of the follow-up"
        time, is_given = QInputDialog.getDouble(self, "The horizon", question, now, 0.01, 1e9, 2)
        return asked.changed(event_horizon=time) if is_given else asked

    def _show_pages(self) -> None:
        review = self.review
        table = self.review.table
        columns = list(table.columns.values())
        skipped = table.cells.skipped

        @functools.cache
        def about(place: int) -> list[Cell]:
            one = columns[place]
            role = review.role(columns[place].name)
            ink = theme.OUTPUT if role == "target" else theme.INK if role == "input" else theme.MUTED
            return [
                Cell(one.name, ink, role == "target"),
                Cell(f"{one.kind.capitalize()}  ▾", theme.ACCENT_DARK),
                Cell(f"{_ROLES[role]}  ▾", theme.OUTPUT if role == "target" else theme.ACCENT_DARK, role == "target"),
                Cell(spread=tuple(one.histogram().tolist())),
                Cell(f"{one.gaps:,}", theme.NOTE if one.gaps else theme.MUTED),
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
        self.columns.refit()  # a target's name is bold, and so wider
        self.rows.show_cells(["Line", *table.columns], len(table), cell)
        self.skipped.show_cells(
            ["Line", "Why it was skipped"],
            len(skipped),
            lambda line, place: Cell(skipped[line].why if place else f"{skipped[line].line:,}"),
        )
        self.switch.buttons["Skipped lines"].setText(f"Skipped lines ({len(skipped):,})")

    def _offer(self, index: QModelIndex) -> None:
        from neurowire.data.tables.checks import time_to_event

        name = list(self.review.table.columns)[index.row()]
        if index.column() == _KIND:
            fixes = {words: for_column(name, kind=kind) for kind, words in _KINDS.items()}
        elif index.column() == _ROLE:
            fixes = {"Predict this": _predicting(name, alone=True), "Predict this too": _predicting(name, alone=False)}
            if (name,) != self.review.choices.targets:
                fixes |= {"Input": _using(name, True), "Leave out": _using(name, False)}
            if _could_be_the_follow_up(name, self.review):
                fixes["Follow-up time"] = time_to_event.following(name)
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
        if asked.targets != (name,):
            asked = asked.without_a_duration
        return asked.changed(targets=(name,) if alone else (*asked.targets, name))

    return fix


def _using(name: str, is_input: bool) -> Fix:
    def fix(asked: Choices) -> Choices:
        if name == asked.duration:
            asked = asked.without_a_duration
        targets = tuple(one for one in asked.targets if one != name)
        return asked.with_column(name, is_input=is_input).changed(targets=targets)

    return fix


def _could_be_the_follow_up(name: str, review: "TableReview") -> bool:
    choices = review.choices
    kinds = [review.table.columns[one].kind for one in (name, *choices.targets)]
    return kinds == ["number", "category"] and name != choices.duration and choices.read_as == "rows"
