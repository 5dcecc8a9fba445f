import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import found, patients, reviewed

from neurowire.data.splits import split_rows

RANDOM = np.random.default_rng(1)
PLAIN = patients()
ILL = PLAIN["ill"] == "yes"


def fixed(review, finding, table, place=0):
    """The review after a click on one of the finding's fixes."""
    from neurowire.project.drafts import Draft

    text = "\n".join(",".join(map(str, row)) for row in [table, *zip(*table.values(), strict=True)])
    return Draft("a table", None, text).review(list(finding.fixes.values())[place](review.choices))


def test_a_sound_table_has_no_findings():
    review = reviewed(PLAIN, target="ill")
    assert (review.findings, review.choices.inputs) == ([], ["age", "glucose", "ward", "seen"])


@pytest.mark.parametrize(
    ("code", "name", "values"),
    [
        ("identifier", "row", np.arange(300)),
        ("identifier", "Hospital No.", RANDOM.choice(10**6, 300, replace=False)),
        ("identifier", "who", [f"name {n}" for n in range(300)]),
        ("leak", "discharge", np.where(ILL ^ (RANDOM.random(300) < 0.01), "D1", "D0")),
        ("leak", "days in care", ILL * RANDOM.uniform(1, 30, 300).round(2)),
        ("leak", "treated on", np.where(ILL, PLAIN["seen"].astype(str), "")),
        ("constant", "site", ["A"] * 300),
        ("mostly-missing", "spare", [""] * 300),
    ],
)
def test_a_useless_or_dangerous_column_is_left_out_and_can_be_put_back(code, name, values):
    review = reviewed(table := PLAIN | {name: values}, target="ill")
    finding = found(review, code)[name]
    assert finding.is_handled
    assert name not in review.choices.inputs
    assert name == "spare" or name in fixed(review, finding, table).choices.inputs


def test_a_total_that_contains_the_target_is_left_out():
    fare, tip = RANDOM.uniform(5, 50, 300).round(2), RANDOM.uniform(0, 9, 300).round(2)
    table = {
        "miles": (fare / 3 + RANDOM.normal(0, 1, 300)).round(1),
        "tip": tip,
        "paid": (fare + tip).round(2),
        "fare": fare,
    }
    assert reviewed(table, target="fare").choices.inputs == ["miles", "tip"]


def test_an_end_date_that_gives_the_length_of_stay_is_left_out():
    days = RANDOM.integers(1, 40, 300)
    assert "left" not in reviewed(PLAIN | {"left": PLAIN["seen"] + days, "stay": days}, target="stay").choices.inputs


def test_a_measurement_that_merely_decides_the_answer_is_kept_with_a_warning():
    review = reviewed(PLAIN | {"ill": PLAIN["glucose"] > 7}, target="ill")
    assert "glucose" in review.choices.inputs
    assert not found(review, "leak")["glucose"].is_handled


def test_each_patient_stays_on_one_side_until_overruled():
    who = RANDOM.integers(0, 60, 300)
    review = reviewed(table := {"patient_id": who} | PLAIN, target="ill")
    sides = [set(who[rows]) for rows in review.split.parts.values()]
    assert sum(map(len, sides)) == len(set(who))
    assert "patient_id" not in review.choices.inputs
    mixed = fixed(review, found(review, "repeated-subjects")["patient_id"], table)
    assert set(who[mixed.split.training]) & set(who[mixed.split.test])
    assert not found(mixed, "repeated-subjects")["patient_id"].is_handled


def test_copies_of_a_row_stay_on_one_side():
    review = reviewed({name: np.concatenate([values, values[:80]]) for name, values in PLAIN.items()}, target="ill")
    assert "80 rows" in found(review, "duplicate-rows")[None].message
    assert not set(review.split.training % 300) & set(review.split.test % 300)


def test_a_split_by_time_tests_on_the_latest():
    split, seen = reviewed(PLAIN, target="ill", time="SEEN").split, PLAIN["seen"]
    assert (
        seen[split.training].max()
        < seen[split.validation].min()
        <= seen[split.validation].max()
        < seen[split.test].min()
    )


@pytest.mark.parametrize(
    ("name", "code", "is_missing"),
    [("age", 999, True), ("glucose", -200, True), ("glucose", 0, True), ("age", 99, False)],
)
def test_codes_for_missing(name, code, is_missing):
    values = PLAIN[name].clip(2)
    values[:6] = code
    review = reviewed(table := PLAIN | {name: values}, target="ill")
    assert review.table.columns[name].missing == 6 * is_missing
    assert not is_missing or fixed(review, found(review, "missing-code")[name], table).table.columns[name].missing == 0


