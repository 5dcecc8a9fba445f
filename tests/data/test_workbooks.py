"""A workbook's cells are read as they are shown, and written back as what they were."""

import datetime
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from tables import patients, reviewed, write

import neurowire as nw
from neurowire.data.choices import Choices
from neurowire.data.tables.table import read_cells

SHOWN = {"rate": ["42%", "7%", "125.5%"], "zip": ["00501", "02134", "90210"], "plain": ["0.42", "0.07", "1.255"]}
SHARES, CODES = [0.42, 0.07, 1.255], [501, 2134, 90210]


def cells_in(path):
    cells = read_cells(path.read_bytes(), Choices())
    return {name: texts.to_pylist() for name, texts in zip(cells.names, cells.columns, strict=True)}


@pytest.mark.parametrize("code", ["0%", "0.00%", "0.0%;[Red]-0.0%", "#,##0.0\\ %"])
def test_an_xlsx_shows_percentages_and_leading_zeros(tmp_path, code):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("rates")
    for row in [
        [],
        ["", *SHOWN],
        *(["", share, zip_code, share] for share, zip_code in zip(SHARES, CODES, strict=True)),
    ]:
        sheet.append(row)
    for _, rate, zip_code, plain in sheet.iter_rows(min_row=3):
        rate.number_format, zip_code.number_format, plain.number_format = code, "00000", '0.0"%"'
    book.save(tmp_path / "a.xlsx")
    assert cells_in(tmp_path / "a.xlsx") == SHOWN


def test_an_xls_does_too():
    assert cells_in(Path(__file__).with_name("formats.xls")) == SHOWN


def test_an_ods_shows_percentages_in_repeated_rows_and_cells(tmp_path):
    name = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="{}" office:value="0.42" table:number-columns-repeated="2"/>'
    rows = (
        f"<table:table-row>{''.join(map(name.format, 'abcd'))}</table:table-row>"
        f'<table:table-row table:number-rows-repeated="2">{number.format("float")}{number.format("percentage")}'
        "</table:table-row>"
    )
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet><table:table "
            f'table:name="A">{rows}</table:table></office:spreadsheet></office:body></office:document-content>',
        )
    assert cells_in(tmp_path / "a.ods") == {"a": ["0.42"] * 2, "b": ["0.42"] * 2, "c": ["42%"] * 2, "d": ["42%"] * 2}


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["0.65", "0.5", "0.4", "55%"], [0.65, 0.5, 0.4, 0.55]),
        (["65%", "50%", "40%", "0.55"], [65, 50, 40, 55]),
        (["65%", "50%", "40%", "55"], [65, 50, 40, 55]),
    ],
)
def test_a_column_that_mixes_fractions_and_percentages_is_on_one_scale(cells, numbers):
    np.testing.assert_allclose(reviewed({"n": range(4), "share": cells}).table.columns["share"].values, numbers)


def test_a_scored_workbook_keeps_what_its_cells_were(tmp_path):
    given = {
        "day": (datetime.datetime(2024, 1, 31), "dd/mm/yyyy"),
        "stamp": (datetime.datetime(2024, 1, 31, 13, 5, 7), "yyyy-mm-dd hh:mm:ss"),
        "time": (datetime.time(9, 20), "hh:mm"),
        "wait": (datetime.timedelta(hours=33, minutes=36), "[h]:mm"),
        "smokes": (True, ""),
        "share": (0.425, "0.0%"),
        "third": (0.333333333333333, ""),
        "tiny": (1e-7, ""),
        "code": ("007", ""),
        "glucose": (7.25, ""),
    }
    with xlsxwriter.Workbook(tmp_path / "new.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [*given, "card"])
        for row in (1, 2):
            for place, (value, code) in enumerate(given.values()):
                sheet.write(row, place, value, book.add_format({"num_format": code}))
            sheet.write(row, len(given), 4000123412341230 + row)
    table = {name: patients()[name] for name in ("glucose", "ill")}
    nw.Project.from_data(write(tmp_path / "a.csv", table), "ill").sheet(tmp_path / "new.xlsx").save(tmp_path / "b.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "b.xlsx").active.iter_rows(min_row=2, values_only=True))
    assert [(type(cell), cell) for cell in rows[0][: len(given)]] == [
        (type(value), value) for value, _ in given.values()
    ]
    assert [row[len(given)] for row in rows] == ["4000123412341231", "4000123412341232"]


def test_a_point_between_thousands_does_not_become_a_decimal_point_in_a_scored_workbook(tmp_path):
    table = {name: patients()[name] for name in ("glucose", "ill")}
    (tmp_path / "new.csv").write_text("glucose;cost\n7,25;2.851\n6,5;1.200,50\n")
    nw.Project.from_data(write(tmp_path / "a.csv", table), "ill").sheet(tmp_path / "new.csv").save(tmp_path / "b.xlsx")
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").active["B2"].value == "2.851"
