from pydantic import Field

from neurowire.data.features import FreeText
from neurowire.data.kinds.text_rows import lengths_of_tokens, terms_of, tokens_of
from neurowire.engine.ops.sources import Source
from neurowire.engine.ops.word_sums import LENGTH, WordSums
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import TRAINABLE, Layer
from neurowire.network.layers.embedding import LANGUAGE
from neurowire.wording import counted

_FANS = 400 * LENGTH**2, 1  # with which its sums start at about 0.05


class Words(Layer):
    """Reads a column of free text. Each of its neurons has a weight for every common word, pair of words and piece of
    a word, and adds up the weights of those that the text has. Rarer ones count for more.
    """

    title = "Words"
    group = LANGUAGE
    rank = 34
    takes_wires = False
    width_option = "units"

    text: str = Field("", title="Column", description="Which column of text. Empty means the first.")
    units: int = Field(16, ge=1, le=4_096, title="Neurons", description="How many sums it makes of each text.")
    penalty: float = Field(
        0,
        ge=0,
        le=1e6,
        description="Pulls each word's weights towards 0, so that it does not learn the training texts by heart.",
    )
    trainable: bool = TRAINABLE

    def summary(self, net: Builder) -> str:
        found = net.preparation.find_text(self.text)
        if not found:
            return "No text"
        return f"{counted(len(found[1].terms.spellings), 'term')}, {counted(self.units, 'neuron')}"

    def build(self, net: Builder) -> Value:
        column, text = _text_column(net, self.text)
        rarities = text.terms.rarity_array
        table = net.weight("kernel", (len(rarities), self.units), "lecun_uniform", _FANS)
        bias = net.weight("bias", (self.units,))
        decay = self.penalty * LENGTH**2 / net.preparation.rows
        return WordSums(Source(terms_of(column), (text.terms.slots,)), rarities, table, bias, decay)


class TextTokens(Layer):
    """Cuts a column of free text into the words and pieces of words that the pretrained MiniLM knows, and gives the
    number of each.
    """

    title = "Tokens"
    group = ""
    rank = 34
    takes_wires = False

    text: str = Field("", title="Column", description="Which column of text. Empty means the first.")

    def summary(self, net: Builder) -> str:
        found = net.preparation.find_text(self.text)
        return f"Up to {found[1].tokens.steps} of each text" if found and found[1].tokens else "No tokens"

    def build(self, net: Builder) -> Value:
        column, text = _text_column(net, self.text)
        if not text.tokens:
            raise net.problem(f'"{net.name}" needs data that was brought in for a pretrained model.')
        net.length = Source(lengths_of_tokens(column), (1,))
        return Source(tokens_of(column), (text.tokens.steps, 1))


def _text_column(net: Builder, name: str) -> tuple[int, FreeText]:
    """For a block that reads one. No name means the first."""
    if found := net.preparation.find_text(name):
        return found
    if not net.preparation.texts:
        raise net.problem(f'"{net.name}" reads a table’s column of free text, and this data uses none.')
    fixes = {f'Read "{text.name}"': {"text": text.name} for text in net.preparation.texts.values()}
    raise net.problem(f'The data has no column of text called "{name}".', fixes)
