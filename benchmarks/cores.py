"""Estimate the speed on more cores than this computer has: `python dev.py bench cores [NAME...] [--kernels]`.

Each job is recorded as it would be for so many threads, and each task of its tapes is timed on one thread. The tasks
are then dealt out to imaginary cores by the replay loop's own rule. All the time outside the replays counts as serial.
The last column is a real run on two cores, to compare with the first. It means nothing on a busy computer.

With --kernels it lists, for eight threads, the time in instructions that are not divided.
"""

import contextlib
import functools
import heapq
import os
import sys
import time
from collections import Counter
from unittest import mock

os.environ["NUMBA_NUM_THREADS"] = "2"
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from workloads import WORKLOADS

import neurowire as nw
from neurowire.engine import tape as tapes
from neurowire.engine.tape import Tape
from neurowire.model.forward import Forward
from neurowire.model.generation import TextWriter
from neurowire.project import pretrained
from neurowire.training import loop

# Seconds. Each is on the slow side of what it takes between the cores of one processor.
CLAIM = 0.3e-6  # to claim a task and count it as finished
BARRIER = 1e-6  # from the last task that another waits for, or the last of a phase, until the other cores know
SUBMIT = 10e-6  # of Python, for each thread that a replay calls on
WAKE = 60e-6  # until that thread has begun
SLICE_GAIN = 5  # the most that the steps in a slice of training are taken to be multiplied by
TURNS = 4
MACHINES = {"2": [1] * 2, "4": [1] * 4, "8": [1] * 8, "16": [1] * 16, "4 + 4 slow": [1] * 4 + [0.5] * 4}
random = np.random.default_rng(0)

# Each workload gives a function that makes a job with new tapes.


def training(project, steps, **settings):
    project.settings = project.settings.changed(epochs=1000, **settings)

    def new_job():
        project.learner.use_state(project.learner.state)
        trainer = project.trainer
        trainer.begin()

        def job():
            end = trainer.state.progress.steps + steps
            while (left := end - trainer.state.progress.steps) > 0:
                trainer.advance(left)

        return job

    return new_job


def named(name, steps):
    workload = WORKLOADS[name]
    return training(workload.project(*workload.data()), steps, batch_size=workload.batch, learning_rate=1e-3)


def two_classes(x, hidden):
    return nw.Project.from_arrays(x, np.arange(len(x)) % 2, hidden, validation=0, test=0)


def predicting(x, hidden, rows=None):
    """This is also how frozen layers are computed."""
    model = two_classes(x, hidden).model
    arrays = model.preparation.for_the_engine(model.preparation.checked(x[:rows]))
    return lambda: functools.partial(Forward([model.lowered.answers[0].value], model.weights), arrays)


def gpt2(prompt_repeats, length):
    model = nw.Project.from_example("gpt2", download=True).model
    ids = (
        model.preparation.prompt_ids("The nurse told the patient that the results had come back, and ") * prompt_repeats
    )

    def new_job():
        (stepper,) = TextWriter(model)._steppers

        def job():
            stepper.forget()
            text = list(ids)
            for _ in range(length):
                text.append(int(stepper(text).argmax()))

        return job

    return new_job


def pictures(count, side):
    return random.integers(0, 256, (count, side, side, 3), np.uint8)


JOBS = {
    "cnn": lambda: named("cnn", 20),
    "mnist-deep": lambda: training(nw.Project.from_example("mnist-deep"), 10),
    "shakespeare": lambda: training(nw.Project.from_example("shakespeare"), 20),
    "lenet": lambda: named("lenet", 40),
    "mlp": lambda: named("mlp", 200),
    "lstm": lambda: named("lstm", 40),
    "dense-2048": lambda: training(
        two_classes(random.normal(size=(2000, 100)), [nw.Dense(2048)] * 3), 3, learning_rate=1e-5
    ),
    "cnn-predicting": lambda: predicting(WORKLOADS["cnn"].data(2000)[0], WORKLOADS["cnn"].hidden),
    "ResNet-18": lambda: predicting(pictures(18, 128), [nw.Pretrained()]),
    "DINOv2": lambda: predicting(pictures(2, 168), [nw.DINOv2()]),
    "MiniLM": lambda: predicting(list(random.integers(1_000, 30_000, (64, 32))), [nw.MiniLM()]),
    "gpt2-reading": lambda: gpt2(10, 1),
    "gpt2-writing": lambda: gpt2(1, 12),
}


@contextlib.contextmanager
def recorded_for(threads):
    """A slice of training is 25 ms, so on more cores it holds more steps. Here they take longer."""
    slice_seconds = loop.SLICE * min(threads, SLICE_GAIN)
    with mock.patch.object(tapes, "THREADS", threads), mock.patch.object(loop, "SLICE", slice_seconds):
        yield


def seconds_of(job, clock=time.thread_time):
    started = clock()
    job()
    return clock() - started


