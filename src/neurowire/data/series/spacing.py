"""How far apart a series' values are in time, and which seasons follow from that."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, FiniteFloat

from neurowire.arrays import Array
from neurowire.data.record import Record
from neurowire.wording import counted, number_text

YEAR = 365.2425  # days
LONGEST_SEASON = 400  # steps
_MONTH = YEAR / 12
_SECOND = 1 / 86_400
_UNITS = {"year": YEAR, "quarter": YEAR / 4, "month": _MONTH, "week": 7, "day": 1, "hour": 1 / 24, "minute": 1 / 1440}
_NEARLY_ALL = 0.9
_OTHER_SPACING = 1.45  # times as far apart, or as near
_MOST_STEPS_FOR_A_ROW = 4  # past which the times are taken as uneven, and not as even with most of them missing


class Spacing(Record):
    """It holds no date, since one could be a person's. With the unit "rows", the times only put the rows in order."""

    unit: Literal["months", "days", "weekdays", "numbers", "rows"] = "rows"
    step: FiniteFloat = Field(1, gt=0)  # in that unit
    weekdays: str = Field("1111111", pattern="^0*1[01]*$", min_length=7, max_length=7)  # that count, from Monday
    seasons: tuple[Annotated[float, Field(ge=2, le=LONGEST_SEASON)], ...] = ()  # in steps, the shortest first

    @classmethod
    def of(cls, times: Array, series: Array, are_dates: bool) -> Self | None:
        """None unless each series' times are evenly spaced, apart from some that are missing."""
        times, series = _in_order(times, series)
        follows = np.diff(series) == 0
        gaps = np.diff(times)[follows]
        if not len(gaps) or np.mean(gaps > 0) < _NEARLY_ALL:
            return None
        spacing = cls._usual(times, gaps[gaps > 0], are_dates)
        apart = np.diff(spacing._positions(times))[follows]
        are_whole = (np.abs(apart - np.round(apart)) < 0.2) & (apart > 0.5)
        return spacing if are_whole.mean() >= _NEARLY_ALL and apart.mean() <= _MOST_STEPS_FOR_A_ROW else None

    @classmethod
    def _usual(cls, times: Array, gaps: Array, are_dates: bool) -> Self:
        usual = float(np.quantile(gaps, 0.4, method="lower"))
        if not are_dates:
            steps = np.round(gaps / usual).sum()
            return cls(unit="numbers", step=float(f"{gaps.sum() / steps:.9g}"))  # each time may have been rounded
        are_weeks = np.mean(gaps == usual) > 0.75 and usual % 7 == 0
        if usual >= 27 and not are_weeks:
            months = round(usual / _MONTH)
            return cls(unit="months", step=months, seasons=_seasons(12 / months))
        if 0.75 < usual < 6.5:
            counts = np.bincount((np.floor(times).astype(int) + 3) % 7, minlength=7)  # 1970 began on a Thursday
            are_open = counts > counts.max() / 10
            are_kept_to = round(usual) == 1 or np.mean(gaps) * are_open.sum() < 7 * 1.25  # few are skipped
            if counts.max() >= 3 and not are_open.all() and are_kept_to:
                weekdays = "".join(map(str, are_open.astype(int)))
                return cls(unit="weekdays", weekdays=weekdays, seasons=_seasons(are_open.sum()))
        if usual > 0.75:
            days = round(usual)
            return cls(unit="days", step=days, seasons=_seasons(7 if days == 1 else YEAR / days))
        step = max(1, round(usual / _SECOND, 3) * 1000) * _SECOND / 1000
        return cls(unit="days", step=step, seasons=_seasons(1 / step, 7 / step))

    @property
    def season(self) -> int:
        """The shortest, in whole steps. It is 1 where there is none."""
        return round(self.seasons[0]) if self.seasons else 1

    @property
    def is_dated(self) -> bool:
        return self.unit in ("months", "days", "weekdays")

    @property
    def months(self) -> int:
        """In a step, if it is counted in those."""
        return round(self.step) if self.unit == "months" else 0

    @property
    def length(self) -> float:
        """Of a step: in days, or in the time column's own numbers."""
        if self.unit == "weekdays":
            return float(self._weekday_gaps.min())
        return self.months * _MONTH or self.step

    @property
    def _weekday_gaps(self) -> Array:
        days = np.flatnonzero([day == "1" for day in self.weekdays])
        return np.diff(days, append=days[0] + 7)

    def suits(self, gap: float) -> bool:
        """Whether times that are usually so far apart could have this spacing."""
        longest = float(np.median(self._weekday_gaps)) if self.unit == "weekdays" else self.length
        return self.length / _OTHER_SPACING < gap < longest * _OTHER_SPACING

    @property
    def noun(self) -> str:
        """For one step."""
        if self.unit == "weekdays":
            return "working day"
        named = (name for name, days in _UNITS.items() if self.is_dated and np.isclose(self.length, days))
        return next(named, "step")

    def gap_words(self, gap: float) -> str:
        """Such as "3 months", for a difference between two times."""
        if not self.is_dated:
            return number_text(gap)
        name, days = next((unit for unit in _UNITS.items() if gap >= 0.9 * unit[1]), ("second", _SECOND))
        return counted(round(gap / days), name)

    def _positions(self, times: Array) -> Array:
        """In steps after the earliest."""
        if self.unit == "months":
            counts = _days(times).astype("M8[M]").astype(float)
        elif self.unit == "weekdays":
            counts = np.busday_count("1970-01-01", _days(times), self.weekdays).astype(float)
        else:
            counts = times
        return np.asarray((counts - counts.min()) / self.step)

    def steps_of(self, times: Array) -> Array:
        """Whole numbers from 0, as floats. No time may be missing."""
        return np.asarray(np.floor(self._positions(times) + 0.5))

    def after(self, times: Array, steps: Array) -> Array:
        """The moments that are so many steps after the last of a series' times."""
        last = times[-1]
        if self.unit == "weekdays":
            return np.asarray(np.busday_offset(_days(last), steps, "backward", self.weekdays).astype(float))
        if self.unit != "months":
            return np.asarray(last + steps * self.step)
        days = _days(times)
        months = days.astype("M8[M]")
        later = months[-1] + steps * self.months
        ways = _usual_days_in(np.append(months, later), days)
        fits = (ways[:, : len(days)] == days).mean(axis=1)
        best = fits.argmax() if fits.max() > 0.5 else 1
        return np.asarray(ways[best, len(days) :].astype(float))


