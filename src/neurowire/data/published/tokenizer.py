"""How a pretrained model cuts text into tokens."""

import base64
import contextlib
import functools
import json
import zlib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pydantic import Field, field_validator

from neurowire.data.published import finding
from neurowire.data.published.models import TOKENIZER, PublishedModel
from neurowire.data.record import Record
from neurowire.errors import DataError

if TYPE_CHECKING:
    import tokenizers

_MOST_BYTES = 2**23  # of a tokenizer's file
_LONGEST_TOKEN = 256  # characters
_MOST_MARKERS = 2  # around a text
# The kinds that each stage may be. Others can hold patterns and chains, which can make a short text endless work.
_STAGES = {
    "normalizer": ("BertNormalizer",),
    "pre_tokenizer": ("BertPreTokenizer", "ByteLevel", "Whitespace"),
    "post_processor": ("BertProcessing", "ByteLevel", "TemplateProcessing"),
    "decoder": ("ByteLevel", "WordPiece"),
}
_TRIAL = "A test, 𐐀 " + "x" * 2 * _LONGEST_TOKEN  # with a letter and a word that no vocabulary has


class Tokenized(NamedTuple):
    ids: list[int]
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
    def from_json(cls, definition: str) -> Self:
        return cls(packed=base64.b64encode(zlib.compress(definition.encode())).decode())

    @classmethod
    def of(cls, model: PublishedModel) -> "PublishedTokenizer":
        if at_hand := _at_hand.get():
            return at_hand
        path = finding.weights_file(model).with_name(TOKENIZER)
        try:
            if not path.is_file() or path.stat().st_size > _MOST_BYTES:
                raise ValueError
            return cls.from_json(path.read_text("utf-8"))
        except (OSError, ValueError):
            raise DataError(
                f"{path} is missing, or is not a tokenizer. The folder needs {model.title}’s {model.file_names}."
            ) from None

    @functools.cached_property
    def size(self) -> int:
        """The ids run from 0 to one less than this."""
        return int(_unpacked(self.packed).get_vocab_size())

    def ids_of(self, text: str) -> list[int]:
        """With no markers."""
        return list(_unpacked(self.packed).encode(_valid(text), add_special_tokens=False).ids)

    def encode(self, texts: Sequence[str], most: int) -> list[Tokenized]:
        """With the markers that the model expects at each end. Tokens past the `most` are cut off."""
        tokenizer = _unpacked(self.packed)
        room = most - tokenizer.num_special_tokens_to_add(False)
        results = []
        for encoding in tokenizer.encode_batch([_valid(text) for text in texts], add_special_tokens=False):
            was_cut = len(encoding) > room
            encoding.truncate(room)
            results.append(Tokenized(tokenizer.post_process(encoding).ids, was_cut))
        return results

    def decode(self, ids: Sequence[int]) -> str:
        return str(_unpacked(self.packed).decode([int(one) for one in ids], skip_special_tokens=False))


_at_hand: ContextVar[PublishedTokenizer | None] = ContextVar("tokenizer", default=None)


@contextlib.contextmanager
def reusing(tokenizer: PublishedTokenizer | None) -> Iterator[None]:
    """Inside, a project's own tokenizer serves in place of the model's files, which this computer may not have."""
    token = _at_hand.set(tokenizer)
    try:
        yield
    finally:
        _at_hand.reset(token)


def _valid(text: str) -> str:
    """The library refuses a lone surrogate."""
    return text.encode(errors="replace").decode()


@functools.lru_cache(maxsize=4)
def _unpacked(packed: str) -> "tokenizers.Tokenizer":
    import tokenizers

    try:
        content = zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_BYTES)
        if not _is_plain(json.loads(content)):
            raise ValueError
        tokenizer: tokenizers.Tokenizer = tokenizers.Tokenizer.from_buffer(content)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        if not _is_sound(tokenizer):
            raise ValueError
    except BaseException as error:  # the library raises nothing narrower, and its panics are not even an Exception
        if isinstance(error, KeyboardInterrupt):
            raise
        raise ValueError("it is not a tokenizer like those of the pretrained models") from None
    return tokenizer


def _is_plain(definition: dict[str, Any]) -> bool:
    model = definition["model"]
    affixes = model.get("continuing_subword_prefix"), model.get("end_of_word_suffix")
    template = (definition.get("post_processor") or {}).get("single", [])
    return (
        all(definition.get(stage) is None or definition[stage]["type"] in kinds for stage, kinds in _STAGES.items())
        and all(len(affix or "") <= _LONGEST_TOKEN for affix in affixes)
        and model.get("max_input_chars_per_word", 0) <= _LONGEST_TOKEN  # the work grows with its cube
        and not model.get("dropout")
        and sum("Sequence" in piece for piece in template) <= 1  # each is a copy of the text
    )


def _is_sound(tokenizer: "tokenizers.Tokenizer") -> bool:
    """Its ids have no gaps, and it only adds a few markers to a text."""
    vocabulary = tokenizer.get_vocab()
    return (
        tokenizer.num_special_tokens_to_add(False) <= _MOST_MARKERS
        and sorted(vocabulary.values()) == list(range(tokenizer.get_vocab_size()))
        and max(map(len, vocabulary)) <= _LONGEST_TOKEN
        and max(tokenizer.encode(_TRIAL).ids, default=0) < len(vocabulary)
    )
