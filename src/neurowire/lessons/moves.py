"""What a lesson does by itself: to set a step up, to show how it is done, or to skip it. Moves use the facts' words."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from neurowire.data.record import Record
from neurowire.errors import NetworkError
from neurowire.lessons import facts, screen
from neurowire.lessons.conditions import Range, Wanted
from neurowire.lessons.spelling import require_among, unknown
from neurowire.network import edits
from neurowire.network.graph import Network
from neurowire.network.layer import declared_layer
from neurowire.network.parameters import Owner
from neurowire.network.problems import Edit
from neurowire.project.project import Project

MOST_EPOCHS = 100_000
_NUMBER = (int, float)
_SORTS = {bool: "true or false", int: "a number", str: "text", list: "a list", dict: "a table"}
# What training brings about.
OUTCOMES = (
    "epochs",
    "trained",
    "epochs to reach",
    "score",
    "notice",
    "training score",
    "training loss",
    "validation loss",
)


@dataclass(frozen=True)
class Verb:
    takes: tuple[type, ...]
    about: facts.Subject | None = ""  # None for a name that only the window or the weights know


VERBS: dict[str, Verb] = {
    "add": Verb((dict,), "block"),
    "insert": Verb((str,), "block"),
    "remove": Verb((bool,), "block"),
    "wire": Verb((bool,), "wire"),
    "option": Verb((bool, *_NUMBER, str, list), "option"),
    "silenced": Verb((bool,), "block"),
    "untrained": Verb((bool,)),
    "weight": Verb(_NUMBER, "wire"),
    "bias": Verb(_NUMBER, "block"),
    "weights": Verb((*_NUMBER, list), None),
    "locked": Verb((bool,), "wire"),
    "setting": Verb((bool, *_NUMBER, str, dict), "setting"),
    "example": Verb(_NUMBER),
    "input": Verb((*_NUMBER, str), "column"),
    "text": Verb((str,)),
    "selected": Verb((str,)),
    "opened": Verb((str,)),
    "page": Verb((str,)),
    "tab": Verb((str,)),
    "view": Verb((str,)),
    "stage": Verb((str,)),
    "set": Verb((bool, *_NUMBER, str), None),
    "press": Verb((bool,), None),
    "command": Verb((str,)),
    "train": Verb((bool, *_NUMBER)),
    "did": Verb((bool,), "deed"),
}  # in the order in which they are made, where they are derived from a step's facts


class Move(Record):
    verb: str
    about: str = ""
    value: Any = True
    until: dict[str, Wanted] = Field(default_factory=dict)  # for "train": the facts of the step that it is for

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        require_among("move", self.verb, VERBS)
        verb = VERBS[self.verb]
        if verb.about is not None:
            facts.subject_of(self.name, (verb.about,), self.about)
        elif not self.about:
            raise ValueError(f'"{self.verb}" must be followed by a name, as in "{self.verb} NAME" = ….')
        if type(self.value) not in verb.takes:
            raise ValueError(f'"{self.name}" takes {" or ".join(_SORTS[one] for one in verb.takes if one in _SORTS)}.')
        if isinstance(self.value, float) and not abs(self.value) < 1e30:
            raise ValueError(f'"{self.name}" cannot be {self.value}.')
        if self.verb == "train" and not 0 < self.value <= MOST_EPOCHS:
            raise ValueError(f'"train" takes true, or a number of epochs up to {MOST_EPOCHS:,}.')
        if self.verb in facts.FACTS and facts.FACTS[self.verb].choices:
            require_among(self.verb, self.value, facts.FACTS[self.verb].choices)
        return self

    @property
    def name(self) -> str:
        return f"{self.verb} {self.about}".strip()

    @property
    def edit(self) -> Edit | None:
        """If it changes the network. Making it a second time changes nothing more."""
        change = _EDITS.get(self.verb)
        return functools.partial(change, self) if change else None

    def owner(self, network: Network) -> Owner:
        """Of the weight or the bias that it sets."""
        if self.verb == "bias":
            return network[self.about].id, None
        wire = network.wire(*screen.wire_ends(self.about))
        return wire.target, wire.id


def _has_block(network: Network, name: str) -> bool:
    return name in [node.name for node in network.nodes] + [group.name for group in network.groups]


def has_wire(network: Network, ends: str) -> bool:
    try:
        network.wire(*screen.wire_ends(ends))
    except NetworkError:
        return False
    return True


def _add(move: Move, network: Network) -> Network:
    if _has_block(network, move.about):
        return network
    layer = declared_layer(move.value)
    if not network.nodes:
        return edits.add(network, layer, move.about)
    middle = network.in_order()[len(network.nodes) // 2]
    return edits.rename(edits.add_beside(network, layer, middle.id, 0), network.next_id, move.about)


def _insert(move: Move, network: Network) -> Network:
    source, target = screen.wire_ends(move.value)
    if has_wire(network, f"{move.about} -> {target}"):
        return network
    return edits.insert(network, move.about, source, target)


def _remove(move: Move, network: Network) -> Network:
    return edits.remove(network, move.about) if move.value and _has_block(network, move.about) else network


def _wire(move: Move, network: Network) -> Network:
    if has_wire(network, move.about) == move.value:
        return network
    change = edits.connect if move.value else edits.disconnect
    return change(network, *screen.wire_ends(move.about))


def _option(move: Move, network: Network) -> Network:
    block, _, option = move.about.rpartition(".")
    return edits.configure(network, block, **{option: move.value})


_EDITS = {
    "add": _add,
    "insert": _insert,
    "remove": _remove,
    "wire": _wire,
    "option": _option,
    "locked": lambda move, network: edits.lock(network, *screen.wire_ends(move.about), move.value),
    "silenced": lambda move, network: edits.silence(network, move.about, move.value),
}


def filled(project: Project, name: str, values: Any) -> np.ndarray[Any, Any]:
    """A whole array of weights, from one number or from nested lists with as many numbers as it has."""
    known = project.get_weights()
    if name not in known:
        raise NetworkError(unknown("array of weights called", name, known))
    shape = known[name].shape
    try:
        given = np.asarray(values, np.float32)
        return given.reshape(shape) if given.ndim else np.full(shape, given)
    except (TypeError, ValueError):
        raise NetworkError(f'"{name}" needs one number, or {known[name].size:,} in the shape {shape}.') from None


def set_weights(project: Project, name: str, values: Any) -> None:
    project.set_weights({name: filled(project, name, values)})


def from_tables(written: Any) -> Any:
    """A lesson gives moves as a table or, where a name must repeat, as a list of tables."""
    tables = [written] if isinstance(written, dict) else written
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ValueError('Moves are written as a table, such as { "bias A" = 1 }, or as a list of tables.')
    return [_move(name, value) for table in tables for name, value in table.items()]


def _move(name: str, value: Any) -> dict[str, Any]:
    verb, about = facts.split(name, VERBS)
    return {"verb": verb, "about": about, "value": value}


def derived(done: Mapping[str, Wanted]) -> tuple[Move, ...]:
    """The moves that bring about those of the facts that a move can."""
    found: dict[str, Move] = {}
    for name, wanted in done.items():
        word, about = facts.split(name)
        value = (
            wanted.example(is_a_count=word not in ("weight", "bias", "input")) if isinstance(wanted, Range) else wanted
        )
        if isinstance(value, float) and value.is_integer():
            value = bool(value) if facts.FACTS[word].gives == "truth" else int(value)
        if word in ("weight", "locked"):  # drawing the wire may be part of the task
            found.setdefault(f"wire {about}", Move(verb="wire", about=about))
        if word in OUTCOMES:
            found["train"] = Move(verb="train")
        elif word in VERBS and word != "weights" and not (word in ("did", "untrained") and not value):
            found[name] = Move(verb=word, about=about, value=value)
    return tuple(sorted(found.values(), key=lambda move: list(VERBS).index(move.verb)))
