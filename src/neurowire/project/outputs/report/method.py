"""What a report says of its method, and of what it cannot show."""

from neurowire.data.dataset import Dataset
from neurowire.data.kinded import look_up
from neurowire.data.kinds import RunningText, TableRows
from neurowire.data.preparation import Preparation
from neurowire.evaluation.assessment import Assessment
from neurowire.evaluation.kinds import evaluation_of
from neurowire.exchange.report import ReportSection
from neurowire.model.model import Model

TITLE = "Method"
LIMITATIONS = "Limitations"
_FEW_CASES = 100  # among the test rows, the usual least for judging a risk model

_SCORING = [
    "The network and the simple models learned from no test row. The validation rows may have guided "
    "their settings and any threshold. Scores are on other rows, which were held out.",
    "Intervals are 95%. They allow for rows that share a subject, and for errors that follow each other in time.",
]
_OF_A_TABLE = [
    "Preparation was fitted on the training rows. Numbers were standardised, with extreme values pulled in. Each "
    "common value of a category became an input of its own.",
    "No row was dropped for a missing input. A missing number was replaced by the training rows’ mean, and a missing "
    "category counted as none of its values. Where a column had gaps in training, a further input marked them. New "
    "rows are treated in the same way, and an unusual value is flagged beside the prediction.",
]
_OF_A_TEXT = [
    "The network and the two simple models learned from the start of the text. The part after that may have guided the "
    "settings. Scores are on the end of the text, which was held out. Each token there is predicted from those "
    "before it.",
    "Surprise is the log loss: minus the natural logarithm of the chance that a model gave the real token, for each "
    "character. One simple model knows only how common each token is. The other knows how often it follows each other.",
    "The network is better than a simple model if a paired t-test gives p < 0.05. That test and the 95% intervals "
    "allow for neighbouring tokens being alike.",
]
BY_DATA: dict[type, list[str]] = {
    Preparation: _SCORING,
    TableRows: [*_OF_A_TABLE, *_SCORING],
    RunningText: _OF_A_TEXT,
}


def section(model: Model, found: Assessment) -> ReportSection:
    paragraphs = list(look_up(BY_DATA, model.preparation))
    for result in found.results.values():
        said = result.network
        paragraphs += evaluation_of(said.target).method
        if said.cut:
            positive, threshold = said.cut
            case = said.classes.case_words(said.classes.class_names[positive])
            is_chosen = said.target.name in model.settings.decisions
            paragraphs.append(
                f"The model gives the chance that {case}, and flags a row when that is over {threshold:.1%}. "
                f"That threshold is {'the author’s choice' if is_chosen else 'the default'}."
            )
    if any(result.network.cut for result in found.results.values()):
        paragraphs.append(_class_imbalance(model))
    return ReportSection(TITLE, paragraphs=list(dict.fromkeys(paragraphs)))


def _class_imbalance(model: Model) -> str:
    if model.settings.class_weight == "equal":
        return "No class was weighted or resampled to offset an imbalance."
    return "Classes were weighted. The chances are corrected for the weights, so that they stay true risks."


def limitations(data: Dataset, found: Assessment, are_its_rows: bool) -> ReportSection:
    points = []
    if are_its_rows:
        points.append(
            f"The {data.test_noun}s come from the same source as the rest, so this is an internal validation. "
            "The model may do worse in another place, or at a later time."
        )
    for name, result in found.results.items():
        said = result.network
        are_cases = said.risks[1] if said.cut else said.target.events_in(said.truth)
        if are_cases is not None and (cases := int(are_cases.sum())) < _FEW_CASES:
            points.append(
                f'The scores for "{name}" rest on {cases:,} with the outcome. '
                f"About {_FEW_CASES} are usually advised for judging a risk model."
            )
    points.append("The intervals do not cover how the result would change if it were trained again with another seed.")
    points.append("What matters to a network is not shown to be a cause.")
    return ReportSection(LIMITATIONS, points=points)
