"""Every job, for every case in `kinds.py`. The window's jobs are in `gui/test_matrix.py`."""

import csv
import html
import io
import json
import re
import runpy
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from kinds import CASES, WINDOW_CASES, cases, flat_arrays, imported_network, series
from sklearn import metrics
from tables import write

import neurowire as nw

pytestmark = pytest.mark.filterwarnings("ignore:.*other files are not pictures")  # the table of labels
FROM_FILES = [name for name in CASES if "arrays" not in name]


def assert_scores(result, outcomes):
    assert list(result["targets"]) == list(outcomes)
    for name, outcome in outcomes.items():
        ours = result["targets"][name]
        theirs = outcome.scores()
        assert result["rows"] == len(outcome.truth)
        assert {key: ours[key] for key in theirs} == pytest.approx(theirs, rel=1e-3, abs=1e-4)
        if outcome.classes:
            assert ours["confusion"] == outcome.confusion().tolist()
        if len(outcome.classes) == 2:
            found = outcome.truth == ours["positive"], outcome.guess == ours["positive"]
            assert ours["sensitivity"]["value"] == pytest.approx(metrics.recall_score(*found))
            assert ours["ppv"]["value"] == pytest.approx(metrics.precision_score(*found))


def on_test_rows(case):
    return {name: outcome.at(case.split.test) for name, outcome in case.outcomes(case.own).items()}


def assert_same_predictions(ours, theirs):
    assert list(ours) == list(theirs)
    for name in ours:
        np.testing.assert_array_equal(ours[name], theirs[name])


def in_onnx_runtime(path, values):
    session = onnxruntime.InferenceSession(path)
    types = {"tensor(float)": np.float32, "tensor(uint8)": np.uint8, "tensor(string)": object}
    feeds = {}
    for one in session.get_inputs():
        given = values[one.name] if isinstance(values, dict) else values
        feeds[one.name] = given.astype(types[one.type]).reshape(len(given), *one.shape[1:])
    return dict(zip((one.name for one in session.get_outputs()), session.run(None, feeds), strict=True))


def in_numpy(project, folder, values):
    project.export(folder / "exported.py", "numpy")
    return runpy.run_path(str(folder / "exported.py"))["predict"](values)


@cases()
def test_a_new_project_holds_the_examples_and_splits_them(case):
    project = case.make()
    split = project.data.split
    count = len(case.outcomes(case.own)[case.targets[0]].truth)
    rows = [*split.training, *split.validation, *split.test]
    assert not project.problems
    assert len(project.data.x) == count
    assert len(set(rows)) == len(rows)
    assert case.rebuilds or len(rows) == count
    assert len(split.training) > len(split.test) > len(split.validation) > 0
    for name, answers in case.own.answers.items():
        assert project.data.targets[name].ravel().tolist() == pytest.approx(answers.ravel().tolist())


@cases()
def test_training_learns_the_planted_signal(case):
    assert len(case.run.loss) == len(case.run.validation_loss) == 12
    assert case.run.loss[-1] < case.run.loss[0]
    for outcome in case.outcomes(case.other).values():
        assert outcome.is_learned(outcome.scores())


@cases()
def test_the_test_rows_scores_are_scikit_learns(case):
    result = case.project.evaluate()
    assert_scores(result, on_test_rows(case))
    for name, outcome in case.outcomes(case.own).items():
        constant = outcome.score_of_a_constant(case.split)
        assert result["targets"][name]["baselines"]["constant"] == pytest.approx(constant, rel=1e-3)


@cases()
def test_other_datas_scores_are_scikit_learns(case):
    answers = None if isinstance(case.other.given, Path) else case.other.answers or None
    assert_scores(case.project.evaluate(case.other.given, answers), case.outcomes(case.other))


