import pytest
from outputs import files_in, write_project
from PySide6.QtWidgets import QMessageBox

import neurowire as nw

Button = QMessageBox.StandardButton


@pytest.fixture
def folder(user, tmp_path):
    write_project(tmp_path)
    user.show(nw.Project.from_data(tmp_path / "data.csv", target="ill"))
    return tmp_path


def test_the_dialogs_consent_covers_the_name_that_it_asked_about_but_never_the_data(user, folder):
    (folder / "mine.nwire").write_text("mine")
    before = files_in(folder)
    said = user.answer(folder / "data.csv", Button.Yes, Button.Ok)
    user.press("Ctrl+Shift+S")
    assert "never replaced" in said[1]
    assert files_in(folder) == before

    user.answer(folder / "mine.nwire", Button.Yes)
    user.press("Ctrl+Shift+S")
    assert nw.Project.open(folder / "mine.nwire")


def test_a_name_that_gains_its_suffix_is_asked_about(user, folder):
    (folder / "mine.nwire").write_text("mine")
    asked = user.answer(folder / "mine", Button.Cancel)
    user.press("Ctrl+Shift+S")
    assert asked == ["mine.nwire already exists. Do you want to replace it?"]
    assert (folder / "mine.nwire").read_text() == "mine"
    user.answer(folder / "mine", Button.Yes)
    user.press("Ctrl+Shift+S")
    assert nw.Project.open(folder / "mine.nwire")


def test_an_exports_file_of_weights_is_asked_about(user, folder):
    (folder / "net_weights.npz").write_text("mine")
    before = files_in(folder)
    asked = user.answer(folder / "net.py", Button.Cancel)
    user.window.files.export("pytorch")
    assert "net_weights.npz" in asked[0]
    assert files_in(folder) == before
    user.answer(folder / "net.py", Button.Yes)
    user.window.files.export("pytorch")
    assert (folder / "net_weights.npz").read_bytes().startswith(b"PK")
