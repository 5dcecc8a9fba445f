"""What the data check finds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from neurowire.data.choices import Choices
from neurowire.errors import DataError

Fix = Callable[[Choices], Choices]
SCALE = "scale"  # the code of the question that is asked when a column to score seems to be in another unit


@dataclass(frozen=True)
class Finding:
    code: str
    column: str | None
    message: str
    fixes: Mapping[str, Fix] = field(default_factory=dict)  # by the words on their buttons
    option: str = ""  # on the command line, that does the same
    is_handled: bool = False  # if so, its fixes overrule what was done
    blocks: bool = False  # nothing can be built until it is settled
    discreet: str = ""  # the message without the cells that it quotes

    @property
    def for_a_terminal(self) -> str:
        return f"{self.message} ({self.option})" if self.option else self.message

    def summary(self) -> dict[str, Any]:
        return {"code": self.code, "column": self.column, "message": self.for_a_terminal, "handled": self.is_handled}


class Unsettled(DataError):
    """A finding that stops the work until the user has chosen."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.for_a_terminal)
        self.finding = finding


def refusal(message: str, column: str | None = None, **more: Any) -> Finding:
    return Finding("unusable", column, message, blocks=True, **more)


def setting(**changes: Any) -> Fix:
    return lambda choices: choices.changed(**changes)


def for_column(name: str, **changes: Any) -> Fix:
    return lambda choices: choices.with_column(name, **changes)
