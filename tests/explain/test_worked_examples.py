"""The numbers that the first lessons print, against the engine."""

import numpy as np
import pytest

import neurowire as nw
from neurowire.data.builtin.worked import WORKED
from neurowire.data.kinds import fit_arrays
from neurowire.explain.step_through import walk
from neurowire.lessons import course
from neurowire.network import edits
from neurowire.training.dry_run import DryRun


def walk_through(project, name):
    arrays = project.trainer.pipeline.arrays_at([0])
    return walk(DryRun(project.model, arrays), arrays, 0.05, project.network[name].id, None)


@pytest.mark.parametrize("name", WORKED)
def test_a_lessons_own_data_goes_in_unscaled(name):
    data = WORKED[name]()
    assert data.bundled == name
    assert fit_arrays(data).encode(data.x) == pytest.approx(data.x)


def test_its_answers_are_unscaled_too_when_it_has_been_saved_and_opened(tmp_path):
    course.lesson("backpropagation").project().save(tmp_path / "walks.nwire")
    (verdict,) = walk_through(nw.Project.open(tmp_path / "walks.nwire"), "Litres").verdicts
    assert (verdict.answer, verdict.truth, verdict.loss) == pytest.approx((0.9, 0.5, 0.16))


def test_a_feeders_blame_is_its_share_times_its_slope():
    walked = walk_through(course.lesson("backpropagation").project(), "Litres")
    assert walked.blame == pytest.approx(2 * 0.4)
    assert [term.passed_back for term in walked.terms] == pytest.approx([0.8 * 2, 0.8 * 0.5])
    assert [feeder.slope for feeder in walked.feeders] == pytest.approx([1, 0.2], rel=1e-3)
    assert [feeder.blame for feeder in walked.feeders] == pytest.approx([1.6, 0.4 * 0.2])
    assert walked.terms[0].new_weight == pytest.approx(2 - 0.05 * 0.5 * 0.8)


def test_a_neuron_that_is_blamed_along_two_wires_is_not_explained_by_one():
    project = course.lesson("backpropagation").project()
    project.network = edits.connect(project.network, "Top", "Bottom")
    assert walk_through(project, "Litres").feeders == []


def test_the_large_network_overfits_and_the_small_one_does_not():
    def scores(project):
        project.train()
        data = project.data
        said = project.model.predict(data.x)["Illness"][:, 1] > 0.5
        are_right = said == (data.targets["Illness"] == "yes")
        return [np.mean(are_right[rows]) for rows in (data.split.training, data.split.validation)]

    lesson = course.lesson("overfitting")
    large, small = (scores(lesson.project(start=start)) for start in lesson.starts)
    assert large[0] >= 0.96
    assert large[1] <= 0.77
    assert small[0] < 0.9
    assert small[1] >= 0.83
