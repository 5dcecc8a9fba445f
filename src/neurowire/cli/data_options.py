"""The options that say how to read a file, which several commands take."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any

import typer

from neurowire.errors import DataError


def _option(kind: Any, metavar: str | None, words: str, *flags: str) -> Any:
    return Annotated[kind | None, typer.Option(*flags, metavar=metavar, help=words)]


READING = {
    "day_first": _option(bool, None, "How to read a date such as 03/04/2024.", "--day-first/--month-first"),
    "decimal": _option(str, ".|,", "The decimal mark."),
    "sheet": _option(str, "NAME", "The sheet of a workbook."),
    "encoding": _option(str, "NAME", "The text's encoding, such as utf-8 or cp1252."),
    "separator": _option(str, ",|;|tab|space", "What is between the cells."),
    "header": _option(str, "LINE[-LINE]|none", "The lines that name the columns."),
    "lines": _option(str, "FIRST-LAST", "Read only these lines."),
    "quote": _option(str, "single|double", "The quotation mark around cells."),
    "sideways": _option(bool, None, "Whether each column of the file is an example.", "--sideways/--upright"),
    "side_by_side": _option(str, "N|stack|one", "Of tables side by side: read one, stack them, or read them as one."),
    "skip_hidden": _option(bool, None, "Leave out the rows that a sheet hides.", "--skip-hidden"),
}
_OF_FOLDERS = {
    "labels_in": _option(
        str, "names|folders", "Take pictures' classes from the start of their names, or from folders."
    ),
    "keep_masks": _option(bool, None, "Use pictures' masks as pictures, and do not leave them out.", "--keep-masks"),
}
_JOINING = {
    "join": _option(str, "first|last|fill|no", "How to join a subject's answers that are spread over several rows."),
    "join_by": _option(str, "COLUMN", "The column that names those subjects."),
}
SCORING = {
    **_JOINING,
    **_OF_FOLDERS,
    "scale": _option(list[str], "COLUMN=FACTOR", "Multiply a column that is in another unit than in training."),
}
USING = {
    "target": _option(list[str], "COLUMN", "A column to predict."),
    "duration": _option(str, "COLUMN", "How long each row was followed. The target says whether the event happened."),
    "event": _option(list[str], "VALUE", "The target's value that means that the event happened."),
    "ignore": _option(list[str], "COLUMN", "A column to leave out."),
    "use": _option(list[str], "COLUMN", "A column to keep, though the data check would leave it out."),
    "group": _option(
        str, "COLUMN", 'Rows that share its value stay on one side of the split, or are one series. "" for none.'
    ),
    "time": _option(str, "COLUMN", "Train on the earliest rows, and test on the latest."),
    **_JOINING,
    "kind": _option(list[str], "COLUMN=number|category|date|list|pair", "Overrule a column's kind."),
    "missing": _option(list[str], "COLUMN=A,B", "The numbers that stand for missing in a column."),
    "replace": _option(list[str], "COLUMN:TEXT=VALUE", "Read some text, or a blank, as another value."),
    "exact": _option(list[str], "COLUMN", "Read it as written: keep spellings apart, and swap no dates back."),
    "keep_rare": _option(bool, None, "Learn from, and save, categories that few subjects share.", "--keep-rare"),
    "balanced": _option(bool, None, "Make rare classes count as much as common ones.", "--balanced"),
    "split_seed": _option(int, "N", "Fixes which rows are held out."),
    "read_as": _option(
        str, "rows|recordings|series|pictures|text", "What a table's rows make up, or plain text.", "--as"
    ),
    "window": _option(int, "N", "How many earlier values a forecast is made from, or letters a network sees."),
    "horizon": _option(
        float, "N", "How many steps ahead a series is judged over, or the time by which an event's risk is predicted."
    ),
    "size": _option(str, "N|HxW", "The size to bring pictures to, in pixels."),
    "colour": _option(bool, None, "Whether to keep pictures' colour.", "--colour/--grey"),
    **_OF_FOLDERS,
    "pretrained": _option(bool, None, "Start from a pretrained model. This downloads it, once.", "--pretrained"),
    "pretrained_model": _option(str, "dinov2|resnet18", "Which model pictures start from. resnet18 is the quick one."),
    "normal": _option(str, "CLASS", "Learn to rebuild this class alone, to spot what is unlike it."),
    "validation": _option(float, "SHARE", "Of the rows, to watch training with. 0.1 by default."),
    "test": _option(float, "SHARE", "Of the rows, to keep for the final score. 0.2 by default."),
}


def taking(*groups: dict[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options. It receives those that were given as `options`, as Python takes them."""
    declared = {name: kind for group in groups for name, kind in group.items()}

    def extend(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def extended(**arguments: Any) -> None:
            given = {name: value for name in declared if (value := arguments.pop(name)) is not None}
            command(**arguments, options={name: _parsed(name, value) for name, value in given.items()})

        own = [one for one in inspect.signature(command).parameters.values() if one.name != "options"]
        more = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in declared.items()
        ]
        extended.__signature__ = inspect.Signature([*own, *more])  # type: ignore[attr-defined]
        extended.__annotations__ = {one.name: one.annotation for one in (*own, *more)}
        return extended

    return extend


def _ratio(text: str) -> float:
    """Such as 18, or 1/17.1."""
    above, _, below = text.replace(",", ".").partition("/")
    return float(above) / float(below or 1)


def _parsed(name: str, value: Any) -> Any:
    try:
        if name == "separator":
            return {"tab": "\t", "\\t": "\t", "space": " "}.get(value, value)
        if name == "horizon":
            return int(value) if value.is_integer() else value
        if name == "quote":
            return {"single": "'", "double": '"'}.get(value, value)
        if name == "size":
            sides = [int(side) for side in re.split("[x×]", value.lower())]
            return sides if len(sides) > 1 else sides * 2
        if name == "lines":
            first, last = map(int, value.split("-"))
            return first, last
        if name == "header":
            ends = [] if value.lower() == "none" else [int(end) for end in value.split("-")]
            return tuple(range(ends[0], ends[-1] + 1)[:9]) if ends else ()
        if name not in ("kind", "missing", "replace", "scale"):
            return value
        pairs = dict(one.rsplit("=", 1) for one in value)
        if name == "kind":
            return {column: kind.strip().lower() for column, kind in pairs.items()}
        if name == "scale":
            return {column: _ratio(factor) for column, factor in pairs.items()}
        if name == "missing":
            return {column: [float(code) for code in codes.split(",") if code] for column, codes in pairs.items()}
        replacements: dict[str, dict[str, float | str]] = {}
        for place, number in pairs.items():
            column, text = place.rsplit(":", 1)
            replacements.setdefault(column, {})[text] = (
                float(number) if re.fullmatch(r"-?\d*\.?\d+", number) else number
            )
        return replacements
    except (ValueError, ZeroDivisionError):
        raise DataError(f"--{name} takes {(READING | SCORING | USING)[name].__metadata__[0].metavar}.") from None
