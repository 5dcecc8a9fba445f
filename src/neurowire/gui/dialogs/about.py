"""Help ▸ About: the version, the data's credits and the libraries' licences."""

from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLabel, QPlainTextEdit, QTabWidget, QWidget

from neurowire.data.builtin import bundled
from neurowire.gui import theme
from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.widgets.controls import button, column, label, row
from neurowire.project import licences

_PROMISE = (
    "Free software, under the MIT licence. It uses Qt and PySide6 under the GNU LGPL, version 3.\n"
    "It goes online only when you ask: there is no telemetry and no update check."
)


class AboutDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("About Neurowire")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        logo = QLabel()
        self.tabs = QTabWidget()
        logo.setPixmap(theme.app_icon().pixmap(theme.px(56)))
        for title, words in (("Data credits", bundled.credits()), ("Licences", licences.notices())):
            page = QPlainTextEdit(words, readOnly=True, tabChangesFocus=True)
            page.setFrameShape(QPlainTextEdit.Shape.NoFrame)
            page.setAccessibleName(title)
            self.tabs.addTab(page, title)
        head = column(
            label(f"Neurowire {version('neurowire')}", "title"), label(_PROMISE, "muted", wrap=True), spacing=2
        )
        foot = row(None, button("Close", self.close))
        self.setLayout(column(row(logo, 6, (head, 1)), self.tabs, foot, margins=(16, 14, 16, 12)))
        open_at(self, 680, 520)
