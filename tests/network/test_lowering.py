import pytest

import neurowire as nw
from neurowire import edits
from neurowire.data.kinds import Pictures
from neurowire.data.targets import Classes
from neurowire.network import memory
from neurowire.network.layer import LAYERS
from neurowire.network.lowering import Lowered

DIGITS = Pictures(rows=10, shape=(28, 28, 1), targets=(Classes(name="label", classes=tuple(range(10))),))


def lowered(*layers):
    return Lowered(edits.chain(layers), DIGITS, 64)


def fixed(before, words):
    return Lowered(before.blocker.fixes[words](before.network), DIGITS, 64)


def test_lenet_has_its_published_shapes_and_weight_counts():
    lenet = nw.Project.from_example("mnist-lenet").model.lowered
    nodes = [node.id for node in lenet.network.in_order()]
    shapes = [(28, 28, 1), (28, 28, 6), (14, 14, 6), (10, 10, 16), (5, 5, 16), (120,), (84,), (10,)]
    assert [lenet.shapes[node] for node in nodes] == shapes
    assert [lenet.weight_count(node) for node in nodes] == [0, 156, 0, 2416, 0, 48120, 10164, 850]


def test_a_kernel_larger_than_its_picture_has_two_fixes():
    broken = lowered(nw.Input(), nw.MaxPool2D(7), nw.Conv2D(kernel_size=5), nw.Output())
    assert broken.blocker.node == broken.network["Convolution"].id
    assert broken.blocker.message == (
        '"Convolution" has a 5×5 kernel, but the picture reaching it from "Max pooling" is only 4×4.'
    )
    assert not fixed(broken, "Use a 3×3 kernel").problems
    assert not fixed(broken, "Pad the picture").problems


def test_a_network_too_large_for_memory_is_caught_before_anything_is_allocated(monkeypatch):
    monkeypatch.setattr(memory, "BUDGET", 2**32)
    broken = lowered(nw.Input(), nw.Dense(65_536), nw.Dense(65_536), nw.Output())
    assert broken.blocker.node == broken.network["Dense 2"].id
    assert "memory" in broken.blocker.message
    assert not fixed(broken, next(iter(broken.blocker.fixes))).problems


def test_missing_ends_can_be_added_in_one_click_each():
    assert not fixed(lowered(nw.Dense(), nw.Output()), "Add an Input").problems
    headless = lowered(nw.Input(), nw.Dense())
    add_output = next(problem.fixes["Add an Output"] for problem in headless.problems if problem.fixes)
    assert headless.blocker
    assert not Lowered(add_output(headless.network), DIGITS, 64).problems


def test_a_loose_block_is_noted_but_does_not_stop_training():
    network = edits.add(edits.chain([nw.Input(), nw.Output()]), nw.Conv2D(kernel_size=50))
    loose = Lowered(edits.connect(network, "Input", "Convolution"), DIGITS, 64)
    assert [problem.blocking for problem in loose.problems] == [False]


def test_a_loss_that_does_not_suit_its_activation_is_a_problem():
    broken = lowered(nw.Input(), nw.Output("relu", "categorical_crossentropy"))
    assert not fixed(broken, "Use a softmax").problems


def test_a_convolution_after_a_dense_layer_is_a_problem():
    assert "needs a picture" in lowered(nw.Input(), nw.Dense(), nw.Conv2D(), nw.Output()).blocker.message


@pytest.mark.parametrize("kind", LAYERS.values())
def test_every_layer_explains_itself_and_bounds_its_options(kind):
    assert kind.explanation().endswith(".")
    assert getattr(nw, kind.__name__) is kind
    for option in kind.options():
        assert option.description.endswith(".")
        if option.kind in (int, float):
            with pytest.raises(nw.SettingError, match=option.name):
                kind(**{option.name: option.highest * 2 + 1})
    with pytest.raises(nw.SettingError, match='no "colour"'):
        kind(colour="red")
