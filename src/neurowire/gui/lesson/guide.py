"""Taking a student through one lesson: ticking steps off, moving between them, and keeping their place."""

import functools
from collections.abc import Callable, Iterator, Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from neurowire.errors import NeurowireError
from neurowire.gui.lesson.left_step import LeftStep
from neurowire.gui.lesson.pages import ClosingPage, StepPage
from neurowire.gui.lesson.performer import Performer
from neurowire.gui.lesson.stage import LessonStage
from neurowire.gui.lesson.watching import Script, situation_in
from neurowire.gui.project_window import ProjectWindow
from neurowire.gui.widgets.controls import button
from neurowire.gui.workspace import Workspace
from neurowire.lessons import progress
from neurowire.lessons.attempt import Attempt, Cue
from neurowire.lessons.facts import Situation
from neurowire.lessons.format import Start
from neurowire.lessons.moves import Move
from neurowire.live.bookmark import Bookmark
from neurowire.project.project import Project

_LOOK = 100  # milliseconds between looks at what the student has done
_TURN = 5  # milliseconds between the turns of a script
_NOTICEABLE = 400  # milliseconds of a script, after which the column says that it is at work
_KEPT_BY_WIDGETS = ("text", "set")  # moves whose effects are not in the project

Offer = tuple[str, Callable[[], object]]  # a button of the closing page


def _may_need_a_page(attempt: Attempt) -> bool:
    """If not, one that the student has opened would hide what the step is about."""
    page = attempt.lesson.shown_at(attempt.place).page
    if page is not None:
        return bool(page)
    earlier = attempt.lesson.steps[: attempt.place]
    return any(move.verb == "page" for step in earlier for move in (*step.setup, *step.solution, *step.then))


