"""Checking a lesson's steps against the project that they are taken in, before a student meets a fault."""

import contextlib
import math
import re
from collections.abc import Iterator
from typing import Any

from neurowire.errors import NeurowireError
from neurowire.evaluation import misses
from neurowire.lessons import facts, moves, screen
from neurowire.lessons.conditions import Range, Wanted
from neurowire.lessons.format import LessonStep, WrittenLesson
from neurowire.lessons.moves import Move
from neurowire.lessons.prose import text
from neurowire.lessons.screen import Pointer, Show
from neurowire.lessons.spelling import nearest, require_among, unknown
from neurowire.network import edits
from neurowire.network.graph import Network
from neurowire.network.layer import LAYERS, Layer
from neurowire.network.layers import Input, Output
from neurowire.network.options import Declared
from neurowire.project.project import Project

_RENAMING = re.compile(r"\b(rename|name it|call it)\b", re.I)
_PANEL_OF = {"tab": "tabs", "view": "tabs", "stage": "tabs", "palette": "palette"}


def check(lesson: WrittenLesson, places: range, project: Project) -> None:
    """Raises ValueError, with a message that starts with the step. The project is not changed."""
    rehearsal = _Rehearsal(project)
    with _at(f"step {places.start + 1}, start" if places.start else "start"):
        for move in lesson.start_at(places.start).opening_moves:
            rehearsal.make(move)
    if not places.start:
        with _at("introduction"):
            rehearsal.require_facts(text.quoted_facts(lesson.introduction))
    for place in places:
        with _at(f"step {place + 1}"):
            step = lesson.steps[place]
            rehearsal.take(step, lesson.shown_at(place))
            if not lesson.figure and step.needs_the_figure:
                raise ValueError('It needs the nerve cell. Add figure = "nerve cell" above [start].')
    if places.stop == len(lesson.steps):
        with _at("conclusion"):
            rehearsal.require_facts(text.quoted_facts(lesson.conclusion))


@contextlib.contextmanager
def _at(where: str) -> Iterator[None]:
    try:
        yield
    except (NeurowireError, ValueError) as error:
        raise ValueError(f"{where}: {error}") from None


def _kind_named(name: str) -> type[Layer] | None:
    """The kind of block that gets this name when a student adds one: "Dense", then "Dense 2"."""
    stem = re.sub(r" [1-9]\d*$", "", name)
    return next((kind for kind in LAYERS.values() if _given_name(kind) == stem), None)


def _given_name(kind: type[Layer]) -> str:
    return kind.title.removesuffix(" layer").removesuffix(" block")


def _require_settable(declared: Declared, name: str, wanted: Any) -> None:
    options = {option.name: option for option in declared.options()}
    by_title = {option.title.casefold(): option.name for option in options.values()}
    if name not in options and name.casefold() in by_title:
        raise ValueError(f'In a lesson, the option "{name}" is called "{by_title[name.casefold()]}".')
    require_among("option", name, options)
    option = options[name]
    if isinstance(wanted, Range):
        is_too_high = option.highest is not None and wanted.at_least > option.highest
        is_too_low = option.lowest is not None and wanted.at_most < option.lowest
        if is_too_high or is_too_low or isinstance(getattr(declared, name), bool):
            raise ValueError(f'"{name}" can never be in that range.')
        return
    if option.choices and isinstance(wanted, str):
        require_among(f"{name} called", wanted, option.choices)
    if wanted is None:
        return
    value = getattr(declared.changed(**{name: wanted}), name)
    if isinstance(wanted, str) and isinstance(value, int | float):
        raise ValueError(f'"{name}" is not text. Give it without quotes.')


