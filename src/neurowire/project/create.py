"""What a new project holds: from an example, from the user's data, or from a network that is given data."""

import dataclasses
import os
from pathlib import Path

from pydantic import TypeAdapter

from neurowire.data.builtin.bundled import BUNDLED
from neurowire.data.choices import Choices, choices_from
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import SavedPreparation, TextRows, fit_arrays
from neurowire.data.preparation import Preparation
from neurowire.data.published import finding
from neurowire.data.published.tokenizer import reusing
from neurowire.data.review import Review
from neurowire.errors import SettingError, reading
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.model.weight_store import WeightStore
from neurowire.network import edits
from neurowire.network.graph import Network
from neurowire.network.layer import declared_layer
from neurowire.project import defaults, examples, pretrained, transfer
from neurowire.project.defaults import measuring
from neurowire.project.defaults.suggestion import Suggestion
from neurowire.project.file import sources
from neurowire.project.file.nwire import Contents
from neurowire.project.file.sources import DataSource
from neurowire.project.pretrained import language_model
from neurowire.project.roles import MissingData, Predecessor
from neurowire.training.state import TrainingState

UNTITLED = "Untitled"


def review(file: Path, asked: Choices) -> Review:
    from neurowire.project.drafts import review_file  # Arrow takes a while to import

    return review_file(file, asked)


def of_a_model(title: str, model: Model, data: Dataset | None, source: DataSource | None = None) -> Contents:
    return Contents(title, TrainingState.afresh(model), data, source)


def untrained(
    title: str,
    data: Dataset | None,
    preparation: Preparation,
    design: Suggestion,
    source: DataSource | None = None,
) -> Contents:
    store = WeightStore(origins=design.origins)
    with pretrained.allowing(None, download=True):
        pretrained.supply(store, design.network)
    return of_a_model(title, Model(design.network, preparation, design.settings, store), data, source)


def read_for(example: examples.Example, file: Path) -> tuple[DataSource, Dataset, Preparation]:
    checked = review(file, choices_from(**example.options))
    with reading(file):
        return DataSource.of(checked, file.name, file, is_shipped=not example.download, **example.words)


def network_of(example: examples.Example) -> Network:
    network = Network()
    for block, options in example.blocks.items():
        network = edits.add(network, declared_layer(options), block)
    for start, end in example.wires():
        network = edits.connect(network, start, end)
    return network


def of_a_recipe(example: examples.Example, file: Path | None, download: bool) -> Contents:
    if example.pretrained:
        if file:
            raise SettingError(
                f"Make {example.name} first, and then give it a text: `neurowire train PROJECT --data PATH`."
            )
        return of_a_model(example.title, language_model.of_an_example(example, network_of(example)), None)
    if finding.present_supply().chosen:
        raise SettingError(f"The example {example.name} takes no pretrained weights.")
    source = data = None
    if file and not example.download:
        raise SettingError(f"The example {example.name} has its own data.")
    if example.download:
        file = file or example.download.kept() or (example.download.fetch() if download else None)
    if example.data in BUNDLED:
        preparation = fit_arrays(data := BUNDLED[example.data]())
    elif example.download and not file:
        preparation = TypeAdapter(SavedPreparation).validate_python(example.expects)
    else:
        source, data, preparation = read_for(example, file or sources.shipped(example.data))
    design = Suggestion(edits.tidy(network_of(example), preparation), Settings(**example.settings))
    contents = untrained(example.title, data, preparation, design, source)
    return contents if data else dataclasses.replace(contents, wanted_example=example.name)


def of_a_review(
    checked: Review, name: str, file: Path | None, like: Predecessor | None, weights: Path | None
) -> Contents:
    """Asking for a pretrained model agrees to its download. Having been sent a project that uses one does not."""
    old = like and like.source and like.source.reference
    is_newly_asked = checked.choices.pretrained and not (old and _start_of(old.choices) == _start_of(checked.choices))
    before = like and like.model.preparation
    tokenizer = before.tokenizer if isinstance(before, TextRows) else None
    with pretrained.allowing(weights, download=is_newly_asked), reusing(tokenizer):
        return _of_a_review(checked, name, file, like)


