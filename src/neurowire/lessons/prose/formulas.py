r"""Simple formulas, as rich text: x_1, x^{2}, \frac{a}{b}, and a few symbols by their names in LaTeX."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from neurowire.lessons.spelling import require_among

SYMBOLS = {
    "times": "×",
    "div": "÷",
    "cdot": "·",
    "approx": "≈",
    "le": "≤",
    "ge": "≥",
    "sum": "Σ",
    "sqrt": "√",
    "Delta": "Δ",
    "to": "→",
}
_TOKEN = re.compile(r"\\[A-Za-z]+|\d+(?:\.\d+)?|.", re.S)
_SCRIPTS = {"_": "sub", "^": "sup"}
_DEEPEST = 10


@dataclass(frozen=True)
class _Fraction:
    above: str
    below: str

    def __str__(self) -> str:
        """On one line."""
        return " / ".join(
            f"({part})" if re.search(r"[\s+−×/]", _bare(part)) else part for part in (self.above, self.below)
        )


def _bare(rich: str) -> str:
    return re.sub(r"<[^>]*>", "", rich).strip()


def _parts(tokens: Iterator[str], depth: int) -> list[str | _Fraction]:
    """Up to the brace that closes this group."""
    if depth > _DEEPEST:
        raise ValueError("A formula has too many braces inside one another.")
    parts: list[str | _Fraction] = []
    for token in tokens:
        if token == "}":
            if not depth:
                raise ValueError('A formula has a "}" with no "{".')
            return parts
        if token in _SCRIPTS:
            parts.append(f"<{_SCRIPTS[token]}>{_argument(tokens, depth)}</{_SCRIPTS[token]}>")
        elif token == r"\frac":
            parts.append(_Fraction(_argument(tokens, depth), _argument(tokens, depth)))
        elif token != r"\text":  # whose group needs nothing more, as formulas are set upright
            parts.append(_single(token, tokens, depth))
    if depth:
        raise ValueError('A formula has a "{" with no "}".')
    return parts


def _argument(tokens: Iterator[str], depth: int) -> str:
    token = next(tokens, "}")
    if token == "}":
        raise ValueError(r'In a formula, "^", "_" or "\frac" has nothing after it.')
    return _single(token, tokens, depth)


def _single(token: str, tokens: Iterator[str], depth: int) -> str:
    if token == "{":
        return "".join(map(str, _parts(tokens, depth + 1)))
    if token.startswith("\\") and len(token) > 1:
        require_among("symbol for formulas called", token[1:], SYMBOLS)
        return SYMBOLS[token[1:]]
    return html.escape(token.replace("-", "−"))


def inline(formula: str) -> str:
    """Raises ValueError."""
    return "".join(map(str, _parts(iter(_TOKEN.findall(formula)), 0)))


def on_its_own_line(formula: str) -> str:
    """A fraction is stacked, in a table, since Qt's rich text has no other way."""
    parts = _parts(iter(_TOKEN.findall(formula.strip())), 0)
    fractions = [part for part in parts if isinstance(part, _Fraction)]
    if not fractions:
        return f'<p align="center">{"".join(map(str, parts))}</p>'
    beside = '<td rowspan="2" valign="middle">'
    upper = "".join(
        f'</td><td align="center" style="border-bottom: 1px solid gray">{part.above}</td>{beside}'
        if isinstance(part, _Fraction)
        else part
        for part in parts
    )
    lower = "".join(f'<td align="center">{fraction.below}</td>' for fraction in fractions)
    rows = f"<tr>{beside}{upper}</td></tr><tr>{lower}</tr>"
    return f'<table align="center" cellpadding="2" style="border-collapse: collapse">{rows}</table>'
