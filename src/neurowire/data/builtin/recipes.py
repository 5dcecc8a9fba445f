"""Built-in data as the user has asked for it: of another size, with other noise, or drawn by hand."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Annotated

import numpy as np
from pydantic import Field, ValidationError

from neurowire.data.builtin import synthetic
from neurowire.data.builtin.bundled import BUNDLED
from neurowire.data.dataset import Dataset
from neurowire.data.record import Record
from neurowire.data.splits import Split
from neurowire.errors import DataError, SettingError

DRAWN = "drawn"
FEWEST_ROWS = 20  # which leaves some for each part of the split
MOST_ROWS = 10_000
MOST_NOISE = 10
_FEWEST_TO_SPLIT = 40  # drawn points. Any fewer were each put there for a reason, and all of them train

_Coordinate = Annotated[float, Field(ge=-1e9, le=1e9)]
DrawnPoint = tuple[_Coordinate, _Coordinate, Annotated[str, Field(min_length=1, max_length=100)]]  # x, y, class


class Recipe(Record):
    """All that it takes to make the data again, so a project saves this in place of the rows."""

    name: str
    rows: int | None = Field(None, ge=FEWEST_ROWS, le=MOST_ROWS)
    noise: float | None = Field(None, ge=0, le=MOST_NOISE)
    points: tuple[DrawnPoint, ...] = Field((), max_length=MOST_ROWS)


@dataclass(frozen=True, eq=False)
class MadeToOrder(Dataset):
    recipe: Recipe | None = None


def checked_recipe(name: str, rows: int | None, noise: float | None, points: Iterable[DrawnPoint] = ()) -> Recipe:
    if name not in synthetic.GENERATORS and (rows is not None or noise is not None):
        raise SettingError(f"Only generated data has a size and noise to choose: {', '.join(synthetic.GENERATORS)}.")
    try:
        recipe = Recipe(name=name, rows=rows, noise=noise, points=tuple(points))
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].replace("Input should", "it should")
        if fault["loc"][0] == "points":
            reason = f'there may be {MOST_ROWS:,}, and each is two numbers and a class, such as (0.5, -1, "A")'
        raise SettingError(f"{fault['loc'][0]} cannot be that: {reason}.") from None
    if recipe.points and name != DRAWN:
        raise SettingError(f'points go with the data set "{DRAWN}".')
    return recipe


def recipe_of(data: Dataset | None) -> Recipe | None:
    """None for data that was read from a file, or given as arrays."""
    if isinstance(data, MadeToOrder):
        return data.recipe
    return Recipe(name=data.bundled) if data and data.bundled else None


def made(recipe: Recipe) -> Dataset:
    if recipe.name == DRAWN:
        data = _drawn(recipe.points)
    elif generator := synthetic.GENERATORS.get(recipe.name):
        data = generator(recipe.rows, recipe.noise)
    else:
        return BUNDLED[recipe.name]()
    return MadeToOrder(**{field.name: getattr(data, field.name) for field in fields(data)}, recipe=recipe)


def _drawn(points: tuple[DrawnPoint, ...]) -> Dataset:
    labels = np.array([label for _, _, label in points])
    classes = np.unique(labels)
    if len(classes) < 2:
        raise DataError("Draw points of at least two classes, for the network to tell apart.")
    x = np.array([point[:2] for point in points])
    data = synthetic.table(DRAWN, "Your points", "point", x, {"x": "", "y": ""}, {"Class": labels}, "Drawn by hand.")
    place_in_class = np.zeros(len(x), int)
    for label in classes:
        place_in_class[labels == label] = np.arange(np.count_nonzero(labels == label))
    split = synthetic.split_by_place(place_in_class)  # so that even a class of one point is learned from
    if len(x) < _FEWEST_TO_SPLIT or not all(map(len, split.parts.values())):
        about = "Drawn by hand. There are too few points to hold any out, so all of them train and score."
        return replace(data, split=Split(*[np.arange(len(x))] * 3), whole="all of your points", about=about)
    return replace(data, split=split)
