"""What goes into a project's report. Nothing in it is one row's, unless that is asked for."""

from collections.abc import Iterator, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from neurowire import waiting
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import RunningText, TextRows
from neurowire.data.review import Review
from neurowire.data.targets import Target
from neurowire.errors import FileError
from neurowire.evaluation import listings, result_charts, score_words, subgroups, verdicts
from neurowire.evaluation.assessment import Assessment
from neurowire.evaluation.kinds import charts_of_rows, evaluation_of
from neurowire.evaluation.listings import Listing
from neurowire.evaluation.predictions import Predictions
from neurowire.exchange.diagram import diagram
from neurowire.exchange.report import Report, ReportSection
from neurowire.explain import attribution, grad_cam, words
from neurowire.explain.kinds import explanations_of
from neurowire.model.generation import USUAL_TEMPERATURE, TextWriter
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.network.options import choice_label
from neurowire.project.file.overwriting import Destination
from neurowire.project.outputs import disclosure
from neurowire.project.roles import Reportable
from neurowire.wording import counted, number_text, shape_text

MOST_GROUPINGS = 6
MOST_ROWS = 24
WARNING = (
    "This is not a validated medical device. Its sensitivity, specificity and predictive values describe these test "
    "rows only, and must not guide anyone’s care without independent clinical validation."
)
_HOW_TO_READ = (
    "In the calibration plot, each dot is a group of rows of like risk, with a line for its 95% interval. The decision "
    "curve shows where acting on the network does more good than flagging everyone, or nobody (the line at 0)."
)
_METHOD = [
    "The network and the simple models learned from the training rows alone. The validation rows may have guided "
    "their settings and any threshold. Scores are on other rows, which were held out.",
    "A network has learned to predict a class if the 95% interval of its AUC is above 0.5, or its chances beat "
    "constant ones. It has learned to predict a "
    "number if it errs less than the mean, and also errs less than the median or ranks the rows rightly. "
    "It is better than a simple model if a paired t-test on the same "
    "rows gives p < 0.05, on the Brier score for classes and on the absolute error for numbers.",
    "Intervals are 95%: Wilson’s for shares, Wilson’s with DeLong’s standard error for the AUC, and Student’s for the "
    "rest. They allow for rows that share a subject, and for errors that follow each other in time. They do not cover "
    "how the result would change with another seed, or in another population.",
    "What matters to a network is not shown to be a cause.",
]
_METHOD_FOR_TEXT = [
    "The network and the two simple models learned from the start of the text. The part after that may have guided the "
    "settings. Scores are on the end of the text, which was held out. Each token there is predicted from those "
    "before it.",
    "Surprise is the log loss: minus the natural logarithm of the chance that a model gave the real token, for each "
    "character. One simple model knows only how common each token is. The other knows how often it follows each other.",
    "The network is better than a simple model if a paired t-test gives p < 0.05. That test and the 95% intervals "
    "allow for neighbouring tokens being alike. They do not cover another seed, or another kind of text.",
]
_TELLING_WORDS = 6  # for each class
_SAMPLE_LENGTH = 400  # tokens


def gather(
    project: Reportable,
    found: Assessment,
    include_rows: bool,
    folds: dict[str, Any] | None = None,
    other: str | None = None,
) -> Report:
    """`other` names the file that was scored, if it was not the test rows."""
    data = project.require_data("report")
    summary = found.summary()
    preparation = project.model.preparation
    each = verdicts.verdicts_in(summary, preparation, data.noun if other else data.test_noun)
    untrained = ["This network has not been trained."] if not project.model.has_learned else []
    source = [f"These results are for {other}."] if other else []
    leads = " ".join(verdict.lead for verdict in each)
    details = [sentence for verdict in each for sentence in verdict.details] if len(each) == 1 else []
    sections = [ReportSection("Verdict", leads, [*untrained, *source, *verdicts.cautions(summary)], details)]
    if len(each) > 1:
        sections += [
            ReportSection(f"Verdict on {name}", points=verdict.details)
            for name, verdict in zip(summary["targets"], each, strict=True)
        ]
    for count, (name, result) in enumerate(found.results.items()):
        with waiting.stage(0.7 * count / len(found.results), 0.7 * (count + 1) / len(found.results)):
            sections += _of_a_target(project, data, result.network, summary["targets"][name], include_rows, not other)
        if folds:
            sections.append(_of_the_folds(folds, result.network.target, data.noun))
    is_text = isinstance(preparation, RunningText)
    if is_text and include_rows:  # since it may recite the text
        sample = TextWriter(project.model).write("", _SAMPLE_LENGTH, USUAL_TEMPERATURE, seed=0)
        sections.append(ReportSection("A sample of its writing", paragraphs=list(filter(None, sample.splitlines()))))
    with waiting.stage(0.7, 1):
        sections += [
            _of_the_data(project, data, include_rows),
            _of_the_network(project, data),
            ReportSection("Method", paragraphs=_METHOD_FOR_TEXT if is_text else _METHOD),
        ]
    holds = "It shows individual rows." if include_rows else "It holds no individual rows."
    byline = f"Made with Neurowire {version('neurowire')} on {date.today():%Y-%m-%d}. {holds}"
    is_clinical = any(result.network.cut for result in found.results.values())
    return Report(project.title, byline, WARNING if is_clinical else "", sections)


