from typing import Annotated, Any

import typer

from neurowire.cli.arguments import AsJson, ProjectName, aligned, print_json, say
from neurowire.cli.commands.train import save_beside_any_change
from neurowire.errors import SettingError


def sweep(
    name: ProjectName,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B,...", help="A training setting, or BLOCK.OPTION, and its values."),
    ] = None,
    trials: Annotated[
        int | None, typer.Option(metavar="N", help="Try so many at random, and drop the poor ones early.")
    ] = None,
    improve: Annotated[bool, typer.Option("--improve", help="Search round the present settings.")] = False,
    seconds: Annotated[float | None, typer.Option(metavar="N", help="Stop after this long. 60 with --improve.")] = None,
    adopt: Annotated[bool, typer.Option("--adopt", help="Make the best trial the project's network.")] = False,
    scheduler: Annotated[
        str, typer.Option(metavar="ADDRESS", help="A Dask scheduler. The data goes to its workers.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Try other settings, and rank them on the validation rows. After Ctrl+C, the same command resumes."""
    from neurowire.project.file.writing import require_writable
    from neurowire.project.project import Project
    from neurowire.sweeps.rankings import of_trials
    from neurowire.sweeps.workers import LEAVING
    from neurowire.training.interrupts import exit_code, held_back

    pairs = [one.rpartition("=")[::2] for one in vary or ()]
    if improve == bool(pairs) or not all(name for name, _ in pairs) or len(dict(pairs)) < len(pairs):
        raise SettingError("Give either --improve, or --vary NAME=A,B once for each thing to vary.")
    project = Project.named(name)
    said = set[object]()
    if project.path:
        require_writable(project.path)
    else:
        say(f"{name} is an example, so nothing will be saved.")
    if scheduler:
        say(LEAVING.format(scheduler))

    def watch(tried: list[dict[str, Any]]) -> None:
        for one in (one for one in tried if (one["number"], one["status"]) not in said):
            said.add((one["number"], one["status"]))
            say(f"Trial {one['number']} {one['status']}: " + (one["error"] or f"{one['score'] or 0:.4f}"))

    with held_back(pass_on=False) as interrupted:
        try:
            project.sweep(
                None if improve else dict(pairs),
                trials=trials,
                seconds=seconds,
                scheduler=scheduler,
                watch=watch,
                stop=interrupted,
            )
            if adopt and not interrupted.is_set():
                project.adopt()
        finally:
            if project.path and said:
                saved = save_beside_any_change(project, project.path)
                adopted = " and adopted the best" if adopt and not interrupted.is_set() else ""
                say(f"Saved the trials{adopted} in {saved}.")
    assert project.runs.last_sweep
    if as_json:
        print_json(project.runs.last_sweep.summary())
    else:
        listing = of_trials(project.runs.last_sweep, project.model.preparation.targets)
        print(*aligned([listing.headers, *listing.rows], right=()), sep="\n")
    if interrupted.is_set():
        say("Stopped early." + (" The same command carries on." if project.path else ""))
        raise typer.Exit(exit_code(interrupted.number))
    if not project.runs.last_sweep.best:
        raise SettingError(f"Every trial failed. {project.runs.last_sweep.trials[0].error}")
