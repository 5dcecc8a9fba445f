import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import same_weights, small_project, table
from sklearn.datasets import load_digits

import neurowire as nw


@pytest.mark.parametrize("shape", [(64,), (8, 8, 1)])
def test_arrays_learn_with_no_choices_made(shape):
    x, y = load_digits(return_X_y=True)
    project = nw.Project.from_arrays(x.reshape(-1, *shape), y)
    project.train()
    assert project.evaluate()["targets"]["label"]["accuracy"] > 0.95


def test_numbers_come_back_in_their_own_units_whatever_their_scale():
    x = table(rows=600)[0]
    y = 5e6 + 1e3 * x[:, 0]
    x = x * [1e-4, 1, 1, 1e5, 1] + [0, 0, 0, 1.7e12, 0]
    project = nw.Project.from_arrays(x, y[:, None])
    project.train()
    assert np.abs(project.predict(x)["predicted_label"] - y).mean() < 40
    assert project.evaluate()["targets"]["label"]["r2"] > 0.99


@pytest.mark.parametrize("labels", [[False, True], ["no", "yes"], [-3, 40], np.array(["a", "b"], object)])
def test_classes_come_back_as_they_were_given(labels, tmp_path):
    x, y = table(classes=2)
    project = nw.Project.from_arrays(x, np.array(labels)[y])
    project.train()
    project.save(tmp_path / "a.nwire")
    predicted = nw.Project.open(tmp_path / "a.nwire").predict(x)
    assert list(predicted) == ["predicted_label", *(f"probability_label_{label}" for label in labels)]
    assert np.mean(predicted["predicted_label"] == np.array(labels)[y]) > 0.9
    assert type(predicted["predicted_label"].tolist()[0]) is type(labels[0])


def test_a_prediction_does_not_depend_on_the_rows_beside_it():
    project, x = small_project(), table(rows=20_000)[0]
    together = project.predict(x)["probability_label_1"]
    for rows in (slice(0, 1), slice(19_930, 20_000)):
        np.testing.assert_allclose(project.predict(x[rows])["probability_label_1"], together[rows], atol=1e-6)


def test_weights_can_be_set_by_name_and_used_as_in_keras():
    project, x = small_project([], validation=0, test=0), table()[0]
    kernel, bias = np.arange(15).reshape(5, 3) / 9, np.array([1, 0, -1])
    project.set_weights({"Output.kernel": kernel, "Output.bias": bias})
    scores = np.exp((x - x.mean(axis=0)) / x.std(axis=0) @ kernel + bias)
    np.testing.assert_allclose(project.predict(x)["probability_label_2"], scores[:, 2] / scores.sum(axis=1), atol=1e-5)
    before = project.get_weights()
    with pytest.raises(nw.NetworkError, match=r"shape \(5, 3\)"):
        project.set_weights({"Output.bias": bias * 2, "Output.kernel": kernel.T})
    assert same_weights(before, project)


X, Y = table()


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: nw.Project.from_arrays(X, Y[:-1]), "120 rows, but y has 119"),
        (lambda: nw.Project.from_arrays(np.where(X > 2, np.nan, X), Y), "missing"),
        (lambda: nw.Project.from_arrays(X.astype(str), Y), "only numbers"),
        (lambda: nw.Project.from_arrays([[1, 2], [3]], [0, 1]), "same count"),
        (lambda: nw.Project.from_arrays(X[:0], Y[:0]), "at least one row"),
        (lambda: nw.Project.from_arrays(X, Y * 0), "nothing to learn"),
        (lambda: nw.Project.from_arrays(X, [None, *Y[1:]]), "missing"),
        (lambda: nw.Project.from_arrays(X, np.eye(3, dtype=int)[Y]), "one class for each row"),
        (lambda: nw.Project.from_arrays(X, Y, validation=0.5, test=0.5), "leave some to train"),
        (lambda: nw.Project.from_arrays(X, Y, [64]), "not a layer"),
        (lambda: nw.Project.from_arrays(X, Y, [nw.Conv2D()]).train(), "needs a picture"),
        (lambda: nw.Project.from_example("mnist"), "mnist-dense"),
        (lambda: nw.Project.from_example("mnist-dense").predict(np.full((1, 28, 28), 0.5)), "0 to 255"),
        (lambda: small_project().predict(X[:, :4]), "takes 5"),
        (lambda: small_project(test=0).evaluate(), "no test rows"),
        (lambda: small_project().train(epochs=0), "epochs cannot be 0"),
        (lambda: small_project().train(learning_rate=float("nan")), "learning_rate"),
        (lambda: small_project().train(optimiser="sgd"), "optimizer"),
    ],
)
def test_bad_input_gets_a_message_that_names_the_cause(attempt, words):
    with pytest.raises(nw.NeurowireError, match=words):
        attempt()


@given(st.integers(1, 5), st.integers(1, 5), st.data())
def test_one_example_gets_the_answer_that_it_gets_in_a_batch(height, width, data):
    x = np.random.default_rng(0).normal(size=(40, height, width, data.draw(st.integers(1, 3))))
    kind, side = (
        data.draw(st.sampled_from([nw.Conv2D, nw.SeparableConv2D])),
        data.draw(st.integers(1, min(height, width))),
    )
    layer = kind(3, side, data.draw(st.sampled_from(["valid", "same"])), "tanh", data.draw(st.integers(1, 2)))
    project = nw.Project.from_arrays(x, x.sum(axis=(1, 2, 3)), [layer])
    assert project.predict(x[:1])["predicted_label"] == pytest.approx(
        project.predict(x)["predicted_label"][:1], abs=1e-4
    )
