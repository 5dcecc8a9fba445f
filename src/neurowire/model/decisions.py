"""The user's choice of positive class and threshold, for a target with two classes."""

from pydantic import Field

from neurowire.data.record import Record


class Decision(Record):
    positive: str
    threshold: float = Field(0.5, ge=0, le=1)
