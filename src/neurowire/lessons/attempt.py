"""Someone's way through a lesson: where they are, what they have answered, and how each step went."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field, FiniteFloat

from neurowire.data.record import Record
from neurowire.lessons import facts, moves, typed_numbers
from neurowire.lessons.facts import Situation
from neurowire.lessons.format import LessonStep, Start
from neurowire.lessons.lesson import Lesson
from neurowire.lessons.moves import Move
from neurowire.lessons.prose import text
from neurowire.lessons.screen import Pointer
from neurowire.wording import number_text, shortened

Mark = Literal["done", "helped", "skipped"]
MOST_TRIES = 100  # that are kept for one step
LONGEST_ANSWER = 300
_LOOKS = {"tab", "selected", "did next example"}  # training early, during such first steps, counts
_RIGHT = "That is right."
_NO_NUMBER = "Type a number, such as 0.5 or −2."
_NOT_READY = "The network cannot give this number just now. Undo your last change, or wait a moment, and try again."


class Try(Record):
    answer: str = Field(max_length=LONGEST_ANSWER)
    is_right: bool


class StepRecord(Record):
    mark: Mark | None = None
    tries: tuple[Try, ...] = Field((), max_length=MOST_TRIES)
    hints: int = Field(0, ge=0, le=100)  # that were read
    shown: bool = False  # whether Show me was used
    best: FiniteFloat | None = None  # of a challenge

    @property
    def is_done(self) -> bool:
        return self.mark in ("done", "helped")


@dataclass(frozen=True)
class Cue:
    """What the window must do: open the project of `start`, if there is one, and then make the moves."""

    start: Start | None = None
    moves: tuple[Move, ...] = ()


@dataclass(frozen=True)
class Reply:
    is_right: bool
    words: str  # Markdown
    cue: Cue = Cue()


@dataclass
class _Visit:
    """What has been seen since the present step was reached."""

    activity: object = None  # at first sight, or once Show me had finished
    has_acted: bool = False
    later_unmet: frozenset[int] = frozenset()  # the later tasks whose facts did not hold then
    holds_already: bool = False
    is_being_shown: bool = False
    latest: Situation | None = None


_MOST_WATCHED = 10_000  # weights of one owner, so that a kernel counts but a huge layer is not copied


def _activity(now: Situation) -> object:
    """Differs after anything that a student can do to the project or the view."""
    focus = now.snapshot.focus
    looking = now.selected, now.tab, now.stage, now.view, focus.row, focus.opened, focus.peek and focus.peek.node
    case = None if focus.case is None else focus.case.tobytes()
    owned = now.snapshot.owned
    small_weights = {owner: values.tobytes() for owner, values in owned.items() if values.size <= _MOST_WATCHED}
    trying = case, focus.experiments
    return now.network, now.settings, now.snapshot.steps, +Counter(now.deeds), looking, trying, small_weights


class Attempt:
    def __init__(self, lesson: Lesson, place: int = 0, records: Sequence[StepRecord] = ()) -> None:
        self.lesson = lesson
        self.place = place  # after the last step comes the closing page
        self.records = list(records) or [StepRecord() for _ in lesson.steps]
        self.reply: Reply | None = None  # to the last answer at this step
        self.leftover = ""  # the `why` of the step that has just ticked itself off, which is about what it brought up
        self._visit = _Visit()
        self._worked_ahead: set[int] = set()  # tasks whose facts the student brought about before reaching them
        self._epochs: float | None = None  # from which this step's are counted; None until the project is first seen
        self._deeds: Counter[str] | None = None  # likewise

    @property
    def step(self) -> LessonStep | None:
        return self.lesson.steps[self.place] if self.place < len(self.lesson.steps) else None

    @property
    def is_finished(self) -> bool:
        return self.step is None

    @property
    def record(self) -> StepRecord:
        return self.records[self.place] if self.step else StepRecord()

    @property
    def is_settled(self) -> bool:
        """Whether Continue would skip nothing."""
        return self.step is None or self.step.kind == "read" or self.record.is_done

    @property
    def hidden(self) -> tuple[Pointer, ...]:
        return self.step.hide if self.step and not self.record.is_done else ()

    @property
    def has_beaten_the_mark(self) -> bool:
        challenge = self.step.challenge if self.step else None
        best = self.record.best
        if challenge is None or challenge.beat is None or best is None:
            return False
        return challenge.is_better(best, challenge.beat)

    @property
    def offers_hints(self) -> bool:
        """A challenge is ticked off at its first result, but its hints are for beating the mark."""
        challenge = self.step.challenge if self.step else None
        has_a_mark = challenge is not None and challenge.beat is not None
        return not self.is_settled or (has_a_mark and not self.has_beaten_the_mark)

    @property
    def hints_shown(self) -> tuple[str, ...]:
        return self.step.hints[: self.record.hints] if self.step else ()

    @property
    def holds_already(self) -> bool:
        """Whether the task's facts are true, though the student has done nothing yet."""
        return self._visit.holds_already and not self.is_settled

    @property
    def reply_shown(self) -> Reply | None:
        """A question that was answered on an earlier visit still has its explanation."""
        step = self.step
        if self.reply or step is None or not self.record.is_done:
            return self.reply
        words = step.number.right if step.number else next((one.why for one in step.choices if one.right), "")
        return Reply(True, words) if words else None

    def _note(self, **changes: Any) -> None:
        self.records[self.place] = self.record.model_copy(update=changes)

    # Moving

    def begin(self) -> Cue:
        """For a project that has just been started: what brings it to the present step."""
        steps = self.lesson.steps
        earlier = steps[self.lesson.first_with_the_project_of(self.place) : self.place]
        replayed = [move for step in earlier for move in (*step.setup, *self._skipping(step), *step.then)]
        return Cue(None, (*self.lesson.start_at(self.place).opening_moves, *replayed, *self._arrival()))

    def _arrival(self) -> tuple[Move, ...]:
        if self.step is None:
            return ()
        return (*self.step.setup, *(self.step.then if self.record.is_done else ()))

    @staticmethod
    def _skipping(step: LessonStep) -> tuple[Move, ...]:
        """No later step can count on how a challenge was met."""
        return step.solution if step.kind == "task" else ()

    def go_on(self) -> Cue:
        """A task or a question that is not done is marked as skipped."""
        step = self.step
        if step is None:
            return Cue()
        leaving: tuple[Move, ...] = ()
        if step.kind == "read":
            self._note(mark="done")
            leaving = step.then
        elif not self.record.is_done:
            self._note(mark="skipped")
            leaving = (*self._skipping(step), *step.then)
        return self._go_to(self.place + 1, leaving)

    def back(self) -> Cue:
        return self._go_to(self.place - 1) if self.place else Cue()

    def again(self) -> Cue:
        """Start the present step's project afresh. A task is open again, and its tries, help and best are kept."""
        if self.step and self.step.kind == "task":
            self._note(mark=None, shown=self.record.shown or self.record.mark == "skipped")
        self._go_to(self.place)
        return self._afresh()

    def _afresh(self) -> Cue:
        self._epochs = None
        self._worked_ahead.clear()
        return Cue(self.lesson.start_at(self.place), self.begin().moves)

    def go_to(self, place: int) -> Cue:
        """Any steps on the way stay as they are marked."""
        return self._go_to(min(max(place, 0), len(self.records)))

    def _go_to(self, place: int, leaving: tuple[Move, ...] = ()) -> Cue:
        lesson = self.lesson
        changes_project = lesson.first_with_the_project_of(place) != lesson.first_with_the_project_of(self.place)
        self.place = place
        self.reply = None
        self.leftover = ""
        self._visit = _Visit()
        self._deeds = None
        if leaving or not self._has_only_looked(place):
            self._epochs = None
        if changes_project:
            return self._afresh()
        return Cue(None, (*leaving, *self._arrival()))

    # Help

    def hint(self) -> str | None:
        """The next one, if any is left."""
        if self.step is None or self.record.hints >= len(self.step.hints):
            return None
        self._note(hints=self.record.hints + 1)
        return self.hints_shown[-1]

    def show_me(self, now: Situation | None = None) -> Cue:
        """A task is ticked off once its moves have made its facts true. A question is answered at once."""
        step = self.step
        if step is None or step.kind == "read":
            return Cue(None, step.solution if step else ())
        if not self.record.is_done or step.challenge:
            self._note(shown=True)
        if step.done:
            self._visit = _Visit(has_acted=True, is_being_shown=True)
            return Cue(None, step.solution)
        words = next((choice.why for choice in step.choices if choice.right), "")
        if step.number:
            now = now or self._visit.latest
            right = step.number.expected(now, step.number.unit) if now else step.number.value
            number = text.UNKNOWN if right is None else number_text(right, step.number.unit)
            words = f"The answer is **{number}**. {step.number.right}"
        cue = Cue(None, (*step.solution, *self._settle()))
        self.reply = Reply(True, words, cue)
        return cue

    # Answering

    def choose(self, index: int) -> Reply:
        if self.step is None or not self.step.choices:
            raise ValueError("This step has no choices.")
        choice = self.step.choices[index]
        return self._tried(text.with_facts_named(choice.text), choice.right, choice.why)

    def answer(self, typed: str, now: Situation) -> Reply:
        """What is no number, or cannot be judged yet, does not count as a try."""
        if self.step is None or self.step.number is None:
            raise ValueError("This step does not ask for a number.")
        question = self.step.number
        readings = typed_numbers.readings(typed, question.unit)
        if not readings or question.expected(now, question.unit) is None:
            self.reply = Reply(False, _NOT_READY if readings else _NO_NUMBER)
            return self.reply
        return self._tried(typed.strip(), *question.judge(readings, now))

    def _tried(self, answer: str, is_right: bool, words: str) -> Reply:
        """Once a question is done, other answers can be tried out for their explanations, and are not counted."""
        if not self.record.is_done:
            latest = Try(answer=shortened(answer, LONGEST_ANSWER - 1), is_right=is_right)
            self._note(tries=(*self.record.tries[: MOST_TRIES - 1], latest))
        self.reply = Reply(is_right, words or _RIGHT, Cue(None, self._settle() if is_right else ()))
        return self.reply

    def _settle(self) -> tuple[Move, ...]:
        """Mark the step as done, and give the moves that follow from that."""
        record = self.record
        if record.is_done or self.step is None:
            return ()
        saw_the_answer = record.shown or record.mark == "skipped"
        self._note(mark="helped" if record.hints or saw_the_answer else "done")
        return self.step.then

    # Watching

    def _has_only_looked(self, end: int) -> bool:
        steps = self.lesson.steps[:end]
        return all(step.done and not step.setup and step.done.keys() <= _LOOKS for step in steps)

    def since_the_step_began(self, now: Situation) -> Situation:
        """`now` counts epochs and deeds from when the project was opened."""
        epochs = 0 if self._epochs is None else now.epochs - self._epochs
        deeds = Counter() if self._deeds is None else Counter(now.deeds) - self._deeds
        return dataclasses.replace(now, epochs=epochs, deeds=deeds)

    def observe(self, now: Situation) -> Cue | None:
        """Tick the present step off if it is done. Gives None if nothing has changed."""
        step = self.step
        if step is None:
            return None
        if self._epochs is None:
            self._epochs = now.epochs
        if self._deeds is None:
            self._deeds = Counter(now.deeds)
        self._watch_the_student(now)
        if not step.done:
            return None
        unmet = step.unmet(self.since_the_step_began(now))
        is_in_place = all(facts.split(name)[0] in (*moves.OUTCOMES, "did") for name in unmet)
        if not is_in_place and not self._has_only_looked(self.place + 1):
            self._epochs = now.epochs  # training counts only once the rest of the step is in place
        is_earned = self._visit.has_acted or self.place in self._worked_ahead
        held_already = self._visit.holds_already
        self._visit.holds_already = not unmet and not is_earned
        if unmet or not is_earned:
            return None if held_already == self._visit.holds_already else Cue()
        return self._tick(step, now)

    def _watch_the_student(self, now: Situation) -> None:
        visit = self._visit
        visit.latest = now
        steps = self.lesson.steps
        later = {place for place in range(self.place + 1, len(steps)) if steps[place].kind == "task"}
        standing = dataclasses.replace(now, epochs=0, deeds={})
        unmet = frozenset(place for place in later if steps[place].unmet(standing))
        if visit.activity is None:
            visit.activity = _activity(now)
            visit.later_unmet = unmet
        elif _activity(now) != visit.activity:
            visit.has_acted = True
            visit.is_being_shown = False
            self._worked_ahead |= visit.later_unmet
        self._worked_ahead -= unmet

    def _tick(self, step: LessonStep, now: Situation) -> Cue | None:
        before = self.record
        figure = step.challenge.figure(now) if step.challenge and not self._visit.is_being_shown else None
        if step.challenge and figure is not None and step.challenge.is_better(figure, before.best):
            self._note(best=figure)
        if before.is_done:
            return None if self.record == before else Cue()
        then = self._settle()
        if not step.moves_on_by_itself or self._visit.is_being_shown:
            return Cue(None, then)
        cue = self._go_to(self.place + 1, then)
        self.leftover = step.why
        if cue == Cue():  # nothing comes between the two steps, so the next counts from this very moment
            self._visit.has_acted = True
            self._deeds = Counter(now.deeds)
            self._epochs = now.epochs if self._epochs is None else self._epochs
        return cue
