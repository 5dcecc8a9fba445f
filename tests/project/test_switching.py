"""Giving a network another built-in data set."""

import json

import numpy as np
import pytest

import neurowire as nw
from neurowire import edits
from neurowire.data.builtin.recipes import Recipe
from neurowire.project.switching import switch
from neurowire.project.switching.catalogue import CATALOGUE
from neurowire.project.switching.preview import preview

POINTS = [(-0.5, 0.0, "A"), (0.5, 0.25, "B"), (0.0, 1.0, "C")]


def names(project, kind):
    return [node.name for node in project.network.nodes if isinstance(node.layer, kind)]


def wires(project):
    network = project.network
    return {(network[wire.source].name, network[wire.target].name) for wire in network.wires}


@pytest.fixture(scope="module")
def moons():
    return nw.Project.from_example("moons")


@pytest.mark.parametrize("name", [name for name in CATALOGUE if name not in ("drawn", "rides")])
def test_a_dense_network_fits_every_data_set_and_each_has_a_preview(moons, name):
    project = moons.with_dataset(name)
    assert not project.problems
    assert len(names(project, nw.Output)) == len(project.data.targets)
    assert project.network["Hidden"] == moons.network["Hidden"]
    glimpse = preview(moons, Recipe(name=name)).glimpse
    assert len(glimpse.marks) or len(glimpse.pictures)


def test_columns_and_outputs_follow_the_data(moons):
    rides = moons.with_dataset("ride-share")
    columns = ["Rider", "Destination", "Driver", "Passengers"]
    assert wires(rides) == {(name, "Hidden") for name in columns} | {("Hidden", "Arrival time"), ("Hidden", "Fare")}
    assert wires(rides.with_dataset("not")) == {("A", "Hidden"), ("Hidden", "Answer")}
    assert wires(rides.with_dataset("mnist")) == {("Input", "Hidden"), ("Hidden", "Output")}
    assert wires(moons.with_dataset("moons", noise=0.3)) == wires(moons)


def test_columns_that_were_placed_before_the_data_had_any_take_one_each():
    project = nw.Project.blank()
    network = edits.add(edits.chain([nw.Column(), nw.Output()]), nw.Column(), "Second", (0, 100))
    project.network = edits.connect(network, "Second", "Output")
    assert wires(project.with_dataset("xor")) == {("A", "Answer"), ("B", "Answer")}


def test_a_network_that_used_some_columns_gets_no_more():
    project = nw.Project.from_example("moons")
    project.network = edits.remove(project.network, "x")
    assert names(project.with_dataset("circles"), nw.Column) == ["y"]
    assert names(project.with_dataset("sweater"), nw.Column) == ["Temperature"]


@pytest.mark.parametrize("name", ["xor", "movements"])
def test_a_network_for_pictures_is_mended_for_other_data_by_its_first_fixes(name):
    project = nw.Project.from_example("mnist-deep").with_dataset(name)
    assert "needs a picture" in project.problems[0].message
    project.network = next(iter(project.problems[0].fixes.values()))(project.network)
    assert not project.problems
    assert np.isfinite(project.train(1).loss).all()


def test_a_network_for_rows_is_told_that_it_sees_one_step_of_a_sequence(moons):
    project = moons.with_dataset("feedback")
    project.network = switch.blind_spot(project.model.lowered).fixes["Add a Flatten"](project.network)
    assert switch.blind_spot(project.model.lowered) is None
    assert project.train(10).validation_loss[-1] < 0.1


def test_size_and_noise_are_as_asked_and_are_saved_in_place_of_the_rows(moons, tmp_path):
    project = moons.with_dataset("circles", rows=2000, noise=0.02)
    radius = np.hypot(*project.data.x.T)
    strays = radius - np.where(project.data.targets["Class"] == "yes", 0.4, 1)
    assert len(strays) == 2000
    assert strays.std() == pytest.approx(0.02, rel=0.1)
    project.save(tmp_path / "circles.nwire")
    assert np.array_equal(nw.Project.open(tmp_path / "circles.nwire").data.x, project.data.x)


def test_drawn_points_are_learned_and_saved(moons, tmp_path):
    project = moons.with_dataset("drawn", points=POINTS)
    project.train(100)
    project.save(tmp_path / "drawn.nwire")
    opened = nw.Project.open(tmp_path / "drawn.nwire")
    assert opened.data.x.tolist() == [[x, y] for x, y, _ in POINTS]
    assert opened.predict(opened.data.x)["predicted_Class"].tolist() == ["A", "B", "C"]


def test_many_drawn_points_are_split_and_a_class_of_one_still_trains(moons):
    points = [(place / 60, 0, "B" if place == 3 else "A") for place in range(60)]
    split = moons.with_dataset("drawn", points=points).data.split
    assert 3 in split.training
    assert sorted(np.concatenate(list(split.parts.values()))) == list(range(60))


def test_settings_are_kept_for_like_data_and_otherwise_suit_the_new(moons):
    assert moons.with_dataset("circles").settings == moons.settings
    assert moons.with_dataset("xor", keep_settings=True).settings == moons.settings
    project = nw.Project.blank().with_dataset("xor")
    project.network = edits.chain([nw.Input(), nw.Dense(8, "tanh"), nw.Output()])
    project.train()
    assert project.predict(project.data.x)["predicted_Answer"].tolist() == [0, 1, 1, 0]


def test_it_keeps_its_file_only_if_saving_there_would_lose_nothing(tmp_path):
    project = nw.Project.from_example("xor")
    project.save(tmp_path / "xor.nwire")
    assert project.with_dataset("moons").path == project.path
    project.train(1)
    assert switch.left_behind(project, len(project.runs), Recipe(name="moons")) == ["its weights", "1 run"]
    assert project.with_dataset("moons").path is None


def test_the_network_suggested_for_a_users_table_learns_other_data(tmp_path):
    x = np.random.default_rng(0).random((80, 3)).round(3)
    (tmp_path / "mine.csv").write_text("a,b,c\n" + "\n".join(",".join(map(str, row)) for row in x))
    own = nw.Project.from_data(tmp_path / "mine.csv", "c")
    assert switch.left_behind(own, 0, Recipe(name="moons")) == ['the link to "mine.csv"']
    project = own.with_dataset("moons")
    project.train(10)
    assert project.source is None
    assert project.evaluate(baselines=False)["targets"]["Class"]["accuracy"] > 0.9


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("nothing", {}, "There are: not, and"),
        ("xor", {"noise": 0.1}, "Only generated data"),
        ("moons", {"rows": 3}, "rows cannot be"),
        ("moons", {"noise": float("nan")}, "noise cannot be"),
        ("moons", {"points": POINTS}, "points go with"),
        ("drawn", {"points": POINTS[:1]}, "two classes"),
        ("drawn", {"points": [(1, 2)]}, "two numbers and a class"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(moons, name, options, words):
    with pytest.raises(nw.NeurowireError, match=words):
        moons.with_dataset(name, **options)


def test_the_terminal_lists_the_data_sets_and_switches_without_replacing_a_file(run):
    listed = {one["name"]: one for one in json.loads(run("datasets --json").out)}
    assert (listed["spirals"]["rows"], listed["spirals"]["noise"]) == (600, 0.025)
    run("switch xor spirals --rows 50 -o a.nwire")
    run("switch a.nwire moons -o a.nwire", status=2)
    project = nw.Project.open("a.nwire")
    assert (project.data.title, len(project.data.x), len(names(project, nw.Neuron))) == ("Spirals", 50, 6)
