"""What every kind of target must answer."""

from abc import abstractmethod
from typing import Any, ClassVar, Literal, Self

from neurowire.arrays import Array
from neurowire.data.kinded import Kinded
from neurowire.metrics.metric import Metric

Cut = tuple[int, float]  # the positive class's place, and the probability above which it is the answer
OutputActivation = Literal["linear", "sigmoid", "softmax"]


class Target(Kinded):
    """One thing to predict, as it was fitted on the training rows. Its class is its kind.

    A target's values take four forms. They are `given` as the user has them. `encode` makes what training aims for.
    `decode` makes what the network `said` from its output neurons. `as_truth` makes what that is compared with.
    """

    name: str
    unit: str = ""

    metrics: ClassVar[tuple[Metric, ...]]  # the first is the headline
    curve_metric: ClassVar[Metric]  # that the training curves show
    comparison_metric: ClassVar[Metric]  # on which it is compared with the baselines: a mean over the rows
    comparison_words: ClassVar[str]  # a sentence that says what that is
    encodes_as_labels: ClassVar[bool] = False  # whether the engine gets a place for each row, and not numbers
    baseline_names: ClassVar[dict[str, str]]  # for sentences: of "constant" and "linear"
    baseline_headings: ClassVar[dict[str, str]]  # the same, for tables
    is_in_the_data: ClassVar[bool] = True  # whether it has right answers of its own, which a user could give
    awaits_data: ClassVar[bool] = False  # whether the network has never had any, so that nothing was fitted

    # Training

    def require_suits(self, shape: tuple[int, ...]) -> None:
        """Raises ValueError if it cannot go with examples of this shape, as one from a damaged file may not."""

    @abstractmethod
    def encode(self, given: Array) -> Array:
        """Raises DataError if the values are not of its kind."""

    def encoded_shape(self, neurons: tuple[int, ...]) -> tuple[int, ...]:
        """Of one row's encoded answer, given that of its Output."""
        return neurons

    def truth_from(self, encoded: Array) -> Array:
        """What `as_truth` gives for the same rows."""
        return encoded if self.encodes_as_labels else self.decode(encoded)

    def encoded_words(self, encoded: Array) -> str:
        """One row's right answer, from what the engine compares its neurons with."""
        return self.words_for(self.decode(encoded[None])[0])[0]

    @property
    def answer_columns(self) -> tuple[str, ...]:
        """Those of a table that hold its right answers."""
        return (self.name,)

    def respelt(self, given: Array) -> Array:
        """Right answers from elsewhere, such as folders' names, as it spells them itself."""
        return given

    def pooled(self, given: Array) -> Array:
        """Right answers, with one name for all of those that are too rare to have their own."""
        return given

    def accepts(self, given: object) -> bool:
        """Whether this could be one row's right answer."""
        return isinstance(given, int | float)

    @property
    def answer_choices(self) -> tuple[Any, ...]:
        """Every right answer that a row could have, if they can be listed."""
        return ()

    @property
    def is_one_value(self) -> bool:
        """Whether a row's right answer is a single value, which a user could type or choose."""
        return self.count == 1

    def refitted(self, given: Array, may_be_wild: bool) -> Self:
        """On other training rows, for a fold of cross-validation. Its output neurons must stay the same."""
        return self

    @property
    def outline(self) -> object:
        """Equal for two targets, if an Output that was set up for one suits the other."""
        return self.kind, self.name

    def answers_in(self, x: Array, given: Array | None) -> Array | None:
        """The right answers for some examples."""
        return given

    @property
    @abstractmethod
    def usual_activation(self) -> OutputActivation:
        """Of its Output. The loss follows from that."""

    @abstractmethod
    def neuron_count(self, activation: str) -> int:
        """Of its Output."""

    @abstractmethod
    def describe_output(self, activation: str) -> str:
        """On its Output's card, such as "3 classes, softmax"."""

    def imported_activation(self, neurons: int) -> str | None:
        """For an imported network's Output of so many neurons. None keeps the one that it has."""
        return None

    def as_an_imported_network_gives_it(self) -> Self:
        """Without any scaling of ours."""
        return self

    def row_weights(self, encoded: Array, training: Array, chosen: str | dict[Any, float]) -> Array | None:
        """How much each row counts, under the setting `class_weight`. None if all count the same."""
        return None

    def tilt(self, encoded: Array, row_weights: Array, activation: str, neurons: int) -> Array | None:
        """How far training on these rows with their weights would move each output neuron's sum, if that is known."""
        return None

    @property
    def weighable_labels(self) -> list[str]:
        """Those that `class_weight` may name."""
        return []

    def largest_square(self, encoded: Array) -> float:
        """Of what training aims for. One odd row can make a batch's loss that large without a blow-up."""
        return 0

    def first_errors(self, encoded: Array) -> Array:
        """How far its neurons are from what training aims for, while they all give 0."""
        return encoded

    @abstractmethod
    def curve_values(self, engine_scores: Array) -> Array:
        """Its `curve_metric`, from what the engine counts: the share right, or the mean squared encoded error."""

    @property
    @abstractmethod
    def ranking_metric(self) -> Metric:
        """Of the top bar, runs and sweeps. A higher one must be better."""

    @abstractmethod
    def ranking_value(self, engine_score: float, encoded: Array) -> float | None:
        """That metric, from what the engine counts on some rows. None if it takes more than that."""

    # Predicting

    @property
    @abstractmethod
    def count(self) -> int:
        """Of the numbers that it says for each row."""

    @property
    def said_names(self) -> list[str]:
        """A name for each of those numbers."""
        return [str(place + 1) for place in range(self.count)]

    @property
    def said_scale(self) -> Array | float:
        """The size of an ordinary difference in each of those numbers."""
        return 1

    @abstractmethod
    def decode(self, neurons: Array) -> Array:
        """(rows, count): numbers in their own units, or a probability for each class."""

    @abstractmethod
    def columns(self, said: Array, cut: Cut | None) -> dict[str, Array]:
        """Those that `predict` gives for it. The first is its answer."""

    def columns_about(self, x: Array, said: Array) -> dict[str, Array]:
        """Any that depend on the examples too. If there are some, a scored sheet has only those."""
        return {}

    @abstractmethod
    def words_for(self, said: Array, cut: Cut | None = None) -> tuple[str, str]:
        """One row's answer, and how sure it is."""

    @abstractmethod
    def given_words(self, given: Any) -> str:
        """One row's right answer."""

    @abstractmethod
    def describe_said(self, cut: Cut | None) -> str:
        """For an export: what its output is, in words that follow "is"."""

    def cut_at(self, positive: str, threshold: float) -> Cut | None:
        """None unless it has a threshold, and that class."""
        return None

    def cut_for_weights(self, chosen: str | dict[Any, float]) -> Cut | None:
        """The threshold at which its answers favour a class as much as the setting `class_weight` does."""
        return None

    def usual_cut(self, given: Array | None) -> Cut | None:
        """Until the user chooses one, going by some right answers."""
        return None

    # Scoring

    @abstractmethod
    def as_truth(self, given: Array) -> Array:
        """Raises DataError if the values are not of its kind."""

    @abstractmethod
    def errors(self, said: Array, truth: Array, cut: Cut | None) -> Array:
        """For each row: 0 if it is right, and more as it is further off."""

    @abstractmethod
    def residuals(self, said: Array, truth: Array) -> Array:
        """For each row, one number for how far off it is, and in which direction."""

    def events_in(self, truth: Array) -> Array | None:
        """For each row, whether its follow-up ended in an event. None if the rows were not followed."""
        return None

    def doubts(self, said: Array, cut: Cut | None) -> Array | None:
        """For each row, a number that is higher where it is less sure. None if it cannot say."""
        return None

    @abstractmethod
    def mistakes(self, errors: Array) -> Array:
        """The places of the rows to list as its mistakes, in order."""

    @abstractmethod
    def row_words(self, said: Array, truth: Array, cut: Cut | None) -> str:
        """One row's answer and, if that is not it, the right one."""

    @abstractmethod
    def constant_answers(self, given: Array) -> dict[str, Array]:
        """What to say for every row, with no model. A network must beat them all; "constant" is the one shown."""

    def interval_key(self, metric: Metric) -> str:
        """In the JSON."""
        return "interval" if metric == self.metrics[0] else f"{metric.key}_interval"

    @property
    def lead_metric(self) -> Metric:
        """The one score that the verdict's first sentence gives."""
        return self.metrics[0]

    @property
    def estimate_words(self) -> str:
        """They follow "It estimates"."""
        return f'"{self.name}"'

    @property
    def task_words(self) -> str:
        """They follow "It has learned to"."""
        return f'predict "{self.name}"'

    def scored_noun(self, noun: str) -> str:
        """For what its scores count, given the data's words for an example, such as "test row"."""
        return noun

    def beside_the_headline(self, figures: dict[str, Any]) -> str:
        """More words for the sentence that gives the headline."""
        return ""

    def after_the_headline(self, figures: dict[str, Any]) -> list[str]:
        """More sentences for the verdict."""
        return []

    # Explaining

    def explained_place(self, said: Array, cut: Cut | None) -> int:
        """For one row: which of the numbers that it said an explanation should be about."""
        return 0

    @abstractmethod
    def explained_words(self, place: int) -> str:
        """What a heat map is evidence for."""

    @abstractmethod
    def axis(self, place: int) -> tuple[str, float]:
        """The label of an axis for one of the numbers that it says, and what to multiply them by there."""

    @abstractmethod
    def value_words(self, value: float) -> str:
        """One of the numbers that it says."""

    @abstractmethod
    def shuffling_error(self, said: Array, truth: Array) -> float:
        """The error whose rise shows that a column matters."""

    @property
    @abstractmethod
    def shuffling_error_name(self) -> str: ...

    def on_a_map(self, given: Array) -> Array:
        """One number for each row, to draw its right answer by: a class's place, or its first number."""
        truth = self.as_truth(given)
        return truth if truth.ndim == 1 else truth[:, 0]

    @abstractmethod
    def bands(self, given: Array) -> tuple[Array, list[str]]:
        """To colour rows by: each row's band, and the bands' names."""


TargetKind = type[Target]
