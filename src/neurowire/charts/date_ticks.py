"""The marks along an axis of dates: on round moments, and written as people write them."""

import datetime
import math

_MONTHS = "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"
_START = datetime.datetime(1970, 1, 1)
_EARLIEST, _LATEST = -719_000, 2_932_000  # days since then: the years 1 to 9999
_MONTH = 365.2425 / 12
_MINUTES_APART = 1, 5, 15, 30, 60, 180, 360, 720, 1440, 2 * 1440, 7 * 1440, 14 * 1440
_MONTHS_APART = 1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12_000, 120_000
_FIRST_MONDAY = 4 * 1440  # in minutes


def date_ticks(low: float, high: float, most: float, months_apart: int = 0) -> dict[float, str]:
    """By days since 1970. Values that are some `months_apart` get no finer marks, and quarters are named so."""
    low, high = max(low, _EARLIEST), min(high, _LATEST)
    least = (high - low) / max(most, 1.6)
    minutes = next((apart for apart in _MINUTES_APART if apart >= least * 1440), None)
    if minutes and not months_apart:
        first = math.ceil((low * 1440 - _FIRST_MONDAY) / minutes) * minutes + _FIRST_MONDAY
        return {minute / 1440: _day_words(minute, minutes) for minute in range(first, int(high * 1440) + 1, minutes)}
    months = next(apart for apart in _MONTHS_APART if apart >= max(least / _MONTH, min(months_apart, 12)))
    first, last = (_month_of(day) for day in (low, high))
    ticks = {}
    for year, month in (divmod(count, 12) for count in range(first, last + 1) if count % months == 0):
        day = (datetime.datetime(year, month + 1, 1) - _START).days
        if day >= low:
            ticks[float(day)] = str(year) if months > 12 else period_words(day, min(months_apart or 1, 12))
    return ticks


def period_words(day: float, months_apart: int, has_a_time: bool = False) -> str:
    """Such as 2025, 2025 Q1, Mar 2025 or 3 Mar 2025, for values that are so many months apart."""
    moment = _START + datetime.timedelta(minutes=round(min(max(day, _EARLIEST), _LATEST) * 1440))
    month = f"{_MONTHS[moment.month - 1]} {moment.year}"
    if not months_apart:
        return f"{moment.day} {month} {moment:%H:%M}" if has_a_time else f"{moment.day} {month}"
    if months_apart % 12 == 0:
        return str(moment.year)
    return f"{moment.year} Q{(moment.month + 2) // 3}" if months_apart == 3 else month


def _month_of(day: float) -> int:
    moment = _START + datetime.timedelta(days=day)
    return 12 * moment.year + moment.month - 1


def _day_words(minute: int, minutes_apart: int) -> str:
    if minutes_apart >= 1440:
        return period_words(minute / 1440, 0)
    day, month, _, time = period_words(minute / 1440, 0, has_a_time=True).split()
    return f"{day} {month} {time}"
