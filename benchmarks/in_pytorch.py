"""A workload in PyTorch, at its best: data ready as tensors, channels-last, fused Adam, denormals flushed."""

import torch
from torch import nn
from workloads import as_floats

import neurowire as nw

torch.set_flush_denormal(True)


class LastStep(nn.Module):
    def __init__(self, recurrent):
        super().__init__()
        self.recurrent = recurrent

    def forward(self, x):
        return self.recurrent(x)[0][:, -1]


class Residual(nn.Module):
    def __init__(self, filters):
        super().__init__()
        halves = [(nn.Conv2d(filters, filters, 3, padding=1), nn.BatchNorm2d(filters, 1e-3)) for _ in range(2)]
        self.body = nn.Sequential(*halves[0], nn.ReLU(inplace=True), *halves[1])

    def forward(self, x):
        return self.body(x).add_(x).relu_()


def model_of(workload):
    """It takes pictures as (rows, channels, height, width)."""
    layers = []
    for layer in workload.hidden:
        if isinstance(layer, nw.Conv2D):
            padding = layer.kernel_size // 2 if layer.padding == "same" else 0
            layers += [nn.LazyConv2d(layer.filters, layer.kernel_size, padding=padding), nn.ReLU(inplace=True)]
        elif isinstance(layer, nw.MaxPool2D):
            layers.insert(-1, nn.MaxPool2d(layer.pool_size))  # before the ReLU, as Neurowire does
        elif isinstance(layer, nw.Dense):
            layers += [nn.Flatten(), nn.LazyLinear(layer.units), nn.ReLU(inplace=True)]
        elif isinstance(layer, nw.LSTM | nw.GRU):
            layers.append(LastStep(getattr(nn, type(layer).__name__)(workload.shape[1], layer.units, batch_first=True)))
        elif isinstance(layer, nw.Residual):
            layers.append(Residual(layer.filters))
        else:
            layers.append(
                nn.LazyBatchNorm2d(1e-3) if isinstance(layer, nw.BatchNormalization) else nn.AdaptiveAvgPool2d(1)
            )
    model = nn.Sequential(*layers, nn.Flatten(), nn.LazyLinear(workload.classes))
    model(channels_first(torch.zeros(2, *workload.shape)))
    return model.to(memory_format=torch.channels_last)


def channels_first(x):
    return x.permute(0, 3, 1, 2) if x.ndim == 4 else x


def training(workload, x, y, compiled):
    model, inputs, labels = model_of(workload), torch.tensor(as_floats(x)), torch.tensor(y)
    optimizer = torch.optim.Adam(model.parameters(), 1e-3, fused=True)

    def loss(rows):
        return nn.functional.cross_entropy(
            model(channels_first(inputs.index_select(0, rows))), labels.index_select(0, rows)
        )

    if compiled:
        torch.compiler.reset()
        loss = torch.compile(loss, dynamic=False)

    def train(epochs):
        for _ in range(epochs):
            for rows in torch.randperm(len(x)).view(-1, workload.batch):
                optimizer.zero_grad()
                loss(rows).backward()
                optimizer.step()

    return train
