"""One step of the undo list."""

from collections.abc import Callable

from PySide6.QtGui import QUndoCommand


class UndoStep(QUndoCommand):
    def __init__(self, words: str, forward: Callable[[], None], back: Callable[[], None]) -> None:
        super().__init__(words)
        self._forward = forward
        self._back = back

    def redo(self) -> None:
        self._forward()

    def undo(self) -> None:
        self._back()