def _start_of(choices: Choices) -> str | None:
    """Equal for choices that start from the same pretrained model, or from none."""
    return choices.pretrained_model if choices.pretrained else None


def _of_a_review(checked: Review, name: str, file: Path | None, like: Predecessor | None) -> Contents:
    name = name.encode(errors="replace").decode()  # a file's name need not be valid text
    old = like and like.source and like.source.reference
    about = (
        {"is_shipped": True, "about": old.about, "noun": old.noun}
        if old and old.is_shipped and file == sources.shipped(old.name)
        else {}
    )
    if like and language_model.is_pretrained(like.model):
        source, data, preparation = DataSource.of(language_model.in_its_tokens(like.model, checked), name, file)
        return of_a_model(like.title, language_model.for_a_text(like.model, preparation), data, source)
    source, data, preparation = DataSource.of(checked, name, file, **about)
    if like and like.source and (file, len(source.parts)) == (like.source.file, len(like.source.parts)):
        source = source.with_supplements_of(like.source)  # it is the same rows, used in another way
    if like and (like.awaits_data or like.model.preparation.is_fixed):
        return _adapted(like, data, preparation, source)
    design = defaults.for_data(data, preparation, checked.choices)
    choices = checked.choices
    if (
        like
        and old
        and like.model.preparation.outline == preparation.outline
        and _start_of(old.choices) == _start_of(choices)
    ):
        weighting = (design if choices.balanced != old.choices.balanced else like).settings.class_weight
        kept = Suggestion(like.network, like.settings.changed(class_weight=weighting), like.model.origins)
        design = measuring.measured_again(kept, data, preparation)
    return untrained(like.title if like else name.partition(".")[0] or name, data, preparation, design, source)


def choices_for(project: Predecessor, file: Path, asked: Choices) -> Choices:
    """Those that make a file suit a network that has been waiting for data."""
    from neurowire.data.pictures.files import holds_pictures

    shape = project.model.preparation.shape
    if language_model.is_pretrained(project.model):
        return asked.changed(read_as="text", window=asked.window or language_model.window_for(project.model, file))
    if project.wanted_example:
        asked = asked.changed(**examples.example(project.wanted_example).options)
    if "height" in project.model.preparation.axes and holds_pictures(file):
        return asked.changed(size=shape[:2], colour=shape[2] == 3)
    return asked.changed(channels_first=shape[-1] * project.model.preparation.channels_first)


def given_data(project: Predecessor, given: str | os.PathLike[str], asked: Choices) -> Contents:
    if not (file := Path(given)).exists() and str(given).lower() == "mnist":
        if asked.given_shares:
            raise SettingError(
                "The built-in MNIST keeps its own split. To choose the shares, give a file of its pictures."
            )
        return _adapted(project, data := BUNDLED["mnist"](), fit_arrays(data), None)
    checked = review(file, choices_for(project, file, asked))
    with reading(file):
        return of_a_review(checked, file.resolve().name, file, project, None)


def _adapted(project: Predecessor, data: Dataset, preparation: Preparation, source: DataSource | None) -> Contents:
    if project.wanted_example:
        return untrained(project.title, data, preparation, Suggestion(project.network, project.settings), source)
    return of_a_model(project.title, transfer.to_data(project.model, data, preparation), data, source)


def why_no_data(project: MissingData, verb: str) -> str:
    if project.awaits_data:
        how = "Give it some with `neurowire train PROJECT --data PATH`"
        if download := project.wanted_example and examples.example(project.wanted_example).download:
            how = f"{download.offer} Add --download to fetch it, or --data FILE if you have it"
        return f"This project has no data yet, so it cannot {verb}. {how}."
    if project.data_trouble:
        has_changed = isinstance(project.data_trouble, sources.Changed)
        update = " If it has new rows, use Data ▸ Update with new rows, or `neurowire update`." if has_changed else ""
        return (
            f"{project.data_trouble} The project can predict, but not {verb}. To say where the data is, use "
            f"Data ▸ Find the data, `neurowire train PROJECT --data PATH`, or find_data(path).{update}"
        )
    return (
        f"This project was saved without its data, so it can predict but not {verb} by itself. "
        "Save it with include_data=True to keep the rows in it."
    )
