"""Tables saved as text: CSV, TSV, and columns set apart by spaces."""

import contextlib
import csv
import io
import itertools
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.tables.files import other_formats
from neurowire.data.tables.grid import CellGrid, Texts, require_room
from neurowire.errors import DataError

ENCODINGS = (  # to choose from by hand
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "windows-1252", "macroman", "cp850"),
    *("windows-1250", "windows-1251", "windows-1253", "windows-1254", "windows-1255", "windows-1256", "windows-1257"),
    *("cp932", "cp949", "gb18030", "big5"),
)
# chardet takes a few Western accents for these, so they are only chosen by hand.
_MISLEADING = (
    *("mac-latin2", "mac-turkish", "mac-iceland"),
    *("iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14", "iso8859-16"),
)
_ERAS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO | chardet.EncodingEra.LEGACY_MAC
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_MARKS = ",;\t|"
_SAMPLE_BYTES = 2**18
_BLOCK = 2**22
_FEW_COLUMNS = 200
_MOST_GAPS = 2**28  # bytes
_NUMBERS_BETWEEN_SPACES = re.compile(r"(?:^|\s)[-+]?[\d.,]+(?:e[-+]?\d+)?(?=\s|$)", re.IGNORECASE)


@dataclass
class _Piece:
    """What Arrow read of some lines."""

    batches: list[pa.RecordBatch] = field(default_factory=list)  # of the rows of the usual width
    odd: dict[int, str] = field(default_factory=dict)  # the others, by their places
    is_whole: bool = False

    def keep(self, row: Any) -> str:
        self.odd[row.number - 1] = row.text
        return "skip"


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """And the encoding that it had, which is detected if none is given."""
    if not content:
        raise DataError("it is empty.")
    if not encoding:
        sample = _from_the_first_accent(content)
        found = chardet.detect(sample, encoding_era=_ERAS, max_bytes=len(sample), exclude_encodings=_MISLEADING)
        if not (encoding := found["encoding"]):
            raise other_formats.refusal_of_bytes()
    encoding = "utf-8" if encoding == "ascii" else encoding.lower()
    try:
        content = content.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise DataError(f'there is no encoding called "{encoding}". Some are: {", ".join(ENCODINGS)}.') from None
    except UnicodeError:
        raise DataError(f"it is not {encoding} text. Choose another encoding (--encoding).") from None
    return content.replace(b"\0", b""), encoding


def _from_the_first_accent(content: bytes) -> bytes:
    """A sample that ends with a line. chardet takes 0.3 s for each megabyte, and learns nothing from plain ASCII."""
    first = int(np.argmax(np.frombuffer(content, np.int8) < 0))
    start = first - first % _SAMPLE_BYTES
    end = content.find(b"\n", first + _SAMPLE_BYTES, first + 2 * _SAMPLE_BYTES) + 1
    return content[start : end or first + 2 * _SAMPLE_BYTES]


def read_text(content: bytes, encoding: str, choices: Choices) -> CellGrid:
    """`content` is UTF-8 by now."""
    sample = _sample(content)
    separator = choices.separator or _separator(sample)
    quote = choices.quote or ('"' if choices.as_in_format_2 else _quote(sample, separator))
    if quote == "'":
        content = _with_double_quotes(content, separator)
    if separator == " ":
        content = _with_single_spaces(content)
    return CellGrid(*_parse(content, separator), {"encoding": encoding, "separator": separator, "quote": quote})


def _sample(content: bytes) -> list[str]:
    """Whole lines from the top."""
    lines = content[:_SAMPLE_BYTES].splitlines()[: -1 if len(content) > _SAMPLE_BYTES else None]
    return [line.decode(errors="replace") for line in lines if line.strip()][:200]