def test_a_count_of_zero_is_real():
    assert not found(
        reviewed(PLAIN | {"children": RANDOM.poisson(3, 300), "tip": ILL[::-1] * RANDOM.exponential(3, 300).round(2)}),
        "missing-code",
    )


def test_stray_text_is_missing_until_it_is_given_a_value():
    review = reviewed(table := PLAIN | {"glucose": ["low", *PLAIN["glucose"][1:]]}, target="ill")
    finding = found(review, "stray-text")["glucose"]
    assert finding.message.startswith('Line 2, column "glucose": "low" is not a number')
    assert reviewed(table, target="ill", replace={"glucose": {"low": 2}}).table.columns["glucose"].values[0] == 2


def test_a_rare_class_and_too_few_rows():
    table = {name: values[:60] for name, values in PLAIN.items()} | {"ill": ["odd"] * 2 + list(PLAIN["ill"][2:60])}
    review = reviewed(table, target="ill", keep_rare=True)
    assert len(fixed(review, found(review, "too-few-rows")[None], table).split.test) == 20
    assert fixed(review, found(review, "rare-class")["ill"], table).choices.balanced
    assert fixed(review, found(review, "rare-class")["ill"], table, 1).table.columns["ill"].missing == 2


@pytest.mark.parametrize(("count", "kind"), [(20, "category"), (21, "number")])
def test_a_target_of_few_whole_numbers_is_classes(count, kind):
    table = PLAIN | {"score": np.arange(300) % count}
    assert reviewed(table, target="score").table.columns["score"].kind == kind
    assert reviewed(table, target="score", kind={"score": "number"}).table.columns["score"].kind == "number"


@given(
    st.lists(st.tuples(st.integers(0, 25), st.integers(0, 2)), min_size=1, max_size=120),
    st.booleans(),
    st.integers(0, 9),
)
def test_no_group_is_ever_cut_and_validation_has_only_learned_classes(rows, by_time, seed):
    groups, labels = np.array(rows).T
    split = split_rows(len(rows), labels, 0.1, 0.2, seed, groups, np.arange(len(rows)) * 1.0 if by_time else None)
    assert sorted(np.concatenate(list(split.parts.values()))) == list(range(len(rows)))
    assert sum(len(set(groups[part])) for part in split.parts.values()) == len(set(groups))
    assert set(labels[split.validation]) <= set(labels[split.training])


@pytest.mark.parametrize("name", ["Name", "Hosp No"])
def test_people_are_known_by_name_or_hospital_number(name):
    review = reviewed(
        {name: [f"Smith{n % 60} J" if name == "Name" else 10**5 + n % 60 for n in range(300)]} | PLAIN, target="ill"
    )
    assert (review.choices.group, review.role(name)) == (name, "group")


def test_dates_that_decide_a_class_and_a_value_that_only_one_class_has():
    days = RANDOM.integers(1, 20, 300)
    assert found(reviewed(PLAIN | {"left": PLAIN["seen"] + days, "ill": days > 7}, target="ill"), "leak")[
        "left"
    ].is_handled
    status = np.where(ILL & (RANDOM.random(300) < 0.7), "Expired", RANDOM.choice(["Home", "Moved"], 300))
    assert found(reviewed(PLAIN | {"status": status}, target="ill"), "leak")["status"]


def test_a_date_that_stands_for_none_and_a_birth_a_century_ago():
    seen = ["1900-01-01"] * 9 + ["9999-12-31"] * 9 + list(PLAIN["seen"][18:])
    table = reviewed(PLAIN | {"seen": seen, "dob": ["24/11/34"] * 300}, target="ill").table
    assert (table.columns["seen"].missing, table.columns["dob"].summary()["max"]) == (18, "1934-11-24")


def test_a_target_of_ticks_and_blanks_or_of_mixed_spellings():
    review = reviewed(table := PLAIN | {"ill": np.where(ILL, "Y", "")}, target="ill")
    assert fixed(review, review.blocker, table).table.columns["ill"].labels.to_pylist() == ["Y", "no"]
    spelt = np.where(np.arange(300) % 5, PLAIN["ill"], np.where(ILL, "Y", "N"))
    assert reviewed(PLAIN | {"ill": spelt}).table.columns["ill"].labels.to_pylist() == ["no", "yes"]
