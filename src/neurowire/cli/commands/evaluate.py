from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neurowire.cli.arguments import AsJson, Force, ProjectName, open_to_use, print_json, say, show_listing
from neurowire.cli.data_options import READING, SCORING, taking
from neurowire.cli.terminal import show
from neurowire.errors import SettingError

if TYPE_CHECKING:
    from neurowire.data.preparation import Preparation
    from neurowire.evaluation.monitoring.against_the_test import FileCheck


@taking(READING, SCORING)
def evaluate(
    name: ProjectName,
    data: Annotated[Path | None, typer.Option(metavar="PATH", help="Score on this file, and look for drift.")] = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Also score its values, or its bands.")] = None,
    folds: Annotated[
        int | None, typer.Option(metavar="N", help="Cross-validate, and leave the test rows alone.")
    ] = None,
    horizon: Annotated[
        int | None, typer.Option(metavar="N", help="Judge a series so many steps ahead, not over its own horizon.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a report.")] = None,
    include_rows: Annotated[bool, typer.Option("--include-rows", help="Let the report show single rows.")] = False,
    force: Force = False,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """Score a project on its test rows, and say whether it beats simple models."""
    from neurowire.data.choices import choices_from
    from neurowire.evaluation import listings
    from neurowire.evaluation.monitoring.against_the_test import FileCheck
    from neurowire.project.outputs import other_rows, reporting

    if data and (by or folds):
        raise SettingError("--by and --folds use the project's own rows, so they do not go with --data.")
    if horizon is not None and folds:
        raise SettingError("--folds uses the project's own horizon, so it does not go with --horizon.")
    project = open_to_use(name)
    destination = report and reporting.destination(report, project.inputs(data), force)
    preparation = project.model.preparation
    evaluator = project.evaluator
    crossed = None if folds is None else project.cross_validate(folds)
    found = None
    if data:
        try:
            found = evaluator.on_other_rows(data, None, choices_from(horizon=horizon, **options))
        except other_rows.NoAnswers as lack:
            if report:
                raise
            _show_drift_alone(FileCheck(other_rows.drift_alone(project, lack)), as_json)
            return
    elif report or by or not crossed:
        found = evaluator.on_test_rows(horizon=choices_from(horizon=horizon).horizon)
    groups = evaluator.by_subgroup(found, by) if found and by else {}
    if found and destination:
        groupings = [evaluator.grouping_named(by)] if by else []
        made = reporting.gather(project, found, include_rows, crossed, data.name if data else None, groupings)
        destination.write(made.html().encode())
        say(f"Wrote {report}.")
    result = found.summary(groups) if found else {}
    if as_json:
        print_json(result | {"cross_validation": crossed} if found and crossed else result or crossed)
        return
    noun = project.data.noun if project.data else "row" if project.source else "example"
    if found:
        _show_verdicts(result, preparation, noun if data or not project.data else project.data.test_noun)
        for target, figures in result["targets"].items():
            show_listing(listings.of_metrics(figures, preparation.target(target)))
            if "positive" in figures:
                show_listing(listings.yes_or_no(figures, found.results[target].network.classes))
            if by:
                show_listing(listings.of_subgroups(by, groups[target], found.results[target].network))
    if data:
        check = FileCheck.of(result, project.model, noun)
        if "original" in result:
            show("", *check.leads)
            for listing in check.listings:
                show_listing(listing)
        if check.drift_lead:
            show("", check.drift_lead, *check.drift)
    if crossed:
        show(*([""] if found else []), "Cross-validation:")
        _show_verdicts(crossed, preparation, f"held-out {noun}")
        for target in crossed["targets"]:
            show_listing(listings.of_folds(crossed["folds"], crossed, preparation.target(target)))


def _show_drift_alone(check: "FileCheck", as_json: bool) -> None:
    if as_json:
        print_json(check.result)
    else:
        show(check.result["note"], check.drift_lead, *check.drift)


def _show_verdicts(result: dict[str, Any], preparation: "Preparation", noun: str) -> None:
    from neurowire.evaluation import verdicts

    each = verdicts.verdicts_in(result, preparation, noun)
    show(*(verdict.lead for verdict in each), *verdicts.cautions(result))
    for name, verdict in zip(result["targets"], each, strict=True):
        if verdict.details:
            show("", *([f"{name}:"] if len(each) > 1 else []), *verdict.details)
