"""What the window shows for the cases in `kinds.py`. A new view of the results is one more entry in `CHECKS`."""

import re
from dataclasses import dataclass

import numpy as np
import pytest
from follow_ups import kaplan_meier_by_hand
from kinds import HORIZON, PATCH, SIDE, WINDOW_CASES, Case, Outcome, cases, imported_network
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractScrollArea, QLabel
from sklearn import metrics
from user import User

import neurowire as nw
from neurowire.gui.widgets.painted import Painted

pytestmark = pytest.mark.filterwarnings("ignore:.*other files are not pictures")  # the table of labels


@dataclass
class Scene:
    """One target's results on some rows, and what they should be."""

    user: User
    case: Case
    everything: Outcome
    rows: np.ndarray

    @property
    def outcome(self):
        return self.everything.at(self.rows)


def pixels(widget):
    """(height, width, 3), as it is painted."""
    assert widget.isVisible()
    area = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
    image = area.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def assert_painted(widget):
    shown = pixels(widget)[2:-2, 2:-2].sum(axis=2)
    assert np.count_nonzero(np.bincount(shown.ravel())) > 4


def chart_of(user, plot):
    user.wait(lambda: plot.paper.chart and plot.paper.isVisible())
    assert_painted(plot.paper)
    return plot.paper.chart


def series_of(chart, kind):
    return [one for one in chart.series if one.kind == kind]


def cells_of(table):
    assert_painted(table)
    return table.texts()


def face_in(panel):
    """It comes after any legend."""
    return panel.findChildren(Painted)[-1]


def picture_in(user, panel):
    """The colour at the middle of each of the picture's own pixels."""
    face = face_in(panel)
    user.wait(lambda: face.face and face.isVisible())
    shown = pixels(face)
    height, width = shown.shape[:2]
    offsets = (np.arange(SIDE) + 0.5 - SIDE / 2) * (min(height, width) - 2) / SIDE
    return shown[(height / 2 + offsets).astype(int)][:, (width / 2 + offsets).astype(int)]


def assert_shows_picture(user, panel, picture):
    assert np.corrcoef(picture_in(user, panel).mean(axis=2).ravel(), picture.ravel())[0, 1] > 0.98


def figure(text):
    return float(re.search(r"-?[\d.]+", text.replace("−", "-"))[0])


def confusions(view, scene):
    assert view.matrix.counts.tolist() == scene.outcome.confusion().tolist()
    assert_painted(view.matrix.view)


def by_class(view, scene):
    outcome = scene.outcome
    precision, recall, _, rows = metrics.precision_recall_fscore_support(outcome.truth, outcome.guess)
    assert cells_of(view.listing.table) == [
        [name, str(rows[place]), f"{precision[place]:.1%}", f"{recall[place]:.1%}"]
        for place, name in enumerate(outcome.classes)
    ]


def yes_or_no(view, scene):
    (cleared, false), (missed, found) = scene.outcome.confusion()
    shares = [
        found / (found + missed),
        cleared / (cleared + false),
        found / (found + false),
        cleared / (cleared + missed),
    ]
    assert view.positive.currentText() == "yes"
    assert [row[1].split()[0] for row in cells_of(view.measures.table)] == [f"{share:.1%}" for share in shares]
    assert_painted(view.findChild(Painted))


def roc_and_more(view, scene):
    roc, precision = (chart_of(scene.user, plot) for plot in view.plots)
    truth = scene.outcome.truth == "yes"
    chances = scene.outcome.chances[:, 1]
    (line,) = series_of(roc, "line")
    assert metrics.auc(line.x, line.y) == pytest.approx(metrics.roc_auc_score(truth, chances))
    assert figure(precision.caption) == pytest.approx(metrics.average_precision_score(truth, chances), abs=1e-3)


def calibration(view, scene):
    plot, decisions = (chart_of(scene.user, plot) for plot in view.plots)
    truth = scene.outcome.truth == "yes"
    chances = scene.outcome.chances[:, 1]
    (dots,) = series_of(plot, "dots")
    assert dots.x @ dots.counts == pytest.approx(100 * chances.sum(), rel=1e-3)
    assert dots.y @ dots.counts == pytest.approx(100 * truth.sum())
    (line,) = series_of(decisions, "line")
    threshold = line.x[20] / 100
    benefits = (chances > threshold) * np.where(truth, 1, -threshold / (1 - threshold))
    assert line.y[20] == pytest.approx(100 * benefits.mean())


