"""Small data sets made from formulas. They draw from RandomState, whose numbers NumPy promises never to change."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Mapping

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.splits import Split


@dataclasses.dataclass(frozen=True)
class Generator:
    """A data set whose size and noise can be chosen, and their usual values."""

    make: Callable[[int, float], Dataset]
    rows: int
    noise: float
    noisiest: float  # that is worth trying

    def __call__(self, rows: int | None = None, noise: float | None = None) -> Dataset:
        return self.make(rows or self.rows, self.noise if noise is None else noise)


def yes_or_no(truth: Array) -> Array:
    return np.where(truth, "yes", "no")


def split_by_place(places: Array) -> Split:
    """Of each 20 rows, 3 validate and 4 test."""
    validation = np.isin(places % 20, (3, 10, 16))
    test = np.isin(places % 20, (2, 7, 12, 18))
    return Split(*map(np.flatnonzero, (~validation & ~test, validation, test)))


def table(
    name: str, title: str, noun: str, x: Array, units: Mapping[str, str], targets: Mapping[str, Array], about: str
) -> Dataset:
    """`units` names the columns in order, and may go on to the targets."""
    split = split_by_place(np.arange(len(x)))
    return Dataset(x, targets, split, title, noun, name, tuple(units)[: x.shape[-1]], units, about)


def _logic(name: str, inputs: str, rule: Callable[..., bool]) -> Dataset:
    x = np.array(list(itertools.product((0.0, 1.0), repeat=len(inputs))))
    answers = {"Answer": np.array([int(rule(*row)) for row in x.astype(bool)])}
    about = f"The truth table of {name.upper()}. It is too small to hold any rows out, so all of it trains and scores."
    made = table(name, "Truth table", "row", x, dict.fromkeys(inputs, ""), answers, about)
    return dataclasses.replace(made, split=Split(*[np.arange(len(x))] * 3), whole="its whole truth table")


def _noise_words(noise: float) -> str:
    return f"with noise of {noise:g}" if noise else "with no noise"


def _curve(count: int, noise: float) -> Dataset:
    random = np.random.RandomState(0)
    x = random.uniform(-3, 3, (count, 1))
    y = np.sin(x[:, 0]) + random.normal(0, noise, len(x))
    return table(
        "one-three-one", "Curve", "point", x, {"x": ""}, {"y": y}, f"Made up: y = sin(x), {_noise_words(noise)}."
    )


def _two_classes(
    name: str, names: tuple[str, str], place: Callable[[Array, Array], Array], count: int, noise: float
) -> Dataset:
    """`place` gives complex points from each one's class and how far along its shape it is, from 0 to 1."""
    random = np.random.RandomState(0)
    second = random.rand(count) < 0.5
    points = place(second, random.rand(count))
    x = np.column_stack([points.real, points.imag]) + random.normal(0, noise, (count, 2))
    labels = {"Class": np.array(names)[second.astype(int)]}
    return table(
        name,
        name.replace("-", " ").capitalize(),
        "point",
        x,
        {"x": "", "y": ""},
        labels,
        f"Made-up points, {_noise_words(noise)}.",
    )


def _moon(upper: Array, along: Array) -> Array:
    return np.where(upper, np.exp(1j * np.pi * along), 1 + 0.5j - np.exp(1j * np.pi * along))


def _circle(inside: Array, along: Array) -> Array:
    return np.asarray(np.where(inside, 0.4, 1) * np.exp(2j * np.pi * along))


def _spiral(second: Array, along: Array) -> Array:
    radius = 0.12 + 0.88 * np.sqrt(along)
    return np.asarray(np.where(second, -1, 1) * radius * np.exp(3j * np.pi * radius))


def _flashes(count: int, noise: float) -> Dataset:
    random = np.random.RandomState(0)
    x = random.uniform(0, noise, (count, 8, 1))
    flashed = random.rand(count) < 0.5
    x[flashed, random.randint(0, 7, flashed.sum())] = 1
    about = "Made up: 8 steps of a dim light. In half of them it flashes once, never at the last step."
    return table("feedback", "Flashes", "recording", x, {"Light": ""}, {"Flashed": yes_or_no(flashed)}, about)


def _rides(count: int, noise: float) -> Dataset:
    random = np.random.RandomState(0)
    rider, destination, driver = random.uniform(0, 10, (3, count)).round(1)
    passengers = random.randint(1, 5, count)
    minutes = 2 + 2 * abs(driver - rider) + random.normal(0, noise, count)
    fare = 3 + 1.8 * abs(destination - rider) + 1.5 * passengers + random.normal(0, noise, count)
    units = {"Rider": "km", "Destination": "km", "Driver": "km", "Passengers": "", "Arrival time": "min", "Fare": "$"}
    about = (
        "Simulated rides along one 10 km road. The driver arrives in 2 minutes plus 2 for each km to the rider. "
        "The fare is $3, plus $1.80 for each km of the ride, plus $1.50 a passenger."
    )
    x = np.column_stack([rider, destination, driver, passengers])
    targets = {"Arrival time": minutes, "Fare": fare}
    return table("ride-share", "Simulated rides", "ride", x, units, targets, about)


_MOON_NAMES = "lower", "upper"
GENERATORS = {
    "moons": Generator(functools.partial(_two_classes, "moons", _MOON_NAMES, _moon), 400, 0.1, 0.6),
    "circles": Generator(functools.partial(_two_classes, "circles", ("no", "yes"), _circle), 400, 0.09, 0.5),
    "spirals": Generator(functools.partial(_two_classes, "spirals", ("first", "second"), _spiral), 600, 0.025, 0.2),
    "one-three-one": Generator(_curve, 200, 0.06, 1),
    "feedback": Generator(_flashes, 400, 0.1, 1),
    "ride-share": Generator(_rides, 1000, 0.3, 5),
}
MADE_UP: dict[str, Callable[[], Dataset]] = {
    "not": functools.partial(_logic, "not", "A", lambda a: not a),
    "and": functools.partial(_logic, "and", "AB", lambda a, b: a and b),
    "or": functools.partial(_logic, "or", "AB", lambda a, b: a or b),
    "xor": functools.partial(_logic, "xor", "AB", lambda a, b: a != b),
    "noisy-moons": functools.partial(_two_classes, "noisy-moons", _MOON_NAMES, _moon, 160, 0.4),
    **GENERATORS,
}
