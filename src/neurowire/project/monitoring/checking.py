"""What scoring a file shows about the model: any drift and, if the file has outcomes, how good the predictions were."""

from pathlib import Path
from typing import Any

import numpy as np

from neurowire import waiting
from neurowire.data.choices import Choices
from neurowire.data.examples import Examples
from neurowire.errors import DataError
from neurowire.evaluation.assessment import cut_for
from neurowire.evaluation.monitoring.against_the_test import FileCheck
from neurowire.project.monitoring.roles import Monitored
from neurowire.project.outputs import other_rows, predicting
from neurowire.project.outputs.sheets import Sheet


def checked_sheet(project: Monitored, given: Any, asked: Choices, inputs: list[Path | None]) -> Sheet:
    """`inputs` are the files that saving it must never replace."""
    project.fit_ranges()
    with waiting.stage(0, 0.6):
        examples = project.take(given, asked)
        sheet = predicting.as_sheet(project.predictor, examples, inputs)
    sheet.risk_column = _risk_column(project, sheet)
    if final := project.record.final_words:
        sheet.remarks = [*sheet.remarks, final]
    with waiting.stage(0.6, 1):
        sheet.check = _check(project, given, asked, examples)
    return sheet


def _risk_column(project: Monitored, sheet: Sheet) -> str:
    """The chance of the positive class, or else the one number that is predicted. Several classes have none."""
    target = project.model.preparation.targets[0]
    answer, *chances = target.columns(np.zeros((1, target.count)), None)
    if answer not in sheet.columns:
        return ""
    cut = cut_for(target, project.settings, project.rows.loaded)
    if cut:
        return chances[cut[0]]
    return answer if target.count == 1 else ""


def _check(project: Monitored, given: Any, asked: Choices, examples: Examples) -> FileCheck:
    """`examples` are what was `given`, without answers. Trouble with the answers never stops the predictions."""
    model = project.model
    trouble = {}
    if model.has_learned and other_rows.may_have_answers(examples, model.preparation):
        try:
            found = project.evaluator.on_other_rows(given, None, asked, with_baselines=False)
            return FileCheck.of(found.summary(), model, project.data.noun if project.data else "row")
        except DataError as error:
            if examples.carried.keys() != {"file"}:  # folders need not have been meant as answers
                trouble = {"note": f"The predictions could not be judged. {error}"}
    return FileCheck(other_rows.without_answers(project, examples) | trouble)
