"""What a lesson can ask about. A fact's name is a word or two, and for most, what it is about: "weight A -> B"."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from neurowire.arrays import Array
from neurowire.errors import NetworkError
from neurowire.evaluation.misses import Misses
from neurowire.explain import diagnostics
from neurowire.explain.experiments.adversarial import Tampered
from neurowire.explain.experiments.latent_space import NewExample
from neurowire.explain.step_through import SingleNeuron
from neurowire.lessons import screen
from neurowire.lessons.spelling import require_among, unknown
from neurowire.live.snapshots import Snapshot
from neurowire.model.settings import Settings
from neurowire.network.builder import Answer
from neurowire.network.graph import Network, Wire
from neurowire.network.layer import LAYERS
from neurowire.network.lowering import Lowered
from neurowire.training.curves import Curves, losses

DEEDS = (
    "nudge",
    "spike",
    "slide",
    "teach",
    "add point",
    "draw",
    "next example",
    "pick cell",
    "test",
    "blow up",
    "check data",
    "threshold",
    "cross-validate",
    "look at heat",
    "rewind",
    "write",
    "cool",
    "move point",
    "slide across",
)
PARTS = ("training", "validation", "test")
EDGES = {"vertical": np.array([[-1, 0, 1]] * 3), "horizontal": np.array([[-1, 0, 1]] * 3).T}
_LIKENESS = 0.93  # to one of the EDGES, as a cosine: Sobel's kernel has 0.94, and one with a weight missing has 0.91
_CURVE_POINTS = 50  # the training loss is the mean over the last of so many stretches, since one batch's is noisy

Subject = Literal[
    "", "block", "wire", "option", "setting", "type", "deed", "target", "class", "column", "part", "group", "score"
]


@dataclass(frozen=True)
class Situation:
    network: Network
    settings: Settings
    snapshot: Snapshot
    selected: set[str]
    tab: str
    stage: str
    epochs: float  # trained since this step of the lesson began
    deeds: Mapping[str, int]  # done since then
    view: str = ""  # of Results
    lowered: Lowered | None = None
    curves: Curves | None = None


@dataclass(frozen=True)
class Fact:
    read: Callable[[Situation, str], Any]  # gives None while it is not known
    about: tuple[Subject, ...] = ("",)  # what may follow its name
    gives: Literal["number", "truth", "words", "block", "anything"] = "number"
    choices: Collection[str] = ()  # if only some words are possible
    needs_walk: bool = False  # whether it is read from the step-through of the example


def _wire(now: Situation, ends: str) -> Wire:
    return now.network.wire(*screen.wire_ends(ends))


def _number(now: Situation, node: int, wire: int | None) -> float | None:
    values = now.snapshot.owned.get((node, wire))
    return None if values is None else float(values.flat[0])


def _option(now: Situation, about: str) -> Any:
    block, _, option = about.rpartition(".")
    return dict(now.network[block].layer).get(option)


def _truth_table(now: Situation, block: str) -> str | None:
    values = now.snapshot.trace.values.get(now.network[block].id) if now.snapshot.trace else None
    return None if values is None else "".join(str(int(value > 0.5)) for value in values[:, 0])


def _edges(now: Situation, block: str) -> str | None:
    """Which way the edges run that the first kernel finds."""
    node = now.network[block].id
    for wire in now.network.wires_into(node):
        kernels = now.snapshot.owned.get((node, wire.id))
        if kernels is not None and kernels.shape[:-2] == (3, 3) and (kernel := kernels[:, :, 0, 0]).any():
            for way, pattern in EDGES.items():
                if abs((kernel * pattern).sum()) > _LIKENESS * np.linalg.norm(kernel) * np.linalg.norm(pattern):
                    return way
    return None


def _first(values: Array | None) -> float | None:
    return None if values is None or not values.size else float(values.flat[0])


def _value(now: Situation, block: str) -> float | None:
    return _first(now.snapshot.insides.get(now.network[block].id))


def _lit(now: Situation, block: str) -> int | None:
    values = now.snapshot.insides.get(now.network[block].id)
    return None if values is None else int((values > 0).sum())


def _sum(now: Situation, block: str) -> float | None:
    sums, _ = now.snapshot.neurons.get(now.network[block].id, (None, None))
    return _first(sums)


def _single(now: Situation, block: str) -> SingleNeuron | None:
    return now.snapshot.walk.singles.get(now.network[block].id) if now.snapshot.walk else None


def _gradient(now: Situation, about: str) -> float | None:
    """Of a wire's weight, or of a block's bias."""
    walk = now.snapshot.walk
    if walk is None:
        return None
    term = walk.wires.get(_wire(now, about).id) if "->" in about else walk.biases.get(now.network[about].id)
    return term.gradient if term else None


def _loss(now: Situation, _: str) -> float | None:
    walk = now.snapshot.walk
    return sum(verdict.loss for verdict in walk.verdicts) if walk else None


def _output(now: Situation, block: str) -> Answer | None:
    if not block:
        return now.snapshot.answer
    return now.lowered.answer_at(now.network[block].id) if now.lowered else None


def _prediction(now: Situation, block: str) -> float | None:
    """A number in its own units, the chance of the second of two classes, or that of the likeliest of more."""
    output = _output(now, block)
    said = now.snapshot.said.get(output.node) if output else None
    if said is None:
        return None
    return float(said.max() if said.size > 2 else said.flat[-1])


def _chances(now: Situation) -> dict[str, float]:
    output = now.snapshot.answer
    if not output or output.node not in now.snapshot.said or not output.target.answer_choices:
        return {}
    return dict(zip(output.target.said_names, now.snapshot.said[output.node].tolist(), strict=False))


def _answer(now: Situation, _: str) -> str | None:
    """At the threshold that the user has chosen, if there is one."""
    chances = _chances(now)
    if not chances or not now.snapshot.answer:
        return None
    if cut := now.settings.cut(now.snapshot.answer.target):
        place, threshold = cut
        names = list(chances)
        return names[place if chances[names[place]] > threshold else 1 - place]
    return max(chances, key=chances.__getitem__)


def _threshold(now: Situation, _: str) -> float | None:
    predictions = now.snapshot.predictions
    return predictions.cut[1] if predictions and predictions.cut else None


def _truth(now: Situation, block: str) -> float | str | None:
    snapshot = now.snapshot
    output = _output(now, block)
    if not output or not snapshot.data or snapshot.row is None or output.target.name not in snapshot.data.targets:
        return None
    given = snapshot.data.targets[output.target.name][snapshot.row]
    return str(given) if output.target.answer_choices else _first(np.asarray(given))


def _input(now: Situation, column: str) -> float | None:
    names = now.lowered.preparation.column_names if now.lowered else ()
    example = now.snapshot.example
    return None if example is None or column not in names else float(example[..., names.index(column)].flat[-1])


def _uses(now: Situation, token: str) -> int | None:
    """How often the text that is showing has that token."""
    names = list(_chances(now))
    example = now.snapshot.example
    return None if example is None or token not in names else int((example == names.index(token)).sum())


def _hidden_widths(now: Situation) -> list[int]:
    """How many neurons each block has, but for the Outputs."""
    layers = [node.layer for node in now.network.nodes if node.layer.gives_wires]
    counts = [layer.neuron_count(now.lowered.preparation) if now.lowered else layer.width for layer in layers]
    return [count for count in counts if count]


def _weight_count(now: Situation, block: str) -> int | None:
    return now.lowered.weight_count(now.network[block].id if block else None) if now.lowered else None


def _score(now: Situation, target: str) -> float | None:
    scores = now.snapshot.scores
    return scores.get(target) if target else min(scores.values(), default=None)


def _training_point(now: Situation) -> Array | None:
    return now.curves.training_means(_CURVE_POINTS)[-1] if now.curves and len(now.curves.training) else None


def _training_score(now: Situation, _: str) -> float | None:
    """The share of the training examples that it has lately got right. Numbers have none."""
    point = _training_point(now)
    output = now.snapshot.answer
    if point is None or not output or not output.target.answer_choices:
        return None
    return float(point[output.column + 1])


def _training_loss(now: Situation, _: str) -> float | None:
    point = _training_point(now)
    return None if point is None else float(losses(point))


def _validation_loss(now: Situation, _: str) -> float | None:
    return float(losses(now.curves.validation[-1])) if now.curves and len(now.curves.validation) else None


def _trained(now: Situation, _: str) -> float | None:
    data = now.snapshot.data
    return float(now.curves.training[:, 0].sum()) / len(data.split.training) if now.curves and data else None


def _epochs_to_reach(now: Situation, goal: str) -> int | None:
    """It is read from the validation curve, so it does not depend on when the window happens to look."""
    data = now.snapshot.data
    output = now.snapshot.answer
    if not (now.curves and data and output):
        return None
    target = output.target
    truth = target.encode(data.targets[target.name][data.split.validation])
    for point in now.curves.validation:
        epochs, rows_over = divmod(int(point[0]), len(data.split.training))
        if rows_over:  # a pause adds a point in the middle of an epoch
            continue
        score = target.ranking_value(float(point[output.column + 1]), truth)
        if score is not None and score >= float(goal):
            return epochs
    return None


def _opened(now: Situation, _: str) -> set[str]:
    return {node.name for node in now.network.nodes if node.id in now.snapshot.focus.opened}


def _page(now: Situation, _: str) -> str:
    peek = now.snapshot.focus.peek
    return now.network[peek.node].name if peek else ""


def _rows(now: Situation, part: str) -> int | None:
    return len(now.snapshot.data.split.parts[part]) if now.snapshot.data else None


def _count(now: Situation, kind: str) -> int:
    return sum(type(node.layer).__name__ == kind for node in now.network.nodes)


def _of_the_group(count: Callable[[Misses], float]) -> Fact:
    """It is about everyone, or about a group such as "sex = woman"."""

    def read(now: Situation, group: str) -> float | None:
        misses = Misses.of_a_group(now.snapshot.predictions, now.snapshot.data, group)
        return count(misses) if misses else None

    return Fact(read, ("", "group"))


def _new_example(now: Situation) -> NewExample | None:
    return now.snapshot.outcomes.new_example


def _tampered(now: Situation) -> Tampered | None:
    return now.snapshot.outcomes.tampered


FACTS: dict[str, Fact] = {
    "selected": Fact(lambda now, _: now.selected, gives="block"),
    "opened": Fact(_opened, gives="block"),
    "page": Fact(_page, gives="block"),
    "tab": Fact(lambda now, _: now.tab, gives="words", choices=screen.TABS),
    "view": Fact(lambda now, _: now.view if now.tab == "Results" else "", gives="words", choices=screen.VIEWS),
    "stage": Fact(lambda now, _: now.stage, gives="words", choices=screen.STAGES),
    "wire": Fact(lambda now, ends: bool(_wire(now, ends)), ("wire",), "truth"),
    "locked": Fact(lambda now, ends: _wire(now, ends).locked, ("wire",), "truth"),
    "weight": Fact(lambda now, ends: _number(now, _wire(now, ends).target, _wire(now, ends).id), ("wire",)),
    "bias": Fact(lambda now, block: _number(now, now.network[block].id, None), ("block",)),
    "silenced": Fact(lambda now, block: now.network[block].silenced, ("block",), "truth"),
    "count": Fact(_count, ("type",)),
    "neurons": Fact(lambda now, _: sum(_hidden_widths(now))),
    "layers": Fact(lambda now, _: len(_hidden_widths(now))),
    "weights": Fact(_weight_count, ("", "block")),
    "option": Fact(_option, ("option",), "anything"),
    "setting": Fact(lambda now, name: dict(now.settings).get(name), ("setting",), "anything"),
    "table": Fact(_truth_table, ("block",), "words"),
    "edges": Fact(_edges, ("block",), "words", EDGES),
    "example": Fact(lambda now, _: now.snapshot.row),
    "input": Fact(_input, ("column",)),
    "uses": Fact(_uses, ("class",)),
    "value": Fact(_value, ("block",)),
    "lit": Fact(_lit, ("block",)),
    "sum": Fact(_sum, ("block",)),
    "slope": Fact(lambda now, block: (one := _single(now, block)) and one.slope, ("block",), needs_walk=True),
    "blame": Fact(lambda now, block: (one := _single(now, block)) and one.blame, ("block",), needs_walk=True),
    "gradient": Fact(_gradient, ("wire", "block"), needs_walk=True),
    "loss": Fact(_loss, needs_walk=True),
    "prediction": Fact(_prediction, ("", "block")),
    "chance": Fact(lambda now, name: _chances(now).get(name), ("class",)),
    "answer": Fact(_answer, gives="words"),
    "threshold": Fact(_threshold),
    "accuracy": _of_the_group(lambda misses: misses.right / misses.rows),
    "found": _of_the_group(lambda misses: misses.cases - misses.missed),
    "missed": _of_the_group(lambda misses: misses.missed),
    "false alarms": _of_the_group(lambda misses: misses.false_alarms),
    "made": Fact(lambda now, _: (new := _new_example(now)) and new.closest_kind, gives="words"),
    "unlike": Fact(lambda now, _: (new := _new_example(now)) and new.differences),
    "change": Fact(lambda now, _: (one := _tampered(now)) and one.tampering.limit),
    "noise": Fact(lambda now, _: (one := _tampered(now)) and not one.tampering.is_aimed, gives="truth"),
    "fooled": Fact(lambda now, _: (one := _tampered(now)) and one.is_fooled, gives="truth"),
    "changed answer": Fact(lambda now, _: (one := _tampered(now)) and one.after.name, gives="words"),
    "changed chance": Fact(lambda now, _: (one := _tampered(now)) and one.after.chance),
    "truth": Fact(_truth, ("", "block"), "anything"),
    "score": Fact(_score, ("", "target")),
    "training score": Fact(_training_score),
    "training loss": Fact(_training_loss),
    "validation loss": Fact(_validation_loss),
    "rows": Fact(_rows, ("part",)),
    "epochs": Fact(lambda now, _: now.epochs),
    "trained": Fact(_trained),
    "epochs to reach": Fact(_epochs_to_reach, ("score",)),
    "untrained": Fact(lambda now, _: now.snapshot.steps == 0, gives="truth"),
    "notice": Fact(lambda now, _: {one.kind for one in now.snapshot.notices}, ("",), "words", diagnostics.KINDS),
    "did": Fact(lambda now, deed: now.deeds.get(deed, 0) > 0, ("deed",), "truth"),
}


def split(name: str, words: Collection[str] = FACTS) -> tuple[str, str]:
    """A fact's or a move's word, and what it is about."""
    name = name.strip()
    word = max((word for word in words if f"{name} ".startswith(f"{word} ")), key=len, default=name.partition(" ")[0])
    return word, name.removeprefix(word).strip()


def subject_of(name: str, possible: tuple[Subject, ...], about: str) -> Subject:
    """Which of the possible things follows a word. Raises ValueError."""
    named = [subject for subject in possible if subject]
    if not about and "" not in possible:
        raise ValueError(f'"{name}" must say which {named[0]} it is about.')
    if about and not named:
        raise ValueError(f'Nothing may follow "{name.removesuffix(about).strip()}", but "{about}" does.')
    if not about:
        return ""
    subject = "wire" if "wire" in named and "->" in about else named[-1]
    known: dict[str, Collection[str]] = {"deed": DEEDS, "type": LAYERS, "setting": Settings.model_fields, "part": PARTS}
    if subject in known:
        require_among("block type" if subject == "type" else subject, about, known[subject])
    if subject == "wire":
        screen.wire_ends(about)
    if subject == "score" and not re.fullmatch(r"0?\.[0-9]+|1(\.0+)?", about):
        raise ValueError(f'"{name}" must end with a score between 0 and 1, such as 0.9.')
    return subject


def named(name: str) -> Fact:
    """Raises ValueError if there is none."""
    word, about = split(name)
    if word not in FACTS:
        raise ValueError(unknown("fact", word, FACTS))
    subject_of(name, FACTS[word].about, about)
    return FACTS[word]


def look_up(name: str, now: Situation) -> Any:
    word, about = split(name)
    try:
        return FACTS[word].read(now, about)
    except NetworkError:  # about a block or a wire that is not there
        return False if word == "wire" else None


def number(name: str, now: Situation) -> float | None:
    value = look_up(name, now)
    return float(value) if isinstance(value, int | float) and np.isfinite(value) else None
