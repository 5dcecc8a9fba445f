"""Lists, pairs, limits, codes and the less usual dates: how each is told from what it resembles, and how it is read."""

import datetime

import numpy as np
import pyarrow as pa
import pytest
from tables import found, reviewed

from neurowire.data.choices import ColumnChoices
from neurowire.data.tables.columns import dates
from neurowire.data.tables.columns.column import ColumnReader
from neurowire.project.drafts import Draft

RANDOM = np.random.default_rng(0)
ROWS = 120
OTHERS = {"size": RANDOM.normal(50, 9, ROWS).round(3), "ill": RANDOM.choice(["yes", "no"], ROWS)}
WORDS = ["the", "pain", "was", "better", "after", "some", "rest", "but", "not", "at", "night"]


def column(cells, name="x", as_in_format_2=False, **choices):
    reader = ColumnReader(name, "", pa.array([str(cell) for cell in cells]))
    return reader.read(ColumnChoices(**choices), as_in_format_2)


def as_text(columns):
    return "\n".join("\t".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])


def checked(cells, name="x", **options):
    return reviewed(as_text({name: cells} | OTHERS), **{"target": "ill"} | options)


def ticked(options, separator, most=3):
    counts = RANDOM.integers(1, most + 1, ROWS)
    return [separator.join(sorted(RANDOM.choice(options, count, replace=False))) for count in counts]


def days_since_1970(*date):
    return (datetime.date(*date) - datetime.date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("options", "separator"),
    [
        (["1", "2", "3", "4", "10"], ","),
        (["cough", "fever", "rash", "sore throat"], "; "),
        (["Bus", "Car (own, or shared)", "On foot", "Tram"], ", "),
        (["Never", "Online", "Yes, at home", "Yes, at work"], ";"),
        (["beans", "maize", "millet", "rice"], " "),
    ],
)
def test_ticked_options_are_found_whatever_separates_them(options, separator):
    about = column(ticked(options, separator)).summary()
    assert (about["kind"], about["values"], about["missing"]) == ("list", options, 0)


def test_options_that_could_be_decimals_are_asked_about():
    cells = ticked(list("1234"), ",", most=2)
    review = checked(cells)
    answers = [
        Draft("", None, as_text({"x": cells} | OTHERS)).review(fix(review.choices))
        for fix in review.blocker.fixes.values()
    ]
    assert [(one.blocker, one.table.columns["x"].kind) for one in answers] == [(None, "list"), (None, "number")]


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("number", ["1", "1,5", "2", "2,5", "3", "3,5", "4", "4,5", "5"] * 9),
        ("number", ["1", "1,3", "1,7", "2", "2,3", "2,7", "3"] * 9),
        ("number", ["n.b.", *(f"{a},{b}" for a, b in RANDOM.integers(10, 60, (300, 2)))]),
        ("number", RANDOM.normal(45_000, 900, 300).round().astype(int)),
        ("number", RANDOM.integers(10_000, 99_999, 300)),
        ("number", RANDOM.uniform(44_000, 46_000, 300).round(2)),
        ("category", ["12/5", "3/11", "28/2", "17/9", "5/5"] * 9),
        ("category", ["1/2", "3/4", "5/8", "7/16", "1/3"] * 9),
        ("category", [f"{n % 11}/10" for n in range(99)]),
        ("category", ["Boston, MA", "Salem, MA", "Salem, OR", "Portland, OR", "Portland, ME"] * 9),
        ("category", ["Agree", "Strongly agree", "Disagree", "Strongly disagree"] * 9),
        ("category", ["<18", "18-64", ">65"] * 9),
        ("category", [f"MAR{n % 30:02}" for n in range(99)]),
        ("text", [f"MARK{n:04}" for n in range(99)]),
        ("text", [", ".join(" ".join(RANDOM.choice(WORDS, 3)) for _ in range(2)) for _ in range(99)]),
    ],
)
def test_an_ordinary_column_is_not_taken_for_what_it_resembles(kind, cells):
    assert column(cells).kind == kind


def test_a_pair_is_two_numbers():
    pairs = column(["126/83", "140 / 90 mmHg", "", "118/72", "refused", "131/77", "99/61"])
    assert (pairs.kind, pairs.strays.tolist()) == ("pair", [4])
    np.testing.assert_equal(pairs.sides[0].values, [126, 140, np.nan, 118, np.nan, 131, 99])
    np.testing.assert_equal(pairs.sides[1].values, [83, 90, np.nan, 72, np.nan, 77, 61])


def test_a_limit_is_used_and_marked_unless_the_project_is_older_or_the_user_says_otherwise():
    cells = ["7,5 mg", "<0,5 mg", "≥ 60 mg", "12 mg", "30 mg", "8 mg"]
    read = column(cells, decimal=",")
    assert read.values.tolist() == [7.5, 0.5, 60, 12, 30, 8]
    assert (np.flatnonzero(read.is_beyond("<")).tolist(), np.flatnonzero(read.is_beyond(">")).tolist()) == ([1], [2])
    assert column(cells, as_in_format_2=True, kind="number", decimal=",").strays.tolist() == [1, 2]
    replaced = column(cells, decimal=",", instead={"<0,5 mg": 0.25})
    assert (replaced.values[1], replaced.is_beyond("<").any()) == (0.25, False)


