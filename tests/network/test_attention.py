"""Embeddings, attention and the next token, as a user meets them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import Descent
from scipy.special import softmax

import neurowire as nw
from neurowire import edits
from neurowire.engine import parts, tape
from neurowire.engine.ops.arranging import Reshaped
from neurowire.engine.ops.attention import Attention
from neurowire.engine.ops.losses import Loss
from neurowire.engine.ops.sources import Source, Watched
from neurowire.engine.optimizers import Optimizer
from neurowire.engine.recording import Recording
from neurowire.engine.weights import FlatWeights, Weight
from neurowire.explain.attention import heads_of

RANDOM = np.random.default_rng(0)
IDS = RANDOM.integers(6, size=(40, 5))
NEXT = np.arange(40) % 6


def of_ids(hidden, ids=IDS, y=NEXT, **output):
    return nw.Project.from_arrays(ids, y, hidden, validation=0, test=0, output=nw.Output(**output))


def chances(project, ids):
    return np.column_stack([column for name, column in project.predict(ids).items() if "probability" in name])


def gpt(channels=8):
    return [nw.Embedding(output_dim=channels), nw.PositionEmbedding(), nw.Transformer(2, causal=True)]


def attended(q, k, v, lengths, heads, causal):
    y = np.zeros_like(q)
    for row, length in enumerate(lengths):
        for head in np.split(np.arange(q.shape[2]), heads):
            scores = q[row][:, head] @ k[row, :length][:, head].T / np.sqrt(len(head))
            seen = np.tri(*scores.shape, dtype=bool) | (not causal)
            y[row][:, head] = softmax(np.where(seen, scores, -np.inf), axis=1) @ v[row, :length][:, head]
    return y


@settings(max_examples=25)
@given(st.integers(1, 70), st.integers(1, 3), st.integers(1, 20), st.integers(1, 5), st.booleans())
def test_compiled_attention_and_its_gradient_follow_the_formula_at_any_size(steps, heads, size, batch, causal):
    random = np.random.default_rng(0)
    shape = steps, heads * size
    data = {name: random.standard_normal((batch, *shape), np.float32) for name in "qkvt"}
    lengths = random.integers(1, steps + 1, batch)
    data["length"] = lengths[:, None].astype(np.float32)
    sources = [Watched(name, shape) for name in "qkv"]
    y = Attention(*sources, heads, causal, Source("length", (1,)))
    row = Reshaped(y, (y.size,))
    loss = Loss("mean_squared_error", row, Source("t", (y.size,)))
    weights = FlatWeights([Weight("unused", (1,))])
    step = Recording([loss], weights, data, batch, optimizer=Optimizer("sgd", weights, 0), readable=sources)
    step.run(np.arange(batch), np.zeros(1))

    exact = [data[name].astype(float) for name in "qkv"]
    np.testing.assert_allclose(step.read(y).T, attended(*exact, lengths, heads, causal), atol=1e-5)
    for place, source in enumerate(sources):
        direction = random.standard_normal(exact[0].shape)
        losses = []
        for nudge in (1e-5, -1e-5):
            nudged = [x + nudge * direction * (number == place) for number, x in enumerate(exact)]
            losses.append(np.mean((attended(*nudged, lengths, heads, causal) - data["t"]) ** 2))
        slope = np.sum(step.read_gradient(source).T * direction)
        assert slope == pytest.approx((losses[0] - losses[1]) / 2e-5, rel=1e-3, abs=1e-5)


def test_ids_are_not_scaled_and_one_that_is_new_gives_zeros():
    project = of_ids([nw.Embedding(output_dim=3)], IDS * 10_000)
    table = project.get_weights()["Embedding.embeddings"]
    inside = project.model.probe.look_inside(np.array([[[0], [50_000], [7], [50_001], [20_000]]]))
    expected = [table[0], table[50_000], table[7], np.zeros(3), table[20_000]]
    np.testing.assert_array_equal(inside[project.network["Embedding"].id][0], expected)


@pytest.mark.parametrize("bad", [0.5, -1, np.inf, 2**30])
def test_what_is_not_an_id_is_refused_in_training_and_in_prediction(bad):
    spoilt = np.where(IDS == 3, bad, IDS)
    with pytest.raises(nw.DataError, match="whole numbers from 0"):
        of_ids(gpt(), spoilt)
    with pytest.raises(nw.DataError, match="whole numbers from 0"):
        of_ids(gpt()).predict(spoilt)


def test_an_empty_text_is_refused():
    with pytest.raises(nw.DataError, match=r"x\[1\] has no ids"):
        of_ids(gpt()).predict([[1, 2], []])


@pytest.mark.parametrize("layer", [nw.Transformer(2), nw.GRU(3, True, bidirectional=True)])
def test_padding_changes_no_answer(layer):
    hidden = [nw.Embedding(output_dim=4), nw.PositionEmbedding(9), layer, nw.GlobalAveragePooling1D()]
    padded = of_ids(hidden)
    exact = of_ids(hidden, IDS[:, :3])
    exact.set_weights(padded.get_weights())
    ragged = [list(IDS[0, :3]), list(IDS[1]), list(IDS[2, :3])]
    np.testing.assert_allclose(chances(padded, ragged)[::2], chances(exact, IDS[[0, 2], :3]), atol=1e-6)
    np.testing.assert_allclose(chances(padded, IDS[:9, :3]), chances(exact, IDS[:9, :3]), atol=1e-6)


def test_the_loss_at_every_step_is_the_mean_surprise_at_each_real_next_token():
    texts = [list(row[:length]) for row, length in zip(IDS, RANDOM.integers(1, 6, 40), strict=True)]
    project = of_ids(gpt(), texts, every_step=True)
    expected = []
    for text, label in zip(texts[:8], NEXT, strict=False):
        said = chances(project, [text[: end + 1] for end in range(len(text))])
        expected.append(-np.log(said[np.arange(len(text)), [*text[1:], label]]).mean())
    assert Descent(project, np.float32, 8).loss() == pytest.approx(np.mean(expected), rel=1e-5)


def test_a_small_gpt_learns_to_repeat_and_is_the_same_once_saved(tmp_path):
    periods = RANDOM.integers(6, size=(400, 3))
    texts = np.tile(periods, 3)
    project = of_ids(gpt(16), texts[:, :-1], texts[:, -1], every_step=True, tied=True)
    project.train(25, learning_rate=0.01)
    assert np.mean(chances(project, texts[:, :5]).argmax(axis=1) == texts[:, 5]) > 0.95
    project.save(tmp_path / "gpt.nwire")
    np.testing.assert_array_equal(chances(nw.Project.open(tmp_path / "gpt.nwire"), IDS), chances(project, IDS))


@pytest.mark.parametrize("tied", [False, True])
def test_idle_cores_share_one_texts_products_and_change_no_digit(tied, monkeypatch):
    ids = np.arange(900).reshape(300, 3) % 300
    model = of_ids(gpt(40), ids, np.arange(300), tied=tied).model
    monkeypatch.setattr(parts, "WORTH_A_PART", 1)
    monkeypatch.setattr(tape, "WORTH_A_THREAD", 1)
    answers = []
    tasks = []
    for threads in (1, 3):
        monkeypatch.setattr(tape, "THREADS", threads)
        step = Recording([model.lowered.answers[0].value], model.weights, {"x": ids[..., None].astype("f")}, 1)
        answers.append(step.run(np.array([7]))[0])
        tasks.append(len(step.tape.tasks[0][0]))
    assert tasks[0] == 1 < tasks[1]
    np.testing.assert_array_equal(*answers)


def test_the_heads_that_are_read_out_are_what_the_block_computes():
    project = of_ids(
        [nw.Embedding(output_dim=4), nw.MultiHeadAttention(3, 2, causal=True)], [[1, 2], *IDS[1:].tolist()]
    )
    w = project.get_weights()
    heads = heads_of(project.model, "Attention", [4, 0, 2])
    x = w["Embedding.embeddings"][[4, 0, 2]]
    np.testing.assert_allclose(heads.keys[1], x @ w["Attention.key_kernel"][:, 2:4], atol=1e-6)
    assert heads.scores[1, 2, 0] == pytest.approx(heads.queries[1, 2] @ heads.keys[1, 0] / np.sqrt(2), abs=1e-6)
    assert heads.weights[:, 0].tolist() == [[1, 0, 0]] * 3
    np.testing.assert_allclose(heads.weights @ heads.values, heads.results, atol=1e-6)


def test_a_silenced_head_is_as_if_nothing_read_it():
    silenced = of_ids([nw.Embedding(output_dim=4), nw.MultiHeadAttention(2)])
    unread = of_ids([nw.Embedding(output_dim=4), nw.MultiHeadAttention(2)])
    before = chances(silenced, IDS)
    silenced.network = edits.configure(silenced.network, "Attention", silenced_heads="2")
    unread.set_weights(
        {"Attention.output_kernel": unread.get_weights()["Attention.output_kernel"] * [[1], [1], [0], [0]]}
    )
    np.testing.assert_allclose(chances(silenced, IDS), chances(unread, IDS), atol=1e-6)
    silenced.network = edits.configure(silenced.network, "Attention", silenced_heads="")
    np.testing.assert_array_equal(chances(silenced, IDS), before)


@pytest.mark.parametrize(
    ("hidden", "output", "words"),
    [
        ([nw.Embedding(3)], {}, "knows 3 tokens, but the data has ids up to 5"),
        ([nw.Embedding(), nw.PositionEmbedding(4)], {}, "knows 4 positions"),
        ([nw.Embedding(), nw.MultiHeadAttention(2, silenced_heads=(1, 3))], {}, "cannot silence head 3"),
        ([nw.Embedding(), nw.MultiHeadAttention(1, silenced_heads=1)], {}, "Every head"),
        ([nw.Embedding(), nw.Transformer()], {"every_step": True}, "see the next token"),
        ([nw.Embedding(), nw.GRU(2, True, bidirectional=True)], {"every_step": True}, "see the next token"),
        ([nw.Embedding(), nw.Conv1D(2, 3, "same")], {"every_step": True}, "see the next token"),
        ([nw.Embedding(), nw.GRU()], {"every_step": True}, "needs all 5 steps"),
        ([nw.Embedding()], {"every_step": True, "activation": "sigmoid"}, "needs a softmax"),
        ([nw.Embedding(7)], {"tied": True}, "the same 7 tokens"),
        ([nw.Embedding(), nw.Dense(3)], {"tied": True}, "needs 32 channels, not 3"),
        ([nw.Embedding(), nw.Reshape((4, 4, -1)), nw.Conv2DTranspose(2, 1, strides=2)], {}, "leaves gaps"),
    ],
)
def test_each_problem_is_named_and_its_fix_ends_it(hidden, output, words):
    project = of_ids(hidden, **output)
    (problem,) = project.problems
    assert words in problem.message
    project.network = next(iter(problem.fixes.values()))(project.network)
    assert not project.problems


def test_a_convolution_that_is_padded_only_at_the_start_sees_no_next_token():
    assert not of_ids([nw.Embedding(), nw.ZeroPadding1D((2, 0)), nw.Conv1D(2, 3)], every_step=True).problems


def test_an_embedding_needs_ids_as_they_are():
    assert "straight from the Input" in of_ids([nw.Dense(1), nw.Embedding()]).problems[0].message
    project = of_ids([nw.Dense()])
    project.network = edits.chain([nw.Input(), nw.Embedding(), nw.Output()])
    assert "this data has none" in project.problems[0].message
