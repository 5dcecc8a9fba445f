"""Finding a table's series, with their spacing and their season."""

import numpy as np
import pytest
from tables import found, patients, reviewed

MONTHS = np.datetime64("2019-01") + np.arange(60)
DAYS = np.datetime64("2024-01-01") + np.arange(140)
NAMES = np.array(["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"])
STEPS = np.arange(60)


def levels(count):
    return np.random.default_rng(0).normal(100, 5, count).round(2)


@pytest.mark.parametrize(
    ("times", "noun", "season"),
    [
        ({"when": MONTHS.astype("M8[D]")}, "month", 12),
        ({"when": (MONTHS + 1).astype("M8[D]") - 1}, "month", 12),
        ({"when": np.busday_offset((MONTHS + 1).astype("M8[D]") - 1, 0, "backward")}, "month", 12),
        ({"when": (MONTHS[0] + 3 * STEPS).astype("M8[D]")}, "quarter", 4),
        ({"when": (MONTHS[0] + 12 * STEPS).astype("M8[D]")}, "year", 1),
        ({"when": DAYS}, "day", 7),
        ({"when": DAYS[np.is_busday(DAYS, holidays=["2024-04-01"])]}, "working day", 5),
        ({"when": DAYS[0] + 7 * np.arange(120)}, "week", 52),
        ({"when": DAYS[0] + 28 * STEPS}, "step", 13),
        ({"when": np.datetime64("2024-01-01T00:00") + 60 * np.arange(100)}, "hour", 24),
        ({"Jahr": 2019 + STEPS[::-1] // 12, "Monat": STEPS[::-1] % 12 + 1}, "month", 12),
        ({"year": 2019 + STEPS // 12, "month": NAMES[STEPS % 12]}, "month", 12),
        ({"year": 2000 + STEPS // 4, "quarter": [f"Q{step % 4 + 1}" for step in STEPS]}, "quarter", 4),
        ({"year": 2021 + np.arange(156) // 52, "week": np.arange(156) % 52 + 1}, "week", 52),
        ({"time": (2019 + STEPS / 12).round(3)}, "month", 12),
        ({"when": MONTHS.astype("M8[D]"), "year": 2019 + STEPS // 12}, "month", 12),
    ],
)
def test_the_spacing_and_the_season_are_found_from_the_times(times, noun, season):
    choices = reviewed(times | {"level": levels(len(next(iter(times.values()))))}, target="level").choices
    assert (choices.read_as, choices.spacing.noun, choices.spacing.season) == ("series", noun, season)
    assert not choices.inputs
    assert choices.window >= season


def test_without_dates_a_season_is_found_from_the_values_and_none_in_noise_or_a_random_walk():
    noise = np.random.default_rng(1).normal(size=200)
    for values, season in ((noise + 3 * (np.arange(200) % 9), 9), (noise, 1), (noise.cumsum(), 1)):
        assert reviewed({"level": values.round(2)}, target="level").choices.spacing.season == season


def test_three_years_of_months_are_a_series_that_is_split_by_time():
    review = reviewed({"period": MONTHS[:36].astype("M8[D]"), "level": levels(36)}, target="level")
    data, _ = review.examples()
    assert review.choices.window == 24
    assert data.targets["level"][review.split.test].tolist() == levels(36)[-5:].tolist()


def test_a_few_whole_numbers_by_month_are_counts_to_forecast_and_not_classes():
    falls = np.random.default_rng(0).poisson(2, 60)
    assert reviewed({"period": MONTHS.astype("M8[D]"), "falls": falls}, target="falls").choices.read_as == "series"


def test_a_sheet_with_a_column_of_counts_for_each_ward_can_be_forecast_whole():
    wards = dict(zip(("ash", "elm", "oak"), np.random.default_rng(0).poisson(6, (3, 60)), strict=True))
    columns = {"period": MONTHS.astype("M8[D]"), **wards}
    review = reviewed(columns, target="oak")
    assert review.what_it_predicts() == ['"oak" as a number']
    chosen = found(review, "sequences")[None].fixes["Forecast all 3 columns"](review.choices)
    assert (chosen.read_as, chosen.targets) == ("series", ("ash", "elm", "oak"))
    grades = reviewed(columns | {"oak": wards["oak"] % 3}, target="oak")
    assert grades.what_it_predicts() == ['"oak" as one of 3 classes']


def test_a_missing_month_keeps_its_place_and_is_filled_from_earlier_values_alone():
    level = 100.5 + 10 * (STEPS % 12) + STEPS
    kept = STEPS != 40
    review = reviewed({"period": MONTHS.astype("M8[D]")[kept], "level": level[kept]}, target="level")
    data, _ = review.examples()
    assert "1 missing month" in found(review, "sequences")[None].message
    assert level[40] not in data.targets["level"]
    np.testing.assert_allclose(data.x[-1, :, 0], level[-37:-1])


def test_no_window_holds_its_own_answer_or_a_later_value():
    data, _ = reviewed({"period": MONTHS.astype("M8[D]"), "level": STEPS + 0.5}, target="level").examples()
    assert (data.x.max(axis=(1, 2)) == data.targets["level"] - 1).all()


def test_several_series_are_found_in_any_order_and_split_at_one_time():
    order = np.random.default_rng(0).permutation(180)
    site = np.repeat(["Ash", "Elm", "Oak"], 60)
    columns = {"period": np.tile(MONTHS.astype("M8[D]"), 3), "site": site, "coast": site == "Ash", "level": levels(180)}
    review = reviewed({name: values[order] for name, values in columns.items()}, target="level")
    data, _ = review.examples()
    assert (review.choices.read_as, review.choices.group, review.choices.inputs) == ("series", "site", [])
    assert data.times[review.split.seen].max() < data.times[review.split.test].min()
    assert sorted(data.targets["level"][-3:]) == sorted(levels(180)[59::60])


@pytest.mark.parametrize(
    "columns",
    [
        patients(),
        {"seen": DAYS, "age": levels(140), "glucose": levels(140)[::-1]},
        {"seen": np.repeat(DAYS[:35], 4), "glucose": levels(140)},
        {"patient": np.repeat(np.arange(28), 5), "seen": np.tile(DAYS[:5], 28), "glucose": levels(140)},
    ],
)
def test_a_table_that_merely_has_a_date_stays_a_table(columns):
    assert reviewed(columns, target="glucose").choices.read_as == "rows"


def panel(months):
    sites, wards, steps = (one.ravel() for one in np.meshgrid(["Ash", "Elm", "Oak"], ["AE", "OP"], STEPS[:months]))
    return {"month": MONTHS[steps].astype("M8[D]"), "site": sites, "ward": wards, "level": levels(len(steps))}


@pytest.mark.parametrize("options", [{}, {"group": "site"}])
def test_two_columns_may_name_the_series_together(options):
    review = reviewed(panel(18), target="level", **options)
    assert '6 series, one for each "site" and "ward"' in found(review, "sequences")[None].message
    assert not review.choices.inputs


def test_series_that_are_too_short_to_forecast_are_still_split_by_time():
    columns = panel(7)
    review = reviewed(columns, target="level")
    assert "month" in found(review, "time-order")
    assert columns["month"][review.split.training].max() < columns["month"][review.split.test].min()


def test_sixteen_quarters_of_very_small_counts_are_a_series():
    columns = {"quarter": MONTHS[:48:3].astype("M8[D]"), "falls": STEPS[:16] % 3}
    assert reviewed(columns, target="falls").choices.read_as == "series"


def test_whole_numbers_that_hardly_repeat_are_amounts_and_even_classes_are_not_rare():
    counts = reviewed({"dose": levels(16), "polyps": [3, 3, 5, 5, *range(40, 4, -3)]}, target="polyps")
    assert counts.what_it_predicts() == ['"polyps" as a number']
    classes = reviewed({"dose": levels(16), "arm": STEPS[:16] % 2}, target="arm")
    assert classes.what_it_predicts() == ['"arm" as one of 2 classes']
    assert not found(classes, "rare-class")
