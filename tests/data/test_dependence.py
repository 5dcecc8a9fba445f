"""Subjects, copies, time order and follow-up are found from how the data behaves, and ordinary columns are left be."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from tables import found, reviewed, write

import neurowire as nw
from neurowire.data.choices import Choices, choices_from
from neurowire.data.preparation import Request
from neurowire.data.splits import folds_of, split_rows
from neurowire.data.tables.grouping import subjects_of
from neurowire.data.tables.table import cells_of
from neurowire.project import create


@pytest.fixture
def random():
    return np.random.default_rng(0)


def labs(random, who, noise, count=6):
    values = random.normal(size=(who.max() + 1, count))[who] + random.normal(0, noise, (len(who), count))
    return {f"v{place}": values[:, place].round(3) for place in range(count)}


def unrelated(random, rows, count=6):
    return labs(random, np.arange(rows), 0, count)


def coin(random, who):
    return {"y": random.choice(["yes", "no"], who.max() + 1)[who]}


def codes(random, who):
    return (random.choice(900_000, who.max() + 1, replace=False) + 100_000)[who]


def is_kept_whole(who, split):
    return sum(len(set(who[rows])) for rows in split.parts.values()) == len(set(who))


def new_examples(project, columns):
    request = Request(project.source.reference.choices, Choices(), True, project.predict)
    return project.model.preparation.read_cells(cells_of(columns), request)


ROWS_OF = {
    "eight rows each": np.repeat(np.arange(60), 8),
    "two rows each": np.repeat(np.arange(150), 2),
    "only some repeated": np.concatenate([np.arange(300), np.arange(0, 300, 7)]),
    "twelve subjects": np.repeat(np.arange(12), 40),
}


@pytest.mark.parametrize("form", ["long numbers", "counted", "text"])
@pytest.mark.parametrize("shape", ROWS_OF)
def test_a_subject_is_found_under_any_name(random, shape, form):
    who = random.permutation(ROWS_OF[shape])
    ids = {"long numbers": codes(random, who), "counted": who + 1, "text": [f"k{n:x}9" for n in codes(random, who)]}
    review = reviewed(labs(random, who, 0.6) | {"qzx": ids[form]} | coin(random, who), target="y")
    assert review.role("qzx") == "group"
    assert is_kept_whole(who, review.split)


@pytest.mark.parametrize(("shape", "names"), [("two rows each", "ab"), ("twelve subjects", ("sex", "birth year"))])
def test_a_few_constant_columns_show_a_subject_while_the_rest_vary(random, shape, names):
    who = random.permutation(ROWS_OF[shape])
    traits = random.choice(["F", "M"], 150)[who], random.integers(1930, 2000, 150)[who]
    table = unrelated(random, len(who), 12) | dict(zip(names, traits, strict=True)) | {"qzx": codes(random, who)}
    review = reviewed(table | coin(random, np.arange(len(who))), target="y")
    assert review.choices.group == "qzx"
    assert set(names) <= set(review.choices.inputs)


@pytest.mark.parametrize("names", [("case_id", "patient_id"), ("aa", "bb"), ("case_id", "bb"), ("aa", "patient_id")])
def test_of_nested_ids_the_coarsest_subject_is_taken_but_not_its_hospital_or_age(random, names):
    who = np.repeat(np.arange(100), 6)
    ids = dict(zip(names, (np.arange(600) // 2 + 5000, codes(random, who)), strict=True))
    more = {"h": [f"H{n}" for n in who % 14], "n": random.integers(20, 80, 100)[who]}
    review = reviewed(ids | more | labs(random, who, 0.5) | coin(random, who), target="y")
    assert review.choices.group == names[1]
    assert {"h", "n"} <= set(review.choices.inputs)


def test_a_subject_counts_once_for_privacy_even_when_rows_are_split_freely(random):
    who = ROWS_OF["eight rows each"]
    review = reviewed({"qzx": codes(random, who)} | labs(random, who, 0.3) | coin(random, who), target="y", group="")
    assert len(set(subjects_of(review.table, review.choices))) == 60


@pytest.mark.parametrize("count", [18, 60, 150])
def test_a_code_that_different_people_share_stays_an_input(random, count):
    code = random.integers(count, size=900)
    people = {"age": random.integers(18, 90, 900), "sex": random.choice(["F", "M"], 900)}
    ill = random.normal(size=count)[code] + random.normal(size=900) > 0
    review = reviewed({"qzx": [f"C{n:03}" for n in code]} | people | labs(random, code, 2) | {"y": ill}, target="y")
    assert review.role("qzx") == "input"


def test_a_product_with_its_looked_up_columns_and_a_whole_measurement_stay_inputs(random):
    product = random.integers(30, size=900)
    size = random.integers(100, 400, 900)
    table = {"qzx": codes(random, product), "size": size} | labs(random, product, 0, 3)
    table |= {f"m{n}": (size + random.normal(0, 9, 900)).round(1) for n in range(4)}
    review = reviewed(table | coin(random, np.arange(900)), target="y")
    assert (review.choices.group, len(review.choices.inputs)) == ("", 9)


@pytest.mark.parametrize("noise", [0, 0.05])
def test_copies_and_near_copies_stay_together_with_no_id(random, noise):
    who = np.tile(np.arange(150), 3)
    review = reviewed(
        labs(random, who, noise, 8) | {"n": random.integers(200, size=150)[who]} | coin(random, who), target="y"
    )
    assert is_kept_whole(who, review.split)
    assert "n" in review.choices.inputs


def test_natural_repeats_are_split_freely_so_every_pattern_is_learned(random):
    bits = random.integers(2, size=(600, 5))
    review = reviewed({f"b{n}": bits[:, n] for n in range(5)} | {"y": bits.sum(axis=1) % 2}, target="y")
    assert len(np.unique(bits[review.split.training], axis=0)) == 32


def walks(random, rows=300):
    return dict(zip("abcy", random.normal(size=(4, rows)).cumsum(axis=1).round(2), strict=True))


@pytest.mark.parametrize("clock", [np.datetime64("2020-01-01") + np.arange(300), np.arange(300) * 5 + 7, None])
def test_unrelated_walks_are_split_by_time_until_overruled(random, clock):
    order = np.arange(300) if clock is None else random.permutation(300)
    table = walks(random) | ({} if clock is None else {"qzx": clock})
    table = {name: values[order] for name, values in table.items()}
    review = reviewed(table, target="y")
    assert order[review.split.training].max() < order[review.split.test].min()
    assert np.array_equal(review.examples()[0].times.argsort(), order.argsort())
    (finding,) = found(review, "time-order").values()
    assert finding.fixes["Split at random"](review.choices).time == ""
    assert reviewed(table, target="y", time="").examples()[0].times is None


def test_unrelated_noisy_trends_are_split_by_time(random):
    table = {name: (np.arange(300) / 60 + random.normal(size=300)).round(2) for name in "abcy"}
    assert reviewed(table, target="y").choices.in_order


@pytest.mark.parametrize("keys", [("y",), ("v0",), ("kind",), ("v0", "kind"), ("admitted",)])
def test_a_table_that_is_merely_sorted_is_split_at_random(random, keys):
    size = random.normal(size=400)
    table = {f"v{n}": (size + random.normal(0, 0.2, 400)).round(2) for n in range(4)}
    table |= {"y": (size + random.normal(0, 0.3, 400)).round(2), "kind": np.where(size > 0, "big", "small")}
    table["admitted"] = np.datetime64("2020-01-01") + random.integers(700, size=400)
    order = np.lexsort([table[key] for key in keys])
    table = {"row": np.arange(400)} | {name: values[order] for name, values in table.items()}
    assert not found(reviewed(table, target="y"), "time-order")


@pytest.mark.parametrize(("time", "status"), [("futime", "death"), ("time", "status"), ("qzx", "y")])
def test_follow_up_time_is_left_out_and_true_predictors_are_kept(random, time, status):
    age = random.integers(40, 95, 900)
    size = random.gamma(3, 8, 900).round()
    event = random.exponential(9000 * np.exp((65 - age) / 15 + (24 - size) / 30))
    end = random.uniform(3600, 5000, 900)
    table = {"n": age, "size": size, "years smoked": random.integers(40, size=900), time: np.fmin(event, end).round()}
    review = reviewed(table | {status: (event < end).astype(int)}, target=status)
    assert list(found(review, "follow-up")) == [time]
    assert review.choices.inputs == ["n", "size", "years smoked"]


def test_a_measurement_that_is_low_in_those_who_die_is_no_follow_up(random):
    table = {"a": random.gamma(2, 60, 900).round(), "b": random.uniform(0, 900, 900).round()}
    died = table["a"] / 60 + table["b"] / 150 + random.logistic(size=900) < 4
    assert not found(reviewed(table | {"death": died.astype(int)}, target="death"), "follow-up")


@given(
    st.lists(st.integers(1, 6), min_size=60, max_size=150), st.integers(0, 120), st.integers(2, 4), st.integers(0, 9)
)
def test_parts_and_folds_keep_their_shares_and_every_class_beside_a_large_block(sizes, block, classes, seed):
    sizes = [*sizes, min(block, sum(sizes) // 2)]
    groups = np.repeat(np.arange(len(sizes)), sizes)
    labels = np.where(groups < 5 * classes, groups % classes, 0)
    rows = len(groups)
    split = split_rows(rows, labels, 0.1, 0.2, seed, groups)
    assert is_kept_whole(groups, split)
    for part, share in zip(split.parts.values(), (0.7, 0.1, 0.2), strict=True):
        assert abs(len(part) - share * rows) <= 0.03 * rows + 12
        assert len(set(labels[part])) == classes or share * rows < 6 * classes
    folds = folds_of(rows, labels, groups, None, 3, False)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(rows))
    for fold in folds:
        assert is_kept_whole(groups, fold)
        assert abs(len(fold.test) - rows / 3) <= 0.05 * rows + 12
        assert len(set(labels[fold.test])) == classes


def test_new_rows_with_answers_have_their_subjects_and_times(random, tmp_path):
    who = ROWS_OF["eight rows each"]
    table = labs(random, who, 0.3) | coin(random, who)
    project = nw.Project.from_data(write(tmp_path / "a.csv", {"qzx": codes(random, who)} | table), "y")
    for name in ("qzx", "another name"):
        groups = new_examples(project, {name: codes(random, who)} | table).groups
        assert len(set(groups)) == len(set(zip(groups, who, strict=True))) == 60
    alone = new_examples(project, unrelated(random, 480) | coin(random, np.arange(480)))
    assert (alone.groups, alone.times) == (None, None)

    project = nw.Project.from_data(write(tmp_path / "b.csv", walks(random)), "y")
    project.save(tmp_path / "b.nwire")
    assert nw.Project.open(tmp_path / "b.nwire").data.times.tolist() == list(range(300))
    assert new_examples(project, {name: values[:30] for name, values in walks(random).items()}).times is not None


def scans(folder, random, name, likeness=1):
    """Twenty subjects of six slices. Slices at one height are alike too."""
    heights = random.normal(0, 25, (6, 4, 4))
    for who in range(20):
        own = random.normal(0, 25 * likeness, (4, 4))
        for height in range(6):
            pixels = 128 + np.kron(own + heights[height], np.ones((4, 4))) + random.normal(0, 30, (16, 16))
            path = folder / name(who, height, "ill" if who % 2 else "well")
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path)
    return create.review(folder, choices_from())


@pytest.mark.parametrize(
    "form",
    ["{c}/MARK{w:03}_slice{h}.png", "{c}/{c}_{w}_{h}.png", "{c}/slice{h}-MARK{w}.png", "{c}/{w:x}f3a{w}_{h}.png"],
)
def test_pictures_subjects_are_found_in_their_names_which_are_not_saved(tmp_path, random, form):
    review = scans(tmp_path / "a", random, lambda w, h, c: form.format(w=w, h=h, c=c))
    owners = {form.format(w=w, h=h, c=c): w for w in range(20) for h in range(6) for c in ("ill", "well")}
    assert is_kept_whole(np.array([owners[name] for name in review.collection.names]), review.split)
    assert len(set(review.groups)) == 20
    assert "MARK" not in review.choices.model_dump_json()


def test_a_class_a_slice_and_a_counter_are_not_subjects(tmp_path, random):
    review = scans(tmp_path, random, lambda w, h, c: f"{c}/{c}_IMG_{w * 6 + h:04}_{h}.png", likeness=0)
    assert review.collection.labels.subjects is None


@pytest.mark.parametrize("shared", [3, 20])
def test_a_subject_on_both_sides_of_a_given_split_is_reported_and_kept_to_one(tmp_path, random, shared):
    review = scans(tmp_path, random, lambda w, h, c: f"{'test' if w < shared and h < 4 else 'train'}/{c}/p{w}_{h}.png")
    assert found(review, "split-subjects")[None].is_handled
    who = np.array([name.split("/")[2].split("_")[0] for name in review.collection.names])
    assert len(review.split.training) >= 60
    assert not set(who[review.split.training]) & set(who[review.split.test])
