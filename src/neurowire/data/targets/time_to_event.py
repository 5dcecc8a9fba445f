"""A target that is the time to an event, where some rows were not followed for long enough to see it."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, FiniteFloat, NonNegativeFloat, PositiveFloat

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.targets.target import Cut, OutputActivation, Target
from neurowire.errors import DataError
from neurowire.metrics import survival
from neurowire.metrics.event_risks import BRIER_AT_HORIZON, CONCORDANCE, FollowUp
from neurowire.metrics.metric import Metric
from neurowire.wording import chance_text, number_text, time_text

OUTCOMES = "no event yet", "event", "censored"  # at the horizon
_MOST_PIECES = 30  # of the baseline hazard
_LEAST_EXPOSURE = 1e-3  # as a share of the hazard by the horizon. With none, an event could never be explained
_LEAST_FOLLOWED = 0.02  # so that no row stands for more than fifty on the training curves
_LARGEST_LOG_RATIO = 30
# Where each part of a row's encoded answer is. The engine's `HazardLoss` and `RiskScore` read the first five.
_EVENT, _EXPOSURE, _OUTCOME, _WEIGHT, _HAZARD_BY_HORIZON, _TIME, _WIDTH = range(7)


def risk_words(status: str, events: Sequence[str], horizon: str) -> str:
    """A column's name, such as "Status", may not say what the event is."""
    return f'risk that "{status}" is {" or ".join(events)} by {horizon}'


