"""What can be done on the pages of a network that reads tokens."""

import numpy as np
import pytest
from block_pages import draw_every_page, opened, page, within
from PySide6.QtCore import QPointF

import neurowire as nw
from neurowire.gui.inside import figures
from neurowire.gui.inside.language.arithmetic_page import ArithmeticPage
from neurowire.gui.inside.language.attention_page import AttentionPage
from neurowire.network import edits
from neurowire.project import defaults

RANDOM = np.random.default_rng(0)


def writer(tmp_path):
    path = tmp_path / "verse.txt"
    path.write_text("The cat sat on the mat, and then the rat ran at the cat.\n" * 40)
    project = nw.Project.from_data(path, read_as="text")
    hidden = [nw.Embedding(output_dim=8), nw.PositionEmbedding(), nw.Transformer(2, causal=True, channels=8)]
    project.change(defaults.network(project.model.preparation, hidden, nw.Output(every_step=True)), project.settings)
    return project


def type_text(user, text):
    user.click(user.work.inside.view.text_bar.type)
    user.type(text)
    user.wait(lambda: len(page(user).numbers.ids) == len(text))


def click_token(user, step):
    chips = user.work.inside.view.text_bar.chips
    user.click(user.at(chips, chips.chips[step].center()))


def written(user):
    return "".join(page(user).numbers.tokens)


def test_a_folded_transformer_opens_at_its_attention_where_pairs_are_chosen(user, tmp_path):
    user.show(writer(tmp_path))
    shown = opened(user, "Transformer")
    view = user.work.inside.view
    assert type(shown) is AttentionPage
    type_text(user, "the cat")
    assert (written(user), shown.query) == ("the␣cat", 6)
    click_token(user, 4)
    user.press("Up")
    assert shown.query == 3
    user.hover(within(user, page(user).query_boxes[5]))
    user.hover(within(user, page(user).key_boxes[2]))
    user.press("Shift+Up")
    assert (shown.query, shown.key) == (5, 1)
    user.click(user.at(view.strip, view.strip.tiles[1].center()))
    user.click(within(user, figures.cell_of(shown.table, (7, 7), 2, 6)))  # which it has not yet seen
    shown = page(user)
    assert type(shown) is ArithmeticPage
    assert (shown.head, shown.query, shown.key) == (1, 2, 2)
    user.click(view.group)
    assert user.canvas.isVisible()
    assert not user.network.groups[0].folded


def test_silencing_a_head_changes_the_answer_and_is_undone(user, tmp_path):
    user.show(writer(tmp_path))
    shown = opened(user, "Transformer")
    before = shown.numbers.answer.said
    user.press("PgDown")
    user.click(shown.silence)
    user.wait(lambda: page(user).is_silenced(1))
    assert shown.silence.text() == "Hear this head again"
    assert shown.numbers.answer.unsilenced == pytest.approx(before, abs=1e-6)
    assert shown.numbers.answer.said != pytest.approx(before, abs=1e-4)
    user.press("Ctrl+Z")
    user.wait(lambda: not page(user).is_silenced(1))
    assert shown.numbers.answer.said == pytest.approx(before, abs=1e-6)

    type_text(user, "a")
    panel = shown.panel
    user.drag(within(user, panel.slider), within(user, panel.slider, across=-0.2))
    user.press("+")
    assert shown.sight.temperature == 0.2
    second, row = list(panel.rows.items())[1]
    user.click(within(user, row))
    user.wait(lambda: written(user) == "a" + shown.numbers.answer.names[second])
    user.click(panel.keep_writing)
    user.wait(lambda: len(shown.numbers.ids) > 3)
    user.click(user.work.inside.view.next_example)
    user.wait(lambda: panel.keep_writing.text() == "Keep writing")
    assert user.document.focus.case is None


def test_a_token_is_found_on_an_embeddings_map_and_chosen_for_a_dense_layer(user, tmp_path):
    user.show(writer(tmp_path))
    shown = opened(user, "Embedding")
    names = shown.numbers.atlas.names
    for letter in "Tt":
        user.fill(shown.search, letter)
        assert names[shown.token] == letter
    neighbour, row = next(iter(page(user).rows.items()))
    user.click(within(user, row))
    assert shown.token == neighbour
    user.click(user.at(shown, page(user).dots[names.index("m")] + QPointF(0.5, 0.5)))
    assert names[shown.token] == "m"
    user.click(shown.zoom)
    assert not shown.shows_all
    click_token(user, 1)
    assert shown.token == shown.numbers.ids[1]
    user.work.inside.open(user.network["Transformer dense 1"].id)
    page(user)
    click_token(user, 2)
    user.wait(lambda: page(user).numbers.when.endswith("(step 3)"))


@pytest.mark.parametrize(
    ("x", "before"),
    [
        (RANDOM.integers(400, size=(6, 70)), [nw.Embedding(output_dim=4), nw.PositionEmbedding()]),
        ([[0], [0, 0], [0], [0], [0], [0]], [nw.Embedding(output_dim=1)]),
        (RANDOM.normal(size=(6, 300, 2)), []),
        (RANDOM.normal(size=(6, 4, 6, 1)), [nw.MaxPool2D(), nw.Reshape((-1, 1)), nw.ZeroPadding1D((1, 0))]),
    ],
    ids=["many ids", "one id", "a recording", "a picture"],
)
def test_the_pages_draw_for_any_steps_and_any_weights(themed, x, before):
    attention = nw.MultiHeadAttention(2, silenced_heads=(1,))
    project = nw.Project.from_arrays(x, np.arange(6) / 4, [*before, attention], 0, 0)
    assert nw.MultiHeadAttention in draw_every_page(project)
    for node in project.network.nodes[:-1]:
        project.change(edits.silence(project.network, node.id), project.settings)
    assert draw_every_page(project, spoil=True)
