"""The head of the Results tab: which rows it shows, the verdict on them, and what can be done next."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QBoxLayout, QWidget

from neurowire.data.targets import Target
from neurowire.gui import theme
from neurowire.gui.widgets.controls import action_button, button, column, label, row, scrolling
from neurowire.gui.widgets.form import Menu

_COLUMN_WIDTH = 282
_ANY_WIDTH = 2**24 - 1  # Qt's largest


class Summary(QWidget):
    """It is a strip above the views. In a tab that is short, it stands beside them, and leaves them all the height."""

    def __init__(
        self, actions: Mapping[str, QAction], go_back: Callable[[], None], show_details: Callable[[], None]
    ) -> None:
        super().__init__()
        self.heading = label(role="heading")
        self.words = label(wrap=True)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.words.setMinimumSize(1, theme.px(34))
        self.score = action_button(actions["test"], "primary")
        self.back = button("Back to validation", go_back, "small")
        self.details = button("Details…", show_details, "small")
        self.report = action_button(actions["report"], "small", "Report…")
        self.linear = button("", actions["adopt linear"].trigger, "small")
        self.linear.setToolTip(actions["adopt linear"].toolTip())
        self.targets = Menu()
        self.targets.setAccessibleName("Output")
        self.views = Menu()  # in place of the list of views, when it stands beside them
        self.views.setAccessibleName("View of the results")
        self.views.setPlaceholderText("No views yet")
        self.is_a_column = False
        self._scroller = scrolling(QWidget())
        self._outer = column()
        self._inner: QBoxLayout = column(self._scroller, self.views)
        self._outer.addLayout(self._inner)
        self.setLayout(self._outer)
        self.arrange(as_a_column=False)
        self.linear.hide()

    def offer_the_linear_model(self, target: Target | None) -> None:
        self.linear.setVisible(bool(target))
        if target:
            self.linear.setText(f"Use the {target.baseline_names['linear'].removeprefix('a ')}")

    def arrange(self, as_a_column: bool) -> None:
        self.is_a_column = as_a_column
        self._outer.removeItem(self._inner)
        self._inner.deleteLater()
        self.heading.setMinimumWidth(theme.px(112 if as_a_column else 124))
        small = f"QPushButton {{ padding: {theme.px(4)}px; font-size: {theme.px(12)}px }}"
        self.setStyleSheet(small if as_a_column else "")
        if as_a_column:
            self._scroller.setWidget(self.words)
            self.words.setAlignment(Qt.AlignmentFlag.AlignTop)
            self.setFixedWidth(theme.px(_COLUMN_WIDTH))
            self._inner = column(
                row(self.heading, (self.views, 1)),
                self.targets,
                (self._scroller, 1),
                row(self.linear, None),
                row(self.details, self.score, self.back, self.report, None, spacing=4),
                spacing=4,
                margins=(12, 5, 6, 5),
            )
        else:
            if self._scroller.widget() is self.words:
                self._scroller.takeWidget()
            self.words.setAlignment(Qt.AlignmentFlag.AlignVCenter)
            self.setMinimumWidth(0)
            self.setMaximumWidth(_ANY_WIDTH)
            buttons = self.linear, self.details, self.score, self.back, self.report
            rows = column(self.heading, self.targets, spacing=0)
            self._inner = row(rows, (self.words, 1), *buttons, margins=(14, 3, 10, 3), spacing=6)
        self._outer.addLayout(self._inner)
        self.words.show()
        self._scroller.setVisible(as_a_column)
        self.views.setVisible(as_a_column)