def test_a_limit_is_not_a_code_for_missing():
    assert not checked([">999"] * 5 + RANDOM.integers(5, 90, ROWS - 5).tolist()).table.columns["x"].missing


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("x", ["250.01", "428", "V45", "401.9", "786", "599", "486", "414", "427", "276", "682", "584", "715", "780"]),
        ("x", ["250.00", "428.0", "486", "401.9"]),
        ("dx2", ["250.01", "428", "786.5", "401.9"]),
        ("site", [f"C{n}" for n in (15, 16, 18, 20, 22, 25, 34, 43, 50, 53, 61, 67)]),
    ],
)
def test_diagnoses_are_categories_and_neither_amounts_nor_subjects(name, codes):
    review = checked(RANDOM.permutation(np.resize(codes, ROWS)), name)
    assert sorted(review.table.columns[name].summary()["values"]) == sorted(codes)
    assert (review.role(name), review.choices.group) == ("input", "")


@pytest.mark.parametrize(
    ("code", "name", "cells"),
    [
        ("identifier", "reach", RANDOM.integers(2 * 10**9, 10**10, ROWS)),
        ("identifier", "Telefon", np.repeat(RANDOM.integers(2 * 10**7, 10**8, ROWS // 2), 2)),
        ("free-text", "x", [" ".join(RANDOM.choice(WORDS, 8)) for _ in range(ROWS)]),
        ("many-values", "x", [f"{a:.4f} {b:.4f}" for a, b in RANDOM.uniform(0, 60, (ROWS, 2))]),
        ("many-values", "x", [f"{a}{b}ton" for a, b in RANDOM.choice(WORDS, (ROWS, 2))]),
    ],
)
def test_the_reason_for_leaving_a_column_out_is_true(code, name, cells):
    review = checked(cells, name)
    assert found(review, code)[name].is_handled
    assert name not in review.choices.inputs


def test_exact_copies_are_the_same_in_every_column():
    rows = [f"T-{n:03},{n // 2 if n < 20 else n}.5,{'yes' if n % 4 < 2 else 'no'}" for n in range(ROWS)]
    review = reviewed("\n".join(["ticket,size,ill", *rows, rows[-1]]), target="ill")
    told = found(review, "duplicate-rows")[None].message
    assert told.startswith('1 row is an exact copy of another. 10 more rows differ from another only in "ticket".')


def test_a_large_block_of_copies_is_in_every_part_of_the_split():
    review = reviewed({"size": np.append(np.zeros(50), OTHERS["size"][50:]), "ill": OTHERS["ill"]}, target="ill")
    assert [len(rows) for rows in review.split.parts.values()] == [84, 12, 24]
    assert all((rows < 50).any() for rows in review.split.parts.values())


@pytest.mark.parametrize(
    ("day", "texts"),
    [
        ((2023, 3, 5), ["2023/03/05 6:13:25 AM GMT+5:30", "3/5/2023 11:59 p.m. EST", "Sun Mar 5 10:00:00 +0000 2023"]),
        ((2023, 3, 5), ["2023-03-05T23:10:05+02:00[Europe/Paris]", "Sun Mar 05 2023 09:15:00 GMT+0100 (CET)"]),
        ((2023, 3, 5), ["5. Mär 2023", "Sonntag, 5. März 2023", "05-Mrz-23", "5 de marzo de 2023", "5 mrt. 2023"]),
        ((2023, 3, 5), ["5 marca 2023 r.", "5. března 2023", "2023. március 5.", "5 Μαρτίου 2023", "5 марта 2023"]),
        ((2023, 11, 1), ["1. marraskuuta 2023", "1er novembre 2023", "listopad 2023", "2023 NOV", "2023M11"]),
        ((1990, 7, 1), ["1990 Q3", "1990Q3", "Q3/1990", "3Q90", "1990-T3", "3. Quartal 1990", "3rd quarter 1990"]),
        ((2020, 12, 28), ["2020-W53", "2020W53", "KW 53/2020", "Week 53, 2020", "2020-W53-1"]),
        ((2018, 12, 31), ["2019-W01"]),
    ],
)
def test_dates_in_other_spellings(day, texts):
    assert (dates.read_dates(pa.array(texts), day_first=False) // 1).tolist() == [days_since_1970(*day)] * len(texts)


def test_what_only_resembles_a_date_is_not_one():
    assert np.isnan(dates.read_dates(pa.array(["2021-W53", "1990 Q5", "MARK2001", "5 boxes 2023"]), True)).all()


def test_a_spreadsheets_count_of_days_is_a_date_in_a_column_of_any_name():
    serials = np.append(44_927, RANDOM.integers(44_927, 45_600, ROWS - 1))
    assert checked(serials, "V3").table.columns["V3"].values[0] == days_since_1970(2023, 1, 1)
    assert checked(serials, "salary").table.columns["salary"].kind == "number"
    assert checked(serials, "V3", target="V3").table.columns["V3"].kind == "number"


def test_dates_that_a_spreadsheet_half_swapped_are_swapped_back():
    days = [datetime.date(2023, 4, 1) + datetime.timedelta(n) for n in range(ROWS)]
    cells = [f"{day:%Y-%d-%m}" if day.day <= 12 else f"{day:%d/%m/%Y}" for day in days]
    review = checked(cells)
    assert review.table.columns["x"].values.tolist() == [days_since_1970(2023, 4, 1) + n for n in range(ROWS)]
    assert found(review, "dates")["x"].is_handled
    assert checked(cells, exact="x").table.columns["x"].values[0] == days_since_1970(2023, 1, 4)
    honest = [f"{day:%Y-%m-%d}" if n % 2 else f"{day:%d/%m/%Y}" for n, day in enumerate(days)]
    assert not checked(honest).table.columns["x"].swapped
