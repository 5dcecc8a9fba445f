"""Choosing between ways of doing one job, by timing them."""

import time
from collections.abc import Callable


class Quickest:
    """Each call takes one of the `ways`, which must all give the same result. Most take the quickest of late.

    In `every` so many calls, each way gets `trials` in a row. The first third of those only warm it up.
    """

    def __init__(self, *ways: Callable[[int], None], trials: int, every: int) -> None:
        self._ways = ways
        self._trials = trials
        self._every = every
        self._seconds = [[0.0] * trials for _ in ways]  # for a step
        self._chosen = ways[0]
        self._calls = 0

    def __call__(self, steps: int = 1) -> None:
        way, trial = divmod(self._calls % self._every, self._trials)
        self._calls += 1
        if way >= len(self._ways):
            self._chosen(steps)
            return
        started = time.perf_counter()
        self._ways[way](steps)
        self._seconds[way][trial] = (time.perf_counter() - started) / max(1, steps)
        totals = [sum(seconds[self._trials // 3 :]) for seconds in self._seconds]
        self._chosen = self._ways[totals.index(min(totals))]
