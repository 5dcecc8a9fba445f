"""A change to how a file is laid out."""

from typing import Any

from neurowire.data.choices import Choices
from neurowire.data.findings import Fix

_OF_THE_FILE = "encoding", "separator", "quote", "sheet", "sideways", "side_by_side", "skip_hidden"


def afresh(**changes: Any) -> Fix:
    """The columns may then be other ones, so all that was chosen about them is forgotten."""
    return lambda asked: Choices(**{name: getattr(asked, name) for name in _OF_THE_FILE}).changed(**changes)
