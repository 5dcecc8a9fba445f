"""One declaration for each kind of block."""

from neurowire.network.layers.convolution import Conv2D
from neurowire.network.layers.dense import Dense, Neuron
from neurowire.network.layers.dropout import Dropout
from neurowire.network.layers.input import Column, Input
from neurowire.network.layers.output import Output
from neurowire.network.layers.pooling import MaxPool2D

__all__ = ["Column", "Conv2D", "Dense", "Dropout", "Input", "MaxPool2D", "Neuron", "Output"]
