"""Learning from the words of a table's free text."""

import csv
import json
import runpy
import zipfile

import numpy as np
import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import Descent

import neurowire as nw
from neurowire import edits
from neurowire.data.choices import choices_from
from neurowire.data.published import models
from neurowire.data.words import packing
from neurowire.data.words.terms import Terms, terms_in, words_in
from neurowire.engine import cuts
from neurowire.explain import attribution, words
from neurowire.model import text_features
from neurowire.model.forward import Forward
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.project import create, pretrained
from neurowire.project.defaults.suggestion import Suggestion
from neurowire.project.file.sources import DataSource

FILLERS = ["the", "ward", "was", "and", "my", "stay", "today", "we", "found", "it", "a", "nurse", "bed", "tea"]
RARE = "zbigniewski"


def comment(is_bad, random):
    said = [*random.choice(FILLERS, 6), random.choice(["awful", "rude"] if is_bad else ["lovely", "kind"])]
    return " ".join(random.permutation(said))


def write(path, columns):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


def survey(path, rows=300, tells=True, others=True):
    """Patients complain if they are old, or if their comment is bad. Four of them name someone."""
    random = np.random.default_rng(0)
    age = random.integers(20, 90, rows)
    is_bad = random.random(rows) < 0.35
    comments = [comment(one if tells else random.random() < 0.35, random) for one in is_bad]
    comments[:4] = [f"{text} {RARE}" for text in comments[:4]]
    complains = is_bad | (age > 70) if others else is_bad
    columns = {"age": age} if others else {}
    return write(path, columns | {"comment": comments, "complains": np.where(complains, "yes", "no")})


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    project = nw.Project.from_data(survey(tmp_path_factory.mktemp("words") / "a.csv"), "complains", use="comment")
    project.train()
    return project


def chance(project, **columns):
    return project.predict(columns)["probability_complains_yes"]


@settings(max_examples=25)
@given(st.lists(st.text(max_size=12), min_size=1, max_size=4))
def test_a_packed_text_comes_back_as_far_as_it_fitted(texts):
    kept = packing.cut(texts, 18)
    assert packing.unpacked(packing.packed(kept, 18)) == kept
    assert all(text.replace("\0", " ").strip().startswith(one) for text, one in zip(texts, kept, strict=True))


def test_words_are_found_in_any_script():
    assert words_in("\uff2eo PAIN, Straße!") == ["no", "pain", ",", "strasse", "!"]
    assert words_in("头很痛ok") == ["头", "很", "痛", "ok"]
    assert words_in("मुझे बुखार है") == ["मुझे", "बुखार", "है"]
    assert terms_in("ปวดหัวมาก") & terms_in("ฉันปวดหัว") >= {"##ปวด", "##หัว"}


def test_a_term_needs_five_subjects_and_not_just_five_rows():
    texts = ["my stoma"] * 5 + ["my knee"] * 5
    known = Terms.fit(texts, np.array([0, 0, 0, 0, 0, 1, 2, 3, 4, 5]), 5).ids
    assert {"my", "knee", "my knee"} <= known.keys()
    assert not any("sto" in term for term in known)


def test_it_learns_from_the_words_and_the_columns_together_and_so_does_the_simple_model(trained):
    said = chance(trained, age=[30, 30, 85], comment=["Such a KIND nurse", "awfull, rude", "a lovely ward"])
    assert list(said > 0.5) == [False, True, True]
    scores = trained.evaluate()["targets"]["complains"]
    assert scores["auc"] > 0.97
    assert scores["linear_auc"] > 0.95


def test_text_waits_to_be_asked_for_unless_there_is_nothing_else(tmp_path):
    assert create.review(survey(tmp_path / "a.csv"), choices_from("complains")).choices.inputs == ["age"]
    project = nw.Project.from_data(survey(tmp_path / "b.csv", 120, others=False), "complains")
    project.settings = project.settings.changed(members=1)
    project.train()
    assert project.evaluate(folds=2)["targets"]["complains"]["accuracy"] > 0.95


@pytest.mark.parametrize("first_letter", [0x4E00, 0x1780])
def test_short_phrases_in_a_script_without_spaces_are_words_too(first_letter, tmp_path):
    letters = np.random.default_rng(0).integers(30, size=(100, 5))
    texts = ["".join(chr(first_letter + one) for one in row) for row in letters]
    path = write(tmp_path / "a.csv", {"said": texts, "age": letters[:, 0], "ill": np.arange(100) % 2})
    assert create.review(path, choices_from("ill", use="said")).choices.texts == ["said"]


def test_words_that_say_nothing_hardly_move_the_answer(tmp_path):
    project = nw.Project.from_data(survey(tmp_path / "a.csv", tells=False), "complains", use="comment")
    project.train()
    assert np.ptp(chance(project, age=[40] * 3, comment=["awful rude", "lovely kind", "tea bed"])) < 0.05


