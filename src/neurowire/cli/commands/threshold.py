from typing import Annotated

import typer

from neurowire.cli.arguments import AsJson, print_json, say
from neurowire.cli.terminal import show


def threshold(
    path: Annotated[str, typer.Argument(metavar="PROJECT", help="A .nwire file.")],
    positive: Annotated[
        str | None, typer.Option(metavar="CLASS", help="The class to find: by default, the event or the rarer.")
    ] = None,
    at: Annotated[float | None, typer.Option(metavar="SHARE", help="Answer with it above this probability.")] = None,
    sensitivity: Annotated[float | None, typer.Option(metavar="SHARE", help="Or find this share of it.")] = None,
    target: Annotated[str, typer.Option(metavar="COLUMN", help="Which yes-or-no target, if there are several.")] = "",
    as_json: AsJson = False,
) -> None:
    """Set a yes-or-no target's threshold, on the validation rows. Predictions then use it."""
    from neurowire.evaluation import score_words, scores
    from neurowire.project.project import Project

    project = Project.open(path)
    chosen, decision = project.evaluator.decide(positive, at, sensitivity, target)
    figures = (
        scores.yes_or_no(project.evaluator.on_validation_rows(chosen))
        if project.data and len(project.trainer.validator.rows)
        else {}
    )
    project.save(path)
    say(f'It now answers "{decision.positive}" when its chance is over {decision.threshold:.1%}. Saved {path}.')
    if as_json:
        print_json(decision.model_dump() | figures)
    elif figures:
        show(
            "On the validation rows:",
            *score_words.in_people(figures, chosen),
            score_words.what_it_rests_on(figures, chosen),
        )
