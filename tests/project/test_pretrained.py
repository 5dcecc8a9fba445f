import dataclasses
import json
import shutil
import zipfile

import numpy as np
import pytest
import safetensors.numpy
import tokenizers
from pictures import write_folder
from published import StandIn, write_weights

import neurowire as nw
from neurowire.data.choices import choices_from
from neurowire.data.published import models
from neurowire.data.published.tokenizer import PublishedTokenizer
from neurowire.explain.grad_cam import GradCam
from neurowire.model.forward import Forward
from neurowire.network.layers.normalization import Rescaling
from neurowire.project import autosave, create, defaults, pretrained
from neurowire.training.checkpoints import Checkpoint

X = np.random.default_rng(2).normal(size=(5, 40))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    return StandIn(tmp_path, monkeypatch)


def answers(project):
    return list(project.predict(X).values())[-1]


def holds_the_kernel(path, project):
    return project.get_weights()["Dense.kernel"].tobytes() in path.read_bytes()


def test_a_block_starts_from_the_weights_in_a_chosen_folder(hub):
    saved = safetensors.numpy.load_file(hub.folder / models.WEIGHTS)
    np.testing.assert_array_equal(hub.project(hub.folder).get_weights()["Dense.kernel"], saved["fc.weight"].T)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"not weights",
        safetensors.numpy.save({"other": np.ones(3, "f")}),
        safetensors.numpy.save({"fc.weight": np.ones((40, 50), "f"), "fc.bias": np.ones(50, "f")}),
        safetensors.numpy.save({"fc.weight": np.full((50, 40), np.nan, "f"), "fc.bias": np.ones(50, "f")}),
    ],
    ids=["empty", "text", "another model", "another shape", "not finite"],
)
def test_a_file_of_something_else_is_refused(hub, content):
    (hub.folder / models.WEIGHTS).write_bytes(content)
    with pytest.raises(nw.DataError, match="ResNet-18’s weights"):
        hub.project(hub.folder)


def test_unchanged_weights_are_never_copied(hub):
    project = hub.project(hub.folder)
    project.train(2, patience=3)
    project.settings = project.settings.changed(batch_size=8)
    project.train(1)
    origin = project.model.origins["resnet18/fc/kernel"]
    kept = [entry for run in project.runs for entry in run.checkpoint.weights.values()]
    kept += [entry for _, entry in project.model.store]
    large = [entry for entry in kept if entry.size >= origin.size]
    assert len(large) >= 3
    assert all(np.shares_memory(entry, origin) for entry in large)


def test_frames_that_hold_the_whole_pretrained_model_as_in_format_2_can_still_be_rewound(hub):
    project = hub.project(hub.folder)
    network = nw.edits.insert(nw.edits.add(project.network, Rescaling()), "Rescaling", "Input", "Dense")
    nodes = [node.changed(origin="resnet18/scale") if node.name == "Rescaling" else node for node in network.nodes]
    project.model.store.origins |= {
        "resnet18/scale/scale": np.ones(40, "f"),
        "resnet18/scale/offset": np.zeros(40, "f"),
    }
    project.network = network.changed(nodes=tuple(nodes))
    project.train(1)
    model = project.model
    checkpoint = Checkpoint.of(project.learner.state)
    long_frame = dataclasses.replace(checkpoint.frames[-1], weights=model.vectors[0, : model.moving.stop])
    assert long_frame.weights.size > 40 * 50
    (frame,) = dataclasses.replace(checkpoint, frames=(long_frame,)).revived(model.preparation, model.origins).frames
    np.testing.assert_array_equal(frame.weights, model.moving_weights())


def test_a_file_that_holds_its_weights_opens_anywhere(hub, tmp_path):
    project = hub.project(hub.folder)
    project.train(1)
    project.save(path := tmp_path / "whole.nwire")
    shutil.rmtree(hub.folder)
    assert path.read_bytes().count(project.get_weights()["Dense.kernel"].tobytes()) == 1
    np.testing.assert_array_equal(answers(nw.Project.open(path)), answers(project))


def test_weights_that_are_left_out_are_found_in_the_cache_and_stay_out(hub, tmp_path):
    hub.download()
    project = hub.project()
    project.train(2)
    project.save(path := tmp_path / "light.nwire", include_weights=False)
    opened = nw.Project.open(path)
    np.testing.assert_array_equal(answers(opened), answers(project))
    opened.save(path)
    assert not holds_the_kernel(path, project)
    assert str(tmp_path).encode() not in path.read_bytes()


