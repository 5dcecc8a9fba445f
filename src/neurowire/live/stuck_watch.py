"""Looking for better starting weights in the background, once a small network has settled."""

from collections.abc import Iterator

from neurowire.explain import stuck
from neurowire.explain.stuck import BetterStart
from neurowire.project.project import Project


class StuckWatch:
    """It offers once for each network and start, so that training on does not bring the offer back."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._subject: object = None
        self._judged: object = None  # the stage of training that was last looked at
        self._finding: Iterator[BetterStart | None] | None = None
        self._has_offered = False
        self._seen = project.progress  # a project that has only been opened is left in peace
        self.offer: BetterStart | None = None

    @property
    def is_busy(self) -> bool:
        return self._finding is not None

    def forget(self) -> None:
        """For when the weights have changed other than by training."""
        self._finding = None
        self.offer = None
        self._seen = self._project.progress

    def work(self) -> None:
        """For a short slice of time."""
        project = self._project
        subject = project.model, project.data
        if subject != self._subject:
            self.forget()
            self._subject = subject
            self._judged = None
            self._has_offered = False
        if self.offer and self.offer.is_overtaken(project.curves):
            self.offer = None
        if self._finding:
            self._go_on(self._finding)
        elif not self._has_offered and project.progress != self._seen:
            self._begin_if_settled()

    def _begin_if_settled(self) -> None:
        project = self._project
        progress = project.progress
        stage = progress.began, progress.unfinished, progress.epoch.bit_length()  # again when the run is twice as long
        self._seen = progress
        if stage != self._judged and project.data and stuck.may_be_stuck(project.learner.state):
            self._judged = stage
            self._finding = stuck.finding_a_better_start(project.trainer, project.data)

    def _go_on(self, finding: Iterator[BetterStart | None]) -> None:
        try:
            found = next(finding)
        except StopIteration:
            self._finding = None
            return
        if found and not found.is_overtaken(self._project.curves):
            self.offer = found
            self._has_offered = True
