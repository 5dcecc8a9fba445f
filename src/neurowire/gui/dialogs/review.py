"""How some data was read and what the data check found, with every guess open to correction."""

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QStackedWidget, QWidget

from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, Fix
from neurowire.data.review import Review
from neurowire.gui import theme
from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.widgets.controls import (
    Caption,
    Slot,
    Switch,
    boxed,
    button,
    column,
    label,
    row,
    rule,
    scrolling,
    tip,
)
from neurowire.gui.widgets.form import Menu

if TYPE_CHECKING:
    from neurowire.project.drafts import Draft

MOST_FINDINGS = 40
_MOST_FOR_FINDINGS = 0.3  # of the width, so that large text leaves room for the table


class ReviewDialog(QDialog):
    built = Signal()
    TITLE: str
    HINT: str
    PAGES: tuple[str, ...]
    READING: tuple[str, ...]  # the menus that are folded away
    USING: tuple[str, ...]

    def __init__(
        self,
        parent: QWidget,
        draft: "Draft",
        asked: Choices,
        review: Review,
        again: Callable[[Choices], Review | None],
        verb: str,
    ) -> None:
        """`again` reviews the data with other choices, or gives None if it could not."""
        super().__init__(parent, modal=True)
        self.setWindowTitle(self.TITLE)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.asked = asked.changed(targets=review.choices.targets)
        self.review = review
        self._again = again
        self.how = Caption(role="muted")
        self.plan = label(role="muted", wrap=True)
        self.switch = Switch(self.PAGES)
        pages = QStackedWidget()
        self.findings = Slot()
        for page, name in zip(self._pages(), self.PAGES, strict=True):
            pages.addWidget(page)
            page.setAccessibleName(name)
        self.switch.chosen.connect(lambda name: pages.setCurrentIndex(self.PAGES.index(name)))
        self.menus = {name: Menu() for name in (*self.READING, *self.USING)}
        self._fixes: dict[str, list[Fix]] = {}
        for name, menu in self.menus.items():
            menu.setAccessibleName(name)
            menu.setMaxVisibleItems(18)
            menu.activated.connect(functools.partial(self._choose, name))
        self._labels = {name: label(name, "muted") for name in self.menus}
        for name in self.READING:
            self.menus[name].setSizeAdjustPolicy(Menu.SizeAdjustPolicy.AdjustToContents)
            self.menus[name].setMinimumWidth(theme.px(60))
        reading = boxed(
            row(
                *(part for name in self.READING for part in (self._labels[name], self.menus[name], 4)),
                None,
                spacing=6,
            )
        )
        reading.hide()
        self.more = button("Read it another way", lambda: reading.setVisible(reading.isHidden()), "link")
        self.more.setVisible(draft.can_be_read_again and bool(self.READING))
        self.include = QCheckBox("Include the data in the project file")
        self.include.setToolTip(
            tip("Anyone with the project could then see all of it. Otherwise it only refers to your file.")
        )
        self.build = button(verb, self.built.emit, "primary")
        self.build.setDefault(True)

        checks = boxed(
            column(label("Data check", "heading"), (scrolling(boxed(column(self.findings, None))), 1), spacing=6)
        )
        hint = Caption(self.HINT, "muted")
        hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        tables = column(row(self.switch, (hint, 1)), (pages, 1), spacing=2)
        choices = QGridLayout()
        for line, name in enumerate(self.USING):
            self.menus[name].setFixedWidth(theme.px(220))
            choices.addWidget(self._labels[name], line, 0)
            choices.addWidget(self.menus[name], line, 1)
        finish = column(self.include, row(button("Cancel", self.reject), self.build))
        title = label(self.fontMetrics().elidedText(draft.name, Qt.TextElideMode.ElideMiddle, theme.px(300)), "title")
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
        open_at(self, 1280, 800)
        checks.setFixedWidth(min(theme.px(330), round(_MOST_FOR_FINDINGS * self.width())))
        self._show()
        self.build.setFocus()

    def change(self, fix: Fix) -> None:
        if review := self._again(asked := fix(self.asked)):
            self.asked = asked.changed(targets=review.choices.targets)
            self.review = review
        self._show()

    def _choose(self, menu: str, place: int) -> None:
        self.change(self._fixes[menu][place])

    def _fill(self, name: str, options: Mapping[str, Fix], current: str | None) -> None:
        menu = self.menus[name]
        self._fixes[name] = list(options.values())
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
        self._show_pages()
        cards = [self._card(finding) for finding in review.findings[:MOST_FINDINGS]]
        rest = len(review.findings) - len(cards)
        foot = "It found nothing to worry about." if not cards else (f"And {rest:,} more." if rest > 0 else "")
        self.findings.hold(boxed(column(*cards, label(foot, "muted"), spacing=10, margins=(0, 0, 4, 0))))

    def _card(self, finding: Finding) -> QWidget:
        words = label(
            finding.message, "problem" if finding.blocks else "handled" if finding.is_handled else "note", wrap=True
        )
        words.setMinimumWidth(1)  # or a long name would widen the list
        fixes = [button(name, functools.partial(self.change, fix), "small") for name, fix in finding.fixes.items()]
        lines = [fixes] if sum(map(len, finding.fixes)) < 42 else [[one] for one in fixes]
        return boxed(column(words, *(row(*line, None, spacing=4) for line in lines), spacing=3))

    def _pages(self) -> list[QWidget]:
        raise NotImplementedError

    def _show_menus(self) -> None:
        raise NotImplementedError

    def _show_pages(self) -> None:
        raise NotImplementedError