def test_a_text_has_each_known_term_once_and_keeps_the_rarest_that_fit():
    terms = Terms(spellings=("##ab", "ab ab", "cab", "##<c", "ab"), rarities=(5, 4, 3, 2, 1), slots=3)
    encoded = terms.encode(["ab ab cab", "cab slab", "dab", "", "ab ab cab"])
    assert encoded.tolist() == [[0, 1, 2], [0, 2, 3], [0, 5, 5], [5, 5, 5], [0, 1, 2]]


def test_the_sums_are_tf_idf_times_the_weights(trained):
    model = trained.model
    terms = model.preparation.texts[1].terms
    training = [trained.data.table.columns["comment"].text(row) for row in trained.data.split.training]
    assert terms.rarities[terms.ids["rude"]] == pytest.approx(
        1 + np.log(len(training) / sum("rude" in text for text in training)), abs=0.05
    )
    present = [terms.ids[term] for term in terms_in("a rude nurse") if term in terms.ids]
    x = np.array(terms.rarities)[present]
    node = next(node.id for node in model.network.nodes if isinstance(node.layer, nw.Words))
    expected = 10 * x / np.linalg.norm(x) @ model[node, "kernel"][present] + model[node, "bias"]
    example = model.preparation.with_texts(trained.data.x[0], 1, ["a rude nurse"])
    assert model.probe.look_inside(example)[node][0] == pytest.approx(expected, abs=1e-5)


def test_the_gradient_is_that_of_the_loss_and_the_penalty(tmp_path, monkeypatch):
    project = nw.Project.from_data(survey(tmp_path / "a.csv", 60, others=False), "complains")
    project.network = edits.chain([nw.Words(units=3, penalty=0.5), nw.Output()])
    descent = Descent(project, np.float64, batch=4)
    kernel = project.model.parameters[0]
    values = kernel.within(descent.weights)
    gradient = kernel.within(descent.weights, descent.gradient())
    for place in [*np.argsort(-np.abs(gradient).ravel())[:6], *range(3)]:
        before = descent.loss()
        values.flat[place] += 1e-7
        slope = (descent.loss() - before) / 1e-7
        pull = 0.5 * 10**2 / len(project.data.split.training) * values.flat[place]
        assert gradient.flat[place] == pytest.approx(slope + pull, abs=1e-5)

    expected = Descent(project, np.float64, 40).gradient()
    monkeypatch.setattr(cuts, "WORTH_SHARING", 0)
    monkeypatch.setattr(cuts, "SPAN", 32)
    np.testing.assert_allclose(Descent(project, np.float32, 40).gradient(), expected, rtol=1e-4, atol=3e-6)


def test_why_marks_the_word_that_mattered_and_lists_those_that_matter(trained):
    model = trained.model
    target = model.preparation.targets[0]
    example = model.preparation.with_texts(trained.data.x[0], 1, ["The tea was AWFUL today"])[0]
    example[0] = 30
    (marked,) = words.marked_texts(model, target, 1, example)
    assert marked.text[slice(*marked.spans[marked.pushes.argmax()])] == "AWFUL"
    names = attribution.dependence_chart(model, trained.data, target, 1, 1).names
    assert {*names[:2]} == {"awful", "rude"}
    assert {*names[-2:]} == {"lovely", "kind"}
    assert attribution.importance(model, trained.data, target, trained.data.split.test).min() > 0.2
    assert attribution.pushes(model, trained.data, target, 1, example)[1].argmax() == 1


def test_no_rare_word_is_written_out_and_what_is_written_predicts_alike(trained, tmp_path):
    trained.save(tmp_path / "a.nwire")
    trained.report(tmp_path / "a.html")
    trained.export(tmp_path / "a.py", "numpy")
    written = (tmp_path / "a.html").read_bytes() + (tmp_path / "a.py").read_bytes()
    for name in ("a.nwire", "a_weights.npz"):
        with zipfile.ZipFile(tmp_path / name) as archive:
            written += b"".join(map(archive.read, archive.namelist()))
    assert b"awful" in written
    assert not any(RARE[start : start + 4].encode() in written for start in (0, 4, 7))

    new = {"age": [30, 30, 30], "comment": ["rude, 很 rude", "", "kind " * 400]}
    expected = chance(trained, **new)
    assert chance(nw.Project.open(tmp_path / "a.nwire"), **new) == pytest.approx(expected)
    exported = runpy.run_path(str(tmp_path / "a.py"))["predict"](new)
    assert exported["probability_complains_yes"] == pytest.approx(expected, abs=1e-4)
    with pytest.raises(nw.NetworkError, match=r'ONNX cannot .* "comment"'):
        trained.export(tmp_path / "a.onnx", "onnx")