def ranges(view, scene):
    outcome = scene.outcome
    assert ("too high" if np.mean(outcome.guess - outcome.truth) > 0 else "too low") in view.words.text() or (
        "totals agree" in view.words.text()
    )
    if view.plot.paper.chart:
        band, inside, outside = view.plot.paper.chart.series
        assert len(inside.x) + len(outside.x) == len(band.x) == len(scene.rows)
        assert f"{len(inside.x) / len(band.x):.0%} of the time" in view.words.text()
    else:
        assert "There is no 90% range" in view.words.text()


def errors(view, scene):
    outcome = scene.outcome
    (against,), (residuals,) = (series_of(chart_of(scene.user, plot), "dots") for plot in view.plots)
    np.testing.assert_allclose([against.x, against.y], [outcome.truth, outcome.guess], atol=1e-2)
    np.testing.assert_allclose([residuals.x, residuals.y], [outcome.guess, outcome.truth - outcome.guess], atol=1e-2)


def forecast(view, scene):
    *_, happened, foretold = chart_of(scene.user, view.plot).series
    np.testing.assert_allclose([happened.y, foretold.y], [scene.outcome.truth, scene.outcome.guess], atol=1e-2)


def risk_groups(view, scene):
    lines = series_of(chart_of(scene.user, view.plot), "line")
    titles, *groups = zip(*cells_of(view.listing.table)[:-2], strict=True)
    moments = [figure(title.replace(",", "")) for title in titles]
    thirds = np.array_split(np.argsort(scene.outcome.guess), 3)
    for line, counts, places in zip(lines, groups, thirds, strict=True):
        times, events = scene.outcome.truth[places].T
        assert line.y[-1] == pytest.approx(100 * kaplan_meier_by_hand(times, events, times.max()))
        assert [int(cell) for cell in counts] == [np.sum(times >= moment) for moment in moments]


def survival_curve(view, scene):
    for row in scene.rows[:2]:
        scene.user.document.show_example(int(row))
        chart = chart_of(scene.user, view.plot)
        (line,) = series_of(chart, "line")
        assert np.interp(HORIZON, line.x, line.y) == pytest.approx(100 * (1 - scene.everything.guess[row]), abs=0.01)
        assert series_of(chart, "dots")[0].x == scene.everything.truth[row, 0]
    scene.user.document.show_example(int(scene.rows[np.argmax(scene.case.own.signal[scene.rows])]))


def at_the_horizon(view, scene):
    (dots,) = series_of(chart_of(scene.user, view.plot), "dots")
    assert (np.diff(dots.x) > 0).all()
    came_true = cells_of(view.listing.table)[0]
    assert came_true[1].startswith(f"{1 - kaplan_meier_by_hand(*scene.outcome.truth.T, HORIZON):.1%}")
    assert came_true[2].startswith(f"{scene.outcome.guess.mean():.1%}")


def subgroups(view, scene):
    wards = scene.case.own.values["ward"][scene.rows]
    if view.switch.isVisible():
        scene.user.click(view.switch.buttons["Scores"])
    cells = cells_of(view.listing.table)
    assert sorted(row[0] for row in cells) == ["East", "West"]
    for ward, count, *others in cells:
        part = scene.outcome.at(wards == ward)
        if len(part.classes or ()) == 2:
            assert int(others.pop(0)) == np.count_nonzero(part.truth == "yes")
        score = others[0]
        right = 100 * np.mean(part.truth == part.guess) if part.classes else part.scores()[part.headline]
        assert int(count) == len(part.truth)
        assert figure(score) == pytest.approx(right, rel=0.01)


def cross_validation(view, scene):
    if view.start.isVisible():
        scene.user.click(view.start)
    *folds, pooled = cells = cells_of(view.listing.table)
    assert [row[0] for row in cells] == [*"12345", "All"]
    sizes = [int(row[1]) for row in folds]
    score = figure(pooled[2])
    rel = 0.05 if scene.everything.headline == "concordance" else 0.01  # which also has pairs from different folds
    assert int(pooled[1]) == sum(sizes)
    assert score == pytest.approx(np.average([figure(row[2]) for row in folds], weights=sizes), rel=rel)
    assert scene.everything.is_learned({"accuracy": score / 100, "mae": score, "concordance": score})


def why(view, scene):
    signal = scene.case.kind.signal
    assert chart_of(scene.user, view.plots[0]).names[0] == signal
    values = scene.case.own.values
    if isinstance(values, dict) or values.ndim == 2:
        one_column = chart_of(scene.user, view.plots[1])
        assert one_column.title == f"As {signal} changes"
        assert np.ptp(one_column.series[0].y) > 30  # percentage points, or units of cost
        assert chart_of(scene.user, view.plots[2]).names[0].startswith(f"{signal} = ")


