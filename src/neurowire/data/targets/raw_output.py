"""The output of an imported network that has not been given data. Nothing is known of what its numbers mean."""

from typing import Self

from neurowire.arrays import Array
from neurowire.data.scaling import Scaling
from neurowire.data.targets.numbers import Numbers
from neurowire.data.targets.target import Cut
from neurowire.wording import counted


class RawOutput(Numbers):
    kind: str = "raw output"

    is_in_the_data = False
    awaits_data = True

    @classmethod
    def of_size(cls, size: int) -> Self:
        return cls(name="output", scaling=Scaling.as_is(size))

    def describe_output(self, activation: str) -> str:
        return f"{counted(self.count, 'number')}, no target"

    def columns(self, said: Array, cut: Cut | None) -> dict[str, Array]:
        return {f"predicted_{self.name}_{place}": column for place, column in enumerate(said.T)}
