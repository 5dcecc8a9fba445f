"""The exported form, typed into in a real browser, against the app's own predictions."""

import json
import time

import numpy as np
import pytest
from browser import chromium
from forms import CASES, NOTE, USUAL, as_entered, clinic_project, said_in, write_rows

import neurowire as nw
from neurowire.data.choices import Choices
from neurowire.exchange.form.answers import answers_to, cuts_of
from neurowire.exchange.form.form import form_of

AWKWARD = "</title></script><img src=x onerror=alert(1)> {{ 7 * 7 }} <!--"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    project = clinic_project(folder, epochs=30)
    project.title = AWKWARD
    project.state_purpose(use=AWKWARD)
    project.decide("yes", 0.2, target="ill")
    project.export(folder / "form.html", "html")
    return project, folder / "form.html"


def fill_in(browser, form, case):
    for number, field in enumerate(form.fields):
        entered = as_entered(field, case[field.name])
        if field.kind == "ticks":
            browser.tick(f"#field-{number} input", entered)
        elif field.kind == "choice":
            browser.click(f'#field-{number} option[value="{entered}"]')
        else:
            browser.type(f"#field-{number}", entered)
    while browser.find_all("body.working") and not browser.texts("#waiting"):
        time.sleep(0.02)


def exactly(browser, key):
    """For each target: the numbers behind the page's rounded words."""
    script = "return Array.from(document.querySelectorAll('.answer'), (card) => card.dataset[arguments[0]])"
    return [json.loads(text) for text in browser.run(script, key)]


def compare(browser, project, cases, folder):
    """Gives the largest difference, as a share of any answer that is over 1."""
    model = project.predictor
    form = form_of(model.preparation)
    file = write_rows(folder / "cases.csv", cases)
    columns = project.predict(file)
    largest = 0
    for row, (case, example) in enumerate(zip(cases, project.take(file, Choices()).x, strict=True)):
        fill_in(browser, form, case)
        assert " ".join(browser.texts("#warnings")) == " ".join(form.warnings(example))
        answers = answers_to(example, form, model, cuts_of(model, project.data))
        assert browser.texts(".answer .note") == [answer.note for answer in answers if answer.note]
        on_the_page = zip(answers, *(exactly(browser, key) for key in ("said", "range", "pushes")), strict=True)
        for answer, said, ends, pushes in on_the_page:
            name = answer.target.name
            wanted = said_in(columns, name)[row]
            size = max(1, *np.abs(wanted))
            largest = max(largest, np.abs(said - wanted).max() / size)
            if f"low_{name}" in columns:
                wanted_ends = [columns[f"{end}_{name}"][row] for end in ("low", "high")]
                assert ends == pytest.approx(wanted_ends, abs=1e-5 * size)
            bars = answer.pushes.series[0].x / answer.target.axis(0)[1]
            assert [push["size"] for push in pushes[: len(bars)]] == pytest.approx(bars, abs=1e-5 * size)
        assert sorted(browser.texts(".pushes .name")) == sorted(bar for one in answers for bar in one.pushes.names)
    return largest


def test_it_agrees_with_the_app_on_every_kind_of_column(browser, clinic, tmp_path):
    project, page = clinic
    browser.open(page)
    assert compare(browser, project, CASES, tmp_path) < 1e-5


def test_it_shows_a_risk_by_the_horizon_with_the_persons_curve(browser, tmp_path):
    random = np.random.default_rng(0)
    ages = random.uniform(40, 90, 300).round()
    days = random.exponential(900 * np.exp((65 - ages) / 15)).round() + 1
    rows = [{"age": age, "days": min(day, 1500), "died": int(day < 1500)} for age, day in zip(ages, days, strict=True)]
    project = nw.Project.from_data(write_rows(tmp_path / "trial.csv", rows), "died", duration="days", horizon=730)
    project.train(20)
    project.export(tmp_path / "form.html", "html")
    browser.open(tmp_path / "form.html")
    assert compare(browser, project, [{"age": "85"}], tmp_path) < 1e-5
    points = browser.run("return Array.from(document.querySelector('.own').points, (point) => [point.x, point.y])")
    assert dict(points)[730] == pytest.approx(1 - project.predict({"age": [85]})["risk_died"][0], abs=1e-4)


def test_what_cannot_be_read_takes_the_answer_away(browser, clinic):
    project, page = clinic
    browser.open(page)
    assert not browser.texts(".headline")
    fill_in(browser, form_of(project.model.preparation), USUAL | {"weight": "8o"})
    assert browser.texts("#waiting") == ['There is no answer until you correct "weight".']
    assert not browser.texts(".headline")
    browser.type("#field-0", "154 lbs")
    assert browser.texts(".remark") == ["This is read as 69.85 kg."]
    assert len(browser.texts(".headline")) == 3
    browser.click("#clear")
    assert not browser.texts(".headline")


def test_it_keeps_text_as_text_and_asks_for_nothing(browser, clinic):
    project, page = clinic
    browser.requests()
    browser.open(page)
    fill_in(browser, form_of(project.model.preparation), USUAL | {NOTE: "<img src=y>"})
    assert browser.texts("h1") == [AWKWARD]
    assert browser.texts(".statement") == [f"Purpose. {AWKWARD}"]
    assert NOTE in browser.texts("label")
    assert not browser.find_all("img, i")
    assert browser.printed().startswith(b"%PDF")
    assert [url for url in browser.requests() if not url.startswith(("data:", "chrome"))] == [page.as_uri()]
    assert browser.log("browser") == []
