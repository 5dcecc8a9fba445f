"""A lesson as it is written: data that holds no code. `docs/teaching.md` describes the format."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from neurowire.data.record import Record
from neurowire.lessons import conditions, facts, moves
from neurowire.lessons.moves import Move
from neurowire.lessons.prose.text import Markdown, quoted_facts, require_inside
from neurowire.lessons.questions import AnswerChoice, Challenge, NumberQuestion
from neurowire.lessons.screen import Pointer, Show

MOST_STEPS = 50
StepKind = Literal["read", "task", "choice", "number", "challenge"]
Moves = Annotated[tuple[Move, ...], BeforeValidator(moves.from_tables), Field(max_length=100)]
Pointers = Annotated[tuple[Pointer, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class Start(Record):
    """An example or the teacher's own project, and anything to use in place of its own."""

    example: str | None = None
    project: Annotated[str, AfterValidator(require_inside)] | None = None
    title: str | None = None
    data: str | None = None
    options: dict[str, Any] | None = None  # for reading a table, over the example's own
    row: int | None = Field(None, ge=0)  # the example to show first
    pace: float | None = Field(None, gt=0)
    blocks: dict[str, dict[str, Any]] | None = None
    wiring: list[list[list[str]]] | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    weights: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.example is None) == (self.project is None):
            raise ValueError('Name either an "example" or a "project" to start from.')
        if self.project and any(part is not None for part in (self.data, self.options, self.blocks, self.wiring)):
            raise ValueError('A project brings its own data, blocks and wiring. Change them there, or with "setup".')
        return self

    @property
    def opening_moves(self) -> tuple[Move, ...]:
        return () if self.row is None else (Move(verb="example", value=self.row),)


class LessonStep(Record):
    title: str = ""
    text: Markdown = ""
    do: Markdown = ""
    why: Markdown = ""  # under `do`
    done: dict[str, conditions.Wanted] = Field(default_factory=dict)
    challenge: Challenge | None = None
    ask: Markdown = ""
    choices: tuple[AnswerChoice, ...] = Field((), max_length=8)
    number: NumberQuestion | None = None
    hints: tuple[Markdown, ...] = Field((), max_length=10)
    after: Markdown = ""  # once it is done
    show: Show = Show()
    point: Pointers = ()
    hide: Pointers = ()  # until it is done
    start: Start | None = None
    setup: Moves = ()
    show_me: Moves | None = None
    then: Moves = ()  # once it is done or skipped

    @field_validator("done", mode="before")
    @classmethod
    def _sound_ranges(cls, done: Any) -> Any:
        """Read first, so that a fault in one is not told as its being no number and no text either."""
        if not isinstance(done, dict):
            return done
        return {name: conditions.Range(**one) if isinstance(one, dict) else one for name, one in done.items()}

    @field_validator("done")
    @classmethod
    def _possible(cls, done: dict[str, conditions.Wanted]) -> dict[str, conditions.Wanted]:
        for name, wanted in done.items():
            conditions.require_possible(name, wanted)
        return {name: conditions.reachable(name, wanted) for name, wanted in done.items()}

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        is_a_question = bool(self.choices or self.number)
        if bool(self.done) + bool(self.choices) + bool(self.number) > 1:
            raise ValueError('A step may have only one of "done", "choices" and "number".')
        if (self.do or self.challenge) and not self.done:
            raise ValueError('It needs "done", to say when the student has done it.')
        if self.done and not self.do:
            raise ValueError('It needs "do", to tell the student what to do.')
        if bool(self.ask) != is_a_question:
            raise ValueError('A question needs both "ask" and either "choices" or "number".')
        if not (self.text or self.done or is_a_question):
            raise ValueError('It needs something to read ("text"), to do ("do") or to answer ("ask").')
        if self.choices and not any(choice.right for choice in self.choices):
            raise ValueError("None of its choices is right. Mark one with right = true.")
        if len(self.choices) == 1:
            raise ValueError("A question needs at least two choices.")
        if len({choice.text for choice in self.choices}) < len(self.choices):
            raise ValueError("Two of its choices are the same.")
        return self

    @property
    def kind(self) -> StepKind:
        if self.done:
            return "challenge" if self.challenge else "task"
        if self.choices:
            return "choice"
        return "number" if self.number else "read"

    @property
    def needs_the_figure(self) -> bool:
        return bool(self.done.keys() & {"did nudge", "did spike"})

    @property
    def moves_on_by_itself(self) -> bool:
        return self.kind == "task" and not self.after

    @property
    def solution(self) -> tuple[Move, ...]:
        """What Show me and Skip do."""
        written = moves.derived(self.done) if self.show_me is None else self.show_me
        return tuple(move.model_copy(update={"until": self.done}) if move.verb == "train" else move for move in written)

    def unmet(self, now: facts.Situation) -> list[str]:
        return [name for name, wanted in self.done.items() if not conditions.meets(facts.look_up(name, now), wanted)]

    def texts(self) -> Iterator[str]:
        yield from (self.text, self.do, self.why, self.ask, self.after, *self.hints)
        for choice in self.choices:
            yield from (choice.text, choice.why)
        if self.number:
            yield from (self.number.right, self.number.otherwise, *(wrong.why for wrong in self.number.wrong))

    def fact_names(self) -> list[str]:
        """All that it checks, asks about or quotes."""
        numbers = (self.number, *self.number.wrong) if self.number else ()
        asked = [one.fact for one in (*numbers, self.challenge) if one and one.fact]
        return [*self.done, *asked, *(name for words in self.texts() for name in quoted_facts(words))]


class WrittenLesson(Record):
    title: str = Field(min_length=1, max_length=200)
    summary: str = ""
    minutes: int | None = Field(None, gt=0, le=600)
    introduction: Markdown = ""
    conclusion: Markdown = ""
    figure: Literal["nerve cell"] | None = None
    start: Start
    steps: tuple[LessonStep, ...] = Field(min_length=1, max_length=MOST_STEPS)

    @property
    def wants(self) -> frozenset[str]:
        """The slow views that its facts are read from, for the snapshots' focus."""
        names = [name for step in self.steps for name in step.fact_names()]
        names += quoted_facts(self.introduction) + quoted_facts(self.conclusion)
        return frozenset(["walk"] if any(facts.named(name).needs_walk for name in names) else [])

    def shown_at(self, place: int) -> Show:
        shown = Show()
        for step in self.steps[: place + 1]:
            shown = step.show.after(shown)
        return shown

    def first_with_the_project_of(self, place: int) -> int:
        """The place of the step that started the project which is open at this one."""
        return max((number for number, step in enumerate(self.steps[: place + 1]) if step.start), default=0)

    def start_at(self, place: int) -> Start:
        return self.steps[self.first_with_the_project_of(place)].start or self.start

    @property
    def starts(self) -> list[Start]:
        return [self.start, *(step.start for step in self.steps if step.start)]
