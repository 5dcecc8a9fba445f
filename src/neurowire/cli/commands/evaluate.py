from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neurowire.cli.arguments import AsJson, Force, ProjectName, aligned, open_to_use, print_json, say
from neurowire.cli.data_options import READING, SCORING, taking
from neurowire.cli.terminal import show
from neurowire.errors import SettingError

if TYPE_CHECKING:
    from neurowire.data.preparation import Preparation
    from neurowire.evaluation.listings import Listing


@taking(READING, SCORING)
def evaluate(
    name: ProjectName,
    data: Annotated[Path | None, typer.Option(metavar="PATH", help="Score on this file, not the test rows.")] = None,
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
    from neurowire.project.outputs import reporting

    if data and (by or folds):
        raise SettingError("--by and --folds use the project's own rows, so they do not go with --data.")
    if horizon is not None and folds:
        raise SettingError("--folds uses the project's own horizon, so it does not go with --horizon.")
    project = open_to_use(name)
    destination = report and reporting.destination(report, project.inputs(data), force)
    preparation = project.model.preparation
    evaluator = project.evaluator
    crossed = None if folds is None else project.cross_validate(folds)
    found = (
        evaluator.on_other_rows(data, None, choices_from(horizon=horizon, **options))
        if data
        else evaluator.on_test_rows(horizon=choices_from(horizon=horizon).horizon)
        if report or by or not crossed
        else None
    )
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
            _show_table(listings.of_metrics(figures, preparation.target(target)))
            if "positive" in figures:
                _show_table(listings.yes_or_no(figures, found.results[target].network.classes))
            if by:
                _show_table(listings.of_subgroups(by, groups[target], found.results[target].network))
    if crossed:
        show(*([""] if found else []), "Cross-validation:")
        _show_verdicts(crossed, preparation, f"held-out {noun}")
        for target in crossed["targets"]:
            _show_table(listings.of_folds(crossed["folds"], crossed, preparation.target(target)))


def _show_verdicts(result: dict[str, Any], preparation: "Preparation", noun: str) -> None:
    from neurowire.evaluation import verdicts

    each = verdicts.verdicts_in(result, preparation, noun)
    show(*(verdict.lead for verdict in each), *verdicts.cautions(result))
    for name, verdict in zip(result["targets"], each, strict=True):
        if verdict.details:
            show("", *([f"{name}:"] if len(each) > 1 else []), *verdict.details)


def _show_table(listing: "Listing") -> None:
    show("", listing.title, *aligned([listing.headers, *listing.rows], right=()))