class _Rehearsal:
    """Follows a student who does just what the steps ask."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._preparation = project.model.preparation
        self._network = project.network
        self._layers: dict[str, Layer | None] = {}  # of every block that there has been, by its name
        self._wires: set[tuple[str, str]] = set()  # likewise
        self._is_exact = True  # until a step leaves the student to build as they like
        self._has_had_the_palette = False
        self._renamings = ""  # the words of the steps that tell the student to name a block
        self._remember(self._network)

    def _remember(self, network: Network) -> None:
        self._network = network
        self._layers |= {group.name: None for group in network.groups}
        self._layers |= {node.name: node.layer for node in network.nodes}
        for drawn in (network, network.shown):
            self._wires |= {(drawn[wire.source].name, drawn[wire.target].name) for wire in drawn.wires}

    def take(self, step: LessonStep, shown: Show) -> None:
        self._has_had_the_palette |= shown.panels is None or "palette" in shown.panels
        if _RENAMING.search(words := f"{step.text} {step.do} {step.why}"):
            self._renamings += words
        for move in step.setup:
            self.make(move)
        if step.show_me is None and any(facts.split(name)[0] in ("count", "neurons", "layers") for name in step.done):
            self._is_exact = False
        for move in step.show_me or ():
            self.make(move)
        for name, wanted in sorted(step.done.items(), key=lambda fact: not fact[0].startswith("wire ")):
            self._follow_the_wiring(name, wanted, is_alone=len(step.done) == 1)
            self._require_reachable(name, wanted)
        for move in step.then:
            self.make(move)
        self.require_facts([name for name in step.fact_names() if name not in step.done])
        for pointer in (*step.point, *step.hide):
            if pointer.blocks:
                self._require_subject("wire" if pointer.kind in screen.WIRE_POINTERS else "block", pointer.about)
        if step.show.page:
            self._require_block(step.show.page)
        needed = [Pointer(kind=name, about=str(one)) for name, one in step.done.items() if name in _PANEL_OF]
        for pointer in (*step.point, *needed):
            _require_shown(pointer, shown)

    def require_facts(self, names: list[str]) -> None:
        for name in names:
            word, about = facts.split(name)
            self._require_subject(facts.subject_of(name, facts.FACTS[word].about, about), about)

    def _follow_the_wiring(self, name: str, wanted: Wanted, is_alone: bool) -> None:
        """A wire whose weight is to be set need not be there yet, unless it is one that is there, back to front."""
        word, about = facts.split(name)
        if word not in ("wire", "weight", "locked"):
            return
        source, target = screen.wire_ends(about)
        is_cut = word == "wire" and not wanted
        is_back_to_front = word != "wire" and (target, source) in self._wires
        if (is_cut and is_alone) or is_back_to_front:
            self._require_subject("wire", about)
        self.make(Move(verb="wire", about=about, value=not is_cut))

    def _require_reachable(self, name: str, wanted: Wanted) -> None:
        word, about = facts.split(name)
        if word != "wire":
            self.require_facts([name])
        if facts.FACTS[word].gives == "block" and wanted:
            self._require_block(str(wanted))
        self._require_value(word, about, wanted)
        if word == "answer":
            self._require_subject("class", str(wanted))
        if word == "table" and not re.fullmatch(f"[01]{{{self._project.epoch_rows}}}", str(wanted)):
            raise ValueError(f'"{name}" needs a 0 or a 1 for each of the {self._project.epoch_rows:,} rows.')
        if word == "score" and isinstance(wanted, Range | float):
            lowest = wanted.at_least if isinstance(wanted, Range) else wanted
            if lowest > 1:
                raise ValueError("A score is never above 1. Write 95% as 0.95.")

    def _require_value(self, word: str, about: str, wanted: Any) -> None:
        if word == "setting":
            _require_settable(self._project.settings, about, wanted)
        if word == "option":
            block, _, option = about.rpartition(".")
            layer = self._layers.get(block)
            if layer is not None:
                _require_settable(layer, option, wanted)

    def _require_block(self, name: str) -> None:
        """One that is not there yet must have the very name that the window, or the lesson's words, will give it."""
        if name in self._layers:
            return
        kind = _kind_named(name)
        stem, _, number = name.rpartition(" ")
        whole = self._layers.get(stem)
        is_split_off = whole is not None and number.isdecimal() and 0 < int(number) <= whole.width
        if kind and self._may_be_added(kind):
            self._remember(edits.add(self._network, kind(), name))
        elif is_split_off or re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self._renamings):
            self._layers[name] = None
        else:
            addable = [_given_name(kind) for kind in LAYERS.values() if self._may_be_added(kind)]
            is_nearly_addable = not nearest(name, self._layers) and nearest(name, addable)
            raise ValueError(unknown("block", name, addable if is_nearly_addable else self._layers))
        self._is_exact = False

    def _may_be_added(self, kind: type[Layer]) -> bool:
        """A lesson that says "Output" when the network has one already means that one, and has its name wrong."""
        if not kind.group or not self._is_exact:
            return bool(kind.group)
        present = sum(isinstance(node.layer, kind) for node in self._network.nodes)
        needed = {Input: 1, Output: len(self._preparation.targets)}.get(kind, math.inf)
        return self._has_had_the_palette and present < needed

    def _require_subject(self, subject: facts.Subject, about: str) -> None:
        targets = self._preparation.targets
        match subject:
            case "block":
                self._require_block(about)
            case "wire":
                source, target = screen.wire_ends(about)
                self._require_block(source)
                self._require_block(target)
                if self._is_exact and (source, target) not in self._wires:
                    raise ValueError(unknown("wire", about, [" -> ".join(ends) for ends in sorted(self._wires)]))
            case "option":
                block, dot, _ = about.rpartition(".")
                if not dot:
                    raise ValueError(f'"{about}" is not an option. One is written as "Hidden.units".')
                self._require_block(block)
                self._require_value("option", about, None)
            case "target":
                require_among("target", about, [target.name for target in targets])
            case "class":
                require_among(
                    "class", about, [name for one in targets if one.answer_choices for name in one.said_names]
                )
            case "group":
                require_among("group", about, misses.group_names(self._project.data))
            case "column":
                require_among("column", about, self._preparation.column_names)

    def make(self, move: Move) -> None:
        subject = moves.VERBS[move.verb].about
        blocks = screen.wire_ends(move.about) if subject == "wire" else ()
        if move.verb == "insert":
            self._require_subject("wire", move.value)
        if move.verb == "wire":
            for block in blocks:
                self._require_block(block)
        elif subject and move.verb != "add":
            self._require_subject(subject, move.about)
        if move.verb in ("selected", "opened", "page") and move.value:
            self._require_block(move.value)
        self._require_value(move.verb, move.about, move.value)
        if move.verb == "weights" and self._is_exact and self._network.computes_like(self._project.network):
            moves.filled(self._project, move.about, move.value)
        if move.verb == "example" and (data := self._project.data) and move.value not in range(len(data.x)):
            raise ValueError(f"There is no example {move.value}. They are numbered from 0 to {len(data.x) - 1:,}.")
        if move.verb in ("command", "press"):  # which may do anything to the network
            self._is_exact = False
        is_of_unknown_blocks = any(self._layers[block] is None for block in blocks) and not self._is_exact
        if move.edit and not is_of_unknown_blocks:
            self._remember(move.edit(self._network))


def _require_shown(pointer: Pointer, shown: Show) -> None:
    listed_in = {
        "panel": shown.panels,
        "tab": shown.tabs,
        "view": shown.views,
        "control": shown.controls,
        "field": shown.fields,
        "palette": shown.blocks,
    }
    names = listed_in.get(pointer.kind)
    panel = _PANEL_OF.get(pointer.kind)
    if names is not None and pointer.about not in names:
        raise ValueError(f'It needs the {pointer.kind} "{pointer.about}", which its "show" leaves out.')
    if panel and shown.panels is not None and panel not in shown.panels:
        raise ValueError(f'It needs the panel "{panel}", which its "show" leaves out.')
