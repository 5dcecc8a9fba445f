"""The times by which a risk can be predicted."""

import math
from collections.abc import Iterator

import numpy as np

from neurowire.arrays import Array
from neurowire.data.findings import Finding, refusal, setting
from neurowire.wording import counted, time_text

_ROUND_TIMES = {
    "hours": (6, 12, 24, 48, 72, 168, 336, 720),
    "days": (7, 14, 30, 60, 90, 180, 365, 730, 1095, 1825, 3650),
    "weeks": (2, 4, 8, 12, 26, 52, 104, 260),
    "months": (1, 3, 6, 12, 24, 36, 60, 120, 240),
}
_REACHED_BY = 0.25  # of the rows, for the horizon that is suggested
_FEW_FOLLOWED = 10


def round_times(times: Array, unit: str) -> list[float]:
    """Those within the follow-up. Times that run into the thousands, with no unit, are taken for days."""
    longest = float(times.max(initial=0))
    if longest <= 0:
        return []
    power = math.floor(math.log10(longest))
    plain = [float(f"{digit}e{power - back}") for back in (2, 1, 0) for digit in (1, 2, 3, 5)]
    usual = _ROUND_TIMES.get(unit or ("days" if 700 < longest < 20_000 else ""), ())
    for choice in (usual, plain):
        within = [float(time) for time in choice if longest / 40 <= time <= longest]
        if len(within) >= 3:
            break
    return within


def suggested(times: Array, events: Array, unit: str) -> float:
    """The longest round time that a quarter of the rows reach, if there are events by then."""
    first = times[events].min(initial=times.max())
    possible = [time for time in round_times(times, unit) if time >= first]
    reached = [time for time in possible if np.mean(times >= time) >= _REACHED_BY]
    return reached[-1] if reached else possible[0] if possible else float(times.max())


def findings(name: str, horizon: float, times: Array, events: Array, unit: str) -> Iterator[Finding]:
    """`name` is that of the column of times."""
    better = suggested(times, events, unit)
    fixes = {f"Use {time_text(better, unit)}": setting(event_horizon=better)} if better != horizon else {}
    option = f"--horizon {better:g}" if fixes else ""
    chosen = time_text(horizon, unit)
    followed = int(np.count_nonzero(times >= horizon))
    if not followed:
        told = f"The horizon, {chosen}, is past the end of the follow-up, so the risk by then cannot be learned."
        yield refusal(f'{told} Choose one within the times in "{name}".', name, fixes=fixes, option=option)
    elif not events[times <= horizon].any():
        message = f"No event happens by the horizon, {chosen}, so there is no risk to learn. Choose a later one."
        yield refusal(message, name, fixes=fixes, option=option)
    elif followed < _FEW_FOLLOWED:
        message = f"The horizon, {chosen}, is reached by only {counted(followed, 'row')}, so the risks will be rough."
        yield Finding("follow-up", name, message, fixes, option)
