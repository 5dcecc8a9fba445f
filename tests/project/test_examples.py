import pytest

import neurowire as nw
from neurowire import edits

LOGIC = ["not", "and", "or", "xor"]
OTHERS = ["sweater", "moons", "circles", "spirals", "feedback", "one-three-one", "ride-share"]


def worst_score(project, seed):
    project.train(seed=seed)
    return min(
        scores.get("accuracy", scores.get("r2")) for scores in project.evaluate(baselines=False)["targets"].values()
    )


@pytest.mark.parametrize("name", LOGIC + OTHERS)
def test_each_example_learns_on_ten_seeds_of_ten(name):
    assert min(worst_score(nw.Project.from_example(name), seed) for seed in range(10)) >= (1 if name in LOGIC else 0.95)
    project = nw.Project.from_example(name)
    assert not project.problems
    assert 5 < project.settings.epochs * len(project.data.split.training) / project.pace < 40  # seconds to watch
    assert ("whole truth table" in project.evaluate().get("note", "")) == (name in LOGIC)


@pytest.mark.parametrize("seed", range(10))
def test_feedback_fails_without_its_loop_and_xor_without_its_hidden_layer(seed):
    forgetful, flat = nw.Project.from_example("feedback"), nw.Project.from_example("xor")
    forgetful.network = edits.disconnect(forgetful.network, "Memory", "Memory")
    network = edits.remove(flat.network, [f"Hidden {number}" for number in range(1, 7)])
    flat.network = edits.connect(edits.connect(network, "A", "A xor B"), "B", "A xor B")
    assert worst_score(forgetful, seed) < 0.7
    assert worst_score(flat, seed) <= 0.75
