"""Tables saved as text: CSV, TSV, and columns set apart by spaces."""

import csv
import io
import itertools
import re
from collections import Counter
from typing import Any

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.tables.grid import CellGrid, Texts, require_room
from neurowire.errors import DataError

ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp932",
    "gb18030",
)
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SAMPLE_BYTES = 2**18
_BLOCK = 2**22
_MOST_GAPS = 2**28  # bytes
_NUMBERS_BETWEEN_SPACES = re.compile(r"(?:^|\s)[-+]?[\d.,]+(?:e[-+]?\d+)?(?=\s|$)", re.IGNORECASE)


def read_text(content: bytes, choices: Choices) -> CellGrid:
    if not content:
        raise DataError("it is empty.")
    encoding = (
        choices.encoding or chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS)["encoding"]
    )
    if not encoding:
        raise DataError("it is not a table. Tables are CSV, TSV or text files, or xlsx, xls or ods workbooks.")
    encoding = "utf-8" if encoding == "ascii" else encoding.lower()
    try:
        if encoding != "utf-8" or choices.encoding:  # chardet has checked what it calls UTF-8
            content = content.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise DataError(f'there is no encoding called "{encoding}". Some are: {", ".join(ENCODINGS)}.') from None
    except UnicodeError:
        raise DataError(f"it is not {encoding} text. Choose another encoding (--encoding).") from None
    content = content.replace(b"\0", b"")
    if re.match(rb'\s*(<(!doctype|html|\?xml|table)|\[?\s*\{\s*")', content[:200], re.IGNORECASE):
        raise DataError("it is HTML, XML or JSON. Open it in a spreadsheet, and save it as xlsx or CSV.")
    separator = choices.separator or _separator(_sample(content))
    if separator == " ":
        content = _with_single_spaces(content)
    return CellGrid(*_parse(content, separator), {"encoding": encoding, "separator": separator})


def _sample(content: bytes) -> list[str]:
    """Whole lines from the top."""
    lines = content[:_SAMPLE_BYTES].splitlines()[: -1 if len(content) > _SAMPLE_BYTES else None]
    return [line.decode(errors="replace") for line in lines if line.strip()][:200]


