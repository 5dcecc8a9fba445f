"""A new file is read as the training file was, and no row changes another's prediction."""

import datetime
import warnings

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import write

import neurowire as nw
from neurowire.data.choices import Choices, choices_from
from neurowire.data.findings import Unsettled

ROWS = 300
CHANCE = "probability_ill_yes"
TIDY = {"seen": "2024-04-03", "dose": 2500, "weight": 70, "ef": 0.55, "uptake": 40, "ward": "East", "glucose": 110}


def days_after(start, days):
    return [start + datetime.timedelta(int(day)) for day in days]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """It has the day first, commas between thousands, kilograms, fractions, and percentages."""
    random = np.random.default_rng(0)
    table = {
        "seen": [f"{day:%d/%m/%Y}" for day in days_after(datetime.date(2023, 1, 1), random.integers(0, 700, ROWS))],
        "dose": [f"{dose:,}" for dose in random.integers(100, 3000, ROWS)],
        "weight": [f"{weight:.0f} kg" for weight in random.normal(80, 15, ROWS)],
        "ef": random.uniform(0.2, 0.7, ROWS).round(2),
        "uptake": [f"{share}%" for share in random.integers(20, 90, ROWS)],
        "ward": random.choice(["East", "North", "None"], ROWS),
        "glucose": random.lognormal(4.6, 0.35, ROWS).round(1),
        "ill": random.choice(["yes", "no"], ROWS),
    }
    return nw.Project.from_data(write(tmp_path_factory.mktemp("data") / "ward.csv", table), "ill")


def rows_with(**columns):
    count = len(next(iter(columns.values())))
    return {name: [value] * count for name, value in TIDY.items()} | columns


def read(project, tmp_path, column, cells, **options):
    """What the network is given for one column, with the notes and the remarks."""
    asked = choices_from(**options)
    examples = project.take(write(tmp_path / "new.csv", rows_with(**{column: cells})), asked)
    values = examples.x[:, project.model.preparation.column_names.index(column)]
    return values.tolist(), ["; ".join(examples.notes.get(row, ())) for row in range(len(cells))], examples.remarks


def day(text):
    return float((datetime.date.fromisoformat(text) - datetime.date(1970, 1, 1)).days)


def test_one_american_date_is_its_own_rows_problem(project, tmp_path):
    values, notes, _ = read(project, tmp_path, "seen", ["03/04/2024", "04/13/2024"])
    assert values[0] == day("2024-04-03")
    assert np.isnan(values[1])
    assert notes[0] == ""
    assert '"04/13/2024" has the month first' in notes[1]


def test_a_file_that_is_plainly_american_is_followed_with_a_remark(project, tmp_path):
    values, _, remarks = read(project, tmp_path, "seen", ["03/04/2024", "04/13/2024", "05/20/2024", "06/30/2024"])
    assert values == [day("2024-03-04"), day("2024-04-13"), day("2024-05-20"), day("2024-06-30")]
    assert "month first" in remarks[0]


def test_a_file_with_both_orders_of_days_raises_a_question(project, tmp_path):
    with pytest.raises(Unsettled, match="--day-first or --month-first"):
        read(project, tmp_path, "seen", ["03/04/2024", "04/13/2024", "05/20/2024", "25/06/2024"])


def test_a_block_of_american_dates_among_many_raises_a_question(project, tmp_path):
    with pytest.raises(Unsettled, match="--day-first or --month-first"):
        read(project, tmp_path, "seen", ["03/04/2024", *["04/13/2024"] * 6, *["25/06/2024"] * 60])


def test_an_explicit_option_wins_over_the_whole_file(project, tmp_path):
    american = ["03/04/2024", "04/13/2024", "05/20/2024", "06/30/2024"]
    assert read(project, tmp_path, "seen", american, day_first=True)[0][0] == day("2024-04-03")
    assert read(project, tmp_path, "seen", ["03/04/2024"], day_first=False)[0] == [day("2024-03-04")]
    assert read(project, tmp_path, "dose", ["2,500", "12,5", "13,5", "14,5"], decimal=".")[0][0] == 2500


def test_an_explicit_option_wins_in_training_too(tmp_path):
    table = {"seen": ["03/04/2024"] * 19 + ["04/13/2024"], "n": range(20), "y": ["a", "b"] * 10}
    project = nw.Project.from_data(write(tmp_path / "a.csv", table), "y", day_first=True)
    assert project.data.table.columns["seen"].values[0] == day("2024-04-03")


