"""A lesson's text: Markdown with formulas and live facts, made into rich text that can fetch and run nothing."""

import functools
import html
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated
from urllib.parse import unquote

from pydantic import AfterValidator, Field

from neurowire.lessons import facts, glossary
from neurowire.lessons.prose import formulas, line_breaks
from neurowire.wording import number_text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

LONGEST = 10_000
GLOSSARY_LINK = "glossary:"
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
UNKNOWN = "…"  # in place of a fact that is not known yet
_QUOTE = re.compile(r"\{\{\s*(?P<name>[^{}]+?)\s*(?::(?P<style>%|\d|\d%))?\}\}")
# A price is no formula: the "$" that ends one follows no space, and comes before no digit.
_FORMULA = re.compile(r"\$\$(?P<block>[^$]+)\$\$|\$(?P<inline>[^$\s](?:[^$]*[^$\s])?)\$(?!\d)")
# Markdown wants a name that has spaces to be between < and >.
_PICTURE = re.compile(r'(?P<words>!\[[^\[\]]*\])\( *(?P<name>[^<>"\[\]\n]{1,300}?\.[A-Za-z]{3,4}) *\)')
_SWALLOWED_BACKSLASH = re.compile("\t(imes|o|ext)(?![a-z])|\frac")  # which TOML has read as a tab or a form feed


def _read_quote_or_formula(state: "StateInline", silent: bool) -> bool:
    for kind, pattern in (("quote", _QUOTE), ("formula", _FORMULA)):
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push(kind, "", 0).content = found[0]
            state.pos = found.end()
            return True
    return False


@functools.cache
def _parser() -> "MarkdownIt":
    """It starts from no rules at all, so HTML and links stay text."""
    from markdown_it import MarkdownIt  # not until a lesson's text is read, so that the window opens sooner

    parser = MarkdownIt("zero").enable(["emphasis", "list", "image", "escape", "newline", "backticks"])
    parser.inline.ruler.before("escape", "quote_or_formula", _read_quote_or_formula)
    return parser


@functools.lru_cache(2000)
def _tokens(markdown: str) -> tuple["Token", ...]:
    def flattened() -> Iterator["Token"]:
        for token in _parser().parse(_PICTURE.sub(r"\g<words>(<\g<name>>)", markdown)):
            yield from token.children or () if token.type == "inline" else [token]

    return tuple(flattened())


def quoted_facts(markdown: str) -> list[str]:
    return [found["name"] for found in _QUOTE.finditer(markdown)]


def _picture_name(token: "Token") -> str:
    return unquote(str(token.attrs["src"]))


def pictures(markdown: str) -> list[str]:
    return [_picture_name(token) for token in _tokens(markdown) if token.type == "image"] if "![" in markdown else []


def require_inside(name: str) -> str:
    """A lesson names only files in its own folder, or below it. Raises ValueError."""
    if re.search(r"[\\:\x00-\x1f]", name) or any(not part.strip(". ") for part in name.split("/")):
        raise ValueError(f'"{name}" must be a file in the lesson\'s own folder, written like "pictures/heart.png".')
    return name


def _checked(markdown: str) -> str:
    for name in quoted_facts(markdown):
        facts.named(name)
    for name in pictures(markdown):
        if not require_inside(name).lower().endswith(PICTURE_SUFFIXES):
            raise ValueError(f'The picture "{name}" must be a PNG or JPEG file.')
    if "$" in markdown:
        if _SWALLOWED_BACKSLASH.search(markdown):
            raise ValueError("A formula has lost a backslash. Put that text between single quotes, or type it twice.")
        rich(markdown, marks_terms=False)
    return markdown


Markdown = Annotated[str, Field(max_length=LONGEST), AfterValidator(_checked)]


def _quoted(found: re.Match[str], now: facts.Situation | None) -> str:
    value = facts.look_up(found["name"], now) if now else None
    style = found["style"] or ""
    if isinstance(value, set):
        return ", ".join(sorted(value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float):
        return UNKNOWN if value is None else str(value)
    if not style:
        return f"{value:,}" if isinstance(value, int) else number_text(round(value, 6), digits=3) or UNKNOWN
    decimals = int(style.removesuffix("%") or 0)
    return f"{value:z,.{decimals}{'%' if style.endswith('%') else 'f'}}".replace("-", "−")


def _formula(source: str, now: facts.Situation | None) -> str:
    def as_a_group(found: re.Match[str]) -> str:
        return "{" + re.sub(r"[{}\\^_]", " ", _quoted(found, now)) + "}"

    formula = _QUOTE.sub(as_a_group, source.strip("$"))
    return formulas.on_its_own_line(formula) if source.startswith("$$") else formulas.inline(formula)


def _with_terms_marked(words: str, marked: set[str]) -> str:
    pieces = []
    for piece, term in glossary.pieces(words):
        if term and term not in marked:
            marked.add(term)
            pieces.append(f'<a href="{GLOSSARY_LINK}{html.escape(term)}">{html.escape(piece)}</a>')
        else:
            pieces.append(html.escape(piece))
    return "".join(pieces)


def rich(markdown: str, now: facts.Situation | None = None, marks_terms: bool = True) -> str:
    """HTML for Qt. The first use of each glossary word links to "glossary:WORD", and a picture's source is its name."""
    marked: set[str] = set()
    pieces = []
    for token in _tokens(markdown):
        match token.type:
            case "text":
                words = line_breaks.in_words(token.content)
                pieces.append(_with_terms_marked(words, marked) if marks_terms else html.escape(words))
            case "quote":
                pieces.append(html.escape(_QUOTE.sub(lambda found: _quoted(found, now), token.content)))
            case "formula":
                pieces.append(_formula(token.content, now))
            case "image":
                pieces.append(f'<img src="{html.escape(_picture_name(token))}" alt="{html.escape(token.content)}">')
            case "code_inline":
                pieces.append(f"<code>{html.escape(token.content)}</code>")
            case "softbreak":
                pieces.append(" ")
            case _ if not token.hidden:
                start = f' start="{int(token.attrs["start"])}"' if "start" in token.attrs else ""
                pieces.append(f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}{start}>")
    # A formula on its own line is a paragraph or a table already.
    return re.sub(r"<p>(<(p|table) align=(?:(?!</\2>).)*</\2>)</p>", r"\1", "".join(pieces), flags=re.S)


def with_facts_named(markdown: str) -> str:
    """Plain, and the same whatever the network is like: "It is [bias A]"."""
    return plain(_QUOTE.sub(r"[\g<name>]", markdown))


def plain(markdown: str, now: facts.Situation | None = None) -> str:
    """On one line, for a button, a table's cell or a screen reader."""
    marked_up = rich(markdown.replace("$$", "$"), now, marks_terms=False).replace("<sup>", "^")
    spaced = re.sub(r"</(p|li)>|<br>", " ", re.sub(r'<img [^>]*alt="([^"]*)">', r"\1", marked_up))
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", spaced)).split())
