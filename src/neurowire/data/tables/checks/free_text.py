"""Which of a table's columns are learned from by their words, and what the data check says of those."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, for_column, setting
from neurowire.data.privacy import FEWEST_SUBJECTS
from neurowire.data.published.models import MINILM
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.fitting import are_too_long, room_for
from neurowire.data.words.packing import describe_room
from neurowire.wording import counted

_SAMPLE = 200  # different values
# A letter of a script that has no spaces between words: Thai, Lao, Burmese, Khmer, Japanese or Chinese.
UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")
_UNSPACED_PHRASE = 4  # letters


def chosen(
    columns: Sequence[TableColumn],
    usable: Sequence[TableColumn],
    choices: Choices,
    reasons: Mapping[str, tuple[str, str, bool]],
) -> list[TableColumn]:
    """Those that the user asks for. Prose needs no asking if there is nothing else, or the model is to be pretrained.

    `usable` are the columns that are used unless the user leaves them out, and `reasons` say why the others are not.
    """
    if choices.as_in_format_2:
        return []
    codes = {name: code for name, (code, _, _) in reasons.items()}
    wishes = {column.name: choices.column(column.name).is_input for column in columns}
    texts = [one for one in columns if one.kind == "text" and codes.get(one.name) != "mostly-missing"]
    asked = [one for one in texts if wishes[one.name] and (codes[one.name] == "free-text" or _has_phrases(one))]
    has_other_inputs = any(wishes.values()) or any(wishes[one.name] is None for one in usable)
    if asked or (has_other_inputs and not choices.pretrained):
        return asked
    unasked = [one for one in texts if wishes[one.name] is None]
    prose = [one for one in unasked if codes[one.name] == "free-text"]
    return prose or [one for one in unasked if codes[one.name] == "many-values" and _has_phrases(one)]


def _has_phrases(column: TableColumn) -> bool:
    """Single words and codes are better learned from as categories."""
    labels = column.labels[:: max(1, len(column.labels) // _SAMPLE)].to_pylist()
    are_phrases = [len(label.split()) > 1 or len(UNSPACED.findall(label)) >= _UNSPACED_PHRASE for label in labels]
    return bool(np.mean(are_phrases) > 0.25)


def findings(column: TableColumn, training: Array, choices: Choices) -> Iterator[Finding]:
    name = column.name
    message = f'"{name}" is free text, so the network learns from its words.'
    if not choices.keep_rare:
        message += f" A word that fewer than {FEWEST_SUBJECTS} people use could identify someone, so it is never saved."
    fixes = {"Leave it out": for_column(name, is_input=False)}
    option = f'--ignore "{name}" leaves it out'
    if choices.pretrained:
        message += f" MiniLM also reads up to {MINILM.most_tokens} tokens of each text. It was trained on English."
        fixes["Do without MiniLM"] = setting(pretrained=False)
    else:
        fixes[f"Add MiniLM, for English ({MINILM.size_text})"] = setting(pretrained=True)
        option += ", and --pretrained adds a model that already knows English"
    yield Finding("free-text", name, message, fixes, option, is_handled=True)
    room = room_for(column, training)
    if count := int(np.count_nonzero(are_too_long(column, room))):
        message = f'"{name}" has {counted(count, "text")} longer than {describe_room(room)}. The rest is not read.'
        yield Finding("long-text", name, message, is_handled=True)
