"""The two ways to be wrong about a yes-or-no question, as counts of rows."""

from dataclasses import dataclass

from neurowire.evaluation.predictions import Predictions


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

    @property
    def rows(self) -> int:
        return self.cases + self.others

    @property
    def right(self) -> int:
        return self.rows - self.missed - self.false_alarms
