import io
import unicodedata
from collections import Counter
from html.parser import HTMLParser

import pytest
from outputs import write_project
from pypdf import PdfReader

from neurowire.evaluation.listings import Listing
from neurowire.exchange.report import Report, ReportSection
from neurowire.gui.actions.saving_plots import as_pdf
from neurowire.project.outputs import reporting


def squeezed(text):
    """Lines break in other places, and a font may join "fi" into one letter."""
    return "".join(unicodedata.normalize("NFKC", text).split())


class Texts(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.counts = Counter()
        self.feed(page.partition("<body>")[2])

    def handle_data(self, data):
        self.counts[squeezed(data)] += 1


def lost(report):
    printed = squeezed("".join(page.extract_text() for page in PdfReader(io.BytesIO(as_pdf(report))).pages))
    return [text for text, count in Texts(report.html()).counts.items() if printed.count(text) < count]


@pytest.mark.parametrize(("sections", "rows"), [(1, 0), (6, 11), (12, 3), (10, 17), (4, 70)])
def test_the_pdf_has_all_of_the_htmls_text_at_any_length(themed, sections, rows):
    parts = [
        ReportSection(
            f"Section {n}",
            paragraphs=[f"Paragraph {n}."],
            points=[f"Finding {n}."],
            listings=[Listing(f"Table {n}", ["Name", "Value"], [[f"r{n}x{row}", "1"] for row in range(rows)])],
        )
        for n in range(sections)
    ]
    assert lost(Report("Title", "Byline", "Warning", parts)) == []


@pytest.mark.parametrize("rows", [3, 5, 8])
def test_a_short_table_stays_on_one_page_with_its_title(themed, rows):
    tables = [
        Listing(f"Table {n}.", ["Name", "Value"], [[f"r{n}x{row}", "1"] for row in range(rows)]) for n in range(20)
    ]
    report = Report("Title", "Byline", "", [ReportSection("Section", listings=tables)])
    pages = [squeezed(page.extract_text()) for page in PdfReader(io.BytesIO(as_pdf(report))).pages]
    assert len(pages) > 2
    for n in range(len(tables)):
        assert any(f"Table{n}." in page and f"r{n}x{rows - 1}" in page for page in pages)


def test_the_pdf_of_a_project_has_the_words_in_its_figures_too(themed, tmp_path):
    project = write_project(tmp_path)
    assert lost(reporting.gather(project, project.evaluator.on_test_rows(), include_rows=True)) == []
