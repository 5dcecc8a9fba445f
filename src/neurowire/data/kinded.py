"""What kinds of data and kinds of target share: each kind is a class, which is found by its name or in a table."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from neurowire.data.record import Record

Behaviour = TypeVar("Behaviour")


class Kinded(Record):
    """A subclass that gives `kind` a default is a kind of its own, and is saved under that name."""

    kind: str = ""


def kinds_of(base: type) -> dict[str, type[Kinded]]:
    """Every kind below a base class, by its name."""
    found: dict[str, type[Kinded]] = {}
    subclasses: list[Any] = base.__subclasses__()
    for subclass in subclasses:
        for name, kind in (_named(subclass) | kinds_of(subclass)).items():
            if found.setdefault(name, kind) is not kind:
                raise TypeError(f'{kind.__name__} and {found[name].__name__} are both the kind "{name}".')
    return found


def _named(kind: type[Kinded]) -> dict[str, type[Kinded]]:
    return {kind.model_fields["kind"].default: kind} if "kind" in kind.__annotations__ else {}


def of_its_own_kind(base: type, saved: Any) -> Any:
    """For pydantic: makes a saved dict into the kind that it names."""
    if not isinstance(saved, dict):
        return saved
    kinds = kinds_of(base)
    if not isinstance(name := saved.get("kind"), str) or name not in kinds:
        raise ValueError(f"this Neurowire has no kind called {name!r}")
    return kinds[name].model_validate(saved)


def overrides(one: Kinded, table: Mapping[Any, object], methods: Iterable[str]) -> bool:
    """Whether it has its own form of some of these methods, which the table's entry for it cannot know of."""
    listed = look_up({kind: kind for kind in table}, one)
    return any(getattr(type(one), name) is not getattr(listed, name) for name in methods)


def look_up(table: Mapping[Any, Behaviour], one: Kinded | type[Kinded]) -> Behaviour:
    """In a table from kind to behaviour. A kind with no entry of its own behaves as the kind that it extends."""
    lineage = (one if isinstance(one, type) else type(one)).__mro__
    for kind in lineage:
        if kind in table:
            return table[kind]
    raise LookupError(f"The table has no entry for {lineage[0].__name__}, or for a kind that it extends.")
