"""A network with its weights and its preparation: all that it takes to predict."""

import copy
import functools
import hashlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.dataset import require_finite
from neurowire.data.preparation import Preparation
from neurowire.data.published.models import model_of
from neurowire.data.series.history import Origins
from neurowire.engine.optimizers import Optimizer, Restraints
from neurowire.engine.weights import FlatWeights, zeros
from neurowire.errors import DataError
from neurowire.model.member import Member
from neurowire.model.probe import Probe
from neurowire.model.ranges import Ends, Ranges, range_columns
from neurowire.model.settings import Settings
from neurowire.model.shortcut import Shortcut
from neurowire.model.weight_keeper import WeightKeeper, frozen_nodes
from neurowire.model.weight_store import WeightStore
from neurowire.network.graph import Network, Node
from neurowire.network.lowering import Lowered
from neurowire.network.parameters import Owner, Parameter
from neurowire.network.regrouping import Part

_READ_LIVE = "epochs", "learning_rate", "schedule", "shuffle", "patience", "match_totals", "decisions"
_REMEMBERED_BY = "optimizer", "use_ema", "members"  # the settings that the optimiser's memories belong to
_AVERAGED_EPOCHS = 2


class Model:
    """Each edit gives a new Model, which takes over the weights that still fit from the old one's store.

    An ensemble has several `members`, and predicts with their average. What looks inside it, such as `weights`,
    `probe` and `model[owner]`, sees the one that is `shown`.
    """

    def __init__(
        self,
        network: Network,
        preparation: Preparation,
        settings: Settings,
        store: WeightStore | None = None,
        updates: int = 0,
    ) -> None:
        self.network = network
        self.preparation = preparation
        self.settings = settings
        self.lowered = Lowered(network, preparation, settings.batch_size, members=settings.members)
        self.parameters = list(self.lowered.owned.values())
        layout = FlatWeights(parameter.weight for parameter in self.parameters)
        # For each member: its flat weights, and then the optimiser's memories of them.
        self.stack = zeros((settings.members, *layout.rows.shape))
        self.vectors = self.stack[:, 0]
        restraints = _restraints(self.lowered, layout, settings)
        averaged_steps = _AVERAGED_EPOCHS * math.ceil(preparation.rows / settings.batch_size) if settings.use_ema else 0
        self.members: list[Member] = []
        for number, rows in enumerate(self.stack):
            weights = layout.held_in(rows)
            optimizer = Optimizer(settings.optimizer, weights, settings.momentum, restraints, averaged_steps)
            self.members.append(Member(number, self.lowered, weights, optimizer))
        self.shown = 0
        self.updates = updates
        self.ranges: Ranges | None = None  # until they are fitted. Whatever changes the weights must drop them
        self.store = store or WeightStore()
        self.keeper = WeightKeeper(network, self.lowered, self.members, self.store)
        self.keeper.load(settings.seed)

        self.moving = self._span_of(_may_move)  # the part of the weights that training changes
        self._unfrozen = self._span_of(lambda node: not node.layer.is_frozen)

    @property
    def is_an_ensemble(self) -> bool:
        return len(self.members) > 1

    @property
    def weights(self) -> FlatWeights:
        return self.members[self.shown].weights

    @property
    def optimizer(self) -> Optimizer:
        return self.members[self.shown].optimizer

    @property
    def probe(self) -> Probe:
        return self.members[self.shown].probe

    def of_the_shown_member(self) -> "Model":
        """For predicting with that member alone. It shares its weights."""
        alone = copy.copy(self)
        alone.members = [self.members[self.shown]]
        alone.shown = 0
        alone.ranges = None
        return alone

    def showing_each(self) -> Iterator[Member]:
        """Shows each member in turn, and then the one that was shown before."""
        before = self.shown
        try:
            for member in self.members:
                self.shown = member.number
                yield member
        finally:
            self.shown = before

    @property
    def updates(self) -> int:
        """The steps that the optimiser remembers."""
        return int(self.optimizer.updates[0])

    @updates.setter
    def updates(self, count: int) -> None:
        for member in self.members:
            member.optimizer.updates[0] = count

    @property
    def optimizer_states(self) -> Array:
        """A view of each member's weights that training changes, with the memories of them that are in use."""
        return self.stack[:, : len(self.optimizer.state), self.moving]

    def moving_weights(self) -> Array:
        """A copy of all the weights that training changes, one member's after another."""
        return self.vectors[:, self.moving].flatten()

    def moving_part_of(self, saved: Array) -> Array | None:
        """Format 2 kept more: every weight of the best epoch, and in a frame those of each unfrozen block."""
        whole = slice(0, self.vectors.shape[1])
        for span in (self.moving, whole, self._unfrozen):
            if saved.shape == (self.vectors[:, span].size,):
                rows = saved.reshape(len(self.members), -1)
                return rows[:, self.moving.start - span.start : self.moving.stop - span.start].ravel()
        return None

    def _span_of(self, is_chosen: Callable[[Node], bool]) -> slice:
        chosen = [parameter.weight for parameter in self.parameters if is_chosen(self.network[parameter.owner[0]])]
        ends = [self.weights.starts[weight] + size for weight in chosen for size in (0, weight.size)]
        return slice(min(ends, default=0), max(ends, default=0))

    def put_moving_weights(self, weights: Array) -> None:
        self.vectors[:, self.moving] = weights.reshape(len(self.members), -1)
        self.ranges = None

    def go_back_to(self, weights: Array) -> None:
        """Take earlier `moving_weights`. Training carries on from there, and not from ahead of an average."""
        self.put_moving_weights(weights)
        if self.settings.use_ema:
            self.optimizer_states[:, -1] = 0

    def __getitem__(self, owner: Owner) -> Array:
        """A view of one wire's weights, or of a node's biases."""
        return self.lowered.owned[owner].within(self.weights)

    def restarted(self, preparation: Preparation | None = None) -> "Model":
        """With its starting weights again, except for those that are locked or frozen."""
        return Model(self.network, preparation or self.preparation, self.settings, self.keeper.for_starting_over())

    def regrouped(self, network: Network, moves: Sequence[tuple[Part, Part]]) -> "Model":
        """For a network with the same neurons in other blocks: each part of the weights moves to its new owner."""
        self.store.has_learned = True
        new = self.changed(network, self.settings)
        new.keeper.take_over(self.keeper, moves)
        new.ranges = self.ranges
        return new

    def changed(self, network: Network, settings: Settings) -> "Model":
        """Itself, if nothing that the tapes or the weights depend on has changed."""
        read_live = {name: getattr(settings, name) for name in _READ_LIVE}
        if network.computes_like(self.network) and dict(self.settings) | read_live == dict(settings):
            if network != self.network and self.lowered.problems:  # their messages use the blocks' names
                self.lowered.problems = self.lowered.edited(network, settings.batch_size, settings.members).problems
            self.network = network
            self.settings = settings
            return self
        store = self.keeper.stored()
        updates = self.updates
        thawed = frozen_nodes(self.network) & ({node.id for node in network.nodes} - frozen_nodes(network))
        is_another = any(getattr(settings, name) != getattr(self.settings, name) for name in _REMEMBERED_BY)
        if is_another or thawed:  # Adam overshoots if only some memories are empty
            store.forget_memories()
            updates = 0
        new = Model(network, self.preparation, settings, store, updates)
        if self.ranges and network.computes_like(self.network) and np.array_equal(new.vectors, self.vectors):
            new.ranges = self.ranges
        return new

    @property
    def has_learned(self) -> bool:
        return self.store.has_learned

    @functools.cached_property
    def layout(self) -> str:
        """Differs between models whose flat weights mean different things."""
        places = [(p.owner, p.shape, p.place(self.weights, 0)) for p in self.parameters]
        return hashlib.sha256(repr((places, self._unfrozen)).encode()).hexdigest()[:16]

    @property
    def origins(self) -> Mapping[str, Array]:
        return self.store.origins

    @property
    def digest(self) -> str:
        """Of the weights as they are now."""
        return hashlib.sha256(np.ascontiguousarray(self.vectors).data).hexdigest()[:16]

    def keep_weights(self) -> None:
        """Call this when the weights change. They are then worth keeping through edits, and the seed's are not."""
        self.store.has_learned = True
        self.ranges = None

    def predict(self, x: Array) -> dict[str, Array]:
        """For examples as the user has them: each target's numbers in their own units, or its probabilities."""
        self.lowered.require_ready()
        model = self.suited_to(x)
        return model.predict_encoded(model.preparation.for_the_engine(x))

    def suited_to(self, x: Array) -> "Model":
        """Itself or, for sequences of a length that it was not built for, a model with its weights that takes them."""
        preparation = self.preparation.stretched(x)
        return self if preparation is self.preparation else self._for_other_lengths(preparation)

    def predict_encoded(self, arrays: dict[str, Array]) -> dict[str, Array]:
        results = self.answers(arrays)
        return {a.target.name: a.decode(result) for a, result in zip(self.lowered.answers, results, strict=True)}

    def answers(self, arrays: Mapping[str, Array]) -> list[Array]:
        """Each Output's neurons, averaged over the members."""
        if not self.is_an_ensemble:
            return self.members[0].answers(arrays)
        totals = self.members[0].answers(arrays)
        for member in self.members[1:]:
            with waiting.stage(member.number / len(self.members), (member.number + 1) / len(self.members)):
                for total, neurons in zip(totals, member.answers(arrays), strict=True):
                    total += neurons
        return [total / len(self.members) for total in totals]

    @property
    def work(self) -> float:
        return len(self.members) * self.members[0].answers.work

    def columns(self, x: ArrayLike) -> dict[str, Array]:
        """`predicted_TARGET` for each target, with any `low_TARGET` and `high_TARGET`; then the classes' chances."""
        if type(x) is np.ndarray and self._shortcut:
            said = self._shortcut(x)
            if said is not None:
                return self._named_columns(x, said)
        examples = self.preparation.checked(x)
        require_finite(examples, "x")
        return self.checked_columns(examples)

    def checked_columns(self, x: Array, origins: Origins | None = None) -> dict[str, Array]:
        said = self.predict(x)
        return self._columns_about(x, said) | self._named_columns(x, list(said.values()), origins)

    def columns_for_a_sheet(self, x: Array, origins: Origins | None = None) -> dict[str, Array]:
        said = self.predict(x)
        return self._columns_about(x, said) or self._named_columns(x, list(said.values()), origins)

    def ends(self, x: Array, said: Mapping[str, Array], origins: Origins | None = None) -> dict[str, Ends]:
        """Of the 90% range of what it `said`, for each target that has one."""
        return self.ranges.around(self.preparation, said, x, origins) if self.ranges else {}

    def _columns_about(self, x: Array, said: dict[str, Array]) -> dict[str, Array]:
        columns: dict[str, Array] = {}
        for answer in self.lowered.answers:
            columns |= answer.target.columns_about(x, said[answer.target.name])
        return columns

    def _named_columns(self, x: Array, said: list[Array], origins: Origins | None = None) -> dict[str, Array]:
        """Every target's answer, with its range, comes before any of their other columns."""
        settings = self.settings
        if len(said) == 1 and not (self.ranges and self.ranges.exist):
            target = self.lowered.answers[0].target
            return target.columns(said[0], settings.cut(target))
        each = [
            answer.target.columns(values, settings.cut(answer.target))
            for answer, values in zip(self.lowered.answers, said, strict=True)
        ]
        names = [answer.target.name for answer in self.lowered.answers]
        ends = self.ends(x, dict(zip(names, said, strict=True)), origins)
        columns = {}
        for name, own in zip(names, each, strict=True):
            heading, answers = next(iter(own.items()))
            columns[heading] = answers
            if name in ends:
                columns |= range_columns(name, ends[name], answers.shape)
        for own in each:
            columns |= own
        return columns

    @functools.cached_property
    def _shortcut(self) -> Shortcut | None:
        if self.lowered.blocker or self.is_an_ensemble:
            return None
        return Shortcut.of(self.preparation, self.lowered.answers, self.members[0])

    def _for_other_lengths(self, preparation: Preparation) -> "Model":
        other = Model(self.network, preparation, self.settings.changed(batch_size=1))
        shared = [parameter for parameter in other.parameters if parameter.owner in self.lowered.owned]
        fits = all(self.lowered.owned[parameter.owner].shape == parameter.shape for parameter in shared)
        if other.lowered.blocker or not fits:
            raise DataError(
                f"This network takes sequences of {self.preparation.shape[0]:,} steps, not {preparation.shape[0]:,}."
            )
        for ours, theirs in zip(self.members, other.members, strict=True):
            for parameter in shared:
                parameter.within(theirs.weights)[...] = self.lowered.owned[parameter.owner].within(ours.weights)
        return other


