from pathlib import Path
from typing import Annotated, Any

import typer

from neurowire.cli.arguments import AsJson, ProjectName, print_json, say, show_listing, showing_progress
from neurowire.cli.commands.train import save_beside_any_change
from neurowire.cli.data_options import READING, SCORING, taking
from neurowire.cli.terminal import show
from neurowire.errors import SettingError

Replace = Annotated[bool, typer.Option("--force", help="Let -o replace a file.")]


@taking(READING, SCORING)
def update(
    name: ProjectName,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A longer copy of its data, or a file of more rows.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Save the new model here, and not beside PROJECT.")
    ] = None,
    force: Replace = False,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """Train a new model with new rows, and compare it with the old one, which is not changed."""
    from neurowire.project.file.overwriting import require_new_project
    from neurowire.project.file.writing import unused_name
    from neurowire.project.project import Project

    old = Project.named(name)
    if output and old.path and output.exists() and output.samefile(old.path):
        raise SettingError("-o names the old project, which an update never replaces. Give the new one another name.")
    output = output or unused_name(Path(name).with_name(f"{Path(name).stem.partition('-updated')[0]}-updated.nwire"))
    require_new_project(output, [*old.rows.files, path], force)  # now, not after the training
    with showing_progress("Updating"):
        done = old.update(path, **options)
    output = save_beside_any_change(done.project, output, may_replace=force)
    if as_json:
        print_json(done.summary() | {"project": str(output)})
    else:
        show(done.entry.verdict, *done.details())
        for comparison in done.comparisons.values():
            show_listing(comparison.listing())
    say(f"Saved the new model as {output}. The old one is still in {name}. Use whichever you prefer.")


def final(
    name: ProjectName,
    drop: Annotated[bool, typer.Option("--drop", help="Delete it, and predict with the tested model again.")] = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Save here instead of in PROJECT.")] = None,
    force: Replace = False,
    as_json: AsJson = False,
) -> None:
    """Test a trained model, and then train a final one on all of the rows, which predicts from then on."""
    from neurowire.project.file.overwriting import require_new_project
    from neurowire.project.project import Project

    project = Project.open(name)
    path = output or Path(name)
    is_its_own = path.exists() and path.samefile(name)
    require_new_project(path, project.rows.files, force or is_its_own)
    if drop:
        project.record.drop_final()
    else:
        with showing_progress("Training on all of the rows"):
            project.train_final()
    path = save_beside_any_change(project, path, force or is_its_own)
    note = project.record.history.final
    test = None if drop else project.evaluator.test_result()
    if as_json:
        about = {"project": str(path), "predicts": "final" if note else "tested", "rows": note and note.rows}
        print_json(about | {"tested": test and test.summary(project.settings.decisions)})
    else:
        show(*(test.sentences if test else ()), project.record.whose_figures or "The tested model predicts again.")
    say(f"Saved {path}.")
