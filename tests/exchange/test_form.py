"""The form for one case: how it reads what is typed, and its exported page, whose arithmetic Qt's JavaScript runs."""

import base64
import json
import re

import numpy as np
import pytest
from forms import CASES, NOTE, as_entered, every_kind, said_in, write_rows
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtQml import QJSEngine

import neurowire as nw
from neurowire.errors import DataError, NetworkError
from neurowire.exchange.form import page, pushes
from neurowire.exchange.form.form import form_of
from neurowire.network import edits

X = np.random.default_rng(0).normal(10, 3, size=(60, 3))
COLUMNS = {"weight": 0, "crp": 1, "admitted": 5, "pressure": 8}


class Script:
    """A page's arithmetic, without the page."""

    def __init__(self, path):
        self.html = path.read_text("utf-8")
        (description,) = re.findall(r'type="application/json">(.*?)</script>', self.html, re.DOTALL)
        self.engine = QJSEngine()
        self.run("\n".join([*map(page.resource, page.ARITHMETIC), "var kinds = FIELDS"]))  # a const ends with its run

        def with_floats(value):
            return np.frombuffer(base64.b64decode(value["floats"]), "<f4").tolist() if "floats" in value else value

        self.run(f"var form = {json.dumps(json.loads(description, object_hook=with_floats))}")
        self.run("form.program.steps.forEach((step) => step.lines && (step.lines = new Float32Array(step.lines)))")

    def run(self, code):
        result = self.engine.evaluate(code)
        assert not result.isError(), result.toString()
        return result.toVariant()

    def read(self, number, typed):
        """The values, or the words of the error."""
        call = f"kinds[form.fields[{number}].kind].read(form.fields[{number}], {json.dumps(typed)}, form.rules)"
        return self.run(f"try {{ {call}.values }} catch (error) {{ error.message }}")

    def predict(self, entered):
        read = "(typed, at) => kinds[form.fields[at].kind].read(form.fields[at], typed, form.rules).values"
        return self.run(f"predict(form, {json.dumps(entered)}.map({read}))")


@pytest.fixture(scope="module")
def clinic(tmp_path_factory, qapp):
    """Without the text, for which Qt's JavaScript has too little."""
    folder = tmp_path_factory.mktemp("clinic")
    project = nw.Project.from_data(every_kind(folder / "clinic.csv"), ["ill", "cost", "ward"], ignore=[NOTE])
    project.train(4, members=2)
    project.export(folder / "form.html", "html")
    return project, form_of(project.model.preparation), Script(folder / "form.html")


def read_by_both(clinic, column, typed):
    _, form, script = clinic
    try:
        ours = form.fields[COLUMNS[column]].read(typed).values
    except DataError as error:
        ours = str(error)
    wanted = ours if isinstance(ours, str) else pytest.approx(ours, rel=1e-12, nan_ok=True)
    assert script.read(COLUMNS[column], typed) == wanted
    return ours


@pytest.mark.parametrize(
    ("column", "typed", "wanted"),
    [
        ("weight", " 72,5 ", [72.5]),
        ("weight", "72.5KG", [72.5]),
        ("weight", "154 lbs", [154 * 0.45359237]),
        ("weight", "72,500", [72.5]),
        ("weight", "72,500 g", [72.5]),
        ("weight", "1.234,5", [1234.5]),
        ("weight", "1 234 567", [1234567]),
        ("weight", "−\uff17e1", [-70]),
        ("weight", "", [np.nan]),
        ("crp", "<5", [5, 1, 0]),
        ("crp", "200+", [200, 0, 1]),
        ("pressure", "126 over 83,5 mmHg", [126, 83.5]),
        ("admitted", "1971/1/2 12:00", [366.5]),
        *(("admitted", typed, [30]) for typed in ("31/01/1970", "1/31/1970", "31st January 1970", "Jan 31, 1970")),
        ("admitted", "1-Feb-1970 06:00", [31.25]),
        ("admitted", "1.1.1970", [0]),
    ],
)
def test_values_are_read_as_people_type_them(clinic, column, typed, wanted):
    np.testing.assert_allclose(read_by_both(clinic, column, typed), wanted)


@pytest.mark.parametrize(
    ("column", "typed", "words"),
    [
        *(("weight", typed, "not a number") for typed in ("nan", "n/a", "1.2.3", "7 2", "--5", "1e99", "about 70")),
        ("weight", "70 cm", "cannot be given in “cm”"),
        ("weight", "70 constructor", "cannot be given in"),
        ("weight", "1,234", "could be 1234 or 1.234"),
        ("pressure", "126", "two numbers"),
        ("admitted", "03/04/2022", "could be 2022-04-03 or 2022-03-04"),
        *(("admitted", typed, "whole year") for typed in ("31/3/22", "2023-02-29", "2022-01-01 24:00", "1 ju 2022")),
    ],
)
def test_what_cannot_be_read_is_an_error_and_not_a_missing_value(clinic, column, typed, words):
    assert words in read_by_both(clinic, column, typed)


@given(st.lists(st.sampled_from([*"0159.,-+</ e", "000", "kg", "2020-", "3/", "may ", "2020"]), max_size=6))
def test_the_page_and_the_window_read_anything_alike(clinic, parts):
    typed = "".join(parts)
    for column in COLUMNS:
        found = read_by_both(clinic, column, typed)
        assert isinstance(found, str) or np.isnan(found[0]) == (not typed.strip())


