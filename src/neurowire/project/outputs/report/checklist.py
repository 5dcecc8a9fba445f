"""Where a report meets each topic of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378), and what it cannot know."""

from collections.abc import Collection
from typing import NamedTuple

from neurowire.evaluation.listings import Listing
from neurowire.exchange.report import ReportSection
from neurowire.project.purpose import Purpose

TITLE = "TRIPOD+AI checklist"
_INTRODUCTION = (
    "TRIPOD+AI is the guideline for reporting clinical prediction models (BMJ 2024;385:e078378). This table says where "
    "each of its items is answered here, and what only the author can add."
)


class Topic(NamedTuple):
    items: str
    name: str
    sections: tuple[str, ...] = ()  # the starts of their titles
    to_add: str = ""
    statement: str = ""  # of the `Purpose`, which it needs


TOPICS = [
    Topic("1, 2", "Title and abstract", ("Verdict",), "A title that names the population and the outcome"),
    Topic("3, 4", "Background and objectives", ("Purpose",), "Existing models, and known inequalities", "use"),
    Topic("5, 6", "Data and participants", ("Purpose", "Data"), "Any treatments received", "population"),
    Topic("7", "Data preparation", ("Data", "Method")),
    Topic("8", "Outcome", ("Purpose",), "Who assessed it, and any blinding", "outcome"),
    Topic("9", "Predictors", ("Data",), "Why they were chosen, and how and when they were measured"),
    Topic("10", "Sample size", ("Data", "Limitations"), "How it was arrived at"),
    Topic("11", "Missing data", ("Data", "Method"), "Why values are missing"),
    Topic("12", "Analytical methods", ("Network and training", "Method")),
    Topic("13", "Class imbalance", ("Method", "Network and training")),
    Topic("14", "Fairness", ("Subgroups",), "Any steps taken to make the model fair"),
    Topic("15", "Model output", ("Method", "Results"), "The reason for any threshold"),
    Topic("16", "Training versus evaluation", ("Data",)),
    Topic("17", "Ethical approval", (), "The approving body, and consent"),
    Topic("18", "Open science", (), "Funding, interests, protocol, registration, and access to the data and code"),
    Topic("19", "Patient and public involvement", (), "Any involvement, or that there was none"),
    Topic("20, 21", "Participants, and model development", ("Data",)),
    Topic("22", "Model specification", ("Coefficients", "Network and training"), "The project file, or an export"),
    Topic("23", "Model performance", ("Results", "Subgroups", "Cross-validation")),
    Topic("24", "Model updating", ("Updates",)),
    Topic("25", "Interpretation", ("Verdict", "Why"), "A comparison with other studies"),
    Topic("26", "Limitations", ("Limitations",), "Any that come from how the data was collected"),
    Topic("27", "Usability in current care", ("Method",), "The skill that users need, and the next steps"),
]


def section(titles: Collection[str], purpose: Purpose) -> ReportSection:
    """`titles` are those of the report's other sections."""
    rows = []
    for topic in TOPICS:
        present = [start for start in topic.sections if any(title.startswith(start) for title in titles)]
        to_add = topic.to_add
        if topic.statement and not getattr(purpose, topic.statement):
            to_add = f"The {str(Purpose.model_fields[topic.statement].title).lower()}. {to_add}"
        rows.append([topic.items, topic.name, "; ".join(present) or "–", to_add])
    listing = Listing("Its 27 items", ["Item", "Topic", "Where it is", "For the author to add"], rows)
    return ReportSection(TITLE, paragraphs=[_INTRODUCTION], listings=[listing])
