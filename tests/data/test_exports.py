"""The files that survey tools, hospitals and statistics programs write."""

import datetime
import gzip
import io
import sqlite3
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
import xlsxwriter
from tables import found, patients, reviewed, spss, write

import neurowire as nw
from neurowire.data.choices import Choices, choices_from
from neurowire.data.tables.table import read_cells
from neurowire.project import intake
from neurowire.project.drafts import Draft, review_file

ANSWERS = [(20 + row, ["Good", "Poor", "Fair"][row % 3], ["Yes", "No"][row % 2]) for row in range(30)]


def lines(rows, separator=","):
    return "\n".join(separator.join(map(str, row)) for row in rows) + "\n"


def texts(review):
    cells = review.table.cells
    return {name: column.to_pylist() for name, column in zip(cells.names, cells.columns, strict=True)}


def read(path, **options):
    return review_file(path, choices_from(**options), guess_target=False)


def inputs(project, given):
    """What the network would be given to score."""
    return intake.take(given, project.model, project.source.reference.choices, Choices()).x.tolist()


def saved_and_opened(project, folder):
    project.save(folder / "p.nwire")
    return nw.Project.open(folder / "p.nwire")


CODES = "Q1,Q2,Q3\nHow old are you?,How is the canteen?,Would you come back?\n"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{number}""}}"' for number in (1, 2, 3)) + "\n"


@pytest.mark.parametrize("header", [CODES, CODES + IMPORT_IDS])
@pytest.mark.parametrize("target", ["Q3", "would you come back?"])
def test_a_qualtrics_question_is_named_by_its_code_and_found_by_its_text(header, target):
    review = reviewed(header + lines(ANSWERS), target=target)
    assert list(review.table.columns) == ["Q1", "Q2", "Q3"]
    assert len(review.table) == 30
    assert review.choices.targets == ("Q3",)


def test_a_name_that_starts_with_a_code_is_found_by_either_half():
    text = "Q1. Age,Q10. Canteen,Q3: Again?\n" + lines(ANSWERS)
    assert reviewed(text, target="q3", ignore="Canteen").choices.inputs == ["Q1. Age"]


def test_a_first_row_that_asks_a_question_is_still_a_row():
    rows = [(f"Where is room {row}?", f"On floor {row} of the house", ["easy", "hard"][row % 2]) for row in range(20)]
    assert len(reviewed("q,a,level\n" + lines(rows)).table) == 20


def test_a_network_that_knows_the_questions_by_their_text_scores_a_file_with_codes(tmp_path):
    (tmp_path / "old.csv").write_text(CODES.split("\n", 1)[1] + lines(ANSWERS))
    (tmp_path / "new.csv").write_text(CODES + IMPORT_IDS + lines(ANSWERS))
    project = nw.Project.from_data(tmp_path / "old.csv", target="Would you come back?")
    assert inputs(project, tmp_path / "new.csv") == inputs(project, tmp_path / "old.csv")


def test_surveymonkey_s_second_line_names_options_whose_ticks_become_yes_and_no():
    header = "Respondent ID,Which pets?,,Happy?\n,Cat,Dog,Response\n"
    rows = [(100 + row, "Cat" if row % 2 else "", "" if row % 3 else "Dog", ANSWERS[row][2]) for row in range(12)]
    columns = texts(reviewed(header + lines(rows)))
    assert list(columns) == ["Respondent ID", "Which pets? Cat", "Which pets? Dog", "Happy?"]
    assert columns["Which pets? Dog"][:4] == ["yes", "no", "no", "yes"]


def test_response_as_an_answer_is_not_a_header():
    rows = [(row, ["Response", "None"][row % 2], 50 + row) for row in range(12)]
    assert len(reviewed("id,tumour,age\n" + lines(rows)).table) == 12


@pytest.mark.parametrize("body", [ANSWERS, [row[1:] for row in ANSWERS]])
def test_a_row_of_dashes_under_the_header_is_a_row_of_units(body):
    width = len(body[0])
    review = reviewed(lines([["age", "food", "again"][-width:], ["-"] * width, *body]))
    assert review.choices.header == (1, 2)
    assert len(review.table) == 30


