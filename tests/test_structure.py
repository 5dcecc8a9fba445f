"""The rules that keep the source easy to find one's way in."""

import graphlib
import re
from collections import Counter
from pathlib import Path

import grimp
import pytest

from neurowire.data import kinds, targets
from neurowire.data.kinded import kinds_of, look_up
from neurowire.data.preparation import Preparation
from neurowire.data.tables import answers
from neurowire.evaluation import kinds as evaluation
from neurowire.exchange import onnx_out
from neurowire.exchange.code import kinds as code
from neurowire.exchange.onnx_out import inputs
from neurowire.explain import kinds as explain
from neurowire.model import shortcut
from neurowire.network.layers import output
from neurowire.project import defaults

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src/neurowire"
MODULES = [path for path in SOURCE.rglob("*.py") if path.name != "__init__.py"]
BY_DATA = [shortcut.SOURCES, *(module.BY_DATA for module in (evaluation, explain, code, inputs, defaults))]
BY_TARGET = [output.LOSS_RULES, *(module.BY_TARGET for module in (answers, evaluation, code, onnx_out))]


def test_no_folder_holds_more_than_twenty_modules():
    sizes = Counter(path.parent for path in MODULES)
    assert [folder.name for folder, size in sizes.items() if size > 20] == []


def test_no_two_classes_share_a_name():
    source = "\n".join(path.read_text("utf-8") for path in SOURCE.rglob("*.py"))
    names = Counter(re.findall(r"^ *class (\w+)[(:]", source, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_modules_import_each_other_in_a_circle_even_for_their_types():
    graph = grimp.build_graph("neurowire", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)


@pytest.mark.parametrize(("base", "tables"), [(Preparation, BY_DATA), (targets.Target, BY_TARGET)])
def test_every_kind_has_an_entry_in_every_table_or_extends_one_that_has(base, tables):
    found = kinds_of(base).values()
    assert kinds.TableRows in found or targets.Numbers in found
    assert all(look_up(table, kind) for table in tables for kind in found)


def test_the_files_that_the_page_on_architecture_names_are_there():
    named = re.findall(r"`([\w/]+(?:\.py|/))`", (ROOT / "docs/architecture.md").read_text("utf-8"))
    paths = [
        *ROOT.iterdir(),
        *(path for name in ("src", "tests", "docs", "resources") for path in (ROOT / name).rglob("*")),
    ]
    paths = [path.as_posix() + ("/" if path.is_dir() else "") for path in paths]
    missing = [name for name in named if not any(path.endswith(f"/{name}") for path in paths)]
    assert missing == ["benchmarks/NAME.py"]
