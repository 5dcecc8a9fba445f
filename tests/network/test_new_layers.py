"""A new layer is one file."""

import json
import subprocess
import sys
import zipfile
from unittest import mock

import pytest
from layers_of_our_own import unusual_project

import neurowire as nw
from neurowire.network import layers
from neurowire.network.layer import LAYERS, Layer

DOUBLE = """
from neurowire.engine.ops.elementwise import Sum
from neurowire.network.layer import Layer

class Double(Layer):
    title = "Double"

    def build(self, net):
        return Sum(net.joined(), net.joined())
"""
# Runs the package with one more folder of layers, so that the test writes nothing among the source.
WITH_A_FOLDER = """
import importlib.util, sys
spec = importlib.util.find_spec("neurowire.network.layers")
spec.submodule_search_locations.append(sys.argv[1])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
import neurowire as nw
print(nw.Double.__module__)
"""


def test_a_file_in_the_folder_of_layers_is_found_without_being_listed(tmp_path):
    (tmp_path / "double.py").write_text(DOUBLE)
    printed = subprocess.check_output([sys.executable, "-c", WITH_A_FOLDER, tmp_path], text=True)
    assert printed.strip() == "neurowire.network.layers.double"


def test_the_names_that_editors_see_are_the_registered_layers():
    assert all(getattr(layers, name) is LAYERS[name] is getattr(nw, name) for name in layers.__all__)


def test_a_second_layer_with_the_same_name_is_refused_and_the_first_is_kept():
    first = nw.Dense
    with mock.patch.dict(LAYERS):
        with pytest.raises(nw.NetworkError, match=r'Two layers are called "Dense".*layers\.dense.*test_new_layers'):

            class Dense(Layer):
                title = "Mine"

        assert nw.Dense is first


def test_a_project_that_needs_an_unknown_layer_names_it(tmp_path):
    with unusual_project() as (project, _):
        project.save(tmp_path / "mine.nwire")
        assert nw.Project.open(tmp_path / "mine.nwire").network == project.network
    with pytest.raises(nw.FileError, match='needs a layer called "Oblong"') as refusal:
        nw.Project.open(tmp_path / "mine.nwire")
    assert "damaged" not in str(refusal.value)


@pytest.mark.parametrize("kind", [None, 3, "", "not a\nname"])
def test_a_layer_with_no_proper_name_is_still_damage(kind, tmp_path):
    nw.Project.from_example("moons").save(tmp_path / "good.nwire")
    with zipfile.ZipFile(tmp_path / "good.nwire") as good:
        manifest = json.loads(good.read("project.json"))
    manifest["network"]["nodes"][0]["layer"]["type"] = kind
    with zipfile.ZipFile(tmp_path / "bad.nwire", "w") as bad:
        bad.writestr("project.json", json.dumps(manifest))
    with pytest.raises(nw.FileError, match=r"is damaged.*A block needs a type"):
        nw.Project.open(tmp_path / "bad.nwire")