def test_one_decimal_comma_does_not_change_the_thousands(project, tmp_path):
    assert read(project, tmp_path, "dose", ["2,500", "1,800", "750", "120,5"])[0] == [2500, 1800, 750, 120.5]


def test_a_number_from_python_has_a_decimal_point_whatever_training_had(tmp_path):
    table = {"level": [f"{1 + n / 50:.2f}".replace(".", ",") for n in range(50)], "y": ["a", "b"] * 25}
    project = nw.Project.from_data(write(tmp_path / "a.csv", table), "y")
    asked = choices_from(decimal=",")
    assert project.take({"level": [1.234, "1,234"]}, asked).x[:, 0].tolist() == [1.234, 1.234]


def test_another_unit_is_converted_or_missing_and_never_taken_as_it_is(project, tmp_path):
    values, notes, _ = read(project, tmp_path, "weight", ["120 kg", "130 lb", "70000 g", "81", "170 cm"])
    assert values[:4] == pytest.approx([120, 58.967, 70, 81], abs=1e-3)
    assert np.isnan(values[4])
    assert [bool(note) for note in notes] == [False, True, True, False, True]


def test_a_row_of_units_under_the_header_counts(project, tmp_path):
    lines = [list(TIDY), ["date", "mg", "lb", "-", "%", "-", "-"], list((TIDY | {"weight": 154}).values())]
    (tmp_path / "new.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    assert project.take(tmp_path / "new.csv", Choices()).x[0, 2] == pytest.approx(69.853, abs=1e-3)


def test_a_unit_that_training_never_named_is_asked_about(project, tmp_path):
    with pytest.raises(Unsettled, match='"glucose" is in mmol/L here'):
        read(project, tmp_path, "glucose", ["5.5 mmol/L"])
    assert read(project, tmp_path, "glucose", ["5.5 mmol/L"], scale={"Glucose": 18})[0] == [99]
    assert np.isnan(read(project, tmp_path, "glucose", ["5.5 mmol/L", "100", "120"])[0][0])


def test_a_factor_leaves_alone_what_states_its_unit(project, tmp_path):
    assert read(project, tmp_path, "weight", ["35", "154 lb"], scale={"weight": 2})[0] == pytest.approx(
        [70, 69.853], 1e-4
    )
    assert np.isnan(read(project, tmp_path, "glucose", ["5", "6", "1 g/L"], scale={"glucose": 18})[0][2])


def test_a_column_that_cannot_be_read_is_not_scored_as_missing(project, tmp_path):
    with pytest.raises(nw.DataError, match='most of "weight" cannot be read as numbers'):
        read(project, tmp_path, "weight", ["186 pounds"] * 5)


@pytest.mark.parametrize(
    ("name", "trained", "cell", "value"),
    [
        ("weight_kg", [*range(60, 100), "150 lb", "160 lb"], "70 kg", 70),
        ("weight (kg)", range(60, 100), "154 lb", 69.853),
        ("dose_mg_per_kg", range(1, 41), "5 mg", None),
        ("rent_per_month", range(900, 1700, 20), "$1200", 1200),
        ("growth", [*np.linspace(0.01, 0.04, 92), *np.linspace(2, 2.4, 8)], "2%", 0.02),
        ("ratio", np.linspace(0, 2, 40), "55%", 0.55),
    ],
)
def test_a_columns_unit_comes_from_most_of_its_cells_or_plainly_from_its_name(tmp_path, name, trained, cell, value):
    table = {name: trained, "y": np.resize(["a", "b"], len(trained))}
    project = nw.Project.from_data(write(tmp_path / "a.csv", table), "y", use=name, read_as="rows")
    given = project.take({name: [cell, 50 if value is None else value]}, Choices()).x[0, 0]
    assert np.isnan(given) if value is None else given == pytest.approx(value, 1e-4)


@pytest.mark.parametrize(
    ("trained", "new"),
    [
        (np.resize([1, 2, 3], 90), np.resize([4, 5, 6], 30)),
        (np.arange(40), np.arange(40, 80)),
        (np.resize(np.arange(91), 400), np.resize(np.arange(16), 60)),
        (np.resize([2.5, 5, 10, 250, 500, 1000], 90), np.resize([2.5, 5, 10, 10, 250, 500, 1000], 70)),
        (np.exp(np.linspace(-2, 3.5, 400)).round(2), np.exp(np.linspace(2, 3.2, 40)).round(2)),
    ],
)
def test_a_count_that_moves_on_or_a_subgroup_raises_no_question(tmp_path, trained, new):
    table = {"v": trained, "y": np.random.default_rng(0).choice(["a", "b"], len(trained))}
    project = nw.Project.from_data(write(tmp_path / "a.csv", table), "y", use="v")
    assert len(project.predict({"v": new})["note"]) == len(new)


def test_percentages_and_fractions_each_become_what_training_had(project, tmp_path):
    assert read(project, tmp_path, "ef", ["0.65", "0.5", "55%"])[0] == pytest.approx([0.65, 0.5, 0.55])
    assert read(project, tmp_path, "uptake", ["65%", "50"])[0] == [65, 50]
    values, _, remarks = read(project, tmp_path, "uptake", ["0.65", "0.5"])
    assert values == pytest.approx([65, 50])
    assert "fractions" in remarks[0]
    assert read(project, tmp_path, "uptake", [*["0.65"] * 9, "72"])[0][-1] == 72


@pytest.mark.parametrize(("column", "factor"), [("glucose", 1 / 18), ("weight", 2.2046), ("dose", 1e-3), ("ef", 100)])
def test_a_column_on_another_scale_stops_the_scoring_until_it_is_answered(project, column, factor):
    usual = project.data.x[:60, project.model.preparation.column_names.index(column)]
    changed = rows_with(**{column: usual * factor})
    with pytest.raises(Unsettled, match=f'--scale "{column}=FACTOR"'):
        project.predict(changed)
    converted = project.predict(changed, scale={column: 1 / factor})
    np.testing.assert_allclose(converted[CHANCE], project.predict(rows_with(**{column: usual}))[CHANCE], atol=1e-5)


def test_a_few_rows_on_another_scale_get_notes(project, tmp_path):
    notes = read(project, tmp_path, "glucose", [5.5, 100, 9.1])[1]
    assert ["far outside" in note for note in notes] == [True, False, True]


@pytest.mark.parametrize("shape", ["lognormal", "counts", "sparse", "signed", "flag"])
def test_more_rows_of_the_same_kind_raise_no_question(tmp_path, shape):
    def draw(count):
        return {
            "lognormal": random.lognormal(5, 2, count).round(2),
            "counts": random.poisson(0.7, count),
            "sparse": (random.random(count) < 0.1) * random.lognormal(5, 1, count).round(2),
            "signed": random.normal(0, 1, count).round(2),
            "flag": random.integers(0, 2, count),
        }[shape]

    random = np.random.default_rng(1)
    table = {"v": draw(400), "w": random.random(400), "y": random.choice(["a", "b"], 400)}
    project = nw.Project.from_data(write(tmp_path / "a.csv", table), "y")
    for count in [5, 6, 10, 30, 100] * 10:
        assert len(project.predict({"v": draw(count), "w": random.random(count)})["note"]) == count


def test_a_row_with_no_values_does_not_stop_the_others(project):
    said = project.predict({name: [value, None] for name, value in TIDY.items()})
    assert said[CHANCE][0] == project.predict(TIDY)[CHANCE][0]
    assert np.isnan(said[CHANCE][1])
    assert (said["predicted_ill"][1], said["note"][1]) == ("", "not scored: it has no values")


def test_python_passes_on_a_remark_as_a_warning(project):
    with pytest.warns(nw.DataWarning, match="month first"):
        project.predict(rows_with(seen=["04/13/2024"]))


def test_the_terminal_asks_and_takes_the_answer(project, run, tmp_path):
    project.save(tmp_path / "p.nwire")
    write(tmp_path / "new.csv", rows_with(glucose=[4.5, 5.5, 6.1, 7, 9.4]))
    assert "times smaller" in run("predict p.nwire new.csv", 2).err
    assert run("predict p.nwire new.csv --scale glucose=18").out.count("\n") == 6
    assert "is not one of" in run("predict p.nwire new.csv --scale ward=18", 2).err


@pytest.mark.parametrize(("low", "high"), [(0.005, 0.07), (-0.2, 0.25), (0.6, 1.8)])
def test_percent_cells_score_as_their_csv_does(tmp_path, low, high):
    shares = np.random.default_rng(0).uniform(low, high, 60).round(3)
    table = {"rate": [f"{share:.1%}" for share in shares], "y": ["a", "b"] * 30}
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, table)
        sheet.write_column(1, 0, shares, book.add_format({"num_format": "0.0%"}))
        sheet.write_column(1, 1, table["y"])
    files = write(tmp_path / "a.csv", table), tmp_path / "a.xlsx", write(tmp_path / "b.csv", table | {"rate": shares})
    for trained in files:
        project = nw.Project.from_data(trained, "y", use="rate")
        for new in files:
            np.testing.assert_allclose(project.take(new, Choices()).x, project.data.x)


