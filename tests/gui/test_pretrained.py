import pytest
from published import StandIn
from PySide6.QtWidgets import QMessageBox

import neurowire as nw

Button = QMessageBox.StandardButton


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = StandIn(tmp_path, monkeypatch)
    monkeypatch.setattr("neurowire.project.downloads.fetch_model", hub.download)
    return hub


def test_gpt2_says_its_size_and_is_not_fetched_unless_agreed(user, hub):
    asked = user.answer(Button.Cancel)
    user.window.start_page.cards["gpt2"].click()
    user.wait(lambda: asked)
    assert "354 MB" in asked[0]
    assert not user.window.workspace


@pytest.mark.parametrize("way", ["download", "folder"])
def test_a_file_can_leave_its_weights_out_and_asks_for_them_when_they_are_gone(user, hub, tmp_path, way):
    hub.project(hub.folder).save(path := tmp_path / "light.nwire")
    whole = path.stat().st_size
    user.show(nw.Project.open(path))
    user.command("Include pretrained weights")
    assert user.document.is_modified
    user.press("Ctrl+S")
    user.wait(lambda: not user.document.is_modified)
    assert path.stat().st_size < whole - 4 * 40 * 50
    user.window.show_project(None)

    moved = hub.folder.rename(tmp_path / "moved")
    asked = user.answer(Button.Yes) if way == "download" else user.answer(Button.YesToAll, moved)
    user.window.files.open(path)
    assert "saved without ResNet-18’s weights" in asked[0]
    assert not user.document.holds_weights
