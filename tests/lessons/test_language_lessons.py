"""What the lessons on language say of their networks is true."""

import math

import numpy as np
import pytest

import neurowire as nw
from neurowire.data.text.tokens import WholeWords
from neurowire.lessons import course


def started(name, title):
    lesson = course.lesson(name)
    place = [step.title for step in lesson.steps].index(title)
    return lesson.project(start=lesson.start_at(lesson.first_with_the_project_of(place)))


def chances_after(project, text):
    preparation = project.model.preparation
    (chances,) = project.model.predict(preparation.checked([text]))["next word"]
    return dict(zip(preparation.tokens.names, chances.tolist(), strict=True))


def test_whole_words_ignore_capitals_and_name_a_word_that_they_skip():
    tokens = WholeWords.of("Ann drinks tea. Ben drinks.")
    assert tokens.words == (".", "Ann", "Ben", "drinks", "tea")
    assert tokens.encode("ann DRINKS latte, tea.").tolist() == [1, 3, 4, 0]
    assert "Ann" + tokens.decode([3, 4, 0, 2]) == "Ann drinks tea. Ben"
    assert "“latte”" in tokens.remark_on_unknown("ann drinks latte")
    assert tokens.remark_on_unknown("ann drinks") == ""


def test_the_language_model_learns_the_notes_and_makes_up_an_allergy_even_after_saving(tmp_path):
    project = started("language-model", "Training")
    assert chances_after(project, "Ann drinks")["tea"] == pytest.approx(1 / 15)
    project.train()
    project.save(tmp_path / "notes.nwire")
    project = nw.Project.open(tmp_path / "notes.nwire")
    assert "Dev is" not in project.data.raw
    assert chances_after(project, "Ann drinks")["tea"] == pytest.approx(0.75, abs=0.04)
    assert chances_after(project, "Dev is allergic to")["penicillin"] > 0.98
    assert chances_after(project, "Dev drinks")["tea"] > 0.5


@pytest.mark.parametrize(
    ("text", "query", "share", "quoted"),
    [
        ("Mum fell and hurt", 0, 1 / 4, 0.73),
        ("Poor Mum fell over and hurt", 0, 1 / 6, 0.66),
        ("Mum fell and hurt", 3, math.exp(3) / (math.exp(3) + 3), 0.97),
    ],
)
def test_the_hand_made_head_gives_the_chances_that_the_lesson_quotes(text, query, share, quoted):
    project = started("attention", "A blend of the words")
    project.set_weights({"Attention.query_kernel": np.array([[0], [0], [query]])})
    chance = chances_after(project, text)["herself"]
    assert chance == pytest.approx(1 / (1 + math.exp(-8 * share / 2)), abs=1e-4)
    assert round(chance, 2) == quoted


def test_the_trained_head_looks_for_a_woman_and_ignores_a_man():
    project = started("attention", "A surprise")
    project.train()
    weights = project.get_weights()

    def share_of(person):
        rows = weights["Words.embeddings"][project.model.preparation.tokens.encode(f"Poor {person} slipped and hurt")]
        query = rows[-1] @ weights["Attention.query_kernel"] + weights["Attention.query_bias"]
        strengths = np.exp(rows @ weights["Attention.key_kernel"] @ query / math.sqrt(len(query)))
        return strengths[1] / strengths.sum()

    assert min(share_of("Mum"), share_of("Grandma")) > 0.5
    assert max(share_of("Dad"), share_of("Grandpa")) < 0.05
    assert chances_after(project, "Poor Dad slipped and hurt")["himself"] > 0.95


def test_words_that_are_used_alike_get_rows_that_are_alike():
    project = started("words", "Watch them gather")
    project.train()
    rows = project.get_weights()["Embedding.embeddings"]
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    tokens = project.model.preparation.tokens
    for group in ("nurse doctor midwife", "aspirin codeine ibuprofen", "pain aches cramps"):
        ids = tokens.encode(group)
        assert set(np.flatnonzero(rows @ rows[ids[0]] > 0.9)) == set(ids)
