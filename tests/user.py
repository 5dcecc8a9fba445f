"""Drives the window with mouse and key events, sent to the window as the system would send them."""

from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox, QScrollArea, QWidget

from neurowire.gui.tabs.results.tab import TITLES
from neurowire.lessons.screen import TABS

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE = 60_000  # milliseconds: the first test may have to compile the kernels


class User:
    def __init__(self, window, qtbot):
        self.window, self.qtbot, self.failures = window, qtbot, []
        window.engine.failed.connect(self.failures.append)

    work = property(lambda self: self.window.work)
    document = property(lambda self: self.window.work.document)
    canvas = property(lambda self: self.window.work.canvas)
    network = property(lambda self: self.document.network)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        """Until the engine has done what it was told, and the views have caught up."""
        for _ in range(2):  # the second answer comes after the snapshot that follows the first
            self.document.engine.ask(lambda live: None)
            self.qtbot.wait(5)
        self.qtbot.wait(60)

    def card(self, name):
        """On the start page, once its topic has been asked for the rest of its examples."""
        tile = self.window.start_page.cards[name]
        if tile.isHidden():
            self.click(tile.parentWidget().parentWidget().more)
            self.wait(lambda: tile.parentWidget().rect().contains(tile.geometry()))
        return tile

    def start(self, name):
        self.click(self.card(name))
        self.wait(lambda: self.window.workspace)
        self.settle()

    def show(self, project):
        self.window.show_project(project)
        self.settle()

    def train(self):
        revision = self.document.status.revision
        self.click(self.work.top_bar.train)
        self.wait(lambda: self.document.status.revision > revision and not self.document.status.running)
        self.settle()

    def project(self, question):
        return self.document.engine.ask(lambda live: question(live.project))

    def wires(self):
        return {(self.network[wire.source].name, self.network[wire.target].name) for wire in self.network.wires}

    def selected(self):
        return {node.name for node in self.document.selection.nodes}

    # Places, in the window's coordinates

    def at(self, widget, point=None):
        point = widget.rect().center() if point is None else point
        return widget.mapTo(self.window, point.toPoint() if isinstance(point, QPointF) else point)

    def on_canvas(self, x, y):
        return self.at(self.canvas.viewport(), QPoint(x, y))

    def in_scene(self, point):
        return self.at(self.canvas.viewport(), self.canvas.mapFromScene(point))

    def item(self, name):
        return self.canvas.board.nodes[self.network[name].id]

    def node(self, name):
        return self.in_scene(self.item(name).pos())

    def port(self, name, outgoing):
        return self.in_scene(self.item(name).port(outgoing))

    def node_button(self, name, words):
        return self.in_scene(self.item(name).pos() + self.item(name).buttons[words].center())

    def wire_item(self, source, target):
        wire = next(w for w in self.network.wires_into(self.network[target].id) if w.source == self.network[source].id)
        return self.canvas.board.wires[wire.id]

    def wire(self, source, target):
        return self.in_scene(self.wire_item(source, target).path.pointAtPercent(0.5))

    def pill(self, source, target):
        self.settle()
        return self.in_scene(self.wire_item(source, target).pill.box.center())

    def bias(self, name):
        return self.in_scene(self.item(name).pos() + self.item(name).bias_pill.center())

    def block(self, title):
        blocks = self.work.blocks.list
        item = blocks.findItems(f" {title}", Qt.MatchFlag.MatchExactly)[0]
        blocks.scrollToItem(item)
        return self.at(blocks.viewport(), blocks.visualItemRect(item).center())

    # The mouse and keyboard

    def click(self, place, keys=PLAIN, button=LEFT):
        if isinstance(place, QWidget):
            assert place.isVisible()
            area = place
            while area := area.parentWidget():
                if isinstance(area, QScrollArea):
                    area.ensureWidgetVisible(place)
            place = self.at(place)
        QTest.mouseClick(self.window.windowHandle(), button, keys, place)
        QApplication.processEvents()

    def double_click(self, place):
        QTest.mouseDClick(self.window.windowHandle(), LEFT, PLAIN, place)
        QApplication.processEvents()

    def hover(self, place):
        QTest.mouseMove(self.window.windowHandle(), place)

    def drag(self, *places, button=LEFT, release=True):
        handle = self.window.windowHandle()
        QTest.mousePress(handle, button, PLAIN, places[0])
        for start, end in zip(places, places[1:], strict=False):  # noqa: RUF007
            for part in (0.3, 0.6, 1):
                QTest.mouseMove(handle, start + (end - start) * part)
        if release:
            self.release(places[-1], button)

    def release(self, place, button=LEFT):
        QTest.mouseRelease(self.window.windowHandle(), button, PLAIN, place)
        QApplication.processEvents()

    def connect(self, source, target):
        self.drag(self.port(source, True), self.port(target, False))

    def tab(self, name):
        return self.work.tabs.widget(TABS.index(name)).content

    def open_tab(self, name):
        bar = self.work.tabs.tabBar()
        self.click(self.at(bar, bar.tabRect(TABS.index(name)).center()))
        self.settle()
        return name == "Training" or self.tab(name)

    def open_view(self, title):
        tab = self.work.results_tab
        tab.list.scrollToItem(item := tab.list.item(TITLES.index(title)))
        self.click(self.at(tab.list.viewport(), tab.list.visualItemRect(item).center()))
        self.settle()
        return tab.view(title)

    def _keyboard(self):
        if popup := QApplication.activePopupWidget():
            return popup.focusWidget() or popup
        if not self.window.isActiveWindow():
            self.window.activateWindow()
            self.wait(self.window.isActiveWindow)
        return self.window.focusWidget() or self.window

    def press(self, *combinations):
        for keys in combinations:
            QTest.keySequence(self._keyboard(), QKeySequence(keys))
            QApplication.processEvents()

    def type(self, text, then="Return"):
        QTest.keyClicks(self._keyboard(), text)
        self.press(*[then] if then else [])

    def fill(self, field, text, then="Return"):
        self.click(field)
        self.press("Ctrl+A")
        self.type(text, then)

    def command(self, words):
        """Through the command search."""
        self.press("Ctrl+K")
        self.type(words)

    def answer(self, *replies):
        """Answer the next dialogs, each with a path to type or a button to click. Gives a list for their words."""
        said, waiting = [], list(replies)

        def attempt():
            dialog = QApplication.activeModalWidget()
            dialog = dialog if isinstance(dialog, QFileDialog | QMessageBox) else None
            if not dialog or len(waiting) > 1:
                QTimer.singleShot(10, self.window, attempt)
            if isinstance(dialog, QFileDialog):
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(waiting.pop(0)))
                dialog.accept()
            elif dialog:
                said.append(dialog.text())
                QTest.mouseClick(dialog.button(waiting.pop(0)), LEFT)

        QTimer.singleShot(0, self.window, attempt)
        return said
