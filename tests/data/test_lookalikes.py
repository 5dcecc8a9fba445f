"""Columns that look like something that they are not, and files that must not take the program down with them."""

import datetime
import os
import runpy

import numpy as np
import pyarrow as pa
import pytest
from tables import found, reviewed, write

import neurowire as nw
from neurowire.charts.svg import _shortened_name
from neurowire.data.choices import Choices, ColumnChoices
from neurowire.data.processes import call_apart
from neurowire.data.tables.checks import missing_codes
from neurowire.data.tables.columns import dates
from neurowire.data.tables.columns.column import ColumnReader
from neurowire.data.tables.files.joining import joined_like
from neurowire.data.tables.table import cells_of

RANDOM = np.random.default_rng(0)
ROWS = 120
ILL = RANDOM.choice(["yes", "no"], ROWS)
PRESSURES = list(zip(RANDOM.integers(105, 170, ROWS), RANDOM.integers(60, 100, ROWS), strict=True))


def column(cells, name="x", **choices):
    return ColumnReader(name, "", pa.array([str(cell) for cell in cells])).read(ColumnChoices(**choices))


def checked(name, cells):
    return reviewed({name: cells, "size": np.random.default_rng(1).normal(50, 9, ROWS), "ill": ILL}, target="ill")


def clicked(options, most, separator=","):
    return [
        separator.join(RANDOM.choice(options, count, replace=False)) for count in RANDOM.integers(most, size=ROWS) + 1
    ]


def test_a_process_that_dies_is_an_error_here():
    with pytest.raises(ChildProcessError):
        call_apart(os._exit, 1)


def test_rows_to_score_are_joined_with_a_remark_unless_that_is_turned_off():
    cells = cells_of({"record_id": [1, 1, 1, 2], "age": [30, 60, 90, 40]})
    trained = Choices(join="first", join_by="record_id")
    joined = joined_like(cells, trained, Choices())
    assert "4 rows are joined into 2" in joined.findings[0].message
    assert joined_like(cells, trained, Choices(join="last")).columns[1].to_pylist() == ["90", "40"]
    assert joined_like(cells, trained, Choices(join="no")) is cells


def test_options_in_the_order_of_their_clicks_are_not_taken_for_decimals():
    assert column(clicked(list("1234"), 2)).kind == "list"


def test_a_list_that_a_spreadsheet_half_turned_into_numbers_keeps_its_options():
    cells = [cell.replace(",", ".") if len(cell) == 3 else cell for cell in clicked(list("1234"), 3)]
    assert column(cells).summary()["values"] == list("1234")


def test_an_option_with_commas_in_it_is_one_option():
    options = ["Cough", "Fever", "Sick, dizzy, or faint", "Tired"]
    assert column(clicked(options, 3, ", ")).summary()["values"] == options


def test_half_swapped_dates_are_put_back_from_counts_of_days():
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(day) for day in range(ROWS)]
    cells = [
        f"{day:%d/%m/%Y}"
        if day.day > 12
        else (datetime.date(2024, day.day, day.month) - datetime.date(1899, 12, 30)).days
        for day in days
    ]
    assert column(cells, day_first=True).values.tolist() == np.array(days, "M8[D]").astype(int).tolist()


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2021. május 17.", "2021-05-17"),
        ("05-APR-23 05.27.00 PM", "2023-04-05T17:27"),
        ("2 décembre 2021 à 11h30", "2021-12-02T11:30"),
        ("17.5.2021 klo 9.15", "2021-05-17T09:15"),
    ],
)
def test_dates_are_read_with_other_marks_in_their_times(text, meant):
    assert dates.read_dates(pa.array([text]), True)[0] * 1440 == pytest.approx(
        np.datetime64(meant, "m").astype(int), abs=0.1
    )


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("pair", [f"{high}-{low}" for high, low in PRESSURES]),
        ("pair", [f"{high}/{low} mmHg" for high, low in PRESSURES] + ["refused"] * 60),
        ("category", [f"{family}-{child}" for family in (101, 102, 103) for child in (1, 2, 3)] * 4),
        ("category", ["18-24", "25-34", "35-44", "45-54"] * 9),
    ],
)
def test_pairs_may_have_dashes_and_refusals_but_ranges_are_not_pairs(kind, cells):
    assert column(cells).kind == kind


