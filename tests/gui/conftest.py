import gc

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication
from user import User

from neurowire.gui import theme
from neurowire.gui.window import MainWindow


@pytest.fixture(scope="session")
def themed(qapp):
    qapp.setOrganizationName("Neurowire tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    theme.apply(qapp)


@pytest.fixture
def user(qtbot, themed, tmp_path):
    """Someone at a real window. As in the app, the collector never runs on the engine's thread."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    gc.disable()
    gc.collect()
    gc.freeze()  # so that each collection searches only what is new, which saves half a second a test
    window = MainWindow()
    window.resize(1366, 745)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    yield (someone := User(window, qtbot))
    window.show_project(None)
    window.close()
    assert window.engine.isFinished()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    assert not someone.failures
