"""Trying other settings: which trials to run, and how they rank. Nothing here sees the test rows."""

import itertools
import math
import random
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from pydantic import Field, FiniteFloat, StrictBool, StrictInt

from neurowire.data.choices import plain
from neurowire.data.record import Record
from neurowire.errors import NeurowireError, SettingError
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.network.graph import Network
from neurowire.network.layers import Dropout, Neuron
from neurowire.network.options import Declared

MOST_TRIALS = 1000
BRACKET, SURVIVORS, EARLY = 8, 3, 0.25  # of so many random trials, so many go on after this share of their training
Value = StrictBool | StrictInt | FiniteFloat | str


class Trial(Record):
    number: int = Field(ge=1)
    settings: dict[str, Value]  # what differs, by names as on the command line
    status: Literal["waiting", "promising", "done", "dropped", "failed"] = "waiting"
    score: FiniteFloat | None = None  # on the validation rows: accuracy or R², averaged over the targets
    loss: FiniteFloat | None = None
    error: str = ""

    @property
    def but_for_the_seed(self) -> tuple[tuple[str, Value], ...]:
        return tuple((name, value) for name, value in self.settings.items() if name != "seed")


class Sweep(Record):
    network: Network
    settings: Settings
    trials: tuple[Trial, ...] = Field(max_length=MOST_TRIALS)
    drops_early: bool = False
    seconds: float | None = Field(None, gt=0, le=1e7)
    is_finished: bool = False
    best_run: tuple[int, int] | None = None  # the trial whose weights are kept, and the id of that run

    def design(self, trial: Trial) -> tuple[Network, Settings]:
        return applied(self.network, self.settings, trial.settings)

    def with_trial(self, trial: Trial, **changes: Any) -> "Sweep":
        changed = Trial(**dict(trial) | changes)
        return self.model_copy(
            update={"trials": tuple(changed if one.number == trial.number else one for one in self.trials)}
        )

    def is_like(self, other: "Sweep") -> bool:
        same = (
            self.settings == other.settings
            and self.drops_early == other.drops_early
            and self.network.computes_like(other.network)
        )
        return same and [one.settings for one in self.trials] == [one.settings for one in other.trials]

    def due(self) -> list[tuple[Trial, float]]:
        """The trials that can run now, and the share of its training that each is to have."""
        if not self.drops_early:
            return [(one, 1) for one in self.trials if one.status == "waiting"]
        ready = [(one, 1.0) for one in self._survivors() if one.status == "promising"]
        brackets = [bracket for bracket in self._brackets() if any(one.status == "waiting" for one in bracket)]
        return ready + [(one, EARLY) for bracket in brackets[:1] for one in bracket if one.status == "waiting"]

    def _brackets(self) -> list[tuple[Trial, ...]]:
        return [self.trials[start : start + BRACKET] for start in range(0, len(self.trials), BRACKET)]

    def _survivors(self) -> list[Trial]:
        return [
            one for bracket in self._brackets() if all(one.status != "waiting" for one in bracket) for one in bracket
        ]

    def culled(self) -> "Sweep":
        """Once all of a bracket have had their early try, the poorer are dropped. One that changes nothing goes on."""
        sweep = self
        for bracket in self._brackets() if self.drops_early else ():
            if all(one.status in ("promising", "failed") for one in bracket):
                for trial in sorted((one for one in bracket if one.status == "promising"), key=_merit, reverse=True)[
                    SURVIVORS:
                ]:
                    sweep = sweep.with_trial(trial, status="dropped") if trial.settings else sweep
        return sweep

    def spread(self, trial: Trial) -> list[float]:
        """The scores of the finished trials that differ from it in their seed at most."""
        return [
            one.score
            for one in self.trials
            if one.status == "done" and one.score is not None and one.but_for_the_seed == trial.but_for_the_seed
        ]

    def ranked(self) -> list[Trial]:
        """The best first: by the mean over seeds, since one lucky seed says little about its settings."""
        scores: dict[object, list[float]] = {}
        for one in (one for one in self.trials if one.status == "done"):
            scores.setdefault(one.but_for_the_seed, []).append(one.score or 0)

        def merit(trial: Trial) -> tuple[object, ...]:
            mean = statistics.fmean(scores[trial.but_for_the_seed]) if trial.status == "done" else -math.inf
            return mean, *_merit(trial), trial.status == "failed"

        return sorted(self.trials, key=merit, reverse=True)

    @property
    def best(self) -> Trial | None:
        return next((one for one in self.ranked()[:1] if one.status == "done"), None)

    def summary(self) -> list[dict[str, Any]]:
        """The trials that have been tried, the best first."""
        return [
            one.model_dump(exclude_defaults=False)
            | ({"spread": [min(scores), max(scores)]} if len(scores := self.spread(one)) > 1 else {})
            for one in self.ranked()
            if one.status != "waiting"
        ]


def _merit(trial: Trial) -> tuple[float, float]:
    return -math.inf if trial.score is None else trial.score, -(trial.loss or 0)


def _option(declared: Declared, name: str) -> str | None:
    return next(
        (one.name for one in declared.options() if plain(name.replace("-", "")) in (plain(one.name), plain(one.title))),
        None,
    )


