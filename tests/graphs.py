"""Random networks of single neurons, with skips and loops."""

import contextlib

import numpy as np
from hypothesis import strategies as st

import neurowire as nw
from neurowire import edits


@st.composite
def projects(draw):
    steps = draw(st.sampled_from([0, 1, 3]))
    x = np.random.default_rng(0).standard_normal((6, steps, 2) if steps else (6, 2))
    project = nw.Project.from_arrays(x, np.arange(6.0), [], validation=0, test=0)
    network, names = project.network, ["Input", "a", "b"]
    for name, column in (("a", "x1"), ("b", "x2")):
        network = edits.add(network, nw.Column(column), name)
    activation = st.sampled_from(["tanh", "tanh", "tanh", "linear", "sigmoid", "relu", "leaky_relu", "gelu", "not"])
    layers = st.one_of(
        st.builds(nw.Neuron, activation), st.builds(nw.Dense, st.integers(1, 3), activation), st.just(nw.Dropout())
    )
    for number, layer in enumerate(draw(st.lists(layers, min_size=2, max_size=7))):
        network = edits.connect(edits.add(network, layer, f"n{number}"), draw(st.sampled_from(names)), f"n{number}")
        network = edits.silence(network, f"n{number}", draw(st.integers(0, 7)) == 7)
        names.append(f"n{number}")
    extra = draw(
        st.lists(st.tuples(st.sampled_from(names), st.sampled_from([*names[3:], "Output"])), min_size=2, max_size=12)
    )
    for source, target in [(names[-1], "Output"), *extra]:
        with contextlib.suppress(nw.NetworkError):
            project.network = edits.connect(network, source, target)
            if not any("cannot work" in problem.message for problem in project.problems):
                network = project.network
    project.network, random = network, np.random.default_rng(1)
    project.set_weights({name: random.uniform(-1, 1, array.shape) for name, array in project.get_weights().items()})
    return project, x