def test_a_long_text_is_cut_with_a_remark_and_an_unknown_one_is_noted(trained, tmp_path):
    texts = ["tea " * 200 + "awful", "tea " * 200 + "lovely", "żżż"]
    sheet = trained.predict(write(tmp_path / "new.csv", {"age": [30] * 3, "comment": texts}))
    assert sheet["probability_complains_yes"][0] == sheet["probability_complains_yes"][1]
    assert "was cut after 768 bytes" in sheet["note"][0]
    assert "no word that was common" in sheet["note"][2]

    path = survey(tmp_path / "a.csv", others=False)
    path.write_text(path.read_text() + "tea " * 300 + ",no\n")
    findings = create.review(path, choices_from("complains")).summary()["findings"]
    assert "1 text longer than 768 bytes" in json.dumps(findings)


def write_tokenizer(folder):
    vocabulary = {word: place for place, word in enumerate(["[UNK]", *FILLERS])}
    made = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "[UNK]"))
    made.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    made.save(str(folder / models.TOKENIZER))


def test_folds_and_new_rows_use_the_projects_own_tokenizer(tmp_path, monkeypatch):
    write_tokenizer(tmp_path)
    file = survey(tmp_path / "a.csv", rows=100)
    checked = create.review(file, choices_from("complains", use="comment", pretrained=True))
    with pretrained.allowing(tmp_path, download=False):
        source, data, preparation = DataSource.of(checked, file.name, file)
    network = edits.chain([nw.TextTokens(), nw.Embedding(output_dim=4), nw.GlobalAveragePooling1D(), nw.Output()])
    project = nw.Project(create.untrained("a", data, preparation, Suggestion(network, Settings(epochs=1)), source))
    monkeypatch.setattr("neurowire.data.published.finding.weights_file", lambda model: pytest.fail("it looked"))
    assert project.cross_validate(2)["rows"] == 80
    renewed = project.with_new_data(survey(tmp_path / "b.csv", rows=120))
    assert renewed.model.preparation.tokenizer == preparation.tokenizer


def test_copies_of_a_text_count_as_one_person_unless_it_is_a_stock_answer():
    others = [f"stay number {number}" for number in range(60)]
    terms = Terms.fit([*others, *[f"ask {RARE}"] * 9, *["no comment"] * 20], None, 5)
    assert RARE not in terms.spellings
    assert "comment" in terms.spellings
    assert "rude" in Terms.fit(["so rude", "so kind"] * 6, None, 5).spellings


def test_a_curly_apostrophe_is_the_same_as_a_straight_one():
    assert terms_in("It wasn’t") == terms_in("it wasn't")


def test_a_frozen_reader_sees_each_text_once_without_its_padding(tmp_path, monkeypatch):
    write_tokenizer(tmp_path)
    with pretrained.allowing(tmp_path, download=False):
        data, preparation = create.review(
            survey(tmp_path / "a.csv"), choices_from("complains", pretrained=True)
        ).examples()
    reader = [nw.Embedding(output_dim=8, trainable=False), nw.Transformer(2, channels=8, trainable=False)]
    network = edits.chain([nw.TextTokens(), *reader, nw.GlobalAveragePooling1D(), nw.Output()])
    model = Model(network, preparation, Settings())
    arrays = preparation.for_the_engine(data.x)
    (padded,) = Forward([model.lowered.answers[0].value], model.weights)(arrays)

    steps = []
    call = Forward.__call__

    def counting(forward, given, rows=None):
        if not isinstance(forward, text_features.ForwardFromTexts):
            steps.extend(len(ids) for ids in given["tokens/1"])
        return call(forward, given, rows)

    monkeypatch.setattr(Forward, "__call__", counting)
    for _ in range(2):
        np.testing.assert_allclose(model.answers(arrays)[0], padded, atol=1e-5)
    assert arrays["tokens/1"].shape[1] == 64
    assert steps == [8] * len(np.unique(arrays["tokens/1"], axis=0))

    model[network.nodes[1].id, "embeddings"][1] += np.arange(8)
    assert np.abs(model.answers(arrays)[0] - padded).max() > 1e-3


def test_the_messages_example_sorts_what_a_newcomer_might_type():
    project = nw.Project.from_example("messages")
    project.train()
    typed = {
        "Can I come in on Thursday to see a doctor?": "appointment",
        "I'm out of my asthma spray, please send more": "prescription",
        "has my bloodwork come back": "results",
        "My tummy has been sore for days": "advice",
        "You took my money twice": "bill",
        "are you open on christmas day": "directions",
    }
    assert list(project.predict({"message": list(typed)})["predicted_request"]) == list(typed.values())
    assert 0.9 < project.evaluate(baselines=False)["targets"]["request"]["accuracy"] < 0.99
    assert "generated" in project.data.about
