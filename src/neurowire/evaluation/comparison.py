"""Two questions about a network: has it learned anything, and is it better than the simple models?"""

from dataclasses import dataclass, replace
from typing import Any

from neurowire.arrays import Array
from neurowire.evaluation.kinds import evaluation_of
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.significance import beats

SHOWN = "constant", "linear", "last"  # the baselines that are named. A network must beat any others too


@dataclass(frozen=True, eq=False)
class Result:
    """One target's."""

    network: Predictions
    baselines: dict[str, Array]  # what each said

    def comparison(self, is_fair: bool = True) -> dict[str, Any]:
        """Nothing counts as shown unless it `is_fair`. The `baselines` are scored at the network's threshold."""
        mine = self.network
        target = mine.target
        metric = target.comparison_metric
        rivals = {name: replace(mine, said=said) for name, said in self.baselines.items()}
        shown = {name: rivals[name] for name in SHOWN if name in rivals}
        compared = {name: metric.value(rival) for name, rival in shown.items()}
        best = min(shown, key=lambda name: metric.badness(compared[name] or 0))

        learned = is_fair and evaluation_of(target).has_learned(mine, rivals)
        if learned and all(beats(metric, mine, rival) for rival in rivals.values()):
            verdict = "better"
        elif is_fair and beats(metric, rivals[best], mine):
            verdict = "worse"
        else:
            verdict = "unclear"
        headlines = {name: target.metrics[0].value(rival) for name, rival in shown.items()}
        found = {
            "baselines": {"constant": None, "linear": None} | headlines,
            "learned": learned,
            "verdict": verdict,
            "p_value": metric.p_value(mine, rivals[best]),
            "compared": {"on": metric.key, "best": best, "baselines": compared},
        }
        if mine.dependence.wanders:
            found["wanders"] = True
        return found | evaluation_of(target).of_the_rivals(rivals)
