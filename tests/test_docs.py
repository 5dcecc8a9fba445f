import re
from pathlib import Path

import pytest

from neurowire.network.layer import LAYERS
from neurowire.training.settings import Settings

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_in_the_docs_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)), names)
    assert names["project"].progress.steps > 0


@pytest.mark.parametrize("declared", [*LAYERS.values(), Settings])
def test_the_reference_names_every_option(declared):
    reference = (ROOT / "docs/blocks.md").read_text("utf-8")
    assert [name for name in declared.model_fields if f"`{name}" not in reference] == []
    assert declared is Settings or f"{declared.title}, `{declared.__name__}`" in reference
