import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neurowire.cli.arguments import AsJson, aligned, print_json
from neurowire.cli.data_options import READING, USING, taking
from neurowire.cli.terminal import show

if TYPE_CHECKING:
    from neurowire.data.review import Review
    from neurowire.data.tables.checks.review import TableReview


@taking(USING, READING)
def data(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A table, a folder or zip of pictures, or arrays.")],
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """Show how a file is read, and check its data."""
    from neurowire.data.choices import choices_from
    from neurowire.data.tables.checks.review import TableReview
    from neurowire.project.drafts import review_file

    review = review_file(path, choices_from(**options), guess_target=False)
    if as_json:
        print_json(review.summary())
        return
    show(
        f"{path}: {review.how_it_was_read()}",
        "",
        *(_columns(review) if isinstance(review, TableReview) else _classes(review.summary())),
    )
    show("", "Data check:", *checked(review) or ["  Nothing to report."])
    if not review.split:
        show("Add --target COLUMN to check for rare classes, and for columns that give the answer away.")


def _columns(review: "TableReview") -> list[str]:
    rows = [["Column", "Kind", "Role", "Missing", "Values"]] + [
        [name, column.kind, review.role(name), f"{column.gaps:,}", column.describe()]
        for name, column in review.listed_columns.items()
    ]
    return [*aligned(rows, right=[3]), *_skipped(review)]


def _classes(summary: dict[str, Any]) -> list[str]:
    rows = [
        [f"{one['name']}: {name}", f"{count:,}"]
        for one in summary["columns"]
        for name, count in zip(one.get("values", ()), one.get("counts", ()), strict=True)
    ]
    skipped = [f"  {one['file']}: {one['why']}" for one in summary["skipped"]]
    return [
        *aligned(rows[:60], right=[1]),
        *(["", "Skipped:"] if skipped else []),
        *skipped[:30],
        *(["  … --json lists the rest."] if len(skipped) > 30 else []),
    ]


def checked(review: "Review") -> list[str]:
    return [f"  - {finding.for_a_terminal}" for finding in review.findings]


def _skipped(review: "TableReview") -> Iterator[str]:
    runs = itertools.groupby(enumerate(review.table.cells.skipped), lambda one: (one[1].line - one[0], one[1].why))
    yield from (["", "Skipped:"] if review.table.cells.skipped else [])
    for count, ((_, why), run) in enumerate(runs):
        if count == 30:
            yield "  … --json lists the rest."
            return
        first, *others = (skipped.line for _, skipped in run)
        yield f"  lines {first:,} to {others[-1]:,}, each: {why}" if others else f"  line {first:,}: {why}"