def where_it_looks(view, scene):
    assert_shows_picture(scene.user, view.plain, scene.case.own.values[scene.user.document.focus.row])
    heat = np.ptp(picture_in(scene.user, view.heated), axis=2)  # the picture is grey, so any colour is heat
    assert heat[PATCH].mean() > heat.mean()


def rebuilt(view, scene):
    outcome = scene.outcome
    lines = chart_of(scene.user, view.spread).series
    middles = np.concatenate([line.x for line in lines])
    counts = np.concatenate([line.y for line in lines])
    assert counts.sum() == len(scene.rows)
    assert np.average(middles, weights=counts) == pytest.approx(outcome.scores()["mae"], rel=0.05)
    if not scene.case.kind.signal:
        row = scene.user.document.focus.row
        assert_shows_picture(scene.user, view.panels[0], scene.everything.truth[row])
        assert_shows_picture(scene.user, view.panels[1], scene.everything.guess[row].clip(0, 255))
        assert_painted(face_in(view.panels[2]))


def inside_a_layer(view, scene):
    dots = series_of(chart_of(scene.user, view.map), "dots")
    assert sum(len(one.x) for one in dots) == len(view.gallery.rows) >= len(scene.case.split.validation)
    assert all(np.ptp(one.x) > 0 for one in dots if len(one.x) > 1)
    if classes := scene.outcome.classes:
        truth = scene.everything.truth[view.gallery.rows]
        assert {one.name: len(one.x) for one in dots} == {name: np.sum(truth == name) for name in classes}
    assert_painted(view.gallery)


def fool_it(view, scene):
    row = scene.user.document.focus.row
    view.slider.setFocus()
    scene.user.press("End")
    scene.user.settle()
    found = scene.user.document.snapshot.outcomes.tampered
    assert view.words[0][0] == f"It says {scene.everything.guess[row]}"
    assert np.abs(found.after.shades.astype(int) - found.before.shades).max() == 32
    assert_painted(view.pictures)


CHECKS = {
    "Rebuilt": rebuilt,
    "Forecast": forecast,
    "Risk groups": risk_groups,
    "Survival curve": survival_curve,
    "At the horizon": at_the_horizon,
    "Confusions": confusions,
    "Errors": errors,
    "Ranges": ranges,
    "Yes or no": yes_or_no,
    "ROC and more": roc_and_more,
    "Calibration": calibration,
    "By class": by_class,
    "Subgroups": subgroups,
    "Cross-validation": cross_validation,
    "Why": why,
    "Where it looks": where_it_looks,
    "Fool it": fool_it,
    "Inside a layer": inside_a_layer,
}


def views_for(case, outcome):
    always = {"Cross-validation", "Inside a layer"}
    if case.rebuilds:
        return always | {"Rebuilt"}
    if outcome.prefix == "risk":
        return always | {"Risk groups", "Survival curve", "At the horizon", *case.kind.views}
    by_classes = {
        0: {"Errors", "Ranges"},
        2: {"Confusions", "By class", "Yes or no", "ROC and more", "Calibration"},
        3: {"Confusions", "By class"},
    }
    if outcome.classes and "Where it looks" in case.kind.views:
        always.add("Fool it")
    return always | by_classes[len(outcome.classes)] | set(case.kind.views)


def assert_headline(words, outcome):
    if outcome.classes:
        assert f"{np.mean(outcome.truth == outcome.guess):.1%}" in words
    else:
        assert outcome.headline_text() in words


def check_results(user, case, outcomes):
    tab = user.open_tab("Results")
    items = [tab.list.item(place) for place in range(tab.list.count())]
    assert {item.text() for item in items} == {*CHECKS, "Surprise", "Make new", "Coefficients"}  # tested elsewhere
    assert tab.heading.text() == "Validation rows"
    assert_headline(tab.words.text(), case.validated(tab.targets.currentText()))
    user.click(tab.score)
    assert tab.heading.text() == "Test rows"
    for place, (name, outcome) in enumerate(outcomes.items()):
        if len(outcomes) > 1:
            tab.targets.setFocus()
            user.press("Down" if place else "Up")
        scene = Scene(user, case, outcome, case.split.test)
        clearest = scene.rows[np.argmax(case.own.signal[scene.rows])]
        user.document.show_example(int(clearest))
        user.settle()
        assert tab.targets.currentText() == name
        assert_headline(tab.words.text(), scene.outcome)
        offered = [item.text() for item in items if not item.isHidden()]
        assert set(offered) == views_for(case, outcome)
        for title in offered:
            CHECKS[title](user.open_view(title), scene)
            if tab.predictions.isVisible():
                assert sorted(tab.predictions.gallery.rows) == sorted(scene.rows)
                assert_painted(tab.predictions.gallery)