def test_weights_that_have_changed_are_saved_all_the_same(hub, tmp_path):
    project = hub.project(hub.folder)
    project.network = nw.edits.freeze(project.network, "Dense", False)
    project.train(2)
    project.network = nw.edits.freeze(project.network, "Dense")
    project.save(path := tmp_path / "tuned.nwire", include_weights=False)
    assert holds_the_kernel(path, project)
    np.testing.assert_array_equal(answers(nw.Project.open(path)), answers(project))


@pytest.fixture
def stranded(hub, tmp_path):
    """A project whose file left out weights, which have since moved to the folder `moved`."""
    project = hub.project(hub.folder)
    project.train(1)
    project.save(tmp_path / "light.nwire", include_weights=False)
    hub.folder.rename(tmp_path / "moved")
    return project


def test_missing_weights_are_named_and_then_found_in_a_folder(stranded, run):
    said = run("show light.nwire", 2).err
    assert "saved without ResNet-18’s weights" in said
    assert "neurowire weights light.nwire --download" in said
    run("weights light.nwire --weights moved")
    np.testing.assert_array_equal(answers(nw.Project.open("light.nwire")), answers(stranded))
    assert json.loads(run("weights light.nwire --include --json").out)["included"]
    shutil.rmtree("moved")
    run("show light.nwire")


def test_missing_weights_are_downloaded_only_if_that_is_agreed(stranded, hub, tmp_path, monkeypatch):
    monkeypatch.setattr("neurowire.project.downloads.fetch_model", hub.download)
    with pytest.raises(nw.FileError, match="not on this computer"):
        nw.Project.open(tmp_path / "light.nwire")
    opened = nw.Project.open(tmp_path / "light.nwire", download=True)
    np.testing.assert_array_equal(answers(opened), answers(stranded))


def test_other_weights_of_the_same_shape_are_not_taken(hub, tmp_path):
    hub.download()
    own = write_weights(tmp_path / "own", seed=7)
    hub.project(own).save(path := tmp_path / "own.nwire", include_weights=False)
    shutil.rmtree(own)
    with pytest.raises(nw.FileError, match="not the published ones"):
        nw.Project.open(path, weights=hub.folder)


@pytest.mark.parametrize("is_elsewhere", [True, False])
def test_an_autosave_holds_the_weights_only_if_nothing_else_does(hub, is_elsewhere):
    project = hub.project(hub.folder)
    project.train(1)
    if not is_elsewhere:
        shutil.rmtree(hub.folder)
    saver = autosave.Autosave()
    saver.write(project)
    saver.release()
    [leftover] = autosave.leftovers()
    assert holds_the_kernel(leftover.work, project) != is_elsewhere
    recovered = leftover.project()
    leftover.autosave.discard()
    assert recovered.file.holds_weights
    np.testing.assert_array_equal(answers(recovered), answers(project))


def test_a_file_that_names_weights_that_no_model_has_is_refused(hub, tmp_path):
    hub.project(hub.folder).save(path := tmp_path / "light.nwire", include_weights=False)
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "odd.nwire", "w") as odd:
        for name in whole.namelist():
            odd.writestr(name, whole.read(name).replace(b"resnet18/", b"unheard/"))
    with pytest.raises(nw.FileError, match="damaged"):
        nw.Project.open(tmp_path / "odd.nwire")


def test_gpt2_is_not_downloaded_unless_that_is_agreed(hub, run):
    said = run("new gpt2.nwire --example gpt2", 2).err
    assert "354 MB" in said
    assert "--download" in said


@pytest.mark.parametrize(
    ("options", "side", "model"),
    [({"pretrained": True}, 168, models.DINOV2), ({"pretrained_model": "resnet18"}, 128, models.RESNET)],
)
def test_pictures_start_from_dinov2_unless_resnet_is_chosen(tmp_path, options, side, model):
    write_folder(tmp_path / "set", 12)
    checked = create.review(tmp_path / "set", choices_from(**options))
    data, preparation = checked.examples()
    assert preparation.shape[:2] == (side, side)
    assert pretrained.models_in(defaults.for_data(data, preparation, checked.choices).network) == [model]


def test_giving_resnets_file_chooses_resnet(tmp_path):
    safetensors.numpy.save_file({"conv1.weight": np.ones(1, "f")}, file := tmp_path / "mine.safetensors")
    assert pretrained.with_weights({}, file) == {"pretrained": True, "pretrained_model": "resnet18"}
    assert pretrained.with_weights({}, write_weights(tmp_path)) == {"pretrained": True}


def test_pictures_that_are_smaller_than_a_patch_are_refused_before_any_download(hub, tmp_path):
    write_folder(tmp_path / "set", 12)
    with pytest.raises(nw.DataError, match="at least 14 × 14"):
        nw.Project.from_data(tmp_path / "set", pretrained=True, size=8)


