"""A published language model as a project. It comes trained, with its own tokens and with no text."""

import contextlib
from pathlib import Path

from neurowire.data.kinds.text import RunningText, passage_count
from neurowire.data.preparation import Preparation
from neurowire.data.published.models import MODELS
from neurowire.data.published.tokenizer import PublishedTokenizer
from neurowire.data.review import Review
from neurowire.data.text import review as text_review
from neurowire.data.text.tokens import WordPieces
from neurowire.errors import DataError
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.model.weight_store import WeightStore
from neurowire.network import edits
from neurowire.network.graph import Network
from neurowire.project import pretrained
from neurowire.project.examples import Example

_ENOUGH_TEXT = 200_000  # characters, for the passages of any window
_SHORTEST_WINDOW = 8


def of_an_example(example: Example, network: Network) -> Model:
    """Each block starts from the published weights that have its name. The Output shares the Embedding's."""
    published = MODELS[example.pretrained]
    tokens = WordPieces(tokenizer=PublishedTokenizer.of(published))
    preparation = _fixed(RunningText.of(tokens, example.context))
    nodes = tuple(
        node.changed(origin=published.prefix + node.name) if node.layer.can_freeze and node.layer.gives_wires else node
        for node in network.nodes
    )
    network = edits.tidy(network.changed(nodes=nodes), preparation)
    store = WeightStore(has_learned=True)
    pretrained.supply(store, network)
    model = Model(network, preparation, Settings(**example.settings), store)
    if model.keeper.unlike_its_origin():
        raise DataError(f"That tokenizer has {tokens.count:,} tokens, so it is not {published.title}’s.")
    return model


def is_pretrained(model: Model) -> bool:
    return isinstance(model.preparation, RunningText) and model.preparation.is_fixed


def window_for(model: Model, file: Path) -> int:
    """As much as the model sees now, unless the text is too short to be cut into passages of that length."""
    from neurowire.data.text.reading import read_text  # Arrow takes a while to import

    assert isinstance(model.preparation, RunningText)
    window = model.preparation.context
    with contextlib.suppress(DataError):  # which the data check will report
        tokens = len(model.preparation.tokens.encode(read_text(file, None)[0][:_ENOUGH_TEXT]))
        while window > _SHORTEST_WINDOW and passage_count(tokens, window) < text_review.FEWEST_PASSAGES:
            window //= 2
    return window


def in_its_tokens(model: Model, checked: Review) -> Review:
    """The data check of a text, again with the tokens that the model knows."""
    assert isinstance(model.preparation, RunningText)
    if not isinstance(checked, text_review.TextReview):
        raise DataError("it is not plain text, which is what a language model reads.")
    most = min((one.most_tokens for one in pretrained.models_in(model.network) if one.most_tokens), default=None)
    if most and checked.preparation.context > most:
        raise DataError(f"this model can see at most {most:,} tokens at a time. Choose a shorter --window.")
    return text_review.review(checked.text, checked.choices, model.preparation.tokens)


def for_a_text(model: Model, preparation: Preparation) -> Model:
    """With the weights that it has now."""
    return Model(model.network, _fixed(preparation), model.settings, model.keeper.stored())


def _fixed(preparation: Preparation) -> Preparation:
    return preparation.model_copy(update={"is_fixed": True})
