"""The defaults for text and pretrained models: `python dev.py bench language TEXT BANKING77 PHOTOGRAPHS`.

TEXT is Tiny Shakespeare, BANKING77 is a folder with `train.csv` and `test.csv`, and PHOTOGRAPHS has a folder for each
class. It downloads the pretrained models if they are not in the cache, and needs a display.
"""

import sys
import warnings
from pathlib import Path

from features import a_window, seconds, watched

import neurowire as nw
from neurowire.model.generation import USUAL_LENGTH


def print_row(name, measure, path, held_out=None, **options):
    made = []
    building = seconds(lambda: made.append(nw.Project.from_data(path, **options)))
    (project,) = made
    training = seconds(project.train)
    scores = project.evaluate(held_out) if held_out else project.evaluate()
    (target,) = scores["targets"].values()
    print(f"| {name} | {measure} {target[measure]:.3f} | {building:.1f} | {training:.1f} |", flush=True)


def write_in_the_window():
    with a_window() as window:
        project = nw.Project.from_example("gpt2", download=True)
        _, stall = watched(lambda: window.show_project(project), rest=4)
        print(f"Showing gpt2 stalls the window for {1000 * stall:.0f} ms.")
        tab = window.work.open_tab("Try it")
        took, stall = watched(tab.go.click, lambda: tab.go.text() == "Continue")
        print(f"It writes {USUAL_LENGTH / took:.0f} tokens a second, and the longest stall is {1000 * stall:.0f} ms.")


if __name__ == "__main__":
    warnings.simplefilter("ignore", nw.DataWarning)
    text, banking, photographs = map(Path, sys.argv[1:])
    questions = banking / "train.csv", banking / "test.csv"
    print("| data | on its test part | building, s | training, s |\n|---|---|--:|--:|")
    print_row("Tiny Shakespeare", "log_loss", text)
    print_row("Banking77", "accuracy", *questions, target="category", test=0)
    print_row("Banking77, pretrained", "accuracy", *questions, target="category", test=0, pretrained=True)
    print_row("photographs, DINOv2", "accuracy", photographs, pretrained=True)
    print_row("photographs, ResNet-18", "accuracy", photographs, pretrained_model="resnet18")
    write_in_the_window()
