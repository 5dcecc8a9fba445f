import contextlib
from pathlib import Path
from typing import Annotated, Any

import typer

from neurowire.cli.arguments import AsJson, Download, WeightsFolder, print_json, say, showing_progress
from neurowire.cli.commands.data import checked
from neurowire.cli.data_options import READING, USING, taking
from neurowire.errors import SettingError, reading


@taking(USING, READING)
def new(
    path: Annotated[Path, typer.Argument(metavar="PROJECT", help="The .nwire file to make.")],
    example: Annotated[str | None, typer.Option(metavar="NAME", help="An example to start from.")] = None,
    data: Annotated[Path | None, typer.Option(metavar="PATH", help="Your data, to build a network for.")] = None,
    onnx: Annotated[Path | None, typer.Option(metavar="FILE", help="A trained network to import.")] = None,
    weights: WeightsFolder = None,
    download: Download = False,
    include_data: Annotated[bool, typer.Option("--include-data", help="Keep your rows in the project.")] = False,
    include_weights: Annotated[
        bool,
        typer.Option("--include-weights/--leave-out-weights", help="Whether the file holds pretrained weights."),
    ] = True,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """Make a project file, from an example, for your own data, or from an ONNX file."""
    from neurowire.data.choices import choices_from
    from neurowire.project import pretrained
    from neurowire.project.drafts import review_file
    from neurowire.project.file.overwriting import require_new_project
    from neurowire.project.project import Project

    if not (example or data or onnx) or (example and onnx):
        raise SettingError("Give either --example NAME, --data PATH or --onnx FILE.")
    if not example:
        options = pretrained.with_weights(options, weights)
    if options and (example or not data):
        raise SettingError(f"--{min(options).replace('_', '-')} goes with --data.")
    require_new_project(path, [data, onnx, weights], force)
    about: dict[str, Any] = {"example": example}
    if onnx:
        project = Project.from_onnx(onnx)
        project = project.with_data(data, **options) if data else project
    elif data and not example:
        from neurowire.data.tables.checks.review import TableReview

        with showing_progress("Reading"):
            review = review_file(data, choices_from(**options))
        with (
            showing_progress("Building"),
            contextlib.nullcontext() if review.split and not review.blocker else reading(data),
        ):
            project = Project.from_review(review, data.resolve().name, data, weights=weights)
        is_a_guess = isinstance(review, TableReview) and not options.get("target") and not review.declares_its_targets
        guess = " No --target was given, so that is a guess." if is_a_guess else ""
        say(f"{data}: {review.how_it_was_read()}.")
        how = "; --kind overrules that" if isinstance(review, TableReview) and not review.choices.duration else ""
        say(f"It predicts {' and '.join(review.what_it_predicts())}{how}.{guess}")
        say(review.how_it_is_split(), *checked(review))
        about = review.summary() | {"targets": review.choices.targets}
    else:
        with showing_progress("Fetching"):
            project = Project.from_example(example or "", data, download, weights)
    project.save(path, include_data, overwrite=force, include_weights=include_weights)
    say(f"Made {path}.")
    if as_json:
        print_json({"project": str(path)} | about)


def weights(
    path: Annotated[Path, typer.Argument(metavar="PROJECT", help="A .nwire file.")],
    include: Annotated[
        bool | None,
        typer.Option("--include/--leave-out", help="Save it again, with or without its unchanged pretrained weights."),
    ] = None,
    weights: WeightsFolder = None,
    download: Download = False,
    as_json: AsJson = False,
) -> None:
    """Find the pretrained weights that a project left out, or choose whether its file holds them."""
    from neurowire.project import pretrained
    from neurowire.project.project import Project

    with showing_progress("Fetching"):
        project = Project.open(path, weights, download)
    models = pretrained.models_in(project.network)
    if include is not None:
        project.save(path, include_weights=include)
    holds_weights = project.file.holds_weights
    if not models:
        say(f"{path} has no pretrained blocks.")
    for model in models:
        where = "in the file" if holds_weights else "left out of the file, and are on this computer"
        say(f"{path} uses {model.title} ({model.repository}). Its weights are {where}.")
    if as_json:
        print_json({"project": str(path), "models": [model.repository for model in models], "included": holds_weights})
