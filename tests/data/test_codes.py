"""Spellings that are one category, and codes that only look alike."""

import runpy

import numpy as np
import onnxruntime
import pytest
from scipy import stats
from tables import found, reviewed, write

import neurowire as nw
from neurowire.data.tables.columns.categories import differ_in_outcome


def table_of(codes, tells=False):
    """If it `tells`, the answer follows the second code."""
    random = np.random.default_rng(0)
    code = random.choice(codes, 400)
    is_ill = ((code == codes[1]) & tells) ^ (random.random(400) < (0.25 if tells else 0.5))
    return {"code": code, "age": random.uniform(20, 90, 400).round(1), "ill": np.where(is_ill, "yes", "no")}


def values_in(table, **options):
    review = reviewed(table, target="ill", kind={"code": "category"}, **options)
    return set(review.examples()[1].features[0].values)


@pytest.mark.parametrize(
    "codes",
    [
        ["AA", "Aa", "aa"],
        ["B/B", "B/b", "b/b"],
        ["AaBb", "aabb", "AABB"],
        ["CcDEe", "CCDee", "ccDEe"],
        ["250.0", "250.00", "V10"],
        ["250", "250.0", "250.1"],
        ["1 2", "12", "x"],
    ],
)
def test_codes_whose_form_shows_that_they_differ_stay_apart(codes):
    assert values_in(table_of(codes)) == set(codes)


@pytest.mark.parametrize(
    ("spellings", "count"),
    [
        (["Yes", "yes", "YES", "Y", "no", "No"], 2),
        (["NY", "ny", "Ny", "AA", "aa", "TX"], 3),
        (["1", "1.0", "2", "2.0"], 2),
        (["PhD", "phd", "PHD", "none"], 2),
        (["SW1A 1AA", "SW1A1AA", "N1 9GU"], 2),
    ],
)
def test_slips_of_case_and_spacing_are_one_value(spellings, count):
    assert len(values_in(table_of(spellings))) == count


@pytest.mark.parametrize("codes", [["A", "a", "b"], ["Co", "CO", "Fe"], ["pT1", "pt1", "pT2"]])
def test_spellings_with_different_outcomes_stay_apart_and_others_are_offered(codes):
    assert values_in(table_of(codes, tells=True)) == set(codes)
    assert len(values_in(table_of(codes))) == 2
    assert "--exact" in found(reviewed(table_of(codes), target="ill"), "spellings")["code"].option
    assert values_in(table_of(codes), exact="code") == set(codes)


def test_genotypes_can_be_predicted():
    review = reviewed(table_of(["AA", "Aa", "aa"]), target="code")
    assert review.examples()[1].targets[0].classes == ("AA", "Aa", "aa")


@pytest.mark.parametrize("shift", np.linspace(0, 1.2, 13))
def test_the_test_of_spellings_agrees_with_kruskal_wallis(shift):
    random = np.random.default_rng(0)
    variants = random.integers(0, 3, 200)
    outcomes = (random.normal(size=200) + shift * (variants == 1)).round()
    statistic = stats.kruskal(*(outcomes[variants == one] for one in range(3))).statistic
    assert differ_in_outcome(variants, outcomes) == (statistic > stats.chi2.isf(1e-4, 2))


def test_genotypes_stay_apart_in_a_saved_project_and_its_exports(tmp_path):
    nw.Project.from_data(write(tmp_path / "a.csv", table_of(["AA", "Aa", "aa"])), "ill").save(tmp_path / "p.nwire")
    project, new = nw.Project.open(tmp_path / "p.nwire"), {"code": ["AA", "Aa", "aa", "aA"], "age": [50] * 4}
    chances = project.predict(new)["probability_ill_yes"]
    assert len(set(chances)) == 4
    project.export(tmp_path / "n.py", "numpy")
    project.export(tmp_path / "m.onnx")
    from_numpy = runpy.run_path(str(tmp_path / "n.py"))["predict"](new)["probability_ill_yes"]
    feeds = {"code": np.array([new["code"]], object).T, "age": np.full((4, 1), 50, np.float32)}
    from_onnx = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, feeds)[0][:, 1]
    np.testing.assert_allclose([from_numpy, from_onnx], [chances, chances], atol=1e-5)
