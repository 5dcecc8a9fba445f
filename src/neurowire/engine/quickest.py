"""Choosing between ways of doing one job, by timing them."""

import time
from collections.abc import Callable

TRIALS = 9  # calls in a row for each way
WARMING_UP = 3  # of those, which do not count
ROUND = 3000  # calls, after which the ways are tried again


class Quickest:
    """Each call takes one of the `ways`, which must all give the same result. Most take the quickest of late."""

    def __init__(self, *ways: Callable[[], None]) -> None:
        self._ways = ways
        self._seconds = [[0.0] * TRIALS for _ in ways]
        self._chosen = ways[0]
        self._calls = 0

    def __call__(self) -> None:
        way, trial = divmod(self._calls % ROUND, TRIALS)
        self._calls += 1
        if way >= len(self._ways):
            self._chosen()
            return
        started = time.perf_counter()
        self._ways[way]()
        self._seconds[way][trial] = time.perf_counter() - started
        totals = [sum(seconds[WARMING_UP:]) for seconds in self._seconds]
        self._chosen = self._ways[totals.index(min(totals))]
