"""Making new examples and fooling a network, against arithmetic that is written out."""

import numpy as np
import pytest

import neurowire as nw
from neurowire import edits
from neurowire.explain.experiments.adversarial import Adversary, Tampering
from neurowire.explain.experiments.latent_space import LatentMap, TwoHalves, bottleneck

PICTURES = np.random.default_rng(0).integers(0, 256, (60, 4, 5, 3), np.uint8)
VECTORS = np.random.default_rng(0).normal(50, 10, (60, 5))


def autoencoder(x, *widths):
    return nw.Project.from_arrays(x, None, hidden=[nw.Dense(width, activation="tanh") for width in widths])


def layers_of(project):
    """Each layer's weights, with a row for each input, and its biases."""
    model = project.model
    return [
        (model[weights.owner].reshape(-1, biases.size), model[biases.owner])
        for weights, biases in model.lowered.parameters.values()
    ]


def halves_of(project):
    model = project.model
    return TwoHalves(model, project.data, project.data.split.training, bottleneck(model.lowered))


def test_the_map_is_the_first_half_and_a_new_example_is_the_second():
    project = autoencoder(VECTORS, 2, 3)
    halves = halves_of(project)
    project.train(2)
    (w1, b1), (w2, b2), (w3, b3) = layers_of(project)
    scaling = project.model.preparation.input_scaling
    training = VECTORS[project.data.split.training]
    scaled = (training - scaling.centre) / scaling.scale
    assert halves.latent_map().codes == pytest.approx(np.tanh(scaled @ w1 + b1), abs=1e-4)

    code = np.array([0.3, -0.8])
    expected = (np.tanh(code @ w2 + b2) @ w3 + b3) * scaling.scale + scaling.centre
    made = halves.new_example(code)
    assert made.example == pytest.approx(expected, rel=1e-4)
    closest = training[np.linalg.norm(training - expected, axis=1).argmin()]
    assert made.closest == pytest.approx(closest)
    assert made.differences == np.sum(np.abs(closest - expected) > np.ptp(closest) / 2)


def test_a_real_pictures_own_two_numbers_make_its_rebuilt_picture():
    project = autoencoder(PICTURES, 6, 2, 6)
    halves = halves_of(project)
    found = halves.latent_map()
    rebuilt = project.model.predict(PICTURES[found.rows[:1]])["Input"].reshape(4, 5, 3)
    assert halves.new_example(found.codes[0]).example == pytest.approx(rebuilt.clip(0, 255), abs=1.01)


def test_there_is_a_map_only_if_everything_that_is_rebuilt_passes_through_two_numbers():
    project = autoencoder(VECTORS, 4, 2, 4)
    names = [node.name for node in project.network.in_order()]
    assert project.network[bottleneck(project.model.lowered)].name == names[2]
    project.network = edits.connect(project.network, names[1], names[3])
    assert not project.model.lowered.blocker
    classifier = nw.Project.from_arrays(VECTORS, np.arange(60) % 3, hidden=[nw.Dense(2)])
    for other in (project, classifier, autoencoder(VECTORS, 3), autoencoder(VECTORS[:, :2], 3)):
        assert bottleneck(other.model.lowered) is None


def test_a_divided_groups_heart_is_among_its_own_and_a_map_of_one_spot_has_room():
    codes = np.array([[0, 0], [0.1, 0], [0.2, 0], [10, 1], [10.1, 1], [4, 0.4]])
    found = LatentMap.of(np.arange(6), codes, np.array([0, 0, 0, 0, 0, 1]), ["a", "b"])
    assert found.hearts()[0][0] <= 0.2
    assert found.spot_of(found.code_at((0.25, 0.75))) == pytest.approx((0.25, 0.75))
    assert found.spot_of(np.array([-99, 99])) == (0, 1)
    dead = LatentMap.of(np.arange(6), np.zeros((6, 2)), np.zeros(6, int), [""])
    assert dead.spot_of(np.zeros(2)) == (0.5, 0.5)


def adversary_of(project):
    return Adversary(project.model, project.model.preparation.targets[0])


@pytest.mark.parametrize("classes", [2, 3])
def test_with_no_hidden_layer_each_pixel_moves_to_the_limit_the_way_that_its_weights_say(classes):
    project = nw.Project.from_arrays(PICTURES, np.arange(60) % classes, hidden=[])
    [(weights, biases)] = layers_of(project)
    if classes == 2:  # one neuron speaks for the second class
        weights = np.hstack([0 * weights, weights])
        biases = np.append(0, biases)
    picture = PICTURES[0]
    runner_up, answer = np.argsort(picture.ravel() / 255 @ weights + biases)[-2:]
    signs = np.sign(weights[:, runner_up] - weights[:, answer]).reshape(picture.shape)
    expected = (picture + 30 * signs).clip(0, 255)
    odds = np.exp(expected.ravel() / 255 @ weights + biases)

    found = adversary_of(project).tamper(picture, Tampering(30))
    assert np.array_equal(found.after.shades, expected)
    assert (found.before.name, found.after.name) == (str(answer), str(odds.argmax()))
    assert found.after.chance == pytest.approx(odds.max() / odds.sum(), rel=1e-4)
    assert np.array_equal(found.magnified_change, 128 + 4 * (expected - picture))


def test_noise_is_as_large_as_the_aimed_change_and_no_limit_changes_nothing():
    adversary = adversary_of(nw.Project.from_arrays(PICTURES, np.arange(60) % 3, hidden=[]))
    grey = np.full((4, 5, 3), 100, np.uint8)
    assert set(adversary.tamper(grey, Tampering(7, is_aimed=False)).after.shades.flat) == {93, 107}
    untouched = adversary.tamper(grey, Tampering(0))
    assert np.array_equal(untouched.after.shades, grey)
    assert not untouched.is_fooled


@pytest.mark.parametrize("x", [PICTURES, PICTURES / 10 - 5], ids=["bytes", "other numbers"])
def test_an_ensemble_of_convolutions_is_pushed_from_its_answer_within_the_limit_and_learns_nothing(x):
    project = nw.Project.from_arrays(x, np.arange(60) % 2, hidden=[nw.Conv2D(3, 3)])
    project.settings = project.settings.changed(members=2)
    digest = project.model.digest
    found = adversary_of(project).tamper(project.data.x[0], Tampering(5))
    assert np.abs(found.after.shades.astype(int) - found.before.shades).max() == 5
    assert found.is_fooled or found.after.chance < found.before.chance - 0.005
    assert project.model.digest == digest
