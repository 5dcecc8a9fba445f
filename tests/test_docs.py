import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest
from pictures import write_folder
from PIL import Image, ImageDraw
from tables import patients, recordings, write

from neurowire.cli.app import COMMANDS
from neurowire.lessons import facts, lesson_files, moves

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}


def fenced(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL))


def commands(page):
    lines = [shlex.split(line, comments=True) for line in fenced(page, "sh").splitlines()]
    return [" ".join(words[1:]) for words in lines if words[:1] == ["neurowire"]]


@pytest.mark.parametrize("page", [page for page in PAGES if fenced(page, "python")])
def test_the_python_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(fenced(page, "python"), names := {})
    assert names["project"].progress.steps > 0


@pytest.mark.parametrize("page", list(filter(commands, PAGES)))
def test_the_commands_run(page, run, tmp_path):
    columns = patients()
    ill = columns.pop("ill")
    write(tmp_path / "patients.csv", columns | {"readmitted": ill})
    write(tmp_path / "new-patients.csv", columns)
    write(tmp_path / "flights.csv", recordings())
    write(tmp_path / "levels.csv", {"day": range(200), "level": np.sin(np.arange(200) / 3).round(3)})
    write_folder(tmp_path / "scans")
    write_folder(tmp_path / "new-scans", 2, seed=1)
    ImageDraw.Draw(envelope := Image.new("L", (200, 80), 255)).text((20, 10), "207", 0, font_size=50)
    envelope.save("envelope.png")
    assert all(any(run(line)) for line in commands(page))


def test_every_command_and_option_is_listed(run):
    for name in {command.__name__.replace("_", "-") for command in COMMANDS} - {"window"}:
        options = set(re.findall(r"^  (--[a-z-]+)", run(f"{name} --help").out, re.MULTILINE))
        assert [word for word in (f"neurowire {name}", *options) if word not in PAGES["docs/commands.md"]] == []


def test_the_reference_is_up_to_date():
    assert runpy.run_path(ROOT / "docs/reference.py")["text"]() == PAGES["docs/blocks.md"]


def test_the_lesson_opens(tmp_path):
    (tmp_path / "lesson.toml").write_text(fenced("docs/teaching.md", "toml"), "utf-8")
    assert lesson_files.read(tmp_path / "lesson.toml").project().settings.learning_rate == 0.1


def test_every_fact_deed_and_move_is_described():
    page = PAGES["docs/teaching.md"]
    assert [word for word in (*facts.FACTS, *facts.DEEDS, *moves.VERBS) if not re.search(rf'`"?{word}\b', page)] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for name, heading in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)", PAGES[page]):
        assert (path := (ROOT / page).parent / name if name else ROOT / page).exists()
        assert not heading or heading in re.findall(r"(?m)^#+-(.+)", path.read_text("utf-8").lower().replace(" ", "-"))
    assert page.endswith("README.md") or f"({Path(page).name})" in PAGES["docs/README.md"]


def test_the_readme_lists_every_page():
    assert [page for page in PAGES if page != "README.md" and f"({page})" not in PAGES["README.md"]] == []
