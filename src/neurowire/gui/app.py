"""Starting the application."""

import gc
import signal
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from neurowire.gui import appearance, theme
from neurowire.gui.window import MainWindow
from neurowire.training.interrupts import ENDINGS, exit_code

_FULL_COLLECTION = 60  # seconds between full collections, which take long enough to notice


def prepare(app: QApplication) -> None:
    app.setDesktopFileName("neurowire")
    theme.apply(app, appearance.wants_dark(), appearance.wanted_size(app.primaryScreen()))
    # The engine's thread needs the GIL for a moment between slices; by default it would wait 5 ms each time.
    # Windows counts the wait in whole milliseconds, and with none a waiting thread would spin.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
    # Python's collector runs on whichever thread is allocating, and destroying Qt objects on the engine's crashes.
    # So it runs only from this timer.
    gc.disable()
    gc.freeze()
    timer = QTimer(app, interval=1000)
    seconds = 0

    def collect() -> None:
        nonlocal seconds
        seconds += 1
        workspaces = [window.workspace for window in app.topLevelWidgets() if isinstance(window, MainWindow)]
        if seconds >= _FULL_COLLECTION and not any(work and work.document.status.running for work in workspaces):
            seconds = 0
        gc.collect(1 if seconds else 2)

    timer.timeout.connect(collect)
    timer.start()


class _Application(QApplication):
    file_opened = Signal(object)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # how macOS passes on a double click
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def run(name: str | None) -> int:
    QApplication.setOrganizationName("Neurowire")
    QApplication.setApplicationName("Neurowire")
    app = _Application(sys.argv[:1])
    prepare(app)
    window = MainWindow()
    sys.excepthook = lambda _, error, __: window.faults.reported.emit(error)
    threading.excepthook = lambda raised: window.faults.reported.emit(raised.exc_value)
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    for ending in ENDINGS:
        if signal.getsignal(ending) != signal.SIG_IGN:  # as it is under nohup
            # A handler may run in the middle of anything, so the event loop is left to shut the window down.
            signal.signal(ending, lambda number, _: QTimer.singleShot(0, lambda: app.exit(exit_code(number))))
    app.file_opened.connect(window.files.open, Qt.ConnectionType.QueuedConnection)
    app.aboutToQuit.connect(window.shut_down)
    window.placement.show()
    window.windowHandle().screenChanged.connect(window.appearance.apply, Qt.ConnectionType.QueuedConnection)
    QTimer.singleShot(0, window, lambda: window.begin(name))
    return app.exec()
