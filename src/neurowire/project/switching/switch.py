"""A project's network with other built-in data: what carries over, and what stays behind."""

from typing import NamedTuple

from neurowire.data.builtin import recipes
from neurowire.data.builtin.recipes import DRAWN, Recipe
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import fit_arrays
from neurowire.data.preparation import Preparation
from neurowire.data.published.models import model_of
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.network import edits, following
from neurowire.network.graph import IMPORTED, Network
from neurowire.network.layers import Flatten
from neurowire.network.lowering import Lowered
from neurowire.network.problems import Problem
from neurowire.network.repairs.site import inserting
from neurowire.project import create, examples
from neurowire.project.file import sources
from neurowire.project.file.nwire import Contents
from neurowire.project.file.sources import DataSource
from neurowire.project.roles import Predecessor
from neurowire.project.switching import catalogue
from neurowire.wording import counted


class Loaded(NamedTuple):
    source: DataSource | None
    data: Dataset
    preparation: Preparation


def load(recipe: Recipe) -> Loaded:
    if file := catalogue.entry(recipe.name).file:
        return Loaded(*create.read_for(examples.example(recipe.name), sources.shipped(file)))
    data = recipes.made(recipe)
    return Loaded(None, data, fit_arrays(data))


def switched(project: Predecessor, recipe: Recipe, keep_settings: bool | None) -> Contents:
    """It starts over, so only the weights that are locked or frozen carry over."""
    source, data, preparation = load(recipe)
    if keep_settings is None:
        keep_settings = catalogue.trains_alike(catalogue.in_use(project.data, project.source), recipe)
    if keep_settings:
        settings = _without_the_old_data(project.settings, preparation)
    else:
        usual = catalogue.entry(recipe.name).regimen.settings(len(data.split.training))
        settings = usual.changed(seed=project.settings.seed)
    network = network_for(project, recipe, preparation)
    model = Model(network, preparation, settings, project.model.keeper.for_starting_over())
    title = data.title if recipe.name == DRAWN else catalogue.entry(recipe.name).title
    return create.of_a_model(project.title if project.title == create.UNTITLED else title, model, data, source)


def network_for(project: Predecessor, recipe: Recipe, preparation: Preparation) -> Network:
    old = catalogue.in_use(project.data, project.source)
    before = project.model.preparation
    network = project.network
    has_the_same_parts = before.input_names == preparation.input_names and _targets(before) == _targets(preparation)
    if not (old and old.name == recipe.name and has_the_same_parts):
        network = following.followed(network, before, preparation)
    for node in network.nodes:
        is_from_elsewhere = node.origin.startswith(IMPORTED) or model_of(node.origin)
        if node.origin and not is_from_elsewhere:  # its weights were measured on the old rows
            network = edits.freeze(edits.replace(network, node.id, node.layer), node.id, frozen=False)
    return network


def blind_spot(lowered: Lowered) -> Problem | None:
    """A network that was made for rows can train on sequences, but nothing in it looks back along them."""
    network = lowered.network
    shapes = lowered.shapes
    if lowered.blocker or lowered.looped or any(node.layer.needs == "sequence" for node in network.nodes):
        return None
    wires = [wire for one in lowered.answers for wire in network.wires_into(one.node) if len(shapes[wire.source]) == 2]
    if not wires:
        return None
    words = "This network sees only the last step of each sequence. A Flatten, or a block for sequences, sees them all."
    return Problem(wires[0].target, words, {"Add a Flatten": inserting({wire: [Flatten()] for wire in wires})}, False)


def _targets(preparation: Preparation) -> list[str]:
    return [target.name for target in preparation.targets]


def _without_the_old_data(settings: Settings, preparation: Preparation) -> Settings:
    """Without those that name its classes, or that only pictures can have."""
    settings = settings.changed(decisions={})
    if isinstance(settings.class_weight, dict):
        settings = settings.changed(class_weight="equal")
    return settings if preparation.can_be_jittered else settings.changed(shift=0, rotation=0, flip="none")


def left_behind(project: Predecessor, runs: int, recipe: Recipe) -> list[str]:
    """The work that the new project will not have, in words."""
    old = catalogue.in_use(project.data, project.source)
    lost = []
    if project.model.has_learned:
        lost.append("its weights")
    if runs:
        lost.append(counted(runs, "run"))
    if project.source and not project.source.reference.is_shipped:
        lost.append(f'the link to "{project.source.reference.name}"')
    elif project.data and not project.source and not project.data.bundled:
        lost.append("your arrays")
    if project.source and project.source.reference.labels:
        lost.append("the labels that you gave")
    if project.data and project.data.original:
        lost.append("the examples that you added")
    if old and not set(old.points) <= set(recipe.points):
        lost.append("the points that you drew")
    return lost
