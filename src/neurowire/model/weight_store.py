"""What has been learned, kept through edits: undoing a delete or a resize brings its weights back."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.weights import Shape
from neurowire.network.graph import Network


class WeightStore:
    """Each entry stacks a weight and the optimiser's memories of it: (1 + memories, *places, channels, neurons).

    An entry fits a weight that sees the same places. Channels and neurons that both have carry over.
    """

    def __init__(self, has_learned: bool = False, origins: Mapping[str, Array] | None = None) -> None:
        self.origins = dict(origins or {})  # trained weights that blocks start from, by "the block's origin/the array"
        self.has_learned = has_learned  # if not, it holds only locked weights
        self._entries: dict[tuple[str, Shape], Array] = {}

    @classmethod
    def of(cls, entries: Iterable[tuple[str, Array]], has_learned: bool, origins: Mapping[str, Array]) -> "WeightStore":
        store = cls(has_learned, origins)
        for key, entry in entries:
            store.put(key, entry)
        return store

    def __iter__(self) -> Iterator[tuple[str, Array]]:
        """Entries, those put most recently last."""
        return ((key, entry) for (key, _), entry in self._entries.items())

    def put(self, key: str, entry: Array) -> None:
        before = self._entries.pop(_slot(key, entry), None)
        if before is not None and any(old > new for old, new in zip(before.shape[1:], entry.shape[1:], strict=True)):
            # It has been narrowed. Keep the rest too, in case that is undone.
            whole = np.zeros((len(entry), *np.maximum(before.shape[1:], entry.shape[1:])), entry.dtype)
            _overlay(whole, before)
            _overlay(whole, entry)
            entry = whole
        self._entries[_slot(key, entry)] = entry

    def has(self, key: str, entry: Array) -> bool:
        return _slot(key, entry) in self._entries

    def covers(self, key: str, entry: Array) -> bool:
        kept = self._entries.get(_slot(key, entry))
        return kept is not None and all(old >= new for old, new in zip(kept.shape[1:], entry.shape[1:], strict=True))

    def fill(self, key: str, entry: Array) -> None:
        """Write whatever still fits over `entry`."""
        if (kept := self._entries.get(_slot(key, entry))) is not None:
            _overlay(entry, kept)

    def fill_from_origin(self, name: str, entry: Array) -> None:
        origin = self.origins.get(name)
        if origin is not None and _slot(name, origin[None]) == _slot(name, entry):
            _overlay(entry, origin[None])

    def origins_of(self, networks: Iterable[Network]) -> dict[str, Array]:
        """Those that their blocks start from."""
        used = {node.origin for network in networks for node in network.nodes}
        return {name: array for name, array in self.origins.items() if name.rpartition("/")[0] in used}

    def lacking_origins(self, network: Network) -> set[str]:
        """Those of its blocks for which there are no arrays here."""
        known = {name.rpartition("/")[0] for name in self.origins}
        return {node.origin for node in network.nodes if node.origin} - known

    def add_origins(self, origins: Mapping[str, Array]) -> None:
        """For blocks that are yet to be added."""
        self.origins |= origins

    def forget_memories(self) -> None:
        self._entries = {slot: entry[:1] for slot, entry in self._entries.items()}


def _slot(key: str, entry: Array) -> tuple[str, Shape]:
    return key, (entry.ndim, *entry.shape[1:-2])


def _overlay(target: Array, source: Array) -> None:
    shared = tuple(slice(min(sizes)) for sizes in zip(target.shape, source.shape, strict=True))
    target[shared] = source[shared]
