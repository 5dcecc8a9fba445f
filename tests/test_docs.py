import re
from pathlib import Path

import pytest

from neurowire.network.layer import LAYERS
from neurowire.project import lessons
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


def test_the_lesson_in_the_docs_opens(tmp_path):
    text = re.search(r"```toml\n(.*?)```", (ROOT / "docs/lessons.md").read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "lesson.toml").write_text(text, "utf-8")
    assert lessons.read(tmp_path / "lesson.toml").project().settings.learning_rate == 0.1


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    links = re.findall(r"]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
