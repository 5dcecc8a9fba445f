import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neurowire.cli.arguments import AsJson, Download, ProjectName, print_json, say, showing_progress
from neurowire.cli.terminal import progress_bar
from neurowire.errors import BlowUpError, DataError, SettingError
from neurowire.training.interrupts import exit_code, held_back

if TYPE_CHECKING:
    from neurowire.project.project import Project
    from neurowire.training.callbacks.callback import Epoch
    from neurowire.training.loop import Trainer


def train(
    name: ProjectName,
    epochs: Annotated[int | None, typer.Option(help="Train exactly this many more epochs.")] = None,
    batch_size: Annotated[int | None, typer.Option(help="Examples in each step.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="How far each step moves the weights.")] = None,
    optimizer: Annotated[
        str | None, typer.Option(metavar="adam|adamw|rmsprop|sgd", help="The rule for each step.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes starting weights, order and dropout.")] = None,
    more: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Any other training setting.")
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Forget what has been learned first.")] = False,
    data: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Its data, if that has moved or it has none. Other rows need --restart."),
    ] = None,
    download: Download = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Save here instead of in PROJECT.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Let -o replace a file, or --data drop labels.")] = False,
    as_json: AsJson = False,
) -> None:
    """Train a project, and save what it learns. Ctrl+C stops, and keeps it."""
    from neurowire.project import pretrained
    from neurowire.project.examples import example
    from neurowire.project.file.overwriting import holds_something, require_new_project
    from neurowire.project.file.sources import Changed
    from neurowire.project.file.writing import free_name, replacing
    from neurowire.project.project import Project

    if bare := [one for one in more or () if "=" not in one]:
        raise SettingError(f"--set takes NAME=VALUE, and {bare[0]} has no value.")
    with showing_progress("Fetching"), pretrained.allowing(None, download):
        project = Project.named(name)
    if path := output or project.path:
        is_its_own = bool(project.path and path.exists() and path.samefile(project.path))
        require_new_project(path, [*project.rows.files, data], force or is_its_own)  # now, not after the training
        may_replace = force or holds_something(path)
    else:
        say(f"This is a trial: {name} is an example, so nothing will be saved. Add -o FILE.nwire to keep it.")
    if download and project.wanted_example and (published := example(project.wanted_example).download):
        with showing_progress("Fetching"):
            data = data or published.fetch()
    if data and not project.source:
        project = project.with_data(data)
    elif data:
        try:
            project.find_data(data)
        except Changed as error:
            if not restart:
                raise DataError(
                    f"{error} If it has new rows, `neurowire update` adds them and keeps the test rows apart. "
                    "To split it afresh and train from the start, add --restart."
                ) from None
            old = project
            project = project.with_new_data(data, drop_labels=force)
            if len(old.runs) and path and old.path and path.resolve() == old.path.resolve():
                with replacing(copy := free_name(path)) as file:
                    file.write(path.read_bytes())
                say(f"Its runs on the old rows are kept in {copy}.")
    if restart:
        project.restart()
    steps = project.progress.steps
    settings = {"batch_size": batch_size, "learning_rate": learning_rate, "optimizer": optimizer, "seed": seed}
    settings |= {name.replace("-", "_"): value for name, _, value in (one.partition("=") for one in more or ())}
    project.settings = project.settings.changed(
        **{name: value for name, value in settings.items() if value is not None}
    )
    with held_back(pass_on=False) as interrupted:
        try:
            with _reporting() as watch:
                run = project.train(
                    project.settings.epochs if epochs is None and "epochs" in settings else epochs, watch=watch
                )
        except BlowUpError:
            if path and (project.progress.steps > steps or not path.exists()):
                save_beside_any_change(project, path, may_replace)
            raise
        if path:
            path = save_beside_any_change(project, path, may_replace)
    stopped = project.progress.unfinished
    if project.settings.patience and project.progress.best_epoch and not stopped:
        say(f"Kept the weights of epoch {project.progress.best_epoch}, which did best on the validation rows.")
    if path:
        say(f"Stopped, and saved {path}. Train it again to carry on." if stopped else f"Saved {path}.")
    better = None if interrupted.is_set() else project.find_better_start()
    if better:
        say(f"{better.message} To start from those, add --restart --seed {better.seed}.")
    if as_json:
        about = {"epochs": len(run.loss), "finished": not stopped, "project": path and str(path)}
        print_json(vars(run) | about | ({"better_seed": better.seed} if better else {}))
    if interrupted.is_set():
        raise typer.Exit(exit_code(interrupted.number))


def save_beside_any_change(project: "Project", path: Path, may_replace: bool = True) -> Path:
    """Gives where it went: beside `path`, if something else has written that meanwhile."""
    from neurowire.project.file.overwriting import holds_something
    from neurowire.project.file.writing import free_name, in_use, is_in_use

    is_its_own = project.path and path.resolve() == project.path.resolve()
    if is_its_own and is_in_use(path):  # so there is no telling whether it has changed
        say(in_use(path))
        path = free_name(path)
    elif (is_its_own and project.file.changed_elsewhere) or (not may_replace and holds_something(path)):
        say(f"{path} was changed by something else meanwhile, so it is left as it is.")
        path = free_name(path)
    project.save(path, project.file.holds_data, overwrite=may_replace)
    return path


@contextlib.contextmanager
def _reporting() -> Iterator[Callable[["Trainer", "Epoch | None"], None]]:
    """A progress bar on a terminal, and a line for each epoch, or for about forty of them."""
    from neurowire.training.curves import describe

    with progress_bar("Training") as advance:

        def watch(trainer: "Trainer", epoch: "Epoch | None") -> None:
            done = trainer.state.progress
            epochs = trainer.state.model.settings.epochs
            advance(done.share_done(trainer.batches.rows, epochs))
            if epoch and (done.epoch % -(-epochs // 40) == 0 or done.epoch == epochs):
                scores = (
                    f", validation {describe(epoch.check.point, trainer.state.model.preparation.targets)}"
                    if epoch.check
                    else ""
                )
                say(f"Epoch {done.epoch} of {epochs}: loss {epoch.loss:.4g}{scores}")

        yield watch
