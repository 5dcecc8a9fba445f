"""A running text, which a network learns to continue."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.examples import Examples
from neurowire.data.kinds.token_ids import TokenIds
from neurowire.data.scaling import Scaling
from neurowire.data.splits import Split
from neurowire.data.targets.next_token import NextToken
from neurowire.data.text.tokens import Tokens
from neurowire.errors import DataError
from neurowire.wording import counted

PASSAGE = "passage"
_NEIGHBOURS = 4  # passages in a row, which are too alike to count as separate evidence


class RunningText(TokenIds):
    """The text is cut into passages that do not overlap. Each is an example, and the token after it is its answer.

    An Output that learns at every step also learns each token inside the passage, so an epoch reads the text once.
    """

    kind: str = "text"

    @classmethod
    def of(cls, tokens: Tokens, context: int, rows: int = 1) -> Self:
        """`context` is how many tokens the network sees, and `rows` is how many passages it trains on."""
        return cls(
            rows=rows,
            shape=(context, 1),
            targets=(NextToken.of(tokens),),
            scaling=Scaling.as_is(1),
            columns=(tokens.noun,),
            units=("",),
            ragged=True,
            vocabulary=tokens.count,
        )

    @model_validator(mode="after")
    def _predicts_its_own_tokens(self) -> Self:
        (target,) = self.targets
        if not (isinstance(target, NextToken) and target.count == self.vocabulary and self.ragged):
            raise ValueError("the target does not fit the text")
        return self

    @property
    def next_token(self) -> NextToken:
        assert isinstance(self.targets[0], NextToken)
        return self.targets[0]

    @property
    def tokens(self) -> Tokens:
        return self.next_token.tokens

    @property
    def context(self) -> int:
        return self.shape[0]

    def refitted(self, data: Dataset, choices: Choices) -> tuple[Dataset, Self]:
        return data, self.model_copy(update={"rows": len(data.split.training)})

    def suits(self, choices: Choices) -> bool:
        return choices.read_as == "text"

    @property
    def outline(self) -> object:
        return self.kind, self.tokens.kind

    def describe_example(self) -> str:
        return f"Up to {counted(self.context, self.tokens.noun)}"

    def words(self, column: int, value: float, digits: int = 4) -> str:
        return self.tokens.name(int(value)) if 0 <= value < self.vocabulary else ""

    def what_comes_first(self, choices: Choices) -> list[str]:
        return [self.next_token.describe_ids(), *super().what_comes_first(choices)]

    # Between text and examples

    def dataset(self, text: str, split: Split) -> Dataset:
        x, following = self.passages(text)
        rows = np.arange(len(x))
        answers = {self.next_token.name: following}
        return Dataset(x, answers, split, noun=PASSAGE, groups=rows // _NEIGHBOURS, times=rows, raw=text)

    def passages(self, text: str) -> tuple[Array, Array]:
        """Each one's ids, and the id after it. The last ends with the text, so the very start may be left over."""
        ids = self.tokens.encode(text)
        rows = passage_count(len(ids), self.context)
        ids = ids[len(ids) - rows * self.context - 1 :]
        following = ids[self.context :: self.context].astype(np.int64)
        return ids[:-1].astype(np.float32).reshape(rows, self.context, 1), following

    def prompt_ids(self, text: str) -> list[int]:
        """With nothing to go on, a network starts as it would after the end of a line."""
        return list(self.tokens.encode(text).tolist() or self.tokens.encode("\n").tolist() or [0])

    def example_of(self, ids: Sequence[int]) -> Array:
        """As many of the last ids as the network can see, filled out with NaN."""
        seen = ids[-self.context :]
        example = np.full(self.shape, np.nan, np.float32)
        example[: len(seen), 0] = seen
        return example

    def remark_on(self, prompt: str, added: int = 0) -> str:
        """About whatever the network does not see of a prompt, once so many tokens have been added to it."""
        if remark := self.tokens.remark_on_unknown(prompt):
            return remark
        if len(self.tokens.encode(prompt)) + added > self.context:
            return f"It sees only the last {counted(self.context, self.tokens.noun)}, at most."
        return ""

    def ids_in(self, example: Array) -> list[int]:
        return [int(one) for one in example[~np.isnan(example)]]

    def text_of(self, example: Array) -> str:
        return self.tokens.decode(self.ids_in(example))

    def encode(self, x: Array) -> Array:
        """Whole passages are already as the engine reads them, and are not copied."""
        if x.dtype == np.float32 and x.shape[1:] == self.shape and not np.isnan(x[:, -1]).any():
            return np.ascontiguousarray(x)
        return super().encode(x)

    def checked(self, x: Any) -> Array:
        """Some texts, or their ids."""
        if isinstance(x, list | tuple) and x and all(isinstance(one, str) for one in x):
            return np.stack([self.example_of(self.prompt_ids(text)) for text in x])
        return super().checked(x)

    def read_text(self, text: str) -> Examples:
        ids = self.tokens.encode(text)
        if not passage_count(len(ids), self.context):
            raise DataError(f"it needs more than {counted(self.context, self.tokens.noun)} that the network knows.")
        x, following = self.passages(text)
        unknown = len(text) - len(self.tokens.decode(ids.tolist()))
        remarks = [f"{counted(unknown, 'character')} that the network has never seen had to be left out."]
        return Examples(
            x,
            np.ones(len(x), bool),
            {},
            {PASSAGE: [self.text_of(example) for example in x]},
            {self.next_token.name: following},
            remarks=remarks if unknown > 0 else [],
        )


def passage_count(tokens: int, context: int) -> int:
    return max(0, tokens - 1) // context
