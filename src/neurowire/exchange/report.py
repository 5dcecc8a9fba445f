"""A report as one HTML page that needs nothing else. It is plain enough for Qt to print as a PDF too."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

import jinja2
from markupsafe import Markup
from PIL import Image

from neurowire.arrays import Array
from neurowire.charts import colours
from neurowire.charts.chart import Chart
from neurowire.charts.svg import Drawing
from neurowire.evaluation.listings import Listing


@dataclass
class ReportSection:
    title: str
    lead: str = ""  # stands out
    paragraphs: list[str] = field(default_factory=list)
    points: list[str] = field(default_factory=list)
    diagram: str = ""  # SVG
    listings: list[Listing] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    pictures: list[tuple[Array, str]] = field(default_factory=list)  # RGB bytes, and a caption


@dataclass(frozen=True)
class Report:
    title: str
    byline: str
    warning: str
    sections: Sequence[ReportSection]

    def html(self, figure: Callable[[str], str] = str) -> str:
        """`figure` gives the HTML for an SVG."""
        template = (files("neurowire_resources") / "report.html").read_text("utf-8")
        return (
            jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
            .from_string(template)
            .render(
                report=self,
                colours=colours,
                figure=lambda drawn: Markup(figure(drawn)),
                drawn=lambda chart: Drawing(chart, 330, max(210, 50 + 20 * len(chart.names))).titled_svg(),
                png=_png,
            )
        )


def _png(pixels: Array) -> str:
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
