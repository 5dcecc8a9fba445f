"""Every problem's fixes work, and the first is the one that an expert would choose."""

import contextlib
import random

import numpy as np
import pytest

import neurowire as nw
from neurowire import edits
from neurowire.data.kinds import Pictures
from neurowire.data.targets import Classes
from neurowire.network import layout, memory
from neurowire.network.layer import LAYERS
from neurowire.network.lowering import Lowered

DIGITS = Pictures(rows=10, shape=(28, 28, 1), targets=(Classes(name="label", classes=tuple(range(10))),))
SAME = {"padding": "same"}


def lowered(network):
    return Lowered(network, DIGITS, 8)


def with_a_shortcut(stem, branch, join):
    """Input → stem → branch → join → Output, and a wire from the stem straight to the join."""
    network = edits.chain([nw.Input(), *stem, *branch, join, nw.Output()])
    return edits.connect(network, network.nodes[len(stem)].id, network.nodes[-2].id)


STEM = [nw.Conv2D(8, **SAME)]
SHORTCUTS = [
    (STEM, [nw.Conv2D(8)], nw.Add(), 'Pad "Convolution 2"', (28, 28, 8)),
    (STEM, [nw.Conv2D(8), nw.Conv2D(8)], nw.Add(), "Pad 2 convolutions", (28, 28, 8)),
    (STEM, [nw.Conv2D(4)], nw.Concatenate(), 'Pad "Convolution 2"', (28, 28, 12)),
    (STEM, [nw.Conv2D(16, **SAME), nw.Dropout()], nw.Add(), 'Use 8 filters in "Convolution 2"', (28, 28, 8)),
    (STEM, [nw.Conv2D(4)], nw.Add(), 'Pad, and use 8 filters in "Convolution 2"', (28, 28, 8)),
    ([], [nw.Conv2D(8, **SAME)], nw.Add(), "Add a 1×1 convolution", (28, 28, 8)),
    ([], [nw.Conv2D(8)], nw.Add(), "Pad, and add a 1×1 convolution", (28, 28, 8)),
    (STEM, [nw.Conv2D(16, strides=2, **SAME)], nw.Add(), "Add a 1×1 convolution", (14, 14, 16)),
    (STEM, [nw.Conv2D(8, **SAME), nw.MaxPool2D()], nw.Add(), "Add pooling", (14, 14, 8)),
    (STEM, [nw.MaxPool2D()], nw.Concatenate(), "Add upsampling", (28, 28, 16)),
    (STEM, [nw.Dense(10)], nw.Concatenate(), "Add a Flatten", (28 * 28 * 8 + 10,)),
    (STEM, [nw.Dense(10)], nw.Add(), "Add a Dense layer", (10,)),
    ([nw.Dense(32)], [nw.Dense(20)], nw.Add(), 'Use 32 neurons in "Dense 2"', (32,)),
    ([nw.Dense(2)], [nw.Dense(20)], nw.Add(), "Add a Dense layer", (20,)),
]


@pytest.mark.parametrize(("stem", "branch", "join", "words", "shape"), SHORTCUTS)
def test_wires_that_do_not_fit_together_get_the_least_change(stem, branch, join, words, shape):
    network = with_a_shortcut(stem, branch, join)
    broken = lowered(network)
    assert broken.blocker.node not in broken.shapes
    assert next(iter(broken.blocker.fixes)) == words
    fixed = lowered(broken.blocker.fixes[words](network))
    assert not fixed.problems
    assert fixed.shapes[broken.blocker.node] == shape
    for node in fixed.network.nodes:
        assert not layout.drop_to_clear(fixed.network, [(node.position, layout.size(node))], node)


@pytest.mark.parametrize(
    ("hidden", "words"),
    [
        ([nw.Dense(), nw.Conv2D()], 'Move it before "Dense"'),
        ([nw.Conv1D(), nw.MaxPool1D()], "Use blocks for pictures"),
        ([nw.LSTM()], "Read the picture row by row"),
        ([nw.Reshape((28, 28)), nw.LSTM(), nw.GRU()], 'Keep every step of "LSTM"'),
        ([nw.Bins()], "Add a Flatten"),
    ],
)
def test_a_block_that_is_given_the_wrong_kind_of_input_is_kept(hidden, words):
    broken = lowered(edits.chain([nw.Input(), *hidden, nw.Output()]))
    assert next(iter(broken.blocker.fixes)) == words
    fixed = lowered(broken.blocker.fixes[words](broken.network))
    assert not fixed.problems
    assert broken.blocker.node in fixed.shapes


def test_a_problem_whose_fixes_have_changed_is_another_problem():
    network = edits.add(edits.add(nw.Network(), nw.Dense(), "First"), nw.Dense(), "Second")
    first, second = (problem for problem in lowered(network).problems if "Add an Input" in problem.fixes)
    after = next(one for one in lowered(first.fixes["Add an Input"](network)).problems if one.message == second.message)
    assert "Add an Input" not in after.fixes
    assert after != second


