"""A mistake in a lesson's text, in words for a teacher who does not program."""

import re
import typing
from typing import Any

from pydantic import BaseModel, ValidationError

from neurowire.lessons.conditions import Range
from neurowire.lessons.format import WrittenLesson
from neurowire.lessons.spelling import unknown
from neurowire.wording import shortened

_STEP_HEADING = re.compile(r"\s*\[+\s*steps\s*\]")
_PLACE = re.compile(r" \(at (?:line (?P<line>\d+), column \d+|end of document)\)")
# The first that fits is given. Each has a pattern for the parser's complaint, and one for the line.
_ADVICE = (
    ("", r"[“”„]|=\s*[\u2018\u2019]", 'It has curly quotes. Put text between straight ones: ".'),
    ("", "\N{NO-BREAK SPACE}", "It has a no-break space. Type its spaces again."),
    ("", r"=\s*[−–]\d", "It has a − sign. Outside quotes, type a hyphen: -1."),
    ("", r"^\s*\[\s*steps\s*\]", "Start each step with two pairs of brackets: [[steps]]."),
    (
        "Unescaped|hex value|Unicode",
        r"!\[.*\\",
        "Put the picture beside the lesson, and give only its name.",
    ),
    ("Unescaped|hex value|Unicode", "", "Put text that has a backslash between single quotes, or type it twice."),
    ("overwrite|twice|Duplicate|mutate|redefine", "", "That key was given already. Is a [[steps]] line missing?"),
    ("Unclosed array", "", "A comma is missing between the items of a list, here or on the line before."),
    ("Illegal character", "", "Its closing quote is missing. Put text of several lines between three quotes."),
    ("Invalid value", r"=\s*(True|False|TRUE|FALSE)\b", "Write true and false in small letters."),
    ("", r"=\s*-?(\d+,\d|\.\d|[\d.]+\s*%)", "Write a number with a point and no % sign, such as 0.5."),
    ("Invalid value", "", "Put text between quotes, and a list between square brackets."),
    ("Expected '='", "=", 'Put a key that has spaces between quotes, as in done."bias A" = 1.'),
    ("Expected newline|Unclosed inline", r'"[^"]*"\w', "Text that has quotes in it goes between single quotes."),
    ("Expected '='|Invalid statement", "", "A line must be a key, an = sign and a value, or a comment after a #."),
)


def in_the_toml(error: Exception, source: str) -> str:
    """Where it is, and what to do about it."""
    complaint = _PLACE.sub("", str(error))
    place = _PLACE.search(str(error))
    if not place or not place["line"]:
        return f"at the end: A quote or a bracket may have been left open ({complaint})."
    lines = source.split("\n")[: int(place["line"])]
    step = sum(bool(_STEP_HEADING.match(line)) for line in lines)
    where = f"step {step}, line {len(lines)}" if step else f"line {len(lines)}"
    line = lines[-1][:1000].rstrip()
    fitting = (words for cause, sign, words in _ADVICE if re.search(cause, complaint) and re.search(sign, line))
    return f"{where}: {next(fitting, f'{complaint}.')} The line is: {shortened(line.strip(), 100)}"


def in_the_keys(error: ValidationError) -> str:
    """A misspelt key comes first, since it also makes the right one seem to be missing."""
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    location = list(fault["loc"])
    cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "It should")
    if fault["type"] == "extra_forbidden":
        key = location.pop()
        cause = unknown("key", key, _keys_at(location))
    elif fault["type"] == "missing":
        cause = f'"{location.pop()}" is missing.'
    elif fault["type"] == "string_too_short":
        cause = "It cannot be empty."
    elif fault["type"] == "tuple_type":
        cause = "It should be a list, in square brackets."
    elif fault["type"] in ("model_type", "dict_type"):
        cause = "It should be a table, in curly brackets."
    elif "done" in location and fault["type"] != "value_error":
        location = location[:4]
        cause = "It should be true, false, a number, text, or a range such as { at_least = 1 }."
    where = ""
    for part in location:
        where += f" {part + 1}" if isinstance(part, int) else f", {part}"
    where = where.removeprefix(", ").replace("steps ", "step ", 1)
    return f"{where or 'at the top'}: {cause.removesuffix('.')}{'' if cause.endswith('?') else '.'}"


def _keys_at(location: list[int | str]) -> list[str]:
    if "done" in location:
        return list(Range.model_fields)
    record: type[BaseModel] = WrittenLesson
    for part in location:
        if isinstance(part, str) and part in record.model_fields:
            record = _record_in(record.model_fields[part].annotation) or record
    return list(record.model_fields)


def _record_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_record_in, typing.get_args(annotation))), None)
