"""The data check's findings about how a table was read, and about its targets, in plain words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from neurowire.data.choices import Choices, Kind
from neurowire.data.findings import Finding, Fix, for_column, setting
from neurowire.data.tables.checks import whole_file
from neurowire.data.tables.columns import categories, numbers
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.files.layout import Cells
from neurowire.data.tables.table import Table
from neurowire.wording import counted, date_text, listed, number_text


def of_the_layout(cells: Cells, asked: Choices) -> Iterator[Finding]:
    yield from whole_file.of_the_file(cells, asked)
    if cells.sections:
        parts = {f"Lines {s.lines[0]:,} to {s.lines[1]:,}": s for s in cells.sections}
        told = "; ".join(
            f'{name.lower()} ({counted(s.rows, "row")}, from "{s.start[:20]}")' for name, s in parts.items()
        )
        chosen = f" Lines {asked.lines[0]:,} to {asked.lines[1]:,} are read." if asked.lines else " Choose one."
        fixes = {name: setting(lines=s.lines, header=None) for name, s in parts.items() if s.lines != asked.lines}
        option = " or ".join("--lines {}-{}".format(*s.lines) for s in cells.sections)
        message = f"The file has {len(parts)} tables, one under another: {told}.{chosen}"
        yield Finding(
            "ambiguous",
            None,
            message,
            fixes,
            option,
            bool(asked.lines),
            blocks=not asked.lines,
            discreet=f"The file has {len(parts)} tables.{chosen}",
        )
    if faulty := [one for one in cells.skipped if one.cells]:
        message = (
            f"{counted(len(faulty), 'line')} in the table could not be read. "
            f"At line {faulty[0].line:,}, {faulty[0].why}."
        )
        yield Finding("skipped-lines", None, message)
    if len(cells.short):
        message = f"Line {cells.short[0]:,} ends early" + (
            f", as do {len(cells.short) - 1:,} more" if len(cells.short) > 1 else ""
        )
        yield Finding("short-lines", None, f"{message}. The last cells are taken as missing.")


def of_the_values(column: TableColumn, table: Table, choices: Choices, is_used: bool) -> Iterator[Finding]:
    if column.doubt:
        yield replace(in_doubt(column.name, column.kind, column.doubt), blocks=is_used)
    if is_used and (alike := categories.common_variants(column.variants)):
        yield from _of_variants(column, alike)
    if len(column.strays):
        yield _strays(column, table, choices)


def in_doubt(name: str, kind: Kind, example: str) -> Finding:
    """The question to ask when a date or a number can be read in two ways. Its answer is for such columns alone."""
    if kind == "date":
        message = f'In "{name}", {example} may have the day or the month first, and the column does not show which.'
        fixes = {"Day first": setting(usual_day_first=True), "Month first": setting(usual_day_first=False)}
        option = "--day-first or --month-first"
    else:
        message = (
            f'In "{name}", the mark in {example} may be for decimals or for thousands, and the column does not show '
            "which."
        )
        fixes = {
            "1.5 is one and a half": setting(usual_decimal="."),
            "1,5 is one and a half": setting(usual_decimal=","),
        }
        option = "--decimal . or --decimal ,"
    return Finding(
        "ambiguous", name, message, fixes, option, blocks=True, discreet=f'"{name}" could be read in two ways.'
    )


def _of_variants(column: TableColumn, alike: list[list[str]]) -> Iterator[Finding]:
    name = column.name
    spellings = min(alike, key=lambda spellings: len(spellings[0]))
    if column.is_exact:
        message = f'In "{name}", {listed(spellings)} are read as different codes.'
        fixes = {"They are the same": for_column(name, exact=False)}
        discreet = f'In "{name}", codes that differ only in case or spacing are kept apart.'
        yield Finding("spellings", name, message, fixes, is_handled=True, discreet=discreet)
    elif not spellings[0].isalpha() or len(spellings[0]) <= 3:
        message = f'In "{name}", {listed(spellings)} are read as one value.'
        fixes = {"They are different codes": for_column(name, exact=True)}
        discreet = f'In "{name}", values that differ only in case or spacing are read as one.'
        yield Finding("spellings", name, message, fixes, f'--exact "{name}" keeps them apart', True, discreet=discreet)


def _strays(column: TableColumn, table: Table, choices: Choices) -> Finding:
    name = column.name
    strays = column.strays
    texts = Counter(column.text(row) for row in strays[:2000])
    others = f", and nor are {counted(len(strays) - 1, 'more cell')}" if len(strays) > 1 else ""
    message = (
        f'Line {table.cells.lines[strays[0]]:,}, column "{name}": '
        f'"{column.text(strays[0])[:40]}" is not a {column.kind}'
        f"{others}. {'They are' if others else 'It is'} treated as missing."
    )
    limits = {text: float(match[1].replace(",", ".")) for text in texts if (match := numbers.CENSORED.fullmatch(text))}
    fixes: dict[str, Fix] = {}
    if limits and column.kind == "number":
        text, limit = next(iter(limits.items()))
        words = f'Read "{text}" as {limit:g}' + (", and so on" if len(limits) > 1 else "")
        fixes[words] = for_column(name, instead=choices.column(name).instead | limits)
    fixes["Read the column as categories"] = for_column(name, kind="category")
    example = next(iter(limits or texts))[:20]
    option = f'--replace "{name}:{example}=NUMBER"' if column.kind == "number" else ""
    discreet = f'"{name}" has {counted(len(strays), "cell")} of stray text, treated as missing.'
    return Finding("stray-text", name, message, fixes, option, discreet=discreet)


def of_missing_codes(column: TableColumn, possible: tuple[float, ...]) -> Iterator[Finding]:
    name = column.name
    if column.coded:
        codes = " or ".join(
            date_text(code) if column.kind == "date" else number_text(code, digits=9) for code in column.coded
        )
        count = sum(column.coded.values())
        message = f'In "{name}", {codes} is not a real value, so it is read as missing ({counted(count, "row")}).'
        fixes = {"It is a real value": for_column(name, missing_codes=())}
        discreet = f'"{name}" has a code for missing, which is read so ({counted(count, "row")}).'
        option = f'--missing "{name}=" keeps it'
        yield Finding("missing-code", name, message, fixes, option, is_handled=True, discreet=discreet)
    for code in set(possible) - set(column.coded):
        count = int(np.count_nonzero(column.holds(code)))
        words = number_text(code, digits=9)
        message = (
            f'In "{name}", {words} is unlike the other values, and may stand for missing ({counted(count, "row")}).'
        )
        fixes = {"Read it as missing": for_column(name, missing_codes=(*column.coded, code))}
        discreet = (
            f'"{name}" has a value that is unlike the others, and may stand for missing ({counted(count, "row")}).'
        )
        yield Finding("missing-code", name, message, fixes, f'--missing "{name}={code:g}"', discreet=discreet)
