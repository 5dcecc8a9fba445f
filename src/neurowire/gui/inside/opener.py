"""Opening a block, and coming back."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QStackedWidget

from neurowire.gui.canvas.view import Canvas
from neurowire.gui.document import Document
from neurowire.gui.inside.view import InsideView
from neurowire.gui.refresher import Refresher
from neurowire.network.layers import Dense, MultiHeadAttention


def can_open(document: Document) -> bool:
    nodes = document.selection.nodes
    return bool(document.focus.peek) or len(nodes) == 1 or {type(node.layer) for node in nodes} == {Dense}


class BlockOpener(QObject):
    """Covers the first of some pages with a block's own. That is made when it is first wanted."""

    def __init__(self, canvas: Canvas, refresher: Refresher, pages: QStackedWidget) -> None:
        super().__init__(pages)
        self._canvas = canvas
        self._document = canvas.document
        self._refresher = refresher
        self._pages = pages
        self.view: InsideView | None = None
        canvas.block_opened.connect(self.open)
        peek = self._document.focus.peek  # there is one if the widgets are being made again, as for another theme
        if peek and peek.node in self._document.network:
            self.open(peek.node, peek.channel)
        elif peek:
            self._document.look(peek=None)

    def open(self, node: int, channel: int = 0) -> None:
        """A group opens at its Attention block. One without any unfolds on the canvas."""
        network = self._document.network
        if node not in network:
            inside = [one.id for one in network.members([node]) if type(one.layer) is MultiHeadAttention]
            if inside:
                self.open(inside[0])
            else:
                self._canvas.editing.unfold()
            return
        if not self.view:
            self.view = InsideView(self._document, self._refresher)
            self.view.closed.connect(self._uncover)
            self.view.unfolding_wanted.connect(self._unfold)
            self._pages.addWidget(self.view)
        self._pages.setCurrentWidget(self.view)
        self.view.open(node, channel)

    def close(self) -> None:
        if self.view:
            self.view.close_page()

    def open_or_close(self) -> None:
        """A Dense layer opens into its neurons on the canvas."""
        document = self._document
        node = document.selection.node
        if document.focus.peek:
            self.close()
        elif not node or type(node.layer) is Dense:
            self._canvas.editing.look_inside()
        else:
            self.open(node.id)

    def _unfold(self) -> None:
        self.close()
        self._canvas.editing.unfold()

    def _uncover(self) -> None:
        self._pages.setCurrentIndex(0)
        self._canvas.setFocus()