class Guide(QObject):
    """It outlasts the workspace, which is made again for another project, other colours or another size of text."""

    left = Signal()  # by the student

    def __init__(
        self,
        window: ProjectWindow,
        attempt: Attempt,
        name: str,
        open_project: Callable[[Start | Project], bool],
        offers: Sequence[Offer],
        onward: Offer,
    ) -> None:
        """`open_project` gives whether it did. `onward` is the closing page's main button."""
        super().__init__(window)
        self.attempt = attempt
        self.is_whole = False  # whether the whole workbench is shown
        self._window = window
        self._name = name
        self._open_project = open_project
        self._offers = offers
        self._onward = onward
        self._stage: LessonStage | None = None
        self._performer = Performer(window, self._earlier_scenes)
        self._script: Script | None = None
        self._situation: Situation | None = None  # the latest that was known
        self._left_steps: dict[int, LeftStep] = {}
        self._latest_bookmark: tuple[object, Bookmark] | None = None  # with the state of the document that it is of
        self._has_ended = False
        self._turn = QTimer(self, singleShot=True, interval=_TURN)
        self._turn.timeout.connect(self._go_on_with_the_script)
        self._slow = QTimer(self, singleShot=True, interval=_NOTICEABLE)
        self._slow.timeout.connect(lambda: self.stage.column.show_at_work(True))
        self._looking = QTimer(self, interval=_LOOK)
        self._looking.timeout.connect(self.look)

    @property
    def stage(self) -> LessonStage:
        assert self._stage
        return self._stage

    @property
    def is_busy(self) -> bool:
        return self._script is not None

    def begin(self, cue: Cue) -> None:
        self._looking.start()
        self._run(self._arrive(cue.moves, may_start_again=False))

    def take(self, work: Workspace) -> None:
        """The workspace that the lesson is shown in from now on."""
        stage = self._stage = LessonStage(work, self.attempt, self._name, lambda: self._performer.pointer)
        column = stage.column
        column.back.clicked.connect(lambda: self._run(self._go(self.attempt.back)))
        column.forward.clicked.connect(self._go_forward)
        column.again.clicked.connect(lambda: self._run(self._start_the_step_again()))
        column.show_me.clicked.connect(lambda: self._run(self._show_me()))
        column.hint.clicked.connect(self._hint)
        column.leave.clicked.connect(self.left)
        stage.whole.clicked.connect(self._toggle_the_whole)
        self._set_the_scene()
        self._turn_the_page()

    def keep_the_place(self) -> None:
        self._keep(with_project=True)

    def start_afresh(self) -> None:
        """From the first step, with no answers and no marks."""
        self._run(self._start_afresh())

    def end(self) -> None:
        self._has_ended = True
        for timer in (self._turn, self._slow, self._looking):
            timer.stop()
        if self._stage:
            self._keep(with_project=True)
        self.deleteLater()

    # Scripts

    def _run(self, script: Script) -> None:
        """One at a time. A click that comes meanwhile was meant for a step that is no longer there."""
        if not self._script:
            self._script = script
            self._slow.start()
            self._go_on_with_the_script()

    def _go_on_with_the_script(self) -> None:
        assert self._script
        is_over = True
        try:
            is_over = next(self._script, True) is True
        finally:
            if is_over:  # or has failed, which must not leave the lesson stuck
                self._script = None
                self._slow.stop()
                self.stage.column.show_at_work(False)
        if self._has_ended:
            return
        if is_over:
            self.look()
        else:
            self._turn.start()

    def _earlier_scenes(self) -> Iterator[None]:
        for place in reversed(range(self.attempt.place)):
            self.stage.set_the_scene(place, is_whole=False)
            yield

    # Watching

    def look(self) -> None:
        work = self.stage.work
        document = work.document
        self.stage.scenery.keep_up()
        if missing := self.attempt.lesson.wants - document.focus.wants:
            document.look(wants=document.focus.wants | missing)
        if self.is_busy or not (now := situation_in(work)):
            return
        self._situation = now
        place = self.attempt.place
        step = self.attempt.step
        would_be_overruled = work.canvas.gesture and step and step.then  # the rest of a drag would undo those moves
        if not would_be_overruled and (cue := self.attempt.observe(now)):
            self._run(self._follow(cue, place))
        else:
            self._show_state()

    def _follow(self, cue: Cue, place: int) -> Script:
        """What comes of something that the student did at the step in that place."""
        if self.attempt.place != place:
            self._remember(place)
            yield from self._enter(cue)
            return
        self._set_the_scene()
        if cue.moves:
            yield from self._make(cue.moves)
            self._set_the_scene()
        self._show_state()
        self._keep()

    def _show_state(self) -> None:
        self._situation = situation_in(self.stage.work) or self._situation
        self.stage.column.show_state(self._situation and self.attempt.since_the_step_began(self._situation))

    def _keep(self, with_project: bool = False) -> None:
        """A project of the user's own is not the lesson's to keep."""
        attempt = self.attempt
        progress.keep(attempt)
        document = self.stage.work.document
        if with_project and document.is_for_practice and not (self._has_ended and self.is_busy):
            place = attempt.place
            document.engine.tell(lambda live: progress.keep_project(attempt, live.project, place))

    # The step's own buttons

    def _hint(self) -> None:
        if not self.is_busy:
            self.attempt.hint()
            self._show_state()
            self._keep()

    def _choose(self, place: int) -> None:
        if not self.is_busy:
            self._run(self._follow(self.attempt.choose(place).cue, self.attempt.place))

    def _answer(self, typed: str) -> None:
        if not self.is_busy and self._situation:
            self._run(self._follow(self.attempt.answer(typed, self._situation).cue, self.attempt.place))

    def _show_me(self) -> Script:
        cue = self.attempt.show_me(self._situation)
        self._set_the_scene()
        self._show_state()
        yield from self._make(cue.moves, is_watched=True)
        self._set_the_scene()
        self._keep()

    def _make(self, moves: Sequence[Move], is_watched: bool = False) -> Script:
        try:
            yield from self._performer.make(moves, is_watched)
        except NeurowireError as error:
            remedy = "Start step again", self.stage.column.again.click
            self.stage.work.banner.say(f"The network is not as this step needs it. {error}", remedy, calm=True)

    def _toggle_the_whole(self) -> None:
        self.is_whole = not self.is_whole
        self._set_the_scene()
        self.stage.work.bench.settle()
        self.stage.work.canvas.fit()

    # Moving between steps

    def _go_forward(self) -> None:
        if self.attempt.is_finished and not self.is_busy:
            self._onward[1]()
        else:
            self._run(self._go(self.attempt.go_on))

    def _go(self, move_on: Callable[[], Cue]) -> Script:
        attempt = self.attempt
        place = attempt.place
        records = list(attempt.records)
        self._remember(place)
        cue = move_on()
        left = self._left_steps.get(attempt.place)
        if left and self.stage.work.document.is_for_practice:
            yield from self._return_to(left)
            return
        if attempt.place < place and self.stage.work.document.is_for_practice:
            cue = Cue(attempt.lesson.start_at(attempt.place), attempt.begin().moves)
        if cue.start and not self._open_project(cue.start):
            attempt.go_to(place)
            attempt.records = records
            return
        yield from self._arrive(cue.moves, may_start_again=not cue.start)

    def _remember(self, place: int) -> None:
        work = self.stage.work
        document = work.document
        if not document.is_for_practice:
            return
        state = document.project, document.state, document.data
        if not self._latest_bookmark or self._latest_bookmark[0] != state:
            self._latest_bookmark = state, document.engine.ask(lambda live: Bookmark.of(live.project))
        self._left_steps[place] = LeftStep.of(work, self._latest_bookmark[1])

    def _return_to(self, left: LeftStep) -> Script:
        is_as_it_was = self._latest_bookmark and self._latest_bookmark[1] is left.bookmark
        if left.project is not self.stage.work.document.project:
            self._open_project(left.project)
            is_as_it_was = False
        if not is_as_it_was:
            left.restore_the_network(self.stage.work)
        self._clear_the_stage()
        left.restore_the_view(self.stage.work)
        step = self.attempt.step
        yield from self._make([move for move in (step.setup if step else ()) if move.verb in _KEPT_BY_WIDGETS])
        self._show_the_step()

    def _enter(self, cue: Cue) -> Script:
        if not cue.start or self._open_project(cue.start):
            yield from self._arrive(cue.moves, may_start_again=not cue.start)
        else:
            self._show_the_step()

    def _arrive(self, moves: Sequence[Move], may_start_again: bool) -> Script:
        """If the student has removed what the moves need, the step starts from the lesson's own network."""
        self._clear_the_stage()
        if may_start_again and self.stage.work.document.is_for_practice:
            try:
                yield from self._performer.make(moves)
            except NeurowireError:
                yield from self._start_the_step_again()
                return
        else:
            yield from self._make(moves)
        self._show_the_step()

    def _start_the_step_again(self) -> Script:
        """From the lesson's own network, since the student's may have been wrecked at any earlier step."""
        attempt = self.attempt
        if self._open_project(attempt.lesson.start_at(attempt.place)):
            self._left_steps = {place: left for place, left in self._left_steps.items() if place < attempt.place}
            yield from self._arrive(attempt.again().moves, may_start_again=False)

    def _start_afresh(self) -> Script:
        attempt = self.attempt
        if self._open_project(attempt.lesson.start_at(0)):
            self._left_steps = {}
            attempt.records = Attempt(attempt.lesson).records
            attempt.go_to(0)
            yield from self._arrive(attempt.again().moves, may_start_again=False)

    def _clear_the_stage(self) -> None:
        work = self.stage.work
        if not work.document.status.rewound:
            work.banner.hide()
        if not _may_need_a_page(self.attempt):
            work.inside.close()
        self._set_the_scene()

    def _set_the_scene(self) -> None:
        self.stage.set_the_scene(self.attempt.place, self.is_whole)

    def _show_the_step(self) -> None:
        self._set_the_scene()
        self._turn_the_page()
        self._keep(with_project=True)

    def _turn_the_page(self) -> None:
        column = self.stage.column
        if self.attempt.step:
            page = StepPage(self.attempt, column.picture)
            page.chosen.connect(self._choose)
            page.answered.connect(self._answer)
            page.outgrown.connect(column.fit)
            column.turn_to(page)
        else:
            closing = ClosingPage(self.attempt, column.picture, [button(*offer) for offer in self._offers])
            closing.revisited.connect(lambda place: self._run(self._go(functools.partial(self.attempt.go_to, place))))
            column.turn_to(closing)
            column.show_way_forward(self._onward[0])
        self._show_state()
