"""The numbers inside Attention, Embedding and Position blocks, against arithmetic that is written out here."""

import math

import numpy as np
import pytest
from pytest import approx as near  # noqa: PT013
from tokenizers import Tokenizer, models, pre_tokenizers

import neurowire as nw
from neurowire.data.kinds import RunningText
from neurowire.data.published.tokenizer import PublishedTokenizer
from neurowire.data.text.tokens import Letters
from neurowire.data.words.tokens import PublishedTokens
from neurowire.errors import DataError
from neurowire.explain.inside.block import Peek
from neurowire.explain.inside.probe import BlockProbe
from neurowire.explain.inside.spelling import Spelling
from neurowire.gui.inside.pages import read_numbers
from neurowire.model.model import Model
from neurowire.network import edits
from neurowire.network.layers import TextTokens

IDS = [3, 0, 4, 1]


def approx(expected):
    return near(expected, rel=1e-4, abs=1e-5)


def randomised(project):
    random = np.random.default_rng(0)
    project.set_weights({name: random.uniform(-1, 1, w.shape) for name, w in project.get_weights().items()})
    return project


def language_model(*hidden, **output):
    """Its first example is shorter than the others, so that padding would show."""
    x = [IDS, *np.random.default_rng(0).integers(5, size=(9, 6)).tolist()]
    layers = [nw.Embedding(output_dim=4), *hidden]
    return randomised(nw.Project.from_arrays(x, np.arange(10) % 5, layers, 0, 0, output=nw.Output(**output)))


def inside(project, name, **peek):
    node = project.network[name].id
    return Peek(node, read_numbers, **peek).answer(BlockProbe(project.model, node, project.data), project.data.x[0], 0)


def values_of(lines):
    return [line.value for line in lines]


def softmax(sums):
    return np.exp(sums) / np.exp(sums).sum()


def by_hand(weights, head, query, causal=True):
    """One of two heads of two channels: the query, and each visible step's key, value and share."""
    x = weights["Embedding.embeddings"][IDS]
    q, k, v = (
        (x @ weights[f"Attention.{name}_kernel"] + weights[f"Attention.{name}_bias"])[:, 2 * head : 2 * head + 2]
        for name in ("query", "key", "value")
    )
    seen = query + 1 if causal else len(IDS)
    return q[query], k[:seen], v[:seen], softmax(k[:seen] @ q[query] / math.sqrt(2))


@pytest.mark.parametrize("causal", [True, False])
def test_one_pair_from_its_query_and_key_to_its_share_of_the_value(causal):
    project = language_model(nw.MultiHeadAttention(num_heads=2, causal=causal))
    numbers = inside(project, "Attention")
    q, k, v, shares = by_hand(project.get_weights(), head=1, query=2, causal=causal)
    match = q[0] * k[1, 0] + q[1] * k[1, 1]
    score = match / math.sqrt(2)
    assert numbers.names == ("3", "0", "4", "1")
    assert numbers.shares[1, 2] == approx(np.pad(shares, (0, 4 - len(shares))))
    assert numbers.products(1, 2, 1) == approx(np.column_stack([q, k[1], q * k[1]]))
    assert values_of(numbers.scoring(1, 2, 1)) == approx([match, math.sqrt(2), score])
    total = sum(math.exp(q @ key / math.sqrt(2)) for key in k)
    assert values_of(numbers.sharing(1, 2, 1)) == approx([math.exp(score), total, shares[1]])
    taken = shares[1] * v[1]
    assert numbers.taking(1, 2, 1) == approx(np.column_stack([v[1], taken, shares @ v - taken, shares @ v]))
    assert numbers.best_keys(1, 2, 2) == sorted(np.argsort(shares)[-2:])


def test_the_answer_with_a_head_silenced_stands_beside_the_answer_without():
    project = language_model(nw.MultiHeadAttention(num_heads=2, causal=True), every_step=True)
    weights = project.get_weights()
    results = [shares @ v for _, _, v, shares in (by_hand(weights, head, query=3) for head in (0, 1))]

    def sums(*heads):
        mixed = np.concatenate(heads) @ weights["Attention.output_kernel"] + weights["Attention.output_bias"]
        return mixed @ weights["Output.kernel"] + weights["Output.bias"]

    assert inside(project, "Attention").answer.unsilenced is None
    project.change(edits.configure(project.network, "Attention", silenced_heads=(1,)), project.settings)
    answer = inside(project, "Attention").answer
    assert answer.tokens == (0, 1, 2, 3, 4)
    assert answer.said == approx(softmax(sums(np.zeros(2), results[1])))
    assert answer.unsilenced == approx(softmax(sums(*results)))
    assert answer.tempered(0.5).unsilenced == approx(softmax(sums(*results) / 0.5))
    assert answer.listed(5) == np.argsort(-answer.said).tolist()


def test_a_pictures_steps_are_known_as_its_patches():
    x = np.random.default_rng(0).integers(256, size=(6, 4, 6, 3), dtype=np.uint8)
    hidden = [nw.Conv2D(4, 2, strides=2), nw.Reshape((-1, 4)), nw.ZeroPadding1D((1, 0)), nw.MultiHeadAttention(2)]
    numbers = inside(nw.Project.from_arrays(x, np.arange(6) % 3, hidden, 0, 0), "Attention")
    assert numbers.names[:5] == ("the extra step", "patch 1, 1", "patch 1, 2", "patch 1, 3", "patch 2, 1")
    assert numbers.grid.laid_out(np.arange(7)).tolist() == [[1, 2, 3], [4, 5, 6]]
    assert not numbers.answer.tokens