def test_a_vision_transformers_heat_lies_on_the_patch_that_decides():
    random = np.random.default_rng(0)
    x = random.integers(0, 60, (300, 8, 12, 1), np.uint8)
    x[::2, :4, 8:] = 255
    hidden = [nw.Conv2D(8, 4, strides=4), nw.Reshape((6, 8)), nw.Transformer(2), nw.GlobalAveragePooling1D()]
    project = nw.Project.from_arrays(x, np.arange(300) % 2 == 0, hidden)
    project.train(5, learning_rate=0.003)
    [heat] = GradCam(project.model, project.model.preparation.targets[0])(x[:1], np.array([1]))
    down, across = np.unravel_index(heat.argmax(), heat.shape)
    assert down < 4
    assert across >= 8


def test_a_tokenizer_cuts_a_long_text_between_its_markers(tmp_path):
    vocabulary = {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "my": 3, "card": 4}
    made = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "[UNK]"))
    made.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    made.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    with pretrained.allowing(tmp_path, download=False):
        with pytest.raises(nw.DataError, match=r"tokenizer\.json is missing"):
            PublishedTokenizer.of(models.MINILM)
        made.save(str(tmp_path / models.TOKENIZER))
        short, long = PublishedTokenizer.of(models.MINILM).encode(["my card", "card is my card"], most=4)
    assert short == ([1, 3, 4, 2], False)
    assert long.ids == [1, 4, 0, 2]
    assert long.was_cut


def altered_tokenizer(**changes):
    made = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "a": 1}, "?"))
    made.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    return PublishedTokenizer.from_json(json.dumps(json.loads(made.to_str()) | changes))


DOUBLING = {"type": "Replace", "pattern": {"String": "a"}, "content": "aa"}
THE_TEXT = {"Sequence": {"id": "A", "type_id": 0}}


@pytest.mark.parametrize(
    "changes",
    [
        {"normalizer": {"type": "Sequence", "normalizers": [DOUBLING] * 3}},
        {"model": {"type": "WordLevel", "vocab": {"?": 0, "a": 10**9}, "unk_token": "?"}},
        {"model": {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "?"}},
        {"post_processor": {"type": "BertProcessing", "sep": ["?", 10**9], "cls": ["?", 0]}},
        {"post_processor": {"type": "TemplateProcessing", "single": [THE_TEXT] * 2, "pair": [], "special_tokens": {}}},
    ],
)
def test_a_tokenizer_that_could_swell_a_text_or_give_unknown_ids_is_refused(changes):
    with pytest.raises(ValueError, match="not a tokenizer"):
        altered_tokenizer(**changes)


def test_a_tokenizers_own_padding_is_ignored():
    padding = {"strategy": {"Fixed": 999}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "?"}
    assert altered_tokenizer(padding=padding).ids_of("a b") == [1, 0]


def test_only_adding_a_pretrained_block_agrees_to_its_download(hub, monkeypatch):
    project = hub.project(hub.folder)
    project.model.store.origins.clear()  # as in a file that has been altered
    monkeypatch.setattr("neurowire.project.downloads.fetch_model", lambda model: pytest.fail("it was fetched"))
    with pytest.raises(nw.FileError, match="is a download"):
        project.network = nw.edits.configure(project.network, "Dense", activation="tanh")


def test_the_folds_share_what_the_frozen_block_has_computed(monkeypatch):
    x = np.random.default_rng(3).integers(0, 256, (60, 6, 6, 3), np.uint8)
    project = nw.Project.from_arrays(x, np.arange(60) % 2, [nw.Conv2D(8, trainable=False), nw.Flatten()], test=0)
    project.settings = project.settings.changed(epochs=1)
    passed = []
    in_slices = Forward.in_slices

    def counting(forward, data, rows):
        if forward.wanted[0].shape == (4 * 4 * 8,) and len(rows) > 3:
            passed.extend(rows)
        return in_slices(forward, data, rows)

    monkeypatch.setattr(Forward, "in_slices", counting)
    project.cross_validate(3)
    assert sorted(passed) == list(range(60))


@pytest.mark.parametrize("block", [nw.Pretrained(), nw.DINOv2(patches_down=1, patches_across=1)])
def test_rewinding_keeps_nothing_of_a_frozen_model(block, monkeypatch):
    monkeypatch.setattr("neurowire.project.pretrained.supply", lambda store, network: None)
    monkeypatch.setattr("neurowire.model.weight_keeper.WeightKeeper.load", lambda keeper, seed: None)
    project = nw.Project.from_arrays(np.zeros((10, 14, 14, 3), np.uint8), np.arange(10) % 2, [block])
    assert len(project.model.moving_weights()) < 2_000
