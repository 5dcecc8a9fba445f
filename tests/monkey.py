"""Someone who clicks, drags and presses keys at random, and answers every dialog at random."""

import random
import shutil
from collections import Counter
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
)
from shiboken6 import isValid

from neurowire.gui import blocks
from neurowire.gui.commands import COMMANDS

_LEAVING = (
    "new",
    "open",
    "close",
    "recover",
    "lesson",
    "resume",
    "hour",
    "hand-in",
    "student",
    "start lesson",
    "pack lesson",
)
_TYPED = ["0", "1", "2", "3", "7", "16", "0.1", "-1", "1e-3", "", "x", "<b>y</b>"]
_KEYS = ["Left", "Right", "Up", "Down", "Return", "Esc", "Tab", "Space"]


class Monkey:
    def __init__(self, user, folder, seed):
        self.user, self.window, self.folder, self.random = user, user.window, folder, random.Random(seed)
        self.done = Counter()
        for name in ("title_rows.csv", "less_than.csv", "score_new.csv"):
            shutil.copy(Path(__file__).parent / "data/messy" / name, folder)
        for name in ("quit", "larger", "smaller", "full screen", "colours dark"):  # which the command search would find
            self.window.commands[name].triggered.disconnect()
        self.window.fetching.example_data = self.window.fetching.weights_for = lambda *_: None  # never a download
        self._answering = QTimer(self.window, interval=5)
        self._answering.timeout.connect(self._answer)
        self._answering.start()

    def act(self):
        odds = {
            self.command: 30,
            self.undo_or_redo: 8,
            self.train: 6,
            self.add_a_block: 7,
            self.wire: 6,
            self.click_a_block: 12,
            self.drag_on_the_canvas: 6,
            self.use_a_control: 20,
            self.press_a_key: 3,
            self.leave: 2,
        }
        action = self.random.choices(list(odds), list(odds.values()))[0] if self.window.workspace else self.begin
        action()
        self.done[action.__name__] += 1
        if popup := QApplication.activePopupWidget():
            self.user.press(*["Down"] * self.random.randrange(8), self.random.choice(["Return", "Return", "Esc"]))
            popup = QApplication.activePopupWidget()
        while popup:
            popup.close()
            popup = QApplication.activePopupWidget()
        for dialog in self.window.findChildren(QDialog):
            for _ in range(self.random.randrange(4)):
                if isValid(dialog) and (
                    buttons := [one for one in dialog.findChildren(QAbstractButton) if one.isVisible()]
                ):
                    self.random.choice(buttons).click()
        for dialog in self.window.findChildren(QDialog):
            dialog.close()
        self.user.qtbot.wait(self.random.choice([1, 1, 5, 30]))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def stop(self):
        self._answering.stop()

    def _answer(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            QTimer.singleShot(0, dialog, self.random.choice(dialog.buttons()).click)
        elif isinstance(dialog, QFileDialog):
            kind = "*.nwire" if "nwire" in dialog.selectedNameFilter() else "*.csv"
            saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            paths = [self.folder / f"{self.random.randrange(4)}"] if saving else sorted(self.folder.glob(kind))
            dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(self.random.choice(paths or [""])))
            dialog.accept() if paths and self.random.random() < 0.9 else dialog.reject()
        elif dialog and dialog.windowTitle() == "Make a report":
            self.random.choice([dialog.accept, dialog.reject])()
        elif dialog and dialog.windowTitle() in ("Neurowire", "Rename the run"):  # the first is a long job's progress
            dialog.close()

    def _trigger(self, names):
        if enabled := [name for name in names if self.window.commands[name].isEnabled()]:
            action = self.window.commands[self.random.choice(enabled)]
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.PortableText)
            self.user.press(keys) if keys else action.trigger()

    def _somewhere(self, widget):
        return self.user.at(widget, QPoint(*(self.random.randrange(max(1, side)) for side in widget.size().toTuple())))

    def _block(self):
        return self.random.choice(self.user.network.shown.nodes or [None])

    def begin(self):
        page = self.window.start_page
        slow_or_fetched = "mnist-deep", "xray", "gpt2"
        cards = [card for name, card in page.cards.items() if name not in slow_or_fetched and card.isVisible()]
        self.user.click(self.random.choice(cards + [line for line in page.course.lessons.values() if line.isVisible()]))

    def command(self):
        self._trigger([c.name for c in COMMANDS if c.name != "quit" and not c.name.startswith(_LEAVING)])

    def leave(self):
        self._trigger(self.random.choice([["new", "open", "open", "recover", "import"], ["close"]]))

    def undo_or_redo(self):
        self._trigger(["undo", "undo", "redo"])

    def train(self):
        self._trigger(["train", "train", "step"])

    def add_a_block(self):
        title = self.random.choice([kind.title for kind in blocks.kinds() if not hasattr(kind, "published")])
        self.user.drag(self.user.block(title), self._somewhere(self.user.canvas))

    def wire(self):
        if (source := self._block()) and source.layer.gives_wires:
            self.user.drag(self.user.port(source.name, True), self.user.node(self._block().name))

    def click_a_block(self):
        if block := self._block():
            place = self.user.node(block.name)
            if self.user.canvas.rect().contains(self.user.canvas.mapFrom(self.window, place)):
                keys = self.random.choice([Qt.KeyboardModifier.NoModifier] * 3 + [Qt.KeyboardModifier.ShiftModifier])
                self.user.double_click(place) if self.random.random() < 0.2 else self.user.click(place, keys)

    def drag_on_the_canvas(self):
        self.user.drag(self._somewhere(self.user.canvas), self._somewhere(self.user.canvas))

    def use_a_control(self):
        kinds = QAbstractButton, QAbstractSpinBox, QComboBox, QAbstractSlider, QAbstractScrollArea
        found = [
            one for one in self.user.work.findChildren(self.random.choice(kinds)) if not one.visibleRegion().isEmpty()
        ]
        if found:
            control = self.random.choice(found)
            if isinstance(control, QAbstractSpinBox):
                self.user.fill(control, self.random.choice(_TYPED))
            else:
                QTest.mouseClick(self.window.windowHandle(), Qt.MouseButton.LeftButton, pos=self._somewhere(control))

    def press_a_key(self):
        self.user.press(self.random.choice(_KEYS))
