"""Results that are kept from one snapshot to the next, so that slow pictures do not hold training up."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from neurowire.project.project import Project

Result = TypeVar("Result")
SHARE = 0.03  # of the time, while training, that each slow picture may take


@dataclass(frozen=True)
class _Memo:
    key: Any
    result: Any
    revision: int  # of the weights that it was computed from
    steps: int
    due: float  # the time from which training can spare another


class Memos:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._memos: dict[str, _Memo] = {}
        self.older: dict[str, int] = {}  # the parts that lag behind, and the steps trained before each
        self._have_lagged: set[str] = set()  # since training last started
        self.running = False
        self._revision = 0

    def begin_snapshot(self, revision: int, running: bool) -> None:
        self._revision = revision
        self.running = running
        self.older = {}
        if not running:
            self._have_lagged.clear()

    def clear(self) -> None:
        self._memos.clear()

    def get(self, name: str, key: Any, compute: Callable[[], Result], ages: bool = True) -> Result:
        """Computed afresh for a new key, and if it `ages`, as the weights change: during training, not too often."""
        memo = self._memos.get(name)
        started = time.perf_counter()
        is_behind = bool(memo and ages and memo.revision != self._revision)
        if not memo or memo.key != key or (is_behind and (not self.running or started > memo.due)):
            result = compute()
            due = started + (time.perf_counter() - started) / SHARE
            memo = self._memos[name] = _Memo(key, result, self._revision, self._project.progress.steps, due)
        if ages:
            self.note_age(name, memo.steps, memo.revision != self._revision)
        return cast(Result, memo.result)

    def note_age(self, name: str, steps: int, is_behind: bool) -> None:
        """A part that has lagged stays marked until training stops, or its mark would flicker."""
        if is_behind and self.running:
            self._have_lagged.add(name)
        if is_behind or name in self._have_lagged:
            self.older[name] = steps
