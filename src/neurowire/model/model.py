"""A network with its weights and its preparation: all that it takes to predict."""

import functools
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.dataset import checked_inputs, require_finite
from neurowire.data.preparation import Preparation
from neurowire.engine.optimizers import Optimizer, Restraints
from neurowire.engine.values import Value
from neurowire.engine.weights import FlatWeights
from neurowire.errors import DataError, NetworkError
from neurowire.model.forward import Forward
from neurowire.model.prediction import Columns, OneAtATime
from neurowire.model.settings import Settings
from neurowire.model.weight_store import WeightStore
from neurowire.network import edits
from neurowire.network.graph import Network
from neurowire.network.lowering import Lowered
from neurowire.network.parameters import Owner, Parameter, key_of
from neurowire.network.regrouping import Part

_READ_LIVE = "epochs", "learning_rate", "schedule", "shuffle", "patience", "decisions"


class Model:
    """Each edit gives a new Model, which takes over the weights that still fit from the old one's shelf."""

    def __init__(
        self,
        network: Network,
        preparation: Preparation,
        settings: Settings,
        shelf: WeightStore | None = None,
        updates: int = 0,
    ) -> None:
        self.network = network
        self.preparation = preparation
        self.settings = settings
        self.lowered = Lowered(network, preparation, settings.batch_size)
        self.parameters = list(self.lowered.owned.values())
        self.weights = FlatWeights(parameter.weight for parameter in self.parameters)
        self.optimizer = Optimizer(settings.optimizer, self.weights, settings.momentum, self._restraints())
        self.optimizer.updates[0] = updates
        self.best: Array | None = None  # the weights with the lowest validation loss in this run, for stopping early
        self._shelf = shelf = shelf or WeightStore()
        for parameter in self.parameters:
            waiting.give_way()
            entry = self._entry(parameter)
            (latest, *keys) = self._keys(parameter)
            key = next(
                (key for key in ([latest] if parameter.locked else []) + keys if shelf.has(key, entry)), parameter.key
            )
            if not shelf.covers(key, entry):
                origin = self._origin(parameter)
                if np.shape(shelf.origins.get(origin, ())) != parameter.shape:
                    entry[0] = parameter.start(settings.seed)
                shelf.fill_from_origin(origin, entry)
            shelf.fill(key, entry)
            if parameter.locked:
                entry[1:] = 0  # or momentum would carry it on

        moving = [p.weight for p in self.parameters if not network[p.owner[0]].layer.is_frozen]
        ends = [self.weights.starts[weight] + size for weight in moving for size in (0, weight.size)]
        self.moving = slice(min(ends, default=0), max(ends, default=0))  # the part of the weights that training changes

    def _origin(self, parameter: Parameter) -> str:
        node = self.network[parameter.owner[0]]
        part = parameter.owner[1] or "bias"
        if node.origin and parameter.wire:
            part = f"kernel{[wire.id for wire in self.network.wires_into(node.id)].index(parameter.wire) or ''}"
        return "" if node.draw else f"{node.origin}/{part}"

    def unlike_its_origin(self) -> str | None:
        """The name of a block that came with weights of another shape than it has."""
        odd = (p for p in self.parameters if np.shape(self.origins.get(self._origin(p), self[p.owner])) != p.shape)
        return next((self.network[p.owner[0]].name for p in odd), None)

    def origins_of(self, networks: Iterable[Network]) -> dict[str, Array]:
        """Those that their blocks start from."""
        used = {node.origin for network in networks for node in network.nodes}
        return {name: array for name, array in self._shelf.origins.items() if name.rpartition("/")[0] in used}

    def lacks_origins(self, network: Network) -> bool:
        known = {name.rpartition("/")[0] for name in self._shelf.origins}
        return any(node.origin and node.origin not in known for node in network.nodes)

    def add_origins(self, origins: Mapping[str, Array]) -> None:
        """For blocks that are yet to be added."""
        self._shelf.origins |= origins

    def _keys(self, parameter: Parameter) -> list[str]:
        """One for a lock, whatever starting weights are chosen; its own; and one for a wire cut and drawn again."""
        node = self.network[parameter.owner[0]]
        wire = parameter.wire
        again = [key_of(node, f"from {self.network.wire_by_id[wire].source}")] if wire else []
        return [_latest(parameter.owner), parameter.key, *again]

    def _restraints(self) -> Restraints:
        def marked(parameters: list[Parameter]) -> Array:
            marks: Array = np.zeros_like(self.weights.vector)
            for parameter in parameters:
                parameter.within(self.weights, marks)[...] = 1
            return marks

        settings = self.settings
        moving = [parameter for parameter in self.parameters if not parameter.locked]
        all_move = sum(parameter.size for parameter in moving) == sum(weight.size for weight in self.weights.starts)
        penalised = marked([p for p in moving if len(p.shape) > 1]) if settings.weight_decay or settings.l1 else None
        return Restraints(
            None if all_move else marked(moving),
            penalised,
            settings.weight_decay,
            settings.l1,
            settings.global_clipnorm,
        )

    def __getitem__(self, owner: Owner) -> Array:
        """A view of one wire's weights, or of a node's biases."""
        return self.lowered.owned[owner].within(self.weights)

    def restarted(self, preparation: Preparation | None = None) -> "Model":
        """With its starting weights again, except for those that are locked or frozen."""
        network = self.network
        frozen = _frozen(self.network)
        kept = WeightStore(self.has_learned and any(not network[node].origin for node in frozen), self._shelf.origins)
        keys = {_latest((wire.target, wire.id)) for wire in network.wires if wire.locked}
        keys |= {_latest((node.id, None)) for node in network.nodes if node.bias_locked}
        keys |= {p.key for p in self.parameters if p.owner[0] in frozen}
        for key, entry in self.shelved():
            if key in keys:
                kept.put(key, entry)
        return Model(network, preparation or self.preparation, self.settings, kept)

    def regrouped(self, network: Network, moves: Sequence[tuple[Part, Part]]) -> "Model":
        """For a network with the same neurons in other blocks: each part of the weights moves to its new owner."""
        self.keep_weights()
        new = self.changed(network, self.settings)
        moves = [move for move in moves if move[0][0] in self.lowered.owned and move[1][0] in new.lowered.owned]
        for owner in {owner for _, (owner, _, _) in moves}:
            new._entry(new.lowered.owned[owner])[...] = 0
        for old_part, new_part in moves:
            new._part(new_part)[...] = self._part(old_part)
        return new

    def _part(self, part: Part) -> Array:
        owner, channels, neurons = part
        entry = self._entry(self.lowered.owned[owner])
        return entry[..., neurons] if owner[1] is None else entry[..., channels, neurons]

    def changed(self, network: Network, settings: Settings) -> "Model":
        """Itself, if nothing that the tapes or the weights depend on has changed."""
        read_live = {name: getattr(settings, name) for name in _READ_LIVE}
        if network.computes_like(self.network) and dict(self.settings) | read_live == dict(settings):
            if network != self.network and self.lowered.problems:  # their messages use the blocks' names
                self.lowered.problems = Lowered(network, self.preparation, settings.batch_size).problems
            self.network = network
            self.settings = settings
            return self
        shelf = self.shelved()
        updates = int(self.optimizer.updates[0])
        thawed = _frozen(self.network) & {node.id for node in network.nodes} - _frozen(network)
        if settings.optimizer != self.settings.optimizer or thawed:  # Adam overshoots if only some memories are empty
            shelf.forget_memories()
            updates = 0
        new = Model(network, self.preparation, settings, shelf, updates)
        if self.best is not None and settings.class_weight == self.settings.class_weight:
            new._take_over_best(self, self.best)
        return new

    def _take_over_best(self, old: "Model", best: Array) -> None:
        """Stopping early goes on through an edit that changes no answer."""
        answering = _answering(self.network)
        if answering.computes_like(_answering(old.network)) and not self.lowered.blocker:
            self.best = self.weights.vector.copy()
            for parameter in (p for p in self.parameters if p.owner[0] in answering):
                parameter.within(self.weights, self.best)[...] = old.lowered.owned[parameter.owner].within(
                    old.weights, best
                )

    @property
    def has_learned(self) -> bool:
        return self._shelf.has_learned

    @functools.cached_property
    def layout(self) -> str:
        """Differs between models whose flat weights mean different things."""
        places = [(p.owner, p.shape, p.place(self.weights, 0)) for p in self.parameters]
        return hashlib.sha256(repr((places, self.moving)).encode()).hexdigest()[:16]

    @property
    def origins(self) -> Mapping[str, Array]:
        return self._shelf.origins

    @property
    def digest(self) -> str:
        """Of the weights as they are now."""
        return hashlib.sha256(self.weights.vector.data).hexdigest()[:16]

    def keep_weights(self) -> None:
        """From now on the weights are worth keeping through edits. Until then, the seed alone decides them."""
        self._shelf.has_learned = True

    def _worth_keeping(self) -> list[Parameter]:
        """A frozen block that was trained elsewhere, and then further here, keeps that through starting over."""
        held = {key for key, _ in self._shelf}
        return [p for p in self.parameters if self.has_learned or p.locked or (p.key in held and not p.weight.learns)]

    def shelved(self) -> WeightStore:
        """The shelf, brought up to date."""
        for parameter in self._worth_keeping():
            waiting.give_way()
            entry = self._worth_copying(parameter).copy()
            for key in self._keys(parameter)[: None if self.has_learned or not parameter.locked else 1]:
                self._shelf.put(key, entry)
        return self._shelf

    def learned(self) -> dict[str, Array]:
        """The shelf's entries for every block that is still drawn, also those that a problem keeps from being built."""
        unbuilt = tuple(f"{node.id}-" for node in self.network.nodes if node.id not in self.lowered.parameters)
        kept = {key: entry for key, entry in self._shelf if key.startswith(unbuilt) and "from" not in key}
        return kept | {
            p.key if self.has_learned or not p.locked else _latest(p.owner): self._worth_copying(p)
            for p in self._worth_keeping()
        }

    def _worth_copying(self, parameter: Parameter) -> Array:
        """Its entry. One that does not learn has no memories."""
        return self._entry(parameter)[: None if parameter.weight.learns else 1]

    def _entry(self, parameter: Parameter) -> Array:
        return parameter.within(self.weights, self.optimizer.state)

    def _named(self) -> Iterator[tuple[str, Parameter]]:
        for node, block in self.lowered.parameters.items():
            sources = {wire.id: self.network[wire.source].name for wire in self.network.wires_into(node)}
            for parameter in block:
                part = parameter.owner[1] or "bias"
                if parameter.wire:
                    part = "kernel" if len(sources) == 1 else f"kernel.{sources[parameter.wire]}"
                yield f"{self.network[node].name}.{part}", parameter

    def get_weights(self) -> dict[str, Array]:
        return {name: self[p.owner].reshape(p.keras_shape).copy() for name, p in self._named()}

    def set_weights(self, arrays: Mapping[str, ArrayLike]) -> None:
        if not isinstance(arrays, Mapping):
            raise NetworkError("Weights are given as a dict of arrays by name, as get_weights gives them.")
        parameters = dict(self._named())
        checked = {}
        for name, values in arrays.items():
            if name not in parameters:
                raise NetworkError(f'There are no weights called "{name}". There are: {", ".join(parameters)}.')
            needs = f'"{name}" needs finite numbers in the shape {parameters[name].keras_shape}'
            try:
                checked[name] = np.asarray(values, np.float32)
            except (TypeError, ValueError):
                raise NetworkError(f"{needs}.") from None
            if checked[name].shape != parameters[name].keras_shape or not np.isfinite(checked[name]).all():
                raise NetworkError(f"{needs}, and was given the shape {checked[name].shape}.")
        for name, array in checked.items():
            self[parameters[name].owner][...] = array.reshape(parameters[name].shape)
        self.keep_weights()

    def predict(self, x: Array) -> dict[str, Array]:
        """For examples as the user has them: each target's numbers in their own units, or its probabilities."""
        self.lowered.require_ready()
        if (preparation := self.preparation.stretched(x)) is not self.preparation:
            return self._for_other_lengths(preparation).predict(x)
        results = self.answers(self.preparation.for_the_engine(x))
        return {a.target.name: a.decode(result) for a, result in zip(self.lowered.answers, results, strict=True)}

    def columns(self, x: ArrayLike) -> dict[str, Array]:
        """`predicted_TARGET` for each target, then `probability_TARGET_CLASS` for each of its classes."""
        is_one = isinstance(x, np.ndarray) and x.shape[:1] == (1,) and self._one_at_a_time
        if is_one and (said := is_one(x)) is not None:  # type: ignore[arg-type]
            return self._named_columns(said)
        require_finite(examples := self.preparation.turned(checked_inputs(x)), "x")
        return self.checked_columns(examples)

    def checked_columns(self, x: Array) -> dict[str, Array]:
        said = list(self.predict(x).values())
        if self.preparation.role == "absent":
            return {f"predicted_output_{place}": column for place, column in enumerate(said[0].T)}
        if self.preparation.role == "input":
            return {"rebuild_error": np.abs(said[0] - x.reshape(len(x), -1)).mean(axis=1)} | self._named_columns(said)
        return self._named_columns(said)

    def _named_columns(self, said: list[Array]) -> dict[str, Array]:
        columns = dict(naming.predicted(one, self.settings) for naming, one in zip(self._columns, said))  # noqa: B905
        for naming, one in zip(self._columns, said, strict=True):
            naming.add_chances(one, columns)
        return columns

    @functools.cached_property
    def _columns(self) -> list[Columns]:
        return [Columns(answer) for answer in self.lowered.answers]

    @functools.cached_property
    def _one_at_a_time(self) -> OneAtATime | None:
        given = self.preparation
        is_special = given.ragged or given.features or given.channels_first or given.role != "answer"
        return None if is_special or self.lowered.blocker else OneAtATime(self)

    def _for_other_lengths(self, preparation: Preparation) -> "Model":
        other = Model(self.network, preparation, self.settings.changed(batch_size=1))
        if other.lowered.blocker or any(
            other.lowered.owned[p.owner].shape != p.shape for p in self.parameters if p.owner in other.lowered.owned
        ):
            raise DataError(
                f"This network takes sequences of {self.preparation.shape[0]:,} steps, not {preparation.shape[0]:,}."
            )
        for parameter in (p for p in other.parameters if p.owner in self.lowered.owned):
            other[parameter.owner][...] = self[parameter.owner]
        return other

    def look_inside(self, x: Array) -> dict[int, Array]:
        """What each node gives for some examples. For an Output, that is its neurons' values, not yet decoded."""
        values = self._run_insides(x)
        return {node: values[signal.value][..., signal.span] for node, signal in self.lowered.signals.items()}

    def glimpse(self, example: Array) -> tuple[dict[int, Array], dict[int, Array]]:
        """For one example: what each node gives, and the weighted sums of those that are rows of neurons."""
        values = self._run_insides(example[None])
        lowered = self.lowered
        insides = {node: values[signal.value][0, ..., signal.span] for node, signal in lowered.signals.items()}
        return insides, {
            node: values[n.sums][0, ..., n.span] for node, n in lowered.neurons.items() if n.sums in values
        }

    def _run_insides(self, x: Array) -> dict[Value, Array]:
        if not self.lowered.signals:
            return {}
        return dict(zip(self._insides.wanted, self._insides(self.preparation.for_the_engine(x)), strict=True))

    @functools.cached_property
    def answers(self) -> Forward:
        return Forward([answer.value for answer in self.lowered.answers], self.weights)

    @functools.cached_property
    def _insides(self) -> Forward:
        sums = (neurons.sums for neurons in self.lowered.neurons.values() if len(neurons.sums.shape) < 3)
        return Forward(list(dict.fromkeys([*(s.value for s in self.lowered.signals.values()), *sums])), self.weights)


def _frozen(network: Network) -> set[int]:
    return {node.id for node in network.nodes if node.layer.is_frozen}


def _answering(network: Network) -> Network:
    """The part that feeds the Outputs."""
    return edits.excerpt(network, network.upstream(node.id for node in network.nodes if not node.layer.gives_wires))


def _latest(owner: Owner) -> str:
    return "{}-{}-latest".format(*owner)
