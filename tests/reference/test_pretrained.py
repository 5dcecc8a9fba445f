"""The published models, with their real weights, against the `transformers` library. They are downloaded once."""

import numpy as np
import pytest
import torch
import transformers

import neurowire as nw
from neurowire.data.published.models import DINOV2, GPT2, MINILM
from neurowire.data.published.tokenizer import PublishedTokenizer
from neurowire.model.generation import TextWriter

TEXTS = ["I lost my card", "Could the clinic move my appointment to Tuesday, please? Café ☕", "ok", "word " * 30]


def theirs(model, kind=transformers.AutoModel):
    return kind.from_pretrained(model.repository, revision=model.revision, use_kernels=False).requires_grad_(False)


def their_tokenizer(model):
    return transformers.AutoTokenizer.from_pretrained(model.repository, revision=model.revision)


def given_by(project, block, x):
    return project.model.probe.look_inside(x)[project.network[block].id]


@pytest.mark.parametrize("shape", [(168, 168, 3), (45, 90, 1)])
def test_dinov2(shape):
    x = np.random.default_rng(0).integers(0, 256, (2, *shape), np.uint8)
    project = nw.Project.from_arrays(x, [0, 1], [nw.DINOv2()], 0, 0)
    scaled = (torch.from_numpy(x) / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    steps = theirs(DINOV2)(scaled.permute(0, 3, 1, 2)).last_hidden_state
    expected = torch.cat([steps[:, 0], steps[:, 1:].mean(1)], 1)
    np.testing.assert_allclose(given_by(project, "DINOv2 features", x), expected, atol=1e-3, rtol=0)


def test_a_trained_dinov2_project_is_small_without_its_weights(tmp_path):
    x = np.random.default_rng(0).integers(0, 256, (20, 14, 14, 3), np.uint8)
    project = nw.Project.from_arrays(x, np.arange(20) % 2, [nw.DINOv2()])
    project.train(2, patience=2)
    project.save(path := tmp_path / "light.nwire", include_weights=False)
    assert path.stat().st_size < 2e6
    np.testing.assert_equal(nw.Project.open(path).predict(x), project.predict(x))


def test_minilm():
    batch = their_tokenizer(MINILM)(TEXTS, padding=True, truncation=True, max_length=24, return_tensors="pt")
    real = batch.attention_mask
    ids = [row[: int(count)].tolist() for row, count in zip(batch.input_ids, real.sum(1), strict=True)]
    project = nw.Project.from_arrays(ids, [0, 1, 0, 1], [nw.MiniLM()], 0, 0)
    assert [one.ids for one in PublishedTokenizer.of(MINILM).encode(TEXTS, 24)] == ids
    expected = (theirs(MINILM)(**batch).last_hidden_state * real[..., None]).sum(1) / real.sum(1, keepdim=True)
    np.testing.assert_allclose(given_by(project, "MiniLM average", project.data.x), expected, atol=1e-3, rtol=0)


def test_distilgpt2_from_a_file_that_leaves_its_weights_out(tmp_path):
    nw.Project.from_example("gpt2", download=True).save(path := tmp_path / "gpt2.nwire", include_weights=False)
    assert path.stat().st_size < 3e6
    project = nw.Project.open(path)
    tokenizer = their_tokenizer(GPT2)
    ids = tokenizer(TEXTS[1], return_tensors="pt").input_ids
    model = theirs(GPT2, transformers.AutoModelForCausalLM)
    expected = model(ids).logits[0, -1].log_softmax(0)
    [whole] = project.model.predict(project.model.preparation.checked(TEXTS[1:2])).values()
    for chances in whole[0], TextWriter(project.model).chances(ids[0].tolist()):
        np.testing.assert_allclose(np.log(chances), expected, atol=1e-3, rtol=0)
    written = model.generate(ids, max_new_tokens=6, do_sample=False)
    assert project.generate(TEXTS[1], 6, temperature=0) == tokenizer.decode(written[0])


def test_distilgpt2_is_scored_on_a_text_in_its_own_tokens(tmp_path):
    (file := tmp_path / "text.txt").write_text(f"{TEXTS[1]}\n" * 20, "utf-8")
    (long := tmp_path / "long.txt").write_text(TEXTS[0] * 1_000)
    project = nw.Project.from_example("gpt2", download=True)
    with pytest.raises(nw.DataError, match="at most 1,024 tokens"):
        project.with_data(long, window=1_025)
    given = project.with_data(file, window=16)
    assert given.model.preparation.tokens == project.model.preparation.tokens
    assert given.generate(TEXTS[0], 3, temperature=0) == project.generate(TEXTS[0], 3, temperature=0)
