"""What goes into a project's report. Nothing in it is one row's, unless that is asked for."""

from collections.abc import Iterator, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from neurowire import waiting
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import RunningText
from neurowire.data.targets import Target
from neurowire.errors import FileError
from neurowire.evaluation import listings, result_charts, score_words, verdicts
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
from neurowire.project.linear import coefficients
from neurowire.project.outputs import disclosure
from neurowire.project.outputs.report import checklist, data_section, groups, method
from neurowire.project.purpose import Purpose
from neurowire.project.roles import Reportable
from neurowire.wording import counted, number_text

MOST_ROWS = 24
WARNING = (
    "This is not a validated medical device. Its figures describe these test rows only, and it "
    "must not guide anyone’s care without independent clinical validation."
)
_HOW_TO_READ = (
    "In the calibration plot, each dot is a group of rows of like risk, with a line for its 95% interval. The decision "
    "curve shows where acting on the network does more good than flagging everyone, or nobody (the line at 0)."
)
_TELLING_WORDS = 6  # for each class
_SAMPLE_LENGTH = 400  # tokens


def gather(
    project: Reportable,
    found: Assessment,
    include_rows: bool,
    folds: dict[str, Any] | None = None,
    other: str | None = None,
    by: Sequence[str] = (),
) -> Report:
    """`other` names the file that was scored, if it was not the test rows. `by` names more columns for subgroups."""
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
    is_a_study = bool(project.source) and preparation.has_answers and not isinstance(preparation, RunningText)
    if is_a_study or project.purpose != Purpose():
        sections.append(_of_the_purpose(project.purpose))
    if updates := project.record.updates:
        sections.append(ReportSection("Updates", points=[update.words for update in updates]))
    for count, (name, result) in enumerate(found.results.items()):
        with waiting.stage(0.7 * count / len(found.results), 0.7 * (count + 1) / len(found.results)):
            figures = summary["targets"][name]
            sections += _of_a_target(project, data, result.network, figures, include_rows, not other, by)
        if folds:
            sections.append(_of_the_folds(folds, result.network.target, data.noun))
    if coefficients.is_a_regression(project.model.network, preparation, len(project.model.members)):
        sections.append(_of_the_coefficients(project.model, project.record.final))
    if isinstance(preparation, RunningText) and include_rows:  # since it may recite the text
        sample = TextWriter(project.model).write("", _SAMPLE_LENGTH, USUAL_TEMPERATURE, seed=0)
        sections.append(ReportSection("A sample of its writing", paragraphs=list(filter(None, sample.splitlines()))))
    with waiting.stage(0.7, 1):
        sections += [
            data_section.section(project, data, found, include_rows),
            _of_the_network(project, data),
            method.section(project.model, found),
            method.limitations(data, found, not other),
        ]
    if is_a_study:
        sections.append(checklist.section([section.title for section in sections], project.purpose))
    holds = "It shows individual rows." if include_rows else "It holds no individual rows."
    byline = f"Made with Neurowire {version('neurowire')} on {date.today():%Y-%m-%d}. {holds}"
    every_said = [result.network for result in found.results.values()]
    is_clinical = any(said.cut or said.target.events_in(said.truth) is not None for said in every_said)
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
    by: Sequence[str],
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
    yield detail

    chosen = project.source.reference.choices if project.source and are_its_rows else None
    subjects = disclosure.subjects_in(data, chosen)
    if chosen and (by_group := groups.section(said, data, chosen, by, include_rows)):
        yield by_group

    why = explanations_of(model.preparation).why
    if not are_its_rows or not target.is_in_the_data or why == "nothing":
        return
    worst = said.pick("mistakes")[:MOST_ROWS]
    if why != "heat map":
        rises = attribution.importance(model, data, target, said.rows)
        explained = said.cut[0] if said.cut else 0
        tops = np.argsort(-rises)[:3].tolist() if why == "each column" else []
        texts = list(model.preparation.texts)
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
    for column, text in model.preparation.texts.items():
        common, effects = words.word_effects(model, data, target, column)
        tops = np.argsort(-effects, axis=0, kind="stable")[:_TELLING_WORDS].T
        rows = [
            [target.explained_words(place), ", ".join(common[one] for one in top)] for place, top in enumerate(tops)
        ]
        yield Listing(f"Words in {text.name}", ["For", "The words that count most"], rows)


def _of_the_coefficients(tested: Model, final: Model | None) -> ReportSection:
    models = {", in the final model": final, ", in the tested model": tested} if final else {"": tested}
    tables = []
    for whose, model in models.items():
        for name, equations in coefficients.coefficients(model).items():
            listing = coefficients.as_a_listing(equations, model.preparation.target(name))
            tables.append(Listing(listing.title + whose, listing.headers, listing.rows))
    return ReportSection("Coefficients", paragraphs=[coefficients.HOW_TO_READ], listings=tables)


def _of_the_purpose(purpose: Purpose) -> ReportSection:
    lines = [line for title, text in purpose.statements().items() for line in f"{title}: {text}".splitlines()]
    return ReportSection("Purpose", paragraphs=list(filter(None, lines)))


def _setting_text(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, float):
        return f"{value:.4g}"
    return choice_label(value) if isinstance(value, str) else str(value)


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
            named.append([option.title, _setting_text(value)])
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
