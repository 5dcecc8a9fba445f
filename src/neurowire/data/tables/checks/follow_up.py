"""Finding the time for which each subject was followed, where the target says whether that ended in an event.

The event is what stops the clock, so the time is not known until the answer is.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.spellings import words_of
from neurowire.metrics.statistics import ranks_of

_ROWS = 4000
_MOST_STATES = 4  # such as censored, transplanted and dead
_UNIT = r"(time|days?|weeks?|months?|mos?|years?|yrs?)"
_END = r"(fu|os|[dpre]fs|dss|surv|survival|event|obs|death|relapse|cens\w*|last ?contact)"
_SURELY = re.compile(
    rf".*\b(follow ?up|len ?fol|tte|[fsdre]time|{_END} ?{_UNIT}|{_UNIT} ?(to )?{_END}|time to \w+)\b.*"
)
_BARE = re.compile(r"(time|days?|weeks?|months?|years?|t|stop|exit|surv|survival|os|duration) ?[12]?")
_TIMELIKE = re.compile(r"time\b|\b(days|weeks|months|years|duration|tenure)\b")
_BEFOREHAND = re.compile(r"\b(age|since|prior|previous|before|wait\w*|start|entry)\b")
_STATUS = re.compile(r"stat(us)?\b|event|death|dead|died|cens|cnsr|delta|relaps|recur|surviv|alive|fail|^d ?\d?$")
TURNED = re.compile(r"cens|cnsr|alive|living|surviv|free|^(no|not|without)\b")  # a 1 may mean that nothing happened
_NO_EVENT = re.compile(r"(0(\.0+)?|no?|false|none|alive|living|censored)\b.*", re.I)


def find(inputs: Sequence[TableColumn], target: TableColumn, training: Array) -> Iterator[str]:
    if target.labels is None or not 2 <= len(target.labels) <= _MOST_STATES:
        return
    rows = training[:: max(1, len(training) // _ROWS)]
    for column in inputs:
        if column.kind == "number" and not _BEFOREHAND.search(words_of(column.name)):
            given = rows[~np.isnan(column.values[rows] + target.values[rows])]
            if len(given) >= 0.8 * len(rows) and _is_follow_up(column, target, given):
                yield column.name


def _is_follow_up(column: TableColumn, target: TableColumn, rows: Array) -> bool:
    times = column.values[rows]
    states = target.values[rows].astype(int)
    if times.min() < 0 or times.min() > 0.35 * times.max() or not np.ptp(states):  # follow-up is counted from 0
        return False
    if 0.9 < times.max() <= 1:  # a share or a score, which crowds against its ceiling as follow-up does against its end
        return False
    distinct = len(np.unique(times))
    if distinct < 6:
        return False
    name = words_of(column.name)
    is_a_status = bool(_STATUS.search(words_of(target.name)))
    if is_a_status and (_SURELY.fullmatch(name) or (_BARE.fullmatch(name) and distinct >= 15)):
        return True

    ranks = ranks_of(times)
    sizes = np.bincount(states)
    earliest = np.where(sizes >= 5, np.bincount(states, ranks) / np.maximum(1, sizes), np.inf).argmin()
    had_it = states == earliest
    if _NO_EVENT.fullmatch(target.labels[earliest].as_py()) and not TURNED.search(words_of(target.name)):
        return False
    lead, error = how_much_sooner(times, had_it)
    if not lead > 2.5 * error:
        return False
    if _SURELY.fullmatch(name):
        return True
    echoes_the_target = len(target.name) >= 3 and words_of(target.name) in name and distinct >= 30
    is_hinted = _BARE.fullmatch(name) or _TIMELIKE.search(name) or echoes_the_target
    if is_hinted and lead > (0.15 if is_a_status else 0.25) and (is_a_status or len(rows) >= 60):
        return True
    if len(sizes) > 2:
        return False
    shares = times / np.quantile(times, 0.995) if distinct >= 30 else np.zeros(len(times))
    return _are_cut_short(shares[had_it], shares[~had_it], lead, is_a_status)


def how_much_sooner(times: Array, marked: Array) -> tuple[float, float]:
    """The marked rows end than the others, as an AUC less a half; and its standard error if they do not."""
    ranks = ranks_of(times)
    lead = ranks[~marked].mean() - ranks[marked].mean()
    return float(lead), float(np.sqrt((1 / marked.sum() + 1 / (~marked).sum()) / 12))


def _are_cut_short(events: Array, others: Array, lead: float, is_a_status: bool) -> bool:
    """Events come at any time from the very start, while the rest are followed until about the study's end.

    Times are shares of the longest. A measurement is different: it thins out towards both of its ends.
    """
    first, early, last = np.quantile(events, [0.05, 0.25, 0.98])
    if first > 0.13 or early > 0.4 or last < 0.6:
        return False
    everyone = np.concatenate([events, others])
    if np.ptp(np.histogram(everyone, 5, (0, 1))[0]) < 0.1 * len(everyone):  # an even spread was not cut by anything
        return False
    middle, high = np.quantile(others, [0.5, 0.97])
    if high > 1.04 and not is_a_status:  # they are the thin top end of a measurement, with no study's end to stop at
        return False
    return bool((lead > 0.3 and middle > 0.7) or (is_a_status and lead > 0.2 and middle > 0.45))
