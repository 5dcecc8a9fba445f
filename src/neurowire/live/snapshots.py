"""Snapshots of what is going on inside a project, for whatever someone is looking at."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from neurowire.arrays import Array
from neurowire.charts.chart import Chart
from neurowire.data.dataset import Dataset
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.text import TokenPredictions
from neurowire.exchange.form.answers import CaseAnswer
from neurowire.explain import decision_maps
from neurowire.explain.inside.block import BlockNumbers, Peek
from neurowire.explain.loss_surface import Surface
from neurowire.explain.mosaics import WeightMap
from neurowire.explain.reliance import Reliance
from neurowire.explain.representations import Arrangement
from neurowire.explain.step_through import Walk
from neurowire.explain.words import MarkedText
from neurowire.live import writing
from neurowire.live.experiments import Experiments, Outcomes
from neurowire.network.builder import Answer
from neurowire.network.parameters import Owner
from neurowire.network.problems import Problem
from neurowire.wording import counted


@dataclass(frozen=True, eq=False)
class Focus:
    """What the user is looking at."""

    row: int | None = None
    case: Array | None = None  # drawn or set by hand; it goes through the network in place of the row
    node: int | None = None
    page: int = 0  # of that node's neurons, in the heatmap
    neuron: int | None = None  # of that node, to step through
    opened: frozenset[int] = frozenset()  # layers that are being looked inside
    axes: tuple[int, int | None] = (0, 1)  # the map's columns
    pair: tuple[int, int] | None = None  # the loss surface's weights; by default, two that make a difference
    wants: frozenset[str] = frozenset()  # the slow views in sight, such as "walk", "why" and "sample"
    column: int | None = None  # whose effect to show; by default, the one that matters most
    tested: bool = False  # whether explanations are for the test rows
    member: int = 0  # of an ensemble: the one whose insides are shown
    peek: Peek | None = None  # the block whose page is open
    experiments: Experiments = field(default_factory=Experiments)


@dataclass(frozen=True, eq=False)
class Heated:
    overlay: Array  # the example with its heat map, as RGB bytes
    about: str  # the answer that it explains
    is_cam: bool


@dataclass(frozen=True, eq=False)
class Snapshot:
    generation: int = -1  # of the network that it shows
    focus: Focus = field(default_factory=Focus)
    steps: int = 0
    row: int | None = None
    example: Array | None = None
    insides: dict[int, Array] = field(default_factory=dict)  # for an Output, probabilities or numbers in their units
    neurons: dict[int, tuple[Array, Array]] = field(default_factory=dict)  # rows of neurons: their sums and values
    owned: dict[Owner, Array] = field(default_factory=dict)  # the weights that are small, or being looked inside
    answer: Answer | None = None  # the Output that the plots follow
    weights: WeightMap | None = None
    weights_node: int | None = None
    data: Dataset | None = None  # whose rows it refers to
    said: dict[int, Array] = field(default_factory=dict)  # by each Output; of an ensemble, by all its members together
    predictions: Predictions | None = None  # on the validation rows
    scores: dict[str, float] = field(default_factory=dict)  # each target's `ranking_metric`, at its threshold
    notices: list[Problem] = field(default_factory=list)
    map: decision_maps.Map | None = None
    trace: decision_maps.Trace | None = None
    states: dict[int, Array] = field(default_factory=dict)  # of each recurrent block, at every step
    walk: Walk | None = None
    reliance: Reliance | None = None
    surface: Surface | None = None
    why: Sequence[Chart] = ()
    why_column: int | None = None  # whose effect the second of those shows
    heat: Heated | None = None
    marked: Sequence[MarkedText] = ()  # the example's texts, if it is a table's row that has some
    case_answers: Sequence[CaseAnswer] = ()  # for a table's form
    is_the_final_model: bool = False  # whether those come from it, and not from the model on the canvas
    arrangement: Arrangement | None = None
    outcomes: Outcomes = field(default_factory=Outcomes)  # of the experiments
    jittered: Array | None = None  # the example, in some of the ways that training may see it
    block: BlockNumbers | None = None  # inside the block whose page is open
    sample: writing.Continuation | None = None  # of its writing
    excerpt: TokenPredictions | None = None  # of the held-out text
    older: dict[str, int] = field(default_factory=dict)  # the parts that lag behind, and the steps trained before each

    def age_in_words(self, *parts: str) -> str:
        """Of the oldest of these parts, such as "12 steps ago". It is empty if none of them lags behind."""
        moments = [self.older[part] for part in parts if part in self.older]
        if not moments:
            return ""
        if min(moments) >= self.steps:
            return "a moment ago"
        return f"{counted(self.steps - min(moments), 'step')} ago" if min(moments) else "before training"