def forms():
    rows = ["record_id,redcap_repeat_instrument,redcap_repeat_instance,age,pulse,ill"]
    for subject in range(30):
        rows.append(f"{subject},,,{40 + subject % 11},,{subject % 2}")
        rows += [f"{subject},vitals,{visit + 1},,{60 + subject % 9 + 7 * visit}," for visit in range(1 + subject % 3)]
    return "\n".join(rows)


@pytest.mark.parametrize(("join", "pulses"), [(None, ["60", "61", "62"]), ("last", ["60", "68", "76"])])
def test_a_subject_s_rows_are_joined(join, pulses):
    review = reviewed(forms(), target="ill", join=join)
    assert len(review.table) == 30
    assert texts(review)["pulse"][:3] == pulses
    assert review.choices.inputs == ["age", "pulse"]
    assert found(review, "split-subjects")["record_id"].is_handled


def test_a_target_that_is_measured_again_and_again_keeps_its_rows():
    columns = texts(reviewed(forms(), target="pulse"))
    assert columns["pulse"][:5] == ["", "60", "", "61", "68"]
    assert columns["age"][:5] == ["40", "40", "41", "41", "41"]


def test_repeated_measurements_are_not_joined():
    rows = [(row // 3, 60 + row, "" if row % 3 < 2 else row % 2) for row in range(90)]
    review = reviewed("patient_id,pulse,ill\n" + lines(rows), target="ill")
    assert len(review.table) == 90
    assert not found(review, "split-subjects")


def test_a_project_joins_its_own_file_and_a_new_one_in_the_same_way(tmp_path):
    (tmp_path / "forms.csv").write_text(forms())
    project = saved_and_opened(nw.Project.from_data(tmp_path / "forms.csv", target="ill", join="last"), tmp_path)
    assert project.data.x[2].tolist() == [42, 76]
    assert inputs(project, tmp_path / "forms.csv") == project.data.x.tolist()


ARFF = """% a comment
@RELATION 'the trial'
@attribute 'leaf size' REAL
@attribute bed {1, 2, 3}
@attribute note{'it\\'s, dry',wet}
@data
1.250, 2, 'it\\'s, dry' % a remark
?,3,wet,{2}
{0 7.5, 2 wet}
{1 2}
1,2
"""


def test_an_arff_file_is_read_as_it_declares():
    review = reviewed(ARFF)
    assert texts(review) == {
        "leaf size": ["1.250", "", "7.5", "0"],
        "bed": ["2", "3", "1", "2"],
        "note": ["it's, dry", "wet", "wet", "it's, dry"],
    }
    assert [column.kind for column in review.table.columns.values()] == ["number", "category", "category"]
    assert [one.line for one in review.table.cells.skipped] == [11]


@pytest.mark.parametrize(
    "header",
    ["fate\tbed\tsize\tweek\nlived died\td\tcontinuous\tc\nclass\t\t\tmeta\n", "cD#fate\tD#bed\tC#size\tmC#week\n"],
)
def test_orange_s_types_and_roles_are_followed(header):
    rows = [(["lived", "died"][row % 2], row % 3, row * 1.5, row % 7) for row in range(30)]
    review = Draft("a table", None, header + lines(rows, "\t")).review(Choices())
    assert review.choices.targets == ("fate",)
    assert review.choices.inputs == ["bed", "size"]
    assert review.table.columns["bed"].kind == "category"
    assert len(review.table) == 30


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["'a, b'", "'O'Neil'", "'it''s'", " 'say \"x\"'", "''"], ["a, b", "O'Neil", "it's", 'say "x"', ""]),
        (["'t Hooft", "James'", "O'Neil", "'s Gravenhage"], ["'t Hooft", "James'", "O'Neil", "'s Gravenhage"]),
        (["\"so, 'yes', then\"", "no"], ["so, 'yes', then", "no"]),
    ],
)
def test_single_quotes_around_cells_go_and_apostrophes_stay(cells, meant):
    text = "size,name,age\n" + lines((row, cell, 30) for row, cell in enumerate(cells))
    assert texts(reviewed(text))["name"] == meant


