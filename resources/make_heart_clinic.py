"""Writes the `heart-clinic` example's data: made-up patients, in whose old notes women's illness was often missed.

Each woman has the same illness and the same signs of it as one of the men, so no gap between the sexes is luck. Height
and haemoglobin say nothing about the illness, but together they give a patient's sex away.
"""

import csv
import datetime
from pathlib import Path

import numpy as np

FILE = Path(__file__).parent / "neurowire_resources" / "data" / "heart_clinic.csv"
ILL = 0.2  # the share of each sex
OVERLOOKED = 2 / 3  # the share of ill women whose old notes say that they are well

# Each period's year, its patients, and whether a specialist checked them all. They train, validate and test.
PERIODS = [(2021, 3000, False), (2022, 1000, True), (2023, 1000, True)]
# A measurement's mean without the trait, its mean with it, and its standard deviation.
BY_SEX = {"height": (177, 163, 6), "haemoglobin": (152, 131, 8)}
BY_ILLNESS = {"blood pressure": (126, 146, 14), "cholesterol": (4.9, 6.1, 0.8), "treadmill minutes": (10.5, 7, 1.7)}


def patients(year: int, count: int, are_checked: bool, random: np.random.RandomState) -> list[dict[str, object]]:
    places = random.permutation(count)
    is_woman = places % 2 == 1
    pairs = places // 2
    is_ill = places < ILL * count
    is_overlooked = is_woman & (places < OVERLOOKED * ILL * count) & (not are_checked)
    days = np.sort(random.randint(0, 365, count)).tolist()
    columns = {
        "visit": [datetime.date(year, 1, 1) + datetime.timedelta(day) for day in days],
        "sex": np.where(is_woman, "woman", "man"),
    }
    for measurements, has_trait, draws in ((BY_SEX, is_woman, places), (BY_ILLNESS, is_ill, pairs)):
        for name, (without, with_it, spread) in measurements.items():
            values = np.where(has_trait, with_it, without) + random.normal(0, spread, count)[draws]
            columns[name] = values.round().astype(int) if spread > 2 else values.round(1)
    columns["heart disease"] = np.where(is_ill & ~is_overlooked, "yes", "no")
    columns["disease on review"] = np.where(is_ill, "yes", "no")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def main() -> None:
    random = np.random.RandomState(0)
    rows = [row for period in PERIODS for row in patients(*period, random)]
    with FILE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
