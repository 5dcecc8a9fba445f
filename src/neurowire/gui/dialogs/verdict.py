"""What lies behind the verdict's one sentence."""

from typing import Any

from PySide6.QtWidgets import QWidget

from neurowire.data.targets import Target
from neurowire.evaluation import listings, verdicts
from neurowire.gui.dialogs.findings import FindingsDialog
from neurowire.gui.widgets.controls import button


class VerdictDialog(FindingsDialog):
    def __init__(self, parent: QWidget, result: dict[str, Any], target: Target, noun: str) -> None:
        verdict = verdicts.verdict(result, target, noun)
        scores = listings.of_metrics(result["targets"][target.name], target)
        super().__init__(parent, "Details", verdict.lead, [*verdicts.cautions(result), *verdict.details], [scores])
        self.done_button = button("Close", self.accept, "primary")
        self.offer(self.done_button, default=self.done_button)
