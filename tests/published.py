"""A stand-in for a published model, small enough for any test: ResNet-18 as if it were one Dense layer."""

import dataclasses
import hashlib

import numpy as np
import safetensors.numpy

import neurowire as nw
from neurowire.data.published import models
from neurowire.exchange import published
from neurowire.project import pretrained

INPUTS, FEATURES = 40, 50


def write_weights(folder, seed=0):
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(seed)
    arrays = {"fc.weight": random.normal(0, 0.2, (FEATURES, INPUTS)), "fc.bias": random.normal(0, 0.2, FEATURES)}
    safetensors.numpy.save_file({name: one.astype("f") for name, one in arrays.items()}, folder / models.WEIGHTS)
    return folder


def pinned_to(content):
    file = models.PinnedFile(models.WEIGHTS, len(content), hashlib.sha256(content).hexdigest())
    return dataclasses.replace(models.RESNET, revision="a" * 40, files=(file,))


class StandIn:
    """Its `folder` holds the published weights. Hugging Face's cache is empty, and the network is out of reach."""

    def __init__(self, tmp_path, monkeypatch):
        self.folder = write_weights(tmp_path / "published")
        self.model = pinned_to((self.folder / models.WEIGHTS).read_bytes())
        self._cache = tmp_path / "hub"
        monkeypatch.setitem(models.MODELS, self.model.name, self.model)
        monkeypatch.setitem(
            published.CONVERTERS, self.model, lambda saved, _: saved.linear("fc", "fc/", INPUTS, FEATURES)
        )
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(self._cache))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    def download(self, _=None):
        repository = "models--" + self.model.repository.replace("/", "--")
        return write_weights(self._cache / repository / "snapshots" / self.model.revision) / models.WEIGHTS

    def project(self, weights=None):
        x = np.random.default_rng(1).normal(size=(60, INPUTS))
        project = nw.Project.from_arrays(x, x[:, 0] > 0, [nw.Dense(units=FEATURES, trainable=False)])
        network = project.network
        nodes = [node.changed(origin="resnet18/fc") if node.name == "Dense" else node for node in network.nodes]
        with pretrained.allowing(weights, download=False):
            project.network = network.changed(nodes=tuple(nodes))
        return project
