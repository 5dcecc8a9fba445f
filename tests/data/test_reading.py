import csv
import datetime
import gzip
import io
import json
import zipfile

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import MESSY, found, reviewed

import neurowire as nw
from neurowire.data.choices import choices_from
from neurowire.data.tables import grid
from neurowire.project.drafts import review_file

EXPECTED = json.loads((MESSY / "expected.json").read_text("utf-8"))
CLEAN = (MESSY / "clean.csv").read_text().strip()
HEADER, *BODY = CLEAN.splitlines()


def read(path, **options):
    return review_file(path, choices_from(**options), guess_target=False)


def is_as_expected(review, expected=EXPECTED["clean.csv"]):
    summary = review.summary()
    assert summary["rows"] == expected["rows"]
    for column, wanted in zip(summary["columns"], expected["columns"], strict=True):
        assert (
            {key: column[key] for key in wanted} == pytest.approx(wanted)
            if "mean" in wanted
            else column.items() >= wanted.items()
        )
    return True


def accounts_for_every_line(review, count):
    cells = review.table.cells
    return sorted([*cells.lines, *review.choices.header, *(one.line for one in cells.skipped)]) == list(
        range(1, count + 1)
    )


@pytest.mark.parametrize("name", [name for name in EXPECTED if "columns" in EXPECTED[name]])
def test_each_messy_file_is_read_rightly(name):
    assert is_as_expected(read(MESSY / name), EXPECTED[name])


LAYOUTS = {
    "a title with commas": ["Ward audit, spring, 2024", "", HEADER, *BODY],
    "key and value lines": ["Report:,Audit", "Made:,2024-01-05", HEADER, *BODY],
    "comments": ["# exported", "# by, the, ward", HEADER, *BODY[:9], "# half way", *BODY[9:]],
    "groups above the names": ["Patient,,Lab,,,Visit,,", HEADER, *BODY],
    "units under the names": [HEADER, "years,kg/m2,mmol/L,$,%,,,", *BODY],
    "empty rows and columns": [
        "",
        *(f",{line},," for line in (HEADER, *BODY[:5])),
        "",
        ",,,,,,,,,,",
        *(f",{line},," for line in BODY[5:]),
    ],
    "the header again": [HEADER, *BODY[:20], HEADER, *BODY[20:]],
    "a subtotal": [HEADER, *BODY[:20], "Subtotal,,,1000,,,,", *BODY[20:], "Grand total,,,2000,,,,"],
    "an unnamed total": [HEADER, *BODY, ",,,545816.40,,,,"],
    "means and notes": [HEADER, *BODY, "Mean,29.3,8.8,11371,64,,,", "", "Source: the ward, 2024", "Rows,48"],
    "runs of spaces": [line.replace(",", "   ").rjust(90) for line in (HEADER, *BODY)],
    "bars": [line.replace(",", " | ") for line in (HEADER, *BODY)],
    "a hint for Excel": ["sep=;", *(line.replace(",", ";") for line in (HEADER, *BODY))],
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_table_is_found_and_every_line_is_accounted_for(name):
    review = reviewed("\n".join(LAYOUTS[name]))
    assert is_as_expected(review)
    assert accounts_for_every_line(review, len(LAYOUTS[name]))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,a,A\n1,2,3\n4,5,6", ["a", "a (2)", "A (3)"]),
        ("# of beds,item #\n1,2\n4,5", ["# of beds", "item #"]),
        ("who,dose\nAnn,pending\nBob,2\nCy,3\nDi,4", ["who", "dose"]),
        ("1.5,M\n2.5,F\n3.5,M", ["column 1", "column 2"]),
        ("yes,red\nno,red\nyes,blue", ["column 1", "column 2"]),
        ("answer,colour\nno,red\nyes,blue", ["answer", "colour"]),
        ("land,2019,2020\nA,1.5,2\nB,3,4", ["land", "2019", "2020"]),
        (
            ",Before,,After,\nid,bp,hr,bp,hr\n1,2,3,4,5\n6,7,8,9,1",
            ["id", "Before bp", "Before hr", "After bp", "After hr"],
        ),
        ('"a","b"\n"1",5,6\n"2",7,8', ["column 1", "a", "b"]),
    ],
)
def test_names(text, names):
    assert list(reviewed(text).table.columns) == names


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234,5", "-0,5", "12"], [1234.5, -0.5, 12]),
        (["1,234.5", "(20.50)", "−3"], [1234.5, -20.5, -3]),
        (["1 234,5", "1\xa0000", "2,5e3"], [1234.5, 1000, 2500]),
        (["12,34,567", "1'000", ".5"], [1234567, 1000, 0.5]),
        (["£5", "-£1,200.10", "£ 7"], [5, -1200.1, 7]),
        (["5,50 €", "1.200,00 €", "7 €"], [5.5, 1200, 7]),
        (["42%", "7.5 %", "0%"], [42, 7.5, 0]),
        (["72 kg", "80kg", "150 lb", "61 kg", "62 kg"], [72, 80, np.nan, 61, 62]),
        (["6:30", "1:15 PM", "12:00 am"], [6.5, 13.25, 0]),
        (["3", "<5", "unknown", "n/a", "#DIV/0!", "4"], [3, 5, *[np.nan] * 3, 4]),
    ],
)
def test_numbers(cells, numbers):
    column = reviewed("\n".join(["n\tvalue", *(f"{n}\t{cell}" for n, cell in enumerate(cells))])).table.columns["value"]
    np.testing.assert_allclose(column.values, numbers)