def test_a_block_with_no_weights_that_is_too_large_has_the_layer_before_it_shrunk(monkeypatch):
    monkeypatch.setattr(memory, "BUDGET", 2**28)
    broken = lowered(
        edits.chain([nw.Input(), nw.Conv2D(64), nw.UpSampling2D(16), nw.GlobalMaxPooling2D(), nw.Output()])
    )
    words, fix = next(iter(broken.blocker.fixes.items()))
    assert words.endswith('in "Convolution"')
    assert not lowered(fix(broken.network)).problems


def project_of(kind):
    noise = np.random.default_rng(0).standard_normal
    classes = np.arange(12) % 3
    numbers = noise(12)
    arrays = {
        "rows": (noise((12, 3)), {"a": classes % 2, "b": numbers}),
        "sequences": (noise((12, 6, 2)), classes),
        "uneven sequences": ([noise((4 + row % 3, 2)) for row in range(12)], numbers),
        "pictures": ((noise((12, 8, 8)) > 0).astype(np.uint8), classes),
        "oblong pictures": (noise((12, 6, 9, 3)), numbers),
        "rebuilt": (noise((12, 16)), None),
    }
    if kind in arrays:
        return nw.Project.from_arrays(*arrays[kind], [], validation=0, test=0)
    return nw.Project.from_example(kind)


def any_layer(chance):
    kind = chance.choice([kind for kind in LAYERS.values() if kind.group and not hasattr(kind, "published")] + COMMON)
    options = {}
    for option in kind.options():
        values = VALUES.get(option.name) or option.choices
        if option.name == kind.width_option or (values and chance.random() < 0.4):
            options[option.name] = chance.choice(values or (2, 4))
    with contextlib.suppress(nw.SettingError):
        return kind(**options)
    return kind()


COMMON = [nw.Add, nw.Concatenate, nw.Conv2D, nw.Conv1D, nw.Dense, nw.Neuron] * 3
VALUES = {
    "kernel_size": (1, 2, 5, 9),
    "strides": (1, 2),
    "pool_size": (2, 3, 7),
    "dilation_rate": (1, 4),
    "column": ("x2", "gone"),
    "target": ("b", "gone"),
    "target_shape": ((4, -1), (2, 2, -1), (5, 7)),
    "return_sequences": (True,),
    "pass_through": (True,),
}


def broken_network(chance):
    network = edits.add(nw.Network(), nw.Input()) if chance.random() < 0.85 else nw.Network()
    layers = [any_layer(chance) for _ in range(chance.randrange(7))]
    for place, layer in enumerate([*layers, nw.Output()] if chance.random() < 0.8 else layers):
        earlier = [node.id for node in network.shown.nodes]
        added = network.next_id
        network = edits.add(network, layer, position=(300 * place + 300, chance.choice([0, 300])))
        wires = [(source, added) for source in earlier[-1:] if chance.random() < 0.9]
        if earlier and chance.random() < (0.9 if isinstance(layer, nw.Add | nw.Concatenate) else 0.2):
            wires.append((chance.choice(earlier), added))
        if chance.random() < 0.08:
            wires.append((added, chance.choice([added, *earlier])))
        for wire in wires:
            with contextlib.suppress(nw.NetworkError):
                network = edits.connect(network, *wire)
    return network


def mend(network, preparation):
    """Presses the first fix until nothing is wrong, and tries every other fix on the way."""
    for _ in range(40):
        problems = Lowered(network, preparation, 4).problems
        if not problems:
            return network
        for problem in problems:
            assert problem.fixes, problem.message
            for words, fix in problem.fixes.items():
                fixed = fix(network)
                assert fixed != network, words
                left = [(one.node, one.message) for one in Lowered(fixed, preparation, 4).problems]
                assert (problem.node, problem.message) not in left, words
        network = next(iter(problems[0].fixes.values()))(network)
    pytest.fail(f"The fixes go round in a circle: {problems[0]}")


KINDS = ["rows", "sequences", "uneven sequences", "pictures", "oblong pictures", "rebuilt", "penguins", "sunspots"]


@pytest.mark.parametrize("kind", KINDS)
def test_each_fix_removes_its_problem_and_the_first_fixes_end_in_a_network_that_trains(kind):
    project = project_of(kind)
    for seed in range(12):
        project.network = mend(broken_network(random.Random(f"{kind} {seed}")), project.model.preparation)
        project.restart()
        if not any(getattr(node.layer, "pass_through", False) for node in project.network.nodes):  # so it has weights
            assert np.isfinite(project.train(1, learning_rate=1e-4).loss).all()
