import csv
import io
import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from samples import same_weights, small_project, table
from tables import MESSY

import neurowire as nw


def test_from_an_example_to_a_score(run):
    assert "mnist-dense" in [example["name"] for example in json.loads(run("examples --json").out)]
    run("new a.nwire --example mnist-dense")
    assert "101,770 weights, not trained yet" in run("show a.nwire").out
    trained = run("train a.nwire --epochs 2 --seed 3 --json")
    assert "Epoch 2 of 2" in trained.err
    project = nw.Project.from_example("mnist-dense")
    assert json.loads(trained.out)["loss"] == pytest.approx(project.train(2, seed=3).loss)
    assert same_weights(project, nw.Project.open("a.nwire"))
    assert json.loads(run("evaluate a.nwire --json").out) == project.evaluate()
    assert [layer["weights"] for layer in json.loads(run("show a.nwire --json").out)["layers"]] == [0, 100_480, 1290]
    run("train a.nwire --restart -o b.nwire")
    assert same_weights(project, nw.Project.open("b.nwire"))


def test_training_an_example_is_a_trial_and_says_so_first(run, tmp_path):
    assert run("train mnist-dense --epochs 1").err.startswith("This is a trial")
    assert not list(tmp_path.iterdir())


def test_predictions_keep_their_rows_and_text_stays_text(run):
    x, y = table()
    project = nw.Project.from_arrays(x, np.array(["=1+1", "b", "c"])[y])
    project.train()
    project.save("a.nwire")
    expected, first = project.predict(x), int(np.flatnonzero(y == 0)[-1])
    x[1, 0], x[2, 0] = np.nan, 1000
    np.savez("x.npz", x=x)
    header, *rows = csv.reader(io.StringIO(run("predict a.nwire x.npz").out))
    assert header == ["index", *expected, "note"]
    assert [row[0] for row in rows] == [str(i) for i in range(120)]
    assert [row[-1][:10] for row in rows[:4]] == ["", "not scored", "a value is", ""]
    assert rows[first][1] == "'=1+1"
    assert float(rows[first][3]) == pytest.approx(expected["probability_label_b"][first])
    run("predict a.nwire x.npz -o out.xlsx")
    cell = openpyxl.load_workbook("out.xlsx").active.cell(first + 2, 2)
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_evaluating_on_another_file(run):
    small_project().save("a.nwire", include_data=True)
    x, y = table()
    np.savez("xy.npz", x=x, y=y[:, None])
    assert json.loads(run("evaluate a.nwire --data xy.npz --json").out) == small_project().evaluate(x, y)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("new junk.nwire --example mnist-dense", "--force"),
        ("new b.nwire --example nope", "mnist-lenet"),
        ("train junk.nwire", "junk.nwire is damaged"),
        ("train missing.nwire", "missing.nwire is neither"),
        ("train mnist-dense --batch-size 0", "batch_size cannot be 0"),
        ("train mnist-dense -o nowhere/a.nwire", "folder does not exist"),
        ("train mnist-dense -o junk.nwire --force --learning-rate 1000", "blew up"),
        ("train mnist-dense -o junk.nwire", "--force"),
        ("predict mnist-dense junk.nwire", "junk.nwire: it has no rows"),
        ("predict mnist-dense x.npz", "x.npz: Each example is 5"),
        ("evaluate mnist-dense --data missing.npz", "missing.npz: it cannot be read"),
    ],
)
def test_a_fault_in_the_input_exits_2_with_its_cause_and_harms_nothing(run, tmp_path, line, words):
    (tmp_path / "junk.nwire").write_text("junk")
    np.savez("x.npz", x=table()[0])
    printed = run(line, status=2)
    assert words in printed.err
    assert not printed.out
    assert (tmp_path / "junk.nwire").read_text() == "junk"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_shows_how_to_train_in_the_terminal(run, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "neurowire train mnist-lenet" in run("mnist-lenet", status=2).err


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGINT to send")
def test_ctrl_c_keeps_what_was_learned(tmp_path):
    command = [sys.executable, "-m", "neurowire", "train", "mnist-lenet", "--epochs=40", "-o", tmp_path / "a.nwire"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("Epoch 1 of 40")
        process.send_signal(signal.SIGINT)
        assert "Stopped, and saved" in process.stderr.read()
    project = nw.Project.open(tmp_path / "a.nwire")
    assert project.progress.unfinished
    assert project.evaluate()["targets"]["label"]["accuracy"] > 0.9


@pytest.mark.parametrize(("arguments", "unwanted"), [("--help", "numpy"), ("show mnist-dense", "PySide6")])
def test_the_terminal_imports_only_what_it_needs(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "neurowire", *arguments.split()]
    assert unwanted not in subprocess.run(command, capture_output=True, text=True, check=True).stderr


def test_a_table_goes_from_its_check_to_scored_rows(run, tmp_path):
    for name in ("less_than.csv", "score_new.csv"):
        shutil.copy(MESSY / name, tmp_path)
    checked = json.loads(run("data less_than.csv --json").out)
    assert [finding["code"] for finding in checked["findings"]] == ["limits"]
    assert checked["columns"][2]["missing"] == 0
    assert (
        "one of 2 classes"
        in run("new a.nwire --data less_than.csv --target READMITTED --ignore cost --replace glucose:<5=2.5").err
    )
    run("train a.nwire")
    assert json.loads(run("evaluate a.nwire --json").out)["rows"] == 10
    assert json.loads(run("evaluate a.nwire --data less_than.csv --json").out)["rows"] == 48
    assert "3 of 30 rows have a note" in run("predict a.nwire score_new.csv -o out.xlsx").err
    assert "the data itself" in run("predict a.nwire score_new.csv -o less_than.csv", 2).err

    (tmp_path / "less_than.csv").rename(tmp_path / "moved.csv")
    assert "--data PATH" in run("train a.nwire", 2).err
    run("train a.nwire --data moved.csv --epochs 1")
    shutil.copy(MESSY / "na_spellings.csv", tmp_path / "newer.csv")
    assert "--restart" in run("train a.nwire --data newer.csv", 2).err
    run("train a.nwire --data newer.csv --restart")
    assert "cost" not in nw.Project.open("a.nwire").model.preparation.column_names


def test_training_does_not_overwrite_what_a_window_saved_meanwhile(run, monkeypatch):
    run("new a.nwire --example moons")
    train = nw.Project.train

    def train_while_another_saves(project, *arguments, **options):
        nw.Project.from_example("xor").save("a.nwire")
        return train(project, *arguments, **options)

    monkeypatch.setattr(nw.Project, "train", train_while_another_saves)
    assert "Saved a (2).nwire" in run("train a.nwire --epochs 1").err
    assert nw.Project.open("a.nwire").title == "XOR"