@cases()
def test_cross_validation_learns_the_signal_without_the_test_rows(case):
    before = case.predictions(case.other)
    result = case.project.cross_validate(2)
    sizes = [fold["rows"] for fold in result["folds"]]
    assert len(sizes) == 2
    assert 50 <= result["rows"] == sum(sizes) <= len(case.split.training) + len(case.split.validation)
    for name, outcome in case.outcomes(case.own).items():
        key = outcome.headline
        rel = 0.05 if key == "concordance" else 1e-4  # which also has pairs from different folds
        each = [fold["targets"][name][key] for fold in result["folds"]]
        assert result["targets"][name][key] == pytest.approx(np.average(each, weights=sizes), rel=rel)
        assert outcome.is_learned(result["targets"][name])
    assert_same_predictions(case.project.predict(case.other.given), before)


@cases()
def test_a_prediction_is_the_likeliest_class_or_comes_with_its_error(case):
    said = case.predictions(case.other)
    for outcome in case.outcomes(case.other).values():
        assert outcome.guess.shape == (outcome.truth[:, 0] if outcome.prefix == "risk" else outcome.truth).shape
        if outcome.classes:
            np.testing.assert_allclose(outcome.chances.sum(axis=1), 1, atol=1e-5)
            assert outcome.guess.tolist() == [outcome.classes[place] for place in outcome.chances.argmax(axis=1)]
        if case.rebuilds:
            errors = np.abs(outcome.guess - outcome.truth).mean(axis=1)
            np.testing.assert_allclose(said["rebuild_error"], errors, rtol=1e-3)


@cases(among=FROM_FILES, usual=WINDOW_CASES)
def test_the_terminal_predicts_and_scores_as_python_does(case, run):
    rows = list(csv.DictReader(io.StringIO(run(f"predict {case.path} {case.other.given}").out)))[case.other.lines]
    outcomes = case.outcomes(case.other)
    for name in case.other.answers:
        written = np.array([row[f"{outcomes[name].prefix}_{name}"] for row in rows]).astype(outcomes[name].guess.dtype)
        if outcomes[name].classes:
            np.testing.assert_array_equal(written, outcomes[name].guess)
        else:
            np.testing.assert_allclose(written, outcomes[name].guess, rtol=1e-4)
    assert_scores(json.loads(run(f"evaluate {case.path} --data {case.other.given} --json").out), outcomes)


@cases()
def test_the_report_gives_the_scores_and_names_the_signal_as_what_matters_most(case, tmp_path):
    case.project.report(tmp_path / "report.html", include_rows=True)
    page = (tmp_path / "report.html").read_text("utf-8")
    for name, outcome in on_test_rows(case).items():
        assert f"Loss for {name}" in page
        assert outcome.headline_text() in html.unescape(page)
        if outcome.classes and not case.kind.signal:
            assert f"Where it looked: {name}" in page
    charts = [list(ET.fromstring(drawn).itertext()) for drawn in re.findall(r"<svg.*?</svg>", page, re.DOTALL)]
    rankings = [words for words in charts if any(word.startswith("rise in") for word in words)]
    assert len(rankings) == (len(case.own.answers) if case.kind.signal else 0)
    for words in rankings:
        columns = [word for word in words if word in {case.kind.signal, "noise", "ward", "cost", "x1", "x3"}]
        assert len(columns) > 1
        assert columns[0] == case.kind.signal


@cases()
def test_onnx_runtime_and_the_numpy_program_answer_as_the_project_does(case, tmp_path):
    by_onnx = None
    if not case.project.source or not case.project.source.reference.choices.texts:  # ONNX cannot cut up a text
        case.project.export(tmp_path / "exported.onnx")
        by_onnx = in_onnx_runtime(tmp_path / "exported.onnx", case.other.values)
    by_numpy = in_numpy(case.project, tmp_path, case.other.values)
    for name, outcome in case.outcomes(case.other).items():
        ours = outcome.chances if outcome.classes else outcome.guess
        if by_onnx is not None:
            np.testing.assert_allclose(by_onnx[name].reshape(ours.shape), ours, atol=1e-3, rtol=1e-4)
        start = f"probability_{name}" if outcome.classes else f"{outcome.prefix}_{name}"
        theirs = np.column_stack([values for column, values in by_numpy.items() if column.startswith(start)])
        np.testing.assert_allclose(theirs.reshape(ours.shape), ours, atol=1e-3, rtol=1e-4)


