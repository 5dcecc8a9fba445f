"""The values of one or more series with a place for every step, and the forecasts that follow on from them."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.series.spacing import Spacing
from neurowire.errors import DataError

MOST_AHEAD = 1000  # steps
MOST_FORECASTS = 1_000_000  # for all the series together
Predict = Callable[[Array], dict[str, Array]]


class Origins(NamedTuple):
    """What some forecasts are made from."""

    windows: Array  # of real values
    homes: Array  # for each forecast: its window
    ahead: Array  # for each forecast: how many steps after its window it lies, from 1


@dataclass(frozen=True, eq=False)
class StepGrid:
    """A place for every step of every series, from its first row to its last. One series follows another."""

    starts: Array  # each series' first place, and then the number of places
    series: Array  # for each place
    steps: Array  # for each place: on a count that the series share
    rows: Array  # for each place: its row of the table, or −1 for a period that is missing
    places: Array  # for each row: its place, or −1 if it has none

    def laid_out(self, values: Array) -> Array:
        """From a value for each row to one for each place, with NaN for a period that is missing."""
        return np.asarray(np.append(values, np.nan)[self.rows])

    def count_earlier(self, places: Array) -> Array:
        """The steps that come before each, in its own series."""
        return np.asarray(places - self.starts[self.series[places]])

    def windows(self, series: Array, ends: Array, window: int, season: int) -> Array:
        """The places that come before each end. A window that reaches too far back repeats the first season.

        It never holds its own end, or a later place. Where there is no earlier one, it holds −1.
        """
        members = ends[:, None] + np.arange(-window, 0)
        early = np.flatnonzero(members[:, 0] < self.starts[series])
        starts = self.starts[series[early], None]
        own = members[early] - starts
        own = np.minimum(np.where(own < 0, own % season, own), ends[early, None] - starts - 1)
        members[early] = np.where(own < 0, -1, own + starts)
        return np.asarray(members)


@dataclass(frozen=True, eq=False)
class SeriesHistory:
    grid: StepGrid
    spacing: Spacing
    window: int
    given: Array  # (places, channels), with NaN for what is missing
    filled: Array  # the same, with gaps filled from earlier values
    usual: Array  # for each channel: what stands in where a window has no value at all
    channels: Mapping[str, int]  # of the targets
    times: Array  # for each place: days since 1970 or a number, or NaN
    are_dates: bool
    are_financial: bool  # whether the dates stand for quarters of financial years
    time_name: str
    name_parts: Mapping[str, Sequence[str]]  # by column: each series' cell. They are never saved

    @property
    def group_name(self) -> str:
        """It is "" for one series."""
        return ", ".join(self.name_parts)

    @functools.cached_property
    def names(self) -> list[str]:
        return [", ".join(parts) for parts in zip(*self.name_parts.values(), strict=True)] or [""]

    def examples(self, series: Array, ends: Array) -> Array:
        members = self.grid.windows(series, ends, self.window, self.spacing.season)
        x = np.vstack([self.filled, np.full(len(self.usual), np.nan)])[members]
        gappy = np.isnan(x).any(axis=(1, 2))
        x[gappy] = without_gaps(x[gappy], self.usual)
        return np.asarray(x)

    @property
    def ends(self) -> Array:
        """For each series, the place after its last value. That is its first place if it has none."""
        grid = self.grid
        known = np.flatnonzero(~np.isnan(self.given[:, list(self.channels.values())]).any(axis=1))
        ends = grid.starts[:-1].copy()
        np.maximum.at(ends, grid.series[known], known + 1)
        return ends

    def forecast(self, predict: Predict, series: Array, ahead: int) -> dict[str, Array]:
        """(series, ahead) for each target. Past a series' last row, its other inputs keep their last values."""
        if len(series) * ahead > MOST_FORECASTS:
            raise DataError(f"That is {len(series) * ahead:,} forecasts in all, and the limit is {MOST_FORECASTS:,}.")
        ends = self.ends[series]
        later = np.minimum(ends[:, None] + np.arange(ahead), self.grid.starts[series + 1, None] - 1)
        return in_turn(predict, self.examples(series, ends), self.channels, ahead, self.filled[later])

    def moments_after(self, series: int, end: int, ahead: int) -> Array:
        """Of the steps from this place on. Uneven times carry on at their usual pace."""
        start = self.grid.starts[series]
        timed = start + np.flatnonzero(~np.isnan(self.times[start:end]))
        if not len(timed):
            return np.full(ahead, np.nan)
        times = self.times[timed]
        steps = np.arange(ahead) + end - timed[-1]
        if self.spacing.unit == "rows" and len(times) > 1:
            even = Spacing.of(times, np.zeros(len(times)), self.are_dates)
            return even.after(times, steps) if even else np.asarray(times[-1] + steps * np.median(np.diff(times)))
        return self.spacing.after(times, steps)