def replays_of(job):
    """The seconds outside its replays, and each replay's tape and steps. This thread does all the work."""
    turns = []

    def logged(tape, steps):
        inside = seconds_of(lambda: tape._take_steps(1, steps))
        replays.append((tape, steps, inside))
        return steps

    with mock.patch.object(Tape, "replay", logged):
        for _ in range(1 + TURNS):  # the first records the tapes
            replays = []
            seconds = seconds_of(job)
            turns.append((seconds - sum(inside for *_, inside in replays), replays))
    serial, replays = min(turns[1:], key=lambda turn: turn[0])
    return serial, [(tape, steps) for tape, steps, _ in replays]


def seconds_of_each(runs):
    """Of instructions. They take turns in their real order, so that the cache is much as it would be."""
    each = [functools.partial(Tape([[run]]).replay, 1) for run in [[], [], *runs]]
    _, overhead, *times = np.min([[seconds_of(replay) for replay in each] for _ in range(TURNS)], axis=0)
    return np.maximum(0, np.array(times) - overhead).tolist()


def timed_tasks(tape):
    """By phase and piece, each task's seconds and how many it comes after."""
    times = iter(seconds_of_each([task.instructions for phase in tape.tasks for piece in phase for task in piece]))
    return [[[(next(times), task.after) for task in piece] for piece in phase] for phase in tape.tasks]


def phase_seconds(pieces, speeds):
    """Whenever a core is free it takes a task that is ready: of its own pieces if it can, and else of any other."""
    count = len(pieces)
    threads = len(speeds)
    ends = [[] for _ in pieces]  # of the tasks that have been claimed
    free = [(0.0, thread) for thread in range(threads)]
    while free:
        now, thread = heapq.heappop(free)
        mine = thread * count // threads
        own = max(1, (thread + 1) * count // threads - mine)
        ready_at = []
        for tried in range(count):
            piece = mine + tried if tried < own else mine + own - 1 - tried
            claimed = ends[piece]
            if len(claimed) == len(pieces[piece]):
                continue
            seconds, after = pieces[piece][len(claimed)]
            ready = max(claimed[max(0, after - 2 * threads) : after]) + BARRIER if after else 0
            if ready <= now:
                claimed.append(now + CLAIM + seconds / speeds[thread])
                heapq.heappush(free, (claimed[-1], thread))
                break
            ready_at.append(ready)
        else:
            if ready_at:
                heapq.heappush(free, (min(ready_at), thread))
    return max(map(max, ends)) + (BARRIER if threads > 1 else 0)


def estimate(new_job, machines):
    """The job's seconds on each of some machines, which list their cores' speeds. It is recorded for the first."""
    with recorded_for(len(machines[0])):
        serial, replays = replays_of(new_job())
    timed = {tape: timed_tasks(tape) for tape in {tape for tape, _ in replays}}
    for speeds in machines:
        # The system puts the first threads on the fast cores, but which piece each gets is chance.
        mixed = {tape: random.permutation(speeds[: tape.threads]) for tape in timed}
        step = {tape: sum(phase_seconds(phase, mixed[tape]) for phase in phases) for tape, phases in timed.items()}
        waking = sum(WAKE + SUBMIT * (tape.threads - 1) for tape, _ in replays if tape.threads > 1)
        yield serial + waking + sum(steps * step[tape] for tape, steps in replays)


def real_seconds(new_job, threads):
    with recorded_for(threads):
        job = new_job()
        return min(seconds_of(job, time.perf_counter) for _ in range(2 * TURNS))


def row(new_job):
    (alone,) = estimate(new_job, [[1]])
    gains = {}
    for count in sorted({len(speeds) for speeds in MACHINES.values()}):
        alike = {name: speeds for name, speeds in MACHINES.items() if len(speeds) == count}
        *times, in_turn = estimate(new_job, [*alike.values(), [1]])
        # By chance the tasks may take less in all than the undivided job did, which is no gain from the cores.
        gains |= {name: min(alone, in_turn) / seconds for name, seconds in zip(alike, times, strict=True)}
    real = real_seconds(new_job, 1) / real_seconds(new_job, 2)
    return [f"{1e3 * alone:.0f}", *(f"{gains[name]:.1f}" for name in MACHINES), f"{real:.1f}"]


def undivided(new_job):
    with recorded_for(8):
        serial, replays = replays_of(new_job())
    spent = Counter({"Python": serial})
    for tape in {tape for tape, _ in replays}:
        steps = sum(count for one, count in replays if one is tape)
        runs = []
        for piece in (piece for phase in tape.tasks for piece in phase):
            sharing = Counter(task.after for task in piece)
            runs += [(one, sharing[task.after] > 1) for task in piece for one in task.instructions]
        for (one, is_part), seconds in zip(runs, seconds_of_each([[one] for one, _ in runs]), strict=True):
            spent["divided" if is_part else one.kernel.function.__name__] += steps * seconds
    return [f"{name} {seconds / spent.total():.1%}" for name, seconds in spent.most_common(8)]


if __name__ == "__main__":
    names = [name for name in sys.argv[1:] if name != "--kernels"] or JOBS
    lists_kernels = "--kernels" in sys.argv
    if not lists_kernels:
        print(f"| job | ms on one core | {' | '.join(MACHINES)} | 2, really |\n|---|" + "--:|" * (len(MACHINES) + 2))
    for name in names:
        with pretrained.allowing(None, download=True):
            cells = (undivided if lists_kernels else row)(JOBS[name]())
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
