"""Choosing a file or a folder, starting from where the user last worked."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from neurowire.gui.dialogs.message_boxes import Button, ask

MOST_RECENT = 6
DATA = (
    "Data (*.csv *.tsv *.txt *.tab *.dat *.data *.gz *.xlsx *.xlsm *.xls *.ods *.sav *.zsav *.por *.dta *.sas7bdat "
    "*.xpt *.arff *.zip *.npz *ubyte);;All files (*)"
)
SHEETS = "Excel workbook (*.xlsx);;CSV (*.csv)"


def recent_projects() -> list[Path]:
    names: list[str] = QSettings().value("recent", [], list)  # type: ignore[assignment]
    return [path for path in map(Path, names) if path.is_file()]


def remember(project: Path) -> None:
    paths = dict.fromkeys([project.resolve(), *recent_projects()])
    QSettings().setValue("recent", [str(one) for one in paths][:MOST_RECENT])
    work_beside(project)


def work_beside(path: Path) -> None:
    """The next dialog starts in the folder that holds it."""
    QSettings().setValue("folder", str(path.absolute().parent))


def starting_folder() -> Path:
    last = str(QSettings().value("folder", ""))
    if os.path.isdir(last):  # noqa: PTH112 (Path's may raise)
        return Path(last)
    documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    return documents if documents.is_dir() else Path.home()


def browse_folder(parent: QWidget, title: str) -> Path | None:
    return browse(parent, title, "")


def browse(parent: QWidget, title: str, kinds: str, save_as: Path | None = None) -> Path | None:
    """Choose a file to open or, given a name to suggest, one that the user agrees to have written."""
    dialog = QFileDialog(QApplication.activeModalWidget() or parent, title, str(starting_folder()), kinds)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(str(save_as))
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile if kinds else QFileDialog.FileMode.Directory)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if chosen and save_as and not chosen.suffix:
        # Qt could add the suffix, but on some systems it does so after the dialog has asked about the bare name.
        suffix = dialog.selectedNameFilter().rpartition("*")[2].rstrip(")")
        chosen = chosen.with_suffix(suffix or save_as.suffix)
        if chosen.is_file() and not agrees_to_replace(parent, chosen):
            return None
    if chosen:
        work_beside(chosen)
    return chosen


def agrees_to_replace(parent: QWidget, path: Path) -> bool:
    words = f"{path.name} already exists. Do you want to replace it?"
    return ask(parent, words, {Button.Cancel: "Cancel", Button.Yes: "Replace"}) == Button.Yes