def _separator(lines: list[str]) -> str:
    lines = [line for line in lines if not line.startswith("#")] or lines
    few = lines[: max(30, 4000 * len(lines) // max(1, sum(map(len, lines))))]
    dialect = clevercsv.Detector().detect("\n".join(few), delimiters=",;\t|") if few else None
    separator = (dialect and dialect.delimiter) or ""
    # CleverCSV takes each space for a separator, and so cannot see columns that runs of them line up.
    rows = _split(few, separator) if separator else [[line] for line in few]
    spaced = sum(any(len(cell.split()) > 1 and _NUMBERS_BETWEEN_SPACES.search(cell) for cell in row) for row in rows)
    widths = Counter(map(len, _split([" ".join(line.split()) for line in few], " ")))
    width, agreeing = (widths.most_common(1) or [(0, 0)])[0]
    usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    header_agrees = bool(few) and len(_split([" ".join(few[0].split())], " ")[0]) == width
    numbers = sum(len(_NUMBERS_BETWEEN_SPACES.findall(line)) > 1 for line in few)
    is_spaced = width > usual and min(spaced, agreeing) > 0.7 * len(few)
    if is_spaced and (not separator or (numbers > 0.7 * len(few) and header_agrees)):
        return " "
    return separator or ("\t" if any("," in line for line in few) else ",")  # one column, perhaps of decimal commas


def _split(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator))
    except csv.Error:
        raise DataError(
            'it has a cell of over 131,072 letters. Look for a quotation mark (") with no partner.'
        ) from None


def _with_single_spaces(content: bytes) -> bytes:
    """Each run of spaces and tabs becomes one space, or none at either end of a line."""
    kept = []
    file = io.BytesIO(content)
    while block := file.read(_BLOCK) + file.readline():
        text = np.frombuffer(block.replace(b"\t", b" ") + b"\n", np.uint8)
        blank = text == ord(" ")
        end = (text == ord("\n")) | (text == ord("\r"))
        text = text[~(blank & np.roll(blank | end, 1))]
        kept.append(text[~((text == ord(" ")) & np.isin(np.roll(text, -1), (ord("\n"), ord("\r"))))][:-1].tobytes())
    return b"".join(kept)


def pool_for(columns: int, size: int) -> pa.MemoryPool:
    """The allocator with which to read a CSV file of so many columns and bytes.

    Arrow asks for a whole block's room for each column, and then gives most of it back. The system's allocator does not
    use those gaps again, and with thousands of columns they come to gigabytes of address space.
    """
    return pa.mimalloc_memory_pool() if columns * min(size, _BLOCK) > _MOST_GAPS else pa.default_memory_pool()


def _parse(content: bytes, separator: str) -> tuple[list[Texts], Array, Array]:
    """Arrow reads the rows of the usual width, and hands over the others, which are then put back among them."""
    sampled = Counter(len(row) for row in _split(_sample(content), separator))
    usual = max(sampled, key=lambda width: (width > 1, sampled[width], width), default=0)
    if not usual:
        raise DataError("it is empty.")
    line_count = (content.count(b"\n") or content.count(b"\r")) + (not content.endswith((b"\n", b"\r")))
    require_room(line_count, usual)
    odd: dict[int, str] = {}

    def keep(row: Any) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    names = [str(place) for place in range(usual)]
    batches = []
    done = 0
    pool = pool_for(usual, len(content))
    try:
        for batch in pa.csv.open_csv(
            pa.BufferReader(content),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK),
            pa.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=keep
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            memory_pool=pool,
        ):
            batches.append(batch)
            waiting.report((done := done + batch.num_rows) / line_count)
    except pa.ArrowInvalid:
        raise DataError(
            f'a row after line {done + len(odd):,} never ends. Look for a quotation mark (") with no partner.'
        ) from None
    columns = pa.Table.from_batches(batches, pa.schema(dict.fromkeys(names, pa.string()))).columns
    batches.clear()
    for place in range(usual):  # one at a time, to spare memory
        columns[place] = columns[place].combine_chunks()
    pool.release_unused()
    widths = np.full(done + len(odd), usual)
    if odd:
        columns = _put_back(columns, dict(zip(odd, _split(list(odd.values()), separator), strict=True)), widths)
    lines = np.arange(1, len(widths) + 1)
    if line_count > len(widths):
        lines[1:] += np.cumsum(_line_breaks(columns, separator))[:-1]
    return columns, lines, widths


def _put_back(columns: list[Texts], odd: dict[int, list[str]], widths: Array) -> list[Texts]:
    usual = len(columns)
    places = np.array(list(odd))
    for cells in odd.values():
        while len(cells) > usual and not cells[-1].strip():
            cells.pop()
    widths[places] = [len(cells) for cells in odd.values()]
    width = max(usual, widths[:250].max())  # a header may be wider than its rows
    require_room(len(widths), width)
    order = np.argsort(np.concatenate([np.setdiff1d(np.arange(len(widths)), places, assume_unique=True), places]))
    columns = columns + [pa.repeat("", len(columns[0]))] * (width - usual)
    extras = itertools.zip_longest(*odd.values(), [""] * width, fillvalue="")
    return [
        pa.concat_arrays([column, pa.array(extra[:-1], pa.string())]).take(order)
        for column, extra in zip(columns, extras, strict=False)
    ]


def _line_breaks(columns: list[Texts], separator: str) -> Array:
    """Inside each row. A cell that seems to hold whole rows is a quotation that never closed."""
    breaks = np.zeros(len(columns[0]), int)
    for column in columns:
        inside = pc.count_substring(column, "\n").to_numpy()
        for place in np.flatnonzero(inside)[:1000].tolist() if len(columns) > 1 and separator != " " else ():
            swallowed = column[place].as_py().splitlines()[1:]
            if sum(line.count(separator) == len(columns) - 1 for line in swallowed) >= (1 if len(columns) > 5 else 3):
                line = place + 1 + breaks[:place].sum() + inside[:place].sum()
                raise DataError(
                    f'line {line:,} has a quotation mark (") with no partner, which swallows the lines after it.'
                )
        breaks += inside
    return breaks
