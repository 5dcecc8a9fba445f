"""How large a dialog is when it opens."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from neurowire.gui import theme

_MOST_OF_THE_SCREEN = 0.93


def open_at(dialog: QWidget, width: int, height: int) -> None:
    """The size is for normal text. It grows with the text, as far as the screen has room."""
    room = (dialog.parentWidget() or dialog).screen().availableSize() * _MOST_OF_THE_SCREEN
    dialog.resize((QSize(width, height) * theme.scale).boundedTo(room))
