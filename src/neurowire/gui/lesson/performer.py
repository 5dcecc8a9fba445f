"""Making a lesson's moves through the window's own commands. A script yields whenever it must wait."""

import dataclasses
import functools
import math
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence

from PySide6.QtWidgets import QAbstractButton, QWidget

from neurowire.arrays import Array
from neurowire.errors import NetworkError
from neurowire.gui import hand_edits
from neurowire.gui.document import Document
from neurowire.gui.lesson import deeds, finding, hands
from neurowire.gui.lesson.pointing import is_made_already, pointer_for
from neurowire.gui.lesson.watching import Script, caught_up, situation_in
from neurowire.gui.project_window import ProjectWindow
from neurowire.gui.workspace import Workspace
from neurowire.lessons import conditions, facts, moves
from neurowire.lessons.moves import Move
from neurowire.lessons.screen import Pointer
from neurowire.live.session import LiveSession
from neurowire.project.project import Project

PAUSE = 0.8  # seconds for which Show me points at a thing before it changes that
_WATCHING = 5  # such pauses of training at the lesson's own pace, after which Show me speeds it up
_MOST_RUNS = 3  # towards a goal, since the first may be only the end of one that was paused


class Performer:
    """`bring_out` sets each earlier scene in turn, for a control that this step does not show."""

    def __init__(self, window: ProjectWindow, bring_out: Callable[[], Iterable[object]]) -> None:
        self._window = window
        self._bring_out = bring_out
        self._is_watched = False
        self.pointer: Pointer | None = None  # at what Show me is about to use

    @property
    def _work(self) -> Workspace:
        """It is made again if the colours or the size of text change meanwhile."""
        return self._window.work

    @property
    def _document(self) -> Document:
        return self._work.document

    def make(self, wanted: Sequence[Move], is_watched: bool = False) -> Script:
        """Raises a NeurowireError if the student has removed something that a move is about."""
        self._is_watched = is_watched
        try:
            for move in wanted:
                if is_watched and not is_made_already(move, self._document.network):
                    yield from self._point_at(move)
                yield from self._make(move)
        finally:
            self.pointer = None
        if wanted:
            yield from caught_up(self._window)

    def _point_at(self, move: Move) -> Script:
        if move.verb == "option":
            self._select(move.about.rpartition(".")[0])
        self.pointer = pointer_for(move)
        yield from self._pause()

    def _pause(self) -> Script:
        end = time.monotonic() + PAUSE
        while self._is_watched and time.monotonic() < end:
            yield

    def _make(self, move: Move) -> Script:
        if move.edit:
            self._edit(move)
        elif move.verb == "train":
            yield from self._train(move)
        elif move.verb == "did":
            yield from deeds.do(self._window, move.about, self._pause if self._is_watched else None)
        elif move.verb in ("press", "set"):
            yield from self._use_a_control(move)
        elif move.verb == "command":
            yield from caught_up(self._window)
            self._command(move.value)
        elif move.verb in ("weight", "bias", "weights"):
            self._set_weights(move)
        else:
            self._change_the_rest(move)

    def _edit(self, move: Move) -> None:
        change = move.edit
        assert change
        network = self._document.network
        added = {node.id for node in change(network).nodes} - {node.id for node in network.nodes}
        is_placed = bool(added) or move.verb == "insert"
        if is_placed:
            self._work.canvas.editing.rearrange(move.name.capitalize(), change, select_new=self._is_watched)
        else:
            self._work.canvas.editing.configure(move.name.capitalize(), change)

    def _set_weights(self, move: Move) -> None:
        document = self._document
        document.engine.tell(lambda live: live.rewind(None))
        if move.verb != "weights":
            owner = move.owner(document.network)
            before = hand_edits.weight_now(document, owner, 0)
            if before is None:
                raise NetworkError(f'There is no single weight at "{move.about}".')
            document.push(
                "Set a weight", functools.partial(hand_edits.preview_weight, document, owner, 0), before, [move.value]
            )
            return

        def show(values: Array) -> None:
            change = functools.partial(Project.set_weights, weights={move.about: values})
            document.engine.tell(lambda live: live.go_over(change, document.generation))

        after = document.engine.ask(lambda live: moves.filled(live.project, move.about, move.value))
        document.push(
            "Set weights", show, document.engine.ask(lambda live: live.project.get_weights()[move.about]), after
        )

    def _select(self, name: str) -> None:
        self._document.selection.select([self._document.network[name].id] if name else [])

    def _command(self, name: str) -> None:
        if name not in self._window.commands:
            raise NetworkError(f'There is no command called "{name}".')
        self._window.refresh()
        self._window.commands[name].trigger()

    def _change_the_rest(self, move: Move) -> None:
        work = self._work
        document = self._document
        value = move.value
        match move.verb:
            case "untrained":
                work.banner.hide()
                document.engine.pause()
                document.engine.tell(LiveSession.restart)
            case "setting":
                before = document.settings
                after = before.changed(**{move.about: value})
                document.push("Change a setting", lambda one: document.change_settings(**dict(one)), before, after)
            case "example":
                document.show_example(int(value))
            case "input":
                hands.give_input(document, move.about, value)
            case "text":
                hands.give_text(work, value)
            case "selected":
                self._select(value)
            case "opened":
                document.look(opened=frozenset([document.network[value].id] if value else []))
            case "page":
                work.inside.close()
                if value:
                    work.inside.open(document.network[value].id)
            case "tab":
                work.open_tab(value)
            case "view":
                hands.open_view(work, value)
            case "stage":
                work.open_tab("Step through").go_to(value)

    def _use_a_control(self, move: Move) -> Script:
        words = move.about
        yield from caught_up(self._window)
        control = self._control(move, words)
        for _ in () if control else self._bring_out():
            yield from caught_up(self._window)
            if control := self._control(move, words):
                break
        if isinstance(control, QAbstractButton) and move.verb == "press":
            control.click()
        elif control:
            hands.set_control(control, move.value)
        else:
            raise NetworkError(f'There is no control called "{words}".')
        yield from caught_up(self._window)

    def _control(self, move: Move, words: str) -> QWidget | None:
        kinds = QAbstractButton if move.verb == "press" else hands.SETTABLE
        return next((one for one in finding.widgets_called(self._work, words) if isinstance(one, kinds)), None)

    # Training

    def _train(self, move: Move) -> Script:
        document = self._document
        document.engine.pause()
        yield from caught_up(self._window)
        if problem := document.lowered.blocker:
            raise NetworkError(problem.message)
        if move.value is True:
            yield from self._train_towards(move)
            return
        usual = document.settings.epochs
        progress = document.status.progress
        document.change_settings(epochs=math.ceil(move.value) + (progress.epoch if progress.unfinished else 0))
        yield from self._run(lambda: False)
        document.change_settings(epochs=usual)

    def _train_towards(self, move: Move) -> Script:
        document = self._document
        goal = {name: one for name, one in move.until.items() if facts.split(name)[0] in moves.OUTCOMES}
        began = document.status.examples_trained / document.status.epoch_rows

        def is_reached() -> bool:
            now = situation_in(self._work)
            if not (goal and now and now.epochs > began):
                return False
            since = dataclasses.replace(now, epochs=now.epochs - began, deeds=Counter())
            return all(conditions.meets(facts.look_up(name, since), wanted) for name, wanted in goal.items())

        runs = 0
        while runs < (_MOST_RUNS if goal else 1):
            was_reached = yield from self._run(is_reached)
            is_paused = document.status.progress.unfinished
            if is_reached() or document.status.error or (is_paused and not was_reached):
                return
            runs += not is_paused  # a score may dip again in the moment that it takes to pause

    def _run(self, is_reached: Callable[[], bool]) -> Generator[None, None, bool]:
        """Until it ends, the student pauses it, or it has reached its goal. Gives whether it was the last."""
        document = self._document
        hurries_at = time.monotonic() + (_WATCHING * PAUSE if self._is_watched else 0)
        self._work.train_or_pause()
        was_reached = False
        yield from caught_up(self._window)
        while document.status.running and not (was_reached := is_reached()):
            if time.monotonic() >= hurries_at:
                hurries_at = math.inf
                document.engine.tell(lambda live: live.set_pace(math.inf))
            yield
        document.engine.pause()
        document.engine.tell(lambda live: live.project.settle())
        self._work.training.send_pace()
        yield from caught_up(self._window)
        return was_reached