def test_a_tokens_neighbours_are_those_whose_rows_point_its_way():
    project = language_model()
    table = np.array([[1, 0, 0, 0], [0, 2, 0, 0], [30, 40, 0, 0], [-1, 0, 0, 0], [0.8, 0.6, 0, 0]])
    project.set_weights({"Embedding.embeddings": table})
    numbers = inside(project, "Embedding")
    around = numbers.atlas.around(0)
    assert around.tokens == [0, 4, 2, 1, 3]
    assert around.likeness == approx([1, 0.8, 0.6, 0, -1])
    assert values_of(numbers.working((2,), 1)) == approx([4, 0.6])
    points = numbers.atlas.points  # the rows lie in a plane, so the map keeps their distances
    assert [math.dist(points[0], points[3]), math.dist(points[0], points[1])] == approx([2, math.sqrt(2)])


def test_the_map_is_made_again_only_when_the_table_changes():
    project = language_model()
    atlas = inside(project, "Embedding").atlas
    project.model[project.network["Output"].id, None][0] += 1
    assert inside(project, "Embedding").atlas is atlas
    project.model[project.network["Embedding"].id, "embeddings"][2, 1] += 0.01
    assert inside(project, "Embedding").atlas is not atlas


def test_a_position_adds_its_own_row():
    project = language_model(nw.PositionEmbedding())
    weights = project.get_weights()
    given = weights["Embedding.embeddings"][4, 1]
    added = weights["Position.embeddings"][2, 1]
    numbers = inside(project, "Position")
    assert values_of(numbers.working((2,), 1)) == approx([given, added, given + added])
    assert numbers.maps.place_words((2,)) == "“4” (step 3)"


def test_a_dense_layer_is_shown_at_the_token_that_is_asked_for():
    project = language_model(nw.Dense(3))
    weights = project.get_weights()
    numbers = inside(project, "Dense", at=1)
    assert numbers.when == "“0” (step 2)"
    assert numbers.sums == approx(weights["Embedding.embeddings"][0] @ weights["Dense.kernel"] + weights["Dense.bias"])


@pytest.mark.parametrize("tied", [False, True])
def test_an_output_that_learns_at_every_step_is_shown_at_the_last_real_one(tied):
    project = language_model(every_step=True, tied=tied)
    weights = project.get_weights()
    table = weights["Embedding.embeddings"]
    kernel = table.T if tied else weights["Output.kernel"]
    numbers = inside(project, "Output", channel=2)
    assert numbers.when == "“1” (step 4)"
    assert numbers.sums == approx(table[1] @ kernel + weights["Output.bias"])
    terms, _ = numbers.terms(12)
    assert [term.product for term in terms] == approx(table[1] * kernel[:, 2])
    for weight in (numbers.bias, *(term.weight for term in terms)):
        assert project.model[weight.owner].flat[weight.place] == weight.value


def test_typed_text_is_cut_or_cleaned_with_a_remark():
    spelling = Spelling.of(RunningText.of(Letters(alphabet=" ab"), context=4))
    example, remark = spelling.example_for("b€a")
    np.testing.assert_equal(example.ravel(), [2, 1, np.nan, np.nan])
    assert "€" in remark
    example, remark = spelling.example_for("bb a b")
    assert (example.ravel().tolist(), remark) == ([0, 1, 0, 2], "It reads only the last 4 letters.")


@pytest.mark.parametrize("text", ["", "5", "-1", "1.5", "a", "²", pytest.param("9" * 5000, id="long")])
def test_typed_ids_that_are_not_ids_are_refused(text):
    with pytest.raises(DataError):
        Spelling.of(language_model().model.preparation).example_for(text)


@pytest.fixture(scope="module")
def messages():
    return randomised(nw.Project.from_example("messages"))


def test_the_terms_of_a_text_add_up_to_the_engines_sum(messages):
    numbers = inside(messages, "Words", channel=3)
    terms, others = numbers.terms(6)
    assert sum(term.product for term in terms) + others + numbers.bias.value == approx(numbers.output.values[3])
    for term in terms:
        assert messages.model[term.weight.owner].flat[term.weight.place] == term.weight.value


def test_the_tokens_of_a_tables_text_are_named_and_can_be_typed(messages):
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "my": 1, "bill": 2}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokens = PublishedTokens(tokenizer=PublishedTokenizer.from_json(tokenizer.to_str()), steps=4)
    rows = messages.model.preparation
    text = rows.features[0].model_copy(update={"tokens": tokens})
    network = edits.chain([TextTokens(), nw.Embedding(), nw.GlobalAveragePooling1D(), nw.Output()])
    model = Model(network, rows.model_copy(update={"features": (text,)}), messages.settings)
    probe = BlockProbe(model, network["Embedding"].id, None)
    example, _ = probe.spelling.example_for("pay my bill", messages.data.x[0])
    numbers = Peek(probe.node, read_numbers).answer(probe, example, 0)
    assert numbers.output.tokens == ("?", "my", "bill")
    assert numbers.atlas.find("BIL") == 2
    assert probe.spelling.text_of(example) == "pay my bill"