def _of_the_folds(folds: dict[str, Any], target: Target, noun: str) -> ReportSection:
    verdict = verdicts.verdict(folds, target, f"held-out {noun}")
    tables = [
        listings.of_metrics(folds["targets"][target.name], target),
        listings.of_folds(folds["folds"], folds, target),
    ]
    title = f"Cross-validation for {target.name}"
    return ReportSection(title, verdict.lead, verdicts.cautions(folds), verdict.details, listings=tables)


def destination(path: Path, inputs: Sequence[Path | None], overwrite: bool) -> Destination:
    if path.suffix.lower() not in (".html", ".htm"):
        raise FileError(f"{path}: a report is written to an .html file. The window can also make a PDF.")
    return Destination([path], "report", inputs, overwrite)


def _of_a_target(
    project: Reportable,
    data: Dataset,
    said: Predictions,
    figures: dict[str, Any],
    include_rows: bool,
    are_its_rows: bool,
) -> Iterator[ReportSection]:
    model = project.model
    target = said.target
    evaluation = evaluation_of(target)
    detail = ReportSection(f"Results for {target.name}")
    detail.listings = [listings.of_metrics(figures, target), *evaluation.listings(said, figures)]
    if include_rows and are_its_rows:
        detail.charts = charts_of_rows(model.preparation, said, data)
    detail.charts = [*detail.charts, *evaluation.charts(said, include_rows)]
    if said.cut:
        detail.paragraphs = [_HOW_TO_READ, f"At a threshold of {said.cut[1]:.1%}:"]
        detail.points = [
            *score_words.in_people(figures, said.classes),
            score_words.what_it_rests_on(figures, said.classes),
        ]
    chosen = project.source.reference.choices if project.source and are_its_rows else None
    subjects = disclosure.subjects_in(data, chosen)
    for column in [name for name in subgroups.columns(data) if chosen and name in chosen.inputs][:MOST_GROUPINGS]:
        groups = subgroups.subgroups(said, data, column)
        if groups := groups if include_rows else disclosure.large_enough(groups, subjects):
            detail.listings.append(listings.of_subgroups(column, groups, said))
    yield detail

    why = explanations_of(model.preparation).why
    if not are_its_rows or not target.is_in_the_data or why == "nothing":
        return
    worst = said.pick("mistakes")[:MOST_ROWS]
    if why != "heat map":
        rises = attribution.importance(model, data, target, said.rows)
        explained = said.cut[0] if said.cut else 0
        tops = np.argsort(-rises)[:3].tolist() if why == "each column" else []
        texts = list(model.preparation.texts) if isinstance(model.preparation, TextRows) else []
        charts = [words.words_chart(model, data, target, explained, text) for text in texts if target.count <= 2]
        for place in (place for place in tops if place not in texts):
            values = None if include_rows else disclosure.values_to_plot(data, model.preparation, place, subjects)
            if values is None or len(values):
                charts.append(attribution.dependence_chart(model, data, target, explained, place, values))
        telling = list(_telling_words(model, data, target)) if target.count > 2 else []
        charts.insert(0, attribution.importance_chart(model, target, rises))
        yield ReportSection(f"Why: {target.name}", charts=charts, listings=telling)
    elif include_rows:
        places = np.concatenate([worst[:6], np.setdiff1d(np.argsort(said.errors, kind="stable")[:6], worst[:6])])
        about = np.array([target.explained_place(row, said.cut) for row in said.said[places]])
        x = data.x[said.rows[places]]
        overlays = grad_cam.overlaid(x, grad_cam.GradCam(model, target)(x, about))
        yield ReportSection(
            f"Where it looked: {target.name}",
            pictures=[(one, said.words(place)) for one, place in zip(overlays, places, strict=True)],
        )
    if include_rows and len(worst):
        rows = [[data.describe(int(said.rows[place])), said.words(place)] for place in worst]
        yield ReportSection(
            f"Mistakes: {target.name}", listings=[Listing(f"The first {len(rows)}", ["Row", "Guess"], rows)]
        )


