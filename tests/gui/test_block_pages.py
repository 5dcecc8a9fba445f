"""Opening blocks, and what can be done inside them."""

import numpy as np
import pytest
import samples
from block_pages import draw_every_page, opened, page, within
from layers_of_our_own import unusual_project
from PySide6.QtCore import QPoint, QPointF

import neurowire as nw
from neurowire.gui import theme
from neurowire.gui.inside.field_page import FieldPage
from neurowire.gui.inside.pages import GENERAL, page_for
from neurowire.network import edits
from neurowire.network.layer import LAYERS, Layer

X = np.random.default_rng(0).integers(0, 256, (40, 10, 10, 3), np.uint8)


def pictures(**settings):
    hidden = [nw.Conv2D(4, 3), nw.MaxPool2D(), nw.Dropout(0.5)]
    project = nw.Project.from_arrays(X, np.arange(40) % 3, hidden)
    project.settings = project.settings.changed(**settings)
    return project


def kernel(user):
    return user.project(lambda project: project.get_weights()["Convolution.kernel"])


def test_every_kind_of_block_has_a_page_that_draws(themed):
    drawn = set()
    for name in samples.CASES:
        project, _, _ = samples.case(name)
        if {type(node.layer) for node in project.network.nodes} - drawn or name in ("loops", "branches"):
            drawn |= draw_every_page(project)
    is_built = {kind for kind in LAYERS.values() if kind.parts is Layer.parts}  # a group is added as its parts
    if nw.Words not in drawn:
        drawn |= draw_every_page(nw.Project.from_example("messages"))
    assert {kind.__name__ for kind in is_built - drawn} <= {"TextTokens"}  # which needs a downloaded tokenizer


def test_a_layer_of_ones_own_gets_the_general_page(themed):
    with unusual_project() as (project, _):
        kinds = draw_every_page(project)
    assert {kind.__name__ for kind in kinds if page_for(kind) is GENERAL} == {"Oblong", "Backwards"}


@pytest.mark.parametrize("name", ["residual", "stacked recurrent"])
def test_weights_that_have_blown_up_can_be_drawn(themed, name):
    assert draw_every_page(samples.case(name)[0], spoil=True)


def test_a_kernel_is_moved_by_the_pointer_the_keys_and_the_button(user):
    user.show(pictures())
    shown = opened(user, "Convolution")
    view = user.work.inside.view
    assert not user.canvas.isVisible()
    picture = shown.source_plot.area
    user.hover(within(user, picture, 0.45, 0.25))  # the pixel in row 2 and column 4, counting from 0
    assert shown.sight.place == (1, 3)
    user.click(within(user, picture, 0.45, 0.25))
    user.hover(within(user, picture, 0.9, 0.9))
    assert shown.sight.place == (1, 3)
    user.press("Right", "Up", "Up", "PgUp")
    assert shown.sight.place == (0, 4)
    user.click(user.at(view.strip, view.strip.tiles[2].center()))
    assert view.crumb.text().endswith("filter 3 of 4")
    user.click(within(user, shown.share_boxes[1]))
    assert shown.source == 1
    user.press(*["Down"] * 7)
    shown._slider.timeout.connect(lambda: shown._slider.setInterval(1))
    user.click(shown.buttons[0])
    user.wait(lambda: not shown.is_sliding)
    assert shown.sight.place == (7, 7)

    user.click(view.next_example)
    user.settle()
    assert shown.numbers.inputs[0].values == pytest.approx(X[user.document.focus.row] / 255)
    user.click(view.next_block)
    assert page(user).numbers.node.name == "Max pooling"
    user.click(view.next_block)
    dropped = page(user).numbers.dropped
    user.click(page(user).buttons[0])
    assert (page(user).numbers.dropped != dropped).any()
    user.press("Escape")
    user.settle()
    assert user.canvas.isVisible()
    assert user.document.snapshot.block is None
    user.press("Ctrl+I")
    assert page(user).numbers.node.name == "Dropout"
    user.document.edit("Delete", lambda network: edits.remove(network, [network["Dropout"].id]))
    assert user.canvas.isVisible()


