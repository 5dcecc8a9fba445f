"""The bar above the canvas: the title, the training buttons, progress, and the command search."""

import math
from collections.abc import Container, Mapping

from PySide6.QtGui import QAction, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import Caption, Slot, action_button, column, row
from neurowire.live.session import Status

_ROOMY = 1180  # pixels across, at the normal size of text
_WIDE = 1340  # with room for the search's keys beside the longest words about training
_WORDS_WIDTH = 540  # with the gaps between the controls
_MOST_SCORES = 2  # that fit. With more targets, it shows the score of the one that the plots follow


class TopBar(QWidget):
    def __init__(self, document: Document, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document = document
        self._steps = document.status.progress.steps  # as of the last training
        self._trained = document.generation
        self.title = Caption(role="title")
        self.title.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.title.setFixedWidth(theme.px(170))
        self.train = action_button(actions["train"], "primary")
        self.train.setFixedWidth(theme.px(108))
        self.step = action_button(actions["step"], text="Step")
        self.restart = action_button(actions["restart"])
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setAccessibleName("Training progress")
        self.words = Caption()
        self._search_keys = actions["search"].shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.search = action_button(actions["search"], "search")
        self.search.setAccessibleName("Search commands")
        self.corner = Slot()  # for a lesson's way to the whole workbench
        self.controls: dict[str, QWidget] = {
            "train": self.train,
            "step": self.step,
            "restart": self.restart,
            "progress": self.progress,
            "words": self.words,
            "search": self.search,
        }
        self._only: Container[str] | None = None
        self._middle = row((self.words, 1000), None, spacing=0)
        self._below = row()
        self._is_wrapped = False
        buttons = self.train, self.step, self.restart
        line = row(self.title, *buttons, 8, self.progress, 4, (self._middle, 1), self.search, self.corner)
        self.setLayout(column(line, self._below, spacing=2, margins=(12, 2, 12, 5)))
        self._fit()

    def show_only(self, names: Container[str] | None) -> None:
        """With None, every control comes back."""
        self._only = names
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """The words about training matter most. The project's name is in the window's title as well."""
        is_narrow = self.width() < theme.px(_ROOMY)
        self.title.setHidden(is_narrow or self._only is not None)
        for name, control in self.controls.items():
            gives_way = name == "search" and is_narrow and self.corner.content is not None
            control.setHidden(gives_way or (self._only is not None and name not in self._only))
        self._place_the_words()
        self.progress.setFixedWidth(theme.px(50 if is_narrow else 110))
        is_wide = self.width() >= theme.px(_WIDE)
        self.search.setText(f"Search commands    {self._search_keys}" if is_wide else "Search")

    def _place_the_words(self) -> None:
        """On a line of their own, where a lesson leaves too little room beside the buttons."""
        others = [one for one in (*self.controls.values(), self.corner) if one is not self.words and not one.isHidden()]
        taken = sum(min(max(one.sizeHint().width(), one.minimumWidth()), one.maximumWidth()) for one in others)
        must_wrap = self.corner.content is not None and self.width() - taken < theme.px(_WORDS_WIDTH)
        if must_wrap != self._is_wrapped:
            self._is_wrapped = must_wrap
            old, new = (self._middle, self._below) if must_wrap else (self._below, self._middle)
            old.removeWidget(self.words)
            new.insertWidget(0, self.words, 1000)

    def refresh(self) -> None:
        document = self._document
        status = document.status
        self.title.setText(document.path.stem if document.path and document.title == "Untitled" else document.title)
        self.train.setText(_train_words(status))
        self.progress.setValue(round(1000 * (status.share_frozen or status.share_done)))
        self.words.setText("  ·  ".join(self._sentences()))

    def _sentences(self) -> list[str]:
        document = self._document
        status = document.status
        progress = document.status.progress
        if problem := document.lowered.blocker:
            if not document.shows_problems:
                return ["The network is not finished yet"]
            short = problem.message
            if len(short) >= 90 and problem.node:
                short = f'"{document.network[problem.node].name}" has a problem.'
            return ["Training is waiting", short] if status.running else [short]
        if document.awaits_data:
            return ["It has learned already" if document.has_pretrained_blocks else "It has no data yet"]
        if status.finding_rate:
            return ["Trying learning rates…"]
        if status.share_frozen is not None:
            return [
                f"Passing each {document.data.noun if document.data else 'row'} through the frozen layers, just once…"
            ]
        if document.is_warming_up:
            return ["Getting the engine ready. Only the first launch takes long."]
        if status.running:
            self._trained = document.generation
        said = [_progress_words(status, document.settings.epochs)]
        if progress.steps != self._steps:
            self._steps = progress.steps
            self._trained = document.generation
        if progress.steps and document.generation not in (self._trained, document.restored):
            said = ["Changed since it trained"]
        if status.edited_by_hand and not status.running:
            said = ["Changed by hand"]
        if status.rewound:
            said = ["Rewound"]
        if status.batch_place and status.batch_place[1] > 1:
            said.append("example {} of {} in this batch".format(*status.batch_place))
        if scores := self._score_words():
            said.append(scores)
        if status.seconds_left is not None and not status.batch_place:
            said.append(f"{_duration(status.seconds_left)} left")
        return said

    def _score_words(self) -> str:
        document = self._document
        data = document.data
        snapshot = document.snapshot
        if not (data and snapshot and snapshot.scores):
            return ""
        are_several = len(snapshot.scores) > 1
        names = list(snapshot.scores)
        if len(names) > _MOST_SCORES and snapshot.answer and snapshot.answer.target.name in names:
            names = [snapshot.answer.target.name]
        scores = []
        for name in names:
            target = document.preparation.target(name)
            words = target.ranking_metric.in_words(snapshot.scores[name], target.unit)
            scores.append(f"{name} {words}" if are_several else words)
        unseen = f"validation {data.noun}s"
        age = snapshot.age_in_words("predictions")
        return f"{age and f'{age.capitalize()}: '}{', '.join(scores)} on {data.whole or unseen}"


def _train_words(status: Status) -> str:
    if status.running:
        return "Pause"
    if status.finding_rate:
        return "Stop"
    if status.progress.unfinished:
        return "Resume"
    return "Train more" if status.progress.steps else "Train"


def _progress_words(status: Status, epochs: int) -> str:
    progress = status.progress
    where = f"Epoch {min(progress.epoch + 1, epochs):,} of {epochs:,}"
    if status.running:
        return where
    if progress.unfinished:
        return f"Paused in {where.lower()}"
    if not progress.steps:
        return "Ready to train"
    return f"Kept this run's best epoch, {progress.best_epoch:,}" if progress.best_epoch else "Finished"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    if seconds < 5400:
        return f"{math.ceil(seconds / 60)} min"
    return f"{math.ceil(seconds / 3600):,} h"
