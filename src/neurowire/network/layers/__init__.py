"""One declaration for each kind of block.

Every file in this folder is imported, which registers its layers, so a new one needs no line here. The names below are
for editors and type checkers, which do not run the code.
"""

import importlib
import pkgutil

from neurowire.network.layers.activation import Activation
from neurowire.network.layers.attention import MultiHeadAttention, Transformer
from neurowire.network.layers.bins import Bins
from neurowire.network.layers.convolution import Conv1D, Conv2D, Conv2DTranspose, DepthwiseConv2D, SeparableConv2D
from neurowire.network.layers.dense import Dense, Neuron
from neurowire.network.layers.dropout import Dropout
from neurowire.network.layers.embedding import Embedding, PositionEmbedding
from neurowire.network.layers.input import Column, Input
from neurowire.network.layers.merging import Add, Concatenate
from neurowire.network.layers.normalization import BatchNormalization, LayerNormalization, Rescaling
from neurowire.network.layers.output import Output
from neurowire.network.layers.padding import Cropping1D, Cropping2D, ZeroPadding1D, ZeroPadding2D
from neurowire.network.layers.pooling import (
    AdaptiveAveragePooling1D,
    AveragePooling1D,
    AveragePooling2D,
    GlobalAveragePooling1D,
    GlobalAveragePooling2D,
    GlobalMaxPooling1D,
    GlobalMaxPooling2D,
    GlobalSharePooling1D,
    MaxPool1D,
    MaxPool2D,
    UpSampling1D,
    UpSampling2D,
)
from neurowire.network.layers.pretrained import DINOv2, MiniLM, Pretrained
from neurowire.network.layers.recurrent import GRU, LSTM, SimpleRNN
from neurowire.network.layers.reshaping import Flatten, Reshape
from neurowire.network.layers.residual import Residual
from neurowire.network.layers.words import TextTokens, Words

__all__ = [
    "GRU",
    "LSTM",
    "Activation",
    "AdaptiveAveragePooling1D",
    "Add",
    "AveragePooling1D",
    "AveragePooling2D",
    "BatchNormalization",
    "Bins",
    "Column",
    "Concatenate",
    "Conv1D",
    "Conv2D",
    "Conv2DTranspose",
    "Cropping1D",
    "Cropping2D",
    "DINOv2",
    "Dense",
    "DepthwiseConv2D",
    "Dropout",
    "Embedding",
    "Flatten",
    "GlobalAveragePooling1D",
    "GlobalAveragePooling2D",
    "GlobalMaxPooling1D",
    "GlobalMaxPooling2D",
    "GlobalSharePooling1D",
    "Input",
    "LayerNormalization",
    "MaxPool1D",
    "MaxPool2D",
    "MiniLM",
    "MultiHeadAttention",
    "Neuron",
    "Output",
    "PositionEmbedding",
    "Pretrained",
    "Rescaling",
    "Reshape",
    "Residual",
    "SeparableConv2D",
    "SimpleRNN",
    "TextTokens",
    "Transformer",
    "UpSampling1D",
    "UpSampling2D",
    "Words",
    "ZeroPadding1D",
    "ZeroPadding2D",
]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
