"""A small project beside its data, and a command for each kind of file that the terminal writes."""

from pathlib import Path

import neurowire as nw

COMMANDS = {
    "out.csv": "predict p.nwire new.csv -o out.csv",
    "out.xlsx": "predict p.nwire new.csv -o out.xlsx",
    "out.html": "evaluate p.nwire --report out.html",
    "out.onnx": "export p.nwire --to onnx -o out.onnx",
    "out.py": "export p.nwire --to numpy -o out.py",
    "out_weights.npz": "export p.nwire --to pytorch -o out.py",
}


def write_project(folder, age="age", ill="ill", yes="yes"):
    rows = [f'"{age}","{ill}"', *(f'{20 + row * 7 % 23},"{yes if row % 3 else "no"}"' for row in range(60))]
    for name in ("data.csv", "new.csv"):
        (folder / name).write_text("\n".join(rows), "utf-8", newline="")
    project = nw.Project.from_data(folder / "data.csv", target="2")
    project.train(1)
    project.save(folder / "p.nwire")
    return project


def files_in(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}