def test_a_labelled_code_far_from_the_amounts_is_not_one_of_them():
    assert missing_codes.find(column([*range(41), 996]), labelled=[996]) == ((996,), ())
    assert missing_codes.find(column([0, 1, 2, 3, 10]), labelled=[0, 10]) == ((), ())


def test_the_last_of_three_years_is_not_a_code_for_missing():
    assert missing_codes.find(column([95, 96, 97] * 9)) == ((), ())


@pytest.mark.parametrize("name", ["annual_pay", "Jahreseinkommen", "load_kg"])
def test_amounts_are_neither_dates_nor_identifiers(name):
    review = checked(name, RANDOM.choice(np.arange(40_000, 46_000), ROWS, replace=False))
    assert (review.table.columns[name].kind, review.role(name)) == ("number", "input")


def test_dates_that_only_their_range_suggests_are_left_for_the_user_to_check():
    assert not found(checked("x7", RANDOM.integers(40_000, 46_000, ROWS)), "dates")["x7"].is_handled


@pytest.mark.parametrize(
    ("name", "cells"), [("cell", RANDOM.integers(2e9, 1e10, ROWS)), ("zeile", np.delete(np.arange(140), np.s_[::7]))]
)
def test_telephone_numbers_and_row_numbers_with_gaps_are_identifiers(name, cells):
    assert name in found(checked(name, cells), "identifier")


def test_subjects_that_were_numbered_class_by_class_are_found_by_their_visits():
    lamb, day = np.divmod(np.arange(240), 6)
    weight = (40 + 9 * day + RANDOM.normal(0, 4, 240)).round(1)
    assert (
        reviewed({"weight": weight, "day": day, "lamb": lamb + 1, "feed": lamb // 20}, target="feed").choices.group
        == "lamb"
    )


def test_a_long_label_in_a_chart_keeps_the_name_of_its_option():
    assert _shortened_name("Q1. Which symptoms did you have?: Fever = yes", 20) == "Q1.…ve?: Fever = yes"


def test_the_app_and_its_export_agree_on_codes_in_pairs_and_on_loosely_written_lists(tmp_path):
    pressures = ["0/0", "999/999"] * 5 + [f"{high}/{low}" for high, low in PRESSURES[10:]]
    signs = clicked(["Aches, or pains", "cough", "fever"], 3, ", ")
    file = write(tmp_path / "a.csv", {"bp": pressures, "signs": signs, "size": RANDOM.normal(size=ROWS), "ill": ILL})
    project = nw.Project.from_data(file, "ill")
    new = {"bp": ["999/999", "120/80"], "signs": ["cough fever", "Aches, or pains"], "size": ["refused", "1"]}
    x = project.take(new, Choices()).x
    np.testing.assert_array_equal(x, [[np.nan, np.nan, 0, 1, 1, np.nan], [120, 80, 1, 0, 0, 1]])
    project.export(tmp_path / "program.py", "numpy")
    prepare = runpy.run_path(str(tmp_path / "program.py"))["prepare"]
    np.testing.assert_allclose(prepare(new), project.model.preparation.encode(x), atol=1e-5)
    with pytest.raises(ValueError, match="row 2 of the column 'size', '3 or 4'"):
        prepare(new | {"size": ["1", "3 or 4"]})


def test_the_size_of_a_family_is_an_input_and_not_a_subject():
    random = np.random.default_rng(0)
    table = {"family": 1 + random.poisson(2, 2000), "age": random.integers(18, 65, 2000)}
    review = reviewed(table | {"insured": random.choice(["yes", "no"], 2000)}, target="insured")
    assert review.choices.inputs == ["family", "age"]
    assert not review.choices.group


def test_a_long_answer_is_not_taken_for_rows_because_one_paragraph_has_as_many_commas():
    answer = "Dear team,\nThe ward was cold, loud, dark, damp, old, and small.\nThe staff were kind.\nThank you."
    table = {name: np.arange(20) % 7 for name in "abcde"} | {"comments": [f'"{answer}"', *["Fine"] * 19]}
    assert len(reviewed(table).table) == 20
