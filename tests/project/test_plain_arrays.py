"""A plain array is scaled by the tape, and must be answered as one that was scaled beforehand."""

import numpy as np
import pytest
from samples import table

import neurowire as nw


@pytest.fixture(scope="module")
def trained():
    x, y = table()
    x = x * [1, 1e-3, 50, 1, 1] + [0, 0, 0, 1e9, 0]  # float32 would lose the fourth column
    project = nw.Project.from_arrays(x, y, [nw.Dense(8)])
    project.train(2)
    return project, x


def chances(columns):
    return np.column_stack([values for name, values in columns.items() if name.startswith("probability")])


@pytest.mark.parametrize("rows", [1, 3, 120])
@pytest.mark.parametrize("form", [np.float64, np.float32, np.asfortranarray, lambda x: x.astype(">f8"), list])
def test_an_array_in_any_form_gets_the_answers_of_its_scaled_numbers(trained, rows, form):
    project, x = trained
    given = form(x[:rows])
    expected = project.model.predict(np.array(given, float))["label"]
    np.testing.assert_array_equal(chances(project.predict(given)), expected)


@pytest.mark.parametrize("rows", [1, 120])
@pytest.mark.parametrize("wrong", [np.nan, np.inf])
def test_a_missing_number_is_named_and_leaves_no_trace(trained, rows, wrong):
    project, x = trained
    before = chances(project.predict(x[:rows]))
    spoilt = x[:rows].copy()
    spoilt[-1, 2] = wrong
    with pytest.raises(nw.DataError, match=rf"x\[{rows - 1}\] holds a value that is missing"):
        project.predict(spoilt)
    np.testing.assert_array_equal(chances(project.predict(x[:rows])), before)


def test_a_huge_number_is_answered_and_changes_no_other_row(trained):
    project, x = trained
    spoilt = x.copy()
    spoilt[0, 0] = 1e300
    said = chances(project.predict(spoilt))
    assert np.isfinite(said).all()
    np.testing.assert_array_equal(said[1:], chances(project.predict(x))[1:])


def test_an_earlier_answer_is_not_overwritten_by_the_next(trained):
    project, x = trained
    first = project.predict(x[:1])
    kept = chances(first)
    project.predict(x[1:2])
    np.testing.assert_array_equal(chances(first), kept)
