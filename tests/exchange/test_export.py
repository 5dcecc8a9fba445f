import ast
import csv
import io
import json
import runpy
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from exports import KINDS, as_given, assert_same_answers, messy_project, of_kind, run_program
from graphs import projects
from hypothesis import given
from samples import small_project
from tables import write

import neurowire as nw
from neurowire.exchange import onnx_out
from neurowire.exchange.code import DIALECTS


def in_onnx_runtime(path, feeds):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    return dict(zip((one.name for one in session.get_outputs()), session.run(None, feeds), strict=True))


def check(project, x, folder):
    assert project.export(folder / "network.onnx") < 2e-4
    assert_same_answers(
        project, x, in_onnx_runtime(folder / "network.onnx", onnx_out.feeds(project.model.preparation, x))
    )
    assert_same_answers(project, x, run_program(project, folder, "numpy")["predict"](as_given(project, x)))


@pytest.mark.parametrize("name", KINDS)
def test_onnx_runtime_and_numpy_answer_as_the_app_does(name, tmp_path):
    check(*of_kind(name), tmp_path)


@given(projects())
def test_so_do_they_for_random_graphs(tmp_path_factory, made):
    check(made[0], made[1], tmp_path_factory.mktemp("graph"))


def test_gaps_unseen_categories_and_dates_are_prepared_inside(tmp_path):
    project, new = messy_project(tmp_path)
    ours = project.predict(write(tmp_path / "new.csv", new))
    project.export(tmp_path / "network.onnx")
    feeds = {
        name: np.array([float(cell or "nan") for cell in new[name]], np.float32)[:, None] for name in ("age", "glucose")
    }
    feeds |= {
        name: (new[name].astype("M8[m]") - np.datetime64("1970"))[:, None] / np.timedelta64(1, "D")
        for name in ("seen", "left")
    }
    theirs = in_onnx_runtime(tmp_path / "network.onnx", feeds | {"ward": new["ward"][:, None]})
    np.testing.assert_allclose(theirs["ill"][:, 1], ours["probability_ill_yes"], atol=1e-4)
    np.testing.assert_allclose(theirs["cost"][:, 0], ours["predicted_cost"], rtol=1e-5)
    saved = onnx.load(tmp_path / "network.onnx")
    assert json.loads(saved.metadata_props[0].value) == {"ill": ["no", "yes"]}
    assert "days since 1970" in saved.doc_string

    project.export(tmp_path / "network.py", "numpy")
    printed = subprocess.check_output([sys.executable, "-I", tmp_path / "network.py", tmp_path / "new.csv"], text=True)
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert [row["predicted_ill"] for row in rows] == ours["predicted_ill"].tolist()
    np.testing.assert_allclose([float(row["predicted_cost"]) for row in rows], ours["predicted_cost"], rtol=1e-5)
    imported = {
        name.name
        for node in ast.walk(ast.parse((tmp_path / "network.py").read_text()))
        if isinstance(node, ast.Import)
        for name in node.names
    }
    assert imported - sys.stdlib_module_names == {"numpy"}


@pytest.mark.parametrize(
    "name", ['"""\nraise SystemExit #', "\\", "class", "x", "{{ 1 }}", "# PARTS", "年齢\u2028", "relu", "_add0"]
)
def test_no_name_breaks_or_adds_to_the_code(name, tmp_path):
    x = np.random.default_rng(0).normal(size=(30, 2))
    project = nw.Project.from_arrays(x, {name: np.where(x[:, 0] > 0, name, "b")}, [nw.Dense(3)])
    project.network = nw.edits.rename(project.network, "Dense", name)
    check(project, x, tmp_path)
    project.export(tmp_path / "in_torch.py", "pytorch")
    assert not any(
        isinstance(node, ast.Raise) and "SystemExit" in ast.dump(node)
        for node in ast.walk(ast.parse((tmp_path / "in_torch.py").read_text()))
    )


def test_an_export_that_disagrees_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setitem(DIALECTS["numpy"].RULES, nw.Dropout, lambda writer, block: f"2 * {writer.x(block)}")
    with pytest.raises(nw.NetworkError, match="has not been written"):
        small_project([nw.Dense(4), nw.Dropout()]).export(tmp_path / "network.py", "numpy")
    assert not list(tmp_path.iterdir())


def test_the_command_gives_the_largest_difference_and_works_without_the_data(run, tmp_path):
    small_project().save(tmp_path / "bare.nwire")
    assert "real penguins, it differs from the app by at most" in run("export penguins --to onnx -o p.onnx").err
    assert json.loads(run("export bare.nwire --to numpy -o bare.py --json").out)["largest_difference"] < 1e-5
    assert ".onnx file" in run("export penguins --to onnx -o p.py", 2).err


def test_time_zones_and_other_spellings_are_read_as_the_app_reads_them(tmp_path, run):
    hours, smokes = np.arange(200), np.resize(["Yes", "Y", "no ", "N", "No"], 200)
    when = [f"{one}:00-05:00" for one in np.datetime64("2024-01-01T00:00") + 60 * hours]
    load = np.sin(hours * np.pi / 12) + np.char.startswith(smokes, "Y")
    project = nw.Project.from_data(
        file := write(tmp_path / "a.csv", {"when": when, "smokes": smokes, "load": load}), use="when"
    )
    project.train(5)
    ours = project.predict(file)["predicted_load"]
    project.export(tmp_path / "a.py", "numpy")
    np.testing.assert_allclose(
        runpy.run_path(str(tmp_path / "a.py"))["predict"](file)["predicted_load"], ours, atol=1e-4
    )
    project.export(tmp_path / "a.onnx")
    feeds = {"when": project.data.x[:, [0]], "smokes": smokes[:, None].astype(object)}
    np.testing.assert_allclose(
        onnxruntime.InferenceSession(tmp_path / "a.onnx").run(None, feeds)[0][:, 0], ours, atol=1e-4
    )

    (tmp_path / "mine.py").write_text("print('my work')")
    assert "--force" in run("export moons --to numpy -o mine.py", 2).err
    run("export moons --to numpy -o a.py")
    run("export moons --to onnx -o a.onnx")


def test_a_table_with_decimal_commas_is_exported(tmp_path):
    rows = [f"{place / 8:.3f};{place % 7};{place / 4:.2f}".replace(".", ",") for place in range(80)]
    (tmp_path / "eighths.csv").write_text("\n".join(["dose;day;effect", *rows]))
    project = nw.Project.from_data(tmp_path / "eighths.csv", "effect", use=["dose"], time="")
    assert project.export(tmp_path / "eighths.py", "numpy") < 1e-3
