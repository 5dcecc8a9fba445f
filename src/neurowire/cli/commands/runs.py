from typing import Annotated

import typer

from neurowire.cli.arguments import AsJson, aligned, print_json, say


def runs(
    path: Annotated[str, typer.Argument(metavar="PROJECT", help="A .nwire file.")],
    restore: Annotated[str | None, typer.Option(metavar="RUN", help="Go back to a run, by its number or name.")] = None,
    pin: Annotated[str | None, typer.Option(metavar="RUN", help="Never drop this run to make room.")] = None,
    delete: Annotated[str | None, typer.Option(metavar="RUN", help="Delete a run.")] = None,
    as_json: AsJson = False,
) -> None:
    """List a project's training runs, the best first."""
    from neurowire.project.project import Project
    from neurowire.project.runs import between
    from neurowire.sweeps.rankings import ranked_runs, score_name, score_words

    project = Project.open(path)
    kept = project.runs
    targets = project.model.preparation.targets
    for run, act in ((restore, kept.restore), (pin, kept.pin), (delete, kept.delete)):
        if run:
            act(run)
    if restore or pin or delete:
        project.save(path)
        say(f"Saved {path}.")
    ranked = ranked_runs(kept.all)
    changes = [between(ranked[0], run) for run in ranked]
    if as_json:
        print_json(
            [
                run.label.model_dump() | {"current": run.label.id == kept.current, "differences": said}
                for run, said in zip(ranked, changes, strict=True)
            ]
        )
        return
    rows = [
        [
            str(run.label.id),
            run.name + (" (now)" if run.label.id == kept.current else "") + (" (pinned)" if run.label.pinned else ""),
            score_words(run.score, targets),
            "; ".join(said),
        ]
        for run, said in zip(ranked, changes, strict=True)
    ]
    print(
        *aligned([["", "Run", score_name(targets), "Unlike the best"], *rows], right=[2])
        if rows
        else ["It has not been trained yet."],
        sep="\n",
    )
