from pathlib import Path
from typing import Annotated, Any

import typer

from neurowire.cli.arguments import AsJson, print_json, say
from neurowire.cli.data import checked
from neurowire.cli.data_options import READING, USING, taking
from neurowire.errors import FileError, SettingError, reading


@taking(USING, READING)
def new(
    path: Annotated[Path, typer.Argument(metavar="PROJECT", help="The .nwire file to make.")],
    example: Annotated[str | None, typer.Option(metavar="NAME", help="An example to start from.")] = None,
    data: Annotated[Path | None, typer.Option(metavar="PATH", help="Your data, to build a network for.")] = None,
    include_data: Annotated[bool, typer.Option("--include-data", help="Keep your rows in the project.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """Make a project file, from an example or for your own data."""
    from neurowire.data.choices import choices_from
    from neurowire.project.drafts import review_file
    from neurowire.project.project import Project

    if (example is None) == (data is None):
        raise SettingError("Give either --example NAME or --data PATH.")
    if options and not data:
        raise SettingError(f"--{min(options).replace('_', '-')} goes with --data.")
    if path.exists() and not force:
        raise FileError(f"{path} already exists. Choose another name, or add --force to replace it.")
    if data and path.exists() and data.exists() and path.samefile(data):
        raise FileError(f"{path} is the data itself. Give the project another name.")
    about: dict[str, Any] = {"example": example}
    if data:
        review = review_file(data, choices_from(**options))
        with reading(data):
            project = Project.from_review(review, data.name, data)
        guess = "" if options.get("target") else " No --target was given, so that is a guess."
        say(f"{data}: {review.how_it_was_read()}.")
        say(f"It predicts {' and '.join(review.what_it_predicts())}; --kind overrules that.{guess}")
        say("\n".join([review.how_it_is_split(), *checked(review)]))
        about = review.summary() | {"targets": review.choices.targets}
    else:
        project = Project.from_example(example or "")
    project.save(path, include_data)
    say(f"Made {path}.")
    if as_json:
        print_json({"project": str(path)} | about)
