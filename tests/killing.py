"""Kills a process that is saving and autosaving, at random moments, and opens whatever it leaves."""

import multiprocessing
import random
import time

import numpy as np

import neurowire as nw
from neurowire.project import autosave


def _save_for_ever(path, ready):
    project, kept = nw.Project.open(path), autosave.Autosave()
    while True:
        for save in (lambda: kept.write(project), lambda: project.save(path)):
            # Every weight holds the same number, so a file that mixes two saves shows it.
            project.set_weights({name: weights + 1 for name, weights in project.get_weights().items()})
            save()
        ready.send(None)


def kill(folder, times, seed=0):
    """Gives how many kills fell in the middle of a write, and how many left an autosave to recover."""
    x = np.random.default_rng(0).normal(size=(50, 300))
    project, path = nw.Project.from_arrays(x, x[:, 0], [nw.Dense(512)]), folder / "work.nwire"
    project.set_weights({name: 0 * weights for name, weights in project.get_weights().items()})
    project.save(path, include_data=True)
    context = multiprocessing.get_context(
        "forkserver" if "fork" in multiprocessing.get_all_start_methods() else "spawn"
    )
    context.set_forkserver_preload(["neurowire.project.autosave"])
    moments, interrupted, recovered, last = random.Random(seed), 0, 0, 0
    for _ in range(times):
        receiver, sender = context.Pipe(duplex=False)
        process = context.Process(target=_save_for_ever, args=(path, sender))
        process.start()
        assert receiver.poll(60)
        time.sleep(moments.uniform(0, 0.05))
        process.kill()
        process.join()
        drafts = list(folder.rglob(".neurowire-*.tmp"))
        interrupted += bool(drafts)
        saved = _count(nw.Project.open(path))
        assert saved > last
        last = saved
        for found in autosave.leftovers():
            assert abs(_count(found.project()) - saved) == 1
            recovered += 1
            found.autosave.discard()
        for draft in drafts:
            draft.unlink(missing_ok=True)
    return interrupted, recovered


def _count(project):
    (count,) = np.unique(np.concatenate([weights.ravel() for weights in project.get_weights().values()]))
    return count
