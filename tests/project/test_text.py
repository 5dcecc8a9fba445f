"""Learning to continue a plain text: reading it, scoring it, and writing."""

import itertools
import json
import zipfile
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

import neurowire as nw
from neurowire.data.choices import Choices
from neurowire.data.kinds import RunningText
from neurowire.data.published.tokenizer import PublishedTokenizer
from neurowire.data.text import reading, review
from neurowire.data.text.tokens import Letters, WordPieces
from neurowire.errors import DataError, DataWarning, SettingError
from neurowire.explain.inside.attention import AttentionNumbers
from neurowire.explain.inside.block import Peek
from neurowire.explain.inside.probe import BlockProbe
from neurowire.live import writing
from neurowire.model.generation import TextWriter, drawn, tempered
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.project import create, defaults
from neurowire.project.drafts import review_file

WORDS = ["the", "nurse", "doctor", "sees", "calls", "a", "patient", "quickly", "today", "née"]
TARGET = "next letter"
CONTEXT = 16


def prose(lines, seed=0, words=WORDS):
    random = np.random.default_rng(seed)
    return "".join(" ".join(random.choice(words, random.integers(3, 12))) + ".\n" for _ in range(lines))


TEXT = prose(150)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "notes.txt"
    path.write_text(TEXT, "utf-8")
    return path


@pytest.fixture(scope="module")
def trained(file):
    project = nw.Project.from_data(file)
    project.train(5)
    return project


def with_layers(file, *hidden, every_step=True):
    """Its weights are large and random, so that every block makes a difference."""
    project = nw.Project.from_data(file)
    project.network = defaults.network(project.model.preparation, hidden, nw.Output(every_step=every_step))
    vectors = project.model.vectors
    vectors[...] = np.random.default_rng(0).normal(0, 0.4, vectors.shape)
    return project


