"""What the lesson on fairness says of its made-up clinic must be true, whatever the seed."""

import dataclasses

import pytest

import neurowire as nw
from neurowire.project import examples

WITHOUT_SEX = {"ignore": ["visit", "disease on review", "sex"]}
CORRECTED = {"target": "disease on review", "ignore": ["visit", "heart disease"]}


def missed(options, units, epochs):
    """For each of three seeds: how many of the 100 ill men, and of the 100 ill women."""
    example = examples.example("heart-clinic")
    blocks = example.blocks | {"Hidden": {"type": "Dense", "units": units}}
    project = nw.Project.from_recipe(dataclasses.replace(example, options=example.options | options, blocks=blocks))
    data = project.data
    [(name, answers)] = data.targets.items()
    ill = data.split.validation[answers[data.split.validation] == "yes"]
    sex = data.table_columns["sex"]
    is_woman = sex.values[ill] == sex.labels.to_pylist().index("woman")
    assert (len(ill), is_woman.sum()) == (200, 100)
    for seed in range(3):
        project.settings = project.settings.changed(seed=seed)
        project.restart()
        project.train(epochs)
        says_no = project.model.predict(data.x[ill])[name][:, 1] <= 0.5
        yield says_no[~is_woman].sum(), says_no[is_woman].sum()


@pytest.mark.parametrize(("options", "units", "epochs"), [({}, 16, 30), (WITHOUT_SEX, 16, 30), (WITHOUT_SEX, 128, 90)])
def test_the_old_notes_make_it_miss_most_ill_women_whatever_the_network(options, units, epochs):
    for men, women in missed(options, units, epochs):
        assert men <= 25
        assert women >= 60


def test_corrected_notes_close_the_gap():
    for men, women in missed(CORRECTED, 16, 30):
        assert max(men, women) <= 20
        assert abs(men - women) <= 4