def check_other_tabs(user, case, outcomes):
    training = user.work.training_tab
    losses = [y for name, _, y in list(training.curves.numbers())[1:]]
    assert len(losses) >= len(case.run.loss)
    for plot in (training.curves, training.weights, training.predictions):
        assert not plot.empty.isVisible()
    for name, outcome in outcomes.items():
        if outcome.classes:
            assert_headline(user.work.top_bar.words.text(), case.validated(name))

    gallery = user.open_tab("Data").gallery
    assert sorted(gallery.rows) == sorted(case.split.training)
    assert_painted(gallery)

    tab = user.open_tab("Try it")
    row = user.document.focus.row
    if not case.kind.signal:
        assert_painted(tab.pad)
    elif not case.rebuilds:
        answers = dict(line.split(": ") for line in tab.answer.text().splitlines())
        for name, outcome in outcomes.items():
            if outcome.classes:
                assert answers[name].startswith(outcome.guess[row])
            elif outcome.prefix == "risk":
                assert figure(answers[name]) == pytest.approx(100 * outcome.guess[row], abs=0.51)
            else:
                assert figure(answers[name]) == pytest.approx(outcome.guess[row], rel=0.01)

    tab = user.open_tab("Step through")
    user.wait(tab.words.text)
    assert cells_of(tab.table)

    tab = user.open_tab("Explore")
    user.wait(lambda: tab.surface.image.image is not None)
    assert np.ptp(tab.surface.image.image) > 0

    runs = user.open_tab("Runs").runs
    assert len(cells_of(runs.table)) == 1

    tab = user.open_tab("Code")
    user.wait(lambda: "class Network" in tab.text.toPlainText())
    compile(tab.text.toPlainText(), "the Code tab", "exec")


@cases(usual=WINDOW_CASES)
def test_each_tab_and_each_view_of_the_results_shows_what_the_predictions_imply(user, case):
    outcomes = case.outcomes(case.own)
    user.show(nw.Project.open(case.path))
    check_other_tabs(user, case, outcomes)
    check_results(user, case, outcomes)


def test_an_imported_network_shows_its_code_and_says_why_it_has_no_results(user, tmp_path):
    user.show(nw.Project.from_onnx(imported_network(tmp_path)))
    assert user.work.top_bar.words.text() == "It has no data yet"
    for name in ("Data", "Try it", "Step through", "Explore", "Runs"):
        assert_painted(user.open_tab(name))
    tab = user.open_tab("Results")
    assert all(tab.list.isRowHidden(place) for place in range(tab.list.count()))
    assert any("does not have its data" in label.text() for label in tab.findChildren(QLabel) if label.isVisible())
    tab = user.open_tab("Code")
    user.wait(lambda: "class Network" in tab.text.toPlainText())


@cases(among=["table, two classes"], usual=["table, two classes"])
def test_with_a_threshold_the_top_bar_and_results_give_one_accuracy(user, case):
    project = nw.Project.open(case.path)
    project.decide("yes", threshold=0)
    accuracy = f"{np.mean(case.validated('ill').truth == 'yes'):.1%}"
    user.show(project)
    assert accuracy in user.open_tab("Results").words.text()
    assert accuracy in user.work.top_bar.words.text()


@cases(among=["table, two classes"], usual=["table, two classes"])
def test_the_top_bar_follows_the_threshold_as_it_moves_and_the_curves_say_that_they_do_not(user, case):
    user.show(nw.Project.open(case.path))
    curves = user.work.training_tab.curves
    user.click(curves.switch.buttons["Accuracy"])
    assert curves.plot.getAxis("left").labelText == "accuracy (%)"
    tab = user.open_tab("Results")
    user.open_view("Yes or no").slider.setFocus()
    user.press("Home")
    user.settle()
    outcome = case.validated("ill")
    right = np.mean((outcome.chances[:, 1] > 0.005) == (outcome.truth == "yes"))
    assert right != np.mean(outcome.guess == outcome.truth)
    assert f"{right:.1%}" in tab.words.text()
    assert f"{right:.1%}" in user.work.top_bar.words.text()
    user.open_tab("Training")
    assert curves.plot.getAxis("left").labelText == "accuracy (%), threshold 0.5"
