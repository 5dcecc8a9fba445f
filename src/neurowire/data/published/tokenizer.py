"""How a pretrained model cuts text into tokens."""

import base64
import functools
import zlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

from pydantic import Field, field_validator

from neurowire.data.published import finding
from neurowire.data.published.models import TOKENIZER, PublishedModel
from neurowire.data.record import Record
from neurowire.errors import DataError

if TYPE_CHECKING:
    import tokenizers

Made = TypeVar("Made")
_MOST_BYTES = 2**23  # of a tokenizer's file


class Tokenized(NamedTuple):
    ids: list[int]
    spans: list[tuple[int, int]]  # of each token's characters in the text; (0, 0) for a marker such as [CLS]
    was_cut: bool


class PublishedTokenizer(Record):
    """It holds all that it needs, so a project that is saved with one reads text on any computer."""

    packed: str = Field(repr=False)  # its file, compressed and in base 64

    @field_validator("packed")
    @classmethod
    def _can_be_read(cls, packed: str) -> str:
        _unpacked(packed)
        return packed

    @classmethod
    def of(cls, model: PublishedModel) -> Self:
        return read_tokenizer(model, lambda text: cls(packed=base64.b64encode(zlib.compress(text.encode())).decode()))

    @functools.cached_property
    def size(self) -> int:
        """The ids run from 0 to one less than this."""
        return int(_unpacked(self.packed).get_vocab_size())

    def encode(self, texts: Sequence[str], most: int | None = None) -> list[Tokenized]:
        """With the markers that the model expects at each end. Tokens past the `most` are cut off."""
        tokenizer = _unpacked(self.packed)
        valid = [text.encode(errors="replace").decode() for text in texts]  # it refuses a lone surrogate
        room = None if most is None else most - tokenizer.num_special_tokens_to_add(False)
        results = []
        for encoding in tokenizer.encode_batch(valid, add_special_tokens=False):
            was_cut = room is not None and len(encoding) > room
            if room is not None:
                encoding.truncate(room)
            marked = tokenizer.post_process(encoding)
            results.append(Tokenized(marked.ids, marked.offsets, was_cut))
        return results

    def decode(self, ids: Sequence[int]) -> str:
        return str(_unpacked(self.packed).decode([int(one) for one in ids], skip_special_tokens=False))


def read_tokenizer(model: PublishedModel, make: Callable[[str], Made]) -> Made:
    """`make` is given the text of its file, and raises ValueError if that is not a tokenizer."""
    path = finding.weights_file(model).with_name(TOKENIZER)
    try:
        if not path.is_file() or path.stat().st_size > _MOST_BYTES:
            raise ValueError
        return make(path.read_text("utf-8"))
    except (OSError, ValueError):
        raise DataError(
            f"{path} is missing, or is not a tokenizer. The folder needs {model.title}’s {model.file_names}."
        ) from None


@functools.lru_cache(maxsize=4)
def _unpacked(packed: str) -> "tokenizers.Tokenizer":
    import tokenizers

    try:
        text = zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_BYTES)
        tokenizer: tokenizers.Tokenizer = tokenizers.Tokenizer.from_buffer(text)
    except Exception:  # the library raises nothing narrower
        raise ValueError("it is not a tokenizer") from None
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