def _usual_days_in(months: Array, days: Array) -> Array:
    """(ways, months): the day of each month, by each habit that these `days` might follow. The plainest are first."""
    firsts = months.astype("M8[D]")
    lasts = (months + 1).astype("M8[D]") - 1
    day = int(np.median((days - days.astype("M8[M]")).astype(int)))
    same = np.minimum(firsts + day, lasts)
    weekday = np.arange(7) == np.bincount((days.astype(int) + 3) % 7).argmax()
    return np.array(
        [
            lasts,
            same,  # which is also for days that follow no habit
            np.busday_offset(lasts, 0, "backward"),
            np.busday_offset(same, 0, "modifiedfollowing"),
            np.busday_offset(same, 0, "modifiedpreceding"),
            np.busday_offset(lasts, 0, "backward", weekday),  # such as the last Friday
            np.busday_offset(firsts, day // 7, "forward", weekday),  # such as the second Tuesday
        ]
    )


def reach_words(horizon: int, spacing: Spacing) -> str:
    """Such as "up to 12 months ahead"."""
    return f"{'up to ' if horizon > 1 else ''}{counted(horizon, spacing.noun)} ahead"


def usual_gap(times: Array, series: Array) -> float | None:
    """Between one time and the next in the same series. None if there are too few to tell."""
    times, series = _in_order(times, series)
    gaps = np.diff(times)[np.diff(series) == 0]
    gaps = gaps[gaps > 0]
    return float(np.quantile(gaps, 0.4, method="lower")) if len(gaps) >= 3 else None


def season_in(values: Array) -> int | None:
    """The shortest stretch after which the values, or else their changes, clearly repeat."""
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < 12:
        return None
    steps = np.arange(len(values))
    filled = np.interp(steps, known, values[known])
    level = filled - np.polynomial.Polynomial.fit(steps, filled, 2)(steps)
    return _repeats_after(np.diff(filled), 3) or _repeats_after(level, 5)


def _repeats_after(values: Array, fewest_seasons: int) -> int | None:
    """A peak of the autocorrelation that is high, and well above the trough before it."""
    deviations = values - values.mean()
    products = np.fft.irfft(np.abs(np.fft.rfft(deviations, 2 * len(values))) ** 2)
    likeness = products[: min(len(values) // fewest_seasons, LONGEST_SEASON) + 2] / (products[0] or 1)
    inner = likeness[1:-1]
    is_a_peak = (inner > likeness[:-2]) & (inner >= likeness[2:]) & (np.minimum.accumulate(inner) < 0)
    heights = np.where(is_a_peak, inner, 0)
    if heights.max(initial=0) < max(0.35, 3.2 / np.sqrt(len(values))):
        return None
    return int(np.argmax(heights >= 0.85 * heights.max())) + 1


def _seasons(*lengths: float) -> tuple[float, ...]:
    return tuple(round(float(length), 4) for length in lengths if 2 <= length <= LONGEST_SEASON)


def _in_order(times: Array, series: Array) -> tuple[Array, Array]:
    known = np.flatnonzero(~np.isnan(times))
    order = known[np.lexsort((times[known], series[known]))]
    return times[order], series[order]


def _days(times: Array) -> Array:
    return np.asarray(np.floor(times).astype(np.int64).astype("M8[D]"))
