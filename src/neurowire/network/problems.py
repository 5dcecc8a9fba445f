"""What can be wrong with a network. A half-built one is normal: it lists its problems, and can still be saved."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from neurowire.network.graph import Network

Edit = Callable[[Network], Network]
Fix = tuple[str, Edit]  # the words on its button, and what it does


class LazyFixes(Mapping[str, Edit]):
    """Fixes that are found when they are first asked for, because finding one may mean trying it on the network."""

    def __init__(self, find: Callable[[], Iterable[Fix]]) -> None:
        self._find = find

    @functools.cached_property
    def _found(self) -> dict[str, Edit]:
        return dict(self._find())

    def __getitem__(self, words: str) -> Edit:
        return self._found[words]

    def __iter__(self) -> Iterator[str]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def __repr__(self) -> str:
        return repr(self._found)


@dataclass(frozen=True)
class Problem:
    node: int | None
    message: str
    fixes: Mapping[str, Edit] = field(default_factory=dict, hash=False)  # by the words on each one's button, best first
    blocking: bool = True  # whether it stops the network from training
    kind: str = ""  # for a notice about how training is going

    def __eq__(self, other: object) -> bool:
        """An edit elsewhere can change the fixes and not the message, and the buttons must then be drawn again."""
        return isinstance(other, Problem) and self._shown() == other._shown()

    def _shown(self) -> tuple[object, ...]:
        return self.node, self.message, list(self.fixes), self.blocking, self.kind
