"""Made-up follow-up, and the statistics of it written out the slow way."""

import numpy as np


def followed_up(log_ratios, random):
    """For each row: whole days, and 1 if they ended in the event. At a ratio of 1, the median is about 400 days."""
    until_the_event = 500 * random.weibull(1.5, len(log_ratios)) * np.exp(-log_ratios / 1.5)
    until_leaving = random.uniform(100, 1500, len(log_ratios))
    return np.column_stack([np.minimum(until_the_event, until_leaving).round(), until_the_event <= until_leaving])


def trial(rows=300, seed=0, effect=1.0):
    """Columns by name. Only the dose matters."""
    random = np.random.default_rng(seed)
    dose = random.normal(0, 1, rows).round(2)
    days, died = followed_up(effect * dose, random).astype(int).T
    return {"dose": dose, "noise": random.normal(0, 1, rows).round(2), "days": days, "died": died}


def concordance_by_pairs(times, events, risks):
    right = []
    for first in np.flatnonzero(events):
        for other in range(len(times)):
            if times[other] > times[first] or (times[other] == times[first] and not events[other]):
                right.append(0.5 if risks[first] == risks[other] else float(risks[first] > risks[other]))
    return np.mean(right) if right else None


def kaplan_meier_by_hand(times, events, until):
    """The share that is still free of the event."""
    share = 1.0
    for time in sorted({time for time, event in zip(times, events, strict=True) if event and time <= until}):
        share *= 1 - np.sum((times == time) & (events == 1)) / np.sum(times >= time)
    return share
