"""Which page each kind of block opens.

To give a block a page of its own, write a `BlockNumbers` that reads it and a `BlockPage` that draws it, and add a line
here. Often `FlowPage` can draw it, once its numbers say which `patch` each result comes from, and by what `working`.
"""

from typing import NamedTuple

from neurowire.explain.inside import (
    arranging,
    attention,
    convolution,
    curves,
    dropout,
    embedding,
    neurons,
    normalisation,
    pooling,
    recurrent,
)
from neurowire.explain.inside.block import BlockNumbers, Occasion
from neurowire.gui.inside.convolution_page import ConvolutionPage
from neurowire.gui.inside.curve_pages import ActivationPage, BinsPage
from neurowire.gui.inside.dropout_page import DropoutPage
from neurowire.gui.inside.field_page import FieldPage, has_a_field
from neurowire.gui.inside.flow_page import FlowPage, InputPage
from neurowire.gui.inside.language.arithmetic_page import ArithmeticPage
from neurowire.gui.inside.language.attention_page import AttentionPage
from neurowire.gui.inside.language.embedding_page import EmbeddingPage, PositionPage
from neurowire.gui.inside.neuron_page import NeuronPage
from neurowire.gui.inside.normalisation_page import NormalisationPage
from neurowire.gui.inside.page import BlockPage
from neurowire.gui.inside.pooling_page import PoolingPage
from neurowire.gui.inside.recurrent_page import RecurrentPage
from neurowire.network import layers
from neurowire.network.layer import Layer


class PageKind(NamedTuple):
    numbers: type[BlockNumbers]
    page: type[BlockPage]


def _each(kinds: list[type[Layer]], numbers: type[BlockNumbers], page: type[BlockPage]) -> dict[type[Layer], PageKind]:
    return dict.fromkeys(kinds, PageKind(numbers, page))


GENERAL = PageKind(BlockNumbers, FlowPage)
# fmt: off
PAGES: dict[type[Layer], PageKind] = {
    **_each([layers.Input, layers.Column], arranging.InputNumbers, InputPage),
    **_each([layers.Neuron, layers.Dense, layers.Output], neurons.NeuronNumbers, NeuronPage),
    **_each([layers.Words], neurons.WordNumbers, NeuronPage),
    **_each([layers.Conv2D, layers.Conv1D], convolution.ConvolutionNumbers, ConvolutionPage),
    **_each([layers.SeparableConv2D], convolution.SeparableNumbers, ConvolutionPage),
    **_each([layers.Conv2DTranspose], convolution.TransposedNumbers, FlowPage),
    **_each([layers.MaxPool2D, layers.MaxPool1D, layers.GlobalMaxPooling2D, layers.GlobalMaxPooling1D],
            pooling.MaxPoolingNumbers, PoolingPage),
    **_each([layers.AveragePooling2D, layers.AveragePooling1D, layers.GlobalAveragePooling2D,
             layers.GlobalAveragePooling1D], pooling.MeanPoolingNumbers, PoolingPage),
    **_each([layers.AdaptiveAveragePooling1D], pooling.OutlineNumbers, PoolingPage),
    **_each([layers.GlobalSharePooling1D], pooling.SharePoolingNumbers, PoolingPage),
    **_each([layers.SimpleRNN, layers.GRU, layers.LSTM], recurrent.RecurrentNumbers, RecurrentPage),
    **_each([layers.MultiHeadAttention], attention.AttentionNumbers, AttentionPage),
    **_each([layers.Embedding], embedding.EmbeddingNumbers, EmbeddingPage),
    **_each([layers.PositionEmbedding], embedding.PositionNumbers, PositionPage),
    **_each([layers.BatchNormalization], normalisation.BatchNormNumbers, NormalisationPage),
    **_each([layers.LayerNormalization], normalisation.LayerNormNumbers, NormalisationPage),
    **_each([layers.Rescaling], normalisation.RescalingNumbers, FlowPage),
    **_each([layers.Dropout], dropout.DropoutNumbers, DropoutPage),
    **_each([layers.Activation], curves.ActivationNumbers, ActivationPage),
    **_each([layers.Bins], curves.BinsNumbers, BinsPage),
    **_each([layers.Add], arranging.AddNumbers, FlowPage),
    **_each([layers.Concatenate], arranging.ConcatenateNumbers, FlowPage),
    **_each([layers.Flatten, layers.Reshape], arranging.ReshapeNumbers, FlowPage),
    **_each([layers.ZeroPadding2D, layers.ZeroPadding1D], arranging.PaddingNumbers, FlowPage),
    **_each([layers.UpSampling2D, layers.UpSampling1D], arranging.UpsamplingNumbers, FlowPage),
}
# fmt: on


def page_for(kind: type[Layer]) -> PageKind:
    """A layer that extends another may compute something else, so it is not given that one's page."""
    return PAGES.get(kind, GENERAL)


SECOND_PAGES = FieldPage, ArithmeticPage


def second_page_for(numbers: BlockNumbers) -> type[BlockPage] | None:
    """The one that a click on its map leads to, if any."""
    if isinstance(numbers, attention.AttentionNumbers):
        return ArithmeticPage
    return FieldPage if has_a_field(numbers) else None


def read_numbers(occasion: Occasion) -> BlockNumbers:
    """On the engine's thread: those that the block's page draws."""
    probe = occasion.probe
    return page_for(type(probe.model.network[probe.node].layer)).numbers(occasion)
