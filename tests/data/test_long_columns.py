"""The quicker ways through a long file or column give what the plain ways do."""

import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurowire.data.choices import Choices
from neurowire.data.tables import texts
from neurowire.data.tables.columns.dates import read_dates
from neurowire.data.tables.files import text


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_file_that_is_read_in_pieces_keeps_every_row_on_its_own_line(monkeypatch, end):
    monkeypatch.setattr(text, "_BLOCK", 256)
    rows = [[f"{row}", "é"] if row % 7 == 0 or 100 < row < 130 else [f"{row}", "a", "b"] for row in range(300)]
    grid = text.read_text(end.join(map(",".join, rows)).encode(), "utf-8", Choices(separator=","))
    assert grid.rows(np.arange(300)) == [(*row, "")[:3] for row in rows]
    assert grid.widths.tolist() == list(map(len, rows))
    assert grid.lines.tolist() == list(range(1, 301))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("09a/: \t\xa0é", max_size=3), max_size=5), st.integers(0, 2))
def test_spaces_and_last_digits_are_found_in_any_slice_of_a_column(cells, start):
    column = pa.array(cells, pa.string())[start:]
    cells = cells[start:]
    assert texts.stripped(column).to_pylist() == [cell.strip() for cell in cells]
    assert texts.are_filled(column).tolist() == list(map(bool, cells))
    assert texts.ends_in_a_digit(column).tolist() == [cell[-1:].isdigit() for cell in cells]


@pytest.mark.parametrize("zone", ["Z", "+01:00", " -0530", ".000Z", " UTC"])
def test_a_column_of_iso_times_keeps_its_own_clock_whatever_the_zone(zone):
    day = (datetime.date(2024, 3, 1) - datetime.date(1970, 1, 1)).days
    cells = pa.array([f"2024-03-01T18:00:00{zone}", "2024-03-02"] * 3)
    assert read_dates(cells, day_first=False).tolist() == [day + 0.75, day + 1] * 3
