"""What a file itself says of its columns, as those of statistics programs and survey tools do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from neurowire.data.choices import Choices, ColumnChoices, Kind, plain

Role = Literal["target", "ignored"]


@dataclass(frozen=True)
class Variable:
    name: str
    other_names: tuple[str, ...] = ()  # by which it may be asked for, such as the text of its question
    kind: Kind | None = None
    role: Role | None = None
    has_points: bool = False  # whether a point in it can only be a decimal point
    day_first: bool | None = None
    has_labels: bool = False  # whether its cells are codes if it is read as numbers, and labels if it is not
    labelled_codes: tuple[float, ...] = ()
    question: str = ""  # of which it is one part
    option: str = ""  # the name of that part


def own_name(name: str, variables: Mapping[str, Variable]) -> str:
    """Of the column that also goes by this name. If no one column does, the name stays as it is."""
    key = plain(name)
    if name in variables:
        return name
    found = [own for own in variables if plain(own) == key]
    found = found or [own for own, variable in variables.items() if key in map(plain, variable.other_names)]
    return found[0] if len(found) == 1 else name


def as_declared(asked: Choices, variables: Mapping[str, Variable], guess_target: bool) -> Choices:
    """With each column under its own name. What the user has left open is settled as the file says."""
    if not variables:
        return asked
    targets: Sequence[str] = [own_name(name, variables) for name in asked.targets]
    if guess_target and not targets:
        targets = [name for name, variable in variables.items() if variable.role == "target"]
    columns = {
        name: ColumnChoices(
            kind=variable.kind,
            is_input=False if variable.role == "ignored" else None,
            decimal="." if variable.has_points else None,
            day_first=variable.day_first,
        )
        for name, variable in variables.items()
    }
    for name, way in asked.columns.items():
        own = own_name(name, variables)
        columns[own] = columns.get(own, ColumnChoices()).model_copy(update=way.model_dump(exclude_defaults=True))
    return asked.changed(
        columns=columns,
        targets=targets,
        group=asked.group and own_name(asked.group, variables),
        time=asked.time and own_name(asked.time, variables),
    )
