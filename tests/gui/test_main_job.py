import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QPushButton
from samples import same_weights

import neurowire as nw
from neurowire.data.builtin.bundled import mnist
from neurowire.gui import theme


@pytest.mark.every_core
def test_build_with_the_mouse_train_watch_save_and_reopen(user, tmp_path):
    user.start("blank")
    for title, x in (("Input", 130), ("Dense layer", 430), ("Output", 730)):
        user.drag(user.block(title), user.on_canvas(x, 180))
    user.connect("Input", "Dense")
    user.connect("Dense", "Output")
    assert (user.wire_item("Input", "Dense").label, user.wire_item("Dense", "Output").label) == ("28 × 28", "32")
    assert user.item("Dense").card.footer == "25,120 weights"
    user.train()

    # The same network, trained with no window, is the reference for everything that the plots show.
    twin = nw.Project.blank()
    twin.network = user.network
    run, weights = twin.train(), twin.get_weights()
    assert same_weights(user.project(nw.Project.get_weights), weights)
    data, tab = mnist(), user.work.training_tab
    predicted = twin.predict(data.x[data.split.validation])
    guesses, truth = predicted["predicted_label"], data.targets["label"][data.split.validation]
    assert np.mean(guesses == truth) > 0.96

    epochs, losses = tab.curves.lines[0][2].getData()
    assert [losses[epochs == epoch][0] for epoch in range(1, 11)] == pytest.approx(run.validation_loss)
    epochs, losses = tab.curves.lines[0][0].getData()
    assert np.average(losses, weights=np.diff(epochs, prepend=0)) == pytest.approx(np.mean(run.loss))
    user.click(tab.curves.switch.buttons["Accuracy"])
    assert tab.curves.lines[0][2].getData()[1][-1] == pytest.approx(100 * np.mean(guesses == truth))

    user.click(user.node("Dense"))
    user.settle()
    first_neuron, view = weights["Dense.kernel"][:, 0].reshape(28, 28), tab.weights.view
    colours = theme.coloured(first_neuron, tab.weights.map.limit, *theme.WEIGHT_SCALE)
    np.testing.assert_array_equal(view.pixels[:28, :28], colours)
    pitch = view.place.width() / view.pixels.shape[1]
    user.hover(user.at(view, view.place.topLeft() + QPointF(14.5, 10.5) * pitch))
    assert tab.weights.reading == f"Neuron 1, row 11, column 15: {first_neuron[10, 14]:+.4f}".replace("-", "−")

    gallery = tab.predictions.gallery
    assert gallery.labels[0] == (f"{guesses[0]}  {predicted[f'probability_label_{guesses[0]}'][0]:.0%}", False)
    user.click(tab.predictions.switch.buttons["Mistakes"])
    mistakes = np.flatnonzero(guesses != truth)
    np.testing.assert_array_equal(gallery.rows, data.split.validation[mistakes])
    assert gallery.labels[0] == (f"× {guesses[mistakes[0]]}, is {truth[mistakes[0]]}", True)

    user.answer(tmp_path / "digits")
    user.press("Ctrl+S")
    user.press("Ctrl+W")
    user.click(user.window.start_page.recent.findChild(QPushButton))
    user.settle()
    assert user.document.path == tmp_path / "digits.nwire"
    np.testing.assert_equal(user.project(lambda project: project.predict(data.x[data.split.validation])), predicted)
    np.testing.assert_array_equal(user.document.snapshot.predictions.guesses, guesses)
    assert user.work.training_tab.curves.lines[0][2].getData()[1][-1] == pytest.approx(run.validation_loss[-1])
