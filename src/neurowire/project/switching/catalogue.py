"""The built-in data sets that a network can be switched to."""

import math
from dataclasses import dataclass

from neurowire.data.builtin.recipes import DRAWN, Recipe, recipe_of
from neurowire.data.builtin.synthetic import GENERATORS, Generator
from neurowire.data.dataset import Dataset
from neurowire.errors import DataError
from neurowire.model.settings import Settings
from neurowire.project.file.sources import DataSource


@dataclass(frozen=True)
class Regimen:
    """How to train any modest network on some data, with Adam."""

    learning_rate: float
    batch_size: int
    steps: int
    pace: float = math.inf  # examples a second, at which it can be watched

    def settings(self, rows: int) -> Settings:
        epochs = math.ceil(self.steps / math.ceil(rows / self.batch_size))
        return Settings(epochs=epochs, batch_size=self.batch_size, learning_rate=self.learning_rate)


_TRUTH_TABLE = Regimen(0.1, 4, 200, pace=64)
_SHAPES = Regimen(0.03, 10, 3_000, pace=4_000)
_INTRICATE = Regimen(0.02, 16, 6_000, pace=4_000)
_SMALL = Regimen(0.01, 16, 1_200, pace=4_000)
_LARGE = Regimen(0.003, 64, 8_000)
_REBUILDING = Regimen(0.002, 64, 1_600)


@dataclass(frozen=True)
class Entry:
    name: str
    topic: str
    title: str
    summary: str
    regimen: Regimen
    file: str = ""  # that ships with the app. It is read as the example of the same name reads it

    @property
    def generator(self) -> Generator | None:
        """If its size and noise can be chosen."""
        return GENERATORS.get(self.name)

    @property
    def usual(self) -> Recipe:
        generator = self.generator
        return Recipe(name=self.name, rows=generator and generator.rows, noise=generator and generator.noise)


_LOGIC = "Logic"
_PLANE = "Points and curves"
_TABLES = "Tables"
_OTHERS = "Pictures and sequences"
# fmt: off
CATALOGUE = {entry.name: entry for entry in (
    Entry("not", _LOGIC, "NOT", "The answer is 1 when A is 0.", _TRUTH_TABLE),
    Entry("and", _LOGIC, "AND", "The answer is 1 when both A and B are 1.", _TRUTH_TABLE),
    Entry("or", _LOGIC, "OR", "The answer is 1 when A or B is 1.", _TRUTH_TABLE),
    Entry("xor", _LOGIC, "XOR", "The answer is 1 when A or B is 1, but not both.", _TRUTH_TABLE),
    Entry("moons", _PLANE, "Moons", "Two half moons that hook into each other.", _SHAPES),
    Entry("circles", _PLANE, "Circles", "One ring of points inside another.", _SHAPES),
    Entry("spirals", _PLANE, "Spirals", "Two arms that wind round each other.", _INTRICATE),
    Entry("one-three-one", _PLANE, "A curve", "Predict the number y from x, along a wave.", _SHAPES),
    Entry(DRAWN, _PLANE, "Draw your own", "Put points wherever you like.", _INTRICATE),
    Entry("sweater", _TABLES, "Weather", "Is it a day for a sweater?", _SMALL),
    Entry("ride-share", _TABLES, "Simulated rides", "Predict a ride's arrival time and its fare.", _INTRICATE),
    Entry("penguins", _TABLES, "Penguins", "Tell three species apart by their measurements.", _SMALL, "penguins.csv"),
    Entry("breast-cancer", _TABLES, "Breast cancer", "Is a sample benign or malignant?", _SMALL, "breast_cancer.csv"),
    Entry("rides", _TABLES, "Taxi rides", "Predict a real trip's minutes and fare.", _LARGE, "rides.csv"),
    Entry("mnist", _OTHERS, "Digits (MNIST)", "Read a handwritten digit.", _LARGE),
    Entry("zeros", _OTHERS, "Zeros to rebuild", "Rebuild a zero, and so spot the digits that are not.", _REBUILDING),
    Entry("feedback", _OTHERS, "Flashes", "Remember whether a light has flashed.", _SHAPES),
    Entry("movements", _OTHERS, "Movements", "Tell four actions apart, from a smart watch.", _SMALL, "movements.csv"),
    Entry("sunspots", _OTHERS, "Sunspots", "Forecast next year from the last twelve.", _SMALL, "sunspots.csv"),
)}
# fmt: on


def entry(name: str) -> Entry:
    if name not in CATALOGUE:
        raise DataError(f'There is no data set called "{name}". There are: {", ".join(CATALOGUE)}.')
    return CATALOGUE[name]


def trains_alike(old: Recipe | None, new: Recipe) -> bool:
    """Whether settings that suited the one are likely to suit the other."""
    if not old:
        return False
    before = entry(old.name)
    after = entry(new.name)
    return before is after or (before.topic == after.topic == _PLANE and before.regimen is after.regimen)


def in_use(data: Dataset | None, source: DataSource | None) -> Recipe | None:
    """A project's data, if that is in the catalogue."""
    if source:
        file = source.reference.is_shipped and source.reference.name
        return next((one.usual for one in CATALOGUE.values() if one.file == file), None)
    recipe = recipe_of(data)
    if not recipe or recipe.name not in CATALOGUE:
        return None
    return CATALOGUE[recipe.name].usual.model_copy(update=recipe.model_dump(exclude_none=True))
