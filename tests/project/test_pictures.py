import csv
import dataclasses
import functools
import hashlib
import http.server
import io
import json
import threading
import zipfile

import numpy as np
import pytest
from pictures import dicom, shape, write_folder, write_x_rays
from PIL import Image, ImageDraw

import neurowire as nw
from neurowire import waiting
from neurowire.data.choices import Choices
from neurowire.data.published import finding
from neurowire.data.published.models import RESNET
from neurowire.project import create, downloads, examples, unlabelled


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """The X-ray example's download comes from a server on loopback."""
    (folder := tmp_path / "served").mkdir()
    md5 = hashlib.md5(write_x_rays(folder / "rays.npz").read_bytes()).hexdigest()
    server = http.server.HTTPServer(
        ("127.0.0.1", 0), functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    download = dataclasses.replace(
        examples.example("xray").download, url=f"http://127.0.0.1:{server.server_port}/rays.npz", md5=md5
    )
    monkeypatch.setattr(examples.Example, "download", download)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server, folder / "rays.npz"
    server.shutdown()
    server.server_close()


def test_a_folder_is_learned_and_scored_from_the_terminal(run, tmp_path):
    write_folder(tmp_path / "set", 40)
    write_folder(tmp_path / "new", 3, seed=1)
    Image.open("new/flat/0.png").resize((300, 200)).convert("RGB").save("new/flat/0.png")
    (tmp_path / "new/broken.jpg").write_bytes(b"no")
    run("new p.nwire --data set")
    run("train p.nwire")
    rows = list(csv.DictReader(io.StringIO(run("predict p.nwire new").out)))
    assert list(rows[0]) == ["file", "predicted_label", "probability_label_flat", "probability_label_upright", "note"]
    assert (rows[0]["file"], rows[0]["predicted_label"], rows[0]["note"][:10]) == ("broken.jpg", "", "not scored")
    assert [row["predicted_label"] for row in rows[1:]] == ["flat"] * 3 + ["upright"] * 3
    assert json.loads(run("evaluate p.nwire --data new --json").out)["targets"]["label"]["accuracy"] == 1
    assert "upright" in run("predict p.nwire new/upright/1.png").out.splitlines()[1].split(",")[1]


def test_no_dicom_field_reaches_a_project_or_report(tmp_path):
    random = np.random.default_rng(0)
    for row in range(40):
        (folder := tmp_path / "scans" / ["flat", "upright"][row % 2]).mkdir(parents=True, exist_ok=True)
        (folder / f"IM{row}").write_bytes(dicom(shape(folder.name, random), PatientID=f"SECRET{row // 4}"))
    project = nw.Project.from_data(tmp_path / "scans")
    project.train(1)
    assert not set(project.data.groups[project.data.split.training]) & set(project.data.groups[project.data.split.test])
    project.save(tmp_path / "p.nwire", include_data=True)
    project.report(tmp_path / "r.html", include_rows=True)
    with zipfile.ZipFile(tmp_path / "p.nwire") as archive:
        written = b"".join(map(archive.read, archive.namelist())) + (tmp_path / "r.html").read_bytes()
    assert not [
        word for word in ("SECRET", "Invented") for coding in ("utf-8", "utf-32-le") if word.encode(coding) in written
    ]
    (tmp_path / "scans").rename(tmp_path / "gone")
    assert np.array_equal(nw.Project.open(tmp_path / "p.nwire").data.x, project.data.x)


@pytest.mark.parametrize("table", ["image,label", "image,width"])
def test_no_name_of_a_file_or_a_subject_is_in_a_project_or_a_default_report(tmp_path, table):
    random, folder, lines = np.random.default_rng(0), tmp_path / "scans", [table, "MARK-lost.dcm,flat"]
    for row in range(48):
        kind = ["flat", "upright"][row % 2]
        file = folder / kind / f"MARK-subject{row // 4}" / f"MARK-file{row}.dcm"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(dicom(shape(kind, random).astype(np.uint16) * 16, PatientID=f"MARK{row // 4}", StudyID="MARK"))
        lines.append(f"{file.name},{kind}")
    (folder / "MARK-table.csv").write_text("\n".join(lines))
    (folder / "flat/MARK-copy.dcm").write_bytes(file.read_bytes())
    (folder / "flat/MARK-broken.png").write_bytes(b"no")
    Image.fromarray(shape("flat", random)).save(folder / "MARK-unlabelled.png")
    codes = {finding.code for finding in create.review(folder, Choices()).findings if "MARK" in finding.message}
    assert codes == {"skipped-lines", "skipped-files", "duplicate-rows", "other-brightness"}
    project = nw.Project.from_data(folder)
    project.use_data(project.data.with_labels({int(project.data.unlabelled[0]): ("flat",)}))
    project.train(1)
    project.save(tmp_path / "p.nwire")
    project.report(tmp_path / "r.html")
    with zipfile.ZipFile(tmp_path / "p.nwire") as archive:
        written = b"".join(map(archive.read, archive.namelist())) + (tmp_path / "r.html").read_bytes()
    assert not [coding for coding in ("utf-8", "utf-32-le") if "MARK".encode(coding) in written]


def test_a_share_from_the_terminal_overrules_the_datas_own_split_and_is_saved(run, tmp_path):
    write_x_rays(tmp_path / "rays.npz")
    assert "20% to test" in run("new p.nwire --data rays.npz --test 0.2").err
    test = nw.Project.open("p.nwire").data.split.test
    assert len(test) == 20
    assert test.min() < 64  # one of the file's training pictures


def test_unlabelled_pictures_come_least_sure_first(tmp_path):
    write_folder(tmp_path, 30)
    write_folder(tmp_path / "unlabelled", 3, seed=1)
    project = nw.Project.from_data(tmp_path)
    project.train(3)
    chances = project.predict(project.data.x[unlabelled.least_sure(project)])["probability_label_flat"]
    assert len(chances) == 6
    assert list(np.argsort(abs(chances - 0.5))) == list(range(6))


def test_the_x_rays_are_downloaded_only_when_asked(publisher, run):
    assert "--download" in run("train xray", 2).err
    assert not examples.example("xray").download.kept()
    shares = []
    with waiting.listening(shares.append):
        project = nw.Project.from_example("xray", download=True)
    assert project.model.preparation.targets[0].class_names == ["normal", "pneumonia"]
    assert 1 in shares
    publisher[1].unlink()
    run("train xray --epochs 1")


def test_resnet_fails_clearly_offline(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert finding.cached(RESNET) is None
    with pytest.raises(nw.NeurowireError, match=r"offline.*--weights"):
        downloads.fetch_model(RESNET)


def test_the_autoencoder_ranks_the_unusual_first():
    project = nw.Project.from_example("autoencoder")
    project.train()
    assert next(iter(project.evaluate()["targets"].values()))["auc"] > 0.95


def strip(digits):
    return np.pad(np.hstack([np.pad(one.squeeze(), ((0, 0), (0, 4))) for one in digits]), 8)


@pytest.mark.parametrize("condition", ["light on dark", "dark on light", "uneven light", "a lifted pen"])
def test_a_line_of_digits_is_read(run, condition):
    data = nw.Project.from_example("mnist-dense").data
    rows = data.split.test[:5]
    ink = strip(data.x[rows])
    if condition == "a lifted pen":
        ink[22] = 0
    pixels = ink if condition == "light on dark" else 255 - ink
    if condition == "uneven light":
        pixels = ((0.25 + 0.75 * pixels / 255) * np.linspace(250, 100, ink.shape[1])).astype(np.uint8)
    Image.fromarray(pixels).resize((ink.shape[1] * 4, ink.shape[0] * 4)).save("code.jpg")
    Image.new("L", (200, 60), 230).save("blank.png")
    assert run("read-digits code.jpg blank.png").out == "".join(map(str, data.targets["label"][rows])) + "\n\n"


@pytest.mark.parametrize(
    "strokes",
    [
        [[(0, 0), (20, 22)], [(20, 0), (0, 22)]],  # X
        [[(0, 22), (9, 0), (18, 22)], [(4, 14), (14, 14)]],  # A
        [[(0, 22), (1, 0), (10, 15), (19, 0), (20, 22)]],  # M
        [[(0, 3), (20, 0), (2, 12), (18, 8), (5, 22), (20, 18), (8, 1), (1, 19)]],  # a scribble
    ],
)
def test_a_letter_or_a_scribble_is_not_a_digit_alone_or_among_digits(run, strokes):
    mark = Image.new("L", (28, 28))
    for stroke in strokes:
        ImageDraw.Draw(mark).line([(x + 4, y + 3) for x, y in stroke], 255, 2)
    data = nw.Project.from_example("mnist-dense").data
    seven, two = data.x[data.split.test[:2]]
    Image.fromarray(255 - strip([np.asarray(mark)])).save("alone.png")
    Image.fromarray(255 - strip([seven, np.asarray(mark), two])).save("among.png")
    result = run("read-digits a[lm]o*.png")  # as a terminal on Windows passes it on
    assert result.out == "?\n7?2\n"
    assert "among.png: mark 2 is not a digit" in result.err