def _owner(network: Network, settings: Settings, name: str) -> tuple[int | None, Declared, str]:
    """The block whose option a name means, or None for a training setting; its options; and that one's own name."""
    block, _, option = name.rpartition(".")
    node = next((one for one in network.nodes if one.name == block), None) or next(
        (one for one in network.nodes if plain(one.name) == plain(block)), None
    )
    declared = settings if not block else node.layer if node else None
    if declared is None:
        raise SettingError(
            f'There is no block "{block}". There are: {", ".join(one.name for one in network.nodes[:30])}.'
        )
    if not (own := _option(declared, option)) or own == "decisions":
        names = ", ".join(one.name.replace("_", "-") for one in declared.options() if one.name != "decisions")
        raise SettingError(f'{block or "Training"} has no "{option}". It has: {names or "no options"}.')
    return node.id if block and node else None, declared, own


def applied(network: Network, settings: Settings, changes: Mapping[str, Any]) -> tuple[Network, Settings]:
    training = {}
    for name, value in changes.items():
        node, _, option = _owner(network, settings, name)
        if node is None:
            training[option] = value
        else:
            network = edits.configure(network, node, **{option: value})
    return network, settings.changed(**training)


def variable(network: Network, settings: Settings) -> dict[str, Any]:
    """Everything that can be varied, with its value now."""
    named = {one.name.replace("_", "-"): getattr(settings, one.name) for one in settings.options()}
    named |= {
        f"{node.name}.{name}": value
        for node in network.nodes
        if not node.origin or not node.layer.is_frozen
        for name, value in node.layer
    }
    return {
        name: value
        for name, value in named.items()
        if isinstance(value, int | float | str) and not name.endswith((".target", ".column"))
    }


def _values(network: Network, settings: Settings, name: str, given: Iterable[Any] | str) -> list[Any]:
    _, declared, option = _owner(network, settings, name)
    parts = [part.strip() for part in given.split(",") if part.strip()] if isinstance(given, str) else list(given)
    try:
        values = [getattr(declared.changed(**{option: part}), option) for part in parts]
    except NeurowireError as error:
        raise SettingError(f"{name}: {error}") from None
    if not values:
        raise SettingError(f"{name} needs some values to try, such as {name}={getattr(declared, option)}.")
    return list(dict.fromkeys("×".join(map(str, value)) if isinstance(value, tuple) else value for value in values))


def plan(
    network: Network,
    settings: Settings,
    vary: Mapping[str, Iterable[Any] | str],
    trials: int | None = None,
    seconds: float | None = None,
) -> Sweep:
    """Every combination or, given a count of `trials`, so many at random, of which the poorer are dropped early."""
    if not vary:
        raise SettingError("Choose something to vary.")
    if len({_owner(network, settings, name)[::2] for name in vary}) < len(vary):
        raise SettingError("One setting is named twice. Give all of its values together.")
    if (trials is not None and trials < 1) or (seconds is not None and not 0 < seconds <= 1e7):
        raise SettingError("A search needs at least one trial, and some time.")
    values = {name: _values(network, settings, name, given) for name, given in vary.items()}
    if {int(size) == 1 for size in values.get("members", ())} == {True, False}:
        raise SettingError("A single network and an ensemble are validated on different rows. Try them one at a time.")
    count = math.prod(map(len, values.values()))
    if min(count, trials or count) > MOST_TRIALS:
        raise SettingError(
            f"That is {min(count, trials or count):,} trials, and the limit is {MOST_TRIALS:,}. Try some at random "
            f"instead."
        )
    combinations: Sequence[tuple[Any, ...]]
    if trials:
        chance = random.Random(settings.seed)
        drawn = dict[tuple[Any, ...], None]()
        while len(drawn) < min(count, trials):
            drawn[tuple(chance.choice(some) for some in values.values())] = None
        combinations = list(drawn)
    else:
        combinations = list(itertools.product(*values.values()))
    made = tuple(
        Trial(number=number, settings=dict(zip(values, one, strict=True))) for number, one in enumerate(combinations, 1)
    )
    return Sweep(network=network, settings=settings, trials=made, drops_early=bool(trials), seconds=seconds)


def improvement(network: Network, settings: Settings, seconds: float) -> Sweep:
    """A random search round the present settings. Its first trial changes nothing, as a yardstick."""
    vary: dict[str, list[Any]] = {
        "learning-rate": [float(f"{(settings.learning_rate or 0.001) * factor:.2g}") for factor in (0.3, 1, 3)],
        "weight-decay": [float(f"{min(10, (settings.weight_decay or 1e-4) * factor):.2g}") for factor in (0.1, 1, 5)],
        "epochs": [settings.epochs, min(1_000_000, 2 * settings.epochs)],
    }
    if settings.input_penalty:
        vary["input-penalty"] = [float(f"{min(10, settings.input_penalty * factor):.2g}") for factor in (0.3, 1, 3)]
    for node in network.nodes:
        layer = node.layer
        is_free = not (node.group or node.origin or node.layer.is_frozen) and len(vary) < 7
        if is_free and isinstance(layer, Dropout):
            vary[f"{node.name}.rate"] = [0.1, 0.3, 0.5]
        elif (
            is_free
            and layer.width_option
            and not isinstance(layer, Neuron)
            and all(one.layer.joins for one in network.nodes)
        ):
            vary[f"{node.name}.{layer.width_option}"] = [
                max(1, layer.width // 2),
                layer.width,
                min(4096, layer.width * 2),
            ]
    sweep = plan(network, settings, vary, 63, seconds)
    trials = (
        Trial(number=1, settings={}),
        *(Trial(number=one.number + 1, settings=one.settings) for one in sweep.trials),
    )
    return sweep.model_copy(update={"trials": trials})
