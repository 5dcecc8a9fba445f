"""A quick form of `benchmarks/honesty.py`, and the faults of each kind that it is there to find."""

import numpy as np
import pytest
import simulation
from simulation import TARGET, measurements, only, yes_or_no
from sklearn import metrics
from tables import validated, write

import neurowire as nw
from neurowire.evaluation import verdicts


@pytest.mark.parametrize("name", simulation.NOISE)
def test_noise_is_not_praised_and_intervals_hold_the_truth(name, tmp_path):
    found = simulation.rates(simulation.NOISE[name], 4, tmp_path)
    assert found.better <= found.learned <= 0.25
    assert np.mean(list(found.held.values())) >= 0.75


@pytest.fixture(scope="module")
def rare(tmp_path_factory):
    return simulation.rare_signal(tmp_path_factory.mktemp("rare"), np.random.default_rng(0))[0]


def test_a_good_model_of_a_rare_outcome_is_recognised_and_ranked_by_its_auc(rare):
    project = nw.Project.from_data(rare, TARGET)
    project.train()
    result = project.evaluate()
    figures = only(result)
    assert figures["learned"]
    assert figures["positive"] == "yes"
    lead = verdicts.verdict(result, project.model.preparation.targets[0], "test row").lead
    assert lead.startswith(f'It has learned to predict "outcome" (AUC {figures["auc"]:.3f} on 840 test rows, ')
    low, high = figures["auc_interval"]
    assert f"95% interval {low:.3f} to {high:.3f})" in lead
    rows, chances = validated(project, TARGET)
    area = metrics.roc_auc_score(project.data.targets[TARGET][rows] == "yes", chances[:, 1])
    assert project.runs.all[-1].score == pytest.approx(area)


@pytest.mark.parametrize("class_weight", ["balanced", {"yes": 8}])
@pytest.mark.parametrize("activation", ["sigmoid", "softmax"])
def test_class_weights_lower_the_threshold_and_leave_the_chances_true(class_weight, activation):
    random = np.random.default_rng(0)
    x = random.normal(size=(6000, 2))
    risks = 1 / (1 + np.exp(3.5 - 1.2 * x[:, 0]))
    project = nw.Project.from_arrays(x, yes_or_no(random, risks), [], output=nw.Output(activation=activation))
    project.train(20, learning_rate=0.03, class_weight=class_weight)
    said = project.predict(x)
    assert np.abs(said["probability_label_yes"] - risks).mean() < 0.01
    threshold = risks.mean() if class_weight == "balanced" else 1 / 9
    assert np.mean((said["predicted_label"] == "yes") == (risks > threshold)) > 0.93


@pytest.mark.parametrize("hold", ["freeze", "lock"])
def test_cross_validation_learns_afresh_what_was_trained_and_then_held_fast(hold):
    random = np.random.default_rng(0)
    project = nw.Project.from_arrays(random.normal(size=(300, 60)), random.integers(0, 2, 300), [nw.Dense(64)])
    project.train(40, patience=0, learning_rate=0.01)
    first, hidden, _ = project.network.nodes
    held = nw.edits.freeze(project.network, hidden.id)
    project.network = held if hold == "freeze" else nw.edits.lock(project.network, first.id, hidden.id)
    result = project.cross_validate()
    assert only(result)["accuracy"] < 0.6
    assert "afresh" in result["note"]


def test_cross_validation_leaves_frozen_a_layer_that_never_learned():
    random = np.random.default_rng(0)
    hidden = [nw.Dense(8, trainable=False)]
    project = nw.Project.from_arrays(random.normal(size=(100, 4)), random.integers(0, 2, 100), hidden)
    project.train(2)
    assert "note" not in project.cross_validate(2)


def test_another_files_subjects_widen_its_intervals(tmp_path):
    random = np.random.default_rng(0)

    def visits(name, subjects, each):
        who = np.repeat(np.arange(subjects), each)
        x = random.normal(size=(subjects, 8))[who] + random.normal(0, 0.1, (len(who), 8))
        answers = yes_or_no(random, np.full(subjects, 0.5))[who]
        return write(tmp_path / name, {"patient_id": who + 1000 * each} | measurements(x) | {TARGET: answers})

    project = nw.Project.from_data(visits("old.csv", 100, 6), TARGET)
    project.train(5)
    low, high = only(project.evaluate(visits("new.csv", 20, 30)))["interval"]
    assert high - low > 0.3  # 600 independent rows would give 0.08
    assert "share their" in project.evaluate(visits("later.csv", 30, 6))["note"]


def test_its_own_training_file_is_no_fair_test(rare):
    project = nw.Project.from_data(rare, TARGET)
    project.train(3)
    result = project.evaluate(rare)
    assert result["seen"] == 4200 - 840
    assert "no fair test" in result["note"]
    assert (only(result)["learned"], only(result)["verdict"]) == (False, "unclear")


def test_new_rows_that_match_old_ones_only_because_columns_have_few_values_are_a_fair_test():
    random = np.random.default_rng(0)
    x = random.integers(0, 2, (900, 6)).astype(float)
    y = yes_or_no(random, 0.1 + 0.8 * x[:, 0])
    project = nw.Project.from_arrays(x[:600], y[:600])
    project.train(10)
    assert "seen" not in project.evaluate(x[600:], y[600:])


@pytest.mark.parametrize(
    ("name", "spelt"),
    [
        ("RID", lambda who: 11 + who),
        ("RID", lambda who: 10 * who),
        ("zq", lambda who: 1901 + who),
        ("diag_no", "P{}".format),
    ],
)
def test_subjects_whose_rows_are_plainly_alike_are_found_whatever_their_name_or_numbering(tmp_path, name, spelt):
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(60), 9)
    x = random.normal(size=(60, 5))[who] + random.normal(0, 0.3, (len(who), 5))
    columns = measurements(x) | {name: list(map(spelt, who)), TARGET: yes_or_no(random, np.full(60, 0.5))[who]}
    split = nw.Project.from_data(write(tmp_path / "visits.csv", columns), TARGET).data.split
    assert not set(who[split.test]) & set(who[split.training])


def test_a_strong_effect_is_recognised_though_its_small_errors_wander(tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 2))
    y = 10 * x[:, 0] + 3 * x[:, 1] + 0.04 * random.normal(size=600).cumsum()
    path = write(tmp_path / "days.csv", {"day": range(600)} | measurements(x) | {TARGET: y.round(3)})
    project = nw.Project.from_data(path, TARGET, time="day")
    project.train()
    assert only(project.evaluate())["learned"]


def test_rows_of_one_class_give_no_verdict_and_unknown_labels_are_not_negatives(rare):
    project = nw.Project.from_data(rare, TARGET)
    project.train(3)
    x = measurements(np.random.default_rng(1).normal(size=(300, 8)))
    figures = only(project.evaluate(x, np.repeat(["no", "lost"], [200, 100])))
    assert (figures["learned"], figures["verdict"]) == (False, "unclear")
    assert figures["specificity"]["rows"] == 200