@cases()
def test_a_saved_project_reopens_whole_and_predicts_without_its_rows(case, tmp_path):
    said = case.predictions(case.other)
    reopened = nw.Project.open(case.path)
    assert reopened.settings == case.project.settings
    assert_scores(reopened.evaluate(baselines=False), on_test_rows(case))
    reopened.save(tmp_path / "bare.nwire", include_data=False)
    assert_same_predictions(nw.Project.open(tmp_path / "bare.nwire").predict(case.other.given), said)
    assert reopened.train(1).loss[0] < case.run.loss[0]


def test_an_imported_network_predicts_exports_and_reopens_but_needs_data_for_the_other_jobs(tmp_path):
    path = imported_network(tmp_path)
    sample = flat_arrays(tmp_path, ["cost"], np.random.default_rng(0), 150)
    (theirs,) = in_onnx_runtime(path, sample.values).values()
    nw.Project.from_onnx(path).save(tmp_path / "imported.nwire")
    project = nw.Project.open(tmp_path / "imported.nwire")
    project.export(tmp_path / "exported.onnx")
    for said in (
        project.predict(sample.values),
        in_onnx_runtime(tmp_path / "exported.onnx", sample.values),
        in_numpy(project, tmp_path, sample.values),
    ):
        (ours,) = said.values()
        np.testing.assert_allclose(ours.ravel(), theirs.ravel(), atol=1e-5)
    for job in (project.train, project.evaluate, project.cross_validate, lambda: project.report(tmp_path / "a.html")):
        with pytest.raises(nw.DataError, match="no data yet"):
            job()

    np.savez(tmp_path / "data.npz", x=sample.values, y=sample.values[:, 1] / 3)
    project = project.with_data(tmp_path / "data.npz")
    project.train(30, learning_rate=0.01, batch_size=16)
    assert project.evaluate()["targets"]["label"]["r2"] > 0.9


def test_a_few_spikes_harm_cross_validation_of_recordings_no_more_than_the_test_rows(tmp_path):
    random = np.random.default_rng(0)
    flight = np.repeat(np.arange(60), 12)
    step = np.tile(np.arange(12), 60)
    rises = flight % 2 == 1
    level = np.where(rises, 1, -1) * (step - 5) + random.normal(0, 0.5, len(step))
    level[random.choice(len(level), 10, replace=False)] = 1e5
    columns = {"flight": flight + 100, "time": step, "level": level.round(2), "way": np.where(rises, "up", "down")}
    project = nw.Project.from_data(write(tmp_path / "flights.csv", columns), "way", group="flight")
    project.train()
    assert project.evaluate()["targets"]["way"]["accuracy"] >= 0.9
    assert project.cross_validate()["targets"]["way"]["accuracy"] >= 0.9
    assert project.export(tmp_path / "flights.onnx")
    assert project.export(tmp_path / "flights.py", "numpy")


@cases(among=["recordings, several classes"])
def test_a_recording_with_a_wild_value_gets_a_note_that_names_the_column(case, tmp_path):
    columns = {"visit": [1] * 6, "time": range(6), "noise": [0] * 6, "signal": [1, 1, 5000, 1, 1, 1]}
    assert "signal" in case.project.predict(write(tmp_path / "wild.csv", columns))["note"][2]


def test_a_series_of_classes_is_refused_for_the_true_reason(tmp_path):
    made = series(tmp_path, ["ill"], np.random.default_rng(0), 150)
    with pytest.raises(nw.DataError, match="Only numbers can be forecast"):
        nw.Project.from_data(made.given, ["ill"], **made.options)
