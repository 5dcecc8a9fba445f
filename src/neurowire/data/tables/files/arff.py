"""Weka's ARFF files, dense and sparse."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from neurowire import waiting
from neurowire.data.tables.files.layout import Cells, Skipped
from neurowire.data.tables.files.variables import Variable
from neurowire.data.tables.grid import require_room
from neurowire.errors import DataError

START = re.compile(rb"(?:\s|%[^\r\n]*+)*+@relation\b", re.IGNORECASE)
_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*+({_QUOTED}|[^,]*)")
_BETWEEN_SPACES = re.compile(rf"{_QUOTED}|[^\s,]+")
_BEFORE_A_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<![\s,'\"}}])%)*+")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def read_arff(content: bytes) -> Cells:
    """`content` is UTF-8."""
    lines = [(number, _without_a_comment(line.decode())) for number, line in enumerate(content.splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line]
    start = next((place for place, (_, line) in enumerate(lines) if line.lower() == "@data"), None)
    if start is None:
        raise DataError("it is an ARFF file with no @data line.")
    attributes = [_attribute(*match.groups()) for _, line in lines[:start] if (match := _ATTRIBUTE.match(line))]
    require_room(len(lines) - start, len(attributes))
    defaults = [default for _, default in attributes]
    rows = {}
    skipped = []
    for number, line in waiting.each(lines[start + 1 :]):
        line = _WEIGHT.sub("", line) if line.endswith("}") else line
        row = _sparse(line, defaults) if line.startswith("{") else _dense(line, len(defaults))
        if len(row) == len(defaults):
            rows[number] = row
        else:
            why = f"its values do not fit the {len(defaults):,} attributes"
            skipped.append(Skipped(number, why, (row + [""] * len(defaults))[: len(defaults)]))
    if skipped and not rows:
        raise DataError(f"it has no rows that can be read: at line {skipped[0].line:,}, {skipped[0].why}.")
    columns = [pa.array(column, pa.string()) for column in zip(*rows.values(), strict=True)]
    cells = Cells.of([variable for variable, _ in attributes], columns, np.array(list(rows)), "ARFF")
    return replace(cells, skipped=skipped)


def _without_a_comment(line: str) -> str:
    if "%" in line and (match := _BEFORE_A_COMMENT.match(line)):
        return "" if line.startswith("%") else match[0].strip()
    return line.strip()


def _attribute(name: str, kind: str) -> tuple[Variable, str]:
    """And the value that it has where a sparse row leaves it out."""
    name = _value(name)
    word, _, pattern = kind.replace("\t", " ").partition(" ")
    if kind.startswith("{"):
        return Variable(name, kind="category"), _values(kind[1:].removesuffix("}"))[0]
    if word.lower() == "relational":
        raise DataError(f'its attribute "{name}" is relational. Flatten it with Weka’s MultiInstanceToPropositional.')
    if word.lower() == "date":
        order = re.match(r"""\s*['"]?([dM])""", pattern)
        return Variable(name, day_first=order[1] == "d" if order else None), ""
    if word.lower() == "string":
        return Variable(name), ""
    return Variable(name, has_points=True), "0"


def _dense(line: str, width: int) -> list[str]:
    """Spaces and tabs may stand in for the commas."""
    values = _values(line)
    return values if len(values) >= width else list(map(_value, _BETWEEN_SPACES.findall(line)))


def _sparse(line: str, defaults: list[str]) -> list[str]:
    """It is empty if the line is not pairs of a place and a value."""
    row = defaults.copy()
    words = _BETWEEN_SPACES.findall(line[1:].removesuffix("}"))
    if len(words) % 2:
        return []
    for place, value in zip(words[::2], words[1::2], strict=True):
        if not place.isdecimal() or len(place) > 9 or int(place) >= len(row):
            return []
        row[int(place)] = _value(value)
    return row


def _values(line: str) -> list[str]:
    return list(map(_value, _BETWEEN_COMMAS.findall(line) if "'" in line or '"' in line else line.split(",")))


def _value(word: str) -> str:
    word = word.strip()
    if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"":
        return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), word[1:-1])
    return "" if word == "?" else word
