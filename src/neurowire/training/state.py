"""All that training changes, for one model."""

from dataclasses import dataclass, replace

from neurowire.arrays import Array
from neurowire.model.model import Model
from neurowire.network import edits
from neurowire.network.graph import Network
from neurowire.training.curves import Curves
from neurowire.training.frames import Frame, Frames, frames_until
from neurowire.training.progress import Progress


@dataclass(eq=False)
class TrainingState:
    """A Trainer and its callbacks write to it, and keep no copies. An ensemble's members share one.

    `progress`, `curves` and `frames` are replaced and never changed, so they can be handed to another thread.
    """

    model: Model
    progress: Progress
    curves: Curves
    frames: Frames = ()  # since the network was last edited
    best: Array | None = None  # the moving weights with the lowest validation loss in this run, for stopping early

    @classmethod
    def afresh(cls, model: Model) -> "TrainingState":
        return cls(model, Progress(), Curves.empty(len(model.preparation.targets)))

    def carried_to(self, model: Model) -> "TrainingState":
        """For an edited model, which carries on from here."""
        computes_alike = model.network.computes_like(self.model.network)
        if len(model.members) != len(self.model.members):  # its weights start afresh, and need a whole run
            return TrainingState(model, replace(self.progress, unfinished=False, best_epoch=0), self.curves)
        frames = self.frames if computes_alike else ()
        return TrainingState(model, self.progress, self.curves, frames, self._best_for(model))

    def _best_for(self, model: Model) -> Array | None:
        """Stopping early goes on through an edit that changes no answer."""
        old = self.model
        if self.best is None or model.lowered.blocker or model.settings.class_weight != old.settings.class_weight:
            return None
        answering = _answering(model.network)
        if not answering.computes_like(_answering(old.network)):
            return None
        best: Array = model.vectors.copy()
        old_best = old.vectors.copy()
        old_best[:, old.moving] = self.best.reshape(len(old.members), -1)
        for parameter in model.parameters:
            if parameter.owner[0] in answering:
                before = old.lowered.owned[parameter.owner]
                parameter.within(model.weights, best)[...] = before.within(old.weights, old_best)
        return best[:, model.moving].flatten()

    def stop(self) -> None:
        """There is no run left to resume."""
        self.progress = replace(self.progress, unfinished=False)

    def rewind(self, frame: Frame) -> None:
        """Go back to that moment. The optimiser's memories of it were not kept, so they start from nothing."""
        model = self.model
        model.put_moving_weights(frame.weights)
        model.optimizer_states[:, 1:] = 0
        model.updates = 0
        self.progress = Progress(frame.steps, frame.examples, self.progress.shuffles + 1, began=frame.steps)
        self.curves = self.curves.until(frame.steps, frame.examples)
        self.frames = frames_until(self.frames, frame.steps)
        self.best = None

    def fit_to_rows(self, rows: int) -> None:
        """If the epoch is already past the last of so many training rows, it begins again."""
        if self.progress.row >= rows:
            self.progress = replace(self.progress, row=0, epoch_loss=0)


def _answering(network: Network) -> Network:
    """The part that feeds the Outputs."""
    outputs = (node.id for node in network.nodes if not node.layer.gives_wires)
    return edits.excerpt(network, network.upstream(outputs))
