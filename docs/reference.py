"""Writes blocks.md from the blocks' declarations: `.venv/bin/python docs/reference.py`."""

import itertools
from pathlib import Path

from neurowire.model.settings import Settings
from neurowire.network import layers  # noqa: F401 (registers the blocks)
from neurowire.network.layer import LAYERS

PAGE = Path(__file__).with_name("blocks.md")
HEAD = """# Blocks

Names in `code` are Python's, and are Keras's wherever Keras has the same thing.
[How networks behave](networks.md) has the details. `docs/reference.py` writes this page.
"""


def options(declared):
    if declared.options():
        yield "| option | in the window | default | may be | meaning |\n|---|---|---|---|---|"
    for one in declared.options():
        bounds = "" if one.highest is None or one.highest > 1e9 else f"{one.lowest or 0:,} to {one.highest:,.10g}"
        allowed = ", ".join(f"`{choice}`" for choice in one.choices) or bounds
        yield f"| `{one.name}` | {one.title} | `{one.default!r}` | {allowed} | {one.description} |"


def text():
    parts = [HEAD]
    ordered = sorted(LAYERS.values(), key=lambda kind: (not kind.group, kind.rank, kind.__name__))
    for group, kinds in itertools.groupby(ordered, lambda kind: kind.group):
        parts.append(f"## {group or 'In imported and pretrained networks'}\n")
        for kind in kinds:
            parts += [f"### {kind.title}, `{kind.__name__}`\n", f"{kind.explanation()}\n"]
            parts += ["\n".join(rows) + "\n"] if (rows := list(options(kind))) else []
    return "\n".join([*parts, "## Training settings\n", *options(Settings)]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(text(), "utf-8")