@dataclass(frozen=True, eq=False)
class SeriesTimeline:
    """Where some examples lie in a history, and how many steps ahead they are judged."""

    history: SeriesHistory
    places: Array
    horizon: int

    @property
    def series(self) -> Array:
        return np.asarray(self.history.grid.series[self.places])

    @property
    def steps(self) -> Array:
        return np.asarray(self.history.grid.steps[self.places])

    @property
    def reach(self) -> int:
        """The horizon, unless the examples span less than that."""
        return min(self.horizon, int(np.ptp(self.steps)) + 1)

    def only(self, examples: Array) -> "SeriesTimeline":
        return replace(self, places=self.places[examples])

    def over_the_horizon(self, predict: Predict, x: Array) -> dict[str, Array]:
        """The time is cut into stretches as long as the horizon. Each is forecast from what came before it alone."""
        if self.reach == 1:
            return predict(x)
        windows, homes, ahead = self.origins_over_the_horizon(x)
        said = in_turn(predict, windows, self.history.channels, int(ahead.max()))
        return {name: values[homes, ahead - 1, None] for name, values in said.items()}

    def origins_over_the_horizon(self, x: Array) -> Origins:
        steps = self.steps
        stretches = (steps - steps.min()) // self.horizon
        order = np.argsort(steps, kind="stable")
        keys = (self.series * (stretches.max() + 1) + stretches)[order]
        _, firsts, homes = np.unique(keys, return_index=True, return_inverse=True)
        homes = homes[np.argsort(order)]
        origins = order[firsts]
        return Origins(x[origins], homes, steps - steps[origins][homes] + 1)

    def origins_in_a_file(self) -> Origins:
        """A row is forecast from those before it. Blank rows at the end are all forecast from the last values."""
        history = self.history
        ends = np.minimum(self.places, history.ends[self.series])
        return Origins(history.examples(self.series, ends), np.arange(len(ends)), self.places - ends + 1)


def judged_over(timeline: SeriesTimeline | None, horizon: int | None) -> SeriesTimeline | None:
    """With another horizon, if one is given."""
    if not horizon:
        return timeline
    if not timeline:
        raise DataError("A horizon is for the rows of a series.")
    return replace(timeline, horizon=horizon)


def in_turn(
    predict: Predict, x: Array, channels: Mapping[str, int], ahead: int, later: Array | None = None
) -> dict[str, Array]:
    """(windows, ahead) for each target. Each forecast joins its window, to make the next from.

    `later` has the other inputs' values at those steps. Where it has none, they keep their last values.
    """
    forecasts: dict[str, list[Array]] = {}
    for step in waiting.each(range(ahead)):
        newest = x[:, -1].copy()
        if later is not None:
            np.copyto(newest, later[:, step], where=~np.isnan(later[:, step]))
        for name, said in predict(x).items():
            forecasts.setdefault(name, []).append(said[:, 0])
            newest[:, channels[name]] = np.nan_to_num(said[:, 0]).clip(-1e30, 1e30)  # a NaN would be read as padding
        x = np.concatenate([x[:, 1:], newest[:, None]], axis=1)
    return {name: np.column_stack(steps) for name, steps in forecasts.items()}


def carried_forward(values: Array, grid: StepGrid, season: int) -> Array:
    """One channel, with each gap filled from the values before it, so that no window learns of a later one.

    With a season, a gap takes the value of a season ago, moved by how the last few steps compare with theirs.
    """
    places = np.arange(len(values))
    is_gap = np.isnan(values)
    is_first = grid.count_earlier(places) == 0
    filled = values[np.maximum.accumulate(np.where(is_gap & ~is_first, 0, places))]
    recent = min(3, season)
    if season > 1:
        for place in np.flatnonzero(is_gap & (grid.count_earlier(places) >= season + recent)).tolist():
            now = filled[place - recent : place].sum()
            then = filled[place - season - recent : place - season].sum()
            before = filled[place - season]
            guess = before + (now - then) / recent
            if not np.isnan(guess):
                filled[place] = guess if min(now, before) < 0 else max(guess, before / 2)
    return np.asarray(filled)


def without_gaps(x: Array, usual: Array) -> Array:
    """In place, for sequences: a gap takes the value before it, or else after it, or else the `usual` one."""
    for ahead in (x, x[:, ::-1]):
        for step in range(1, x.shape[1]):
            np.copyto(ahead[:, step], ahead[:, step - 1], where=np.isnan(ahead[:, step]))
    np.copyto(x, usual, where=np.isnan(x))
    return x


def usual_change(windows: Array, season: int) -> Array:
    """For each window of one channel: its average change in a step, without the season's part if that leaves less."""
    changes = np.diff(windows)
    if not changes.size:
        return np.zeros(len(windows))
    plain = np.abs(changes).mean(axis=1)
    if not 1 < season < changes.shape[1]:
        return np.asarray(plain)
    surprises = np.abs(changes[:, season:] - changes[:, :-season])
    real = np.logical_or.accumulate(surprises > 0, axis=1).sum(axis=1)  # an early window repeats its first season
    seasonal = surprises.sum(axis=1) / np.maximum(real, 1)
    return np.asarray(np.where(real >= max(3, season // 2), np.minimum(plain, seasonal), plain))
