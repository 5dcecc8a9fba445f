"""Dropping files on the window, and finding and pressing what opens."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton
from user import LEFT

from neurowire.gui.dialogs.table import TableDialog


def drop(user, path, at=None):
    data, at = QMimeData(), at or QPoint(600, 200)
    data.setUrls([QUrl.fromLocalFile(path)])
    rest = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    for event in (QDragEnterEvent(QPointF(at), *rest), QDropEvent(QPointF(at), *rest)):
        QApplication.sendEvent(user.window.windowHandle(), event)


def dialog(user, kind=TableDialog):
    user.wait(lambda: [one for one in user.window.findChildren(kind) if one.isVisible()])
    return next(one for one in user.window.findChildren(kind) if one.isVisible())


def press(parent, words):
    QTest.mouseClick(
        next(one for one in parent.findChildren(QPushButton) if one.text() == words and one.isVisible()), LEFT
    )
    QApplication.processEvents()


def build(user, preview):
    QTest.mouseClick(preview.build, LEFT)
    user.settle()
