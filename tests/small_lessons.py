"""Small lessons, and a student who takes them without a window."""

import datetime
from collections import Counter

from neurowire.lessons import lesson_files, moves
from neurowire.lessons.attempt import Attempt
from neurowire.lessons.facts import Situation
from neurowire.lessons.teaching import hand_in
from neurowire.live.snapshot_taker import SnapshotTaker
from neurowire.live.snapshots import Focus

OR = 'title = "Or"\n[start]\nexample = "or"\n'
QUIZ = """
title = "Quiz"
[start]
example = "or"
weights = { "A or B.kernel.A" = 2, "A or B.kernel.B" = 3, "A or B.bias" = -1 }

[[steps]]
text = "Read this."

[[steps]]
ask = "Which counts more?"
hide = "weight B -> A or B"
choices = [{ text = "A", why = "A has only 2." }, { text = "*B*", right = true, why = "B has 3." }]
then.selected = "B"

[[steps]]
ask = "What is the sum?"
number = { fact = "sum A or B", wrong = [{ value = 5, why = "You forgot the bias." }], otherwise = "Add them." }
hints = ["2 + 3 − 1"]

[[steps]]
do = "Set the bias to 0.5."
done."bias A or B" = { at_least = 0.4, at_most = 0.6 }
after = "Now it always fires."

[[steps]]
do = "Make A count for as little as you can, above 1."
done."weight A -> A or B" = { at_least = 1 }
challenge = { fact = "weight A -> A or B", beat = 1.5 }
"""


def lesson_from(folder, words, name="lesson.toml"):
    (folder / name).write_text(words, "utf-8")
    return lesson_files.read(folder / name)


class Student:
    """Looks at the last row of the data, and makes those moves of a cue that change the project."""

    def __init__(self, lesson):
        self.project = lesson.project()
        self.attempt = Attempt(lesson)
        self.tab = "Training"
        self.epochs = 0
        self.deeds = Counter()
        self.follow(self.attempt.begin())

    def sees(self):
        project = self.project
        focus = Focus(row=len(project.data.x) - 1, wants=self.attempt.lesson.wants)
        snapshot = SnapshotTaker(project, notices=False).snapshot(focus, None, 0, 0, False)
        rest = self.tab, "", self.epochs, Counter(self.deeds), "", project.model.lowered, project.curves
        return Situation(project.network, project.settings, snapshot, set(), *rest)

    def look(self):
        if cue := self.attempt.observe(self.sees()):
            self.follow(cue)

    def make(self, written):
        for move in moves.from_tables(written):
            self._make(moves.Move(**move))
        self.look()

    def _make(self, move):
        project = self.project
        if move.edit:
            project.network = move.edit(project.network)
        elif move.verb in ("weight", "bias"):
            project.model[move.owner(project.network)][...] = move.value
            project.model.keep_weights()
        elif move.verb == "tab":
            self.tab = move.value

    def follow(self, cue):
        for move in cue.moves:
            self._make(move)
        self.look()

    def go_on(self):
        self.follow(self.attempt.go_on())

    @property
    def marks(self):
        return [record.mark for record in self.attempt.records]


def hand_in_to(path, attempt, student, minute=0, desk=None, network=None, **changes):
    saved = datetime.datetime(2026, 3, 2, 10, minute, tzinfo=datetime.UTC)
    changes |= {"saved": saved, "desk": desk or student.casefold()}
    path.parent.mkdir(parents=True, exist_ok=True)
    hand_in.write(path, hand_in.of_an_attempt(attempt, student).model_copy(update=changes), network)
    return path