def _may_move(node: Node) -> bool:
    """A pretrained model's Rescaling has nothing to unfreeze, and would put the whole model in every frame."""
    return not node.layer.is_frozen and (node.layer.can_freeze or not model_of(node.origin))


def _restraints(lowered: Lowered, weights: FlatWeights, settings: Settings) -> Restraints:
    """Which weights the optimiser may move, and which it pulls towards 0."""
    parameters = list(lowered.owned.values())

    def marked(chosen: list[Parameter]) -> Array:
        marks: Array = np.zeros(weights.vector.shape, weights.vector.dtype)  # which takes no memory until it is written
        for parameter in chosen:
            parameter.within(weights, marks)[...] = 1
        return marks

    unlocked = [parameter for parameter in parameters if not parameter.locked]
    all_move = sum(parameter.size for parameter in unlocked) == sum(weight.size for weight in weights.starts)
    free = None if all_move else marked(unlocked)
    kernels = [parameter for parameter in unlocked if len(parameter.shape) > 1 and parameter.weight.learns]
    penalised = marked(kernels) if settings.weight_decay or settings.l1 else None
    return Restraints(
        free,
        penalised,
        settings.weight_decay,
        settings.l1,
        settings.global_clipnorm,
        lowered.input_weights,
        settings.input_penalty,
    )
