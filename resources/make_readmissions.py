"""Writes the `readmissions` example's data: made-up patients, and whether each came back to hospital within 30 days.

It has the troubles of a real spreadsheet: an identifier, gaps, and a column that is filled in only afterwards. The risk
is a weighted sum plus luck, so that no network can do better than a logistic model.
"""

import csv
from pathlib import Path

import numpy as np

FILE = Path(__file__).parent / "neurowire_resources" / "data" / "readmissions.csv"
PATIENTS = 2500
SEED = 9  # one that makes no two patients alike, so that the data check finds no copies
CAME_BACK = 0.2  # the share of them
UNMEASURED = 0.1  # the share whose sodium is missing
WARDS = {"heart": 0.6, "chest": 0.9, "surgery": -0.9}  # and what each adds to the risk


def columns(random: np.random.RandomState) -> dict[str, np.ndarray]:
    age = random.normal(68, 13, PATIENTS).clip(25, 99).round().astype(int)
    ward = random.choice(list(WARDS), PATIENTS)
    stays = random.poisson(1, PATIENTS)
    sodium = random.normal(138, 4, PATIENTS).round().astype(int)
    risk = 0.07 * age + np.array([WARDS[name] for name in ward]) + 1.1 * stays - 0.2 * sodium
    risk += random.logistic(scale=0.6, size=PATIENTS)
    came_back = risk > np.quantile(risk, 1 - CAME_BACK)
    return {
        "patient id": np.arange(PATIENTS) + 10_001,
        "age": age,
        "ward": ward,
        "past stays": stays,
        "sodium": np.where(random.uniform(size=PATIENTS) < UNMEASURED, "", sodium.astype(str)),
        "BMI": random.normal(27, 4.5, PATIENTS).clip(15, 45).round(1),  # which has no bearing on the risk
        "letters": 1 + came_back,  # a discharge letter is filed after each stay, so coming back adds one
        "came back": np.where(came_back, "yes", "no"),
    }


def main() -> None:
    table = columns(np.random.RandomState(SEED))
    with FILE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(table)
        writer.writerows(zip(*table.values(), strict=True))


if __name__ == "__main__":
    main()
