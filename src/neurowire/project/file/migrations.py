"""Bringing the JSON of an older project file up to today's format, so that it opens whole and predicts as it did."""

from typing import Any


def migrated(saved: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has no source, and needs nothing. Whatever is not as it should be is left for validation to refuse."""
    source = saved.get("source")
    if saved.get("version") != 2 or not (isinstance(source, dict) and isinstance(source.get("choices"), dict)):
        return saved
    return saved | {"source": _source_of_format_2(source)}


def _source_of_format_2(source: dict[str, Any]) -> dict[str, Any]:
    """Its labels' keys could be undone by guessing, so they are dropped. New ones are made when its data is read."""
    choices = dict(source["choices"], as_in_format_2=True)
    choices["usual_decimal"] = choices.pop("decimal", None)
    choices["usual_day_first"] = choices.pop("day_first", None)
    return source | {"choices": choices, "label_keys": {}}
