"""The form as one HTML file, which needs nothing else and asks for nothing."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import jinja2
from markupsafe import Markup

from neurowire.charts import colours
from neurowire.evaluation.listings import Listing
from neurowire.exchange.form import pushes
from neurowire.exchange.form.description import Plain
from neurowire.exchange.form.form import CaseForm

ARITHMETIC = "wording.js", "reading.js", "terms.js", "fields.js", "features.js", "program.js", "answers.js"
_COLOURS = "PAPER", "CANVAS", "LINE", "INK", "MUTED", "WIRE", "ACCENT", "FOR", "AGAINST"


@dataclass(frozen=True)
class AboutTheModel:
    title: str
    summary: str
    statements: Sequence[tuple[str, str]]  # its maker's own, each under a heading
    alert: str  # that must be seen before the form is used
    verdicts: Sequence[str]  # of its test
    scores: Sequence[Listing]
    cautions: Sequence[str]
    byline: str


def resource(name: str) -> str:
    return (files("neurowire_resources") / "form" / name).read_text("utf-8")


def _digest(text: str) -> str:
    """By which the page's policy allows its own script and style, and no others."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def page(form: CaseForm, description: Plain, about: AboutTheModel) -> bytes:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["digest"] = _digest
    environment.policies["json.dumps_kwargs"] = {"allow_nan": False, "separators": (",", ":")}
    palette = " ".join(f"--{name.lower()}: {getattr(colours, name)};" for name in _COLOURS)
    html = environment.from_string(resource("page.html")).render(
        about=about,
        fields=form.fields,
        description=description,
        too_wide=pushes.TOO_WIDE,
        style=Markup(f":root {{ {palette} }}\n{resource('page.css')}"),
        script=Markup("\n".join(['"use strict";', *map(resource, (*ARITHMETIC, "page.js"))])),
    )
    return html.encode(errors="replace")
