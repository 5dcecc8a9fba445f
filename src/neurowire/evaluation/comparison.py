"""Two questions about a network: has it learned anything, and is it better than the simple models?"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.evaluation.kinds import evaluation_of
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.significance import beats

# The baselines that are always named. A network must beat any others too.
SHOWN = "constant", "linear", "last", "season"


@dataclass(frozen=True, eq=False)
class Result:
    """One target's."""

    network: Predictions
    baselines: dict[str, Array]  # what each said

    @property
    def is_the_linear_model(self) -> bool:
        linear = self.baselines.get("linear")
        return linear is not None and np.allclose(linear, self.network.said, rtol=1e-6, atol=0)

    def comparison(self, is_fair: bool = True) -> dict[str, Any]:
        """Nothing counts as shown unless it `is_fair`. The `baselines` are scored at the network's threshold."""
        mine = self.network
        target = mine.target
        metric = target.comparison_metric
        rivals = {name: replace(mine, said=said) for name, said in self.baselines.items()}
        evaluation = evaluation_of(target)
        headlines = {name: target.metrics[0].value(rivals[name]) for name in SHOWN if name in rivals}
        if self.is_the_linear_model:  # which it need not beat
            del rivals["linear"]
        shown = {name: rivals[name] for name in SHOWN if name in rivals}
        values = {name: metric.value(rival) for name, rival in rivals.items()}

        def best_of(names: Iterable[str]) -> str:
            return min(names, key=lambda name: metric.badness(values[name] or 0))

        best = best_of(shown)
        is_fair = is_fair and evaluation.can_be_compared(mine)
        learned = is_fair and evaluation.has_learned(mine, rivals)
        unbeaten = [name for name, rival in rivals.items() if not beats(metric, mine, rival)]
        verdict = "unclear"
        if learned and not unbeaten:
            verdict = "better"
        elif is_fair and beats(metric, rivals[best], mine):
            verdict = "worse"
        deciding = best if best in unbeaten or not unbeaten else best_of(unbeaten)
        compared = {name: values[name] for name in (*shown, deciding)}
        found = {
            "baselines": {"constant": None, "linear": None} | headlines,
            "learned": learned,
            "verdict": verdict,
            "p_value": metric.p_value(mine, rivals[best]),
            "compared": {"on": metric.key, "best": deciding, "baselines": compared},
        }
        if mine.dependence.wanders:
            found["wanders"] = True
        if self.is_the_linear_model:
            found["is_the_linear_model"] = True
        return found | evaluation.of_the_rivals(rivals)
