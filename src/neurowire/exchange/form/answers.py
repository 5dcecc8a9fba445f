"""What is said about one case: for each target, the answer with its range, and what pushed it there."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from neurowire.arrays import Array
from neurowire.charts.chart import Chart
from neurowire.data.dataset import Dataset
from neurowire.data.targets import Classes, Target
from neurowire.data.targets.target import Cut
from neurowire.evaluation.assessment import cut_for
from neurowire.evaluation.kinds import evaluation_of
from neurowire.exchange.form import pushes
from neurowire.exchange.form.form import CaseForm
from neurowire.model.model import Model
from neurowire.model.ranges import COVERAGE, Ranges

RANGE = f"Its {COVERAGE:.0%} range is {{}} to {{}}."


@dataclass(frozen=True, eq=False)
class CaseAnswer:
    """For one target."""

    target: Target
    said: Array
    words: str
    note: str = ""  # its range, or the threshold that decided it
    remark: str = ""  # on that range, or on why there is none
    pushes: Chart | None = None
    why_no_pushes: str = ""
    chart: Chart | None = None  # that its kind of target has for one case, such as a survival curve


def plain_answer(target: Target, said: Array, cut: Cut | None) -> CaseAnswer:
    answer, detail = target.words_for(said, cut)
    return CaseAnswer(target, said, f"{answer} ({detail})" if detail else answer)


def cuts_of(model: Model, data: Dataset | None) -> dict[str, Cut | None]:
    return {target.name: cut_for(target, model.settings, data) for target in model.preparation.targets}


def threshold_note(target: Classes, cut: Cut, guess: str) -> str:
    side = "over" if guess == target.class_names[cut[0]] else "not over"
    return f"That chance is {side} the threshold of {100 * cut[1]:.3g}%, so the answer is {guess}."


def answers_to(example: Array, form: CaseForm, model: Model, cuts: Mapping[str, Cut | None]) -> list[CaseAnswer]:
    ranges = model.ranges or Ranges()
    x = example[None]
    every_said = model.predict(x)
    ends = ranges.around(model.preparation, every_said, x)
    pushed = pushes.pushes(form, model, example)
    answers = []
    for name, (said,) in every_said.items():
        target = model.preparation.target(name)
        cut = cuts[name]
        note = ""
        if name in ends:
            note = RANGE.format(*(target.value_words(end[0, 0]) for end in ends[name]))
        elif cut and isinstance(target, Classes):
            note = threshold_note(target, cut, target.words_for(said, cut)[0])
        about = cut[0] if cut else target.explained_place(said, cut)
        answers.append(
            replace(
                plain_answer(target, said, cut),
                note=note,
                remark=" ".join(ranges.remarks),
                pushes=pushes.pushes_chart(form, example, pushed[name], target, about) if pushed else None,
                why_no_pushes=pushes.IS_TYPICAL if pushed else pushes.TOO_WIDE,
                chart=evaluation_of(target).chart_of_one(target, said),
            )
        )
    return answers