@pytest.mark.parametrize(("spelling", "wanted"), [("{day}/{month}/1970", 92), ("{month}/{day}/1970", 62)])
def test_a_date_in_doubt_is_read_in_the_order_of_the_training_file(tmp_path, qapp, spelling, wanted):
    rows = [{"seen": spelling.format(day=1 + row % 28, month=1 + row % 12), "y": y} for row, y in enumerate(X[:, 0])]
    project = nw.Project.from_data(write_rows(tmp_path / "dates.csv", rows), "y", read_as="rows")
    project.export(tmp_path / "form.html", "html")
    (field,) = form_of(project.model.preparation, project.source.reference.choices).fields
    typed = field.read("03/04/1970")
    assert typed.values == Script(tmp_path / "form.html").read(0, "03/04/1970") == [wanted]
    assert "is read as 1970-0" in typed.remark


def test_the_page_answers_as_predict_does_for_the_same_cells(clinic, tmp_path):
    project, form, script = clinic
    columns = project.predict(write_rows(tmp_path / "cases.csv", CASES))
    for row, case in enumerate(CASES):
        every_said = script.predict([as_entered(field, case[field.name]) for field in form.fields])
        for name, said in zip(("ill", "cost", "ward"), every_said, strict=True):
            assert said == pytest.approx(said_in(columns, name)[row], rel=1e-5, abs=1e-6)


def test_a_linear_models_pushes_are_its_weights_times_the_distances_from_the_typical_case():
    project = nw.Project.from_arrays(X, {"y": X @ [2, -1, 0.0]}, [])
    project.train(2)
    form = form_of(project.model.preparation)
    slopes = np.diff(project.predict(np.vstack([np.zeros(3), np.tri(3)]))["predicted_y"])
    found = pushes.pushes(form, project.model, X[0])["y"]
    np.testing.assert_allclose(found.of_fields[:, 0], slopes * (X[0] - form.typical), atol=1e-3)


def test_it_runs_a_graph_of_neurons_with_every_activation_and_normalisation(tmp_path, qapp):
    names = "tanh", "gelu", "gelu_tanh", "relu6", "sigmoid", "softmax", "relu"
    hidden = [nw.Dense(units=4, activation=name) for name in names]
    hidden[2:2] = [nw.BatchNormalization(), nw.Dropout(), nw.LayerNormalization(), nw.Flatten()]
    project = nw.Project.from_arrays(X, {"y": X[:, 0] * X[:, 1]}, hidden)
    output = project.network.nodes[-1].id
    for node in project.network.nodes[:-2]:
        project.network = edits.connect(project.network, node.id, output)
    project.split(project.network.nodes[1].id)
    project.train(3)
    project.export(tmp_path / "form.html", "html")
    script = Script(tmp_path / "form.html")
    said = [script.predict(list(map(str, row)))[0][0] for row in X[:5].tolist()]
    assert said == pytest.approx(project.predict(X[:5])["predicted_y"], rel=1e-5)


def test_the_page_holds_nobodys_own_value_and_keeps_names_as_text(clinic):
    project, _, script = clinic
    assert "Only Ann" not in script.html
    assert script.html.count("</script>") == 2
    assert "<b>East" not in script.html
    weights = project.data.x[:, 0]
    assert not {np.nanmin(weights), np.nanmax(weights)} & set(map(float, re.findall(r"\b\d+\.\d\b", script.html)))


@pytest.mark.parametrize(("rows", "is_rare"), [(3, True), (20, False)])
def test_it_says_when_it_names_a_class_that_only_a_few_have(tmp_path, rows, is_rare):
    y = np.where(np.arange(60) < rows, "leprosy", np.tile(["flu", "cold"], 30))
    nw.Project.from_arrays(X, y, hidden=[]).export(tmp_path / "form.html", "html")
    assert ("may name rare values" in (tmp_path / "form.html").read_text("utf-8")) == is_rare


def test_without_its_data_it_still_says_how_it_tested_beside_the_simple_model(clinic, tmp_path, run):
    project = clinic[0]
    figures = project.evaluate()["targets"]["ill"]
    project.save(tmp_path / "clinic.nwire")
    (data,) = filter(None, project.rows.files)
    data.rename(data.with_suffix(".gone"))
    run("export clinic.nwire --to html -o form.html")
    data.with_suffix(".gone").rename(data)
    html = (tmp_path / "form.html").read_text("utf-8")
    assert re.search(f"<td>{figures['auc']:.3f} \\(.*<td>{figures['linear_auc']:.3f}</td>", html)
    assert "not a validated medical device" in html


def test_it_says_when_a_network_has_not_been_trained_or_tested(tmp_path):
    project = nw.Project.from_arrays(X, X[:, 0] > 10, test=0)
    for words in ("has not been trained", "has no test result"):
        project.export(tmp_path / "form.html", "html")
        assert words in (tmp_path / "form.html").read_text("utf-8")
        project.train(1)


@pytest.mark.parametrize(
    ("x", "y", "hidden", "words"),
    [
        (X, X[:, 0], [nw.Reshape((3, 1)), nw.LSTM(2)], 'the block "Reshape"'),
        (X[..., None], X[:, 0], None, 'kind "sequences"'),
        (X, None, None, "not a single value"),
    ],
)
def test_what_it_cannot_run_is_refused_by_name(tmp_path, x, y, hidden, words):
    with pytest.raises(NetworkError, match=words):
        nw.Project.from_arrays(x, y, hidden).export(tmp_path / "form.html", "html")
    assert not (tmp_path / "form.html").exists()