def test_a_dragged_weight_changes_the_map_and_is_one_undo_step(user):
    user.show(pictures())
    before = kernel(user)
    user.click(user.node("Convolution"))
    user.click(user.work.inspector.buttons["inside"])
    shown = page(user)
    sums = shown.numbers.sums
    start = within(user, shown.kernel_box, 0.85, 0.15)
    user.drag(start, start - QPoint(0, 50), release=False)
    user.press("Escape")
    user.release(start - QPoint(0, 50))
    assert (kernel(user) == before).all()
    user.drag(start, start - QPoint(0, 50))
    change = np.zeros_like(before)
    change[0, 2, shown.source, shown.sight.channel] = 0.5
    assert kernel(user) == pytest.approx(before + change, abs=0.006)
    pixels = X[user.document.focus.row, :8, 2:, shown.source] / 255
    assert (page(user).numbers.sums - sums)[..., shown.sight.channel] == pytest.approx(0.5 * pixels, abs=0.006)
    user.press("Ctrl+Z")
    assert (kernel(user) == before).all()


def test_a_page_follows_training_rewinding_a_drawing_and_the_member(user):
    user.show(pictures(members=2, epochs=3))
    untrained = opened(user, "Convolution").numbers.kernels
    user.train()
    trained = page(user).numbers.kernels
    assert (trained == kernel(user)).all()
    assert (trained != untrained).any()

    user.document.engine.tell(lambda live: live.rewind(live.project.frames[0]))
    assert (page(user).numbers.kernels != trained).any()
    assert "rewound" in user.work.inside.view.example.text()
    start = within(user, page(user).kernel_box)
    user.drag(start, start - QPoint(0, 50))
    assert (kernel(user) == trained).all()
    user.document.engine.tell(lambda live: live.rewind(None))

    user.document.look(member=1, case=np.full_like(X[0], 51))
    numbers = page(user).numbers
    second = user.project(lambda project: project.model.parameters[0].within(project.model.members[1].weights).copy())
    assert (numbers.kernels == second).all()
    assert numbers.sums[0, 0] == pytest.approx(0.2 * second.sum(axis=(0, 1, 2)) + numbers.biases, abs=1e-5)


def test_a_feature_map_shows_what_it_sees_and_what_excites_it(user):
    user.show(pictures())
    face = user.item("Max pooling").face.sceneBoundingRect()
    user.double_click(user.in_scene(face.center() + QPointF(20, 20)))
    shown = page(user)
    assert shown.sight.channel == 3
    user.click(within(user, shown.hotspots[-1].box, 0.1, 0.9))
    shown = page(user)
    assert user.work.inside.view.switch.choice == FieldPage.title
    assert np.argwhere(shown.numbers.field(shown.sight.place, 3))[[0, -1]].tolist() == [[6, 0], [9, 3]]
    user.wait(lambda: shown.found.is_done)
    best = shown.found.real[0]
    assert shown.found.made_up.strength > best.strength
    user.click(within(user, page(user).example_boxes[0]))
    assert user.document.focus.row == best.row
    assert page(user).numbers.result(shown.sight.place, 3) == pytest.approx(best.strength, abs=1e-5)


def test_a_neuron_opens_and_a_block_that_nothing_reaches_says_so(user):
    user.show(nw.Project.from_example("and"))
    shown = opened(user, "A and B")
    weight, box = shown.weight_boxes[0]
    user.drag(within(user, box), within(user, box) + QPoint(0, 100))
    assert page(user).weight_boxes[0][0].value == pytest.approx(weight.value - 1, abs=0.006)
    user.document.edit("Cut", lambda network: edits.remove(network, [network["A"].id, network["B"].id]))
    view = user.work.inside.view
    assert view.waiting.isVisible()
    assert "No example reaches it" in view.waiting.text()
    user.click(view.back)
    assert user.canvas.isVisible()


def test_a_page_outlasts_a_change_of_theme_and_gives_way_to_a_tab(user):
    user.show(pictures())
    opened(user, "Max pooling")
    for colours in ("dark", "light"):
        user.command(colours)
        user.settle()
        assert theme.is_dark == (colours == "dark")
        assert page(user).numbers.node.name == "Max pooling"
        assert page(user).isVisible()
    user.press("Ctrl+G")
    assert user.canvas.isVisible()