CELLS = {
    "seen": ["03/04/2024", "25/12/2023", "04/13/2024", "2024-02-30", "2024-05-06", "3 May 2024", "45400", "0001-01-01"],
    "dose": ["2,500", "750", "12,5", "1.250", "1.234,5", "1,234.5", "$900", '="800"', "1e3", "6:30"],
    "weight": ["120 kg", "130 lb", "70", "1,5 kg", "170 cm", "80KG", "heavy"],
    "ef": ["0.65", "55%", "0,4", "0.5%", "65"],
    "uptake": ["42%", "0.42", "42", "7 %"],
    "ward": ["East", "east ", "None", "NA", "+", "-", "7", "EU", "'-"],
    "glucose": ["110", "5.5", "5.5 mmol/L", "<3", "unknown", "999"],
}
A_ROW = st.fixed_dictionaries({name: st.sampled_from([*cells, ""]) for name, cells in CELLS.items()})


def scored(project, folder, rows, **options):
    """Each row's chance, and the columns that were remarked on. None if it asks a question."""
    path = write(folder / "new.csv", {name: [row[name] for row in rows] for name in rows[0]})
    try:
        sheet = project.sheet(path, **options)
    except nw.DataError as error:
        assert isinstance(error, Unsettled) or "cannot be read as" in str(error)  # noqa: PT017
        return None
    chances = dict(zip(sheet.columns["id"].to_pylist(), sheet.block(0, sheet.count)[-2], strict=True))
    return chances, [remark for remark in sheet.remarks if "as in training" not in remark]


