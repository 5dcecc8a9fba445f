"""Orange's headers: a line of names, one of types and one of roles, or a single line with flags such as cD#fate."""

import re
from collections.abc import Sequence

from neurowire.data.tables.files.headers import Row
from neurowire.data.tables.files.variables import Role, Variable

_SURE_TYPES = {"c", "continuous", "d", "discrete"}
_TYPES = _SURE_TYPES | {"s", "string", "text", "t", "time", "basket", ""}
_TARGET = {"c", "class"}
_IGNORED = {"m", "meta", "i", "ignore", "w", "weight"}
_FLAGGED = re.compile(r"([cimw][CDTS]?|[CDTS][cimw]?)#(\S.*)")


def header_depth(rows: Sequence[Row]) -> int:
    """How many lines Orange's header has, if one of several starts at the first of these. Otherwise 0."""
    if len(rows) < 3 or not _are_types(rows[1]):
        return 0
    depth = 3 if _are_roles(rows[2]) else 2
    recurring = sum(
        bool(cell) and any(row[place] == cell for row in rows[depth:]) for place, cell in enumerate(rows[1])
    )
    is_whole = depth == 3 or all(cell in _TYPES - {""} for name, cell in zip(*rows[:2], strict=True) if name)
    return depth if is_whole and 2 * recurring < sum(map(bool, rows[1])) else 0


def variables_in(header: Sequence[Row]) -> list[Variable] | None:
    """One for each column, or None if it is not Orange's header."""
    if len(header) == 1:
        return _of_one_line(header[0])
    if len(header) not in (2, 3) or not _are_types(header[1]) or not all(map(_are_roles, header[2:])):
        return None
    roles = header[2] if len(header) == 3 else [""] * len(header[0])
    return [
        _variable(name, kind in ("d", "discrete") or kind not in _TYPES, set(_words(flags)))
        for name, kind, flags in zip(header[0], header[1], roles, strict=True)
    ]


def _are_types(row: Row) -> bool:
    """A category's type may also be the list of its values, with spaces between them."""
    return bool(_SURE_TYPES.intersection(row)) and all(cell in _TYPES or " " in cell for cell in row)


def _are_roles(row: Row) -> bool:
    return all(word in _TARGET | _IGNORED or "=" in word for cell in row for word in _words(cell))


def _words(cell: str) -> list[str]:
    return cell.replace("\\ ", "_").split()


def _of_one_line(names: Row) -> list[Variable] | None:
    """One flag alone may be part of a name, such as C#, unless it gives a role."""
    matches = [_FLAGGED.fullmatch(name) for name in names]
    flags = [match[1] for match in matches if match]
    if len(flags) < 2 and not any(one != one.upper() for one in flags):
        return None
    return [
        _variable(match[2], "D" in match[1], set(match[1])) if match else Variable(name)
        for name, match in zip(names, matches, strict=True)
    ]


def _variable(name: str, is_discrete: bool, flags: set[str]) -> Variable:
    role: Role | None = "target" if flags & _TARGET else "ignored" if flags & _IGNORED else None
    return Variable(name, kind="category" if is_discrete else None, role=role)
