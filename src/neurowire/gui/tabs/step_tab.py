"""The Step through tab: one example, one neuron, and every number on the way forwards and back."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from neurowire.gui import drawing, hand_edits, theme
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display
from neurowire.gui.plots.parts.age_mark import AgeMark
from neurowire.gui.plots.table import TextTable
from neurowire.gui.refresher import Refresher
from neurowire.gui.tabs import step_words
from neurowire.gui.tabs.training_tab import side_plot
from neurowire.gui.widgets.controls import (
    Switch,
    boxed,
    button,
    column,
    explained,
    label,
    row,
    scrolling,
    tip,
)
from neurowire.gui.widgets.number_box import NumberBox
from neurowire.gui.widgets.splitter import side_by_side
from neurowire.lessons.screen import STAGES
from neurowire.live.session import LiveSession


class StepTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher) -> None:
        super().__init__()
        self._document = document
        self.stages = Switch([f"{number}  {stage}" for number, stage in enumerate(STAGES, 1)])
        self.stages.chosen.connect(lambda words: self.go_to(words.split()[1]))
        self._stage = STAGES[0]
        self._subject = label(role="muted", wrap=True)
        self.neuron = NumberBox(1, None, 1)
        self._pick = label("Neuron", "muted")
        self.neuron.setFixedWidth(theme.px(64))
        self.neuron.setAccessibleName("Neuron")
        self.neuron.valueChanged.connect(lambda value: self._choose(int(value) - 1))
        self.next = button("Next example", self._next_example, "link")
        self.mistake = button("Worst mistake", self._worst_mistake, "link")
        self.mistake.setToolTip(tip("The training example with the highest loss, of the next thousand."))
        self.table = TextTable()
        self.table.grows = True
        self.words = label(wrap=True)
        self.table.setAccessibleName("This stage’s numbers")
        self.apply = button("Make the change", self._apply, "small")
        self._empty = label(role="muted", wrap=True)
        self._pages = QStackedWidget()
        self._empty.setAlignment(drawing.CENTRE)
        side = scrolling(
            boxed(
                column(
                    row((self._subject, 1), self._pick, self.neuron, spacing=4),
                    self.words,
                    None,
                    spacing=6,
                )
            )
        )
        side.setAccessibleName("Explanation")
        numbers = column((self.table, 1), row(None, self.apply), spacing=2)
        self._pages.addWidget(boxed(row((boxed(numbers), 8), (side, 5), spacing=12)))
        self._pages.addWidget(self._empty)
        head = row(self.stages, None, self.next, self.mistake, spacing=4)
        main = boxed(column(head, (self._pages, 1), spacing=4, margins=(10, 6, 8, 6)))
        self.age = AgeMark(main)
        self.setLayout(row(side_by_side("step through", (main, 8), *side_plot(document, refresher, 3))))
        refresher.follow(self, lambda: document.snapshot, self._refresh)

    def go_to(self, stage: str) -> None:
        self._stage = stage
        self.stages.show_choice(list(self.stages.buttons)[STAGES.index(stage)])
        self._document.set_stage(stage)
        self._refresh()

    def turn(self, by: int) -> None:
        self.go_to(STAGES[(STAGES.index(self._stage) + by) % len(STAGES)])

    def showEvent(self, event: QShowEvent) -> None:
        self._document.look(case=None)
        self._document.want("walk", True)
        self._document.set_stage(self._stage)

    def hideEvent(self, event: QHideEvent) -> None:
        self._document.want("walk", False)
        self._document.set_stage(None)

    def _choose(self, neuron: int) -> None:
        if (snapshot := self._document.snapshot) and snapshot.walk:
            self._document.look(node=snapshot.walk.node, neuron=neuron % snapshot.walk.neurons)

    def _next_example(self) -> None:
        document = self._document
        if document.data and not document.data.may_learn_from(document.focus.row or 0):
            document.show_example(int(document.data.split.training[0]))
        else:
            document.next_example(1)

    def _worst_mistake(self) -> None:
        if (row := self._document.engine.ask(LiveSession.worst_mistake)) is not None:
            self._document.show_example(row)

    def _apply(self) -> None:
        data = self._document.data
        row = self._document.focus.row
        if data and row is not None and data.may_learn_from(row):
            hand_edits.teach(
                self._document, self, data.x[row], {name: values[row] for name, values in data.targets.items()}
            )

    def _refresh(self) -> None:
        document = self._document
        data = self._document.data
        if not (snapshot := document.snapshot):
            return
        self.age.show_age(snapshot, "walk")
        walk = snapshot.walk
        row = snapshot.focus.row
        self._pages.setCurrentIndex(walk is None)
        for widget in (self._pick, self.neuron):
            widget.setVisible(bool(walk and walk.neurons > 1))
        if not (walk and data and row is not None):
            ready = "Once the network runs from an Input to an Output, this follows one example through it."
            if not (document.lowered.blocker or document.lowered.neurons):
                ready = "This follows a Dense layer's neurons, and there are none. Double-click a block to look inside."
            if data and row in data.unlabelled:
                ready = "This row has no right answer to learn from. Choose a training row in the Data tab."
            self._empty.setText(ready if data else "The project does not have its data.")
            return
        stage = self._stage
        if stage in step_words.PAGES:
            page = step_words.PAGES[stage](walk)
        else:
            page = data_display(document.preparation).inputs_page(data.x[row], document.preparation)
        self.table.show_rows(page.headers, page.rows, named=True)
        fair = data.may_learn_from(row)
        warning = ["This row is held out, so it must not learn from it."] if stage == "Adjust" and not fair else []
        self.words.setText("\n\n".join([*page.lines, *warning]))
        self.words.setToolTip(explained(page.lines[0]))
        self.apply.setVisible(stage == "Adjust" and fair)
        self._subject.setText(f"{walk.name}, {data.describe(row).lower()}")
        self._subject.setToolTip(tip("Select a block on the canvas to follow its neuron."))
        self.neuron.show_value(walk.neuron + 1)