NUMBER = 5  # SPSS's formats
DATE = 20
SEEN = (datetime.date(2024, 3, 5) - datetime.date(1582, 10, 14)).total_seconds()
VARIABLES = [
    ("SEX", NUMBER, (9,), {1: "Male", 2: "Female", 9: "Unsaid"}),
    ("PAIN", NUMBER, (), {1: "Mild", 5: "Severe", 8: "Refused"}),
    ("AGE", NUMBER, range(900, 999), {}),
    ("SEEN", DATE, (), {}),
]
CASES = [(9, 8, 950, SEEN), *((1 + row % 2, 1 + row % 5, 30 + row, SEEN) for row in range(30))]


def test_an_spss_file_gives_its_labels_its_missing_codes_and_its_dates(tmp_path):
    (file := tmp_path / "a.sav").write_bytes(spss(VARIABLES, CASES))
    assert {name: cells[:3] for name, cells in texts(read(file)).items()} == {
        "SEX": ["", "Male", "Female"],
        "PAIN": ["", "1", "2"],
        "AGE": ["", "30", "31"],
        "SEEN": ["2024-03-05"] * 3,
    }
    draft = Draft("a.sav", file)
    draft.review(Choices())
    assert texts(draft.review(choices_from(kind={"sex": "number"})))["SEX"][:3] == ["", "1", "2"]


def test_a_scale_stays_numbers_in_a_new_file_that_has_only_its_labelled_ends(tmp_path):
    (tmp_path / "a.sav").write_bytes(spss(VARIABLES, CASES))
    (tmp_path / "new.sav").write_bytes(spss(VARIABLES, [(1, 5, 40, SEEN)]))
    project = saved_and_opened(nw.Project.from_data(tmp_path / "a.sav", target="age"), tmp_path)
    assert len(project.data.x) == 31
    assert inputs(project, tmp_path / "new.sav") == inputs(project, {"SEX": ["Male"], "PAIN": [5]})


def test_a_damaged_spss_file_is_refused():
    with pytest.raises(nw.DataError, match="this SPSS file cannot be read"):
        read_cells(spss(VARIABLES, CASES)[:300], Choices())


def on_its_side(columns):
    return lines([name, *values] for name, values in columns.items())


def test_a_table_on_its_side_is_asked_about_and_turned():
    columns = patients(40)
    review = reviewed(on_its_side(columns))
    question = found(review, "sideways")[None]
    assert question.blocks
    turned = Draft("a table", None, on_its_side(columns)).review(question.fixes["Turn it"](Choices()))
    assert texts(turned)["ward"] == list(columns["ward"])


def test_a_target_down_the_side_turns_the_table_for_good(tmp_path):
    columns = patients(40)
    (file := tmp_path / "across.csv").write_text(on_its_side(columns))
    project = saved_and_opened(nw.Project.from_data(file, target="ill"), tmp_path)
    assert project.data.x[:, 0].tolist() == columns["age"].tolist()
    assert inputs(project, file) == inputs(project, write(tmp_path / "upright.csv", columns))


