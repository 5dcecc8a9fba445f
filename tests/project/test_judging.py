import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from samples import same_weights
from sklearn import linear_model, metrics
from tables import patients, write

import neurowire as nw
from neurowire.data.splits import folds_of
from neurowire.explain import attribution, grad_cam
from neurowire.explain.representations import Arranger

PLAIN = patients(600)


@pytest.fixture
def project(tmp_path):
    project = nw.Project.from_data(write(tmp_path / "a.csv", PLAIN), "ill")
    project.train(30)
    return project


def only(result):
    (scores,) = result["targets"].values()
    return scores


def test_with_shuffled_labels_the_verdict_is_better_in_at_most_5_runs_of_100():
    verdicts = []
    for seed in range(100):
        random = np.random.default_rng(seed)
        x = random.normal(size=(300, 5))
        y = random.permutation([x[:, 0] > 0.3, np.exp(1.5 * x[:, 0]), (3 * x[:, 0]).astype(int) % 3][seed % 3])
        project = nw.Project.from_arrays(x, y, [nw.Dense(16)])
        project.train(10, seed=seed)
        verdicts.append(only(project.evaluate())["verdict"])
    assert verdicts.count("better") <= 5


@pytest.mark.parametrize(
    ("name", "target", "is_better"),
    [("mnist-lenet", "label", True), ("rides", "fare", True), ("breast-cancer", "diagnosis", False)],
)
def test_the_examples_verdicts(name, target, is_better):
    project = nw.Project.from_example(name)
    project.train(1 if name == "mnist-lenet" else None)
    scores = project.evaluate()["targets"][target]
    assert (scores["verdict"] == "better") == is_better
    assert name != "mnist-lenet" or scores["baselines"] == {
        "constant": 0.1135,
        "linear": pytest.approx(0.924, abs=0.005),
    }


@pytest.mark.parametrize("target", ["ill", "glucose", "ward"])
def test_the_simple_models_agree_with_scikit_learn(tmp_path, target):
    project = nw.Project.from_data(write(tmp_path / "a.csv", PLAIN), target, validation=0.02)
    x, y, split = project.model.preparation.encode(project.data.x), PLAIN[target], project.data.split
    found = project.evaluator.on_test_rows()
    if target == "glucose":
        theirs = linear_model.Ridge(0.5).fit(x[split.training], y[split.training]).predict(x[split.test])[:, None]
        constant = metrics.mean_absolute_error(y[split.test], np.full(len(split.test), y[split.training].mean()))
    else:
        theirs = (
            linear_model.LogisticRegression(tol=1e-8, max_iter=999)
            .fit(x[split.training], y[split.training])
            .predict_proba(x[split.test])
        )
        constant = np.mean(y[split.test] == max(set(y), key=list(y[split.training]).count))
    np.testing.assert_allclose(found.results[target].baselines["linear"], theirs, atol=0.02)
    assert only(found.summary())["baselines"]["constant"] == pytest.approx(constant)


def test_an_untrained_network_is_worse_and_a_tiny_test_set_says_so(project, tmp_path):
    from neurowire.evaluation.verdicts import verdicts_in

    small = nw.Project.from_data(write(tmp_path / "b.csv", patients(50)), "ill")
    small.train()
    assert "too few to tell" in verdicts_in(small.evaluate(), small.model.preparation, "row")[0].details[-1]
    (verdict,) = verdicts_in(project.evaluate(), project.model.preparation, "row")
    assert verdict.lead.endswith("better than a logistic model.")
    project.restart()
    assert only(project.evaluate())["verdict"] == "worse"


def test_looks_at_the_test_rows_are_counted_across_commands_that_do_not_save(project, tmp_path):
    from neurowire.evaluation.verdicts import cautions

    project.save(path := tmp_path / "a.nwire")
    for count in range(1, 6):
        result = nw.Project.open(path).evaluate(baselines=False)
        assert (result["looks"], bool(cautions(result))) == (count, count == 5)
        assert nw.Project.open(path).evaluate(baselines=False)["looks"] == count
        (again := nw.Project.open(path)).train(1)
        again.save(path)


def test_a_threshold_is_set_on_validation_rows_saved_and_used_by_predictions(project, tmp_path):
    assert only(project.evaluate())["positive"] == "yes"
    threshold, rows = project.decide(sensitivity=1.0), project.data.split.validation
    project.save(tmp_path / "a.nwire")
    said = nw.Project.open(tmp_path / "a.nwire").predict(PLAIN)
    np.testing.assert_array_equal(said["predicted_ill"] == "yes", said["probability_ill_yes"] > threshold)
    assert threshold < 0.5
    assert (said["predicted_ill"][rows][PLAIN["ill"][rows] == "yes"] == "yes").all()
    rows = project.data.split.test
    assert only(project.evaluate())["accuracy"] == pytest.approx(
        np.mean(said["predicted_ill"][rows] == PLAIN["ill"][rows])
    )


def test_subgroups(project):
    rows, right = project.data.split.test, project.predict(PLAIN)["predicted_ill"] == PLAIN["ill"]
    found = {one["name"]: one["accuracy"] for one in only(project.evaluate(by="Ward"))["subgroups"]}
    assert found == pytest.approx(
        {ward: right[rows][PLAIN["ward"][rows] == ward].mean() for ward in set(PLAIN["ward"])}
    )