def plain_chances(project, ids):
    return project.model.predict(np.array(ids, float)[None, :, None])[project.model.preparation.targets[0].name][0]


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        (WORDS, "utf-16"),
        (["врач", "сегодня", "видит", "больного", "сестра", "зовёт", "быстро", "и"], "cp1251"),
        (["医生", "今天", "看见", "病人", "护士", "很快", "我们", "的"], "gb18030"),
    ],
)
def test_prose_is_recognised_in_any_encoding(tmp_path, words, encoding):
    text = prose(100, words=words)
    (path := tmp_path / "book.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert review_file(path, Choices()).text == text


@pytest.mark.parametrize("line", ["north,mild,yes", "north\tvery mild\tyes", "north  mild yes", "1.5 2", "12"])
def test_a_table_in_a_txt_file_is_not_taken_for_prose(tmp_path, line):
    (path := tmp_path / "table.txt").write_text(f"{line}\n" * 200)
    assert not reading.holds_prose(path, Choices())
    assert reading.holds_prose(path, Choices(read_as="text"))


def test_a_text_outside_the_limits_is_refused(tmp_path, monkeypatch, file):
    (path := tmp_path / "short.txt").write_text(TEXT[:999], "utf-8")
    with pytest.raises(DataError, match="at least 1,000"):
        nw.Project.from_data(path)
    with pytest.raises(DataError, match="no columns"):
        nw.Project.from_data(file, "word", read_as="text")
    monkeypatch.setattr(reading, "MOST_BYTES", 2_000)
    with pytest.raises(DataError, match="the limit for a text"):
        nw.Project.from_data(file)


@settings(max_examples=15, derandomize=True)
@given(st.text("ab \né医😀", min_size=9).filter(lambda text: len(set(text)) > 1), st.text("aZ医\ud800🦉"))
def test_letters_give_back_whatever_they_know(own, other):
    letters = Letters.of(Counter(own))
    assert letters.decode(letters.encode(other + own)) == "".join(one for one in other + own if one in own)


def test_the_split_is_by_position_and_the_text_is_held_once(trained):
    data = trained.data
    preparation = trained.model.preparation
    training, validation, test = ("".join(map(preparation.text_of, data.x[rows])) for rows in data.split.parts.values())
    assert TEXT[:-1].endswith(training + validation + test)
    assert len(test) == pytest.approx(len(TEXT) / 10, abs=CONTEXT)
    assert len(TEXT) - CONTEXT <= data.x.size < len(TEXT)
    assert np.shares_memory(trained.trainer.pipeline.arrays["x"], data.x)


def test_every_held_out_letter_is_scored_beside_frequencies_and_pairs(trained):
    result = trained.evaluate()
    scores = result["targets"][TARGET]
    split = trained.data.split
    test = TEXT[-len(split.test) * CONTEXT - 1 :]
    learned = TEXT[-len(trained.data.x) * CONTEXT - 1 :][: len(split.training) * CONTEXT + 1]
    tokens = trained.model.preparation.tokens
    ids = tokens.encode(test).tolist()
    writer = TextWriter(trained.model)
    surprises = [-np.log(plain_chances(trained, writer.in_sight(ids[:at]))[ids[at]]) for at in range(1, len(ids))]
    counts = Counter(learned[1:])
    share = {letter: (counts[letter] + 1) / (len(learned) - 1 + tokens.count) for letter in tokens.alphabet}
    pairs = Counter(pairwise(learned))
    by_pairs = [(pairs[a, b] + share[b]) / (learned[:-1].count(a) + 1) for a, b in pairwise(test)]
    assert result["rows"] == len(test) - 1
    assert scores["log_loss"] == pytest.approx(np.mean(surprises), rel=1e-4)
    assert scores["baselines"]["constant"] == pytest.approx(-np.log([share[one] for one in test[1:]]).mean(), rel=1e-5)
    assert scores["baselines"]["linear"] == pytest.approx(-np.log(by_pairs).mean(), rel=1e-5)
    assert (scores["learned"], scores["verdict"]) == (True, "better")


def test_the_curves_accuracy_counts_every_step(trained):
    data = trained.data
    hits = []
    for row in data.split.validation:
        ids = [*trained.model.preparation.ids_in(data.x[row]), data.targets[TARGET][row]]
        hits += [plain_chances(trained, ids[:at]).argmax() == ids[at] for at in range(1, len(ids))]
    assert trained.trainer.validator.check_at_once().point[2] == pytest.approx(np.mean(hits))


def test_a_network_that_can_see_ahead_is_not_flattered(file):
    project = with_layers(file, nw.Embedding(output_dim=8), nw.MultiHeadAttention(num_heads=2, causal=False))
    ids = project.model.preparation.tokens.encode(TEXT[-len(project.data.split.test) * CONTEXT - 1 :]).tolist()
    chances = [plain_chances(project, ids[max(0, at - CONTEXT) : at])[ids[at]] for at in range(1, len(ids))]
    assert project.evaluate()["targets"][TARGET]["log_loss"] == pytest.approx(-np.log(chances).mean(), rel=1e-4)
    assert not TextWriter(project.model).has_a_cache


def test_another_text_is_no_fair_test_if_it_repeats_the_training_text(trained, tmp_path):
    (path := tmp_path / "other.txt").write_text(TEXT[7:2_000], "utf-8")
    assert "no fair test" in trained.evaluate(path)["note"]
    path.write_text(prose(30, seed=1) + "Ω", "utf-8")
    result = trained.evaluate(path)
    assert result["note"].startswith("1 character that the network has never seen")
    assert result["targets"][TARGET]["learned"]


GPT = [nw.Embedding(output_dim=24), nw.PositionEmbedding(), *[nw.Transformer(num_heads=2, dropout=0.1)] * 2]


@pytest.mark.parametrize(
    ("hidden", "has_a_cache"),
    [
        (GPT, True),
        ([GPT[0], nw.MultiHeadAttention(num_heads=3, key_dim=19, causal=True, silenced_heads=(2,))], True),
        ([GPT[0], nw.Dense(units=5)], True),
        ([GPT[0], nw.LSTM(units=8, return_sequences=True)], False),
    ],
)
def test_writing_has_the_same_chances_as_the_plain_pass(file, hidden, has_a_cache):
    project = with_layers(file, *hidden)
    writer = TextWriter(project.model)
    ids = project.model.preparation.prompt_ids(TEXT[:45])
    other = [*ids[:5], *ids[20:27]]
    assert writer.has_a_cache == has_a_cache
    for some in [*(ids[:end] for end in range(1, len(ids))), ids[:12], other, other, other[:3]]:
        assert writer.chances(some) == pytest.approx(plain_chances(project, writer.in_sight(some)), abs=1e-5)
    project.model.vectors[...] *= 0.5
    writer.forget()
    assert writer.chances(other) == pytest.approx(plain_chances(project, other), abs=1e-5)


def test_a_long_prompt_is_read_in_runs_to_the_same_effect(file):
    project = nw.Project.from_data(file, window=150)
    project.model.vectors[...] = np.random.default_rng(0).normal(0, 0.2, project.model.vectors.shape)
    writer = TextWriter(project.model)
    for length in (67, 150):
        ids = project.model.preparation.prompt_ids(TEXT[:length])
        assert writer.chances(ids) == pytest.approx(plain_chances(project, ids), abs=1e-5)


def test_temperature_reshapes_the_chances_that_are_drawn_from():
    chances = np.array([0.2, 0.8, 0])
    random = np.random.default_rng(0)
    assert tempered(chances, 0.5) == pytest.approx([1 / 17, 16 / 17, 0])
    assert tempered(chances, 0).tolist() == tempered(chances, 1e-9).tolist() == [0, 1, 0]
    assert np.mean([drawn(chances, 2, random) for _ in range(1_000)]) == pytest.approx(2 / 3, abs=0.04)


def test_it_continues_a_prompt_and_a_seed_repeats(trained):
    text = trained.generate("the nur", length=60, seed=3)
    assert (text[:7], len(text)) == ("the nur", 67)
    assert text == trained.generate("the nur", length=60, seed=3) != trained.generate("the nur", length=60, seed=4)
    assert trained.generate("the nur", length=2, temperature=0) == "the nurse"
    with pytest.warns(DataWarning, match="never seen Ω"):
        assert trained.generate("Ωthe nur", length=2, temperature=0) == "Ωthe nurse"


@pytest.mark.parametrize("wrong", [{"length": -1}, {"length": 1.5}, {"temperature": np.nan}, {"seed": -1}])
def test_impossible_requests_to_write_are_refused(trained, wrong):
    with pytest.raises(SettingError):
        trained.generate("the", **wrong)


@pytest.mark.parametrize("include_data", [False, True])
def test_the_file_holds_the_text_only_if_asked(tmp_path, include_data):
    (path := tmp_path / "notes.txt").write_text(TEXT, "utf-8")
    project = nw.Project.from_data(path)
    project.save(saved := tmp_path / "notes.nwire", include_data)
    assert (TEXT[:30].encode() in saved.read_bytes()) == include_data
    assert ("data/text.txt" in zipfile.ZipFile(saved).namelist()) == include_data
    assert np.array_equal(nw.Project.open(saved).data.x, project.data.x)
    path.write_text(TEXT + "More.", "utf-8")
    opened = nw.Project.open(saved)
    assert (opened.data is not None) == include_data
    assert opened.generate("the", 20, seed=0) == project.generate("the", 20, seed=0)


def test_the_report_warns_of_reciting_and_shows_writing_only_if_asked(trained, tmp_path):
    for include_rows in (False, True):
        trained.report(path := tmp_path / f"{include_rows}.html", include_rows)
        report = path.read_text("utf-8")
        assert "can recite" in report
        assert "pairs of letters" in report
        assert ("A sample of its writing" in report) == include_rows


@pytest.mark.parametrize("export", ["gpt.onnx", "gpt.py"])
def test_exports_give_the_same_chances(trained, tmp_path, export):
    assert trained.export(tmp_path / export, "onnx" if "onnx" in export else "numpy") < 1e-5


@pytest.fixture(scope="module")
def tokenizer():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.train_from_iterator([TEXT], trainers.BpeTrainer(vocab_size=60, show_progress=False))
    return tokenizer


@pytest.fixture(scope="module")
def pieces(tokenizer):
    return WordPieces(tokenizer=PublishedTokenizer.from_json(tokenizer.to_str()))


def test_a_long_text_is_cut_into_the_same_pieces_a_stretch_at_a_time(tokenizer, pieces):
    assert pieces.encode(TEXT * 12).tolist() == tokenizer.encode(TEXT * 12).ids
    assert pieces.decode(pieces.encode("a" * 70_000).tolist()) == "a" * 70_000


def test_a_language_model_sees_less_of_a_text_that_is_too_short_for_its_passages(file, tokenizer, pieces):
    preparation = RunningText.of(pieces, 256).model_copy(update={"is_fixed": True})
    network = defaults.network(preparation, [nw.Embedding(output_dim=4)], nw.Output(every_step=True))
    project = nw.Project(create.of_a_model("a", Model(network, preparation, Settings()), None))
    assert 10 * 128 < len(tokenizer.encode(TEXT)) < 10 * 256
    assert project.with_data(file).model.preparation.context == 128


def test_attention_is_the_same_in_a_network_lowered_for_a_short_text(trained):
    model = trained.model
    example = model.preparation.checked(["the nu"])[0]
    node = model.network["Transformer 2 attention"].id
    probes = (BlockProbe(model, node, None, shorter) for shorter in (None, writing.lowered_for(model, 8)))
    whole, short = (Peek(node, AttentionNumbers).answer(probe, example, 0) for probe in probes)
    np.testing.assert_allclose(short.shares, whole.shares, atol=1e-5)
    np.testing.assert_allclose(short.answer.said, whole.answer.said, atol=1e-5)
    assert len(short.probe.spelling.example_of([1] * 12).example) == CONTEXT


def test_word_pieces_are_scored_for_each_character(file, tokenizer, pieces):
    checked = review.review(TEXT, Choices(window=8), pieces)
    project = nw.Project.from_review(checked, file.name, file)
    project.model.vectors[...] = 0  # so that every token is as likely as any other
    result = project.evaluate()
    characters = len(tokenizer.decode(tokenizer.encode(TEXT).ids[-result["rows"] :]))
    expected = np.log(tokenizer.get_vocab_size()) * result["rows"] / characters
    assert characters > 2 * result["rows"]
    assert result["targets"]["next token"]["log_loss"] == pytest.approx(expected, rel=1e-5)
    saved = json.loads(project.model.preparation.model_dump_json())
    assert RunningText.model_validate(saved) == project.model.preparation


def test_transformers_follow_the_width_that_reaches_them_unless_set_by_hand(file):
    project = nw.Project.from_data(file)
    project.network = edits.configure(project.network, "Embedding", output_dim=80)
    assert not project.problems
    assert [node.layer.units for node in project.network.nodes if isinstance(node.layer, nw.Dense)] == [320, 80] * 2
    by_hand = edits.configure(project.network, "Transformer dense 2", units=7)
    project.network = by_hand
    assert project.network == by_hand


def test_verse_that_passes_for_a_table_can_be_read_as_text(tmp_path):
    halves = TEXT.splitlines()
    (path := tmp_path / "poem.txt").write_text("\n".join(map(", ".join, itertools.pairwise(halves))), "utf-8")
    checked = review_file(path, Choices())
    assert "--as text" in checked.blocker.for_a_terminal
    assert next(iter(checked.blocker.fixes.values()))(Choices()).read_as == "text"


def test_the_terminal_makes_trains_and_writes(run, file):
    assert "plain text" in run(f"new a.nwire --data {file} --as text").err
    run("train a.nwire --epochs 1")
    expected = nw.Project.open("a.nwire").generate("the", 90, 0.5, 7)
    command = "generate a.nwire --prompt the --length 90 --temperature 0.5 --seed 7"
    assert run(command).out == f"{expected}\n"
    assert json.loads(run(f"{command} --json").out) == {"prompt": "the", "text": expected}


def test_validation_passages_that_are_unlike_the_rest_do_not_undo_the_training(tmp_path):
    random = np.random.default_rng(0)
    text = " ".join(random.choice(["nurse", "ward", "quiet", "evening", "medicine", "visitor"], 1800))
    start, stop = int(0.84 * len(text)), int(0.9 * len(text))
    (path := tmp_path / "notes.txt").write_text(text[:start] + text[start:stop][::-1] + text[stop:])
    project = nw.Project.from_data(path, read_as="text")
    project.train(8)
    (scores,) = project.evaluate()["targets"].values()
    assert scores["log_loss"] < 0.6 * scores["baselines"]["linear"]