class TimeToEvent(Target):
    """Proportional hazards: every row has the same baseline hazard, times a ratio. Its neuron is the log of that ratio.

    A right answer is two numbers: how long the row was followed, and 1 if that ended in the event or else 0.
    """

    kind: str = "event"
    duration: str  # the column of times. Its own name is that of the column of statuses
    time_unit: str = ""
    horizon: PositiveFloat
    events: tuple[str, ...] = Field(min_length=1)  # the statuses that mean that it happened
    censorings: tuple[str, ...]  # the others
    # Three curves, which run straight from each of the `times` to the next.
    times: tuple[FiniteFloat, ...] = (0, 1)
    hazards: tuple[FiniteFloat, ...] = (0, 1)  # the baseline's, added up from the start
    overall: tuple[FiniteFloat, ...] = (1, 1)  # the share of the training rows that is still free of the event
    followed: tuple[FiniteFloat, ...] = (1, 1)  # the chance of not having been censored before then
    tick: NonNegativeFloat = 0  # how finely the times were recorded

    metrics: ClassVar[tuple[Metric, ...]] = CONCORDANCE, BRIER_AT_HORIZON
    curve_metric = BRIER_AT_HORIZON
    comparison_metric = CONCORDANCE
    comparison_words = "The models are compared on their concordance, for which higher is better."
    baseline_names: ClassVar = {"constant": "giving every row the same risk", "linear": "a Cox model"}
    baseline_headings: ClassVar = {"constant": "Same risk", "linear": "Cox model"}

    def with_baseline(self, given: Array, log_ratios: Array) -> Self:
        """Fitted on some training rows, and a first guess at each one's hazard ratio.

        Those at high risk leave early, so without that guess the baseline would seem to fall as time goes on.
        """
        times, events, _ = FollowUp.of(self.as_truth(given))
        ratios = np.exp(log_ratios.clip(-_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO))
        edges = _edges(times, events, self.horizon)
        hazards = survival.baseline_hazard(times, events, ratios).at(edges)
        hazards = np.maximum(hazards, 0.5 / ratios.sum() * np.minimum(1, edges / self.horizon))  # half an event
        hazards[0] = 0
        # So that a ratio of 1, from which training starts, expects as many events as there were.
        hazards *= max(1, events.sum()) / max(1e-9, np.interp(times, edges, hazards).sum())
        overall = survival.kaplan_meier(times, events).at(edges)
        overall[0] = 1
        curves = {
            "hazards": hazards,
            "overall": overall,
            "followed": survival.still_followed(times, events).just_before(edges),
        }
        fields = {name: tuple(privacy.rounded(value, 4) for value in curve) for name, curve in curves.items()}
        gaps = np.diff(np.unique(times))
        tick = privacy.rounded(float(np.quantile(gaps, 0.25)), 1) if len(gaps) else 0
        return self.model_copy(update={"times": tuple(edges.tolist()), "tick": tick, **fields})

    def require_suits(self, shape: tuple[int, ...]) -> None:
        if len({len(curve) for curve in (self.times, self.hazards, self.overall, self.followed)}) > 1:
            raise ValueError("the curves do not fit the times")
        if len(self.times) < 2 or (np.diff(self.times) <= 0).any() or min(self.hazards) < 0:
            raise ValueError("the baseline hazard is impossible")
        if not self.hazard_by_horizon:
            raise ValueError("there is no hazard by the horizon")

    @property
    def answer_columns(self) -> tuple[str, ...]:
        return self.name, self.duration

    @property
    def statuses(self) -> tuple[str, ...]:
        return *self.events, *self.censorings

    @property
    def hazard_by_horizon(self) -> float:
        return float(np.interp(self.horizon, self.times, self.hazards))

    @property
    def horizon_words(self) -> str:
        return time_text(self.horizon, self.time_unit)

    @property
    def risk_words(self) -> str:
        return risk_words(self.name, self.events, self.horizon_words)

    @property
    def time_label(self) -> str:
        """For an axis."""
        return f"time ({self.time_unit or self.duration})"

    def survival(self, risk: float) -> Array:
        """For a row with this risk: its chance of still being free of the event, at each of the `times`."""
        return np.asarray((1 - float(risk)) ** (np.array(self.hazards) / self.hazard_by_horizon))

    # Training

    def encode(self, given: Array) -> Array:
        """A row's exposure is the baseline hazard that it lived through: the events to expect at a ratio of 1."""
        times, events, outcomes = FollowUp.of(self.as_truth(given))
        # An event came at some moment in the tick that ends at its time.
        lasted = np.maximum(times - events * self.tick / 2, self.tick / 2)
        followed = np.interp(np.minimum(times, self.horizon), self.times, self.followed)
        encoded = np.empty((len(times), _WIDTH), np.float32)
        encoded[:, _EVENT] = events
        encoded[:, _EXPOSURE] = np.interp(lasted, self.times, self.hazards).clip(
            _LEAST_EXPOSURE * self.hazard_by_horizon
        )
        encoded[:, _OUTCOME] = outcomes == 1
        encoded[:, _WEIGHT] = ~np.isnan(outcomes) / followed.clip(_LEAST_FOLLOWED)
        encoded[:, _HAZARD_BY_HORIZON] = self.hazard_by_horizon
        encoded[:, _TIME] = times
        return encoded

    def encoded_shape(self, neurons: tuple[int, ...]) -> tuple[int, ...]:
        return (_WIDTH,)

    def truth_from(self, encoded: Array) -> Array:
        outcomes = np.where(encoded[:, _WEIGHT] > 0, encoded[:, _OUTCOME], np.nan)
        return np.column_stack([encoded[:, _TIME], encoded[:, _EVENT], outcomes])

    def encoded_words(self, encoded: Array) -> str:
        return self.given_words(encoded[[_TIME, _EVENT]])

    def accepts(self, given: object) -> bool:
        return False

    @property
    def is_one_value(self) -> bool:
        return False

    @property
    def usual_activation(self) -> OutputActivation:
        return "linear"

    def neuron_count(self, activation: str) -> int:
        return 1

    def describe_output(self, activation: str) -> str:
        return f"risk by {self.horizon_words}"

    def as_an_imported_network_gives_it(self) -> Self:
        raise DataError("an imported network cannot be given a time to an event. Start a new project for that.")

    def first_errors(self, encoded: Array) -> Array:
        return np.asarray(encoded[:, _EVENT] - encoded[:, _EXPOSURE])

    def curve_values(self, engine_scores: Array) -> Array:
        return engine_scores

    @property
    def ranking_metric(self) -> Metric:
        return CONCORDANCE

    def ranking_value(self, engine_score: float, encoded: Array) -> float | None:
        return None

    # Predicting

    @property
    def count(self) -> int:
        return 1

    @property
    def said_names(self) -> list[str]:
        return ["risk"]

    def decode(self, neurons: Array) -> Array:
        """In doubles, so that risks near 1 keep their order."""
        ratios = np.exp(np.minimum(neurons.astype(np.float64), _LARGEST_LOG_RATIO))
        return np.asarray(-np.expm1(-ratios * self.hazard_by_horizon))

    def columns(self, said: Array, cut: Cut | None) -> dict[str, Array]:
        return {f"risk_{self.name}": said[:, 0]}

    def words_for(self, said: Array, cut: Cut | None = None) -> tuple[str, str]:
        return chance_text(said[0]), self.risk_words

    def given_words(self, given: Any) -> str:
        time, event = given[:2]
        return f"{'event' if event else 'censored'} at {number_text(time)}"

    def describe_said(self, cut: Cut | None) -> str:
        return f"{self.estimate_words}."

    # Scoring

    def as_truth(self, given: Array) -> Array:
        """With a third column, for what is known at the horizon."""
        is_a_pair = given.dtype.kind in "iuf" and given.shape[1:] == (2,)
        if not is_a_pair or (given[:, 0] < 0).any() or not np.isin(given[:, 1], (0, 1)).all():
            raise DataError(f'"{self.name}" needs two numbers in each row: a time, and 1 for an event or else 0.')
        times, events = given.T
        happened = (events == 1) & (times <= self.horizon)
        return np.column_stack([times, events, np.where(happened | (times >= self.horizon), happened, np.nan)])

    def errors(self, said: Array, truth: Array, cut: Cut | None) -> Array:
        """How far the risk is from what happened. A row that was censored before the horizon shows no error."""
        return np.asarray(np.nan_to_num(np.abs(said[:, 0] - FollowUp.of(truth).outcomes)))

    def residuals(self, said: Array, truth: Array) -> Array:
        """The event, less the events that were expected while the row was followed."""
        return np.asarray(FollowUp.of(truth).events - self._expected(said, truth))

    def _expected(self, said: Array, truth: Array) -> Array:
        ratios = -np.log1p(-said[:, 0].astype(float).clip(1e-12, 1 - 1e-12)) / self.hazard_by_horizon
        return np.asarray(ratios * self.encode(truth[:, :2])[:, _EXPOSURE])

    def events_in(self, truth: Array) -> Array:
        return FollowUp.of(truth).events

    def mistakes(self, errors: Array) -> Array:
        return np.argsort(-errors, kind="stable")[: np.count_nonzero(errors)]

    def row_words(self, said: Array, truth: Array, cut: Cut | None) -> str:
        return f"{chance_text(said[0])}, {self.given_words(truth)}"

    def constant_answers(self, given: Array) -> dict[str, Array]:
        """Any one risk ranks the rows alike. If each fold had its own, together they would seem to rank them."""
        return {"constant": np.array([0.5])}

    @property
    def estimate_words(self) -> str:
        return f"the {self.risk_words}"

    @property
    def task_words(self) -> str:
        return f'rank the rows by how soon "{self.name}" is {" or ".join(self.events)}'

    # Explaining

    def explained_words(self, place: int) -> str:
        return "a higher risk"

    def axis(self, place: int) -> tuple[str, float]:
        return f"risk by {self.horizon_words} (%)", 100

    def value_words(self, value: float) -> str:
        return chance_text(value)

    def shuffling_error(self, said: Array, truth: Array) -> float:
        """The loss that training lowers. Concordance would take far longer, and move in steps."""
        events = FollowUp.of(truth).events
        expected = self._expected(said, truth)
        return float(np.mean(expected - events - events * np.log(expected)))

    @property
    def shuffling_error_name(self) -> str:
        return "loss"

    def on_a_map(self, given: Array) -> Array:
        """Places among the `OUTCOMES`."""
        return np.asarray(np.nan_to_num(FollowUp.of(self.as_truth(given)).outcomes, nan=2), int)

    def bands(self, given: Array) -> tuple[Array, list[str]]:
        return self.on_a_map(given), list(OUTCOMES)


def _edges(times: Array, events: Array, horizon: float) -> Array:
    """Of pieces that each hold several events. They are rounded, and stop short of the longest few rows."""
    few = privacy.FEWEST_SUBJECTS
    pieces = min(_MOST_PIECES, int(events.sum()) // few)
    inner = np.quantile(times[events], np.arange(1, pieces) / pieces, method="lower") if pieces else np.zeros(0)
    end = np.sort(times)[-min(few, len(times))]
    return np.unique([0, horizon, *(privacy.rounded(time) for time in (*inner, end))])