@settings(max_examples=60)
@given(st.lists(A_ROW, min_size=2, max_size=7), st.data())
def test_other_rows_never_change_a_prediction_without_a_word(project, tmp_path_factory, rows, data):
    rows = [{"id": f"r{place}"} | row for place, row in enumerate([*rows, TIDY])]
    others = data.draw(st.permutations(rows[1:-1]))[: data.draw(st.integers(0, len(rows)))]
    fewer = data.draw(st.permutations([rows[0], rows[-1], *others]))
    options = data.draw(st.sampled_from([{}, {"day_first": True, "decimal": "."}]))
    folder = tmp_path_factory.getbasetemp()
    whole, part = scored(project, folder, rows, **options), scored(project, folder, fewer, **options)
    if whole and part and whole[1] == part[1]:
        assert part[0] == pytest.approx({name: whole[0][name] for name in part[0]}, abs=1e-6)


def sensor(recording, steps=12, unit="mmol/L", level=5.0):
    return [
        {"id": recording, "step": step, "glucose": f"{level + np.sin(step + level):.1f} {unit}", "posture": "lying"}
        for step in range(steps)
    ]


def as_columns(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


@pytest.fixture(scope="module")
def of_recordings(tmp_path_factory):
    rows = [
        row | {"posture": ["lying", "sitting"][row["step"] % 2], "ill": ["no", "yes"][recording % 2]}
        for recording in range(40)
        for row in sensor(recording, level=5 + 4 * (recording % 2) + recording / 40)
    ]
    path = write(tmp_path_factory.mktemp("data") / "a.csv", as_columns(rows))
    return nw.Project.from_data(path, "ill", group="id", read_as="recordings")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, ""),
        ({"glucose": "1.6 g/L"}, "is in g/L, where it was in mmol/L"),
        ({"glucose": "6000 µmol/L"}, "converted to mmol/L"),
        ({"glucose": "120"}, 'glucose "120" is far outside'),
        ({"glucose": "high"}, '"high" is not a number'),
        ({"glucose": ""}, "glucose is missing"),
        ({"posture": "kneeling"}, '"kneeling" was absent or rare'),
        ({"glucose": "", "posture": ""}, "not scored: it has no values"),
    ],
)
def test_a_recording_gets_the_notes_that_a_row_gets(of_recordings, change, words):
    said = of_recordings.predict(as_columns([row | change for row in sensor("a")] + sensor("b")))
    assert words in said["note"][0] if words else not said["note"][0]
    assert np.isnan(said[CHANCE][0]) == words.startswith("not scored")
    assert said["note"][-1] == ""


