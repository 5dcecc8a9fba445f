"""Splitting examples that may come with a split of their own. It is kept, except where the user has chosen a share."""

from collections.abc import Iterator

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, setting
from neurowire.data.pictures.labels import Labels
from neurowire.data.splits import Split, split_rows
from neurowire.errors import DataError
from neurowire.wording import counted

_VERBS = {"validation": "validate", "test": "test"}


def split(found: Labels, choices: Choices, groups: Array | None) -> tuple[Split, int]:
    """It also counts the examples that are left out, for sharing a group with a later part of the data's own."""
    usable = _usable(found, choices)
    validation, test = _kept_parts(found, choices)
    training = usable & ~validation & ~test
    count = int(training.sum() + validation.sum())
    if groups is not None:
        validation = validation & ~np.isin(groups, groups[test])
        training = training & ~np.isin(groups, groups[validation | test])
    rest = np.flatnonzero(training)
    if not len(rest):
        return Split(rest, rest, rest), count
    dropped = count - len(rest) - int(validation.sum())

    def share_of_the_rest(name: str, kept: Array) -> float:
        share: float = 0 if kept.any() else getattr(choices, name)
        return share * ((int(usable.sum()) - dropped) / len(rest)) if name in choices.given_shares else share

    shares = share_of_the_rest("validation", validation), share_of_the_rest("test", test)
    if sum(shares) >= 1:
        raise DataError("the validation and test shares leave nothing to train on.")
    first = next(iter(found.targets.values()))
    labels = None if first.dtype.kind == "f" else first[rest]
    drawn = split_rows(len(rest), labels, *shares, choices.split_seed, None if groups is None else groups[rest]).of(
        rest
    )
    held_out = np.union1d(drawn.validation, np.flatnonzero(validation)), np.union1d(drawn.test, np.flatnonzero(test))
    return Split(drawn.training, *held_out), dropped


def _usable(found: Labels, choices: Choices) -> Array:
    return found.labelled | (choices.normal is not None)


def _kept_parts(found: Labels, choices: Choices) -> tuple[Array, Array]:
    """Which examples validate, and which test, because the data says so."""
    usable = _usable(found, choices)
    nothing = np.zeros_like(usable)
    validation = usable & (found.parts == 1)
    test = usable & (found.parts == 2)
    if not (usable & (found.parts <= 0)).any():
        return nothing, nothing
    if "test" in choices.given_shares:
        test = nothing
    elif not test.any():
        test = validation
        validation = nothing
    return nothing if "validation" in choices.given_shares else validation, test


def count_shared_subjects(found: Labels, choices: Choices) -> int:
    """Those that the data's own split both trains on and holds out."""
    if found.subjects is None:
        return 0
    validation, test = _kept_parts(found, choices)
    is_held_out = validation | test
    trained_on = found.subjects[_usable(found, choices) & ~is_held_out & (found.subjects != "")]
    return len(np.intersect1d(trained_on, found.subjects[is_held_out]))


def of_shared_subjects(count: int, dropped: int, is_redrawn: bool, noun: str) -> Finding:
    told = f"The data’s own split has {counted(count, 'subject')} on both sides, which makes a score look too good."
    if not (dropped or is_redrawn):
        return Finding("split-subjects", None, told)
    done = f"Their {noun}s are left out of training."
    if is_redrawn:
        done = f"Too few {noun}s would be left without them, so all are split afresh, by subject."
    fixes = {"Keep its split as it is": setting(group="")}
    return Finding("split-subjects", None, f"{told} {done}", fixes, '--group "" keeps it as it is', is_handled=True)


def findings(found: Labels, choices: Choices, noun: str) -> Iterator[Finding]:
    own = _kept_parts(found, choices.changed(given_shares=()))
    if not any(part.any() for part in own):
        return
    usual = Choices()
    if not choices.given_shares:
        fixes = {"Split them afresh": setting(validation=usual.validation, test=usual.test)}
        message = "The data has a split of its own, which is kept."
        yield Finding("own-split", None, message, fixes, "--test and --validation overrule it", is_handled=True)
        return
    drawn = " and ".join(f"{getattr(choices, name) * 100:.3g}% to {_VERBS[name]}" for name in choices.given_shares)
    message = f"The data has a split of its own, but as you asked, {noun}s are drawn afresh: {drawn}."
    for name, kept in zip(_VERBS, _kept_parts(found, choices), strict=True):
        if kept.any():
            message += f" The {int(kept.sum()):,} that it holds out are kept to {_VERBS[name]}."
    fixes = {"Keep its own split": setting(validation=usual.validation, test=usual.test, given_shares=())}
    yield Finding("own-split", None, message, fixes, is_handled=True)