def _telling_words(model: Model, data: Dataset, target: Target) -> Iterator[Listing]:
    """For each column of text, the words that speak most for each class."""
    for column, text in model.preparation.texts.items() if isinstance(model.preparation, TextRows) else ():
        common, effects = words.word_effects(model, data, target, column)
        tops = np.argsort(-effects, axis=0, kind="stable")[:_TELLING_WORDS].T
        rows = [
            [target.explained_words(place), ", ".join(common[one] for one in top)] for place, top in enumerate(tops)
        ]
        yield Listing(f"Words in {text.name}", ["For", "The words that count most"], rows)


def _findings(project: Reportable, data: Dataset, include_rows: bool) -> tuple[list[str], Review]:
    from neurowire.project.drafts import Draft

    assert project.source
    choices = project.source.reference.choices
    checked = Draft(data.title, None, read=(data.raw, choices)).review(choices)
    return [one.message if include_rows else one.discreet or one.message for one in checked.findings], checked


def _of_the_data(project: Reportable, data: Dataset, include_rows: bool) -> ReportSection:
    sizes = "{:,} train, {:,} validate and {:,} test.".format(*map(len, data.split.parts.values()))
    if not (data.table and project.source):
        each = f"{counted(len(data.x), data.noun)} of {shape_text(project.model.preparation.shape)}"
        about = [f"{data.title}: {each}. {'' if data.whole else sizes}", *filter(None, [data.about])]
        return ReportSection(
            "Data", paragraphs=about, points=_findings(project, data, include_rows)[0] if project.source else []
        )
    from neurowire.data.tables.checks.review import TableReview

    (findings, checked) = _findings(project, data, include_rows)
    choices = project.source.reference.choices
    rows = []
    assert isinstance(checked, TableReview)
    subjects = disclosure.subjects_in(data, choices)
    for name, column in checked.table.columns.items():
        role = checked.role(name)
        values = ""
        if role in ("input", "target") and column.count:
            shows_its_ends = include_rows and column.labels is None
            values = column.describe() if shows_its_ends else disclosure.describe(column, subjects)
        rows.append([name, column.kind, role, f"{column.gaps:,}", values])
    by = " and ".join(f'"{name}"' for name in (choices.group, choices.time) if name)
    how = f"They were split by {by}" if by else "They were split at random"
    if choices.in_order:
        how = "They were split in the order of the rows"
    told = f"{data.title}: {counted(len(data.table), 'row')}. {how}, with seed {choices.split_seed}: {sizes}"
    listing = Listing("Columns", ["Name", "Kind", "Role", "Missing", "Values"], rows)
    return ReportSection(
        "Data",
        paragraphs=[
            *filter(None, [told, data.about]),
            "The data check found:" if findings else "The data check found nothing.",
        ],
        points=findings,
        listings=[listing],
    )


def _of_the_network(project: Reportable, data: Dataset) -> ReportSection:
    model = project.model
    rows = len(data.split.training)
    usual = Settings()
    named = []
    for option in Settings.options():
        value = getattr(model.settings, option.name)
        if option.name != "decisions" and (
            not option.rare or option.name in ("seed", "schedule") or value != getattr(usual, option.name)
        ):
            named.append([option.title, choice_label(value) if isinstance(value, str) else str(value)])
    trained = (
        f"It has {counted(model.lowered.weight_count(), 'weight')}, "
        f"and has trained for {number_text(project.progress.examples / rows, digits=3)} epochs."
    )
    if model.is_an_ensemble:
        trained += f" It is an ensemble: the answer is the average of {len(model.members)} such networks."
    if model.is_an_ensemble and data.fold_places is not None:
        trained += " Each was validated on its own fold of the training and validation rows, and learned from the rest."
    charts = result_charts.learning(project.curves, model.preparation.targets, rows)
    return ReportSection(
        "Network and training",
        "",
        [trained],
        [],
        diagram(model.lowered),
        [Listing("Settings", ["Setting", "Value"], named)],
        charts,
    )