def test_cross_validation_prepares_each_fold_afresh_and_leaves_the_project_and_test_rows_alone(project, monkeypatch):
    from neurowire.data.tables import fitting

    before, fit, fitted = project.get_weights(), fitting.features_of, []
    monkeypatch.setattr(fitting, "features_of", lambda *given: fitted.append(given[-1]) or fit(*given))
    folds, pooled = project.evaluator.cross_validate(5)
    for training, fold in zip(fitted, folds, strict=True):
        assert not {*fold.results["ill"].network.rows, *project.data.split.test} & set(training)
    assert sorted(pooled.results["ill"].network.rows) == sorted({*range(600)} - {*project.data.split.test})
    assert only(pooled.summary())["accuracy"] > 0.8
    assert same_weights(before, project)
    assert project.evaluator.looks == ()


def test_folds_respect_groups_and_time():
    groups, times = np.arange(200) % 23, np.arange(200) // 3 * 1.0
    for fold in folds_of(200, np.arange(200) % 2, groups, None, 5, True):
        assert sum(len(set(groups[part])) for part in fold.parts.values()) == 23
    assert [
        times[fold.training].max() < times[fold.test].min() for fold in folds_of(200, None, None, times, 5, False)
    ] == [True] * 5


def test_explanations_find_a_known_cause_in_its_own_units(tmp_path):
    cost = 50 * PLAIN["glucose"] + 100 * (PLAIN["ward"] == "South") + np.random.default_rng(9).normal(0, 20, 600)
    project = nw.Project.from_data(write(tmp_path / "a.csv", PLAIN | {"cost": cost}), "cost", ignore="ill")
    project.train()
    given = project.model, project.data, project.model.preparation.targets[0]
    rises = attribution.importance(*given, project.data.split.test)
    assert rises[1] > rises[2] > 10 * max(abs(rises[0]), abs(rises[3]))
    assert np.polyfit(*attribution.dependence(*given, 0, 1), 1)[0] == pytest.approx(50, rel=0.1)
    assert np.diff(attribution.dependence(*given, 0, 2)[1]) == pytest.approx([0, 100], abs=10)
    example = np.array([50, 10.0, 0, 19_500])
    usual, pushes = attribution.pushes(*given, 0, example)
    assert usual + pushes.sum() == pytest.approx(project.model.predict(example[None])["cost"][0, 0], rel=1e-4)
    assert pushes == pytest.approx([0, 150, -33, 0], abs=20)


@pytest.mark.parametrize(
    "hidden",
    [
        [nw.Dense(16)],
        [nw.Conv2D(6, padding="same"), nw.MaxPool2D(), nw.Dense(8)],
        [nw.Conv2D(6, padding="same"), nw.GlobalMaxPooling2D()],
    ],
    ids=["dense", "flattened", "pooled"],
)
def test_the_heat_map_lies_on_the_patch_and_a_layer_pulls_the_classes_apart(hidden):
    x, y = np.random.default_rng(0).integers(0, 120, (600, 16, 16), dtype=np.uint8), np.arange(600) % 2
    x[y == 1, 2:6, 10:14] += 120
    project = nw.Project.from_arrays(x, y, hidden)
    project.train(15, weight_decay=0.003)
    project.network = nw.edits.freeze(project.network, [node.id for node in project.network.nodes[1:2]])
    maps = grad_cam.GradCam(project.model, project.model.preparation.targets[0])(x[1:40:2], np.ones(20, int))
    rows, columns = np.divmod(maps.reshape(20, -1).argmax(axis=1), 16)
    assert ((rows >= 1) & (rows <= 6) & (columns >= 9) & (columns <= 14)).mean() >= 0.9
    found = Arranger(project.model, project.data, project.network.nodes[-2].id, np.arange(200))()
    assert linear_model.LogisticRegression().fit(found.points, y[found.rows]).score(found.points, y[found.rows]) > 0.95


def test_a_report_stands_alone_keeps_names_as_text_and_holds_no_rows_unless_asked(tmp_path):
    table = {
        "who": [f"Secret {n}" for n in range(600)],
        "<b>x</b>": ["Secretive", *PLAIN["glucose"][1:]],
        "ward": PLAIN["ward"],
    }
    project = nw.Project.from_data(
        write(tmp_path / "a.csv", table | {"ill": np.where(PLAIN["ill"] == "yes", "<script>", "no")})
    )
    project.train(5)
    project.report(tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert not re.search(r"<script|<b>|Secret|Line \d|(src|href)=|url\(", page)
    assert all(
        words in page for words in ("&lt;b&gt;x&lt;/b&gt;", "&lt;script&gt;", "not a validated medical device", "Seed")
    )
    assert len([ET.fromstring(drawn) for drawn in re.findall(r"<svg.*?</svg>", page)]) >= 7
    project.report(tmp_path / "a.html", include_rows=True)
    assert re.search(r"Line \d+, test", (tmp_path / "a.html").read_text("utf-8"))


@pytest.mark.parametrize("name", ["xor", "feedback", "ride-share"])
def test_a_report_warns_that_it_is_no_medical_device_only_for_two_classes(name, tmp_path):
    project = nw.Project.from_example(name)
    project.train(1)
    project.report(tmp_path / "a.html", include_rows=True)
    assert ("medical device" in (tmp_path / "a.html").read_text("utf-8")) == (name in ("xor", "feedback"))
