"""The data check's last menus, which depend on what a table's rows make."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from neurowire.data.choices import Choices
from neurowire.data.findings import Fix, setting
from neurowire.wording import counted, time_text

if TYPE_CHECKING:  # Arrow takes a while to import
    from neurowire.data.tables.table import Table


class SplitMenu(NamedTuple):
    title: str
    options: dict[str, Fix]
    chosen: str


_IN_ORDER = "By time: the order of the rows"
Maker = Callable[["Table", Choices], SplitMenu]


def of_rows(table: "Table", choices: Choices) -> SplitMenu:
    options = {"At random": setting(group="", time="")}
    for name in _possible_groups(table, choices):
        options[f"By subject: {name}"] = setting(group=name, time="")
    for name, column in table.columns.items():
        if column.labels is None and name not in choices.answer_columns:
            options[f"By time: {name}"] = setting(time=name, group="")
    if choices.in_order:
        options[_IN_ORDER] = setting(group="", time=None)
        return SplitMenu("Split", options, _IN_ORDER)
    if choices.time:
        return SplitMenu("Split", options, f"By time: {choices.time}")
    if choices.group:
        return SplitMenu("Split", options, f"By subject: {choices.group}")
    return SplitMenu("Split", options, "At random")


def of_recordings(table: "Table", choices: Choices) -> SplitMenu:
    names = _possible_groups(table, choices)
    options = {f"By recording: {name}": setting(group=name, read_as=choices.read_as) for name in names}
    return SplitMenu("Split", options, f"By recording: {choices.group}")


def of_a_series(table: "Table", choices: Choices) -> SplitMenu:
    sizes = sorted({4, 8, 12, 24, 48, 96, choices.window or 4})
    fitting = [size for size in sizes if size < len(table) / 3 or size == choices.window]
    options = {f"the last {size} values": setting(window=size) for size in fitting}
    return SplitMenu("From", options, f"the last {choices.window} values")


def of_horizons(table: "Table", choices: Choices) -> SplitMenu:
    noun = choices.spacing.noun if choices.spacing else "step"
    chosen = choices.horizon or 1
    sizes = sorted({1, 2, 3, 4, 6, 7, 8, 12, 13, 14, 24, 28, 52, chosen})
    fitting = [size for size in sizes if size <= len(table) / 3 or size == chosen]
    options = {f"{counted(size, noun)} ahead": setting(horizon=size) for size in fitting}
    return SplitMenu("Judge", options, f"{counted(chosen, noun)} ahead")


def of_event_horizons(table: "Table", choices: Choices) -> SplitMenu:
    from neurowire.data.tables import event_times
    from neurowire.data.tables.checks import horizons

    if not (choices.duration and choices.event_horizon):
        return none(table, choices)
    times = table.columns[choices.duration]
    unit = event_times.unit_of(times)
    offered = sorted({*horizons.round_times(times.given, unit), choices.event_horizon})
    options = {time_text(time, unit): setting(event_horizon=time) for time in offered}
    return SplitMenu("Risk by", options, time_text(choices.event_horizon, unit))


def none(table: "Table", choices: Choices) -> SplitMenu:
    return SplitMenu("", {}, "")


def _possible_groups(table: "Table", choices: Choices) -> list[str]:
    names = [name for name, column in table.columns.items() if column.labels is not None or column.is_whole]
    return [name for name in names if name not in choices.answer_columns]