FORMATS = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d/%m/%Y",
    "%m/%d/%y",
    "%d.%m.%Y",
    "%d-%b-%y",
    "%d %B %Y",
    "%b %d, %Y",
    "%A, %B %d, %Y",
    "%Y%m%d",
]
FORMATS += ["%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%Y-%m-%d %H:%M:%S+01:00", "%d%b%Y"]


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=4)
@given(st.lists(st.datetimes(datetime.datetime(1970, 1, 1), datetime.datetime(2030, 1, 1)), min_size=3, max_size=9))
def test_dates_agree_with_strptime(form, moments):
    texts = [moment.strftime(form) for moment in (*moments, datetime.datetime(2020, 3, 25, 14, 5))]
    column = reviewed("\n".join(["n\twhen", *(f"{n}\t{text}" for n, text in enumerate(texts))])).table.columns["when"]
    days = [
        (datetime.datetime.strptime(text, form) - datetime.datetime(1970, 1, 1)) / datetime.timedelta(1)
        for text in texts
    ]
    np.testing.assert_allclose(column.values, days, atol=1e-6, rtol=0)


@pytest.mark.parametrize(
    ("text", "option", "value"),
    [
        ("01/02/2024", {"day_first": True}, 19754),
        ("01/02/2024", {"day_first": False}, 19724),
        ("1.234", {"decimal": ","}, 1234),
    ],
)
def test_what_is_truly_ambiguous_names_the_option_that_settles_it(text, option, value):
    table = f"n;v\n1;{text}\n2;{text}"
    assert text in reviewed(table).findings[0].message or text in found(reviewed(table), "ambiguous")["v"].message
    assert "--" + next(iter(option)).replace("_", "-") in found(reviewed(table), "ambiguous")["v"].option
    assert reviewed(table, **option).table.columns["v"].values[0] == value
    assert not found(reviewed(table, **option), "ambiguous")


def test_a_line_with_too_many_cells_is_reported_and_not_shifted():
    review = reviewed("\n".join([HEADER, *BODY[:7], BODY[7].replace(",", ",1,", 1), *BODY[8:]]))
    assert review.summary()["skipped"] == [{"line": 9, "why": "it has 9 cells, where the table has 8"}]
    assert found(review, "skipped-lines")


def test_a_quotation_that_never_closes_is_named():
    with pytest.raises(nw.DataError, match="line 4 has a quotation mark"):
        reviewed("\n".join([HEADER, *BODY[:2], BODY[2].replace("North", '"North'), *BODY[3:]]))


def test_two_tables_in_one_file_are_offered():
    text = "\n".join([HEADER, *BODY, "", "ward,beds,a,b,c", "7,10,1,1,1", "8,12,1,2,1", "9,9,2,1,1"])
    blocker = reviewed(text).blocker
    assert "--lines 2-49 or --lines 51-54" in blocker.for_a_terminal
    assert is_as_expected(reviewed(text, lines=(2, 49)))
    assert list(reviewed(text, lines=(51, 54)).table.columns) == ["ward", "beds", "a", "b", "c"]


def test_a_category_called_average_or_none_is_kept():
    review = reviewed("rating,drug,score\nGood,None,1\nAverage,aspirin,2\nPoor,None,3\nAverage,aspirin,4")
    assert len(review.table) == 4
    assert review.table.columns["drug"].missing == 0


def test_gzip_and_ods(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert is_as_expected(read(tmp_path / "a.csv.gz"))
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, line.split(',')))}</table:table-row>" for line in (HEADER, *BODY)
    )
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            (
                f"<office:document-content {spaces}><office:body><office:spreadsheet><table:table "
                f'table:name="A">{rows}</table:table></office:spreadsheet></office:body></office:document-content>'
            ),
        )
    assert is_as_expected(read(tmp_path / "a.ods"))


def test_a_cell_merged_down_a_workbook_fills_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["ward", "beds"])
        sheet.merge_range(1, 0, 3, 0, "East")
        sheet.write_column(1, 1, [1, 2, 3])
    assert read(tmp_path / "a.xlsx").table.columns["ward"].missing == 0


def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "MOST_CELLS", 100)
    with pytest.raises(nw.DataError, match="limit is 100 cells"):
        reviewed(CLEAN)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(nw.DataError, match="1 GB"):
        read(tmp_path / "huge.csv")


CELLS = st.sampled_from(
    [
        "",
        " ",
        "1",
        "2.5",
        "-3",
        "1,5",
        "x",
        "y z",
        "NA",
        "Total",
        "2024-01-31",
        "1/2/2024",
        "#",
        "007",
        '"',
        "é",
        "1e999",
    ]
)


@settings(max_examples=150)
@given(st.lists(st.lists(CELLS, max_size=5), max_size=14), st.sampled_from(",;\t "), st.booleans())
def test_any_grid_is_refused_clearly_or_has_every_line_accounted_for(rows, separator, with_a_target):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(rows)
    try:
        review = reviewed(file.getvalue(), target=["1"] * with_a_target)
    except nw.DataError:
        return
    assert accounts_for_every_line(review, len(rows)) or '"' in file.getvalue()
    json.dumps(review.summary(), allow_nan=False)