def test_a_wide_table_with_a_header_of_two_lines_is_not_on_its_side():
    header = "year," + ",".join(str(2010 + place // 2) for place in range(16)) + "\nsex" + ",male,female" * 8 + "\n"
    rows = [(town, *range(place, place + 16)) for place, town in enumerate(["Ayr", "Bath", "Cork", "Derby"])]
    assert not found(reviewed(header + lines(rows)), "sideways")


@pytest.mark.parametrize("gap", [[""], []])
def test_tables_side_by_side_are_asked_about_and_can_be_stacked(gap, tmp_path):
    names = ["age", "food", "again"]
    right = ANSWERS[20:] + [("", "", "")] * 10
    text = lines([names + gap + names, *([*a, *gap, *b] for a, b in zip(ANSWERS[:20], right, strict=True))])
    assert found(reviewed(text), "side-by-side")[None].blocks
    assert len(reviewed(text, side_by_side=2).table) == 10
    (file := tmp_path / "two.csv").write_text(text)
    project = saved_and_opened(nw.Project.from_data(file, target="again", side_by_side="stack"), tmp_path)
    assert project.data.x[:, 0].tolist() == list(range(20, 50))


def test_hidden_rows_are_reported_and_can_be_left_out(tmp_path):
    with xlsxwriter.Workbook(file := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for place, row in enumerate([("age", "food", "again"), *ANSWERS]):
            sheet.write_row(place, 0, row)
            sheet.set_row(place, options={"hidden": place in (2, 3)})
    assert "2 rows, from line 3" in found(read(file), "hidden-rows")[None].message
    assert texts(read(file, skip_hidden=True))["age"][:2] == ["20", "23"]


def test_formulas_with_no_saved_value_are_named_as_the_cause_of_an_empty_column(tmp_path):
    book = openpyxl.Workbook()
    for row in [("age", "food", "again", "months"), *((*one, f"=12*A{n}") for n, one in enumerate(ANSWERS, 2))]:
        book.active.append(row)
    book.save(file := tmp_path / "a.xlsx")
    assert list(found(read(file), "unsaved-formulas")) == ["months"]
    with pytest.raises(nw.DataError, match="its formulas have no saved value"):
        nw.Project.from_data(file, target="months")


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("big5", ["台北", "高雄", "臺中"]),
        ("mac_roman", ["Zürich", "Köln", "München"]),
        ("cp1252", ["Zürich", "Köln", "München"]),
        ("cp1254", ["İstanbul", "Şanlıurfa", "Muğla"]),  # noqa: RUF001
        ("cp1253", ["Αθήνα", "Θεσσαλονίκη", "Πάτρα"]),
        ("cp949", ["서울", "부산", "대구"]),
    ],
)
def test_text_in_an_older_encoding_keeps_its_letters(encoding, towns):
    content = ("town,age\n" + lines((towns[row % 3], 20 + row) for row in range(30))).encode(encoding)
    assert read_cells(content, Choices()).columns[0].to_pylist()[:3] == towns


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_a_long_file_is_kept(encoding):
    content = ("town,age\n" + "Bern,30\n" * 200_000 + "Zürich,41\nGenève,52\n").encode(encoding)
    assert read_cells(content, Choices()).columns[0].to_pylist()[-2:] == ["Zürich", "Genève"]


def zipped(*names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "<a/>")
    return file.getvalue()


def written_by(write_table):
    write_table(pa.table({"age": [1, 2]}), file := io.BytesIO())
    return file.getvalue()


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table patients (age)")
    return connection.serialize()


OTHER_FORMATS = {
    "Parquet": lambda: written_by(pa.parquet.write_table),
    "Feather": lambda: written_by(pa.feather.write_feather),
    "SQLite": database,
    "JSON": lambda: '[\n {"age": 1}]'.encode("utf-16"),
    "XML": lambda: b"<rows>\n<row age='1'/></rows>",
    "HTML": lambda: b"<!DOCTYPE html><table><tr><td>1</td></tr></table>",
    "PDF": lambda: b"%PDF-1.4\n1 0 obj",
    "Word": lambda: zipped("[Content_Types].xml", "word/document.xml"),
    "Numbers": lambda: zipped("Index/Document.iwa"),
    "Access": lambda: b"\0\1\0\0Standard ACE DB\0" + bytes(99),
    "rds": lambda: gzip.compress(b"X\n\0\0\0\3" + bytes(99)),
    "RData": lambda: gzip.compress(b"RDX3\nX\n" + bytes(99)),
    "MATLAB": lambda: b"MATLAB 5.0 MAT-file" + bytes(99),
    "HDF5": lambda: b"\x89HDF\r\n\x1a\n" + bytes(99),
}


@pytest.mark.parametrize("name", OTHER_FORMATS)
def test_another_format_is_refused_by_its_name(name, tmp_path):
    (file := tmp_path / "data.csv").write_bytes(OTHER_FORMATS[name]())
    with pytest.raises(nw.DataError, match=rf"it is [^.]*\.?{name}.*does not read\. \w+"):
        read(file)
