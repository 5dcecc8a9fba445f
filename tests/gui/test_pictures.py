import csv

import numpy as np
from dialogs import build, dialog, drop, press
from exports import onnx_digit_reader
from pictures import png, write_folder, write_scans, write_x_rays
from PIL import Image
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox
from tables import recordings, write
from user import LEFT

import neurowire as nw
from neurowire.gui.dialogs.pictures import PicturesDialog
from neurowire.gui.dialogs.sheet import SheetDialog

Button = QMessageBox.StandardButton


def test_a_folder_is_previewed_learned_labelled_and_scored(user, tmp_path):
    write_folder(folder := tmp_path / "set", 30)
    write_folder(folder / "unlabelled", 2, seed=1)
    (folder / "flat/notes.txt").write_text("Not a picture")
    drop(user, folder)
    preview = dialog(user, PicturesDialog)
    assert preview.skipped.texts()[0][0] == "flat/notes.txt"
    build(user, preview)
    user.train()

    tab = user.open_tab("Data")
    user.click(tab.switch.buttons["Unlabelled"])
    user.settle()
    first = user.document.focus.row
    user.press("2")
    user.settle()
    assert user.document.data.labels == {first: ("upright",)}
    assert user.document.focus.row in user.document.data.unlabelled

    write_folder(new := tmp_path / "new", 2, seed=2)
    drop(user, new / "upright/0.png")
    user.wait(lambda: user.tab("Try it") and user.tab("Try it").answer.caption.text().startswith("upright"))
    user.answer(Button.Yes)
    drop(user, new)
    scores = dialog(user, SheetDialog)
    user.answer(tmp_path / "out.csv")
    QTest.mouseClick(scores.save, LEFT)
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [row["predicted_label"] for row in rows] == ["flat", "flat", "upright", "upright"]


def test_a_dropped_picture_is_put_on_the_projects_scale_or_gets_a_note(user, tmp_path):
    drop(user, write_scans(tmp_path / "set", "degrees", 8))
    build(user, dialog(user, PicturesDialog))
    data = user.document.data
    drop(user, tmp_path / "set" / data.names[0])
    user.wait(lambda: user.document.focus.case is not None)
    assert np.array_equal(user.document.focus.case, data.x[0])
    assert not user.tab("Try it").note.isVisible()
    (tmp_path / "bytes.png").write_bytes(png(data.x[0]))
    drop(user, tmp_path / "bytes.png")
    user.wait(user.tab("Try it").note.isVisible)
    assert "8-bit" in user.tab("Try it").note.text()


def test_the_data_check_can_overrule_the_datas_own_split_and_go_back(user, tmp_path):
    drop(user, write_x_rays(tmp_path / "rays.npz"))
    preview = dialog(user, PicturesDialog)
    press(preview, "Split them afresh")
    assert "70 pictures train, 10 validate and 20 test" in preview.plan.text()
    press(preview, "Keep its own split")
    assert "64 pictures train, 16 validate and 20 test" in preview.plan.text()


def test_several_digits_are_read_from_the_pad_and_from_a_picture(user, tmp_path):
    user.start("mnist-dense")
    user.train()
    tab = user.open_tab("Try it")
    for stroke in ([(40, 20), (38, 110)], [(110, 25), (170, 25), (130, 115)]):
        user.drag(*(user.at(tab.pad, tab.pad.paper.topLeft() + QPointF(*point)) for point in stroke))
    user.wait(lambda: tab.written.caption.text().startswith("reads 17"))
    assert not tab.forced.isVisible()
    for stroke in ([(210, 25), (280, 115)], [(280, 25), (210, 115)]):
        user.drag(*(user.at(tab.pad, tab.pad.paper.topLeft() + QPointF(*point)) for point in stroke))
    user.wait(lambda: tab.written.caption.text().startswith("reads 17?") and tab.forced.isVisible())
    assert tab.answer.caption.text() == "not a digit"
    data = user.document.data
    Image.fromarray(255 - np.hstack(data.x[data.split.test[:3]]).squeeze()).save(tmp_path / "code.png")
    drop(user, tmp_path / "code.png")
    user.wait(lambda: tab.written.caption.text().startswith("reads 721"))


def test_x_rays_are_asked_for_and_open_on_their_measures(user, tmp_path):
    asked = user.answer(Button.Cancel)
    user.click(user.window.start_page.cards["xray"])
    assert "zenodo.org" in asked[0]
    assert not user.window.workspace
    user.answer(Button.YesToAll, write_x_rays(tmp_path / "rays.npz"))
    user.start("xray")
    view = user.work.results_tab.view("Where it looks")
    user.wait(lambda: view.isVisible() and user.document.snapshot.heat and "Specificity" in view.measures.text())


def test_nothing_is_downloaded_for_a_pretrained_block_unless_agreed(user, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    user.start("blank")
    asked = user.answer(Button.Cancel)
    user.drag(user.block("Pretrained"), user.on_canvas(300, 150))
    user.wait(lambda: asked)
    assert "47 MB" in asked[0]
    assert not user.network.nodes


def test_a_recurrent_network_is_one_click_away(user, tmp_path):
    columns = recordings()
    drop(user, write(tmp_path / "flights.csv", {"recording": columns.pop("flight")} | columns))
    build(user, dialog(user))
    user.wait(user.work.banner.isVisible)
    user.click(user.work.banner.remedy)
    user.train()
    assert any(isinstance(node.layer, nw.GRU) for node in user.network.nodes)
    assert next(iter(user.document.snapshot.states.values())).shape[-1] == 64


def test_an_imported_network_is_given_mnist_shows_its_insides_and_trains(user, tmp_path):
    drop(user, onnx_digit_reader(tmp_path / "digits.onnx"))
    user.wait(lambda: user.window.workspace)
    user.answer(Button.Yes)
    user.wait(user.work.banner.isVisible)
    user.click(user.work.banner.remedy)
    user.wait(lambda: user.document.data and user.document.snapshot and user.document.snapshot.scores)
    first = next(node for node in user.network.in_order() if isinstance(node.layer, nw.Conv2D))
    user.click(user.node(first.name))
    user.settle()
    assert user.document.snapshot.insides[first.id].shape == (14, 14, 8)
    assert "kernels" in user.work.training_tab.weights.caption.text()
    user.fill(user.work.training.form.fields["learning_rate"], "0.02")
    user.fill(user.work.training.form.fields["epochs"], "1")
    user.train()
    assert user.document.snapshot.scores["label"] > 0.8


def test_classes_are_taken_from_the_names_and_masks_are_brought_back(user, tmp_path):
    (folder := tmp_path / "pets").mkdir()
    for file in write_folder(tmp_path / "set", 6).glob("*/*"):
        Image.open(file).save(folder / f"{file.parent.name}.{file.stem}.webp")
    Image.new("L", (24, 24)).save(folder / "flat.0_mask.png")
    drop(user, folder)
    preview = dialog(user, PicturesDialog)
    assert preview.skipped.texts() == [["flat.0_mask.png", "it is the mask of another picture"]]
    press(preview, "Take the classes from the names")
    assert [row[1:] for row in preview.classes.texts()] == [["flat", "6"], ["upright", "6"]]
    press(preview, "Use them as pictures")
    assert [row[1:] for row in preview.classes.texts()] == [["flat", "7"], ["upright", "6"]]
