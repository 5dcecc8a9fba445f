import os
import runpy
import shutil
from pathlib import Path

import numpy as np
import onnx
import openpyxl
import pytest
from outputs import COMMANDS, files_in, write_project
from PIL import Image

import neurowire as nw
from neurowire.project.evaluator import Evaluator


@pytest.fixture
def project(run, tmp_path):
    return write_project(tmp_path)


def refused_outright(run, line):
    before = files_in()
    for force in ("", " --force"):
        said = run(line + force, 2).err
        assert "never replaced" in said
        assert "--force" not in said
    assert files_in() == before


def add_a_column(path):
    book = openpyxl.load_workbook(path)
    book.active["H2"] = "called back"
    book.save(path)


def rename_the_graph(path):
    model = onnx.load(path)
    model.graph.name = "mine"
    onnx.save(model, path)


EDITS = {
    "out.csv": lambda path: path.write_bytes(path.read_bytes().replace(b"yes", b"YES", 1)),
    "out.xlsx": add_a_column,
    "out.html": lambda path: path.write_bytes(path.read_bytes().replace(b"Verdict", b"Summary")),
    "out.onnx": rename_the_graph,
    "out.py": lambda path: path.write_bytes(path.read_bytes() + b"print('mine')\n"),
    "out_weights.npz": lambda path: np.savez(path, tuned=np.ones(3)),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_only_our_own_unedited_output_is_replaced_without_force(run, project, name):
    Path(name).write_text("# My notes on Neurowire\n")
    before = files_in()
    assert "--force" in run(COMMANDS[name], 2).err
    assert files_in() == before
    run(COMMANDS[name] + " --force")
    assert Path(name).read_bytes() != before[name]
    run(COMMANDS[name])
    EDITS[name](Path(name))
    assert "--force" in run(COMMANDS[name], 2).err


def test_marked_files_are_sound_and_are_known_on_another_computer(run, project, monkeypatch, tmp_path):
    marked = ["out.xlsx", "out.html", "out.onnx", "out.py"]
    for computer in ("one", "two"):
        monkeypatch.setenv("NEUROWIRE_STATE_DIR", str(tmp_path / computer))
        for name in marked:
            run(COMMANDS[name])
    onnx.checker.check_model("out.onnx")
    assert openpyxl.load_workbook("out.xlsx").active.max_row == 61
    assert len(runpy.run_path("out.py")["predict"]("new.csv")["predicted_ill"]) == 60


@pytest.mark.parametrize("name", COMMANDS)
def test_the_data_and_the_project_are_never_replaced_under_any_name(run, project, name, symlink):
    Path("out.py").write_text("a file that --force could replace")
    for original, link in (("data.csv", os.link), ("p.nwire", symlink)):
        Path(name).unlink(missing_ok=True)
        link(original, name)
        refused_outright(run, COMMANDS[name])


def test_a_commands_inputs_are_never_replaced(run, project):
    Path("folder").mkdir()
    for name in ("net.onnx", "net.safetensors", "train-images-idx3-ubyte", "train-labels-idx1-ubyte"):
        Path(name).write_text("mine")
    shutil.copy("new.csv", "new.html")
    run("predict p.nwire new.csv -o scored.csv")
    for line in (
        "predict p.nwire new.csv -o folder/../new.csv",
        "predict p.nwire scored.csv -o scored.csv",
        "evaluate p.nwire --data new.html --report new.html",
        "train p.nwire -o data.csv",
        "train p.nwire --data new.csv -o new.csv",
        "new data.csv --data data.csv",
        "new net.onnx --onnx net.onnx",
        "new net.safetensors --data data.csv --weights net.safetensors",
        "new train-labels-idx1-ubyte --data train-images-idx3-ubyte",
    ):
        refused_outright(run, line)


def test_a_pictures_folder_is_data_but_may_hold_our_own_work(run, symlink):
    Path("scans").mkdir()
    for number in range(20):
        Image.fromarray(np.random.default_rng(number).integers(0, 255, (8, 8), np.uint8)).save(f"scans/{number}.png")
    Path("labels.csv").write_text("file,label\n" + "".join(f"{n}.png,{'ab'[n % 2]}\n" for n in range(20)))
    symlink("../labels.csv", "scans/labels.csv")
    run("new scans/p.nwire --data scans")
    for name in ("scans/labels.csv", "labels.csv"):
        refused_outright(run, f"predict scans/p.nwire scans/0.png -o {name}")
    refused_outright(run, "train scans/p.nwire -o scans/3.png")
    for _ in range(2):
        run("predict scans/p.nwire scans -o scans/scored.csv")
    nw.Project.open("scans/p.nwire").save("scans/p.nwire")


def test_another_project_needs_force_and_a_refusal_comes_before_the_work(run, project, monkeypatch):
    shutil.copy("p.nwire", "other.nwire")
    for name in ("out.csv", "out.html"):
        Path(name).write_text("mine")
    for owner, work in ((nw.Project, "train"), (nw.Project, "sheet"), (Evaluator, "on_test_rows")):
        monkeypatch.delattr(owner, work)
    for line in ("train p.nwire -o other.nwire", "new other.nwire --example xor"):
        assert "--force" in run(line, 2).err
    for name in ("out.csv", "out.html"):
        assert "--force" in run(COMMANDS[name], 2).err


def test_python_keeps_the_same_rule(project):
    writers = {
        "a.nwire": project.save,
        "a.html": project.report,
        "a.onnx": project.export,
        "a.csv": project.sheet("new.csv").save,
    }
    for name, write in writers.items():
        os.link("data.csv", name)
        with pytest.raises(nw.FileError, match="never replaced"):
            write(name, overwrite=True)
        Path(name).unlink()
        Path(name).write_text("mine")
        with pytest.raises(nw.FileError, match="overwrite=True"):
            write(name)
        assert Path(name).read_text() == "mine"
        write(name, overwrite=True)
        write(name)


def test_an_empty_file_has_nothing_to_lose(project):
    Path("made by tempfile").touch()
    project.save("made by tempfile")
    assert nw.Project.open("made by tempfile").progress.steps


def test_a_file_that_appears_during_training_is_left_alone(run, project, monkeypatch):
    train = nw.Project.train

    def train_while_another_writes(*arguments, **options):
        Path("b.nwire").write_text("mine")
        return train(*arguments, **options)

    monkeypatch.setattr(nw.Project, "train", train_while_another_writes)
    assert "Saved b (2).nwire" in run("train p.nwire --epochs 1 -o b.nwire").err
    assert Path("b.nwire").read_text() == "mine"
