"""Time a training step of a small GPT beside PyTorch: `python dev.py bench gpt [recipe | others]`.

`recipe` is nanoGPT's for a CPU. Both predict the next token at every step, and take float32 AdamW steps with the
gradient clipped. PyTorch has one product for the queries, keys and values, its fused attention and its fused AdamW.
"""

import sys
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F
from workloads import race

import neurowire as nw
from neurowire.engine.tape import THREADS

STEPS = 10  # of training, in an epoch
RATE = 1e-3
DECAY = 0.1


@dataclass(frozen=True)
class Sizes:
    layers: int
    heads: int
    channels: int
    context: int
    batch: int
    tokens: int

    def ids(self):
        ids = np.random.default_rng(0).integers(self.tokens, size=(STEPS * self.batch, self.context + 1))
        ids[: self.tokens, -1] = np.arange(self.tokens)  # so that each is one of the classes
        return ids


SHAPES = {
    "recipe": [Sizes(4, 4, 128, 64, 12, 65)],
    "others": [
        Sizes(2, 4, 64, 32, 32, 65),
        Sizes(3, 6, 96, 100, 10, 80),
        Sizes(2, 8, 256, 128, 8, 65),
        Sizes(6, 2, 48, 20, 7, 30),
        Sizes(2, 4, 128, 256, 4, 40),
        Sizes(2, 3, 192, 48, 64, 500),
    ],
}


class Block(nn.Module):
    def __init__(self, heads, channels):
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(channels), nn.Linear(channels, 3 * channels))
        self.mix = nn.Linear(channels, channels)
        self.each_step = nn.Sequential(
            nn.LayerNorm(channels), nn.Linear(channels, 4 * channels), nn.GELU(), nn.Linear(4 * channels, channels)
        )

    def forward(self, x):
        q, k, v = (part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in self.project(x).chunk(3, dim=2))
        x = x + self.mix(F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2))
        return x + self.each_step(x)


def in_pytorch(sizes):
    ids = torch.tensor(sizes.ids())
    tokens = nn.Embedding(sizes.tokens, sizes.channels)
    positions = nn.Parameter(torch.zeros(sizes.context, sizes.channels))
    blocks = [Block(sizes.heads, sizes.channels) for _ in range(sizes.layers)]
    rest = nn.Sequential(*blocks, nn.LayerNorm(sizes.channels), nn.Linear(sizes.channels, sizes.tokens))
    weights = [tokens.weight, positions, *rest.parameters()]
    optimizer = torch.optim.AdamW(weights, RATE, weight_decay=DECAY, fused=True)

    def train(epochs):
        for _ in range(epochs):
            for rows in torch.randperm(len(ids)).view(-1, sizes.batch):
                optimizer.zero_grad()
                sums = rest(tokens(ids[rows, :-1]) + positions)
                F.cross_entropy(sums.flatten(0, 1), ids[rows, 1:].flatten()).backward()
                nn.utils.clip_grad_norm_(weights, 1)
                optimizer.step()

    return train


def in_neurowire(sizes):
    ids = sizes.ids()
    blocks = [nw.Transformer(sizes.heads, causal=True)] * sizes.layers
    hidden = [nw.Embedding(output_dim=sizes.channels), nw.PositionEmbedding(), *blocks, nw.LayerNormalization()]
    project = nw.Project.from_arrays(ids[:, :-1], ids[:, -1], hidden, 0, 0, nw.Output(every_step=True))
    settings = {"optimizer": "adamw", "learning_rate": RATE, "weight_decay": DECAY, "global_clipnorm": 1}
    return lambda epochs: project.train(epochs, batch_size=sizes.batch, **settings)


def main(names):
    torch.set_flush_denormal(True)
    torch.set_num_threads(THREADS)
    print(f"Times are ms a step, on {THREADS} of the cores.\n")
    print("| layers | heads | channels | steps | batch | tokens | Neurowire | PyTorch | × faster |")
    print("|" + "--:|" * 9)
    for sizes in (sizes for name in names or SHAPES for sizes in SHAPES[name]):
        times = race({"ours": in_neurowire(sizes), "torch": in_pytorch(sizes)}, turn_seconds=1)
        ours, theirs = (1e3 * seconds / STEPS for seconds in times.values())
        cells = [*vars(sizes).values(), f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.2f}"]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