def _separator(lines: list[str]) -> str:
    lines = [line for line in lines if not line.startswith("#")] or lines
    few = lines[: max(30, 4000 * len(lines) // max(1, sum(map(len, lines))))]
    separator = _mark_between_cells(few) if few else ""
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


def _mark_between_cells(lines: list[str]) -> str:
    """It is plain if just one mark is in every line, and as often in each. Otherwise CleverCSV judges."""
    bare = [re.sub(r'"[^"]*"', "", line) for line in lines]
    counts = {mark: {line.count(mark) for line in bare} for mark in _MARKS}
    everywhere = [mark for mark in _MARKS if 0 not in counts[mark]]
    if len(everywhere) == 1 and len(counts[everywhere[0]]) == 1:
        return everywhere[0]
    import clevercsv  # which takes as long as reading 200,000 rows

    dialect = clevercsv.Detector().detect("\n".join(lines), delimiters=_MARKS)
    return (dialect and dialect.delimiter) or ""


def _quote(lines: list[str], separator: str) -> str:
    """Single, if nearly every cell that starts with one ends with one, and the rows then line up about as well."""
    text = "\n".join(lines).encode()
    cells = [match for match in _quoted_cells(separator).finditer(text) if match["mark"]]
    closed = sum(match["inside"] is not None for match in cells)
    if not cells or closed < 0.9 * len(cells):
        return '"'
    requoted = _with_double_quotes(text, separator).decode().split("\n")
    before, after = (max(Counter(map(len, _split(some, separator))).values()) for some in (lines, requoted))
    return "'" if after >= 0.9 * before or separator == " " else '"'


def _quoted_cells(separator: str) -> re.Pattern[bytes]:
    """A single quote closes a cell only where the cell ends, so an apostrophe inside it does no harm."""
    ends = re.escape(separator) + r"\r\n" + (r"\t" if separator == " " else "")
    inside = r"(?>''|\\'|[^\r\n]){0,2000}?"
    padding = "" if separator == " " else " *+"
    single = rf"{padding}(?P<mark>')(?:(?P<inside>{inside})'{padding}(?![^{ends}]))?"
    return re.compile(rf'(?<![^{ends}])(?:"(?:[^"]|"")*+"|{single})'.encode())


def _with_double_quotes(content: bytes, separator: str) -> bytes:
    def requoted(match: re.Match[bytes]) -> bytes:
        if (inside := match["inside"]) is None:
            return match[0]
        return b'"' + inside.replace(b"''", b"'").replace(b"\\'", b"'").replace(b'"', b'""') + b'"'

    return _quoted_cells(separator).sub(requoted, content)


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
    columns, odd = _usual_rows(content, separator, usual)
    widths = np.full(len(columns[0]) + len(odd), usual)
    if odd:
        columns = _put_back(columns, dict(zip(odd, _split(list(odd.values()), separator), strict=True)), widths)
    lines = np.arange(1, len(widths) + 1)
    if line_count > len(widths):
        lines[1:] += np.cumsum(_line_breaks(columns, separator))[:-1]
    return columns, lines, widths


def _usual_rows(content: bytes, separator: str, width: int) -> tuple[list[Texts], dict[int, str]]:
    """Their columns; and the text of each other row, by its place among all."""
    schema = pa.schema((str(place), pa.string()) for place in range(width))
    pool = pool_for(width, len(content))
    has_quotes = b'"' in content  # without which no cell can span lines, and so the file can be read in pieces
    block = _BLOCK if has_quotes or width > _FEW_COLUMNS else _BLOCK // 4  # which then fits the processor's cache

    def read(piece: pa.Buffer) -> _Piece:
        found = _Piece()
        with contextlib.suppress(pa.ArrowInvalid):
            for batch in pa.csv.open_csv(
                pa.BufferReader(piece),
                pa.csv.ReadOptions(column_names=schema.names, use_threads=False, block_size=block),
                pa.csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=has_quotes,
                    ignore_empty_lines=False,
                    invalid_row_handler=found.keep,
                ),
                pa.csv.ConvertOptions(column_types=schema),
                memory_pool=pool,
            ):
                found.batches.append(batch)
                if has_quotes:
                    waiting.report(min(1, len(found.batches) * block / len(content)))
            found.is_whole = True
        return found

    pieces = [read(pa.py_buffer(content))] if has_quotes else waiting.in_parallel(read, _cut(content, block))
    odd: dict[int, str] = {}
    done = 0
    for piece in pieces:
        odd |= {done + place: text for place, text in piece.odd.items()}
        done += sum(map(len, piece.batches)) + len(piece.odd)
        if not piece.is_whole:
            raise DataError(f'a row after line {done:,} never ends. Look for a quotation mark (") with no partner.')
    columns = pa.Table.from_batches([batch for piece in pieces for batch in piece.batches], schema).columns
    for piece in pieces:
        piece.batches.clear()

    def combine(place: int) -> None:  # each in its place, to spare memory
        columns[place] = columns[place].combine_chunks()

    with waiting.stage(1, 1):
        waiting.in_parallel(combine, range(width))
    pool.release_unused()
    return columns, odd


def _cut(content: bytes, size: int) -> list[pa.Buffer]:
    """Into pieces of whole lines, of at most this size unless a line is longer."""
    pieces = []
    start = 0
    while start < len(content):
        end = content.rfind(b"\n", start, start + size) + 1 or len(content)
        pieces.append(pa.py_buffer(content)[start:end])
        start = end
    return pieces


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
            like_rows = sum(line.count(separator) == len(columns) - 1 for line in swallowed)
            if like_rows >= max(1 if len(columns) > 5 else 3, len(swallowed) / 2):  # a paragraph may have so many too
                line = place + 1 + breaks[:place].sum() + inside[:place].sum()
                raise DataError(
                    f'line {line:,} has a quotation mark (") with no partner, which swallows the lines after it.'
                )
        breaks += inside
    return breaks
