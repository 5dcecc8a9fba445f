"""Someone's way through a lesson."""

import dataclasses
from collections import Counter

from neurowire.lessons.facts import Situation
from neurowire.lessons.lesson_files import Lesson

_LOOKS = ("tab", "selected", "did next example")  # training early, during such first steps, counts
_OUTCOMES = ("epochs", "score", "notice", "did")  # facts that training brings about


class Attempt:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.done = 0
        self._epochs = 0.0
        self._deeds: Counter[str] = Counter()

    def advance(self, now: Situation) -> bool:
        """Tick the present step if it is done. `now` counts epochs and deeds from when the project was opened."""
        if self.done == len(self.lesson.steps):
            return False
        since = dataclasses.replace(now, epochs=now.epochs - self._epochs, deeds=Counter(now.deeds) - self._deeds)
        unmet = self.lesson.steps[self.done].unmet(since)
        only_looks = all(name.startswith(_LOOKS) for step in self.lesson.steps[: self.done + 1] for name in step.done)
        if not only_looks and (not unmet or any(not name.startswith(_OUTCOMES) for name in unmet)):
            self._epochs = now.epochs  # training counts only once the rest of the step is in place
        if not unmet:
            self.done = self.done + 1
            self._deeds = Counter(now.deeds)
        return not unmet
