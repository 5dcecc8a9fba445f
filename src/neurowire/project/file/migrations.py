"""Bringing the JSON of an older project file up to today's format, so that it opens whole and predicts as it did."""

from typing import Any

from neurowire.data.kinded import kinds_of
from neurowire.data.preparation import Preparation

_ROLES = {"input": "reconstruction", "absent": "raw output"}


def migrated(saved: dict[str, Any]) -> dict[str, Any]:
    """Raises ValueError if it is not as those formats were."""
    if saved.get("version") not in (1, 2):
        return saved
    try:
        source = saved.get("source") and _source(saved["source"])
        read_as = source["choices"].get("read_as") if source else None
        return saved | {"source": source, "preparation": _preparation(saved["preparation"], read_as)}
    except (AttributeError, LookupError, TypeError):
        raise ValueError("something is wrong with what it says of its data") from None


def _source(source: dict[str, Any]) -> dict[str, Any]:
    """Its labels' keys could be undone by guessing, so they are dropped. New ones are made when its data is read."""
    choices = dict(source["choices"], as_in_format_2=True)
    if choices.get("pretrained"):
        choices["pretrained_model"] = "resnet18"
    choices["usual_decimal"] = choices.pop("decimal", None)
    choices["usual_day_first"] = choices.pop("day_first", None)
    return source | {"choices": choices, "label_keys": {}}


def _preparation(old: dict[str, Any], read_as: str | None) -> dict[str, Any]:
    """One record served every kind of data, and left empty the fields that a kind had no use for."""
    kind = _kind_of_data(old, read_as)
    fields = kinds_of(Preparation)[kind].model_fields
    kept = {name: value for name, value in old.items() if name in fields}
    return kept | {"kind": kind, "targets": [_target(target) for target in old["targets"]]}


def _kind_of_data(old: dict[str, Any], read_as: str | None) -> str:
    if old.get("features"):
        return "table"
    if old.get("forecasts"):
        return "series"
    if read_as == "recordings":
        return "recordings"
    if not old.get("scaling"):
        return "pictures"
    return {1: "vectors", 2: "sequences", 3: "numeric pictures"}[len(old["shape"])]


def _target(old: dict[str, Any]) -> dict[str, Any]:
    named = {"name": old["name"], "unit": old.get("unit", "")}
    if classes := old.get("classes"):
        return named | {"kind": "yes or no" if len(classes) == 2 else "classes", "classes": classes}
    return named | {"kind": _ROLES.get(old.get("role", ""), "numbers"), "scaling": old["scaling"]}
