"""A table with every kind of column, and cases to type into its form."""

import csv
from datetime import date, timedelta

import numpy as np

SYMPTOMS = ["cough", "fever", "rash", "</script>"]
CLINICS = ["North", "South & <b>East</b>", "__proto__"]
NOTES = ["feels much worse today", "feels fine, no complaints", "Straße ΟΔΟΣ 胸痛 naïve", "can’t sleep at night"]
USUAL = {
    "weight": "81.5 kg",
    "crp": "12",
    "__proto__": "North",
    "smoker": "yes",
    "diabetic": "1",
    "admitted": "2022-03-05",
    "seen": "2022-03-19",
    "symptoms": "cough; rash",
    "pressure": "126/83",
    "</script><i>note": "Feels worse, can't sleep",
}
NOTE = "</script><i>note"
CASES = [
    USUAL,
    USUAL | {"weight": "154 lb", "crp": "<5", "__proto__": "__proto__", "symptoms": "</script>", "smoker": "no"},
    USUAL | {"weight": "72,5", "crp": ">200", "symptoms": "", NOTE: "STRASSE οδος 胸痛 Naïve 🙂"},
    USUAL | {"weight": "900", "__proto__": "West", "pressure": "600/83", "admitted": "1961-02-28 14:30", NOTE: "qqq"},
    USUAL | {"weight": "", "crp": "", "__proto__": "", "admitted": "", "pressure": "", NOTE: ""},
    USUAL | {"smoker": "", "diabetic": "", "seen": "", NOTE: "worse " + "痛" * 260},
]


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def every_kind(path, count=400):
    random = np.random.default_rng(0)
    rows = []
    for number in range(count):
        weight = random.normal(80, 14)
        crp = random.lognormal(2.6, 1.4)
        admitted = date(2021, 1, 1) + timedelta(int(random.integers(900)))
        ticked = [symptom for symptom in SYMPTOMS if random.random() < 0.4]
        note = random.integers(len(NOTES))
        row = {
            "weight": f"{weight:.1f} kg",
            "crp": "<5" if crp < 5 else ">200" if crp > 200 else f"{crp:.1f}",
            "__proto__": random.choice(CLINICS, p=[0.2, 0.6, 0.2]) if number else "Only Ann’s clinic",
            "smoker": random.choice(["yes", "no"]),
            "diabetic": int(random.random() < 0.2),
            "admitted": admitted.isoformat(),
            "seen": (admitted + timedelta(int(random.integers(40)))).isoformat(),
            "symptoms": "; ".join(ticked),
            "pressure": f"{random.normal(130, 15):.0f}/{random.normal(80, 9):.0f}",
            NOTE: f"{NOTES[note]} and {NOTES[random.integers(len(NOTES))]} said patient{number}",
        }
        for name in ("weight", "crp", "__proto__", "admitted", "pressure", NOTE):
            if number and random.random() < 0.06:
                row[name] = ""
        score = (weight - 80) / 14 + 1.5 * ("fever" in ticked) + (note == 0) + random.normal(0, 0.5)
        row["ill"] = "yes" if score > 1.4 else "no"
        row["cost"] = round(float(200 + 40 * score + random.normal(0, 5) * (1 + 5 * row["diabetic"])), 2)
        row["ward"] = ["day", "general", "acute"][int(np.digitize(score, [0, 1.5]))]
        rows.append(row)
    return write_rows(path, rows)


def clinic_project(folder, epochs=4):
    import neurowire as nw

    project = nw.Project.from_data(every_kind(folder / "clinic.csv"), ["ill", "cost", "ward"], use=[NOTE])
    project.train(epochs, members=2)
    return project


def as_entered(field, cell):
    """What a person would put in the field for a file's cell: a text, an entry's number, or which to tick."""
    if field.kind == "ticks":
        return [entry in cell.split("; ") for entry in field.entries]
    if field.kind == "choice" and cell:
        return str(field.options.index(cell) if cell in field.options else len(field.options))
    return cell


def said_in(columns, name):
    """From what `predict` gives: the target's chances, its risk or its number, for each row."""
    chances = [values for key, values in columns.items() if key.startswith(f"probability_{name}_")]
    return np.column_stack(chances or [columns.get(f"risk_{name}", columns.get(f"predicted_{name}"))])
