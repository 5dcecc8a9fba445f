"""What to put in a report, and which kind of file to make."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QDialog, QPlainTextEdit, QWidget

from neurowire.gui import theme
from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.widgets.controls import button, column, label, row
from neurowire.gui.widgets.form import Menu
from neurowire.project.purpose import MOST_CHARACTERS, Purpose

_ABOUT = (
    "A report has the data’s summary, the network, and its results on the test rows. If others will read it, say what "
    "the model is for. Your words are kept with the project, and an exported form quotes them too."
)


class ReportDialog(QDialog):
    def __init__(self, parent: QWidget, purpose: Purpose, groupings: Sequence[str]) -> None:
        """`groupings` are the columns whose subgroups can be scored."""
        super().__init__(parent)
        self.setWindowTitle("Make a report")
        self.suffix = ".html"
        self.boxes: dict[str, QPlainTextEdit] = {}
        layout = column(label(_ABOUT, wrap=True), margins=(16, 14, 16, 12), spacing=6)
        for name, field in Purpose.model_fields.items():
            box = QPlainTextEdit(getattr(purpose, name))
            box.setAccessibleName(str(field.title))
            box.setPlaceholderText(str(field.description))
            box.setTabChangesFocus(True)
            box.setMinimumHeight(theme.px(44))
            box.textChanged.connect(self._check_the_lengths)
            self.boxes[name] = box
            title = label(str(field.title), "heading")
            title.setFixedWidth(theme.px(96))
            layout.addLayout(row(title, (box, 1)), 1)
        self.by = Menu()
        self.by.setAccessibleName("Also score the subgroups of")
        self.by.addItems(["no other column", *groupings])
        if groupings:
            layout.addLayout(row(label("Also score the subgroups of"), (self.by, 1)))
        self.rows = QCheckBox("Also show individual rows, such as its worst mistakes")
        self.trouble = label(role="muted")
        self.as_html = button("Save as HTML…", self.accept, "primary")
        self.as_pdf = button("Save as PDF…", self._choose_pdf)
        layout.addWidget(self.rows)
        layout.addLayout(row((self.trouble, 1), button("Cancel", self.reject), self.as_pdf, self.as_html))
        self.setLayout(layout)
        self.as_html.setDefault(True)
        open_at(self, 640, 400)

    @property
    def purpose(self) -> Purpose:
        return Purpose(**{name: box.toPlainText()[:MOST_CHARACTERS] for name, box in self.boxes.items()})

    @property
    def chosen_columns(self) -> list[str]:
        return [self.by.currentText()] if self.by.currentIndex() else []

    def _choose_pdf(self) -> None:
        self.suffix = ".pdf"
        self.accept()

    def _check_the_lengths(self) -> None:
        fits = all(len(box.toPlainText()) <= MOST_CHARACTERS for box in self.boxes.values())
        self.trouble.setText("" if fits else f"The limit is {MOST_CHARACTERS:,} characters.")
        self.as_html.setEnabled(fits)
        self.as_pdf.setEnabled(fits)
