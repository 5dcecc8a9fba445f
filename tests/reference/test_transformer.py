"""The Transformer group, beside PyTorch's own encoder layer."""

import numpy as np
import pytest
import torch

import neurowire as nw


@pytest.mark.parametrize(("norm_first", "causal", "activation"), [(True, True, "gelu"), (False, False, "relu")])
def test_it_is_pytorchs_encoder_layer_also_with_padding(norm_first, causal, activation):
    torch.manual_seed(0)
    theirs = torch.nn.TransformerEncoderLayer(12, 3, 20, 0, activation, batch_first=True, norm_first=norm_first)
    state = {name: torch.nn.init.normal_(array, std=0.4).numpy() for name, array in theirs.state_dict().items()}
    texts = [np.random.default_rng(0).integers(9, size=length) for length in (40, 3, 33, 17)]
    block = nw.Transformer(3, 20, causal, norm_first=norm_first, activation=activation)
    project = nw.Project.from_arrays(texts, [0, 1, 0, 1], [nw.Embedding(output_dim=12), block], 0, 0)

    weights = {}
    for place, part in enumerate(("query", "key", "value")):
        weights[f"attention.{part}_kernel"] = np.split(state["self_attn.in_proj_weight"], 3)[place].T
        weights[f"attention.{part}_bias"] = np.split(state["self_attn.in_proj_bias"], 3)[place]
    for ours, name in {"attention.output_": "self_attn.out_proj", "dense 1.": "linear1", "dense 2.": "linear2"}.items():
        weights |= {f"{ours}kernel": state[f"{name}.weight"].T, f"{ours}bias": state[f"{name}.bias"]}
    for half in (1, 2):
        weights |= {f"norm {half}.gamma": state[f"norm{half}.weight"], f"norm {half}.beta": state[f"norm{half}.bias"]}
    project.set_weights({f"Transformer {name}": array for name, array in weights.items()})

    table = torch.tensor(project.get_weights()["Embedding.embeddings"])
    results = project.model.probe.look_inside(project.data.x)[project.network.ends("Transformer")[1]]
    for text, result in zip(texts, results, strict=True):
        mask = torch.nn.Transformer.generate_square_subsequent_mask(len(text)) if causal else None
        np.testing.assert_allclose(result[: len(text)], theirs(table[text], mask).detach(), atol=1e-4)
