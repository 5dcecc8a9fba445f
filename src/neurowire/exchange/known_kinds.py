"""An export must not guess how a new kind of target turns numbers into answers."""

from collections.abc import Mapping
from typing import TypeVar

from neurowire.data.kinded import look_up, overrides
from neurowire.data.targets import Target, TargetKind
from neurowire.errors import NetworkError

Rule = TypeVar("Rule")


def rule_for_target(table: Mapping[TargetKind, Rule], target: Target) -> Rule:
    if overrides(target, table, ("encode", "decode")):
        raise NetworkError(
            f'"{target.name}" is of the kind "{target.kind}", which this export has no rule for. '
            "The manual’s page on architecture says how to add one."
        )
    return look_up(table, target)