def test_recordings_whose_ids_look_alike_are_not_joined(of_recordings):
    alone = of_recordings.predict(as_columns(sensor("a")))[CHANCE][0]
    among = of_recordings.predict(as_columns(sensor("a") + sensor("NA", level=9) + sensor("A", level=9)))[CHANCE]
    assert among[0] == pytest.approx(alone, abs=1e-6)


def test_a_very_short_recording_gets_a_note(of_recordings):
    assert "it has 1 step, and those in training had 12" in of_recordings.predict(as_columns(sensor("a", 1)))["note"][0]


def test_recordings_on_another_scale_stop_the_scoring(of_recordings):
    rows = [row for recording in range(6) for row in sensor(recording, unit="", level=90 + recording)]
    with pytest.raises(Unsettled, match="times larger"):
        of_recordings.predict(as_columns(rows))


def test_a_recording_that_the_network_cannot_take_is_that_recordings_problem(of_recordings, tmp_path):
    of_recordings.save(tmp_path / "a.nwire")
    project = nw.Project.open(tmp_path / "a.nwire")
    network = nw.edits.remove(project.network, [node.id for node in project.network.nodes[1:-1]])
    network = nw.edits.add(nw.edits.remove(network, ["Output"]), nw.Flatten())
    project.network = nw.edits.connect(nw.edits.add(network, nw.Output()), "Input", "Flatten")
    project.network = nw.edits.connect(project.network, "Flatten", "Output")
    said = project.predict(as_columns(sensor("a") + sensor("b", 30)))
    assert said[CHANCE][0] == pytest.approx(project.predict(as_columns(sensor("a")))[CHANCE][0], abs=1e-6)
    assert said["note"][-1] == "not scored: it has 30 steps, and this network takes 12"


A_RECORDING = st.tuples(
    st.integers(1, 20),
    st.sampled_from(["mmol/L", "", "g/L", "µmol/L"]),
    st.sampled_from([4.0, 9.0, 2500.0]),
    st.sampled_from([{}, {"glucose": ""}, {"glucose": "1,250"}, {"glucose": "7,5"}, {"posture": "NA"}]),
)


@given(st.lists(A_RECORDING, min_size=2, max_size=4), st.data())
def test_other_recordings_never_change_a_prediction_without_a_word(of_recordings, tmp_path_factory, drawn, data):
    recordings = [
        [row | (change if row["step"] % 3 == 0 else {}) for row in sensor(f"r{place}", steps, unit, level)]
        for place, (steps, unit, level, change) in enumerate(drawn)
    ]
    every_row = data.draw(st.permutations([row for recording in recordings for row in recording]))
    folder = tmp_path_factory.getbasetemp()
    whole, alone = scored(of_recordings, folder, every_row), scored(of_recordings, folder, recordings[0])
    if whole and alone and whole[1] == alone[1]:
        assert alone[0]["r0"] == pytest.approx(whole[0]["r0"], abs=1e-5)


def test_a_series_gets_notes_and_questions_too(tmp_path):
    level = (10 + 3 * np.sin(np.arange(200) / 3)).round(2)
    project = nw.Project.from_data(write(tmp_path / "a.csv", {"day": range(200), "level": level}), "level", window=12)
    notes = project.predict({"day": range(40), "level": [*level[:20], 900, *level[21:39], ""]})["note"]
    assert [row for row, note in enumerate(notes) if '"900" is far outside' in note] == list(range(21, 33))
    assert notes[-1] == ""
    notes = project.predict({"day": [*range(20), *range(19, 39)], "level": level[:40]})["note"]
    assert [row for row, note in enumerate(notes) if "a later row is for the same step" in note] == [19]
    with pytest.raises(Unsettled, match="times larger"):
        project.predict({"day": range(40), "level": level[:40] * 18})


def test_one_bright_pixel_does_not_rescale_the_other_rows_of_pixels():
    pictures = np.random.default_rng(0).integers(0, 256, (40, 8, 8), np.uint8)
    project = nw.Project.from_arrays(pictures, np.arange(40) % 2, [nw.Dense(4)])
    dim = np.random.default_rng(1).integers(0, 17, (5, 64))
    bright = np.vstack([dim, np.full(64, 200)])
    with warnings.catch_warnings(action="ignore", category=nw.DataWarning):
        alone, among = (project.predict(dict(enumerate(rows.T))) for rows in (dim, bright))
    np.testing.assert_allclose(among["probability_label_1"][:5], alone["probability_label_1"], atol=1e-6)
    assert "far outside" in among["note"][5]
