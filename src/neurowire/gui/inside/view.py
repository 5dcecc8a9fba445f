"""Looking inside a block: its page, with the ways to other blocks, other examples and back to the canvas."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame, QLayout, QPushButton, QWidget

from neurowire.arrays import Array
from neurowire.explain.inside.block import BlockNumbers, Peek
from neurowire.explain.inside.spelling import Spelling
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.inside.language.text_bar import TextBar
from neurowire.gui.inside.page import BlockPage, Sight
from neurowire.gui.inside.pages import SECOND_PAGES, page_for, read_numbers, second_page_for
from neurowire.gui.inside.strip import ChannelStrip
from neurowire.gui.kinds import data_display
from neurowire.gui.panels.member_chooser import MemberChooser
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets.controls import Caption, Slot, Switch, boxed, button, column, label, row, tip

HOW = BlockPage.title
LONGEST_NAME = 16  # in the widths of an X, which is wider than most letters
ROOMY = 560  # the height, at the normal size of text, from which the strip has a heading


class InsideView(QFrame):
    closed = Signal()
    unfolding_wanted = Signal()

    def __init__(self, document: Document, refresher: Refresher) -> None:
        super().__init__()
        self.setObjectName("inside")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._document = document
        self._sight = Sight()
        self._numbers: BlockNumbers | None = None
        self._how: BlockPage | None = None  # the block's own page, which also draws the strip's tiles
        self._parts: Sequence[str] = ()
        self._make_widgets()
        self._lay_out()
        self.switch.hide()  # until there is a page
        self._strip_card.hide()
        document.network_changed.connect(self._edited)
        refresher.follow(self, lambda: document.snapshot, self._refresh)

    def _make_widgets(self) -> None:
        document = self._document
        self.blocks = QComboBox(maxVisibleItems=20)
        self.blocks.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.blocks.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.blocks.setAccessibleName("The block to look inside")
        self.blocks.activated.connect(lambda place: self.open(self.blocks.itemData(place)))
        self.crumb = Caption(role="muted")
        self.crumb.setMinimumWidth(theme.px(124))
        self.switch = Switch([HOW, *(page.title for page in SECOND_PAGES)])
        self.switch.chosen.connect(self._switch_to)
        self.example = Caption(role="muted")
        self.example.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.previous_block = _arrow("←", "Previous block", lambda: self.turn(-1))
        self.next_block = _arrow("→", "Next block", lambda: self.turn(1))
        self.previous_example = _arrow("←", "Previous example (Ctrl+[)", lambda: document.next_example(-1))
        self.next_example = _arrow("→", "Next example (Ctrl+])", lambda: document.next_example(1))
        self.back = button("‹  Back to canvas", self.close_page, "small")
        self.back.setToolTip(tip("Back to canvas (Esc)"))
        self.silenced = label(
            "This block is silenced, so it passes on 0 whatever it works out.", role="note", wrap=True
        )
        self.waiting = label(role="muted", wrap=True)
        self.waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint = Caption(role="muted")
        self.strip = ChannelStrip()
        self.text_bar = TextBar(Spelling.of(document.preparation))
        self.text_bar.typed.connect(self._show_typed)
        self.text_bar.finished.connect(lambda: (self.page or self).setFocus())
        self.group = button("Open the group", self.unfolding_wanted.emit, "link")
        self.group.setToolTip(tip("Show all the blocks of its group on the canvas"))
        self._stage = Slot()
        self._buttons = Slot()

    def _lay_out(self) -> None:
        trail = button("Canvas", self.close_page, "link"), label("›", "muted"), self.blocks
        self.ways_out = [*trail, self.previous_block, self.next_block, self.back, self.group]
        header = row(
            *trail, self.previous_block, self.next_block, 2, (self.crumb, 2), self.switch,
            (self.example, 3), 2, self.previous_example, self.next_example, 8, self.back, spacing=4,
        )  # fmt: skip
        members = MemberChooser(self._document)
        foot = row((self.hint, 1), self.group, members, self._buttons)
        card = _card(
            column(self.silenced, (self._stage, 1), (self.waiting, 1), foot, spacing=2, margins=(18, 8, 18, 8))
        )
        self._strip_card = _card(column(self.strip, margins=(14, 6, 14, 8)))
        self.setLayout(column(header, self.text_bar, (card, 1), self._strip_card, spacing=8, margins=(16, 6, 16, 10)))
        self.setStyleSheet(
            f"QFrame#inside {{ background: {theme.CANVAS}; }}"
            f"QFrame#sheet {{ background: {theme.PAPER}; border: 1px solid {theme.LINE}; border-radius: 9px; }}"
        )

    @property
    def node(self) -> int | None:
        """The block that is open."""
        peek = self._document.focus.peek
        return peek.node if peek else None

    @property
    def page(self) -> BlockPage | None:
        page: BlockPage | None = self._stage.content
        return page

    def open(self, node: int, channel: int = 0) -> None:
        document = self._document
        self._sight = Sight(channel)
        self._hold(None)
        document.selection.select([node])
        document.look(peek=Peek(node, read_numbers, channel))
        self._list_blocks()
        self._refresh()
        self.setFocus()

    def show_only(self, parts: Sequence[str]) -> None:
        """Of this page, and of those that are opened later."""
        self._parts = parts
        if page := self.page:
            page.show_only(parts)
            is_whole = not page.kept_parts and not self.switch.buttons[HOW].isHidden()
            self.hint.setText(page.hint if is_whole else "")  # since it may be about what is hidden
            self.crumb.setVisible(not page.kept_parts)

    def close_page(self) -> None:
        if self.node is not None:
            self._hold(None)
            self.switch.show_choice(HOW)
            self._document.look(peek=None)
            self.closed.emit()

    def turn(self, by: int) -> None:
        """To the next block or the one before, in the order in which they compute."""
        place = self.blocks.currentIndex() + by
        if 0 <= place < self.blocks.count():
            self.open(self.blocks.itemData(place))

    def _list_blocks(self) -> None:
        self.blocks.clear()
        for node in self._document.network.in_order():
            self.blocks.addItem(node.name, node.id)
        place = self.blocks.findData(self.node)
        self.blocks.setCurrentIndex(place)
        self.previous_block.setEnabled(place > 0)
        self.next_block.setEnabled(place < self.blocks.count() - 1)
        network = self._document.network
        self.group.setVisible(network.hosts[self.blocks.currentData()] != self.node)
        self.blocks.setMinimumContentsLength(min(LONGEST_NAME, max(11, *(len(node.name) for node in network.nodes))))

    def _show_typed(self, example: Array) -> None:
        self._sight.let_go()
        self._document.look(case=example)

    def _edited(self) -> None:
        if self.node is None:
            return
        if self.node in self._document.network:
            self._list_blocks()
            self._refresh()
        else:
            self.close_page()

    def _refresh(self) -> None:
        document = self._document
        peek = document.focus.peek
        snapshot = document.snapshot
        numbers = snapshot.block if snapshot else None
        if peek and numbers and numbers.node.id == peek.node and numbers is not self._numbers:
            if self._numbers and self.page and self._how and _is_laid_out_like(numbers, self._numbers):
                self._numbers = numbers
                for page in {self.page, self._how}:
                    page.show_numbers(numbers)
                self._moved()
            else:
                self._hold(numbers)
        elif self.page and self.node not in document.lowered.signals:
            self._hold(None)
        self._show_words()

    def _go_deeper(self, choice: str) -> None:
        """Not if a lesson has hidden the way back."""
        if not self.switch.buttons[HOW].isHidden():
            self._switch_to(choice)

    def _switch_to(self, choice: str) -> None:
        self.switch.show_choice(choice)
        self._hold(self._numbers)

    def _hold(self, numbers: BlockNumbers | None) -> None:
        """Makes the page for these numbers, or with None takes the last one away."""
        if self.page and self.page.hasFocus():
            self.setFocus()
        if self._how and self._how is not self.page:
            self._how.deleteLater()
        self._numbers = numbers
        page = self._how = None
        if numbers:
            page = self._how = page_for(type(numbers.node.layer)).page(self._document, self._sight, numbers)
            has_a_strip = page.has_a_strip and bool(numbers.maps.places) and numbers.maps.channels > 1
            self._strip_card.setVisible(has_a_strip)
            second = second_page_for(numbers)
            if second:
                page.map_clicked.connect(lambda: self._go_deeper(second.title), Qt.ConnectionType.QueuedConnection)
                if self.switch.choice == second.title:
                    page.setParent(self)  # out of sight
                    page.hide()
                    page = second(self._document, self._sight, numbers)
                self.switch.show_choice(page.title)
            page.moved.connect(self._moved)
            self.switch.setVisible(second is not None)
            for kind in SECOND_PAGES:
                self.switch.buttons[kind.title].setVisible(kind is second)
        self.text_bar.show_page(page)
        self._stage.hold(page)
        self._buttons.hold(boxed(row(*page.buttons)) if page and page.buttons else None)
        self.strip.show_pages(page, self._how)
        self.waiting.setVisible(page is None)
        self.hint.setText(page.hint if page else "")
        self.show_only(self._parts)
        if page and self.hasFocus():
            page.setFocus()
        self._moved()

    def _moved(self) -> None:
        self.strip.update()
        self.text_bar.chips.update()
        self.crumb.setText("")
        peek = self._document.focus.peek
        if not peek or not (page := self._how):
            return
        channel = self._sight.channel
        if page.needs_its_channel and peek.channel != channel:
            self._document.look(peek=replace(peek, channel=channel))
        maps = page.numbers.maps
        if maps.channels > 1 and (maps.places or page.needs_its_channel):
            self.crumb.setText(f"›  {page.noun} {channel + 1:,} of {maps.channels:,}")

    def _show_words(self) -> None:
        document = self._document
        if self.node is None or self.node not in document.network:
            return
        snapshot = document.snapshot
        if snapshot and snapshot.example is not None:
            data = document.data
            own_example = data_display(document.preparation).own_example
            words = data.describe(snapshot.row) if data and snapshot.row is not None else own_example
            self.example.setText(f"{words}, rewound to step {snapshot.steps:,}" if document.status.rewound else words)
        for arrow in (self.previous_example, self.next_example):
            arrow.setEnabled(bool(document.data))
        self.silenced.setVisible(document.network[self.node].silenced)
        self.waiting.setText(self._waiting_words())

    def _waiting_words(self) -> str:
        document = self._document
        assert self.node is not None
        explanation = document.network[self.node].layer.explanation()
        if self.node not in document.lowered.signals:
            problem = document.problem_at(document.network.hosts[self.node]) or document.lowered.blocker
            return f"{explanation}\n\nNo example reaches it yet. {problem.message if problem else ''}"
        if not document.data and document.focus.case is None:
            way = "click Type your own" if self.text_bar.isVisible() else "make one up in the Try it tab"
            return f"{explanation}\n\nThere is no example to show. Give it data, or {way}."
        return "Getting ready…" if document.is_warming_up else ""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.page and self.page.is_dragging:
            self.page.abandon_the_drag()
        else:
            self.close_page()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.strip.setFixedHeight(theme.px(104 if self.height() >= theme.px(ROOMY) else 44))


def _is_laid_out_like(numbers: BlockNumbers, others: BlockNumbers) -> bool:
    """Whether one page can go on from the others to these."""
    shapes = [(len(one.maps.places), one.maps.channels) for one in (numbers, others)]
    return type(numbers) is type(others) and shapes[0] == shapes[1]


def _arrow(text: str, name: str, clicked: Callable[[], object]) -> QPushButton:
    made = button(text, clicked, "small")
    made.setAccessibleName(name)
    made.setToolTip(tip(name))
    return made


def _card(layout: QLayout) -> QWidget:
    card = QFrame()
    card.setObjectName("sheet")
    card.setLayout(layout)
    return card
