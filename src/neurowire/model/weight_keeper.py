"""Carrying one model's weights out of the WeightStore and back, so that they outlast edits."""

import itertools
from collections.abc import Sequence

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.model.member import Member
from neurowire.model.weight_store import WeightStore
from neurowire.network.graph import Network
from neurowire.network.lowering import Lowered
from neurowire.network.parameters import Owner, Parameter, key_of
from neurowire.network.regrouping import Part

_MEMBER = "@"  # in a key, it comes before the member


class WeightKeeper:
    """A parameter's entry is its weights, stacked with the optimiser's memories of them. Each member has its own."""

    def __init__(self, network: Network, lowered: Lowered, members: Sequence[Member], store: WeightStore) -> None:
        self._network = network  # its blocks may since have been renamed or moved
        self._lowered = lowered
        self._parameters = list(lowered.owned.values())
        self._members = members
        self._store = store

    def load(self, seed: int) -> None:
        """Give each parameter what the store has for it, or else what its block came with, or else starting weights."""
        store = self._store
        for member, parameter in itertools.product(self._members, self._parameters):
            waiting.give_way()
            entry = _entry(parameter, member)
            keys = self._keys(parameter)
            if parameter.locked:
                keys.insert(0, _latest(parameter.owner))
            own_keys = [self.key_for(member, key) for key in keys]
            if self._is_held(parameter):
                own_keys += keys
            key = next((key for key in own_keys if store.has(key, entry)), self.key_for(member, parameter.key))
            if not store.covers(key, entry):
                origin = self._origin(parameter)
                if np.shape(store.origins.get(origin, ())) != parameter.shape:
                    entry[0] = parameter.start(member.seed(seed))
                store.fill_from_origin(origin, entry)
            store.fill(key, entry)
            if parameter.locked:
                entry[1:] = 0  # or momentum would carry it on

    def stored(self) -> WeightStore:
        """The store, brought up to date."""
        for member, parameter in itertools.product(self._members, self._worth_keeping()):
            waiting.give_way()
            entry = self._as_it_came(parameter, member)
            if entry is None:
                entry = _worth_copying(parameter, member).copy()
            keys = [_latest(parameter.owner)]
            if not self._is_kept_only_for_its_lock(parameter):
                keys += self._keys(parameter)
            for key in keys:
                self._store.put(self.key_for(member, key), entry)
                if member.number == 0 and self._is_held(parameter):
                    self._store.put(key, entry)
        return self._store

    def learned(self) -> dict[str, Array]:
        """The entries for every block that is still drawn, also those that a problem keeps from being built."""
        unbuilt = tuple(f"{node.id}-" for node in self._network.nodes if node.id not in self._lowered.parameters)
        entries = {key: entry for key, entry in self._store if key.startswith(unbuilt) and "from" not in key}
        for member, parameter in itertools.product(self._members, self._worth_keeping()):
            key = _latest(parameter.owner) if self._is_kept_only_for_its_lock(parameter) else parameter.key
            unchanged = self._as_it_came(parameter, member)
            entries[self.key_for(member, key)] = _worth_copying(parameter, member) if unchanged is None else unchanged
        return entries

    def key_for(self, member: Member, key: str) -> str:
        """Each size of ensemble shares the rows out in its own way, so it must not take over another's weights.

        Only those that are locked or frozen pass from one size to another, under the bare key.
        """
        count = len(self._members)
        return key if count == 1 else f"{key}{_MEMBER}{member.number + 1}of{count}"

    def for_starting_over(self) -> WeightStore:
        """A store of just the weights that are locked or frozen."""
        network = self._network
        frozen = frozen_nodes(network)
        keys = {_latest((wire.target, wire.id)) for wire in network.wires if wire.locked}
        keys |= {_latest((node.id, None)) for node in network.nodes if node.bias_locked}
        keys |= {parameter.key for parameter in self._parameters if parameter.owner[0] in frozen}
        entries = [(key, entry) for key, entry in self.stored() if key.partition(_MEMBER)[0] in keys]
        has_learned = self._store.has_learned and any(not network[node].origin for node in frozen)
        return WeightStore.of(entries, has_learned, self._store.origins)

    def take_over(self, old: "WeightKeeper", moves: Sequence[tuple[Part, Part]]) -> None:
        """From a network with the same neurons in other blocks: each part of the weights moves to its new owner."""
        owned = self._lowered.owned
        moves = [(before, after) for before, after in moves if before[0] in old._lowered.owned and after[0] in owned]
        for member, old_member in zip(self._members, old._members, strict=True):
            for owner in {after[0] for _, after in moves}:
                _entry(owned[owner], member)[...] = 0
            for before, after in moves:
                self._part(after, member)[...] = old._part(before, old_member)

    def unlike_its_origin(self) -> int | None:
        """The id of a block that came with weights of another shape than it has."""
        for parameter in self._parameters:
            origin = self._store.origins.get(self._origin(parameter))
            if origin is not None and origin.shape != parameter.shape:
                return parameter.owner[0]
        return None

    def _origin(self, parameter: Parameter) -> str:
        """The name of the trained weights that it starts from."""
        node = self._network[parameter.owner[0]]
        part = parameter.owner[1] or "bias"
        if node.origin and parameter.wire:
            place = [wire.id for wire in self._network.wires_into(node.id)].index(parameter.wire)
            part = f"kernel{place or ''}"
        return "" if node.draw else f"{node.origin}/{part}"

    def _as_it_came(self, parameter: Parameter, member: Member) -> Array | None:
        """Its entry as a view of its origin, if it is frozen and still equal to that. So it needs no copy."""
        origin = self._store.origins.get(self._origin(parameter))
        if origin is None or parameter.weight.learns:
            return None
        return origin[None] if np.array_equal(origin, parameter.within(member.weights)) else None

    def _keys(self, parameter: Parameter) -> list[str]:
        """Its own, and one that still finds it if its wire is cut and drawn again."""
        if not parameter.wire:
            return [parameter.key]
        source = self._network.wire_by_id[parameter.wire].source
        return [parameter.key, key_of(self._network[parameter.owner[0]], f"from {source}")]

    def _worth_keeping(self) -> list[Parameter]:
        """A frozen block that was trained elsewhere, and then further here, keeps that through starting over."""
        if self._store.has_learned:
            return self._parameters
        held = {key.partition(_MEMBER)[0] for key, _ in self._store}
        return [one for one in self._parameters if one.locked or (one.key in held and not one.weight.learns)]

    def _is_kept_only_for_its_lock(self, parameter: Parameter) -> bool:
        return parameter.locked and not self._store.has_learned

    def _is_held(self, parameter: Parameter) -> bool:
        return parameter.locked or self._network[parameter.owner[0]].layer.is_frozen

    def _part(self, part: Part, member: Member) -> Array:
        owner, channels, neurons = part
        entry = _entry(self._lowered.owned[owner], member)
        return entry[..., neurons] if owner[1] is None else entry[..., channels, neurons]


def _entry(parameter: Parameter, member: Member) -> Array:
    return parameter.within(member.weights, member.optimizer.state)


def _worth_copying(parameter: Parameter, member: Member) -> Array:
    """One that does not learn has no memories."""
    entry = _entry(parameter, member)
    return entry if parameter.weight.learns else entry[:1]


def frozen_nodes(network: Network) -> set[int]:
    return {node.id for node in network.nodes if node.layer.is_frozen}


def _latest(owner: Owner) -> str:
    """The key that a lock holds on to, whatever starting weights are chosen."""
    return "{}-{}-latest".format(*owner)
