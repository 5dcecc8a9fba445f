import shutil

import pytest
from PySide6.QtWidgets import QApplication, QMessageBox
from samples import same_weights

import neurowire as nw
from neurowire.gui import autosaver
from neurowire.gui.dialogs.about import AboutDialog
from neurowire.gui.dialogs.error import FaultDialog
from neurowire.project import autosave

Button = QMessageBox.StandardButton


@pytest.fixture
def path(user, tmp_path, monkeypatch):
    """Of a project that is open, and has been trained since it was saved."""
    monkeypatch.setattr(autosaver, "INTERVAL", 0)
    monkeypatch.setattr(autosaver, "SHARE", 1)
    nw.Project.from_example("moons").save(tmp_path / "moons.nwire")
    user.window.files.open(tmp_path / "moons.nwire")
    user.press("F10")
    user.settle()
    return tmp_path / "moons.nwire"


def weights(user):
    return user.project(nw.Project.get_weights)


def test_trained_weights_come_back_after_a_crash(user, path, state_folder):
    user.wait(lambda: list(state_folder.rglob("origin.json")))
    trained, before = weights(user), path.read_bytes()
    (live,) = (state_folder / "autosaves").iterdir()
    shutil.copytree(live, live.with_name("crashed"))  # the same files, with nobody holding their lock
    user.answer(Button.Discard)
    user.press("Ctrl+W")
    user.wait(lambda: not live.exists())

    asked = user.answer(Button.Cancel)
    user.window.begin(None)
    assert 'the changes to "moons.nwire"' in asked[0]
    user.answer(Button.Open)
    user.window.begin(str(path))
    assert same_weights(trained, weights(user))
    assert user.window.isWindowModified()
    assert path.read_bytes() == before
    user.press("Ctrl+S")
    assert same_weights(trained, nw.Project.open(path))
    user.wait(lambda: not list(state_folder.rglob("work.nwire")))


def test_a_shutdown_keeps_unsaved_work_for_the_next_launch(user, path):
    trained = weights(user)
    user.window.shut_down()
    assert same_weights(trained, next(autosave.leftovers()).project())


def test_saving_over_another_windows_changes_asks_and_offers_a_copy(user, path):
    other = nw.Project.open(path)
    other.train(1)
    other.save(path)
    asked = user.answer(Button.Cancel)
    user.press("Ctrl+S")
    assert "changed by another window" in asked[0]
    user.answer(Button.Save, path.with_name("mine.nwire"))
    user.press("Ctrl+S")
    assert same_weights(other, nw.Project.open(path))
    assert same_weights(weights(user), nw.Project.open(path.with_name("mine.nwire")))


def test_reopening_the_same_file_after_agreeing_to_save_gives_what_was_saved(user, path):
    trained = weights(user)
    user.answer(Button.Save)
    user.window.files.open(path)
    assert same_weights(trained, weights(user))


@pytest.mark.parametrize("keys", ["Shift+F5", "Ctrl+W", "Ctrl+N", "Ctrl+Q"])
def test_nothing_discards_a_run_in_progress_without_asking(user, path, keys):
    user.work.training.pace.setValue(2)
    user.press("F5")
    user.wait(lambda: user.document.status.running)
    asked, document = user.answer(Button.Cancel), user.document
    user.press(keys)
    assert asked
    assert user.document is document
    assert document.status.running


def test_a_failed_save_says_so_and_keeps_the_project_open(user, path):
    path.unlink()
    path.mkdir()
    said = user.answer(Button.Save, Button.Ok)
    user.press("Ctrl+W")
    assert "cannot be written" in said[1]
    assert user.window.isWindowModified()


def test_an_unexpected_error_shows_details_without_data_and_the_project_saves(user, path, state_folder):
    user.document.engine.tell(lambda live: {}["Patient" + "Zero"])
    user.wait(lambda: user.window.findChild(FaultDialog))
    dialog = user.window.findChild(FaultDialog)
    dialog.copy.click()
    for text in (QApplication.clipboard().text(), (state_folder / "logs/errors.log").read_text()):
        assert "KeyError" in text
        assert "PatientZero" not in text
    dialog.close()
    user.failures.clear()
    user.press("Ctrl+S")
    assert same_weights(weights(user), nw.Project.open(path))


def test_about_has_the_credits_and_the_licences(user):
    user.window.commands["about"].trigger()
    tabs = user.window.findChild(AboutDialog).tabs
    assert "Yann LeCun" in tabs.widget(0).toPlainText()
    assert all(words in tabs.widget(1).toPlainText() for words in ("numba", "NumPy Developers", "LGPL"))
