"""Time the pretrained models beside the `transformers` library: `python dev.py bench pretrained [--one-thread]`.

Each is given the same inputs, already prepared. It downloads the models if they are not in the cache. With
--one-thread it counts processor time, which a busy computer disturbs less.
"""

import os
import sys
import time

ONE_THREAD = "--one-thread" in sys.argv
if ONE_THREAD:
    os.environ["NUMBA_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

sys.path.pop(0)  # this folder, whose kernels.py would hide the package of that name from transformers

import numpy as np  # noqa: E402
import torch  # noqa: E402
import transformers  # noqa: E402

import neurowire as nw  # noqa: E402
from neurowire.data.published.models import DINOV2, GPT2, MINILM  # noqa: E402

TURNS = 3
clock = time.process_time if ONE_THREAD else time.perf_counter
random = np.random.default_rng(0)


def theirs(model, kind=transformers.AutoModel):
    return kind.from_pretrained(model.repository, revision=model.revision, use_kernels=False).eval()


def predicting(x, block):
    """With an Output of one neuron after the block, whose work is too little to count."""
    model = nw.Project.from_arrays(x, np.arange(len(x)) % 2, [block], validation=0, test=0).model
    return lambda rows: model.predict(model.preparation.checked(rows))


def pictures():
    x = random.integers(0, 256, (16, 168, 168, 3), np.uint8)
    ours = predicting(x, nw.DINOv2())
    rival = theirs(DINOV2)
    pixels = torch.tensor(x / 255, dtype=torch.float32).permute(0, 3, 1, 2).contiguous()
    yield "DINOv2, one picture of 168 × 168", lambda: ours(x[:1]), lambda: rival(pixels[:1])
    yield "DINOv2, 16 pictures", lambda: ours(x), lambda: rival(pixels)


def sentences():
    rival = theirs(MINILM)
    for name, lengths in ("32 tokens", np.full(64, 32)), ("8 to 64 tokens", random.integers(8, 65, 64)):
        texts = [random.integers(1_000, 30_000, length) for length in lengths]
        ours = predicting(texts, nw.MiniLM())
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(text) for text in texts], batch_first=True)
        yield f"MiniLM, 64 texts of {name}", lambda f=ours, x=texts: f(x), lambda ids=ids: rival(ids, ids > 0)
        if lengths.min() == lengths.max():
            yield f"MiniLM, one text of {name}", lambda f=ours, x=texts: f(x[:1]), lambda ids=ids: rival(ids[:1])


def writing():
    project = nw.Project.from_example("gpt2", download=True)
    rival = theirs(GPT2, transformers.AutoModelForCausalLM)
    sentence = "The nurse told the patient that the results had come back, and "
    for repeats, length in (1, 32), (15, 1):
        prompt = sentence * repeats
        ids = torch.tensor([project.model.preparation.prompt_ids(prompt)])
        yield (
            f"DistilGPT2, reading {ids.shape[1]} tokens and writing {length}",
            lambda prompt=prompt, length=length: project.generate(prompt, length, temperature=0),
            lambda ids=ids, length=length: rival.generate(ids, min_new_tokens=length, max_new_tokens=length),
        )


def seconds(job):
    started = clock()
    job()
    return clock() - started


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_grad_enabled(False)
    print("| workload | Neurowire, ms | transformers, ms | × |\n|---|--:|--:|--:|")
    for workloads in pictures, sentences, writing:
        for name, *jobs in workloads():
            ours, rival = np.min([[seconds(job) for job in jobs] for _ in range(TURNS)], axis=0)
            print(f"| {name} | {1e3 * ours:,.0f} | {1e3 * rival:,.0f} | {rival / ours:.2f} |", flush=True)
