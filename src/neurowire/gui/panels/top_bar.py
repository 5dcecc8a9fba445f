"""The bar above the canvas: the title, the training buttons, progress, and the command search."""

import math
from collections.abc import Mapping

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import Caption, action_button, row


class TopBar(QWidget):
    def __init__(self, document: Document, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document = document
        self._steps, self._trained = document.status.progress.steps, document.generation  # as of the last training
        self.title = Caption(role="title")
        self.title.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.title.setFixedWidth(170)
        self.train = action_button(actions["train"], "primary")
        self.train.setFixedWidth(108)
        self.step = action_button(actions["step"], text="Step")
        self.restart = action_button(actions["restart"])
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setFixedWidth(110)
        self.progress.setAccessibleName("Training progress")
        self.words = Caption()
        keys = actions["search"].shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.search = action_button(actions["search"], "search", f"Search commands    {keys}")
        parts = self.title, self.train, self.step, self.restart, 8, self.progress, 4, (self.words, 1), self.search
        self.setLayout(row(*parts, margins=(14, 4, 14, 8)))

    def refresh(self) -> None:
        document = self._document
        status = document.status
        self.title.setText(document.path.stem if document.path and document.title == "Untitled" else document.title)
        idle = "Resume" if status.progress.unfinished else "Train more" if status.progress.steps else "Train"
        self.train.setText("Pause" if status.running else "Stop" if status.finding_rate else idle)
        self.progress.setValue(round(1000 * (status.share_frozen or status.share_done)))
        self.words.setText("  ·  ".join(self._sentences()))

    def _sentences(self) -> list[str]:
        document = self._document
        status = document.status
        progress = document.status.progress
        epochs = document.settings.epochs
        if problem := document.lowered.blocker:
            short = (
                problem.message
                if len(problem.message) < 90 or not problem.node
                else f'"{document.network[problem.node].name}" has a problem.'
            )
            return ["Training is waiting", short] if status.running else [short]
        if document.awaits_data:
            return ["It has no data yet"]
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
        where = f"Epoch {min(progress.epoch + 1, epochs):,} of {epochs:,}"
        finished = f"Kept this run's best epoch, {progress.best_epoch:,}" if progress.best_epoch else "Finished"
        idle = f"Paused in {where.lower()}" if progress.unfinished else finished if progress.steps else "Ready to train"
        said = [where if status.running else idle]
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
        data = document.data
        snapshot = document.snapshot
        if data and snapshot and snapshot.scores:
            scores = [
                (f"{name} " if len(snapshot.scores) > 1 else "")
                + (
                    f"{score:.1%} right"
                    if document.preparation.target(name).classes
                    else f"R² {score:.3f}".replace("-", "−")
                )
                for name, score in snapshot.scores.items()
            ]
            unseen = "validation rows" if len(scores) > 1 else f"{data.noun}s it is not training on"
            said.append(f"{', '.join(scores)} on {data.whole or unseen}")
        if status.seconds_left is not None and not status.batch_place:
            said.append(f"{_duration(status.seconds_left)} left")
        return said


def _duration(seconds: float) -> str:
    size, unit = (1, "s") if seconds < 90 else (60, "min") if seconds < 5400 else (3600, "h")
    return f"{math.ceil(seconds / size):,} {unit}"
