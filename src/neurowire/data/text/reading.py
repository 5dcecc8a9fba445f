"""Reading a file of plain text, and telling it from a table."""

import csv
import re
import unicodedata
from collections import Counter
from pathlib import Path

from neurowire.data.choices import Choices
from neurowire.data.tables.files import arff, other_formats
from neurowire.data.tables.files.text import as_utf8
from neurowire.data.tables.table import read_bytes
from neurowire.errors import DataError

MOST_BYTES = 20_000_000
SUFFIXES = ".txt", ".text", ".md", ""  # of the files that may be taken for text without being asked
_SAMPLE_BYTES = 2**16
_SAMPLE_LINES = 300
_LEAST_LETTERS = 0.7  # of the characters of prose, not counting its spaces
_AGREEING = 0.75  # the share of a table's lines that have as many cells as each other


def read_text(path: Path, encoding: str | None) -> tuple[str, str]:
    """And the encoding that it had, which is detected if none is given."""
    if path.is_file():
        _require_small(path.stat().st_size)
    return decoded(read_bytes(path), encoding)


def decoded(content: bytes, encoding: str | None) -> tuple[str, str]:
    _require_small(len(content))
    other_formats.refuse_by_signature(content)
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise DataError("it is a packed document, and not plain text. Save it as a .txt file.")
    content, encoding = as_utf8(content, encoding)
    return tidied(content.decode()), encoding


def tidied(text: str) -> str:
    """With one way to end a line, and one way to write each accented letter."""
    return unicodedata.normalize("NFC", re.sub("\r\n?", "\n", text))


def _require_small(size: int) -> None:
    if size > MOST_BYTES:
        raise DataError(
            f"it is {size / 1e6:,.1f} MB, and the limit for a text is {MOST_BYTES // 10**6} MB. Use a part of it."
        )


def holds_prose(path: Path, asked: Choices) -> bool:
    """Whether it is to be read as text: because the user says so, or because it is plainly not a table."""
    if asked.read_as:
        return asked.read_as == "text"
    is_meant_as_a_table = asked.targets or asked.columns or asked.separator or asked.header is not None
    is_named_as_text = path.suffix.lower() in SUFFIXES or path.suffix[1:].isdigit()  # as in "licence-2.0"
    if is_meant_as_a_table or not is_named_as_text or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            sample = file.read(_SAMPLE_BYTES)
        other_formats.refuse_by_signature(sample)
        content = _whole_characters(sample, asked.encoding)
        other_formats.refuse_markup(content)
    except (OSError, DataError):
        return False
    return not arff.START.match(content) and is_prose(content.decode())


def _whole_characters(sample: bytes, encoding: str | None) -> bytes:
    """As UTF-8. The sample may have been cut in the middle of a character."""
    for cut in (0, 1, 2):
        try:
            return as_utf8(sample[: len(sample) - cut], encoding)[0]
        except DataError:
            continue
    return as_utf8(sample[:-3], encoding)[0]


def is_prose(text: str) -> bool:
    """It is mostly letters, and no mark cuts most of its lines into the same number of cells."""
    lines = [line.strip() for line in text.splitlines() if line.strip()][:_SAMPLE_LINES]
    written = "".join("".join(lines).split())
    letters = sum(unicodedata.category(character)[0] in "LM" for character in written)
    if letters <= _LEAST_LETTERS * len(written):
        return False
    spaced = [" ".join(line.split()) for line in lines]
    return len(lines) == 1 or not (any(_has_columns(lines, mark) for mark in ",;\t|") or _has_columns(spaced, " "))


def _has_columns(lines: list[str], separator: str) -> bool:
    widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator))
    width, agreeing = widths.most_common(1)[0]
    return width > 1 and agreeing >= _AGREEING * widths.total()
