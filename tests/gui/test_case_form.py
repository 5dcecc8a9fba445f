"""Try it as a form for a table, with the data and without it."""

import numpy as np
import pytest
from forms import NOTE, USUAL, clinic_project, write_rows
from PySide6.QtCore import QPoint

import neurowire as nw
from neurowire.data.choices import Choices


@pytest.fixture(scope="module")
def without_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    clinic_project(folder).save(folder / "clinic.nwire")
    (folder / "clinic.csv").unlink()
    return folder / "clinic.nwire"


def test_a_case_is_typed_into_every_kind_of_field_without_the_data(user, without_data, tmp_path):
    project = nw.Project.open(without_data)
    case = USUAL | {"weight": "154 lb", "crp": "<5", "symptoms": "fever", "diabetic": "", "smoker": "yes"}
    case |= {"__proto__": "West", NOTE: "feels worse"}
    file = write_rows(tmp_path / "case.csv", [case])
    (wanted,) = project.take(file, Choices()).x
    predicted = {name: values[0] for name, values in project.predict(file).items()}
    user.show(project)
    tab = user.open_tab("Try it")
    user.wait(tab.answer.text)
    assert "typical case" in tab.views.pushes.empty.text()
    assert not tab.tell

    boxes = {box.accessibleName().removesuffix(" (kg)"): box for box in tab.editor.boxes.values()}
    for name in ("weight", "crp", "admitted", "seen", "pressure"):
        user.fill(boxes[name], case[name])
    for name, key in (("__proto__", "End"), ("diabetic", "Home"), ("smoker", "End")):
        boxes[name].setFocus()
        user.press(key)
    user.press("Up")
    (fever,) = (tick for tick in boxes["symptoms"].ticks if tick.text() == "fever")
    fever.setFocus()
    user.press("Space")
    boxes[NOTE].setFocus()
    user.type(case[NOTE], then=None)
    user.settle()
    np.testing.assert_allclose(user.document.snapshot.example, wanted, rtol=1e-12)
    assert boxes["weight"].text() == "154 lb"
    assert f"cost: {predicted['predicted_cost']:.0f}" in tab.answer.text()
    assert f"90% range is {predicted['low_cost']:.0f} to {predicted['high_cost']:.0f}" in tab.detail.text()
    assert '"__proto__" has a value that was absent' in tab.caution.text()
    assert 'never in training: "diabetic"' in tab.caution.text()
    assert {"crp = <5", "symptoms = fever"} <= set(tab.views.pushes.paper.chart.names)

    user.fill(boxes["weight"], "7o")
    assert not tab.answer.isVisible()
    assert tab.views.pushes.paper.chart is None
    user.fill(boxes["weight"], "154 lb")
    user.wait(tab.answer.isVisible)
    user.click(boxes["weight"])
    user.press("Ctrl+A", "Delete", "Return")
    user.settle()
    assert np.isnan(user.document.snapshot.example[0])

    user.answer(tmp_path / "form.html")
    user.command("form for a colleague")
    user.wait((tmp_path / "form.html").exists)


@pytest.mark.parametrize("shape", [(2,), (6, 1)])
def test_plain_numbers_and_sequences_can_be_tried_without_their_data(user, tmp_path, shape):
    x = np.random.default_rng(0).normal(50, 5, size=(40, *shape))
    nw.Project.from_arrays(x, x.reshape(40, -1).sum(axis=1)).save(tmp_path / "arrays.nwire")
    user.show(nw.Project.open(tmp_path / "arrays.nwire"))
    assert not user.document.data
    tab = user.open_tab("Try it")
    user.wait(tab.answer.text)
    start = user.document.snapshot.example
    np.testing.assert_allclose(start, 50, atol=3)
    control = tab.editor.sliders[0] if len(shape) == 1 else tab.editor.plot.viewport()
    user.click(user.at(control) + QPoint(control.width() // 4, 0))
    user.wait(lambda: not np.array_equal(user.document.snapshot.example, start))
