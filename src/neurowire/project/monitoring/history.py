"""What a project's file says of its tests, its updates and its final model."""

import datetime

from pydantic import Field, NonNegativeInt, PositiveInt

from neurowire.data.record import Record
from neurowire.evaluation.monitoring.kept_tests import KeptTest
from neurowire.wording import counted


class PastUpdate(Record):
    date: datetime.date
    file: str  # its name
    noun: str  # for one example
    new_rows: PositiveInt
    new_test_rows: NonNegativeInt
    verdict: str  # on the new model against the one before it

    @property
    def words(self) -> str:
        added = f"{counted(self.new_rows, f'new {self.noun}')} from {self.file}"
        tested = f"of which {self.new_test_rows:,} went to the test"
        return f"On {self.date:%Y-%m-%d} it was updated with {added}, {tested}. {self.verdict}"


class FinalNote(Record):
    tested_model: str  # the identity of the one whose design it repeats
    rows: PositiveInt  # that it learned from
    noun: str


class ModelHistory(Record):
    tests: tuple[KeptTest, ...] = ()  # the latest last
    updates: tuple[PastUpdate, ...] = Field((), max_length=10_000)
    final: FinalNote | None = None
