"""What the lessons on convolutions and on readmissions say in fixed words must be true."""

import numpy as np
import pytest

from neurowire.lessons import course

TARGET = "came back"


def trained(name):
    project = course.lesson(name).project()
    project.train()
    return project


def chances(project, x):
    return project.model.predict(x)[TARGET][:, 1]


def validation(project):
    data = project.data
    rows = data.split.validation
    return data.x[rows], data.targets[TARGET][rows] == "yes"


@pytest.mark.parametrize(("row", "columns"), [(0, [0, 1]), (1, [2, 3]), (2, [])])
def test_the_edge_finder_lights_the_left_edge_wherever_it_is_and_no_flat_bar(row, columns):
    project = course.lesson("convolution").project()
    kernel = project.get_weights()["Finder.kernel"][..., 0, 0]
    picture = project.data.x[row] / 255
    patches = np.lib.stride_tricks.sliding_window_view(picture, (3, 3))
    expected = np.zeros((6, 6))
    expected[:, columns] = np.array([1, 2, 3, 3, 2, 1])[:, None]
    assert (patches * kernel).sum(axis=(2, 3)).clip(0) == pytest.approx(expected)


def test_the_leak_makes_the_network_perfect_and_then_useless_on_the_day_of_going_home():
    project = trained("your-own-data")
    x, came_back = validation(project)
    assert ((chances(project, x) > 0.5) == came_back).all()
    x[:, project.model.lowered.preparation.column_names.index("letters")] = 1
    assert (chances(project, x) < 0.5).all()


def test_without_the_leak_it_is_right_nearly_nine_times_in_ten():
    project = trained("judging")
    x, came_back = validation(project)
    assert (len(project.data.split.training), len(x), came_back.sum()) == (1500, 500, 100)
    assert 0.85 <= ((chances(project, x) > 0.5) == came_back).mean() < 0.9
