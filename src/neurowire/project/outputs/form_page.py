"""What goes into a project's exported form: its model, what that is for, and how well it tested."""

from dataclasses import replace
from datetime import date
from importlib.metadata import version
from typing import Protocol

import numpy as np

from neurowire.data import privacy
from neurowire.data.choices import Choices
from neurowire.data.targets import Classes, Target
from neurowire.data.targets.unnamed_classes import ANOTHER
from neurowire.errors import NetworkError
from neurowire.evaluation import verdicts
from neurowire.evaluation.listings import MEASURES, Listing
from neurowire.evaluation.monitoring.kept_tests import KeptTest
from neurowire.exchange.form.answers import cuts_of
from neurowire.exchange.form.description import description_of, require_describable
from neurowire.exchange.form.form import form_of
from neurowire.exchange.form.page import AboutTheModel, page
from neurowire.metrics.classification import ACCURACY
from neurowire.model.model import Model
from neurowire.model.ranges import Ranges
from neurowire.project.evaluator import Evaluator
from neurowire.project.linear.coefficients import is_a_regression
from neurowire.project.monitoring.track_record import TrackRecord
from neurowire.project.purpose import Purpose
from neurowire.project.roles import Exportable
from neurowire.wording import counted, listed

UNTRAINED = "This network has not been trained, so its answers mean nothing."
UNTESTED = "This model has no test result, so it is not known how good its answers are."
_OTHER_THRESHOLD = "The threshold has been changed since the test, so the scores that depend on it are left out."
_RARE_VALUES = "It lists every category, class and word that the network knows, and some may belong to only one person."


class Shareable(Exportable, Protocol):
    title: str
    purpose: Purpose
    evaluator: Evaluator
    record: TrackRecord

    def fit_ranges(self) -> Ranges: ...


def page_of(project: Shareable, choices: Choices) -> tuple[bytes, list[str]]:
    """With what its maker should know before sending it. It tests the model, if the project has its data."""
    project.fit_ranges()
    model = project.predictor
    require_describable(model)
    form = form_of(model.preparation, choices)
    assert form
    if not np.isfinite(model.vectors).all():
        raise NetworkError("Some of this network’s weights are not numbers any more. Start over, and train it again.")
    targets = [answer.target for answer in model.lowered.answers]
    description = description_of(form, model, cuts_of(model, project.data))
    about = _about(project, targets, len(form.fields), choices)
    remarks = [about.alert, _RARE_VALUES if _names_rare_values(model, choices) else ""]
    return page(form, description, about), [remark for remark in remarks if remark]


def _names_rare_values(model: Model, choices: Choices) -> bool:
    """Whether the network may know a category, a word or a class that only one subject has."""
    preparation = model.preparation
    targets = [target for target in preparation.targets if isinstance(target, Classes)]
    named = [target for target in targets if ANOTHER not in target.classes]
    shares = [share for target in named for share in target.shares]
    has_a_rare_class = any(round(share * preparation.rows) < privacy.FEWEST_SUBJECTS for share in shares)
    return choices.keep_rare or choices.as_in_format_2 or has_a_rare_class


def _test_of(project: Shareable) -> KeptTest | None:
    data = project.data
    if data and len(data.split.test) and project.model.has_learned:
        project.evaluator.on_test_rows()  # with the simple models, which a result that was kept may lack
    return project.evaluator.test_result()


def _about(project: Shareable, targets: list[Target], fields: int, choices: Choices) -> AboutTheModel:
    model = project.predictor
    names = targets[0].estimate_words if len(targets) == 1 else listed([target.name for target in targets])
    is_linear = is_a_regression(model.network, model.preparation, len(model.members))
    method = targets[0].baseline_names["linear"] if is_linear else "a neural network"
    summary = f"This form estimates {names} from {counted(fields, 'value')}, with {method}."
    statements = [(Purpose.model_fields[name].title or name, text) for name, text in project.purpose if text]
    if not project.purpose.use:
        summary += " Its maker has not said what it should be used for."
    holds = "It holds no individual rows" + (
        ", but may name rare values." if _names_rare_values(model, choices) else "."
    )
    byline = f"Made with Neurowire {version('neurowire')} on {date.today():%Y-%m-%d}. {holds}"
    test = _test_of(project)
    if not test:
        alert = UNTESTED if model.has_learned else UNTRAINED
        return AboutTheModel(project.title, summary, statements, alert, [], [], [alert], byline)
    has_its_thresholds = test.decisions == model.settings.decisions
    cautions = [project.record.whose_figures, *verdicts.cautions({"looks": len(project.evaluator.looks)})]
    if not has_its_thresholds:
        cautions.append(_OTHER_THRESHOLD)
    scores = [_scores(test, target, has_its_thresholds) for target in targets]
    return AboutTheModel(
        project.title, summary, statements, "", test.sentences, scores, [*filter(None, cautions)], byline
    )


def _scores(test: KeptTest, target: Target, has_its_thresholds: bool) -> Listing:
    """The model's, beside those of each simple model."""
    measures = test.measures[target.name]
    rivals = {
        name: own for name, own in test.baselines.get(target.name, {}).items() if name in target.baseline_headings
    }
    at_the_threshold = [replace(ACCURACY, key=key, title=title) for key, title in MEASURES.items()]
    rows = []
    for metric in (*target.metrics, *at_the_threshold):
        depends_on_the_threshold = metric is ACCURACY or metric.key in MEASURES
        if (measured := measures.get(metric.key)) and (has_its_thresholds or not depends_on_the_threshold):
            own = metric.text_with_interval(measured.value, list(measured.interval or ()), target.unit)
            rows.append(
                [metric.title, own, *(metric.text(one.get(metric.key), target.unit) for one in rivals.values())]
            )
    headers = ["Measure", "This model (95% interval)", *(target.baseline_headings[name] for name in rivals)]
    return Listing(f'"{target.name}", on {counted(test.rows, "row")} that it did not learn from', headers, rows)
