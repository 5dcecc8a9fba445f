"""The two ways to be wrong about a yes-or-no question, as counts of rows."""

from dataclasses import dataclass

from neurowire.data.dataset import Dataset
from neurowire.evaluation import subgroups
from neurowire.evaluation.listings import Listing
from neurowire.evaluation.predictions import Predictions

_IS = " = "


@dataclass(frozen=True)
class Misses:
    cases: int  # rows of the class that is to be found
    missed: int  # of those
    others: int  # rows of the other class
    false_alarms: int  # of those

    @classmethod
    def of(cls, said: Predictions) -> "Misses":
        assert said.cut
        positive, _ = said.cut
        negative = 1 - positive
        counts = said.confusion().tolist()
        return cls(
            cases=sum(counts[positive]),
            missed=counts[positive][negative],
            others=sum(counts[negative]),
            false_alarms=counts[negative][positive],
        )

    @classmethod
    def of_a_group(cls, said: Predictions | None, data: Dataset | None, group: str) -> "Misses | None":
        """`group` is such as "sex = woman", or "" for everyone. None if there is no such thing to count."""
        if not (said and said.cut and data):
            return None
        if not group:
            return cls.of(said)
        column, _, value = group.partition(_IS)
        found = subgroups.subgroups(said, data, column) if column in data.table_columns else []
        return next((cls.of(one.said) for one in found if one.name == value), None)

    @property
    def rows(self) -> int:
        return self.cases + self.others

    @property
    def right(self) -> int:
        return self.rows - self.missed - self.false_alarms


def listing(column: str, groups: list[tuple[str, Misses]]) -> Listing:
    rows = [
        [name, *(f"{count:,}" for count in (one.cases, one.missed, one.others, one.false_alarms))]
        for name, one in groups
    ]
    return Listing("Right and wrong", [column, "Cases", "Missed", "Others", "False alarms"], rows)


def group_names(data: Dataset | None) -> list[str]:
    """Of the categories, as `Misses.of_a_group` takes them."""
    columns = data.table_columns.values() if data else ()
    categories = [one for one in columns if one.kind == "category" and one.labels is not None]
    return [f"{one.name}{_IS}{label}" for one in categories for label in one.labels.to_pylist()]
