"""The parts of a snapshot that come from trying something on the network."""

from collections.abc import Container
from dataclasses import dataclass

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.targets import Classes, Target
from neurowire.evaluation.assessment import cut_for
from neurowire.explain.experiments import latent_space
from neurowire.explain.experiments.adversarial import Adversary, Tampered, Tampering
from neurowire.explain.experiments.latent_space import LatentMap, NewExample, Spot, TwoHalves
from neurowire.live.memos import Memos
from neurowire.model.model import Model


@dataclass(frozen=True)
class Experiments:
    """What the user has chosen to try."""

    spot: Spot = latent_space.MIDDLE
    tampering: Tampering = Tampering()  # noqa: RUF009 (it is frozen)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Each is there only while its view is in sight."""

    latent_map: LatentMap | None = None
    new_example: NewExample | None = None
    tampered: Tampered | None = None


@dataclass(frozen=True, eq=False)
class Experimenter:
    memos: Memos
    model: Model
    data: Dataset

    def outcomes(
        self, wants: Container[str], chosen: Experiments, target: Target, example: Array, rows: Array
    ) -> Outcomes:
        if "latent map" in wants and (node := latent_space.bottleneck(self.model.lowered)) is not None:
            return self._from_the_map(node, rows, chosen.spot)
        if "tampering" in wants and isinstance(target, Classes) and "height" in self.model.preparation.axes:
            return self._from_tampering(target, example, chosen.tampering)
        return Outcomes()

    def _from_the_map(self, node: int, rows: Array, spot: Spot) -> Outcomes:
        key = self.model, self.data, rows.tobytes()
        halves = self.memos.get("halves", key, lambda: TwoHalves(self.model, self.data, rows, node), False)
        found = self.memos.get("latent map", halves, halves.latent_map)
        made = self.memos.get("new example", (found, spot), lambda: halves.new_example(found.code_at(spot)), False)
        return Outcomes(latent_map=found, new_example=made)

    def _from_tampering(self, target: Classes, picture: Array, tampering: Tampering) -> Outcomes:
        model = self.model
        cut = cut_for(target, model.settings, self.data)
        adversary = self.memos.get("adversary", (model, target), lambda: Adversary(model, target), False)
        key = adversary, picture.tobytes(), tampering, cut
        return Outcomes(tampered=self.memos.get("tampered", key, lambda: adversary.tamper(picture, tampering, cut)))
